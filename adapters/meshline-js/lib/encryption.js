// Payloads and key boxes (messages-and-content.md, "End-to-End Encryption Construction").

import { createCipheriv, createDecipheriv, hkdfSync } from "node:crypto";
import { bound } from "./binding.js";
import * as curve25519 from "./curve25519.js";
import { base64url, decode, isEncoded, sha256 } from "./encoding.js";
import { isId } from "./identifiers.js";
import { Refusal, canonicalJson, holdsNull, isObject, pick, unlessRefused } from "./json.js";

/** @import { JsonObject } from "./json.js" */
/**
 * The message whose key a box holds, and the account that may open it.
 * @typedef {{ context: string, envelope: JsonObject, account: string }} Scope
 */

const PAYLOAD_ALGORITHM = "AES-256-GCM";
const BOX_ALGORITHM = "X25519-HKDF-SHA256-AES256GCM";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const KEY_BYTES = 32;
const MAX_BOXES = 8;
const SENDER_MEMBERS = ["message_id", "created_at", "from", "from_device_id"];

export const BOX_SALT = sha256("Meshline/keybox-salt/v1");

/**
 * The ciphertext followed by its tag.
 * @param {Buffer} key
 * @param {Buffer} nonce
 * @param {Buffer} aad
 * @param {Buffer} plaintext
 */
function seal(key, nonce, aad, plaintext) {
  const cipher = createCipheriv("aes-256-gcm", key, nonce).setAAD(aad);
  return Buffer.concat([cipher.update(plaintext), cipher.final(), cipher.getAuthTag()]);
}

/**
 * @param {Buffer} key
 * @param {Buffer} nonce
 * @param {Buffer} aad
 * @param {Buffer} sealed
 */
function open(key, nonce, aad, sealed) {
  const cipher = createDecipheriv("aes-256-gcm", key, nonce)
    .setAAD(aad)
    .setAuthTag(sealed.subarray(-TAG_BYTES));
  try {
    return Buffer.concat([cipher.update(sealed.subarray(0, -TAG_BYTES)), cipher.final()]);
  } catch (cause) {
    throw new Refusal("wrong authentication tag", { cause });
  }
}

/**
 * @param {unknown} payload
 * @returns {payload is JsonObject}
 */
export function isPayload(payload) {
  if (!isObject(payload) || payload.alg !== PAYLOAD_ALGORITHM || holdsNull(payload)) return false;
  const ciphertext = unlessRefused(() => decode(payload.ciphertext));
  return isEncoded(payload.nonce, NONCE_BYTES) && ciphertext !== undefined && ciphertext.length >= TAG_BYTES;
}

/**
 * @param {JsonObject} envelope
 * @param {string} context
 */
export function messageAad(envelope, context) {
  return bound({ $type: "meshline.message.aad", ...pick(envelope, [...SENDER_MEMBERS, "to"]) }, context);
}

/**
 * @param {string} contentKey
 * @param {string} nonce
 * @param {Buffer} aad
 * @param {Buffer} plaintext
 */
export function encryptPayload(contentKey, nonce, aad, plaintext) {
  const sealed = seal(decode(contentKey, KEY_BYTES), decode(nonce, NONCE_BYTES), aad, plaintext);
  return { alg: PAYLOAD_ALGORITHM, nonce, ciphertext: base64url(sealed) };
}

/**
 * The plaintext, or `undefined` if the payload is not authentic.
 * @param {string} contentKey
 * @param {unknown} payload
 * @param {Buffer} aad
 */
export function decryptPayload(contentKey, payload, aad) {
  if (!isPayload(payload)) return undefined;
  const key = decode(contentKey, KEY_BYTES);
  return unlessRefused(() => open(key, decode(payload.nonce), aad, decode(payload.ciphertext)));
}

/** @param {unknown} box */
function isBox(box) {
  return (
    isObject(box) &&
    !holdsNull(box) &&
    isId("dev_", box.device_id) &&
    box.alg === BOX_ALGORITHM &&
    isEncoded(box.enc, KEY_BYTES) &&
    isEncoded(box.sealed_key, NONCE_BYTES + KEY_BYTES + TAG_BYTES)
  );
}

/**
 * Whether the boxes may travel beside an envelope.
 * @param {unknown} boxes
 */
export function isBoxList(boxes) {
  if (!Array.isArray(boxes) || boxes.length === 0 || !boxes.every(isBox)) return false;
  if (unlessRefused(() => canonicalJson(boxes)) === undefined) return false;
  return boxes.length <= MAX_BOXES && new Set(boxes.map((box) => box.device_id)).size === boxes.length;
}

/**
 * A box's wrapping key, and the bytes that are both its KDF info and its AAD.
 * @param {Scope} scope
 * @param {JsonObject} box
 * @param {Buffer} secret
 */
function wrapping({ context, envelope, account }, box, secret) {
  const fixed = { $type: "meshline.message.key_box.aad", alg: BOX_ALGORITHM, payload_alg: PAYLOAD_ALGORITHM };
  const info = bound(
    { ...fixed, ...pick(envelope, SENDER_MEMBERS), account, ...pick(box, ["device_id", "enc"]) },
    context,
  );
  return { info, key: Buffer.from(hkdfSync("sha256", secret, BOX_SALT, info, KEY_BYTES)) };
}

/**
 * Wraps a content key under a secret that is already agreed.
 * @param {Scope} scope
 * @param {{ device_id: string, enc: string }} address
 * @param {{ secret: Buffer, nonce: string, contentKey: string }} material
 */
export function wrapKey(scope, { device_id, enc }, { secret, nonce, contentKey }) {
  const { info, key } = wrapping(scope, { device_id, enc }, secret);
  const nonceBytes = decode(nonce, NONCE_BYTES);
  const sealed = Buffer.concat([nonceBytes, seal(key, nonceBytes, info, decode(contentKey, KEY_BYTES))]);
  return {
    info,
    wrappingKey: key,
    box: { device_id, alg: BOX_ALGORITHM, enc, sealed_key: base64url(sealed) },
  };
}

/**
 * A box for one device, with the values on the way to it.
 * @param {Scope} scope
 * @param {{ id: string, publicKey: string }} device
 * @param {{ ephemeralKey: string, nonce: string, contentKey: string }} material
 */
export function sealBox(scope, device, { ephemeralKey, nonce, contentKey }) {
  const secret = curve25519.sharedSecret(ephemeralKey, device.publicKey);
  const address = { device_id: device.id, enc: curve25519.publicKey("X25519", ephemeralKey) };
  return { secret, ...wrapKey(scope, address, { secret, nonce, contentKey }) };
}

/**
 * The content key, or `undefined` if the box does not open.
 * @param {Scope} scope
 * @param {JsonObject} box
 * @param {string} privateKey
 */
export function openBox(scope, box, privateKey) {
  return unlessRefused(() => {
    if (box.alg !== BOX_ALGORITHM) throw new Refusal("unknown construction");
    const { info, key } = wrapping(scope, box, curve25519.sharedSecret(privateKey, box.enc));
    const sealed = decode(box.sealed_key, NONCE_BYTES + KEY_BYTES + TAG_BYTES);
    return base64url(open(key, sealed.subarray(0, NONCE_BYTES), info, sealed.subarray(NONCE_BYTES)));
  });
}
