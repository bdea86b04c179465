// `device_certificates`, and an invalid certificate for each rule.

import { accountSigningInput, deviceSigningInput, signCertificate } from "../../lib/certificate.js";
import { base64url, toBytes } from "../../lib/encoding.js";
import { accountId } from "../../lib/identifiers.js";
import { pick, without } from "../../lib/json.js";
import { signDeterministically } from "../../lib/p256.js";
import { answer, operationFile } from "../answers.js";
import { CONTEXT, DAY, NOW, OTHER_MAGIC, OTHER_REGISTRY, RECIPIENT, SENDER } from "../fixtures.js";
import {
  SIGNATURE_SHAPES,
  mapValues,
  mirrored,
  paddingTo,
  scalars,
  search,
  textOfBytes,
} from "../support.js";
import * as signed from "../signed.js";

/** @import { Json, JsonObject } from "../../lib/json.js" */
/** @typedef {[name: string, fault: string, certificate: JsonObject]} Invalid */

const { GATEWAY, NEXT_GATEWAY } = signed;
const BODY = { ...SENDER.body, push_gateway: GATEWAY };
const START = BODY.not_before;
const certify = (/** @type {JsonObject} */ changes) => SENDER.certify({ ...BODY, ...changes });
const PLAIN = certify({});

/** @type {Record<string, JsonObject>} */
const VALID = {
  with_gateway: PLAIN,
  without_gateway: SENDER.certify(SENDER.body),
  newer_with_next_gateway: certify({
    push_gateway: NEXT_GATEWAY,
    not_before: NOW,
    expires_at: NOW + 90 * DAY,
  }),
  gateway_kept_as_written: certify({ push_gateway: "https://GATEWAY.example:443/a/../%7eb?" }),
  gateway_only_in_an_extension: SENDER.certify({
    ...SENDER.body,
    inner: { push_gateway: GATEWAY, expires_at: 1 },
  }),
  lifetime_of_one_second: certify({ expires_at: START + 1 }),
  lifetime_of_720_days: certify({ expires_at: START + 720 * DAY }),
  valid_from_the_epoch: certify({ not_before: 0, expires_at: DAY }),
  valid_in_the_far_future: certify({ not_before: 2 ** 53 - 2, expires_at: 2 ** 53 - 1 }),
  size_4096_bytes: certify(paddingTo(PLAIN, 4096)),
  relay_signature_is_an_ordinary_member: certify({ relay_signature: "signed like any other" }),
  ...mapValues(signed.EXTENSIONS, certify),
  ...mapValues(SIGNATURE_SHAPES, (hasShape) =>
    search(
      (attempt) => certify({ expires_at: NOW + attempt }),
      (certificate) => hasShape(scalars(certificate.account_signature)),
    ),
  ),
};

export const certificate = signed.catalogue("device_certificates", VALID);

/**
 * The account signs over the given device signature, so that its own stays valid.
 * @param {Json} device_signature
 */
function withDeviceSignature(device_signature, body = BODY) {
  const half = { ...body, device_signature };
  const input = accountSigningInput(half, CONTEXT);
  return { ...half, account_signature: signDeterministically(SENDER.privateKeys.account, input) };
}

/** @type {[name: string, fault: string, changes: JsonObject][]} */
const BAD_FIELDS = [
  ["type_of_another_object", "$type", { $type: "meshline.device.identity" }],
  ["type_with_version_suffix", "$type", { $type: "meshline.device.certificate.v1" }],
  ["account_of_another_key", "account", { account: RECIPIENT.account }],
  ["account_on_another_network", "account", { account: accountId(BODY.account_public_key, OTHER_MAGIC) }],
  ["account_in_lower_case", "account", { account: BODY.account.toLowerCase() }],
  ["account_key_padded", "account_public_key", { account_public_key: `${BODY.account_public_key}=` }],
  ["account_key_off_the_curve", "account_public_key", { account_public_key: signed.OFF_CURVE_KEY }],
  ["lifetime_of_zero", "expires_at", { expires_at: START }],
  ["lifetime_negative", "expires_at", { expires_at: START - 1 }],
  ["lifetime_of_720_days_and_a_second", "expires_at", { expires_at: START + 720 * DAY + 1 }],
  ["not_before_as_text", "not_before", { not_before: String(START) }],
  ["expires_at_as_text", "expires_at", { expires_at: String(BODY.expires_at) }],
  ["gateway_null", "push_gateway", { push_gateway: null }],
  ["gateway_empty", "push_gateway", { push_gateway: "" }],
  ["gateway_over_http", "push_gateway", { push_gateway: "http://gateway.example/" }],
  ["gateway_of_513_bytes", "push_gateway", { push_gateway: GATEWAY + textOfBytes(513 - GATEWAY.length) }],
  ["size_4097_bytes", "within_size_limit", paddingTo(PLAIN, 4097)],
];

/** @returns {Generator<Invalid>} */
function* withBadFields() {
  for (const [name, fault, changes] of BAD_FIELDS) yield [name, fault, certify(changes)];
  for (const [how, later] of Object.entries(signed.WITH_NULL)) {
    yield [`unknown_member_${how}`, "later", certify({ later })];
  }
  yield ["null_members_in_code_point_order", "size", certify({ "😀": null, "\uff5e": null, size: null })];
  for (const member of Object.keys(SENDER.body)) {
    yield [`without_${member}`, member, SENDER.certify(without(BODY, [member]))];
  }
  for (const member of ["signing_public_key", "encryption_public_key"]) {
    for (const [how, key] of Object.entries(signed.misencodings(PLAIN[member], 32))) {
      yield [`${member}_${how}`, member, certify({ [member]: key })];
    }
  }
}

/** Keys that RFC 8032 does not decode. Under a lenient reading, R = (0, 1) and S = 0 sign anything. */
const MISENCODED_NEUTRAL_POINTS = {
  with_y_above_the_prime: 2n ** 255n - 18n,
  with_negative_zero: 2n ** 255n + 1n,
};

/** @type {(number: bigint, length: number) => string} */
const littleEndian = (number, length) => base64url(toBytes(number, length).reverse());

/** @returns {Generator<Invalid>} */
function* withBadSignatures() {
  const { device, account } = SENDER.privateKeys;
  const withAccountSignature = (/** @type {Json} */ account_signature) => ({ ...PLAIN, account_signature });
  const overTheBody = withAccountSignature(signDeterministically(account, deviceSigningInput(BODY, CONTEXT)));

  yield ["without_account_signature", "account_signature", without(PLAIN, ["account_signature"])];
  yield ["without_device_signature", "device_signature", without(overTheBody, ["device_signature"])];
  yield ["account_signature_omits_device_signature", "account_signature_valid", overTheBody];
  for (const [how, text] of Object.entries(signed.misencodings(PLAIN.device_signature, 64))) {
    yield [`device_signature_${how}`, "device_signature", withDeviceSignature(text)];
  }
  for (const [how, text] of Object.entries(signed.misencodings(PLAIN.account_signature, 64))) {
    yield [`account_signature_${how}`, "account_signature", withAccountSignature(text)];
  }
  for (const [how, text] of Object.entries(signed.wrongSignatures(PLAIN.account_signature))) {
    yield [`account_signature_${how}`, "account_signature_valid", withAccountSignature(text)];
  }
  for (const [how, key] of Object.entries(MISENCODED_NEUTRAL_POINTS)) {
    const body = { ...BODY, signing_public_key: littleEndian(key, 32) };
    yield [`signing_key_${how}`, "device_signature_valid", withDeviceSignature(littleEndian(1n, 64), body)];
  }
  const stranger = RECIPIENT.privateKeys;
  yield [
    "signed_by_another_device",
    "device_signature_valid",
    signCertificate(BODY, { ...stranger, account }, CONTEXT),
  ];
  yield [
    "signed_by_another_account",
    "account_signature_valid",
    signCertificate(BODY, { ...stranger, device }, CONTEXT),
  ];
  yield [
    "signed_for_another_registry",
    "device_signature_valid",
    signCertificate(BODY, SENDER.privateKeys, OTHER_REGISTRY),
  ];
}

const SOUND = {
  invalid_fields: [],
  within_size_limit: true,
  device_signature_valid: true,
  account_signature_valid: true,
};

export function deviceCertificates() {
  return Object.entries(VALID).map(([name, object]) => {
    const output = answer(
      "device-certificate",
      { certificate: object },
      { ...SOUND, device_id: SENDER.deviceId },
    );
    return {
      name,
      object,
      ...pick(output, ["device_identity", "device_id", "device_signing_input", "account_signing_input"]),
    };
  });
}

export function certificateVectors() {
  const verdicts = ["device_signature_valid", "account_signature_valid"];
  const keysOf = (/** @type {typeof SENDER} */ { privateKeys }) => ({
    device_private_key: privateKeys.device,
    account_private_key: privateKeys.account,
  });
  const signatures = ["device_signature", "account_signature"];
  const newKey = { encryption_public_key: RECIPIENT.body.encryption_public_key };
  return operationFile(
    "device-certificate",
    "Certificates to sign, one of another device, and those invalid in one way.",
    {
      not_yet_signed: [
        { certificate: BODY, ...keysOf(SENDER) },
        { ...SOUND, ...pick(PLAIN, signatures) },
      ],
      verified_apart_from_the_given_keys: [
        { certificate: PLAIN, ...keysOf(RECIPIENT) },
        { ...SOUND, device_signature: RECIPIENT.certify(BODY).device_signature },
      ],
      valid_signature_is_not_copied: [
        {
          certificate: { ...PLAIN, account_signature: mirrored(PLAIN.account_signature) },
          ...keysOf(SENDER),
        },
        { ...SOUND, ...pick(PLAIN, signatures) },
      ],
      new_encryption_key_is_another_device: [
        { certificate: certify(newKey), first_certificate: PLAIN },
        { ...SOUND, same_device: false },
      ],
      ...signed.invalidObjects("device-certificate", "certificate", verdicts, [
        ...withBadFields(),
        ...withBadSignatures(),
      ]),
    },
  );
}
