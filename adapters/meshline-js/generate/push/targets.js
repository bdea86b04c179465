// `connection_targets`. The addresses are written out, not computed from the implementation's ranges.

import { isPublicTarget } from "../../lib/address.js";
import { agreed } from "../support.js";

const ONES = "ffff:ffff:ffff:ffff:ffff:ffff";

/**
 * Each refused range: the public address before it, its first and last address, and the public
 * address after it. A neighbour that is refused too, or does not exist, is `null`.
 */
const RANGES = [
  [null, "0.0.0.0", "0.255.255.255", "1.0.0.0"],
  ["9.255.255.255", "10.0.0.0", "10.255.255.255", "11.0.0.0"],
  ["100.63.255.255", "100.64.0.0", "100.127.255.255", "100.128.0.0"],
  ["126.255.255.255", "127.0.0.0", "127.255.255.255", "128.0.0.0"],
  ["169.253.255.255", "169.254.0.0", "169.254.255.255", "169.255.0.0"],
  ["172.15.255.255", "172.16.0.0", "172.31.255.255", "172.32.0.0"],
  ["191.255.255.255", "192.0.0.0", "192.0.0.255", "192.0.1.0"],
  ["192.0.1.255", "192.0.2.0", "192.0.2.255", "192.0.3.0"],
  ["192.88.98.255", "192.88.99.0", "192.88.99.255", "192.88.100.0"],
  ["192.167.255.255", "192.168.0.0", "192.168.255.255", "192.169.0.0"],
  ["198.17.255.255", "198.18.0.0", "198.19.255.255", "198.20.0.0"],
  ["198.51.99.255", "198.51.100.0", "198.51.100.255", "198.51.101.0"],
  ["203.0.112.255", "203.0.113.0", "203.0.113.255", "203.0.114.0"],
  ["223.255.255.255", "224.0.0.0", "239.255.255.255", null],
  [null, "240.0.0.0", "255.255.255.255", null],
  [null, "::", `1fff:ffff:${ONES}`, "2000::"],
  [`2000:ffff:${ONES}`, "2001::", `2001:1ff:${ONES}`, "2001:200::"],
  [`2001:db7:${ONES}`, "2001:db8::", `2001:db8:${ONES}`, "2001:db9::"],
  [`2001:ffff:${ONES}`, "2002::", `2002:ffff:${ONES}`, "2003::"],
  [`3ffe:ffff:${ONES}`, "3fff::", `3fff:fff:${ONES}`, "3fff:1000::"],
  [`3fff:ffff:${ONES}`, "4000::", `fbff:ffff:${ONES}`, null],
  [null, "fc00::", `fdff:ffff:${ONES}`, null],
  [null, "fe00::", `fe7f:ffff:${ONES}`, null],
  [null, "fe80::", `febf:ffff:${ONES}`, null],
  [null, "fec0::", `feff:ffff:${ONES}`, null],
  [null, "ff00::", `ffff:ffff:${ONES}`, null],
];

const ALLOWED = [
  // IPv4-mapped, in each spelling.
  "::ffff:11.0.0.0",
  "::ffff:b00:0",
  "0:0:0:0:0:FFFF:172.32.0.0",
  // These only end like a refused or mapped address.
  "2003::10.0.0.1",
  "2003::ffff:7f00:1",
  "2003:0000:0000:0000:0000:0000:0000:00AB",
];

const REFUSED = [
  "::1",
  "0:0:0:0:0:0:0:1",
  "FE80::1",
  // IPv4-mapped, in each spelling.
  "::ffff:0.0.0.0",
  "::ffff:10.0.0.1",
  "::ffff:100.64.0.1",
  "::ffff:7f00:1",
  "::ffff:169.254.0.1",
  "0:0:0:0:0:FFFF:192.168.0.1",
  "::ffff:224.0.0.1",
  "::ffff:255.255.255.255",
  // A public IPv4 address inside, but not mapped: compatible, beside the mapped range, translated,
  // NAT64 and 6to4.
  "::11.0.0.0",
  "::fffe:11.0.0.0",
  "::1:ffff:11.0.0.0",
  "::ffff:0:11.0.0.0",
  "64:ff9b::11.0.0.0",
  "2002:b00::",
];

export function connectionTargets() {
  const target = (/** @type {string | null} */ address, /** @type {boolean} */ intended) =>
    address === null
      ? []
      : [{ address, expected_allowed: agreed(address, intended, isPublicTarget(address)) }];
  return [
    ...RANGES.flatMap(([before, first, last, after]) => [
      target(before, true),
      target(first, false),
      target(last, false),
      target(after, true),
    ]),
    ...ALLOWED.map((address) => target(address, true)),
    ...REFUSED.map((address) => target(address, false)),
  ].flat();
}
