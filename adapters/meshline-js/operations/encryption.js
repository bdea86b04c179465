import * as curve25519 from "../lib/curve25519.js";
import { base64url, decode } from "../lib/encoding.js";
import {
  BOX_SALT,
  decryptPayload,
  encryptPayload,
  isBoxList,
  messageAad,
  openBox,
  sealBox,
} from "../lib/encryption.js";
import {
  envelopeFaults,
  envelopeSigningInput,
  retry,
  signEnvelope,
  verifyEnvelope,
} from "../lib/envelope.js";
import { allowsPush } from "../lib/eligibility.js";
import { canonicalJson, isObject } from "../lib/json.js";

/** @import { Operations } from "./index.js" */

/**
 * @param {unknown} envelope
 * @param {string} context
 */
function format(envelope, context) {
  if (!isObject(envelope)) return { format_valid: false };
  const { members, tooLarge } = envelopeFaults(envelope, context);
  const valid = members.length === 0 && !tooLarge;
  return { format_valid: valid, allows_push: valid ? allowsPush(envelope) : undefined };
}

/** @type {Operations} */
export const ENCRYPTION = {
  "meshline-envelope-format": ({ network_context, envelope }) => format(envelope, network_context),

  "meshline-envelope-signature"({ network_context: context, private_key, envelope }) {
    const { device_signature } = signEnvelope(envelope, context, private_key);
    const whole = { device_signature, ...envelope };
    const publicKey = curve25519.publicKey("Ed25519", private_key);
    return {
      ...format(whole, context),
      public_key: publicKey,
      signing_input_utf8_hex: envelopeSigningInput(envelope, context).toString("hex"),
      signature: device_signature,
      signature_valid: verifyEnvelope(whole, context, publicKey),
    };
  },

  "meshline-envelope-tampering"({ network_context, public_key, envelope, original }) {
    // A malformed original verifies nothing either, which would say nothing about the edit.
    decode(public_key, 32);
    decode(original.device_signature, 64);
    return { signature_valid: verifyEnvelope(envelope, network_context, public_key, original) };
  },

  "meshline-message-retry": (input) => retry(input.accepted_envelope, input.retry_envelope),

  "meshline-payload-encryption"({ network_context, header, content_key, nonce, plaintext_utf8_hex }) {
    const aad = messageAad(header, network_context);
    const payload = encryptPayload(content_key, nonce, aad, Buffer.from(plaintext_utf8_hex, "hex"));
    return { aad_utf8_hex: aad.toString("hex"), ciphertext: payload.ciphertext, payload };
  },

  "meshline-payload-decryption"({ network_context, envelope, content_key }) {
    const plaintext = decryptPayload(content_key, envelope.payload, messageAad(envelope, network_context));
    return { authenticated: plaintext !== undefined, plaintext_utf8_hex: plaintext?.toString("hex") };
  },

  "meshline-aad-tampering": ({ content_key, payload, aad }) => ({
    authenticated: decryptPayload(content_key, payload, Buffer.from(canonicalJson(aad))) !== undefined,
  }),

  "meshline-key-box-format": ({ key_boxes }) => ({ valid: isBoxList(key_boxes) }),

  "meshline-key-box-sealing"({ network_context: context, envelope, account, device_id: id, ...keys }) {
    const publicKey = curve25519.publicKey("X25519", keys.recipient_private_key);
    const material = {
      ephemeralKey: keys.ephemeral_private_key,
      nonce: keys.nonce,
      contentKey: keys.content_key,
    };
    const { secret, info, wrappingKey, box } = sealBox(
      { context, envelope, account },
      { id, publicKey },
      material,
    );
    const spellings = { utf8_base64: info.toString("base64"), utf8_hex: info.toString("hex") };
    return {
      recipient_public_key: publicKey,
      ephemeral_public_key: box.enc,
      shared_secret: base64url(secret),
      hkdf_salt: base64url(BOX_SALT),
      hkdf_info: spellings,
      aad: spellings,
      wrapping_key: base64url(wrappingKey),
      sealed_key: box.sealed_key,
      key_box: box,
    };
  },

  "meshline-key-box-opening"({ network_context: context, envelope, account, key_box, private_key }) {
    const key = openBox({ context, envelope, account }, key_box, private_key);
    const plaintext = key ? decryptPayload(key, envelope.payload, messageAad(envelope, context)) : undefined;
    return { content_key: key ?? null, plaintext_utf8_hex: plaintext?.toString("hex") ?? null };
  },
};
