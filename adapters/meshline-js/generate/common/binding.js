// The `format_cases` and `binding_cases` of `network_binding`.

import { answer } from "../answers.js";
import { CONTEXT, OTHER_MAGIC, OTHER_REGISTRY, REGISTRY } from "../fixtures.js";
import { bothWays } from "../support.js";

const withMagic = (/** @type {string} */ magic) => `neo:${magic}:${REGISTRY}`;
const withRegistry = (/** @type {string} */ registry) => `neo:1:${registry}`;

/** @type {Record<string, unknown>} */
const CONTEXTS = {
  ours: CONTEXT,
  magic_zero: withMagic("0"),
  magic_ending_in_zero: withMagic("10"),
  largest_magic: withMagic("4294967295"),
  every_hex_digit: withRegistry(`0x${"0123456789abcdef".repeat(3).slice(0, 40)}`),
};

/** @type {Record<string, unknown>} */
const NOT_CONTEXTS = {
  magic_one_too_large: withMagic("4294967296"),
  magic_that_wraps_64_bits: withMagic("18446744073709551617"),
  magic_empty: withMagic(""),
  magic_with_leading_zero: withMagic("01"),
  magic_of_two_zeros: withMagic("00"),
  magic_with_plus: withMagic("+7"),
  magic_negative_zero: withMagic("-0"),
  magic_in_hex: withMagic("0x10"),
  magic_by_name: withMagic("mainnet"),
  magic_in_arabic_digits: withMagic("1\u0661"),
  registry_without_0x: withRegistry(REGISTRY.slice(2)),
  registry_with_capital_x: withRegistry(REGISTRY.replace("x", "X")),
  registry_with_one_capital: withRegistry(`${REGISTRY.slice(0, -1)}A`),
  registry_with_g: withRegistry(`${REGISTRY.slice(0, -1)}g`),
  registry_of_38_digits: withRegistry(REGISTRY.slice(0, -2)),
  registry_of_39_digits: withRegistry(REGISTRY.slice(0, -1)),
  registry_of_41_digits: withRegistry(`${REGISTRY}0`),
  registry_of_42_digits: withRegistry(`${REGISTRY}00`),
  registry_of_40_bytes_not_ascii: withRegistry(`${REGISTRY.slice(0, -2)}é`),
  registry_absent: "neo:1",
  chain_capitalised: CONTEXT.replace("neo", "Neo"),
  chain_absent: CONTEXT.slice(4),
  chain_twice: `neo:${CONTEXT}`,
  fourth_part: `${CONTEXT}:`,
  newline_before: `\n${CONTEXT}`,
  newline_after: `${CONTEXT}\n`,
  empty: "",
  null: null,
  number: 1,
  list: [CONTEXT],
};

export function formatCases() {
  return bothWays(CONTEXTS, NOT_CONTEXTS, (name, input, accepted) => {
    answer("network-context", { input }, { accepted });
    return { name, input, expected_accepted: accepted };
  });
}

const OURS = `"$context":"${CONTEXT}"`;
const SIGNATURES = '"account_signature":"a","device_signature":"d"';
const LIST = '"list":[{"a":1},{"$context":null}]';

/** @typedef {[operation: string, text: string, paths?: (string | number)[][]]} Binding */

/** @type {Record<string, [canonical: string, ...Binding]>} */
const BUILT = {
  device_signature_alone_removed: [
    `{${OURS},"account_signature":"a"}`,
    "device_signature",
    `{${SIGNATURES}}`,
  ],
  account_signature_alone_removed: [
    `{${OURS},"device_signature":"d"}`,
    "account_signature",
    `{${SIGNATURES}}`,
  ],
  signature_absent: [`{${OURS}}`, "device_signature", "{}"],
  nested_signatures_kept: [
    `{${OURS},"in":{${SIGNATURES}}}`,
    "account_signature",
    `{"in":{${SIGNATURES}}}`,
    [["in"]],
  ],
  context_in_an_extension_is_data: [`{${OURS},${LIST}}`, "device_signature", `{${LIST}}`, [["list", 0]]],
  context_below_a_protocol_object_is_data: [
    `{${OURS},"in":{${LIST}}}`,
    "device_signature",
    `{"in":{${LIST}}}`,
    [["in"]],
  ],
  local_input_keeps_signatures: [`{${OURS},${SIGNATURES}}`, "local_input", `{ ${SIGNATURES}, ${OURS} }`],
};

/** @type {Record<string, Record<string, Binding>>} */
const REFUSED = {
  forbidden_wire_context: {
    trusted_context_transmitted: ["account_signature", `{${OURS}}`],
    foreign_context_transmitted: ["device_signature", `{"$context":"${OTHER_MAGIC}"}`],
    null_context_transmitted: ["account_signature", '{"$context":null}'],
    escaped_context_transmitted: ["device_signature", '{"\\u0024context":1}'],
    context_in_a_nested_object: ["device_signature", `{"in":{${OURS}}}`, [["in"]]],
    context_in_the_last_nested_object: [
      "account_signature",
      `{${LIST}}`,
      [
        ["list", 0],
        ["list", 1],
      ],
    ],
    context_under_a_name_with_a_slash: ["account_signature", `{"a":{"b":{}},"a/b":{${OURS}}}`, [["a/b"]]],
    context_nested_in_a_local_input: ["local_input", `{${OURS},"in":{${OURS}}}`, [["in"]]],
  },
  context_mismatch: {
    local_input_of_another_magic: ["local_input", `{"$context":"${OTHER_MAGIC}"}`],
    local_input_of_another_registry: ["local_input", `{"$context":"${OTHER_REGISTRY}"}`],
    local_input_in_upper_case: ["local_input", `{"$context":"${CONTEXT.toUpperCase()}"}`],
    local_input_with_null_context: ["local_input", '{"$context":null}'],
    local_input_without_context: ["local_input", '{"a":1}'],
  },
  reject: {
    local_input_with_context_twice: ["local_input", `{${OURS},${OURS}}`],
    not_an_object: ["device_signature", "[]"],
    fraction_in_the_removed_signature: ["device_signature", '{"device_signature":1.0}'],
  },
};

/**
 * @param {string} name
 * @param {Binding} binding
 * @param {Record<string, string>} intended
 */
function bindingCase(name, [operation, input_json, nested_protocol_object_paths], intended) {
  const input = { operation, input_json, nested_protocol_object_paths };
  const { result, ...built } = answer("network-binding", input, intended);
  return { name, ...input, expected: result, ...built };
}

export function bindingCases() {
  return [
    ...Object.entries(BUILT).map(([name, [canonical_json, ...binding]]) =>
      bindingCase(name, binding, { canonical_json }),
    ),
    ...Object.entries(REFUSED).flatMap(([result, table]) =>
      Object.entries(table).map(([name, binding]) => bindingCase(name, binding, { result })),
    ),
  ];
}
