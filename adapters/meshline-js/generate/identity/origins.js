// `relay_origin`.

import { answer } from "../answers.js";
import { bothWays } from "../support.js";

/** Each endpoint with its origin. */
const ORIGINS = {
  host_alone: ["https://relay.example", "https://relay.example"],
  root_path: ["wss://relay.example/", "https://relay.example"],
  path_with_at_sign_and_colon: ["https://relay.example/a@b:8443", "https://relay.example"],
  endpoint_of_512_bytes: ["https://relay.example/".padEnd(512, "a"), "https://relay.example"],
  host_in_mixed_case: ["https://EU-1.Relay.Example/V1", "https://eu-1.relay.example"],
  trailing_dot: ["wss://Relay.Example.:443/v1", "https://relay.example."],
  default_port_with_leading_zeros: ["wss://relay.example:00443/v1", "https://relay.example"],
  port_80_is_not_the_default: ["wss://relay.example:80/v1", "https://relay.example:80"],
  port_that_starts_with_443: ["https://relay.example:4430", "https://relay.example:4430"],
  port_with_leading_zeros: ["https://relay.example:00444/v1", "https://relay.example:444"],
  largest_port: ["https://relay.example:65535/v1", "https://relay.example:65535"],
  host_that_starts_with_wss: ["wss://wss.example/wss://", "https://wss.example"],
  u_label: ["https://münchen.example/v1", "https://xn--mnchen-3ya.example"],
  u_labels_not_latin: ["wss://例え.テスト:8443/v1", "https://xn--r8jz45g.xn--zckzah:8443"],
  a_label_in_upper_case: ["https://XN--MNCHEN-3YA.example/v1", "https://xn--mnchen-3ya.example"],
  sharp_s_is_kept: ["https://straße.example/v1", "https://xn--strae-oqa.example"],
  final_sigma_is_kept: ["https://βόλος.example/v1", "https://xn--nxasmm1c.example"],
  u_label_beyond_the_bmp: ["https://𠀀山.example/v1", "https://xn--rht1778g.example"],
  letter_number_valid_by_exception: ["https://〇七.example/v1", "https://xn--w6j951g.example"],
  middle_dot_between_two_ls: ["https://col·legi.example/v1", "https://xn--collegi-xma.example"],
  joiner_after_a_virama: ["https://क्\u200dष.example/v1", "https://xn--11b2ezcw70k.example"],
  right_to_left_label: ["https://\u05e9\u05dc\u05d5\u05dd.example/v1", "https://xn--9dbne9b.example"],
  ipv4: ["wss://198.51.100.7:8443/v1", "https://198.51.100.7:8443"],
  ipv6_in_full: ["https://[2001:0DB8:0000:0000:0000:0000:00A0:0001]:443", "https://[2001:db8::a0:1]"],
  ipv6_ending_in_443: ["https://[2001:db8::443]/v1", "https://[2001:db8::443]"],
  ipv6_single_zero_is_written: ["https://[2001:db8::1:1:1:1:1]/v1", "https://[2001:db8:0:1:1:1:1:1]"],
  ipv6_longest_run_is_omitted: ["https://[2001::1:0:0:0:1]/v1", "https://[2001:0:0:1::1]"],
  ipv6_first_of_equal_runs: ["https://[2001:db8:0:0:a::b]/v1", "https://[2001:db8::a:0:0:b]"],
  ipv6_run_at_the_end: ["wss://[2001:db8:0:0:0:0:0:0]:444/v1", "https://[2001:db8::]:444"],
  ipv6_mapped_in_hex: ["https://[::FFFF:198.51.100.7]/v1", "https://[::ffff:c633:6407]"],
};

const SAME = {
  another_path: ["https://relay.example/a", "https://relay.example/b"],
  scheme_case_and_port: ["wss://RELAY.example:0443/v1", "https://relay.example"],
  u_label_and_a_label: ["https://münchen.example/", "wss://xn--mnchen-3ya.example/"],
  ipv6_spellings: ["https://[2001:db8::1]/", "https://[2001:DB8:0:0:0:0:0:1]:443/"],
};

const DIFFERENT = {
  another_port: ["https://relay.example:8443/", "https://relay.example:8444/"],
  port_80: ["wss://relay.example/", "wss://relay.example:80/"],
  subdomain: ["https://relay.example/", "https://eu.relay.example/"],
  longer_host: ["https://relay.example/", "https://relay.example.test/"],
  trailing_dot: ["https://relay.example./", "https://relay.example/"],
  sharp_s_and_ss: ["https://straße.example/", "https://strasse.example/"],
  ipv4_and_its_mapped_form: ["https://198.51.100.7/", "https://[::ffff:198.51.100.7]/"],
};

export function relayOrigin() {
  const normalization_cases = Object.entries(ORIGINS).map(([name, [endpoint, origin]]) => {
    const { origin_utf8_hex } = answer("relay-origin", { endpoint }, { origin });
    return { name, endpoint, expected_origin: origin, expected_origin_utf8_hex: origin_utf8_hex };
  });
  const comparison_cases = bothWays(SAME, DIFFERENT, (name, [left_endpoint, right_endpoint], same_origin) => {
    answer("same-origin", { left_endpoint, right_endpoint }, { same_origin });
    return { name, left_endpoint, right_endpoint, expected_same_origin: same_origin };
  });
  return { normalization_cases, comparison_cases };
}
