// One encrypted and signed message from the sender to the recipient.

import { encryptPayload, messageAad } from "../lib/encryption.js";
import { signEnvelope } from "../lib/envelope.js";
import { CONTEXT, NOW, RECIPIENT, SENDER, encodedFor, messageId } from "./fixtures.js";

/** @import { JsonObject } from "../lib/json.js" */

export const HEADER = {
  message_id: messageId("envelope"),
  created_at: NOW,
  from: SENDER.account,
  from_device_id: SENDER.deviceId,
  to: RECIPIENT.account,
};
export const CONTENT_KEY = encodedFor("content key");
export const NONCE = encodedFor("payload nonce", 12);

/** Not canonical, so that an implementation that writes the content afresh gets other bytes. */
export const PLAINTEXT = Buffer.from(
  '{"body": {"text": "Marée haute 🌊", "content_type": "text/plain"}, "$type": "meshline.message.direct"}',
);
export const PAYLOAD = encryptPayload(CONTENT_KEY, NONCE, messageAad(HEADER, CONTEXT), PLAINTEXT);

/** @param {JsonObject} changes */
export function envelopeWith(changes) {
  const body = { $type: "meshline.message.envelope", ...HEADER, payload: PAYLOAD, ...changes };
  return signEnvelope(body, CONTEXT, SENDER.privateKeys.device);
}

/** Its unknown member is signed, but is no part of any AAD. */
export const ENVELOPE = envelopeWith({ later: { device_signature: "kept", list: [2, 1] } });

/** The message AAD as the specification shows it. */
export const AAD = { $type: "meshline.message.aad", $context: CONTEXT, ...HEADER };
