// `gateway_urls`.

import { isGatewayUrl } from "../../lib/gateway-url.js";
import { agreed, bothWays, textOfBytes } from "../support.js";

/** @import { Json } from "../../lib/json.js" */

const HOST = "https://gateway.example";
const WHITESPACE =
  "\t\n\v\f\r \u0085\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000";
const NEAR_WHITESPACE = "\u00a1\u167f\u1681\u180e\u200b\u2027\u2030\u205e\u2060\u3001\ufeff";

/**
 * A case for each character, named by its code point.
 * @param {string} title
 * @param {string} characters
 * @param {(character: string) => string} place
 */
function each(title, characters, place) {
  const code = (/** @type {string} */ character) => character.charCodeAt(0).toString(16).padStart(4, "0");
  return Object.fromEntries(
    [...characters].map((character) => [`${title}_u${code(character)}`, place(character)]),
  );
}

/** @type {Record<string, Json>} */
const VALID = {
  host_alone: HOST,
  root_path: `${HOST}/`,
  shortest: "https://a",
  empty_query_without_path: `${HOST}?`,
  query_with_slash_colon_and_at: `${HOST}?to=a@b:c/d?e`,
  at_sign_and_colon_in_path: `${HOST}/a@b:c`,
  dot_segments_and_empty_segments: `${HOST}//a/../b/.`,
  url_in_query: `${HOST}/?next=https://a@b.example/`,
  allowed_punctuation: `${HOST}/-._~!$&'()*+,;=?-._~!$&'()*+,;=`,
  ascii_512_bytes: `${HOST}/`.padEnd(512, "a"),
  multibyte_512_bytes: `${HOST}/${textOfBytes(511 - HOST.length)}`,
  port_0: `${HOST}:0/`,
  port_443: `${HOST}:443`,
  port_65535: `${HOST}:65535/`,
  port_with_leading_zeros: `${HOST}:000000443/`,
  port_before_query: `${HOST}:8443?a`,
  port_empty: `${HOST}:/`,
  port_empty_at_the_end: `${HOST}:`,
  escapes_in_both_cases: `${HOST}/%2f%2F?%aF%09`,
  escapes_of_refused_characters: `${HOST}/%20%23%5C%00%ff%25`,
  host_in_upper_case: "https://GATEWAY.Example/",
  host_not_ascii: "https://passerelle.éxample/",
  path_and_query_not_ascii: `${HOST}/通知?é=ü`,
  ipv4: "https://192.0.2.1:8443/",
  ipv4_private: "https://10.0.0.1/",
  ipv6: "https://[2001:db8::1]",
  ipv6_loopback_with_port: "https://[::1]:8443/",
  ipv6_with_empty_port: "https://[::1]:/",
  ipv6_in_full_and_upper_case: "https://[2001:0DB8:0:0:0:0:0:1]?a",
  ipv6_ending_in_ipv4: "https://[::ffff:192.0.2.1]/",
  ...each("not_whitespace", NEAR_WHITESPACE, (character) => `${HOST}/a${character}b`),
  open_label_of_63_characters: `https://${"a".repeat(63)}.example/`,
  open_label_of_63_characters_not_ascii: `https://${"é".repeat(63)}.example/`,
  open_label_with_underscore_and_hyphens: "https://-a_b-.0.example/",
  open_trailing_dot: `${HOST}./`,
  open_trailing_dot_before_port: `${HOST}.:443/`,
  open_numeric_labels_that_are_no_address: "https://999.1.1.1/",
  open_last_bmp_letter_in_host: "https://\uffdc.example/",
  open_astral_character_in_path_and_query: `${HOST}/😀?😀`,
};

/** @type {Record<string, Json>} */
const INVALID = {
  empty: "",
  null: null,
  number: 443,
  boolean: true,
  list: [HOST],
  object: { url: HOST },
  ascii_513_bytes: `${HOST}/`.padEnd(513, "a"),
  multibyte_513_bytes: `${HOST}/${textOfBytes(512 - HOST.length)}`,
  scheme_http: "http://gateway.example/",
  scheme_wss: "wss://gateway.example/",
  scheme_in_upper_case: "HTTPS://gateway.example/",
  scheme_missing: "gateway.example/",
  scheme_relative: "//gateway.example/",
  scheme_not_at_the_start: `x${HOST}/`,
  no_slashes: "https:gateway.example/",
  one_slash: "https:/gateway.example/",
  three_slashes: "https:///gateway.example/",
  scheme_alone: "https://",
  query_without_host: "https://?a",
  port_without_host: "https://:443/",
  userinfo: "https://user@gateway.example/",
  userinfo_empty: "https://@gateway.example/",
  userinfo_with_password: "https://user:443@gateway.example/",
  userinfo_before_ipv6: "https://user@[::1]/",
  fragment: `${HOST}/#a`,
  fragment_empty: `${HOST}/#`,
  fragment_after_host: `${HOST}#`,
  fragment_after_query: `${HOST}/?a#b`,
  backslash_after_host: `${HOST}\\a`,
  backslash_in_path: `${HOST}/a\\b`,
  backslash_in_query: `${HOST}/?a\\b`,
  space_before: ` ${HOST}/`,
  space_after: `${HOST}/ `,
  newline_after: `${HOST}/\n`,
  ...each("in_host", "\t \u0080\u00a0\u3000!$*+,;=~", (character) => `https://gate${character}way.example/`),
  ...each("whitespace", WHITESPACE, (character) => `${HOST}/a${character}b`),
  ...each("control", "\u0000\u0008\u000e\u001f\u007f\u0080\u009f", (character) => `${HOST}/a${character}b`),
  ...each("in_path", '<>"^`{|}[]', (character) => `${HOST}/a${character}b`),
  ...each("in_query", '<>"^`{|}[]', (character) => `${HOST}?a${character}b`),
  port_65536: `${HOST}:65536/`,
  port_that_wraps_32_bits: `${HOST}:${2n ** 32n + 443n}/`,
  port_that_wraps_64_bits: `${HOST}:${2n ** 64n + 443n}/`,
  port_with_plus: `${HOST}:+443/`,
  port_negative: `${HOST}:-1/`,
  port_with_letter: `${HOST}:443a/`,
  port_in_full_width_digits: `${HOST}:４４３/`,
  port_twice: `${HOST}:443:443/`,
  escape_empty: `${HOST}/%`,
  escape_of_one_digit: `${HOST}/%2`,
  escape_with_bad_first_digit: `${HOST}/%g0`,
  escape_with_bad_second_digit: `${HOST}/%0g`,
  escape_with_sign: `${HOST}/%+1`,
  escape_not_ascii: `${HOST}/%aé`,
  escape_bad_after_a_good_one: `${HOST}/%20%%20`,
  escape_bad_in_query: `${HOST}?a=100%`,
  escape_in_host: "https://gate%77ay.example/",
  ipv6_without_brackets: "https://2001:db8::1/",
  ipv6_unclosed: "https://[::1/",
  ipv6_unopened: "https://::1]/",
  ipv6_empty: "https://[]/",
  ipv6_with_two_gaps: "https://[1::2::3]/",
  ipv6_with_seven_groups: "https://[1:2:3:4:5:6:7]/",
  ipv6_with_nine_groups: "https://[1:2:3:4:5:6:7:8:9]/",
  ipv6_port_without_colon: "https://[::1]443/",
  ipv6_port_65536: "https://[::1]:65536/",
  ipv4_in_brackets: "https://[192.0.2.1]/",
  name_in_brackets: "https://[gateway.example]/",
  open_ipv6_zone: "https://[fe80::1%25eth0]/",
  open_label_of_64_characters: `https://${"a".repeat(64)}.example/`,
  open_last_label_of_64_characters: `https://gateway.${"a".repeat(64)}/`,
  open_empty_label: "https://gateway..example/",
  open_leading_dot: "https://.gateway.example/",
  open_two_trailing_dots: `${HOST}../`,
  open_dot_alone: "https://./",
  open_first_astral_character_in_host: "https://𐀀.example/",
};

export function gatewayUrls() {
  return bothWays(VALID, INVALID, (name, value, intended) => ({
    name,
    value,
    expected_format_valid: agreed(name, intended, isGatewayUrl(value)),
  }));
}
