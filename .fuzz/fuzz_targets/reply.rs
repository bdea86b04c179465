#![no_main]

libfuzzer_sys::fuzz_target!(|line: &str| vecrun::checks::fuzzing::reply(line));
