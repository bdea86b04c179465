// Text forms of bytes (general.md, "base64url encoding" and "Message length-prefix encoding").

import { createHash } from "node:crypto";
import { Refusal, unlessRefused } from "./json.js";

const BASE58 = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";
const CHECKSUM_BYTES = 4;
const MAX_VARINT_BYTES = 9;

/** @param {Buffer | string} data */
export function sha256(data) {
  return createHash("sha256").update(data).digest();
}

/** @param {Buffer} bytes */
export function digestText(bytes) {
  return `sha256:${base64url(sha256(bytes))}`;
}

/**
 * A signing input as the vectors show it.
 * @param {Buffer} bytes
 */
export function displayed(bytes) {
  return { canonical_json: bytes.toString(), utf8_hex: bytes.toString("hex"), sha256: digestText(bytes) };
}

/** @param {Buffer} bytes */
export function base64url(bytes) {
  return bytes.toString("base64url");
}

/**
 * Decodes canonical base64url. Node's decoder forgives everything, so the test is that encoding
 * the result gives the same text.
 * @param {unknown} text
 * @param {number} [length] The number of bytes required.
 */
export function decode(text, length, prefix = "") {
  if (typeof text !== "string" || !text.startsWith(prefix)) {
    throw new Refusal("not a string with the required prefix");
  }
  const bytes = Buffer.from(text.slice(prefix.length), "base64url");
  if (prefix + base64url(bytes) !== text) throw new Refusal("not canonical base64url");
  if (length !== undefined && bytes.length !== length) throw new Refusal(`not ${length} bytes`);
  return bytes;
}

/**
 * @param {unknown} text
 * @param {number} length
 */
export function isEncoded(text, length, prefix = "") {
  return unlessRefused(() => decode(text, length, prefix)) !== undefined;
}

/** @param {Buffer} bytes Big-endian and not empty. */
export function toBigInt(bytes) {
  return BigInt(`0x${bytes.toString("hex")}`);
}

/**
 * @param {bigint} value
 * @param {number} length
 */
export function toBytes(value, length) {
  return Buffer.from(value.toString(16).padStart(2 * length, "0"), "hex");
}

/** @param {Buffer} payload Starts with a version byte that is not zero. */
export function base58Check(payload) {
  const checksum = sha256(sha256(payload)).subarray(0, CHECKSUM_BYTES);
  let text = "";
  for (let rest = toBigInt(Buffer.concat([payload, checksum])); rest > 0n; rest /= 58n) {
    text = BASE58[Number(rest % 58n)] + text;
  }
  return text;
}

/**
 * @param {string} text
 * @param {number} length The number of bytes before the checksum.
 */
export function decodeBase58Check(text, length) {
  const digits = [...text].map((character) => BASE58.indexOf(character));
  if (digits.includes(-1) || digits.length > 2 * length) throw new Refusal("not Base58");
  const value = digits.reduce((sum, digit) => sum * 58n + BigInt(digit), 0n);
  const payload = toBytes(value, length + CHECKSUM_BYTES).subarray(0, length);
  if (base58Check(payload) !== text) throw new Refusal("wrong length or checksum");
  return payload;
}

/** @param {bigint} value */
function encodeVarint(value) {
  const bytes = [];
  let rest = value;
  for (; rest > 0x7fn; rest >>= 7n) bytes.push(Number(rest & 0x7fn) | 0x80);
  return Buffer.from([...bytes, Number(rest)]);
}

/** @param {Buffer} bytes A whole prefix, with nothing after it. */
export function decodeVarint(bytes) {
  if (bytes.length > MAX_VARINT_BYTES) throw new Refusal("prefix too long");
  const value = bytes.reduceRight((sum, byte) => (sum << 7n) | BigInt(byte & 0x7f), 0n);
  if (!encodeVarint(value).equals(bytes)) throw new Refusal("incomplete or not the shortest form");
  return value;
}
