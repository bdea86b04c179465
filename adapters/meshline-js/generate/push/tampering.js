// `certificate_tampering` and `signature_tampering`. The edits that leave a signature valid matter
// most: a verifier that always says no passes all the others.

import { verifyCertificate } from "../../lib/certificate.js";
import { verifyNotification } from "../../lib/notification.js";
import { eachChanged, editFields, edited } from "../edits.js";
import { CONTEXT, OTHER_MAGIC, OTHER_REGISTRY, OTHER_RELAY, RECIPIENT } from "../fixtures.js";
import { SIGNATURE_SHAPES, agreed, bothWays, spelt } from "../support.js";
import { certificate } from "./certificates.js";
import { notification } from "./notifications.js";
import { EXTENSIONS, GATEWAY, NEXT_GATEWAY } from "../signed.js";

/** @import { Edits } from "../edits.js" */

/** @type {Edits} */
const HARMLESS = {
  no_edit: {},
  removed_before_it_is_set: { remove: ["push_gateway"], set: { push_gateway: GATEWAY } },
  false_removed_and_set: { of: "empty_members", remove: ["no"], set: { no: false } },
  members_in_another_order: {
    of: "nested_signature_names",
    set: {
      inner: Object.fromEntries(Object.entries(Object(EXTENSIONS.nested_signature_names.inner)).reverse()),
    },
  },
  names_are_not_paths: { of: "members_named_like_paths", remove: ["a/b"], set: { "a/b": 2, "a.b": 3 } },
  candidate_context_is_the_trusted_one: { context: CONTEXT },
  ...Object.fromEntries(
    [...Object.keys(SIGNATURE_SHAPES), ...Object.keys(EXTENSIONS)].map((of) => [`unedited_${of}`, { of }]),
  ),
};

/** @type {Edits} */
const HARMFUL = {
  gateway_changed: { set: { push_gateway: NEXT_GATEWAY } },
  gateway_host_in_upper_case: { set: { push_gateway: GATEWAY.replace("gateway", "GATEWAY") } },
  gateway_removed: { remove: ["push_gateway"] },
  type_removed: { remove: ["$type"] },
  unknown_member_added: { set: { extra: true } },
  null_member_added: { set: { extra: null } },
  empty_list_added: { set: { extra: [] } },
  empty_list_removed: { of: "empty_members", remove: ["list"] },
  empty_list_made_null: { of: "empty_members", set: { list: null } },
  integer_made_text: { of: "empty_members", set: { zero: "0" } },
  integer_spelt_with_a_fraction: { of: "empty_members", set: { zero: spelt("0.0") } },
  integer_spelt_with_an_exponent: { of: "empty_members", set: { zero: spelt("0e0") } },
  negative_zero: { of: "empty_members", set: { zero: spelt("-0") } },
  array_reordered: {
    of: "safe_integer_limits",
    set: { numbers: [Number.MIN_SAFE_INTEGER, -1, 0, Number.MAX_SAFE_INTEGER] },
  },
  text_normalised: { of: "string_escapes", set: { "\u00e9": "\u00e9" } },
  objects_are_not_merged: { of: "members_named_like_paths", set: { a: {} } },
  member_with_a_slash_removed: { of: "members_named_like_paths", remove: ["a/b"] },
  proto_member_added: { set: { ["__proto__"]: {} } },
  nested_signature_names_dropped: { of: "nested_signature_names", set: { inner: { $context: "d" } } },
  other_signature_member_added: { set: { other_signature: "x" } },
  reference_in_set_is_data: {
    set: { push_gateway_ref: "/notifications/0/object/push_gateway" },
    remove: ["push_gateway"],
  },
  trusted_context_transmitted: { set: { $context: CONTEXT } },
  foreign_context_transmitted: { set: { $context: OTHER_MAGIC } },
  candidate_context_of_another_magic: { context: OTHER_MAGIC },
  candidate_context_of_another_registry: { context: OTHER_REGISTRY },
  candidate_context_overridden_in_the_object: { context: OTHER_MAGIC, set: { $context: CONTEXT } },
};

export function certificateTampering() {
  const plain = certificate("with_gateway").object;
  const another = certificate("without_gateway").object;
  const members = ["$type", "account", "encryption_public_key", "not_before", "expires_at"];
  /** @type {[edits: Edits, device: boolean, account: boolean][]} */
  const groups = [
    [HARMLESS, true, true],
    [
      {
        open_account_signature_replaced: { set: { account_signature: another.account_signature } },
        open_account_signature_removed: { remove: ["account_signature"] },
      },
      true,
      true,
    ],
    [
      {
        open_device_signature_replaced: { set: { device_signature: another.device_signature } },
        open_device_signature_removed: { remove: ["device_signature"] },
      },
      true,
      false,
    ],
    [
      {
        ...HARMFUL,
        ...eachChanged(plain, members),
        gateway_added: { of: "without_gateway", set: { push_gateway: GATEWAY } },
        gateway_added_as_null: { of: "without_gateway", set: { push_gateway: null } },
        relay_signature_added: { set: { relay_signature: "x" } },
        signing_key_removed: { remove: ["signing_public_key"] },
        account_key_removed: { remove: ["account_public_key"] },
        open_replaced_by_a_valid_certificate: {
          of: "without_gateway",
          set: RECIPIENT.certify(RECIPIENT.body),
        },
      },
      false,
      false,
    ],
  ];
  // The guide gives a candidate context to notifications only.
  return groups.flatMap(([edits, device, account]) =>
    Object.entries(edits)
      .filter(([, edit]) => edit.context === undefined)
      .map(([name, edit]) => {
        const { object, pointer } = certificate(edit.of ?? "with_gateway");
        const valid = agreed(
          name,
          { device, account },
          verifyCertificate(edited(object, edit), CONTEXT, object),
        );
        return {
          name,
          certificate_ref: pointer,
          ...editFields(edit),
          expected_device_signature_valid: valid.device,
          expected_account_signature_valid: valid.account,
        };
      }),
  );
}

export function signatureTampering() {
  const direct = notification("direct").object;
  const members = Object.keys(direct).filter((member) => member !== "relay_signature");
  /** @type {Edits} */
  const harmless = {
    ...HARMLESS,
    signature_replaced: { set: { relay_signature: notification("group").object.relay_signature } },
    signature_removed: { remove: ["relay_signature"] },
  };
  /** @type {Edits} */
  const harmful = {
    ...HARMFUL,
    ...eachChanged(direct, members),
    nickname_removed: { remove: ["sender_nickname"] },
    subject_added_as_null: { set: { subject_id: null } },
    subject_name_removed: { of: "group", remove: ["subject_name"] },
    device_signature_added: { set: { device_signature: "x" } },
    public_key_removed: { remove: ["public_key"] },
    relay_replaced: { set: { public_key: OTHER_RELAY.publicKey, relay_id: OTHER_RELAY.id } },
    network_and_context_changed_together: { set: { network: OTHER_MAGIC }, context: OTHER_MAGIC },
    replaced_by_a_valid_notification: { set: notification("to_another_device").object },
  };
  return bothWays(harmless, harmful, (name, edit, intended) => {
    const { object, pointer } = notification(edit.of ?? "direct");
    const valid = verifyNotification(edited(object, edit), edit.context ?? CONTEXT, object);
    return {
      name,
      notification_ref: pointer,
      ...editFields(edit),
      expected_signature_valid: agreed(name, intended, valid),
    };
  });
}
