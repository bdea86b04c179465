import { accountSigningInput, deviceSigningInput } from "../../lib/certificate.js";
import { deviceIdentity } from "../../lib/identifiers.js";
import { answer } from "../answers.js";
import { CONTEXT, SENDER, vectorFile } from "../fixtures.js";
import { EXTENSIONS } from "../signed.js";
import { relayOrigin } from "./origins.js";
import { sessionAuth } from "./sessions.js";

function identitySection() {
  const identity = deviceIdentity(SENDER.body);
  const { canonical_json, utf8_hex, sha256, device_id } = answer("device-identity", { identity });
  return { input: identity, canonical_json, utf8_hex, hash: sha256, derived_device_id: device_id };
}

function certificateSection() {
  const body = { ...SENDER.body, ...EXTENSIONS.nested_signature_names };
  const certificate = SENDER.certify(body);
  return {
    algorithm: "ECDSA-P256-SHA256-RFC6979",
    private_key: SENDER.privateKeys.account,
    public_key: body.account_public_key,
    account: body.account,
    device_private_key: SENDER.privateKeys.device,
    device_public_key: body.signing_public_key,
    unsigned_object: { ...body, device_signature: "", account_signature: "" },
    device_signing_input_utf8_hex: deviceSigningInput(certificate, CONTEXT).toString("hex"),
    device_signature: certificate.device_signature,
    account_signing_input_utf8_hex: accountSigningInput(certificate, CONTEXT).toString("hex"),
    account_signature: certificate.account_signature,
  };
}

export function identityVectors() {
  return vectorFile({
    device_identity: identitySection(),
    device_certificate: certificateSection(),
    relay_origin: relayOrigin(),
    session_auth: sessionAuth(),
  });
}
