// Message envelopes: their form, signature and retries (messages-and-content.md, "MessageEnvelope";
// message-delivery.md, "Idempotent Message Retries").

import { bound } from "./binding.js";
import * as curve25519 from "./curve25519.js";
import { isEncoded } from "./encoding.js";
import { isPayload } from "./encryption.js";
import { isAccountId, isId } from "./identifiers.js";
import { canonicalJson, isInteger, unlessRefused } from "./json.js";
import { fits, invalidMembers } from "./rules.js";

/** @import { JsonObject } from "./json.js" */

const MAX_BYTES = 256 * 1024;

/**
 * @param {JsonObject} envelope
 * @param {string} context
 */
export function envelopeSigningInput(envelope, context) {
  return bound(envelope, context, ["device_signature"]);
}

/**
 * @param {JsonObject} envelope
 * @param {string} context
 * @param {string} privateKey
 * @returns {JsonObject}
 */
export function signEnvelope(envelope, context, privateKey) {
  return {
    ...envelope,
    device_signature: curve25519.sign(privateKey, envelopeSigningInput(envelope, context)),
  };
}

/**
 * Whether the signature of `original` covers `envelope`.
 * @param {JsonObject} envelope
 * @param {string} context
 * @param {string} publicKey
 */
export function verifyEnvelope(envelope, context, publicKey, original = envelope) {
  const input = unlessRefused(() => envelopeSigningInput(envelope, context));
  return input !== undefined && curve25519.verify(publicKey, input, original.device_signature);
}

/**
 * The field rules that an envelope breaks.
 * @param {JsonObject} envelope
 * @param {string} context
 */
export function envelopeFaults(envelope, context) {
  const members = invalidMembers(envelope, {
    $type: () => envelope.$type === "meshline.message.envelope",
    $context: () => envelope.$context === undefined,
    message_id: () => isId("msg_", envelope.message_id),
    created_at: () => isInteger(envelope.created_at),
    from: () => isAccountId(envelope.from, context),
    from_device_id: () => isId("dev_", envelope.from_device_id),
    to: () => isAccountId(envelope.to, context),
    notify: () => envelope.notify === undefined || typeof envelope.notify === "boolean",
    payload: () => isPayload(envelope.payload),
    device_signature: () => isEncoded(envelope.device_signature, 64),
  });
  return { members, tooLarge: !fits(envelope, MAX_BYTES) };
}

/**
 * What a relay that has accepted one envelope does with another of the same message.
 * @param {JsonObject} accepted
 * @param {JsonObject} retried
 */
export function retry(accepted, retried) {
  if (accepted.from !== retried.from || accepted.message_id !== retried.message_id) {
    throw new Error("not a retry: the envelopes differ in from or message_id");
  }
  const result = canonicalJson(accepted) === canonicalJson(retried) ? "original_result" : "state_conflict";
  return { result, new_timeline_records: 0, new_push_triggers: 0 };
}
