// A relay's side of its HTTP exchanges with a gateway (push guide, "发送条件与网关确认" and
// "网关去重与响应"). Nothing here touches a network.

import { holdsNull, isInteger, isObject, parseStrict, unlessRefused } from "./json.js";

/** @typedef {{ http_status: number, headers?: Record<string, string>, body?: string }} Response */

const CAPABILITY = "push.notify.v1";
/** The text up to the next semicolon outside a quoted string (RFC 9110 §5.6.6). */
const MEDIA_TYPE_PART = /((?:"(?:\\.|[^"\\])*"?|[^;"])*);?/gy;
/** @type {unknown[]} */
const SUCCESS_STATUSES = ["accepted", "skipped", "duplicate"];

/** @param {string} text */
function trimBlanks(text) {
  return /[^ \t](?:.*[^ \t])?/s.exec(text)?.[0] ?? "";
}

/**
 * A header's value, with repeats joined as RFC 9110 §5.3 says; empty if it is absent.
 * @param {Response} response
 * @param {RegExp} name
 */
function header(response, name) {
  const lines = Object.entries(response.headers ?? {}).filter(([candidate]) => name.test(candidate));
  return lines.map(([, value]) => trimBlanks(value)).join(",");
}

/** @param {string} gateway */
export function confirmationRequest(gateway) {
  return { method: "OPTIONS", url: gateway, body_utf8_bytes: 0 };
}

/** @param {Response | null} response */
export function judgeConfirmation(response) {
  const confirmed = response?.http_status === 204 && header(response, /^meshline-push$/i) === CAPABILITY;
  const hasLocation = Object.keys(response?.headers ?? {}).some((name) => /^location$/i.test(name));
  const mayRedirect = response !== null && (Math.floor(response.http_status / 100) === 3 || hasLocation);
  return { confirmed, follow_redirect: mayRedirect ? false : undefined };
}

/**
 * @param {string | null} confirmedUrl
 * @param {string} gateway
 */
export function confirmationApplies(confirmedUrl, gateway) {
  return confirmedUrl !== null && confirmedUrl === gateway;
}

/**
 * What a relay does after the response to a notification.
 * @param {Response | null} response
 * @returns {{ action: string, minimum_delay_seconds?: number }}
 */
export function nextAction(response) {
  if (response === null) return { action: "unknown" };
  const status = response.http_status;
  const statusClass = Math.floor(status / 100);
  if (status === 429 || statusClass === 5) {
    const delay = header(response, /^retry-after$/i);
    const wait =
      /^\d+$/.test(delay) && isInteger(Number(delay)) ? { minimum_delay_seconds: Number(delay) } : {};
    return { action: "optional_retry", ...wait };
  }
  if (statusClass === 3) return { action: "do_not_follow" };
  return { action: statusClass === 4 || isSuccess(response) ? "stop" : "unknown" };
}

/** @param {Response} response */
function isSuccess(response) {
  if (response.http_status !== 200 || !isUtf8Json(header(response, /^content-type$/i))) return false;
  const body = unlessRefused(() => parseStrict(response.body ?? ""));
  return isObject(body) && !holdsNull(body) && SUCCESS_STATUSES.includes(body.status);
}

/** @param {string} contentType */
function isUtf8Json(contentType) {
  const [mediaType, ...parameters] = [...contentType.matchAll(MEDIA_TYPE_PART)].map(([, part]) =>
    trimBlanks(part),
  );
  const charsets = parameters.filter((parameter) => /^charset=/i.test(parameter));
  return (
    /^application\/json$/i.test(mediaType) &&
    charsets.every((charset) => /^charset=("?)utf-8\1$/i.test(charset))
  );
}
