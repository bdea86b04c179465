#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| vecrun::fuzzing::vector_file(bytes));
