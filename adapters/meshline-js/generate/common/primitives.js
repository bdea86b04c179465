// `x25519` and `encrypted_payload`.

import { publicKey } from "../../lib/curve25519.js";
import { base64url, decode, toBytes } from "../../lib/encoding.js";
import { without } from "../../lib/json.js";
import { answer } from "../answers.js";
import { encodedFor } from "../fixtures.js";
import { PAYLOAD } from "../message.js";
import { bothWays, resized, withStrayBits } from "../support.js";

/** @import { Json } from "../../lib/json.js" */

const PRIME = 2n ** 255n - 19n;
const HIGH_BIT = 2n ** 255n;
const coordinate = (/** @type {bigint} */ u) => base64url(toBytes(u, 32).reverse());

/** Every u of small order that 255 bits can spell. */
const SMALL_ORDER = {
  zero: 0n,
  one: 1n,
  order_8: 325606250916557431795983626356110631294008115727848805560023387167927233504n,
  other_order_8: 39382357235489614581723060781553021112529911719440698176882885853963445705823n,
  p_minus_one: PRIME - 1n,
  p: PRIME,
  p_plus_one: PRIME + 1n,
};

export function x25519Section() {
  const [ours, theirs] = [encodedFor("agreement, ours"), encodedFor("agreement, theirs")];
  const [ourPublic, theirPublic] = [ours, theirs].map((key) => publicKey("X25519", key));
  const secret = answer("x25519", { private_key: ours, peer_public_key: theirPublic }).raw_shared_secret;
  const flipped = (/** @type {string} */ key, /** @type {Record<number, number>} */ masks) =>
    base64url(Buffer.from(decode(key).map((byte, position) => byte ^ (masks[position] ?? 0))));
  /** @type {Record<string, [privateKey: string, peer: string, secret: string]>} */
  const accepted = {
    one_way: [ours, theirPublic, secret],
    other_way: [theirs, ourPublic, secret],
    high_bit_of_the_peer_is_ignored: [ours, flipped(theirPublic, { 31: 0x80 }), secret],
    private_key_is_clamped: [flipped(ours, { 0: 0x07, 31: 0xc0 }), theirPublic, secret],
    base_point: [ours, coordinate(9n), ourPublic],
    base_point_not_reduced: [ours, coordinate(PRIME + 9n), ourPublic],
  };
  /** @type {typeof accepted} */
  const refused = {};
  for (const [name, u] of Object.entries(SMALL_ORDER)) {
    refused[name] = [ours, coordinate(u), coordinate(0n)];
    refused[`${name}_with_high_bit`] = [ours, coordinate(u + HIGH_BIT), coordinate(0n)];
  }
  const cases = bothWays(
    accepted,
    refused,
    (name, [private_key, peer_public_key, raw_shared_secret], verdict) => {
      answer("x25519", { private_key, peer_public_key }, { raw_shared_secret, accepted: verdict });
      return {
        name,
        private_key,
        peer_public_key,
        expected_raw_shared_secret: raw_shared_secret,
        expected_accepted: verdict,
      };
    },
  );
  return { cases };
}

/** @typedef {Record<string, { path?: string[], value?: Json, remove?: true }>} PathEdits */

const set = (/** @type {string} */ member, /** @type {Json} */ value) => ({ path: [member], value });
const TAG_ALONE = resized(PAYLOAD.ciphertext, 16);

/** @type {PathEdits} */
const WELL_FORMED = {
  unedited: {},
  unknown_member: set("later", { nothing: [] }),
  tag_alone: set("ciphertext", TAG_ALONE),
  tag_and_one_byte: set("ciphertext", resized(PAYLOAD.ciphertext, 17)),
  replaced_whole: { path: [], value: { ...PAYLOAD, nonce: encodedFor("another nonce", 12) } },
};

/** @type {PathEdits} */
const MALFORMED = {
  absent: { path: [], remove: true },
  null: { path: [], value: null },
  empty_object: { path: [], value: {} },
  members_as_a_list: { path: [], value: Object.values(PAYLOAD) },
  as_json_text: { path: [], value: JSON.stringify(PAYLOAD) },
  ...Object.fromEntries(
    Object.entries(PAYLOAD).flatMap(([member, value]) => [
      [`${member}_absent`, { path: [member], remove: true }],
      [`${member}_null`, set(member, null)],
      [`${member}_empty`, set(member, "")],
      [`${member}_in_a_list`, set(member, [value])],
    ]),
  ),
  unknown_member_null: set("later", null),
  unknown_member_with_nested_null: set("later", { nothing: null }),
  alg_in_lower_case: set("alg", "aes-256-gcm"),
  alg_with_suffix: set("alg", "AES-256-GCM-SIV"),
  alg_as_an_object: set("alg", { "AES-256-GCM": null }),
  nonce_of_11_bytes: set("nonce", resized(PAYLOAD.nonce, 11)),
  nonce_of_13_bytes: set("nonce", resized(PAYLOAD.nonce, 13)),
  nonce_in_the_standard_alphabet: set("nonce", `+/${PAYLOAD.nonce.slice(2)}`),
  ciphertext_of_15_bytes: set("ciphertext", resized(PAYLOAD.ciphertext, 15)),
  ciphertext_padded: set("ciphertext", `${TAG_ALONE}==`),
  ciphertext_with_stray_bits: set("ciphertext", withStrayBits(TAG_ALONE)),
};

export function payloadSection() {
  const cases = bothWays(WELL_FORMED, MALFORMED, (name, edit, valid) => {
    const { path, value, remove } = edit;
    const member = path?.[0];
    const withMember = member && { ...without(PAYLOAD, [member]), ...(!remove && { [member]: value }) };
    answer("payload-format", { payload: path ? (withMember ?? value) : PAYLOAD }, { valid });
    return { name, ...edit, expected_valid: valid };
  });
  return { input: PAYLOAD, cases };
}
