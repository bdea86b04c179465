//! Nothing is skipped, and nobody stands in, unless someone wrote that down.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use vecrun::{Adapter, Closures, Harness, Implementation, Node, Operation, Player, Suite, report::Status};

use crate::{
    common::{Finished, Project, shell_adapter, vector_file},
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
}

#[test]
fn an_operation_is_known_if_another_implementation_lists_it() {
    let listed = "operations = ['echo']\n";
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

#[test]
fn a_near_miss_of_an_input_member_is_refused_for_any_documented_operation() {
    #[derive(Deserialize, JsonSchema)]
    struct Input {
        #[serde(default)]
        elapsed: u8,
    }
    let vectors = ["elapsed", "elapsd"].map(|member| (member, json!({member: 0}), json!(0)));
    let project =
        Project::new().with("runner.toml", "").with("vectors/v.json", vector_file("wait", &vectors));
    let wait = Operation::documented("wait", |input: Input| Ok(input.elapsed));
    let cases = Harness::new().config(project.path("runner.toml")).operation(wait).report().unwrap().cases;
    assert_eq!(cases.iter().map(|case| case.status).collect::<Vec<_>>(), [Status::Pass, Status::Error]);
}

#[test]
fn a_listed_operation_needs_no_vector_if_the_reference_has_it() {
    let project = Project::new()
        .with("runner.toml", "implementations.mine.operations = ['echo', 'spare']")
        .with("vectors/v.json", numbered(1));
    for (known, errors) in [("spare", 0), ("other", 1)] {
        let mine = Closures::new("mine").operation("echo", |input: serde_json::Value| Ok(input));
        let reference = Operation::new(known, |n: u8| Ok(n));
        let harness = Harness::new().config(project.path("runner.toml")).operation(reference);
        let summary = harness.implementation(mine).report().unwrap().summary;
        assert_eq!((summary.pass, summary.error), (1, errors), "{known}");
    }
}

#[test]
fn an_exclusion_does_not_hide_a_broken_file() {
    let project = offering_echo("exclude = ['more']", "other").with("d/more/w.json", "{");
    assert_eq!(project.run(&[]).assert("w.json", "error", "").status, 1);
}

#[test]
fn what_is_not_expected_need_not_be_observed_and_hides_no_rejection() {
    for (output, status) in [(r#"{"n":0}"#, "pass"), (r#"{"n":0,"error":"E"}"#, "fail")] {
        let blind = shell_adapter(&format!(r#"reply '{output},"unobservable":["/error"]'"#));
        let project = echo_project().with("v.json", numbered(1)).with("echo.sh", blind);
        assert_eq!(project.run(&crate::ECHO).statuses(), [status]);
    }
}

#[test]
fn under_nextest_a_case_of_its_own_fails_if_all_are_sure_to_skip() {
    let entry = |keys| format!("known_failures = [{{operation = 'other', reason = 'r', {keys}}}]");
    for (settings, path, is_idle) in [
        ("exclude = ['more']".to_owned(), "d/more", true),
        ("exclude = ['more']".to_owned(), "d", false),
        (entry("expect = 'skip'"), "d/more", true),
        (entry("expect = 'skip', flaky = true"), "d/more", false),
        (entry("expect = 'fail'"), "d/more", false),
        (String::new(), "broken.json", false),
    ] {
        let project = offering_echo(&settings, "other").with("broken.json", "{");
        let mut command = project.command(&["run", path]);
        assert!(!Finished::of(command.env_remove("NEXTEST")).stdout.contains("anything checked"));
        let finished = Finished::of(command.env("NEXTEST", "1"));
        assert_eq!(finished.stdout.contains("anything checked"), is_idle, "{settings} {path}");
    }
}

#[test]
fn a_listed_operation_may_be_needed_only_by_a_file_that_is_not_run() {
    let project = offering_echo("operations = ['echo', 'other']", "other");
    assert_eq!(project.run(&["d/v.json"]).statuses(), ["pass"]);
}

#[test]
fn what_a_suite_s_player_cannot_observe_needs_no_entry() {
    struct Launcher;
    impl Player for Launcher {
        fn implementation(&self, node: &Node<'_>) -> Result<Box<dyn Implementation>, String> {
            Ok(Box::new(Adapter::new(node.name, node.launch.clone())))
        }
    }
    for (key, status) in [("launcher", Status::Partial), ("command", Status::Fail)] {
        let section =
            format!("cases = '/*'\ninput = 'in'\nexpected = 'out'\n[implementations.a]\n{key} = 'sh a.sh'");
        let project = crate::with_section(&section, &json!([{"in": 1, "out": {"a": 1, "b": 2}}]))
            .with("a.sh", shell_adapter(r#"reply '{"a":1},"unobservable":["/b"]'"#));
        let harness = Harness::with_suites(vec![Suite::new("live").player(Launcher)]);
        assert_eq!(harness.config(project.path("runner.toml")).report().unwrap().cases[0].status, status);
    }
}
