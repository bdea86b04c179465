// `device_status`, `gateway_state` and `notification_eligibility`.

import { deviceStatus } from "../../lib/certificate.js";
import { eligibility } from "../../lib/eligibility.js";
import { heldGateways } from "../../lib/gateway-state.js";
import { agreed } from "../support.js";
import { certificate } from "./certificates.js";
import { GATEWAY, NEXT_GATEWAY } from "../signed.js";

/** @import { Json, JsonObject } from "../../lib/json.js" */
/** @typedef {{ event: string, of?: string, status?: string, reason?: string, gateway_state_available?: boolean }} Event */

export function deviceStatuses() {
  const names = [
    "with_gateway",
    "without_gateway",
    "gateway_only_in_an_extension",
    "valid_from_the_epoch",
    "valid_in_the_far_future",
  ];
  return names.flatMap((name) =>
    [true, false].map((active) => {
      const { object, pointer } = certificate(name);
      const intended = active ? { status: "active", expires_at: object.expires_at } : { status: "inactive" };
      const expected = agreed(name, intended, deviceStatus(object, active));
      return { name: `${intended.status}_${name}`, certificate_ref: pointer, active, expected };
    }),
  );
}

const KEEP = Symbol("the address stays as it was");
const NEWER = "newer_with_next_gateway";

/**
 * Every kind of event, with the address intended after it.
 * @type {Record<string, [Event, Json | typeof KEEP]>}
 */
const EVENTS = {
  adopt: [{ event: "certificate_adopted", of: "with_gateway" }, GATEWAY],
  adopt_newer: [{ event: "certificate_adopted", of: NEWER }, NEXT_GATEWAY],
  adopt_without_gateway: [{ event: "certificate_adopted", of: "without_gateway" }, null],
  active: [{ event: "authorization_checked", status: "active" }, KEEP],
  inactive: [{ event: "authorization_checked", status: "inactive" }, null],
  unavailable: [{ event: "authorization_checked", status: "unavailable" }, KEEP],
  restart_with_state: [{ event: "relay_restarted", gateway_state_available: true }, KEEP],
  restart_without_state: [{ event: "relay_restarted", gateway_state_available: false }, null],
  failed_authentication: [{ event: "device_authentication_failed", of: NEWER }, KEEP],
  historical_read: [{ event: "historical_certificate_read", of: NEWER }, KEEP],
  session_end: [{ event: "session_ended", reason: "closed" }, KEEP],
};

/** @type {Record<string, (typeof EVENTS)[string][]>} */
const SPECIAL = {
  address_kept_as_written: [
    [
      { event: "certificate_adopted", of: "gateway_kept_as_written" },
      certificate("gateway_kept_as_written").object.push_gateway,
    ],
  ],
  nested_address_is_not_adopted: [
    EVENTS.adopt,
    [{ event: "certificate_adopted", of: "gateway_only_in_an_extension" }, null],
  ],
  instructions_in_a_certificate_are_data: [
    [{ event: "certificate_adopted", of: "members_named_like_instructions" }, GATEWAY],
  ],
  dates_do_not_rank_certificates: [
    [{ event: "certificate_adopted", of: "valid_in_the_far_future" }, GATEWAY],
    EVENTS.adopt_newer,
    [{ event: "certificate_adopted", of: "valid_from_the_epoch" }, GATEWAY],
  ],
  certificates_not_adopted_clear_nothing: [
    EVENTS.adopt,
    [{ event: "device_authentication_failed", of: "without_gateway" }, KEEP],
    [{ event: "historical_certificate_read", of: "without_gateway" }, KEEP],
    [{ event: "session_ended", reason: "expired" }, KEEP],
  ],
};

/**
 * Each event as the first, then every ordered pair of events while an address is held. A scenario
 * holds all the pairs with one first event, and adopts the address again before each.
 */
function scenarios() {
  const events = Object.entries(EVENTS);
  const first = events.map(([name, event]) => [`${name}_first`, [event]]);
  const pairs = events.map(([name, event]) => [
    `${name}_then_each_event`,
    events.flatMap(([, next]) => [EVENTS.adopt, event, next]),
  ]);
  return /** @type {typeof SPECIAL} */ ({ ...Object.fromEntries([...first, ...pairs]), ...SPECIAL });
}

export function gatewayState() {
  return Object.entries(scenarios()).map(([name, steps]) => {
    /** @type {Json} */
    let held = null;
    const intended = steps.map(([, after]) => (held = after === KEEP ? held : after));
    const resolved = steps.map(([{ of, ...step }]) => ({
      ...step,
      certificate: of ? certificate(of).object : undefined,
    }));
    const actual = agreed(name, intended, heldGateways(resolved));
    const written = steps.map(([{ of, ...step }], position) => ({
      ...step,
      ...(of && { certificate_ref: certificate(of).pointer }),
      expected_gateway: actual[position],
    }));
    return { name, steps: written };
  });
}

export function notificationEligibility() {
  const types = { account: "meshline.message.envelope", group: "meshline.group.message" };
  /** @type {[name: string, fields: JsonObject, allowed: boolean][]} */
  const flags = [
    ["notify_true", { notify: true }, true],
    ["notify_false", { notify: false }, false],
    ["notify_absent", {}, false],
    ["notify_only_in_lookalikes", { Notify: true, payload: { notify: true } }, false],
  ];
  return Object.entries(types).flatMap(([kind, $type]) =>
    flags.flatMap(([flag, fields, allowed]) =>
      [true, false].map((met) => {
        const name = `${kind}_${flag}_requirements_${met ? "met" : "unmet"}`;
        const envelope = { $type, ...fields };
        const result = agreed(
          name,
          { allows_push: allowed, eligible: allowed && met },
          eligibility(envelope, met),
        );
        return {
          name,
          envelope_fields: envelope,
          other_requirements_met: met,
          expected_allows_push: result.allows_push,
          expected_eligible: result.eligible,
        };
      }),
    ),
  );
}
