#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| vecrun::checks::fuzzing::layout(text));
