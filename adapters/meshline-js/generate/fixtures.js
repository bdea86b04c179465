// The network and the parties of our vectors. Every key comes from a fixed label and is for tests only.

import * as curve25519 from "../lib/curve25519.js";
import { base64url, sha256 } from "../lib/encoding.js";
import { signCertificate } from "../lib/certificate.js";
import { accountId, deviceId, relayId } from "../lib/identifiers.js";
import * as p256 from "../lib/p256.js";
import { search } from "./support.js";

/** @import { JsonObject } from "../lib/json.js" */

/** @param {string} label */
export function bytesFor(label, length = 32) {
  return sha256(`vecrun test vectors: ${label}`).subarray(0, length);
}

/** @param {string} label */
export function encodedFor(label, length = 32) {
  return base64url(bytesFor(label, length));
}

/** @param {string} label */
export function messageId(label) {
  return `msg_${encodedFor(label, 16)}`;
}

// The magic does not fit a signed 32-bit integer.
const MAGIC = 3141592653;
export const REGISTRY = `0x${bytesFor("registry", 20).toString("hex")}`;
export const CONTEXT = `neo:${MAGIC}:${REGISTRY}`;
export const OTHER_MAGIC = `neo:${MAGIC + 1}:${REGISTRY}`;
export const OTHER_REGISTRY = `neo:${MAGIC}:0x${bytesFor("other registry", 20).toString("hex")}`;

export const DAY = 24 * 60 * 60;
/** In 2020, so that an implementation that reads its clock finds every certificate expired. */
export const NOW = 1_600_000_000;

/** @param {string} label */
function chainKey(label) {
  const privateKey = encodedFor(label);
  return { privateKey, publicKey: p256.publicKey(privateKey) };
}

/**
 * An account with one device.
 * @param {string} label
 * @param {2 | 3} parity The first byte of the account's public key.
 */
function party(label, parity) {
  const { privateKey, publicKey } = search(
    (attempt) => chainKey(`${label} account ${attempt}`),
    (key) => Buffer.from(key.publicKey, "base64url")[0] === parity,
  );
  const privateKeys = {
    account: privateKey,
    device: encodedFor(`${label} signing`),
    encryption: encodedFor(`${label} encryption`),
  };
  const body = {
    $type: "meshline.device.certificate",
    account: accountId(publicKey, CONTEXT),
    account_public_key: publicKey,
    signing_public_key: curve25519.publicKey("Ed25519", privateKeys.device),
    encryption_public_key: curve25519.publicKey("X25519", privateKeys.encryption),
    not_before: NOW - DAY,
    expires_at: NOW + 30 * DAY,
  };
  const certify = (/** @type {JsonObject} */ fields) => signCertificate(fields, privateKeys, CONTEXT);
  return { privateKeys, body, account: body.account, deviceId: deviceId(body, CONTEXT), certify };
}

export const SENDER = party("sender", 3);
export const RECIPIENT = party("recipient", 2);

/** @param {string} label */
function relay(label) {
  const key = chainKey(label);
  return { ...key, id: relayId(key.publicKey) };
}

/** Its id starts with a zero digit, which is lost if the hash is printed as a number. */
export const RELAY = search(
  (attempt) => relay(`relay ${attempt}`),
  ({ id }) => id.startsWith("0x0"),
);
export const OTHER_RELAY = relay("other relay");

/** @param {object} sections */
export function vectorFile(sections) {
  const root = { $type: "meshline.protocol.test-vectors", protocol_version: "1.0" };
  return { ...root, network_context: CONTEXT, ...sections };
}
