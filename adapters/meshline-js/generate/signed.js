// What the cases for signed objects share.

import { ORDER } from "../lib/p256.js";
import { base64url, toBytes } from "../lib/encoding.js";
import { pick } from "../lib/json.js";
import { answer } from "./answers.js";
import { agreed, nested, resized, scalars, signatureOf, withStrayBits } from "./support.js";

/** @import { Json, JsonObject } from "../lib/json.js" */

export const GATEWAY = "https://gateway.example/v1/notify";
export const NEXT_GATEWAY = "https://next.gateway.example/v1/notify";

/** No point of P-256 has the x coordinate 1. */
export const OFF_CURVE_KEY = base64url(Buffer.concat([Buffer.of(2), toBytes(1n, 32)]));

/**
 * Unknown members, which must be kept, signed and written canonically.
 * @type {Record<string, JsonObject>}
 */
export const EXTENSIONS = {
  members_sorted_by_utf16_units: {
    "\uff5e": 1,
    "😀": 2,
    order: [{ "\ue000": 1, "𐀀": 2, a: 3, B: 4, "": 5, 10: 6, 9: 7, "\n": 8, '"': 9, "#": 10 }],
    "!before_context": 3,
  },
  string_escapes: {
    escaped: '"\\\b\t\n\f\r\u0000\u000b\u001f',
    literal: "/<>&'+ \u007f\u0080\u2028\u2029\ufeff😀",
    "\u00e9": "e\u0301",
    "e\u0301": "\u00e9",
  },
  empty_members: { list: [], map: {}, text: "", zero: 0, no: false },
  safe_integer_limits: { numbers: [Number.MAX_SAFE_INTEGER, 0, -1, Number.MIN_SAFE_INTEGER] },
  depth_16: { deep: nested(15) },
  nested_signature_names: {
    inner: { device_signature: "a", account_signature: "b", relay_signature: "c", $context: "d" },
    signature: "e",
    other_signature: "f",
  },
  members_named_like_instructions: {
    certificate_ref: "/keys/relay_id",
    notification_ref: "/nowhere",
    set: { push_gateway: NEXT_GATEWAY },
    remove: ["$type"],
    expected_valid: false,
    inner: { value_ref: "/network_context" },
  },
  members_named_like_paths: { a: { b: 1 }, "a/b": 2, "a.b": 3, ["__proto__"]: { constructor: 4 } },
};

/**
 * Values that make an object invalid even in an unknown member, though its signatures verify.
 * @type {Record<string, Json>}
 */
export const WITH_NULL = { null: null, with_nested_null: { inner: null }, with_null_item: [true, [null]] };

/**
 * Spellings of a signature or key that a forgiving decoder would take, and wrong lengths.
 * @param {Json} text
 * @param {number} length Not a multiple of 3.
 * @returns {Record<string, Json>}
 */
export function misencodings(text, length) {
  return {
    padded: String(text).padEnd(4 * Math.ceil(length / 3), "="),
    with_stray_bits: withStrayBits(text),
    one_byte_short: resized(text, length - 1),
    one_byte_long: resized(text, length + 1),
    null: null,
  };
}

/**
 * Well-formed ECDSA signatures that do not verify.
 * @param {Json} signature
 */
export function wrongSignatures(signature) {
  const { r, s } = scalars(signature);
  return {
    one_bit_off: signatureOf({ r, s: s ^ 1n }),
    halves_swapped: signatureOf({ r: s, s: r }),
    all_zero: signatureOf({ r: 0n, s: 0n }),
    s_equal_to_the_order: signatureOf({ r, s: ORDER }),
  };
}

/**
 * A section's signed objects by case name, with the pointers that lead to them.
 * @param {string} section
 * @param {Record<string, JsonObject>} objects In the order of the section's first cases.
 */
export function catalogue(section, objects) {
  const names = Object.keys(objects);
  return (/** @type {string} */ name) => {
    const position = names.indexOf(name);
    if (position < 0) throw new Error(`${section} has no case ${name}`);
    return { object: objects[name], position, pointer: `/${section}/${position}/object` };
  };
}

/**
 * Cases of invalid objects with all the verdicts on each, which must include the intended fault:
 * an invalid field, or the name of a verdict that is false.
 * @param {string} operation
 * @param {string} member Where the operation's input holds the object.
 * @param {string[]} verdicts
 * @param {[name: string, fault: string, object: JsonObject][]} rows
 * @returns {Record<string, [input: object, intended: JsonObject]>}
 */
export function invalidObjects(operation, member, verdicts, rows) {
  const cases = rows.map(([name, fault, object]) => {
    const output = answer(operation, { [member]: object });
    agreed(
      `${name} fails on ${fault}`,
      true,
      output[fault] === false || output.invalid_fields.includes(fault),
    );
    return [name, [{ [member]: object }, pick(output, ["invalid_fields", "within_size_limit", ...verdicts])]];
  });
  return Object.fromEntries(cases);
}
