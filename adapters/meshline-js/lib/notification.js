// Push notifications, as a relay signs them and a gateway checks and deduplicates them (push
// guide, "通知字段与中继签名" and "网关去重与响应").

import { bound } from "./binding.js";
import { isEncoded } from "./encoding.js";
import { isGatewayUrl } from "./gateway-url.js";
import { isAccountId, isId, relayId } from "./identifiers.js";
import { isInteger, unlessRefused } from "./json.js";
import * as p256 from "./p256.js";
import { fits, invalidMembers } from "./rules.js";

/** @import { JsonObject } from "./json.js" */

const MAX_BYTES = 4096;
const KEY_MEMBERS = ["to", "to_device_id", "from", "message_id"];

/**
 * @param {JsonObject} notification
 * @param {string} context
 */
export function relaySigningInput(notification, context) {
  return bound(notification, context, ["relay_signature"]);
}

/**
 * Whether the signature of `original`, under its key, covers `notification`.
 * @param {JsonObject} notification
 * @param {string} context
 */
export function verifyNotification(notification, context, original = notification) {
  const input = unlessRefused(() => relaySigningInput(notification, context));
  return input !== undefined && p256.verify(original.public_key, input, original.relay_signature);
}

/**
 * The field rules that a notification breaks. Whether its signature verifies is a separate question.
 * @param {JsonObject} notification
 * @param {string} context
 */
export function notificationFaults(notification, context) {
  const { message_type: messageType, public_key: publicKey } = notification;
  const isCount = (/** @type {unknown} */ value) => isInteger(value) && value >= 0;
  const isOptionalText = (/** @type {unknown} */ value) => value === undefined || typeof value === "string";
  const members = invalidMembers(notification, {
    $type: () => notification.$type === "meshline.push.notification",
    network: () => notification.network === context,
    public_key: () => p256.isPublicKey(publicKey),
    relay_id: () => notification.relay_id === relayId(publicKey),
    push_gateway: () => isGatewayUrl(notification.push_gateway),
    message_type: () => typeof messageType === "string" && messageType !== "",
    to: () => isAccountId(notification.to, context),
    from: () => isAccountId(notification.from, context),
    to_device_id: () => isId("dev_", notification.to_device_id),
    message_id: () => isId("msg_", notification.message_id),
    issued_at: () => isCount(notification.issued_at),
    accepted_at: () => isCount(notification.accepted_at),
    sequence: () => isCount(notification.sequence),
    sender_nickname: () => isOptionalText(notification.sender_nickname),
    subject_id: () => isOptionalText(notification.subject_id),
    subject_name: () => isOptionalText(notification.subject_name),
    relay_signature: () => isEncoded(notification.relay_signature, 64),
  });
  return { members, tooLarge: !fits(notification, MAX_BYTES) };
}

/**
 * Equal exactly for notifications that a gateway treats as one.
 * @param {JsonObject} notification
 * @param {string} context
 */
export function deduplicationKey(notification, context) {
  const members = KEY_MEMBERS.map((name) => [name, notification[name]]);
  return JSON.stringify([context, Object.fromEntries(members)]);
}

/**
 * What a gateway with no records answers to each notification in turn.
 * @param {JsonObject[]} requests
 * @param {string} context
 * @param {{ available: boolean, decision?: string }} gateway
 */
export function deduplicate(requests, context, { available, decision }) {
  const seen = new Set();
  const statuses = requests.map((notification) => {
    if (!available) return 503;
    const key = deduplicationKey(notification, context);
    if (seen.has(key)) return "duplicate";
    if (decision !== "accepted" && decision !== "skipped") {
      throw new Error(`unknown initial decision: ${decision}`);
    }
    seen.add(key);
    return decision;
  });
  return { statuses, new_tasks: statuses.filter((status) => status === "accepted").length };
}
