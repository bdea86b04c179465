#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| vecrun::fuzzing::layout(text));
