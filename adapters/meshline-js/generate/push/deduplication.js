// `deduplication_keys` and `deduplication`.

import { deduplicate, deduplicationKey } from "../../lib/notification.js";
import { eachChanged, editFields, edited } from "../edits.js";
import { CONTEXT, OTHER_MAGIC, OTHER_REGISTRY } from "../fixtures.js";
import { agreed, bothWays } from "../support.js";
import { notification } from "./notifications.js";

/** @import { Edits } from "../edits.js" */

const KEY_MEMBERS = ["to", "to_device_id", "from", "message_id"];

export function deduplicationKeys() {
  const { object, pointer } = notification("group");
  const others = Object.keys(object).filter((member) => !KEY_MEMBERS.includes(member));
  const [to, device, from, id] = KEY_MEMBERS.map((member) => String(object[member]));
  /** @type {Edits} */
  const same = {
    no_edit: {},
    ...eachChanged(object, others),
    all_other_members_removed: { remove: others },
    network_member_names_another_network: { set: { network: OTHER_MAGIC } },
    key_members_removed_then_set: {
      remove: KEY_MEMBERS,
      set: { to, to_device_id: device, from, message_id: id },
    },
    key_names_in_an_extension: { set: { inner: { to: from, message_id: "x" } } },
  };
  /** @type {Edits} */
  const different = {
    ...eachChanged(object, KEY_MEMBERS),
    ...Object.fromEntries(KEY_MEMBERS.map((member) => [`removed_${member}`, { remove: [member] }])),
    accounts_swapped: { set: { to: from, from: to } },
    ids_swapped: { set: { to_device_id: id, message_id: device } },
    account_in_lower_case: { set: { to: to.toLowerCase() } },
    message_id_in_lower_case: { set: { message_id: id.toLowerCase() } },
    message_id_null: { set: { message_id: null } },
    same_when_recipient_is_concatenated: { set: { to: to + device[0], to_device_id: device.slice(1) } },
    same_when_sender_is_concatenated: { set: { from: from + id[0], message_id: id.slice(1) } },
    context_of_another_magic: { context: OTHER_MAGIC },
    context_of_another_registry: { context: OTHER_REGISTRY },
    context_and_network_member_changed: { context: OTHER_MAGIC, set: { network: OTHER_MAGIC } },
  };
  return bothWays(same, different, (name, edit, intended) => {
    const context = edit.context ?? CONTEXT;
    const isSame = deduplicationKey(edited(object, edit), context) === deduplicationKey(object, CONTEXT);
    const fields = editFields({ ...edit, context });
    return { name, notification_ref: pointer, ...fields, expected_same_key: agreed(name, intended, isSame) };
  });
}

/**
 * Each request is the name of a notification and the answer intended for it.
 * @type {Record<string, { decision?: string, available?: false, requests: [string, string | number][] }>}
 */
const SCENARIOS = {
  accepted_once: { decision: "accepted", requests: [["direct", "accepted"]] },
  records_do_not_outlive_a_scenario: {
    decision: "accepted",
    requests: [
      ["direct", "accepted"],
      ["direct", "duplicate"],
      ["direct", "duplicate"],
    ],
  },
  skipped_is_recorded_too: {
    decision: "skipped",
    requests: [
      ["direct", "skipped"],
      ["group", "skipped"],
      ["direct", "duplicate"],
    ],
  },
  every_key_is_remembered: {
    decision: "accepted",
    requests: [
      ["group", "accepted"],
      ["direct", "accepted"],
      ["group", "duplicate"],
      ["direct", "duplicate"],
    ],
  },
  each_key_member_makes_a_new_task: {
    decision: "accepted",
    requests: [
      ["direct", "accepted"],
      ["to_another_device", "accepted"],
      ["to_the_sender", "accepted"],
      ["from_the_recipient", "accepted"],
      ["group", "accepted"],
    ],
  },
  other_members_make_no_new_task: {
    decision: "accepted",
    requests: [
      ["direct", "accepted"],
      ["resent_later_to_another_gateway", "duplicate"],
      ["message_type_of_one_character", "duplicate"],
      ["subject_id_alone_and_not_a_group", "duplicate"],
      ["members_named_like_instructions", "duplicate"],
    ],
  },
  unavailable_records_nothing: {
    available: false,
    requests: [
      ["direct", 503],
      ["direct", 503],
      ["group", 503],
    ],
  },
  unavailable_outranks_the_decision: { available: false, decision: "accepted", requests: [["direct", 503]] },
};

export function deduplication() {
  return Object.entries(SCENARIOS).map(([name, { decision, available = true, requests }]) => {
    const sent = requests.map(([request]) => notification(request));
    const result = deduplicate(
      sent.map(({ object }) => object),
      CONTEXT,
      { available, decision },
    );
    return {
      name,
      deduplication_available: available,
      requests: sent.map(({ position }) => position),
      ...(decision && { initial_decision: decision }),
      expected_statuses: agreed(
        name,
        requests.map(([, status]) => status),
        result.statuses,
      ),
      expected_new_tasks: result.new_tasks,
    };
  });
}
