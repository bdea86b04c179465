// The gateway address that a relay holds for a device, and when it may be used (push guide,
// "证书采用与地址更新" and "发送条件与网关确认").

/** @import { Json, JsonObject } from "./json.js" */

/**
 * @typedef {object} Step
 * @property {string} event
 * @property {JsonObject} [certificate]
 * @property {string} [status]
 * @property {boolean} [gateway_state_available]
 */

/**
 * The address held after each step, starting from none.
 * @param {Step[]} steps
 */
export function heldGateways(steps) {
  /** @type {Json} */
  let held = null;
  return steps.map((step) => (held = afterStep(held, step)));
}

/**
 * @param {Json} held
 * @param {Step} step
 */
function afterStep(held, { event, certificate, status, gateway_state_available: survives }) {
  switch (event) {
    case "certificate_adopted":
      if (certificate) return certificate.push_gateway ?? null;
      break;
    case "authorization_checked":
      if (status === "inactive") return null;
      if (status === "active" || status === "unavailable") return held;
      break;
    case "relay_restarted":
      if (survives !== undefined) return survives ? held : null;
      break;
    case "device_authentication_failed":
    case "historical_certificate_read":
    case "session_ended":
      return held;
  }
  throw new Error(`unknown or incomplete event: ${event}`);
}
