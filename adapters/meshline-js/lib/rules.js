import { canonicalSize, holdsNull, unlessRefused } from "./json.js";

/** @import { JsonObject } from "./json.js" */

/**
 * The members that break their rule or hold a `null`, in code point order. A rule whose input the
 * protocol refuses is broken.
 * @param {JsonObject} object
 * @param {Record<string, () => boolean>} rules
 */
export function invalidMembers(object, rules) {
  const names = new Set([
    ...Object.keys(rules).filter((name) => !unlessRefused(rules[name])),
    ...Object.keys(object).filter((name) => holdsNull(object[name])),
  ]);
  return [...names].sort((left, right) => Buffer.compare(Buffer.from(left), Buffer.from(right)));
}

/**
 * Whether the object has a canonical form, of at most so many bytes.
 * @param {JsonObject} object
 * @param {number} maxBytes
 */
export function fits(object, maxBytes) {
  return unlessRefused(() => canonicalSize(object) <= maxBytes) ?? false;
}
