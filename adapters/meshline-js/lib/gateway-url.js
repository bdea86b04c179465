// The format of a push gateway's address (push guide, "地址验证"). The text is judged as given:
// a URL parser would repair it first.

import { ipv6Bits } from "./address.js";

const MAX_BYTES = 512;
const MAX_PORT = 65535;
const PARTS = /^https:\/\/(?<host>\[[^\]]*\]|[^:/?]*)(?::(?<port>\d*))?(?<rest>[/?].*)?$/;
const REFUSED_ANYWHERE = /[\p{White_Space}\p{Cc}\p{Cs}\\#]/u;
const REFUSED_AFTER_AUTHORITY = /[<>"^`{|}[\]]|%(?![0-9a-fA-F]{2})/;
const LABEL = /^[\w\u0080-\uffff-]{1,63}$/u;

/** @param {unknown} value */
export function isGatewayUrl(value) {
  if (typeof value !== "string" || Buffer.byteLength(value) > MAX_BYTES) return false;
  const parts = PARTS.exec(value)?.groups;
  if (!parts || REFUSED_ANYWHERE.test(value)) return false;
  const { host, port = "", rest = "" } = parts;
  return isHost(host) && Number(port) <= MAX_PORT && !REFUSED_AFTER_AUTHORITY.test(rest);
}

/** @param {string} host */
function isHost(host) {
  if (host.startsWith("[") && host.endsWith("]")) return ipv6Bits(host.slice(1, -1)) !== undefined;
  const labels = host.replace(/\.$/, "").split(".");
  return labels.every((label) => LABEL.test(label));
}
