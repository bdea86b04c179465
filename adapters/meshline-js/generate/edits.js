// The `remove` and `set` with which a case changes a shared object.

import { parseUnrounded, without } from "../lib/json.js";
import { serialise } from "./support.js";

/** @import { JsonObject } from "../lib/json.js" */
/** @typedef {{ set?: JsonObject, remove?: string[] }} Edit */
/** @typedef {Record<string, Edit & { of?: string, context?: string }>} Edits `of` names the case to edit. */

/**
 * The object that an implementation gets from a case with this edit: `remove`, then `set`.
 * @param {JsonObject} object
 * @param {Edit} edit
 * @returns {JsonObject}
 */
export function edited(object, { set = {}, remove = [] }) {
  return { ...without(object, remove), ...parseUnrounded(serialise(set)) };
}

/**
 * An edit as a case writes it.
 * @param {Edits[string]} edit
 */
export function editFields({ set = {}, remove = [], context }) {
  return { set, remove, ...(context && { candidate_network_context: context }) };
}

/**
 * An edit for each named member that changes its value.
 * @param {JsonObject} object
 * @param {string[]} members
 * @returns {Edits}
 */
export function eachChanged(object, members) {
  const changed = (/** @type {unknown} */ value) => (typeof value === "number" ? value + 1 : `${value}A`);
  return Object.fromEntries(
    members.map((member) => [`changed_${member}`, { set: { [member]: changed(object[member]) } }]),
  );
}
