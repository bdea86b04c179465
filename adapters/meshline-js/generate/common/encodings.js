// `base64url` and `unsigned_varint`.

import { answer } from "../answers.js";

const ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
const ALPHABET_HEX =
  "00108310518720928b30d38f41149351559761969b71d79f8218a39259a7a29aabb2dbafc31cb3d35db7e39ebbf3dfbf";

/**
 * The text, the bytes in hex or `null` if it is refused, and the prefix and length required.
 * @type {Record<string, [input: string, hex: string | null, prefix?: string, length?: number]>}
 */
const BASE64URL = {
  empty: ["", ""],
  one_byte: ["dg", "76"],
  two_bytes: ["dmU", "7665"],
  three_bytes: ["dmVj", "766563"],
  four_bytes: ["dmVjcg", "76656372"],
  whole_alphabet: [ALPHABET, ALPHABET_HEX],
  lowest_used_bit_of_two_characters: ["AQ", "01"],
  lowest_used_bit_of_three_characters: ["AAE", "0001"],
  first_of_four_unused_bits: ["AI", null],
  second_of_four_unused_bits: ["AE", null],
  third_of_four_unused_bits: ["AC", null],
  last_of_four_unused_bits: ["dmVjch", null],
  first_of_two_unused_bits: ["AAC", null],
  last_of_two_unused_bits: ["dmV", null],
  one_character_over: ["dmVjA", null],
  padded_once: ["dmU=", null],
  padded_twice: ["dg==", null],
  padding_alone: ["====", null],
  padding_inside: ["dg==dmVj", null],
  plus: ["dm+j", null],
  slash: ["dm/j", null],
  space_after: ["dmU ", null],
  newline_after: ["dmVj\n", null],
  line_break_inside: ["dmVj\r\ndg", null],
  letter_with_the_low_byte_of_a: ["dmV\u0141", null],
  prefix_and_length: ["x:dmVj", "766563", "x:", 3],
  prefix_alone: ["msg_", "", "msg_"],
  prefix_is_removed_once: ["AAAAAAAA", "000000", "AAAA"],
  prefix_missing: ["dmVj", null, "msg_"],
  prefix_in_another_case: ["Msg_dmVj", null, "msg_"],
  prefix_not_at_the_start: ["dmVjmsg_", null, "msg_"],
  prefix_ends_inside_a_character: ["ms界", null, "msg"],
  length_zero: ["", "", "", 0],
  length_zero_required: ["dg", null, "", 0],
  one_byte_short: ["dmU", null, "", 3],
  one_byte_long: ["dmVjcg", null, "", 3],
};

export function base64urlSection() {
  const cases = Object.entries(BASE64URL).map(([id, [input, hex, prefix, decoded_length]]) => {
    const intended = { accepted: hex !== null, decoded_hex: hex ?? undefined };
    const { accepted, decoded_hex } = answer("base64url", { input, prefix, decoded_length }, intended);
    return { id, input, prefix, decoded_length, expected_accepted: accepted, decoded_hex };
  });
  return { cases };
}

/** The smallest and the largest value of each length above one byte. */
const EDGES = [2, 3, 4, 5, 6, 7, 8, 9].flatMap((length) => [
  [`smallest_of_${length}_bytes`, [`${"80".repeat(length - 1)}01`, 1n << BigInt(7 * (length - 1))]],
  [`largest_of_${length}_bytes`, [`${"ff".repeat(length - 1)}7f`, (1n << BigInt(7 * length)) - 1n]],
]);

/** @type {Record<string, [hex: string, value: bigint | null]>} */
const PREFIXES = {
  zero: ["00", 0n],
  largest_of_1_byte: ["7f", 127n],
  ...Object.fromEntries(EDGES),
  low_group_first: ["818203", 1n + 2n * 128n + 3n * 128n ** 2n],
  wraps_32_bits_to_one: ["8180808010", 2n ** 32n + 1n],
  not_exact_as_a_double: ["8180808080808010", 2n ** 53n + 1n],
  empty: ["", null],
  unfinished: ["ff", null],
  unfinished_after_eight_bytes: ["ff".repeat(8), null],
  ninth_byte_continues: ["ff".repeat(9), null],
  ten_bytes: [`${"80".repeat(9)}01`, null],
  twenty_bytes: [`${"ff".repeat(19)}01`, null],
  zero_in_two_bytes: ["8000", null],
  five_in_three_bytes: ["858000", null],
  nine_bytes_ending_in_zero: [`${"ff".repeat(8)}00`, null],
  byte_after_the_prefix: ["0101", null],
  zero_after_the_prefix: ["800100", null],
};

/** @type {[prefix: string, limit: number, within: boolean][]} */
const LIMITS = [
  ["zero", 0, true],
  ["largest_of_1_byte", 0, false],
  ["smallest_of_2_bytes", 127, false],
  ["smallest_of_2_bytes", 128, true],
  ["smallest_of_2_bytes", 129, true],
  ["wraps_32_bits_to_one", 2 ** 32, false],
  ["wraps_32_bits_to_one", 2 ** 32 + 1, true],
  ["largest_of_9_bytes", Number.MAX_SAFE_INTEGER, false],
];

export function varintSection() {
  const prefix_cases = Object.entries(PREFIXES).map(([id, [input_hex, value]]) => {
    const intended = { accepted: value !== null, decoded_value_decimal: value?.toString() };
    const { accepted, decoded_value_decimal } = answer("length-prefix", { input_hex }, intended);
    return { id, input_hex, expected_accepted: accepted, decoded_value_decimal };
  });
  const length_limit_cases = LIMITS.map(([prefix_case, max_payload_bytes, within_limit]) => {
    answer("length-limit", { input_hex: PREFIXES[prefix_case][0], max_payload_bytes }, { within_limit });
    return {
      id: `${prefix_case}_against_${max_payload_bytes}`,
      prefix_case,
      max_payload_bytes,
      expected_within_limit: within_limit,
    };
  });
  return { prefix_cases, length_limit_cases };
}
