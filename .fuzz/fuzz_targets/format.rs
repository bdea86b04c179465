#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| vecrun::checks::fuzzing::format(bytes));
