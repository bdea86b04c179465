// Key boxes, and the messages that a device must not accept.

import { base64url, decode } from "../../lib/encoding.js";
import { encryptPayload, messageAad, wrapKey } from "../../lib/encryption.js";
import { signEnvelope } from "../../lib/envelope.js";
import { without } from "../../lib/json.js";
import { answer, operationFile } from "../answers.js";
import { CONTEXT, OTHER_REGISTRY, RECIPIENT, SENDER, encodedFor, messageId } from "../fixtures.js";
import { CONTENT_KEY, ENVELOPE, HEADER, NONCE, PAYLOAD, PLAINTEXT, envelopeWith } from "../message.js";
import { mapValues, resized } from "../support.js";

/** @import { JsonObject } from "../../lib/json.js" */

const PLAINTEXT_HEX = PLAINTEXT.toString("hex");

/**
 * The making of a box that holds the message's key for a party's device.
 * @param {typeof SENDER} party
 * @param {string} label
 * @returns {Record<string, any>}
 */
export function sealedFor({ account, deviceId, privateKeys, body }, label) {
  const fresh = {
    ephemeral_private_key: encodedFor(`${label} ephemeral key`),
    nonce: encodedFor(`${label} box nonce`, 12),
  };
  const input = {
    envelope: ENVELOPE,
    account,
    device_id: deviceId,
    recipient_private_key: privateKeys.encryption,
    content_key: CONTENT_KEY,
  };
  return {
    ...fresh,
    ...answer(
      "key-box-sealing",
      { ...input, ...fresh },
      { recipient_public_key: body.encryption_public_key },
    ),
  };
}

/**
 * @param {string} text
 * @param {number} position From the end, if negative.
 */
function withBitFlipped(text, position) {
  const bytes = decode(text);
  bytes[(position + bytes.length) % bytes.length] ^= 1;
  return base64url(bytes);
}

const withEnvelope = (/** @type {JsonObject} */ changes) => ({ envelope: { ...ENVELOPE, ...changes } });
const withPayload = (/** @type {JsonObject} */ changes) =>
  withEnvelope({ payload: { ...PAYLOAD, ...changes } });

export function boxFormatVectors() {
  const box = sealedFor(RECIPIENT, "target").key_box;
  const several = (/** @type {number} */ length) =>
    Array.from({ length }, (_, position) => ({
      ...box,
      device_id: `dev_${encodedFor(`device ${position}`, 16)}`,
    }));
  const secondWith = (/** @type {JsonObject} */ changes) => [...several(1), { ...box, ...changes }];
  const wellFormed = { one_box: [box], eight_boxes: several(8), unknown_member: secondWith({ later: [] }) };
  const malformed = {
    no_box: [],
    nine_boxes: several(9),
    not_in_a_list: box,
    members_as_a_list: [Object.values(box)],
    device_repeated: [box, sealedFor(RECIPIENT, "payload").key_box],
    device_id_of_a_message: secondWith({ device_id: HEADER.message_id }),
    another_construction: secondWith({ alg: PAYLOAD.alg }),
    enc_of_31_bytes: secondWith({ enc: resized(box.enc, 31) }),
    sealed_key_without_its_nonce: secondWith({ sealed_key: resized(box.sealed_key, 48) }),
    unknown_member_null: secondWith({ later: null }),
    unknown_member_with_a_fraction: secondWith({ later: 0.5 }),
    ...Object.fromEntries(Object.keys(box).map((member) => [`without_${member}`, [without(box, [member])]])),
  };
  /** @type {(valid: boolean) => (boxes: unknown) => [object, JsonObject]} */
  const gives = (valid) => (key_boxes) => [{ key_boxes }, { valid }];
  return operationFile("key-box-format", "The list of boxes beside an envelope.", {
    ...mapValues(wellFormed, gives(true)),
    ...mapValues(malformed, gives(false)),
  });
}

export function openingVectors() {
  const box = sealedFor(RECIPIENT, "target").key_box;
  const good = {
    envelope: ENVELOPE,
    account: RECIPIENT.account,
    key_box: box,
    private_key: RECIPIENT.privateKeys.encryption,
  };
  const withBox = (/** @type {JsonObject} */ changes) => ({ key_box: { ...box, ...changes } });
  /** @type {(changes: object, key?: string | null, text?: string | null) => [object, JsonObject]} */
  const gives = (changes, key = null, text = null) => [
    { ...good, ...changes },
    { content_key: key, plaintext_utf8_hex: text },
  ];

  // Properly sealed under the all-zero secret, so that only the check of the secret refuses it.
  const smallOrder = { device_id: RECIPIENT.deviceId, enc: base64url(Buffer.concat([Buffer.of(1)], 32)) };
  const scope = { context: CONTEXT, envelope: ENVELOPE, account: RECIPIENT.account };
  const forged = wrapKey(scope, smallOrder, {
    secret: Buffer.alloc(32),
    nonce: NONCE,
    contentKey: CONTENT_KEY,
  });

  return operationFile("key-box-opening", "What a device recovers from a key box and its envelope.", {
    as_sealed: gives({}, CONTENT_KEY, PLAINTEXT_HEX),
    another_recipient_spoils_the_content_alone: gives(withEnvelope({ to: SENDER.account }), CONTENT_KEY),
    damaged_content: gives(withPayload({ ciphertext: withBitFlipped(PAYLOAD.ciphertext, 0) }), CONTENT_KEY),
    all_zero_secret: gives({ key_box: forged.box }),
    another_private_key: gives({ private_key: SENDER.privateKeys.encryption }),
    another_account: gives({ account: SENDER.account }),
    another_registry: gives({ network_context: OTHER_REGISTRY }),
    another_device: gives(withBox({ device_id: SENDER.deviceId })),
    another_message: gives(withEnvelope({ message_id: messageId("another") })),
    another_time: gives(withEnvelope({ created_at: HEADER.created_at + 1 })),
    another_sender: gives(withEnvelope({ from: RECIPIENT.account })),
    another_sending_device: gives(withEnvelope({ from_device_id: RECIPIENT.deviceId })),
    damaged_nonce: gives(withBox({ sealed_key: withBitFlipped(box.sealed_key, 0) })),
    damaged_key: gives(withBox({ sealed_key: withBitFlipped(box.sealed_key, 12) })),
    damaged_tag: gives(withBox({ sealed_key: withBitFlipped(box.sealed_key, -1) })),
  });
}

export function decryptionVectors() {
  /** @type {(changes: object, text?: string) => [object, JsonObject]} */
  const gives = (changes, text) => [
    { envelope: ENVELOPE, content_key: CONTENT_KEY, ...changes },
    text === undefined ? { authenticated: false } : { authenticated: true, plaintext_utf8_hex: text },
  ];
  const tagAlone = encryptPayload(
    CONTENT_KEY,
    encodedFor("another nonce", 12),
    messageAad(HEADER, CONTEXT),
    Buffer.of(),
  );
  return operationFile("payload-decryption", "Whether a payload is authentic under its envelope.", {
    as_encrypted: gives({}, PLAINTEXT_HEX),
    notify_is_not_authenticated: gives(withEnvelope({ notify: true }), PLAINTEXT_HEX),
    empty_content: gives(withPayload(tagAlone), ""),
    another_key: gives({ content_key: encodedFor("another content key") }),
    another_registry: gives({ network_context: OTHER_REGISTRY }),
    another_recipient: gives(withEnvelope({ to: SENDER.account })),
    damaged_nonce: gives(withPayload({ nonce: withBitFlipped(NONCE, -1) })),
    damaged_content: gives(withPayload({ ciphertext: withBitFlipped(PAYLOAD.ciphertext, 0) })),
    damaged_tag: gives(withPayload({ ciphertext: withBitFlipped(PAYLOAD.ciphertext, -1) })),
  });
}

export function envelopeSignatureVectors() {
  /** @type {(envelope: JsonObject, wellFormed: boolean, verifies: boolean) => [object, JsonObject]} */
  const gives = (envelope, format_valid, signature_valid) => [
    { private_key: SENDER.privateKeys.device, envelope },
    { format_valid, signature_valid },
  ];
  return operationFile("envelope-signature", "An envelope's form and its signature are separate verdicts.", {
    as_signed: gives(ENVELOPE, true, true),
    not_yet_signed: gives(without(ENVELOPE, ["device_signature"]), true, true),
    malformed_but_signed: gives(envelopeWith({ notify: null }), false, true),
    null_in_an_unknown_member: gives(envelopeWith({ later: [null] }), false, true),
    changed_after_signing: gives({ ...ENVELOPE, notify: true }, true, false),
    signed_by_another_device: gives(
      signEnvelope(ENVELOPE, CONTEXT, RECIPIENT.privateKeys.device),
      true,
      false,
    ),
    signed_for_another_registry: gives(
      signEnvelope(ENVELOPE, OTHER_REGISTRY, SENDER.privateKeys.device),
      true,
      false,
    ),
    signature_padded: gives(
      { ...ENVELOPE, device_signature: `${ENVELOPE.device_signature}==` },
      false,
      false,
    ),
  });
}
