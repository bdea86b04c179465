// IP addresses, and which of them a relay may connect to (push guide, "地址验证").

const OCTET = /^(?:0|[1-9]\d{0,2})$/;
const GROUP = /^[0-9a-f]{1,4}$/i;

// The guide asks for public targets and lists no ranges; these follow the IANA special-purpose
// registries.
const REFUSED_V4 = [
  "0.0.0.0/8",
  "10.0.0.0/8",
  "100.64.0.0/10",
  "127.0.0.0/8",
  "169.254.0.0/16",
  "172.16.0.0/12",
  "192.0.0.0/24",
  "192.0.2.0/24",
  "192.88.99.0/24",
  "192.168.0.0/16",
  "198.18.0.0/15",
  "198.51.100.0/24",
  "203.0.113.0/24",
  "224.0.0.0/4",
  "240.0.0.0/4",
];
const REFUSED_V6 = ["2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20"];
const GLOBAL_UNICAST = "2000::/3";
const IPV4_MAPPED = "::ffff:0:0/96";

/**
 * @param {number[]} parts
 * @param {number} width
 */
function toBits(parts, width) {
  return parts.map((part) => part.toString(2).padStart(width, "0")).join("");
}

/**
 * The 32 binary digits of a dotted-decimal address.
 * @param {string} text
 */
function ipv4Bits(text) {
  const octets = text.split(".");
  const valid = octets.length === 4 && octets.every((part) => OCTET.test(part) && +part < 256);
  return valid ? toBits(octets.map(Number), 8) : undefined;
}

/**
 * The 128 binary digits of an address in any form of RFC 4291 §2.2.
 * @param {string} text
 */
export function ipv6Bits(text) {
  const halves = text.split("::").map((half) => (half === "" ? [] : half.split(":")));
  const [head, tail] = halves.map((groups, side) =>
    groups.map((group, position) => {
      if (GROUP.test(group)) return toBits([parseInt(group, 16)], 16);
      const isLast = side === halves.length - 1 && position === groups.length - 1;
      return isLast ? ipv4Bits(group) : undefined;
    }),
  );
  const written = [...head, ...(tail ?? [])];
  if (halves.length > 2 || written.includes(undefined)) return undefined;
  const omitted = 128 - written.join("").length;
  if (tail ? omitted <= 0 : omitted !== 0) return undefined;
  return [...head, "0".repeat(omitted), ...(tail ?? [])].join("");
}

/** @param {string} text */
function addressBits(text) {
  const bits = ipv4Bits(text) ?? ipv6Bits(text);
  if (bits === undefined) throw new Error(`not an IP address: ${JSON.stringify(text)}`);
  return bits;
}

/**
 * @param {string} bits
 * @param {string} range
 */
function within(bits, range) {
  const [first, length] = range.split("/");
  return bits.startsWith(addressBits(first).slice(0, Number(length)));
}

/** @param {string} address */
export function isPublicTarget(address) {
  const bits = addressBits(address);
  if (bits.length === 32 || within(bits, IPV4_MAPPED)) {
    return !REFUSED_V4.some((range) => within(bits.slice(-32), range));
  }
  return within(bits, GLOBAL_UNICAST) && !REFUSED_V6.some((range) => within(bits, range));
}
