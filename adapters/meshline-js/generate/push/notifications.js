// `keys` and `notifications`, and an invalid notification for each rule.

import { deviceIdentity, groupId } from "../../lib/identifiers.js";
import { canonicalSize, without } from "../../lib/json.js";
import { relaySigningInput } from "../../lib/notification.js";
import { signDeterministically } from "../../lib/p256.js";
import { answer, operationFile } from "../answers.js";
import { BAD_ACCOUNTS, badIds } from "../bad-ids.js";
import {
  CONTEXT,
  NOW,
  OTHER_MAGIC,
  OTHER_REGISTRY,
  OTHER_RELAY,
  RECIPIENT,
  RELAY,
  SENDER,
  encodedFor,
  messageId,
} from "../fixtures.js";
import { SIGNATURE_SHAPES, mapValues, mirrored, paddingTo, scalars, search } from "../support.js";
import * as signed from "../signed.js";

/** @import { Json, JsonObject } from "../../lib/json.js" */
/** @typedef {[name: string, fault: string, notification: JsonObject]} Invalid */

const GROUP = {
  $type: "meshline.group.identity",
  creator: SENDER.account,
  nonce: encodedFor("group nonce", 16),
  relay_id: RELAY.id,
};

export const KEYS = {
  certificate_account_private_key: SENDER.privateKeys.account,
  certificate_device_private_key: SENDER.privateKeys.device,
  relay_private_key: RELAY.privateKey,
  relay_public_key: RELAY.publicKey,
  relay_id: RELAY.id,
  recipient_account_public_key: RECIPIENT.body.account_public_key,
  recipient_device_identity: deviceIdentity(RECIPIENT.body),
  recipient_device_id: RECIPIENT.deviceId,
  group_identity: GROUP,
  group_id: groupId(GROUP, CONTEXT),
};

const REQUIRED = {
  $type: "meshline.push.notification",
  network: CONTEXT,
  relay_id: RELAY.id,
  public_key: RELAY.publicKey,
  push_gateway: signed.GATEWAY,
  issued_at: NOW + 2,
  message_type: "meshline.message.envelope",
  to: RECIPIENT.account,
  to_device_id: RECIPIENT.deviceId,
  message_id: messageId("first"),
  from: SENDER.account,
  accepted_at: NOW,
  sequence: 41,
};
const BODY = { ...REQUIRED, sender_nickname: "Zo\u00eb 🦀" };
const COUNTS = ["issued_at", "accepted_at", "sequence"];
const OPTIONAL_TEXTS = ["sender_nickname", "subject_id", "subject_name"];

/**
 * @param {JsonObject} body
 * @returns {JsonObject}
 */
function sign(body, input = relaySigningInput(body, CONTEXT), privateKey = RELAY.privateKey) {
  return { ...body, relay_signature: signDeterministically(privateKey, input) };
}

const notify = (/** @type {JsonObject} */ changes) => sign({ ...BODY, ...changes });
const DIRECT = notify({});

/** @type {Record<string, JsonObject>} */
const VALID = {
  direct: DIRECT,
  group: notify({
    message_type: "meshline.group.message",
    message_id: messageId("second"),
    subject_id: KEYS.group_id,
    subject_name: "Crustacés 甲殻類",
  }),
  resent_later_to_another_gateway: notify({
    push_gateway: signed.NEXT_GATEWAY,
    issued_at: NOW + 60,
    accepted_at: NOW + 1,
    sequence: 42,
  }),
  to_another_device: notify({ to_device_id: SENDER.deviceId }),
  to_the_sender: notify({ to: SENDER.account }),
  from_the_recipient: notify({ from: RECIPIENT.account }),
  message_type_of_one_character: notify({ message_type: "x" }),
  subject_id_alone_and_not_a_group: notify({ subject_id: "ticket 7" }),
  subject_name_alone: notify({ subject_name: "Tide tables" }),
  gateway_on_a_private_address: notify({ push_gateway: "https://10.0.0.1:8443?" }),
  size_4096_bytes: notify(paddingTo(DIRECT, 4096)),
  certificate_signatures_are_ordinary_members: notify({ device_signature: "a", account_signature: "b" }),
  open_without_nickname: sign(REQUIRED),
  open_empty_and_blank_texts: notify({
    sender_nickname: "",
    subject_id: "",
    subject_name: "",
    message_type: " ",
  }),
  open_counts_of_zero: notify({ issued_at: 0, accepted_at: 0, sequence: 0 }),
  open_largest_counts: notify({ issued_at: 2 ** 53 - 2, accepted_at: 2 ** 53 - 1, sequence: 2 ** 53 - 1 }),
  ...mapValues(signed.EXTENSIONS, notify),
  ...mapValues(SIGNATURE_SHAPES, (hasShape) =>
    search(
      (attempt) => notify({ sequence: 100 + attempt }),
      (notification) => hasShape(scalars(notification.relay_signature)),
    ),
  ),
};

export const notification = signed.catalogue("notifications", VALID);

/** @type {Record<string, Record<string, Json>>} */
const BAD_VALUES = {
  $type: { with_version_suffix: "meshline.push.notification.v1" },
  network: { of_another_magic: OTHER_MAGIC, of_another_registry: OTHER_REGISTRY },
  relay_id: { of_another_key: OTHER_RELAY.id, in_upper_case: `0x${RELAY.id.slice(2).toUpperCase()}` },
  public_key: {
    off_the_curve: signed.OFF_CURVE_KEY,
    padded: `${RELAY.publicKey}=`,
    of_32_bytes: SENDER.body.signing_public_key,
  },
  push_gateway: { null: null, with_fragment: `${signed.GATEWAY}#` },
  message_type: { empty: "", null: null, number: 1 },
  unknown_member: signed.WITH_NULL,
  to: BAD_ACCOUNTS,
  from: BAD_ACCOUNTS,
  to_device_id: badIds(BODY.to_device_id),
  message_id: badIds(BODY.message_id),
  ...Object.fromEntries(COUNTS.map((member) => [member, { as_text: "1", null: null }])),
  ...Object.fromEntries(OPTIONAL_TEXTS.map((member) => [member, { number: 1, null: null }])),
};

/** @returns {Generator<Invalid>} */
function* withBadFields() {
  for (const [member, values] of Object.entries(BAD_VALUES)) {
    for (const [how, value] of Object.entries(values)) {
      yield [`${member}_${how}`, member, notify({ [member]: value })];
    }
  }
  for (const member of COUNTS) yield [`${member}_negative`, member, notify({ [member]: -1 })];
  for (const member of Object.keys(REQUIRED))
    yield [`without_${member}`, member, sign(without(BODY, [member]))];
  yield ["size_4097_bytes", "within_size_limit", notify(paddingTo(DIRECT, 4097))];
}

/** @returns {Generator<Invalid>} */
function* withBadSignatures() {
  yield ["without_relay_signature", "relay_signature", BODY];
  for (const [how, relay_signature] of Object.entries(signed.misencodings(DIRECT.relay_signature, 64))) {
    yield [`relay_signature_${how}`, "relay_signature", { ...BODY, relay_signature }];
  }
  for (const [how, relay_signature] of Object.entries(signed.wrongSignatures(DIRECT.relay_signature))) {
    yield [`relay_signature_${how}`, "signature_valid", { ...BODY, relay_signature }];
  }
  const foreign = { ...BODY, network: OTHER_REGISTRY };
  yield ["signed_by_another_relay", "signature_valid", sign(BODY, undefined, OTHER_RELAY.privateKey)];
  yield [
    "signed_for_the_network_it_names",
    "signature_valid",
    sign(foreign, relaySigningInput(foreign, OTHER_REGISTRY)),
  ];
}

const SOUND = { invalid_fields: [], within_size_limit: true, signature_valid: true };

export function notifications() {
  return Object.entries(VALID).map(([name, object]) => {
    const { signing_input, request_utf8_bytes } = answer("notification", { notification: object }, SOUND);
    return { name, object, signing_input, request_utf8_bytes };
  });
}

export function notificationVectors() {
  return operationFile("notification", "Notifications to sign, and those invalid in one way.", {
    not_yet_signed: [
      { notification: BODY, relay_private_key: RELAY.privateKey },
      { ...SOUND, relay_signature: DIRECT.relay_signature, request_utf8_bytes: canonicalSize(DIRECT) },
    ],
    valid_signature_is_not_copied: [
      {
        notification: { ...BODY, relay_signature: mirrored(DIRECT.relay_signature) },
        relay_private_key: RELAY.privateKey,
      },
      { ...SOUND, relay_signature: DIRECT.relay_signature },
    ],
    ...signed.invalidObjects(
      "notification",
      "notification",
      ["signature_valid"],
      [...withBadFields(), ...withBadSignatures()],
    ),
  });
}
