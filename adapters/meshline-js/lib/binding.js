// Network contexts and the inputs bound to them (general.md, "Network context" and
// "Network-bound JSON inputs").

import { Refusal, canonicalJson, isObject, parseStrict, unlessRefused, without } from "./json.js";

/** @import { Json, JsonObject } from "./json.js" */

const CONTEXT = /^neo:(0|[1-9][0-9]{0,9}):0x[0-9a-f]{40}$/;
const MAX_MAGIC = 0xffff_ffff;

/** @param {unknown} text */
export function isContext(text) {
  const match = typeof text === "string" && CONTEXT.exec(text);
  return Boolean(match && Number(match[1]) <= MAX_MAGIC);
}

/**
 * The `neo:<magic>:` with which every account id of the network starts.
 * @param {string} context
 */
export function chainPrefix(context) {
  return context.slice(0, context.lastIndexOf(":") + 1);
}

/**
 * The bytes that are signed, hashed or authenticated for an object.
 * @param {JsonObject} object
 * @param {string} context
 * @param {string[]} signatures Top-level members to leave out.
 */
export function bound(object, context, signatures = []) {
  if (!isContext(context)) throw new Error("malformed network context");
  if (carriesContext(object)) throw new Refusal("$context in a transmitted object");
  return Buffer.from(canonicalJson({ ...without(object, signatures), $context: context }));
}

/**
 * Whether the object at `path` has a `$context` of its own.
 * @param {Json} root
 * @param {(string | number)[]} path
 */
function carriesContext(root, path = []) {
  const target = path.reduce((value, step) => Object(value)[step], root);
  if (!isObject(target)) throw new Error(`no object at ${JSON.stringify(path)}`);
  return Object.hasOwn(target, "$context");
}

/**
 * The input for an object given as text, or the vectors' label for why there is none (common.md,
 * "Network Context").
 * @param {string} text
 * @param {string} context
 * @param {string} purpose The signature member to leave out, or `local_input`.
 * @param {(string | number)[][]} nestedObjects Paths to the protocol objects inside.
 * @returns {Buffer | "reject" | "context_mismatch" | "forbidden_wire_context"}
 */
export function bindText(text, context, purpose, nestedObjects = []) {
  const object = unlessRefused(() => parseStrict(text));
  if (!isObject(object)) return "reject";
  if (nestedObjects.some((path) => carriesContext(object, path))) return "forbidden_wire_context";
  if (purpose === "local_input") {
    return object.$context === context ? Buffer.from(canonicalJson(object)) : "context_mismatch";
  }
  return carriesContext(object) ? "forbidden_wire_context" : bound(object, context, [purpose]);
}
