// Whether a message may be pushed.

/** @import { JsonObject } from "./json.js" */

/** @type {unknown[]} */
const ENVELOPE_TYPES = ["meshline.message.envelope", "meshline.group.message"];

/** @param {JsonObject} envelope */
export function allowsPush({ $type, notify = false }) {
  if (!ENVELOPE_TYPES.includes($type)) throw new Error(`not an envelope type: ${$type}`);
  if (typeof notify !== "boolean") throw new Error("notify is not a boolean");
  return notify;
}

/**
 * @param {JsonObject} envelope
 * @param {boolean} otherRequirementsMet
 */
export function eligibility(envelope, otherRequirementsMet) {
  const allowed = allowsPush(envelope);
  return { allows_push: allowed, eligible: allowed && otherRequirementsMet };
}
