import { bound } from "../lib/binding.js";
import { displayed, sha256 } from "../lib/encoding.js";
import { deviceId, deviceIdentity } from "../lib/identifiers.js";
import { without } from "../lib/json.js";
import { ACCOUNT_MODE, DEVICE_MODE, authPayload, origin, verifyProof } from "../lib/session.js";

/** @import { Mode } from "../lib/session.js" */
/** @import { Operations } from "./index.js" */

/**
 * @param {Mode} mode
 * @param {any} input
 */
function prove(mode, { network_context: context, private_key, relay_id: relayId, endpoint, nonce, request }) {
  const target = { context, relayId, endpoint };
  const payload = authPayload(mode, { ...request, nonce }, target);
  const input = bound(payload, context);
  const legacyInput = bound(without(payload, ["relay_id"]), context);
  const signature = mode.sign(private_key, input);
  return {
    account: payload.account,
    public_key: mode.publicKey(private_key),
    auth_payload: payload,
    signing_input_canonical_json: input.toString(),
    signing_input_utf8_hex: input.toString("hex"),
    signing_input_sha256_hex: sha256(input).toString("hex"),
    signature,
    request_valid: request.nonce === nonce && verifyProof(mode, request, target),
    legacy_signing_input_utf8_hex: legacyInput.toString("hex"),
    legacy_signature: mode.sign(private_key, legacyInput),
  };
}

/**
 * @param {Mode} mode
 * @param {any} input
 */
function verify(mode, { network_context: context, trusted_relay_id: relayId, endpoint, request, signature }) {
  return { signature_valid: verifyProof(mode, request, { context, relayId, endpoint }, signature) };
}

/** @type {Operations} */
export const IDENTITY = {
  "meshline-device-identity": ({ network_context, identity }) => ({
    ...displayed(bound(deviceIdentity(identity), network_context)),
    device_id: deviceId(identity, network_context),
  }),

  "meshline-relay-origin"({ endpoint }) {
    const text = origin(endpoint);
    return { origin: text, origin_utf8_hex: Buffer.from(text).toString("hex") };
  },

  "meshline-same-origin": (input) => ({
    same_origin: origin(input.left_endpoint) === origin(input.right_endpoint),
  }),

  "meshline-device-auth": (input) => prove(DEVICE_MODE, input),
  "meshline-account-auth": (input, sign) => prove({ ...ACCOUNT_MODE, sign }, input),
  "meshline-device-auth-verification": (input) => verify(DEVICE_MODE, input),
  "meshline-account-auth-verification": (input) => verify(ACCOUNT_MODE, input),
};
