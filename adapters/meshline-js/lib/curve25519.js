// Device keys: Ed25519 to sign and X25519 to agree on secrets. Keys are 32 bytes in base64url.

import * as crypto from "node:crypto";
import { base64url, decode, toBigInt } from "./encoding.js";
import { Refusal, unlessRefused } from "./json.js";

/** @typedef {"Ed25519" | "X25519"} Curve */

const PRIME = 2n ** 255n - 19n;
const PKCS8_HEADER = {
  Ed25519: Buffer.from("302e020100300506032b657004220420", "hex"),
  X25519: Buffer.from("302e020100300506032b656e04220420", "hex"),
};

/**
 * @param {Curve} curve
 * @param {string} text
 */
function importPrivateKey(curve, text) {
  const key = Buffer.concat([PKCS8_HEADER[curve], decode(text, 32)]);
  return crypto.createPrivateKey({ key, format: "der", type: "pkcs8" });
}

/**
 * @param {Curve} curve
 * @param {unknown} text
 */
function importPublicKey(curve, text) {
  const key = { kty: "OKP", crv: curve, x: base64url(decode(text, 32)) };
  return crypto.createPublicKey({ key, format: "jwk" });
}

/**
 * @param {Curve} curve
 * @param {string} privateKey
 */
export function publicKey(curve, privateKey) {
  return String(importPrivateKey(curve, privateKey).export({ format: "jwk" }).x);
}

/**
 * @param {string} privateKey
 * @param {Buffer} message
 */
export function sign(privateKey, message) {
  return base64url(crypto.sign(null, message, importPrivateKey("Ed25519", privateKey)));
}

/**
 * The two refusals of RFC 8032 §5.1.3 that OpenSSL leaves out: y is not below the prime, or x is zero
 * and has its sign bit set.
 * @param {Buffer} bytes
 */
function isCanonicalPoint(bytes) {
  const number = toBigInt(Buffer.from(bytes).reverse());
  const y = BigInt.asUintN(255, number);
  return y < PRIME && (number === y || (y * y) % PRIME !== 1n);
}

/**
 * @param {unknown} signerKey
 * @param {Buffer} message
 * @param {unknown} signature
 */
export function verify(signerKey, message, signature) {
  const check = () =>
    isCanonicalPoint(decode(signerKey, 32)) &&
    crypto.verify(null, message, importPublicKey("Ed25519", signerKey), decode(signature, 64));
  return unlessRefused(check) ?? false;
}

/**
 * Refuses an all-zero result (general.md, "X25519 shared-secret validation"). That is the one way
 * in which OpenSSL's derivation fails for keys of the right length.
 * @param {string} privateKey
 * @param {unknown} peerKey
 */
export function sharedSecret(privateKey, peerKey) {
  const keys = {
    privateKey: importPrivateKey("X25519", privateKey),
    publicKey: importPublicKey("X25519", peerKey),
  };
  try {
    return crypto.diffieHellman(keys);
  } catch (cause) {
    throw new Refusal("all-zero shared secret", { cause });
  }
}
