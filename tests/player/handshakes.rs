//! Handshake vectors, played as bytes.

use serde_json::json;

use crate::{
    common::{Project, repository},
    node, unmet,
};

#[test]
fn the_handshake_vectors_hold_over_the_wire() {
    let vectors = repository("vectors/nps/ncp/native_server_handshake.json");
    let report = node(&[], "node.roles = ['native-server']").run(&[vectors.to_str().unwrap()]);
    assert_eq!(report.status, 0, "{:#}", report.json["cases"]);
    report.assert("native_server.001", "pass", "").assert(
        "default_length.over",
        "skip",
        "cannot be put on the wire",
    );
    assert_eq!(report.case("native_server.004")["unchecked"], json!(["/diagnostic_error"]));
    assert_eq!(report.json["summary"]["skip"], 1);
}

#[cfg(unix)]
#[test]
fn stretched_time_does_not_excuse_a_server_that_ignores_its_time_out() {
    let restore_default =
        r#"read -r start; (echo "$start" | sed 's/\(hello_timeout_ms":\)[0-9]*/\15000/'; cat)"#;
    let launcher = format!("{restore_default} | '{}' reference-node", env!("CARGO_BIN_EXE_vecrun"));
    let config = format!(
        "[implementations.one]\nlauncher = {}\nnode = {{roles = ['native-server'], time_multiplier = 3}}",
        json!(launcher)
    );
    let vectors = repository("vectors/nps/ncp/native_server_handshake.json");
    let report = Project::new()
        .with("runner.toml", config)
        .run(&[vectors.to_str().unwrap(), "--filter=hello.timeout.over"]);
    assert_eq!(unmet(report.case("hello.timeout.over")), [("/action", "left open without an answer")]);
}
