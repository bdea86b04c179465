// Protocol JSON and its canonical form (general.md, "JSON and field representations" and
// "Canonical JSON").

/** @typedef {null | boolean | number | string | JsonArray | JsonObject} Json */
/** @typedef {Json[]} JsonArray */
/** @typedef {{ [name: string]: Json }} JsonObject */

const MAX_DEPTH = 16;
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*|[{}[\]:]/g;
const INTEGER = /^(?:0|-?[1-9]\d*)$/;

/** The protocol's "no" to some input: an answer, unlike every other exception. */
export class Refusal extends Error {}

/**
 * The result of `step`, or `undefined` if the protocol refuses it.
 * @template T
 * @param {() => T} step
 * @returns {T | undefined}
 */
export function unlessRefused(step) {
  try {
    return step();
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

/**
 * @param {unknown} value
 * @returns {value is JsonObject}
 */
export function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/**
 * @param {unknown} value
 * @returns {value is number}
 */
export function isInteger(value) {
  return Number.isSafeInteger(value) && !Object.is(value, -0);
}

/**
 * Whether the value is or holds a `null`, which no object of ours permits, even in an unknown member.
 * @param {unknown} value
 * @returns {boolean}
 */
export function holdsNull(value) {
  return typeof value === "object" && (value === null || Object.values(value).some(holdsNull));
}

/**
 * A copy without the named top-level members.
 * @param {JsonObject} object
 * @param {string[]} names
 * @returns {JsonObject}
 */
export function without(object, names) {
  return Object.fromEntries(Object.entries(object).filter(([name]) => !names.includes(name)));
}

/**
 * A copy with only those of the named top-level members that exist.
 * @param {JsonObject} object
 * @param {string[]} names
 * @returns {JsonObject}
 */
export function pick(object, names) {
  return Object.fromEntries(Object.entries(object).filter(([name]) => names.includes(name)));
}

/**
 * Reads JSON that carries protocol values. `JSON.parse` alone would turn `7.0` into the acceptable
 * 7; here such a number becomes infinite, which `canonicalJson` refuses in its turn.
 * @param {string} text
 * @returns {any}
 */
export function parseUnrounded(text) {
  JSON.parse(text);
  const isMisspelt = (/** @type {string} */ token) => /^[-\d]/.test(token) && !INTEGER.test(token);
  return JSON.parse(text.replace(TOKEN, (token) => (isMisspelt(token) ? "1e999" : token)));
}

/**
 * Reads protocol JSON, refusing whatever the profile forbids.
 * @param {string} text
 * @returns {Json}
 */
export function parseStrict(text) {
  let value;
  try {
    value = parseUnrounded(text);
  } catch (cause) {
    throw new Refusal("not JSON", { cause });
  }
  refuseRepeatedNames(text);
  canonicalJson(value);
  return value;
}

/** @param {string} text Well-formed JSON. */
function refuseRepeatedNames(text) {
  /** @type {Set<string>[]} */
  const open = [];
  let previous = "";
  for (const [token] of text.matchAll(TOKEN)) {
    if (token === "{") open.push(new Set());
    if (token === "}") open.pop();
    if (token === ":") {
      const names = open[open.length - 1];
      const name = JSON.parse(previous);
      if (names.has(name)) throw new Refusal(`repeated member ${previous}`);
      names.add(name);
    }
    previous = token;
  }
}

/**
 * RFC 8785 for values within the profile. The RFC's string escapes and member order are those of
 * `JSON.stringify` and `Array.prototype.sort`.
 * @param {Json} value
 * @returns {string}
 */
export function canonicalJson(value, depth = 0) {
  if (depth > MAX_DEPTH) throw new Refusal(`deeper than ${MAX_DEPTH}`);
  if (Array.isArray(value)) {
    return `[${value.map((item) => canonicalJson(item, depth + 1)).join(",")}]`;
  }
  if (isObject(value)) {
    const members = Object.keys(value)
      .sort()
      .map((name) => `${canonicalJson(name)}:${canonicalJson(value[name], depth + 1)}`);
    return `{${members.join(",")}}`;
  }
  if (value === undefined) throw new TypeError("undefined is not JSON");
  if (typeof value === "number" && !isInteger(value)) throw new Refusal("not a safe integer");
  if (typeof value === "string" && !value.isWellFormed()) throw new Refusal("unpaired surrogate");
  return JSON.stringify(value);
}

/** @param {Json} value */
export function canonicalSize(value) {
  return Buffer.byteLength(canonicalJson(value));
}
