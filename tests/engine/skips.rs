//! Nothing is skipped, and nobody stands in, unless someone wrote that down.

use serde_json::json;

use crate::{
    common::{Project, shell_adapter, vector_file},
    echo_project, numbered,
};

/// An adapter that offers only `echo`, with these settings, and one vector of `operation` beside one that passes.
fn offering_echo(settings: &str, operation: &str) -> Project {
    let body = r#"case $line in *echo*) reply "$input";; *) echo "{\"id\":\"$id\",\"unsupported\":\"not yet\"}";; esac"#;
    Project::new()
        .with("runner.toml", format!("paths = ['d']\n[implementations.a]\ncommand = 'sh a.sh'\n{settings}"))
        .with("a.sh", shell_adapter(body))
        .with("d/v.json", numbered(1))
        .with("d/more/w.json", vector_file(operation, &[("w", json!({}), json!({"a": 1}))]))
}

#[test]
fn unsupported_fails_until_something_accounts_for_it() {
    offering_echo("", "other").run(&[]).assert("w", "fail", "not yet").assert("w", "fail", "vecrun accept");
    let entry = "known_failures = [{operation = 'other', expect = 'skip', reason = 'later'}]";
    for settings in [entry, "exclude = ['more']", "exclude = ['w.json::*']"] {
        assert_eq!(offering_echo(settings, "other").run(&[]).assert("w", "skip", "").status, 0);
    }
}

#[test]
fn operations_account_only_for_one_that_somebody_knows() {
    let listed = "operations = ['echo']\n";
    assert_eq!(
        offering_echo(listed, "ncp-anchor-id").run(&[]).assert("w", "skip", "does not offer").status,
        0
    );
    offering_echo(listed, "ech0").run(&[]).assert("w", "fail", "knows the operation `ech0`");
    let beside = format!("{listed}[implementations.b]\ncommand = 'sh a.sh'\noperations = ['other']");
    assert_eq!(offering_echo(&beside, "other").run(&["--impl", "a"]).status, 0);
    offering_echo(&beside, "other").run(&["--impl", "b"]).assert("w", "fail", "not yet");
}

#[test]
fn the_reference_does_not_stand_in_for_another_project() {
    let project = Project::new().with("sub/runner.toml", "[implementations.mine]\ncommand = 'false'").with(
        "sub/vectors/v.json",
        std::fs::read(crate::common::repository("vectors/nps/ncp/anchor_id.json")).unwrap(),
    );
    for command in ["run", "accept"] {
        project.vecrun(&[command, "sub/vectors"]).assert(2, "--config sub/runner.toml");
    }
    project.vecrun(&["run", "sub/vectors", "--impl", "reference"]).assert(0, "ok");
}

#[test]
fn a_near_miss_of_an_input_member_is_refused_though_a_like_input_was_sound() {
    let vector = |id, member: &str| {
        (
            id,
            json!({"transport": {"preamble_hex": "474554202f204854", member: 5}}),
            json!({"action": "silent_close"}),
        )
    };
    let vectors = [vector("sound", "preamble_elapsed_ms"), vector("slip", "preamble_elapsd_ms")];
    let project = echo_project().with("v.json", vector_file("ncp-native-server-handshake", &vectors));
    project.run(&[]).assert("sound", "pass", "").assert(
        "slip",
        "error",
        "did you mean `preamble_elapsed_ms`",
    );
}
