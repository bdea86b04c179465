#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let hex = hex::encode(bytes);
    vecrun::checks::fuzzing::evaluate("ncp-frame-header", &format!(r#"{{"header_hex":"{hex}"}}"#));
    vecrun::checks::fuzzing::evaluate("ncp-binary-vector-payload", &format!(r#"{{"payload_hex":"{hex}"}}"#));
});
