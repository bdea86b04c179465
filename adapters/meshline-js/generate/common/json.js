// `canonical_json` and the `content_type_cases` of `object_types`.

import { answer } from "../answers.js";
import { CONTEXT } from "../fixtures.js";
import { agreed, nested } from "../support.js";

const deep = (/** @type {Parameters<typeof nested>} */ ...shape) => JSON.stringify(nested(...shape));

/**
 * The text, then its canonical form if that is different.
 * @type {Record<string, string[]>}
 */
const CANONICAL = {
  empty_containers: [' { "b" : [ ] ,\t"a" :\r\n{ } } ', '{"a":{},"b":[]}'],
  literals_kept: ['{"a":null,"b":true,"c":false,"d":""}'],
  arrays_keep_their_order: ['[3,1,[2,1],{"b":1,"a":2}]', '[3,1,[2,1],{"a":2,"b":1}]'],
  root_string: ['"text"'],
  root_integer: [" 0 ", "0"],
  root_null: ["null"],
  integers: ["[0,-1,10,-100,4294967296,9007199254740991,-9007199254740991]"],
  refused_numbers_inside_strings: ['{"-0":"1.0","1e3":"\\"1.5\\\\"}'],
  order_by_code_unit: [
    '{"b":1,"aa":2,"a":3,"B":4,"9":5,"10":6,"":7}',
    '{"":7,"10":6,"9":5,"B":4,"a":3,"aa":2,"b":1}',
  ],
  order_by_utf16_not_utf8: [
    '{"\ue000":1,"\uffff":2,"𐀀":3,"\ud7ff":4}',
    '{"\ud7ff":4,"𐀀":3,"\ue000":1,"\uffff":2}',
  ],
  order_by_unescaped_name: [
    '{"#":1,"\\"":2,"\\n":3,"a ":4,"\\u0061":5}',
    '{"\\n":3,"\\"":2,"#":1,"a":5,"a ":4}',
  ],
  short_escapes: ['"\\u0008\\u0009\\u000A\\u000c\\u000D\\u0022\\u005C"', '"\\b\\t\\n\\f\\r\\"\\\\"'],
  long_escapes_in_lower_case: ['"\\u0000\\u000B\\u001F"', '"\\u0000\\u000b\\u001f"'],
  needless_escapes_removed: [
    '"\\/\\u0020\\u003c\\u007f\\u0080\\u2028\\ufeff"',
    '"/ <\u007f\u0080\u2028\ufeff"',
  ],
  surrogate_pairs: ['"\\ud800\\udc00\\uDBFF\\uDFFF"', '"\u{10000}\u{10ffff}"'],
  escaped_backslash_before_u: ['"\\\\ud800"'],
  no_normalisation: ['{"\u00e9":"e\u0301","e\u0301":"\u00e9"}', '{"e\u0301":"\u00e9","\u00e9":"e\u0301"}'],
  same_name_in_different_objects: ['{"A":"a","a":{"a":[{"a":1},{"a":2}],"b":1},"b":2}'],
  names_that_libraries_reserve: ['{"$context":1,"$serde_json::private::Number":"1","__proto__":{"a":1}}'],
  name_that_a_library_reserves_first: ['{"$serde_json::private::Number":"1"}'],
  depth_16: [deep(16)],
  empty_array_at_depth_16: [deep(16, [])],
  empty_object_at_depth_16: [deep(16, {})],
  many_siblings_are_not_depth: [JSON.stringify(Array(20).fill([[]]))],
};

/** @type {Record<string, string[]>} */
const BOUND = {
  bound_empty_object: ["{}", `{"$context":"${CONTEXT}"}`],
  bound_context_is_sorted_in: [
    '{"$type":1,"$b":2,"!":3}',
    `{"!":3,"$b":2,"$context":"${CONTEXT}","$type":1}`,
  ],
  bound_signatures_are_hashed: [
    '{"device_signature":"x"}',
    `{"$context":"${CONTEXT}","device_signature":"x"}`,
  ],
  bound_nested_context_is_data: ['{"a":{"$context":1}}', `{"$context":"${CONTEXT}","a":{"$context":1}}`],
};

/** Texts to reject, under the reason. */
const REJECTED = {
  "repeated member name": {
    repeated_with_equal_values: '{"a":1,"a":1}',
    repeated_after_an_object: '{"a":{"b":1},"c":2,"a":3}',
    repeated_after_unescaping: '{"a":1,"\\u0061":2}',
    repeated_when_nested: '[{"x":{"a":null,"a":null}}]',
  },
  "unpaired surrogate": {
    high_surrogate_alone: '"\\udbff"',
    low_surrogate_alone: '"\\udc00"',
    surrogates_reversed: '"\\udc00\\ud800"',
    high_surrogate_before_a_letter: '"\\ud800\\u0041"',
    surrogate_in_a_name: '{"\\ud800":1}',
  },
  "not a plainly written safe integer": {
    negative_zero: "[-0]",
    negative_zero_at_the_root: "-0",
    zero_with_a_fraction: "[0.0]",
    whole_number_with_a_fraction: '{"a":[7.0]}',
    fraction: "[0.5]",
    exponent: "[1e3]",
    capital_exponent: "[1E+3]",
    leading_zero: "[01]",
    negative_leading_zero: "[-01]",
    plus_sign: "[+1]",
    one_above_the_range: "[9007199254740992]",
    one_below_the_range: "[-9007199254740992]",
    smallest_64_bit_integer: "[-9223372036854775808]",
    wraps_64_bits: "[18446744073709551617]",
    fraction_after_an_escaped_quote: '["\\"",1.0]',
    fraction_after_an_escaped_backslash: '["\\\\",1.0]',
  },
  "deeper than 16": {
    depth_17: deep(17),
    empty_array_at_depth_17: deep(17, []),
    depth_17_in_objects: `${'{"a":'.repeat(17)}0${"}".repeat(17)}`,
    depth_17_in_arrays: `${"[".repeat(17)}0${"]".repeat(17)}`,
    depth_200: deep(200),
  },
  "not one JSON value": {
    empty_text: "",
    second_value: "{} {}",
    trailing_text: "{}x",
    trailing_comma: "[1,]",
    unclosed: '{"a":1',
    comment: "{/**/}",
    single_quotes: "{'a':1}",
    not_a_number: "[NaN]",
    raw_control_character: '"\t"',
    unknown_escape: '"\\x41"',
    no_break_space_between_tokens: "[\u00a0]",
  },
};

const REJECTED_BOUND = {
  "not a transmitted object": {
    bound_array: "[]",
    bound_with_its_own_context: `{"$context":"${CONTEXT}"}`,
    bound_with_null_context: '{"$context":null}',
  },
  "refused before binding": { bound_fraction: '{"a":1.0}' },
};

export function canonicalJsonSection() {
  const forms = {
    canonical_json: { accepted: CANONICAL, rejected: REJECTED },
    network_bound_json: { accepted: BOUND, rejected: REJECTED_BOUND },
  };
  const vectors = Object.entries(forms).flatMap(([operation, { accepted }]) =>
    Object.entries(accepted).map(([id, [input_json, canonical = input_json]]) => {
      const { input_utf8_hex, result } = answer("canonical-json", { operation, input_json });
      agreed(id, canonical, result.canonical_json);
      return { id, operation, input_json, input_utf8_hex, expected: result };
    }),
  );
  const rejection_vectors = Object.entries(forms).flatMap(([operation, { rejected }]) =>
    Object.entries(rejected).flatMap(([reason, texts]) =>
      Object.entries(texts).map(([id, input_json]) => {
        const { result } = answer("canonical-json", { operation, input_json }, { result: "reject" });
        return { id, operation, input_json, expected: result, reason };
      }),
    ),
  );
  return { vectors, rejection_vectors };
}

const DIRECT = "meshline.message.direct";
const SUPPORTED = { [DIRECT]: "DirectMessage", "meshline.contact.grant": "ContactGrant" };
const UNKNOWN = { type: "meshline.contact.grant", later: { $type: "x", list: [2, 1], nothing: {} } };
const typed = (/** @type {unknown} */ $type, members = {}) => JSON.stringify({ $type, ...members });

/** @type {Record<string, [text: string, result: string, preserved?: object]>} */
const CONTENT = {
  direct_message: [typed(DIRECT), "DirectMessage"],
  contact_grant: [typed("meshline.contact.grant"), "ContactGrant"],
  escaped_name_and_value: ['{"\\u0024type":"meshline.message.\\u0064irect"}', "DirectMessage"],
  unknown_members_preserved: [typed(DIRECT, UNKNOWN), "DirectMessage", UNKNOWN],
  defined_but_not_supported_here: [typed("meshline.account.contacts.sync"), "unsupported_type"],
  version_suffix: [typed(`${DIRECT}.v1`), "unsupported_type"],
  prefix_alone: [typed("meshline.message"), "unsupported_type"],
  another_case: [typed("meshline.message.Direct"), "unsupported_type"],
  trailing_space: [typed(`${DIRECT} `), "unsupported_type"],
  empty_string: [typed(""), "unsupported_type"],
  name_of_the_object: [typed("DirectMessage"), "unsupported_type"],
  inherited_property: [typed("constructor"), "unsupported_type"],
  type_absent: ['{"body":{}}', "invalid_type"],
  type_null: [typed(null), "invalid_type"],
  type_in_a_list: [typed([DIRECT]), "invalid_type"],
  type_only_nested: [`{"inner":${typed(DIRECT)}}`, "invalid_type"],
  type_in_capitals: [`{"$TYPE":"${DIRECT}"}`, "invalid_type"],
  type_repeated: [`{"$type":"x","$type":"${DIRECT}"}`, "invalid_type"],
  not_an_object: [`[${typed(DIRECT)}]`, "invalid_type"],
  not_protocol_json: [typed(DIRECT, { ratio: 0.5 }), "invalid_type"],
};

export function contentTypes() {
  const cases = Object.entries(CONTENT).map(([name, [input_json, result, preserved_fields]]) => {
    const intended = { result, ...(preserved_fields && { preserved_fields }) };
    answer("content-type", { supported_content_types: SUPPORTED, input_json }, intended);
    return { name, input_json, expected: result, expected_preserved_fields: preserved_fields };
  });
  return { supported_content_types: SUPPORTED, content_type_cases: cases };
}
