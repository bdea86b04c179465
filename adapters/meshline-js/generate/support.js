// What the case tables of all files share.

import assert from "node:assert/strict";
import { base64url, decode, toBigInt, toBytes } from "../lib/encoding.js";
import { canonicalSize } from "../lib/json.js";
import { ORDER } from "../lib/p256.js";

/** @import { Json, JsonObject } from "../lib/json.js" */

/**
 * The implementation's result, provided that it is what the author of the case intended.
 * @template T
 * @param {string} name
 * @param {unknown} intended
 * @param {T} actual
 */
export function agreed(name, intended, actual) {
  const [wanted, got] = [intended, actual].map((value) => JSON.stringify(value));
  assert.deepEqual(actual, intended, `${name}: intended ${wanted}, the implementation says ${got}`);
  return actual;
}

/**
 * Builds the cases of a table with a part for each verdict.
 * @template Row, Case
 * @param {Record<string, Row>} positive
 * @param {Record<string, Row>} negative
 * @param {(name: string, row: Row, verdict: boolean) => Case} build
 */
export function bothWays(positive, negative, build) {
  return [
    ...Object.entries(positive).map(([name, row]) => build(name, row, true)),
    ...Object.entries(negative).map(([name, row]) => build(name, row, false)),
  ];
}

/**
 * The first of `make(0)`, `make(1)`… that is `wanted`.
 * @template T
 * @param {(attempt: number) => T} make
 * @param {(candidate: T) => boolean} wanted
 */
export function search(make, wanted) {
  for (let attempt = 0; ; attempt++) {
    const candidate = make(attempt);
    if (wanted(candidate)) return candidate;
  }
}

/**
 * A number that the file spells in a way that JavaScript would not, such as `7.0`.
 * @param {string} text
 */
export function spelt(text) {
  return `<number ${text}>`;
}

/**
 * The text of a vector file. Invisible characters are escaped so that a reader sees them, and so
 * that no editor changes them.
 * @param {unknown} value
 */
export function serialise(value) {
  const escape = (/** @type {string} */ unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const text = JSON.stringify(value, null, 2)
    .replace(/"<number ([^>]+)>"/g, "$1")
    .replace(/[\u0300-\u036f\u007f-\u00a0\u1680\u180e\u2000-\u206f\u3000\ud7ff\ue000-\uffff]/g, escape);
  return `${text}\n`;
}

/**
 * A value whose innermost node lies `depth` levels below it.
 * @param {number} depth
 * @param {Json} innermost
 * @returns {Json}
 */
export function nested(depth, innermost = 0) {
  if (depth === 0) return innermost;
  const inner = nested(depth - 1, innermost);
  return depth % 2 === 0 ? [inner] : { in: inner };
}

/**
 * Text of exactly `size` UTF-8 bytes, in far fewer characters.
 * @param {number} size
 */
export function textOfBytes(size) {
  return "界".repeat(Math.floor(size / 3)) + "x".repeat(size % 3);
}

/**
 * The `padding` member with which the object's Canonical JSON has exactly `size` bytes.
 * @param {JsonObject} object
 * @param {number} size
 */
export function paddingTo(object, size) {
  return { padding: textOfBytes(size - canonicalSize({ ...object, padding: "" })) };
}

/**
 * The same bytes in base64url whose unused final bits are not zero.
 * @param {Json} text Ends in a partial group.
 */
export function withStrayBits(text) {
  const canonical = String(text);
  return canonical.slice(0, -1) + String.fromCharCode(canonical.charCodeAt(canonical.length - 1) + 1);
}

/**
 * The bytes cut, or filled with zeros, to `length`.
 * @param {Json} text
 * @param {number} length
 */
export function resized(text, length) {
  return base64url(Buffer.concat([decode(text)], length));
}

/**
 * The two numbers of an ECDSA signature.
 * @param {Json} signature
 */
export function scalars(signature) {
  const bytes = decode(signature, 64);
  return { r: toBigInt(bytes.subarray(0, 32)), s: toBigInt(bytes.subarray(32)) };
}

/** @param {{ r: bigint, s: bigint }} scalars */
export function signatureOf({ r, s }) {
  return base64url(Buffer.concat([toBytes(r, 32), toBytes(s, 32)]));
}

/**
 * The other signature with the same r. It verifies too, but is not what RFC 6979 makes.
 * @param {Json} signature
 */
export function mirrored(signature) {
  const { r, s } = scalars(signature);
  return signatureOf({ r, s: ORDER - s });
}

/**
 * Signatures that a signer or verifier may get wrong though it gets others right.
 * @type {Record<string, (signature: { r: bigint, s: bigint }) => boolean>}
 */
export const SIGNATURE_SHAPES = {
  high_s: ({ s }) => s > ORDER / 2n,
  low_s: ({ s }) => s <= ORDER / 2n,
  r_with_leading_zero_byte: ({ r }) => r < 1n << 248n,
  s_with_leading_zero_byte: ({ s }) => s < 1n << 248n,
};

/**
 * @template From, To
 * @param {Record<string, From>} table
 * @param {(value: From) => To} change
 */
export function mapValues(table, change) {
  return Object.fromEntries(Object.entries(table).map(([name, value]) => [name, change(value)]));
}
