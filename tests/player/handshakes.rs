//! Handshake vectors, played as bytes.

use std::{io::Read, net::TcpListener};

use serde_json::json;

use crate::{launched_by, node, unmet};

const VECTORS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/vectors/nps/ncp/native_server_handshake.json");

#[test]
fn the_handshake_vectors_hold_over_the_wire() {
    let report = node(&[], "node.roles = ['native-server']").run(&[VECTORS]);
    report.assert("native_server.001", "pass", "").assert(
        "default_length.over",
        "fail",
        "cannot be put on the wire",
    );
    assert_eq!(report.case("native_server.004")["unchecked"], json!(["/diagnostic_error"]));
    let others = report.statuses().into_iter().filter(|status| !["pass", "partial"].contains(status));
    assert_eq!(others.count(), 1, "{:#}", report.json["cases"]);
}

#[cfg(unix)]
#[test]
fn stretched_time_does_not_excuse_a_server_that_ignores_its_time_out() {
    let restore_default =
        r#"read -r start; (echo "$start" | sed 's/\(hello_timeout_ms":\)[0-9]*/\15000/'; cat)"#;
    let launcher = format!("{restore_default} | '{}' reference-node", env!("CARGO_BIN_EXE_vecrun"));
    let report = launched_by(json!(launcher), "node = {roles = ['native-server'], time_multiplier = 3}")
        .run(&[VECTORS, "--filter=hello.timeout.over"]);
    assert_eq!(unmet(report.case("hello.timeout.over")), [("/action", "left open without an answer")]);
}

#[test]
fn a_caps_frame_must_name_the_server() {
    let project = node(&["--fault", "caps-without-node-id"], "node.roles = ['native-server']");
    let report = project.run(&[VECTORS, "--filter=native_server.001"]);
    assert_eq!(unmet(report.case("001")), [("/action", "sent a CapsFrame without `node_id` or `caps`")]);
}

/// The server here reads whatever comes, and never answers or closes.
#[cfg(unix)]
#[test]
fn a_wrong_preamble_has_half_a_second_and_an_oversized_hello_only_its_header() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let launcher =
        format!(r#"read line; echo '{{"ok": {{"ncp": "{}"}}}}'; read line"#, listener.local_addr().unwrap());
    let project = launched_by(json!(launcher), "timeout = 600\nnode.roles = ['native-server']");
    let play = |id| {
        let report = project.run(&[VECTORS, "--filter", id]);
        assert_eq!(unmet(report.case(id)), [("/action", "left open without an answer")]);
    };
    play("native_server.009");
    let mut sent = Vec::new();
    listener.accept().unwrap().0.read_to_end(&mut sent).unwrap();
    assert_eq!(sent.len(), "NPS/1.0\n".len() + 4);
    play("native_server.004");
}
