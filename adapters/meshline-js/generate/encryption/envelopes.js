// `notification`: the form, signature and retries of envelopes.

import { envelopeFaults, envelopeSigningInput } from "../../lib/envelope.js";
import { answer } from "../answers.js";
import { BAD_ACCOUNTS, badIds } from "../bad-ids.js";
import { eachChanged, edited } from "../edits.js";
import { CONTEXT, SENDER, encodedFor } from "../fixtures.js";
import { ENVELOPE, HEADER, PAYLOAD, envelopeWith } from "../message.js";
import { EXTENSIONS, WITH_NULL, misencodings } from "../signed.js";
import { agreed, bothWays, mapValues, nested, paddingTo, spelt } from "../support.js";

/** @import { Json, JsonObject } from "../../lib/json.js" */
/** @import { Edits } from "../edits.js" */

const BASE = "/timeline/request/envelope";
const MAX_BYTES = 262_144;

/** @type {Record<string, JsonObject>} */
const VARIANTS = {
  plain: envelopeWith({}),
  notify_false: envelopeWith({ notify: false }),
  notify_true: envelopeWith({ notify: true }),
  notify_only_nested: envelopeWith({ inner: { notify: true } }),
  another_nonce: envelopeWith({ payload: { ...PAYLOAD, nonce: encodedFor("another nonce", 12) } }),
  to_the_sender: envelopeWith({ to: SENDER.account }),
  members_reversed: Object.fromEntries(Object.entries(envelopeWith({})).reverse()),
  ...mapValues(EXTENSIONS, envelopeWith),
};

/** @param {string} [name] Of a variant; without it, the base envelope. */
function envelope(name) {
  if (name === undefined) return { object: ENVELOPE, pointer: BASE };
  return {
    object: VARIANTS[name],
    pointer: `/notification/variants/${Object.keys(VARIANTS).indexOf(name)}/envelope`,
  };
}

function variants() {
  return Object.entries(VARIANTS).map(([name, object]) => {
    const intended = { format_valid: true, allows_push: name === "notify_true", signature_valid: true };
    answer("envelope-signature", { private_key: SENDER.privateKeys.device, envelope: object }, intended);
    const signing_input_utf8_hex = envelopeSigningInput(object, CONTEXT).toString("hex");
    return { name, envelope: object, signing_input_utf8_hex, expected_allows_push: intended.allows_push };
  });
}

/** @type {Edits} */
const WELL_FORMED = {
  notify_absent: {},
  notify_false: { set: { notify: false } },
  notify_true: { set: { notify: true } },
  created_at_zero: { set: { created_at: 0 } },
  created_at_largest: { set: { created_at: Number.MAX_SAFE_INTEGER } },
  unknown_member_in_the_payload: { set: { payload: { ...PAYLOAD, later: [] } } },
  signature_is_not_verified: { set: { device_signature: VARIANTS.plain.device_signature } },
  depth_16: { set: EXTENSIONS.depth_16 },
  size_256_kib: { set: paddingTo(ENVELOPE, MAX_BYTES) },
};

/** @type {Record<string, Record<string, Json>>} */
const BAD_VALUES = {
  $type: {
    of_a_group_message: "meshline.group.message",
    with_version_suffix: "meshline.message.envelope.v1",
  },
  $context: { transmitted: CONTEXT },
  notify: { null: null, text: "true", zero: 0, one: 1, list: [true], object: {} },
  message_id: badIds(HEADER.message_id),
  from_device_id: badIds(HEADER.from_device_id),
  from: BAD_ACCOUNTS,
  to: BAD_ACCOUNTS,
  created_at: { as_text: "1", null: null, with_a_fraction: spelt("1.0") },
  payload: {
    null: null,
    with_another_algorithm: { ...PAYLOAD, alg: "AES-128-GCM" },
    as_a_list: Object.values(PAYLOAD),
    with_null_in_an_unknown_member: { ...PAYLOAD, later: null },
  },
  unknown_member: WITH_NULL,
  device_signature: misencodings(ENVELOPE.device_signature, 64),
};

/**
 * Unknown members that protocol JSON does not allow, though plain RFC 8785 can write them.
 * @type {Record<string, JsonObject>}
 */
const FORBIDDEN_EXTENSIONS = {
  fraction: { numbers: [0.5] },
  integer_above_safe_range: { numbers: [2 ** 53] },
  integer_below_safe_range: { numbers: [-(2 ** 53)] },
  depth_17: { deep: nested(16) },
};

/** @returns {Generator<[name: string, fault: string, edit: Edits[string]]>} */
function* malformed() {
  for (const [member, values] of Object.entries(BAD_VALUES)) {
    for (const [how, value] of Object.entries(values))
      yield [`${member}_${how}`, member, { set: { [member]: value } }];
  }
  for (const member of Object.keys(VARIANTS.plain)) yield [`without_${member}`, member, { remove: [member] }];
  for (const [name, set] of Object.entries(FORBIDDEN_EXTENSIONS)) yield [name, "size", { set }];
  yield ["ciphertext_outside_the_payload", "payload", { remove: ["payload"], set: PAYLOAD }];
  yield ["size_256_kib_and_a_byte", "size", { set: paddingTo(ENVELOPE, MAX_BYTES + 1) }];
}

function fieldCases() {
  const valid = Object.entries(WELL_FORMED).map(([name, edit]) => {
    const allows_push = edit.set?.notify === true;
    answer("envelope-format", { envelope: edited(ENVELOPE, edit) }, { format_valid: true, allows_push });
    return { name, ...edit, expected_format_valid: true, expected_allows_push: allows_push };
  });
  const invalid = [...malformed()].map(([name, fault, edit]) => {
    const { members, tooLarge } = envelopeFaults(edited(ENVELOPE, edit), CONTEXT);
    agreed(`${name} breaks the rule ${fault}`, true, fault === "size" ? tooLarge : members.includes(fault));
    return { name, ...edit, expected_format_valid: false };
  });
  return [...valid, ...invalid];
}

function signatureTampering() {
  /** @type {Edits} */
  const harmless = {
    no_edit: { set: {} },
    notify_removed_then_set: { of: "notify_true", remove: ["notify"], set: { notify: true } },
    payload_members_reversed: { set: { payload: Object.fromEntries(Object.entries(PAYLOAD).reverse()) } },
    signature_removed: { remove: ["device_signature"] },
    signature_replaced: { set: { device_signature: VARIANTS.plain.device_signature } },
  };
  /** @type {Edits} */
  const harmful = {
    ...eachChanged(ENVELOPE, Object.keys(HEADER)),
    notify_added_as_false: { set: { notify: false } },
    notify_added_as_null: { set: { notify: null } },
    notify_switched_on: { of: "notify_false", set: { notify: true } },
    notify_false_removed: { of: "notify_false", remove: ["notify"] },
    payload_changed: { set: { payload: VARIANTS.another_nonce.payload } },
    unknown_member_removed: { remove: ["later"] },
    nested_signature_removed: { set: { later: { list: [2, 1] } } },
    account_signature_added: { set: { account_signature: "x" } },
    trusted_context_transmitted: { set: { $context: CONTEXT } },
    created_at_spelt_with_a_fraction: { set: { created_at: spelt(`${HEADER.created_at}.0`) } },
    replaced_by_a_valid_envelope: { of: "plain", set: VARIANTS.notify_true },
  };
  return bothWays(harmless, harmful, (name, { of, ...edit }, signature_valid) => {
    const { object, pointer } = envelope(of);
    const input = {
      public_key: SENDER.body.signing_public_key,
      original: object,
      envelope: edited(object, edit),
    };
    answer("envelope-tampering", input, { signature_valid });
    return { name, envelope_ref: pointer, ...edit, expected_signature_valid: signature_valid };
  });
}

function retryCases() {
  const identical = {
    unchanged: ["notify_true", "notify_true"],
    members_in_another_order: ["plain", "members_reversed"],
  };
  const conflicting = {
    notify_false_added: ["plain", "notify_false"],
    notify_switched_off: ["notify_true", "notify_false"],
    unknown_member_dropped: ["empty_members", "plain"],
    encrypted_again: ["plain", "another_nonce"],
    another_recipient: ["plain", "to_the_sender"],
  };
  return bothWays(identical, conflicting, (name, pair, isIdentical) => {
    const [accepted, retried] = pair.map(envelope);
    const result = isIdentical ? "original_result" : "state_conflict";
    const output = answer(
      "message-retry",
      { accepted_envelope: accepted.object, retry_envelope: retried.object },
      { result },
    );
    return {
      name,
      accepted_envelope_ref: accepted.pointer,
      retry_envelope_ref: retried.pointer,
      expected_result: result,
      expected_new_timeline_records: output.new_timeline_records,
      expected_new_push_triggers: output.new_push_triggers,
    };
  });
}

export function notificationSection() {
  return {
    base_envelope_ref: BASE,
    signing_private_key_ref: "/timeline/sender_signing_private_key",
    signing_public_key_ref: "/timeline/request/signer_certificate/signing_public_key",
    variants: variants(),
    field_cases: fieldCases(),
    signature_tampering: signatureTampering(),
    retry_methods: ["message.send", "message.deliver"],
    retry_cases: retryCases(),
  };
}
