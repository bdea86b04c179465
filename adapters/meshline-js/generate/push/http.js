// `gateway_confirmation` and `notification_responses`.

import {
  confirmationApplies,
  confirmationRequest,
  judgeConfirmation,
  nextAction,
} from "../../lib/gateway-http.js";
import { agreed, bothWays, mapValues } from "../support.js";
import { GATEWAY, NEXT_GATEWAY } from "../signed.js";

/** @import { Response } from "../../lib/gateway-http.js" */

/**
 * @param {number} status
 * @param {Record<string, string>} headers
 * @param {string} [body]
 * @returns {Response}
 */
function response(status, headers = {}, body) {
  return { http_status: status, headers, ...(body !== undefined && { body }) };
}

/** Pairs of addresses that a URL library would take for the same. */
const LOOKALIKES = {
  host_case: [GATEWAY, GATEWAY.replace("gateway", "Gateway")],
  default_port: ["https://gateway.example/", "https://gateway.example:443/"],
  empty_path: ["https://gateway.example/", "https://gateway.example"],
  empty_query: [GATEWAY, `${GATEWAY}?`],
  dot_segments: [GATEWAY, GATEWAY.replace("/v1", "/v0/../v1")],
  escape_case: [`${GATEWAY}?a=%2F`, `${GATEWAY}?a=%2f`],
  needless_escape: [`${GATEWAY}/~`, `${GATEWAY}/%7E`],
  query_order: [`${GATEWAY}?a=1&b=2`, `${GATEWAY}?b=2&a=1`],
  text_not_ascii: [`${GATEWAY}/%C3%A9`, `${GATEWAY}/\u00e9`],
  unicode_normal_form: [`${GATEWAY}/\u00e9`, `${GATEWAY}/e\u0301`],
  ipv6_spelling: ["https://[2001:db8::1]/", "https://[2001:DB8:0::1]/"],
};

function confirmationRequests() {
  const odd = Object.entries(LOOKALIKES).map(([name, [, url]]) => [`open_keeps_${name}`, url]);
  return [["plain", GATEWAY], ["port_and_query", "https://gateway.example:8443/a?b=c"], ...odd].map(
    ([name, url]) => ({
      name,
      push_gateway: url,
      expected_request: agreed(
        name,
        { method: "OPTIONS", url, body_utf8_bytes: 0 },
        confirmationRequest(url),
      ),
    }),
  );
}

function confirmationResponses() {
  const MARK = "push.notify.v1";
  const MARKED = { "Meshline-Push": MARK };
  const marked = (/** @type {string} */ value) => response(204, { "Meshline-Push": value });
  const withStatus = (/** @type {number[]} */ statuses, headers = {}) =>
    Object.fromEntries(
      statuses.map((status) => [`status_${status}`, response(status, { ...MARKED, ...headers })]),
    );
  /** @type {Record<string, Response | null>} */
  const confirming = {
    marked: marked(MARK),
    name_in_lower_case: response(204, { "meshline-push": MARK }),
    name_in_mixed_case: response(204, { "mESHLINE-pUSH": MARK }),
    among_other_headers: response(204, { Allow: "POST", ...MARKED, Vary: "Origin" }),
    location_is_no_redirect: response(204, { ...MARKED, Location: NEXT_GATEWAY }),
    open_location_empty: response(204, { ...MARKED, location: "" }),
    open_value_between_spaces_and_tabs: marked(` \t${MARK}\t `),
    open_body_ignored: response(204, MARKED, "surplus"),
  };
  const notConfirming = {
    no_response: null,
    no_headers: response(204),
    mark_in_the_body: response(204, {}, MARK),
    name_longer: response(204, { "X-Meshline-Push": MARK, "Meshline-Push-Version": MARK }),
    name_with_underscore: response(204, { Meshline_Push: MARK }),
    ...mapValues(
      {
        value_empty: "",
        value_in_another_case: "Push.Notify.V1",
        value_longer: `${MARK}0`,
        value_shorter: "push.notify",
        value_with_other_separators: "push-notify-v1",
        value_quoted: `"${MARK}"`,
        value_with_parameter: `${MARK};q=1`,
        value_first_in_a_list: `${MARK},push.notify.v2`,
        value_last_in_a_list: `push.notify.v0, ${MARK}`,
        value_twice_in_a_list: `${MARK}, ${MARK}`,
        open_value_after_no_break_space: `\u00a0${MARK}`,
        open_value_before_form_feed: `${MARK}\f`,
      },
      marked,
    ),
    open_header_repeated: response(204, { ...MARKED, "meshline-push": MARK }),
    open_header_repeated_empty: response(204, { ...MARKED, "meshline-push": "" }),
    open_value_split_over_two_headers: response(204, {
      "Meshline-Push": "push.",
      "meshline-push": "notify.v1",
    }),
    ...withStatus([100, 200, 202, 203, 205, 400, 404, 405, 429, 500]),
    ...withStatus([300, 399]),
    ...withStatus([301, 302, 303, 307, 308], { Location: NEXT_GATEWAY }),
  };
  return bothWays(confirming, notConfirming, (name, reply, intended) => {
    const mayRedirect = /^status_3|location/.test(name);
    const verdict = { confirmed: intended, follow_redirect: mayRedirect ? false : undefined };
    agreed(name, verdict, judgeConfirmation(reply));
    return {
      name,
      response: reply,
      expected_confirmed: intended,
      expected_follow_redirect: verdict.follow_redirect,
    };
  });
}

function confirmationBindings() {
  const odd = "https://Gateway.example:443/a/../%7e?";
  /** @type {Record<string, (string | null)[]>} */
  const applying = { same: [GATEWAY, GATEWAY], same_and_not_normalised: [odd, odd] };
  const notApplying = {
    never_confirmed: [null, GATEWAY],
    another_host: [GATEWAY, NEXT_GATEWAY],
    longer_path: [GATEWAY, `${GATEWAY}/`],
    shorter_path: [`${GATEWAY}/more`, GATEWAY],
    ...LOOKALIKES,
  };
  return bothWays(applying, notApplying, (name, [confirmed, current], intended) => ({
    name,
    confirmed_url: confirmed,
    push_gateway: current,
    expected_applies: agreed(name, intended, confirmationApplies(confirmed, String(current))),
  }));
}

export function gatewayConfirmation() {
  return {
    requests: confirmationRequests(),
    responses: confirmationResponses(),
    bindings: confirmationBindings(),
  };
}

const JSON_TYPE = { "Content-Type": "application/json" };
const ACCEPTED = '{"status":"accepted"}';
const withBody = (/** @type {string} */ body) => response(200, JSON_TYPE, body);
const withType = (/** @type {string} */ type) => response(200, { "Content-Type": type }, ACCEPTED);
const withDelay = (/** @type {string} */ delay, status = 429) => response(status, { "Retry-After": delay });
/** The body claims success, so that only the status can decide. */
const withStatus = (/** @type {number} */ status) => response(status, JSON_TYPE, ACCEPTED);

/** @type {[action: string, responses: (Response | null)[], delay?: number][]} */
const OUTCOMES = [
  [
    "stop",
    [
      ...[
        ACCEPTED,
        '{"status":"skipped"}',
        '{"status":"duplicate"}',
        ' {\n"status" : "accepted"\t}\r\n',
        '{"st\\u0061tus":"\\u0061ccepted"}',
        '{"id":7,"status":"accepted","inner":{"status":"failed"}}',
      ].map(withBody),
      ...[
        "APPLICATION/Json",
        " application/json\t",
        "application/json;charset=utf-8",
        "application/json ; Charset=UTF-8",
        'application/json; charset="utf-8"',
        "application/json; version=1",
        'application/json; note="a;charset=utf-16"',
        'application/json; note="a\\";charset=utf-16"',
      ].map(withType),
      response(200, { "content-TYPE": "application/json", "Retry-After": "5" }, ACCEPTED),
      ...[400, 401, 403, 404, 408, 410, 413, 428, 430, 499].map((status) => response(status)),
      withDelay("5", 403),
    ],
  ],
  [
    "unknown",
    [
      null,
      response(200, JSON_TYPE),
      response(200, {}, ACCEPTED),
      ...[
        "",
        "accepted",
        '"accepted"',
        "null",
        "{}",
        `[${ACCEPTED}]`,
        '["accepted"]',
        '{"status":"Accepted"}',
        '{"status":"accepted "}',
        '{"status":"queued"}',
        '{"status":""}',
        '{"status":null}',
        '{"status":200}',
        '{"status":["accepted"]}',
        '{"status":{"accepted":null}}',
        '{"Status":"accepted"}',
        `{"inner":${ACCEPTED}}`,
        '{"status":"accepted"',
        `${ACCEPTED}x`,
        '{"status":"accepted","ratio":0.5}',
        '{"status":"queued","status":"accepted"}',
        '{"status":"accepted","status":"accepted"}',
      ].map(withBody),
      ...[
        "",
        "text/plain",
        "text/json",
        "application/jsonp",
        "application/problem+json",
        "application/json; charset=utf-16",
        "application/json; version=1; CHARSET=iso-8859-1",
        "text/plain; charset=utf-8",
        'application/json; note="a\\\\"; charset=utf-16',
      ].map(withType),
      ...[100, 199, 201, 202, 204, 299].map(withStatus),
      withDelay("5", 202),
    ],
  ],
  [
    "do_not_follow",
    [
      ...[301, 302, 303, 307, 308].map((status) => response(status, { Location: NEXT_GATEWAY })),
      ...[300, 304, 399].map(withStatus),
      withDelay("5", 301),
    ],
  ],
  [
    "optional_retry",
    [
      ...[429, 500, 501, 502, 503, 504, 599].map(withStatus),
      ...[
        "",
        "-5",
        "+5",
        "1.5",
        "1e2",
        "0x10",
        "9007199254740992",
        "18446744073709551617",
        "5s",
        "5 5",
        "5, 5",
        "５",
        "Sun, 13 Sep 2020 12:26:40 GMT",
      ].map((delay) => withDelay(delay)),
      response(429, { "Retry-After": "5", "retry-after": "6" }),
      response(429, { "X-Retry-After": "5" }),
    ],
  ],
  ["optional_retry", [withDelay("0")], 0],
  ["optional_retry", [429, 500, 503, 599].map((status) => withDelay("1", status)), 1],
  ["optional_retry", [withDelay("010"), withDelay(" \t10\t "), response(429, { "rETRY-aFTER": "10" })], 10],
  ["optional_retry", [withDelay("4294967296")], 2 ** 32],
  ["optional_retry", [withDelay("9007199254740991")], Number.MAX_SAFE_INTEGER],
  ["unknown", [withBody('{"status":"accepted","later":null}')]],
];

export function notificationResponses() {
  return OUTCOMES.flatMap(([action, replies, delay]) =>
    replies.map((reply) => {
      const wait = delay === undefined ? {} : { minimum_delay_seconds: delay };
      agreed(JSON.stringify(reply), { action, ...wait }, nextAction(reply));
      return { response: reply, expected_action: action, ...wait };
    }),
  );
}
