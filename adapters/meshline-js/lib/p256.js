// ECDSA over P-256 with SHA-256, for accounts and relays (general.md, "Account signatures").
// Public keys are compressed points; a signature is r then s.

import * as crypto from "node:crypto";
import { base64url, decode, sha256, toBigInt, toBytes } from "./encoding.js";
import { Refusal, unlessRefused } from "./json.js";

/** @typedef {(privateKey: string, message: Buffer) => string} Signer */

export const ORDER = 0xffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551n;
const CURVE = "prime256v1";
const SPKI_HEADER = Buffer.from("3039301306072a8648ce3d020106082a8648ce3d030107032200", "hex");

/**
 * The base point times `scalar`.
 * @param {Buffer} scalar
 * @param {crypto.ECDHKeyFormat} format
 */
function point(scalar, format) {
  const curve = crypto.createECDH(CURVE);
  curve.setPrivateKey(scalar);
  return curve.getPublicKey(null, format);
}

/** @param {string} privateKey */
export function publicKey(privateKey) {
  return base64url(point(decode(privateKey, 32), "compressed"));
}

/** @param {unknown} text */
function importPublicKey(text) {
  const key = Buffer.concat([SPKI_HEADER, decode(text, 33)]);
  try {
    return crypto.createPublicKey({ key, format: "der", type: "spki" });
  } catch (cause) {
    throw new Refusal("not a point of P-256", { cause });
  }
}

/** @param {unknown} text */
export function isPublicKey(text) {
  return unlessRefused(() => importPublicKey(text)) !== undefined;
}

/**
 * High and low S are both valid.
 * @param {unknown} signerKey
 * @param {Buffer} message
 * @param {unknown} signature
 */
export function verify(signerKey, message, signature) {
  const check = () => {
    const key = importPublicKey(signerKey);
    const bytes = decode(signature, 64);
    return crypto.verify("sha256", message, { key, dsaEncoding: "ieee-p1363" }, bytes);
  };
  return unlessRefused(check) ?? false;
}

/**
 * The nonce candidates of RFC 6979 §3.2, for a hash as long as the group order.
 * @param {Buffer} secret
 * @param {bigint} digest
 * @returns {Generator<bigint, never>}
 */
function* nonces(secret, digest) {
  /** @type {Buffer} */
  let key = Buffer.alloc(32, 0);
  /** @type {Buffer} */
  let value = Buffer.alloc(32, 1);
  const mac = (/** @type {Buffer[]} */ ...parts) =>
    crypto.createHmac("sha256", key).update(Buffer.concat(parts)).digest();
  const reseed = (/** @type {Buffer[]} */ ...parts) => {
    key = mac(value, ...parts);
    value = mac(value);
  };

  const seed = Buffer.concat([secret, toBytes(digest % ORDER, 32)]);
  reseed(Buffer.of(0), seed);
  reseed(Buffer.of(1), seed);
  for (;;) {
    value = mac(value);
    const candidate = toBigInt(value);
    if (candidate > 0n && candidate < ORDER) yield candidate;
    reseed(Buffer.of(0));
  }
}

/**
 * By Fermat's little theorem. Not constant-time: this code signs with test keys only.
 * @param {bigint} value
 */
function invert(value) {
  let result = 1n;
  for (const bit of (ORDER - 2n).toString(2)) {
    result = (result * result * (bit === "1" ? value : 1n)) % ORDER;
  }
  return result;
}

/**
 * Signs with the RFC 6979 nonce and keeps S as computed.
 * @type {Signer}
 */
export function signDeterministically(privateKey, message) {
  const secret = decode(privateKey, 32);
  const digest = toBigInt(sha256(message));
  const candidates = nonces(secret, digest);
  for (;;) {
    const nonce = candidates.next().value;
    const r = toBigInt(point(toBytes(nonce, 32), "compressed").subarray(1)) % ORDER;
    const s = (invert(nonce) * (digest + r * toBigInt(secret))) % ORDER;
    if (r !== 0n && s !== 0n) return base64url(Buffer.concat([toBytes(r, 32), toBytes(s, 32)]));
  }
}

/**
 * Signs with Node's random nonce, which the protocol allows too.
 * @type {Signer}
 */
export function signRandomly(privateKey, message) {
  const coordinates = point(decode(privateKey, 32), "uncompressed");
  const [x, y] = [coordinates.subarray(1, 33), coordinates.subarray(33)].map(base64url);
  const jwk = { kty: "EC", crv: "P-256", d: privateKey, x, y };
  const key = crypto.createPrivateKey({ key: jwk, format: "jwk" });
  return base64url(crypto.sign("sha256", message, { key, dsaEncoding: "ieee-p1363" }));
}
