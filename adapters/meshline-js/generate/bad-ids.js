// Ids that are wrong in one way each.

import { chainPrefix } from "../lib/binding.js";
import { base58Check } from "../lib/encoding.js";
import { accountId } from "../lib/identifiers.js";
import { CONTEXT, OTHER_MAGIC, SENDER, bytesFor, encodedFor } from "./fixtures.js";
import { withStrayBits } from "./support.js";

/**
 * An account id of our network with a correct checksum over any payload.
 * @param {number} version
 * @param {number} hashBytes
 */
function accountWith(version, hashBytes) {
  return chainPrefix(CONTEXT) + base58Check(Buffer.concat([Buffer.of(version), bytesFor("hash", hashBytes)]));
}

export const BAD_ACCOUNTS = {
  on_another_network: accountId(SENDER.body.account_public_key, OTHER_MAGIC),
  without_a_chain: SENDER.account.slice(chainPrefix(CONTEXT).length),
  with_leading_zero_in_the_magic: SENDER.account.replace("neo:", "neo:0"),
  with_wrong_checksum: SENDER.account.slice(0, -1) + (SENDER.account.endsWith("2") ? "3" : "2"),
  outside_the_base58_alphabet: `${SENDER.account.slice(0, -1)}0`,
  with_another_address_version: accountWith(0x17, 20),
  with_short_script_hash: accountWith(0x35, 19),
  with_long_script_hash: accountWith(0x35, 21),
};

/** @param {string} id */
export function badIds(id) {
  const prefix = id.slice(0, 4);
  return {
    with_another_prefix: `grp_${id.slice(4)}`,
    without_prefix: id.slice(4),
    with_stray_bits: withStrayBits(id),
    of_15_bytes: prefix + encodedFor("id", 15),
    of_17_bytes: prefix + encodedFor("id", 17),
  };
}
