import { messageAad } from "../../lib/encryption.js";
import { envelopeSigningInput } from "../../lib/envelope.js";
import { answer } from "../answers.js";
import { eachChanged } from "../edits.js";
import { CONTEXT, OTHER_MAGIC, OTHER_REGISTRY, RECIPIENT, SENDER, vectorFile } from "../fixtures.js";
import { AAD, CONTENT_KEY, ENVELOPE, HEADER, NONCE, PAYLOAD, PLAINTEXT, envelopeWith } from "../message.js";
import { bothWays, mapValues } from "../support.js";
import { sealedFor } from "./boxes.js";
import { notificationSection } from "./envelopes.js";

/** @import { JsonObject } from "../../lib/json.js" */

const AAD_HEX = messageAad(HEADER, CONTEXT).toString("hex");

/** `notify` is signed, and must stay out of the AAD of the message and of its boxes. */
const NOTIFYING = envelopeWith({ notify: true });

function aadCases() {
  /** @type {Record<string, JsonObject>} */
  const harmless = { no_override: {} };
  const harmful = {
    ...mapValues(eachChanged(AAD, ["$type", ...Object.keys(HEADER)]), ({ set = {} }) => set),
    accounts_swapped: { from: HEADER.to, to: HEADER.from },
    created_at_as_text: { created_at: String(HEADER.created_at) },
    another_magic: { $context: OTHER_MAGIC },
    another_registry: { $context: OTHER_REGISTRY },
    notify_added: { notify: true },
    null_member_added: { extra: null },
  };
  return bothWays(harmless, harmful, (name, aad_overrides, authenticated) => {
    answer(
      "aad-tampering",
      { content_key: CONTENT_KEY, payload: PAYLOAD, aad: { ...AAD, ...aad_overrides } },
      { authenticated },
    );
    return { name, aad_overrides, expected_authenticated: authenticated };
  });
}

function payloadSection() {
  const box = sealedFor(RECIPIENT, "payload");
  const encryption = {
    recipient_private_key: RECIPIENT.privateKeys.encryption,
    recipient_public_key: box.recipient_public_key,
    ephemeral_private_key: box.ephemeral_private_key,
    ephemeral_public_key: box.ephemeral_public_key,
    shared_secret: box.shared_secret,
    hkdf_salt: box.hkdf_salt,
    hkdf_info: box.hkdf_info.utf8_base64,
    wrap_key: box.wrapping_key,
    key_box_aad: box.aad.utf8_base64,
    key_box_nonce: box.nonce,
    sealed_key: box.sealed_key,
    content_key: CONTENT_KEY,
    payload_nonce: NONCE,
    plaintext_utf8_hex: PLAINTEXT.toString("hex"),
    ciphertext: PAYLOAD.ciphertext,
    envelope: NOTIFYING,
    recipient_boxes: [box.key_box],
  };
  return { aad: { utf8_hex: AAD_HEX }, encryption, aad_rejection_cases: aadCases() };
}

function timelineSection() {
  const [target, sender] = [sealedFor(RECIPIENT, "target"), sealedFor(SENDER, "sender")];
  const steps = (/** @type {typeof target} */ box) => ({
    ephemeral_private_key: box.ephemeral_private_key,
    shared_secret: box.shared_secret,
    kdf_info_utf8_hex: box.hkdf_info.utf8_hex,
    aad_utf8_hex: box.aad.utf8_hex,
    wrapping_key: box.wrapping_key,
    nonce: box.nonce,
    sealed_key: box.sealed_key,
  });
  return {
    sender_signing_private_key: SENDER.privateKeys.device,
    sender_encryption_private_key: SENDER.privateKeys.encryption,
    target_encryption_private_key: RECIPIENT.privateKeys.encryption,
    plaintext_utf8_hex: PLAINTEXT.toString("hex"),
    content_key: CONTENT_KEY,
    hkdf_salt: target.hkdf_salt,
    message_aad_utf8_hex: AAD_HEX,
    payload_nonce: NONCE,
    envelope_signing_input_utf8_hex: envelopeSigningInput(ENVELOPE, CONTEXT).toString("hex"),
    target_key_box: steps(target),
    sender_key_box: steps(sender),
    request: {
      envelope: ENVELOPE,
      signer_certificate: SENDER.certify(SENDER.body),
      sender_boxes: [sender.key_box],
      recipient_boxes: [target.key_box],
    },
  };
}

export function encryptionVectors() {
  return vectorFile({
    envelope_signature: {
      private_key: SENDER.privateKeys.device,
      public_key: SENDER.body.signing_public_key,
      unsigned_object_ref: "/payload/encryption/envelope",
      recipient_boxes_ref: "/payload/encryption/recipient_boxes",
      signing_input_utf8_hex: envelopeSigningInput(NOTIFYING, CONTEXT).toString("hex"),
      signature: NOTIFYING.device_signature,
    },
    payload: payloadSection(),
    timeline: timelineSection(),
    notification: notificationSection(),
  });
}
