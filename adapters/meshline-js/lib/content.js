// Choosing the rules for a business object (general.md, "Object types").

import { isObject, parseStrict, unlessRefused, without } from "./json.js";

/**
 * The name of the object's type, and the members that travel on with it.
 * @param {string} text
 * @param {Record<string, string>} supported The name for each supported `$type`.
 */
export function dispatch(text, supported) {
  const object = unlessRefused(() => parseStrict(text));
  if (!isObject(object) || typeof object.$type !== "string") return { name: "invalid_type", members: {} };
  const name = Object.hasOwn(supported, object.$type) ? supported[object.$type] : "unsupported_type";
  return { name, members: without(object, ["$type"]) };
}
