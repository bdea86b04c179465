//! The scenario language.

use std::{fs, io::ErrorKind, net::TcpListener};

use serde_json::{Value, json};
use vecrun::suites::nps::node::player;

use crate::{
    common::{Project, Report, assert_generated, code_block, repository},
    launched_by, node, unmet,
};

/// A file of cases that expect `criteria` to be met, from each one's id and steps.
fn scenarios(criteria: &[&str], cases: &[(&str, Value)]) -> String {
    let expected: Value = criteria.iter().map(|criterion| (*criterion, "met")).collect();
    let case = |(id, steps): &(&str, Value)| json!({"id": id, "requires": "registry", "steps": steps, "expected": expected});
    json!({
        "scenarios": "NPS-Node-L2",
        "names": {"one": 1},
        "routines": {"forever": {"steps": [{"run": "forever"}]}, "idle": {"steps": []}},
        "cases": cases.iter().map(case).collect::<Vec<_>>(),
    })
    .to_string()
}

fn start() -> Value {
    json!({"start": "registry", "config": {"member_keys": {}}})
}

fn play(criteria: &[&str], cases: &[(&str, Value)]) -> Report {
    Project::new().with("cases.json", scenarios(criteria, cases)).run(&["cases.json"])
}

#[test]
fn a_failure_names_the_criterion_and_shows_the_exchange() {
    let project = node(&["--fault", "depth-ignored"], "node.roles = ['single-anchor']");
    let finished = project.vecrun(&["run", "suite:node-l2", "--filter", "AnchorTopo-05"]);
    for part in [
        "/error-is-depth-unsupported",
        "with depth = 4",
        r#"wanted: "NWP-TOPOLOGY-DEPTH-UNSUPPORTED""#,
        "got: nothing",
        "→ POST /query",
        r#""depth":4"#,
        "← status 200",
    ] {
        finished.assert(1, part);
    }
}

#[test]
fn a_node_may_declare_its_greatest_depth() {
    let project =
        node(&["--fault", "depth-is-always-3"], "node = {roles = ['single-anchor'], max_depth = 5}");
    let arguments = ["suite:node-l2", "--filter", "AnchorTopo-05"];
    assert_eq!(unmet(project.run(&arguments).case("05"))[0].0, "/depth-within-the-cap-is-served");
    node(&[], "node = {roles = ['single-anchor'], max_depth = 5}").run(&arguments).assert("05", "pass", "");
}

#[test]
fn a_pass_that_rests_on_nothing_is_an_error() {
    let check = |path, pattern| json!({"criterion": "a", "check": path, "matches": pattern});
    let broken_mock =
        json!({"listen": "mock", "routes": [{"when": {}, "reply": {"body": "${request.body.id}"}}]});
    let cases = [
        ("never starts", json!([check("one", json!(1))])),
        ("misspelt", json!([start(), check("endpoints.anounce", json!({"$not": 1}))])),
        ("misspelt within", json!([start(), check("one.a", json!({"$all": [{"$any": [1, {"$not": 2}]}]}))])),
        ("may be absent", json!([start(), check("one.a", json!({"$any": [null, {"$not": 2}]}))])),
        ("mock", json!([start(), broken_mock, {"call": "${mock.url}"}, check("one", json!(1))])),
        ("no items", json!([start(), {"each": [], "as": "n", "steps": [check("one", json!(1))]}])),
    ];
    play(&["a"], &cases)
        .assert("never starts", "error", "never starts the implementation")
        .assert("misspelt", "error", "there is no `endpoints.anounce`")
        .assert("misspelt within", "error", "there is no `one.a`")
        .assert("may be absent", "pass", "")
        .assert("mock", "error", "a mock could not answer")
        .assert("no items", "error", "at least one item");
}

#[test]
fn each_round_of_a_loop_is_judged_and_named() {
    let steps = |first: Value| json!([start(), {"each": {"$range": [1, 3]}, "as": "n", "steps": [first, {"criterion": "b", "check": "n", "matches": {"$lt": 9}}]}]);
    let cases = [
        ("goes on", steps(json!({"criterion": "a", "check": "n", "matches": {"$not": 2}}))),
        ("ends", steps(json!({"check": "n", "matches": 1}))),
    ];
    let report = play(&["a", "b"], &cases);
    assert_eq!(unmet(report.case("goes on")), [("/a", "with n = 2: n: expected $not 2, got 2")]);
    assert!(unmet(report.case("ends"))[1].1.starts_with("not reached: steps/1/steps/0: with n = 2"));
}

#[test]
fn a_deadline_runs_from_the_request_and_has_two_sides() {
    let steps = |bound: &str, milliseconds: u32| {
        json!([
            start(),
            {"listen": "mock", "routes": [{"when": {}, "delay_ms": 50, "reply": {"body": {}}}]},
            {"call": "${mock.url}", "as": "trigger"},
            {"criterion": "a", "receive": "mock", "of": "trigger", bound: milliseconds},
            {"call": "${mock.url}", "as": "later", "background": true},
            {"criterion": "b", "receive": "later", "of": "trigger", bound: milliseconds},
        ])
    };
    let report =
        play(&["a", "b"], &[("late", steps("within_ms", 90)), ("early", steps("after_ms", 600_000))]);
    assert!(
        unmet(report.case("late")).last().unwrap().1.starts_with("later: expected a message within 90 ms")
    );
    assert!(unmet(report.case("early"))[0].1.contains("after at least 600000 ms"));
}

#[test]
fn only_a_step_without_a_criterion_ends_the_play() {
    let (wrong, right) = (
        json!({"criterion": "a", "check": "one", "matches": 2}),
        json!({"criterion": "b", "check": "one", "matches": 1}),
    );
    let report = play(
        &["a", "b"],
        &[
            ("goes on", json!([wrong, {"criterion": "a", "check": "one", "matches": 1}, right])),
            (
                "ends",
                json!([{"criterion": "a", "check": "one", "matches": 1}, {"check": "one", "matches": 2}, right]),
            ),
            ("unset", json!([{"criterion": "a", "check": "nothing", "matches": null}, right])),
            ("forgotten", json!([start(), right])),
        ],
    );
    assert_eq!(unmet(report.case("goes on")), [("/a", "one: expected 2, got 1")]);
    assert_eq!(unmet(report.case("ends")), [("/b", "not reached: steps/1: one: expected 2, got 1")]);
    assert_eq!(unmet(report.case("unset")), [("/a", "not reached: no earlier step gave `nothing`")]);
    assert_eq!(unmet(report.case("forgotten")), [("/a", "")]);
}

#[cfg(unix)]
#[test]
fn only_an_endpoint_said_to_be_unsupported_is_unsupported_and_only_until_a_criterion_fails() {
    let launcher = r#"read line; echo '{"ok": {"resolve": {"unsupported": "no clusters"}}}'; read line"#;
    let start = json!({"start": "registry", "config": {}});
    let check = |one| json!({"criterion": "a", "check": "one", "matches": one});
    let call = |endpoint| json!({"criterion": "a", "call": format!("${{endpoints.{endpoint}}}")});
    let optional = |endpoint| json!({"if_offered": endpoint, "check": "one", "matches": 2});
    let cases = [
        ("sound", json!([start, check(1), call("resolve")])),
        ("failed", json!([start, check(2), call("resolve")])),
        ("omitted", json!([start, call("announce")])),
        ("optional", json!([start, {"optional": true, "call": "${endpoints.resolve}"}, check(1)])),
        ("left out", json!([start, optional("resolve"), check(1)])),
        ("not left out silently", json!([start, optional("announce"), check(1)])),
    ];
    launched_by(json!(launcher), "node.roles = ['registry']")
        .with("vectors/a.json", scenarios(&["a"], &cases))
        .run(&[])
        .assert("sound", "fail", "unsupported: no clusters")
        .assert("failed", "fail", "")
        .assert("omitted", "error", "no `announce` endpoint")
        .assert("optional", "pass", "")
        .assert("left out", "pass", "")
        .assert("not left out silently", "error", "no `announce` endpoint");
}

#[test]
fn a_criterion_that_could_not_have_failed_is_an_error() {
    let (right, wrong) = (json!({"check": "one", "matches": 1}), json!({"check": "one", "matches": 2}));
    let patient = |step: &Value| json!({"poll": [step], "give_up_ms": 1});
    let cases = [
        ("gives up", patient(&wrong), "`give_up_ms`"),
        ("gave up within", json!({"poll": [patient(&wrong)]}), "checks nothing"),
        ("might have given up", json!({"poll": [patient(&right)]}), "checks nothing"),
        (
            "only warns",
            json!({"poll": [{"warning": "w", "poll": [right, wrong], "give_up_ms": 1}]}),
            "checks nothing",
        ),
        (
            "might have warned",
            json!({"poll": [{"warning": "w", "check": "one", "matches": 1}]}),
            "checks nothing",
        ),
        ("empty routine", json!({"run": "idle"}), "at least one step"),
        ("empty poll", json!({"poll": []}), "at least one step"),
        ("quiet for no time", json!({"quiet": "mock", "for_ms": 0}), "checks nothing"),
        ("listens", json!({"listen": "mock"}), "checks nothing"),
        ("releases", json!({"release": "held"}), "checks nothing"),
        ("all of none", json!({"check": "one", "matches": {"$all": []}}), "checks nothing"),
        ("any of none", json!({"check": "one", "matches": {"$not": {"$any": []}}}), "checks nothing"),
        ("no text", json!({"check": "one", "matches": {"$mentions": ""}}), "checks nothing"),
    ];
    let steps = cases.clone().map(|(id, mut step, _)| {
        step["criterion"] = "a".into();
        (id, json!([right, step]))
    });
    let report = play(&["a"], &steps);
    for (id, _, complaint) in cases {
        report.assert(id, "error", complaint);
    }
}

#[test]
fn opening_a_channel_checks_nothing_and_a_closed_one_is_not_quiet() {
    let listen = json!({"listen": "mock", "routes": [{"when": {}, "reply": {"lines": []}}]});
    let stream = json!({"stream": "${mock.url}", "as": "events"});
    let closed = json!({"receive": "events", "where": {"closed": true}});
    let cases = [
        ("stream", json!([listen, {"criterion": "a", "stream": "${mock.url}", "as": "events"}])),
        ("connect", json!([listen, {"criterion": "a", "connect": "${mock.address}", "as": "frames"}])),
        ("quiet", json!([listen, stream, closed, {"criterion": "a", "quiet": "events", "for_ms": 60_000}])),
        ("null", json!([listen, stream, {"criterion": "a", "receive": "events", "matches": null}])),
    ];
    let report = play(&["a"], &cases);
    report.assert("stream", "error", "checks nothing").assert("connect", "error", "checks nothing");
    report.assert("null", "fail", "");
    assert_eq!(unmet(report.case("quiet")), [("/a", "events: it has closed already")]);
}

#[test]
fn a_broken_scenario_is_an_error() {
    let broken = [
        ("a step needs one of", json!([{"criterion": "a", "chekc": "one"}])),
        ("unknown field `matchs`", json!([{"criterion": "a", "receive": "one", "matchs": 1}])),
        ("missing field `matches`", json!([{"criterion": "a", "check": "one"}])),
        (
            "is not an operator",
            json!([{"criterion": "a", "check": "one", "matches": {"$not": {"$near": 1}}}]),
        ),
        (
            "the last step needs",
            json!([{"criterion": "a", "check": "one", "matches": 1}, {"check": "one", "matches": 2}]),
        ),
        (
            "$mention is not",
            json!([{"criterion": "a", "check": "received", "where": {"$mention": "x"}, "matches": []}]),
        ),
        ("`of` needs `within_ms`", json!([{"criterion": "a", "receive": "one", "of": "one"}])),
        ("has no effect", json!([{"poll": [], "extra_ms": 1, "give_up_ms": 1}])),
        ("nest deeper", json!([{"criterion": "a", "run": "forever"}])),
        ("there are no `includes`", json!([{"criterion": "a", "play": "includes"}])),
        (
            "belongs on a case's own step",
            json!([{"criterion": "a", "warning": "w", "check": "one", "matches": 2}]),
        ),
    ];
    let report = play(&["a"], &broken);
    for (complaint, _) in broken {
        report.assert(complaint, "error", complaint);
    }
}

#[test]
fn json_lines_are_accepted_and_a_late_message_is_not() {
    let steps = |within_ms: u32| {
        json!([
            start(),
            {"listen": "mock", "routes": [
                {"when": {"path": "/first"}, "reply": {"body": {}}},
                {"when": {}, "delay_ms": 50, "reply": {"lines": [{"beat": true}, {"seq": 1}]}}]},
            {"call": "${mock.url}/first", "as": "first"},
            {"stream": "${mock.url}", "as": "events", "ignore": {"body": {"beat": true}}},
            {"criterion": "a", "receive": "events", "within_ms": within_ms, "of": "first", "matches": {"content": {"seq": 1}}},
            {"criterion": "a", "receive": "events", "matches": {"closed": true}},
        ])
    };
    let report = play(&["a"], &[("in time", steps(60_000)), ("late", steps(10))]);
    report.assert("in time", "pass", "");
    assert!(unmet(report.case("late"))[0].1.contains("a message within 10 ms"));
}

#[cfg(unix)]
#[test]
fn a_launcher_that_misbehaves_gives_no_verdict() {
    let steps =
        json!([{"start": "registry", "config": {}}, {"criterion": "a", "check": "one", "matches": 1}]);
    let crash_later = json!([{"start": "registry", "config": {}}, {"criterion": "a", "control": {"operation": "quorum", "available": 1}}]);
    let resolve =
        json!([{"start": "registry", "config": {}}, {"criterion": "a", "call": "${endpoints.resolve}"}]);
    for (script, timeout, steps, status, reason) in [
        (r#"read line; echo '{"ok": {}}'; read line"#, 10.0, &steps, "pass", ""),
        (
            r#"read line; echo '{"unsupported": "no registry"}'"#,
            10.0,
            &steps,
            "fail",
            "unsupported: no registry",
        ),
        (
            r#"read line; echo '{"ok": {"resolve": {"unsupported": "no clusters"}}}'; read line"#,
            10.0,
            &resolve,
            "fail",
            "unsupported: no clusters",
        ),
        (r#"read line; echo '{"error": "no port"}'"#, 10.0, &steps, "error", "failed: no port"),
        (
            "read line; echo listening; read line",
            10.0,
            &steps,
            "error",
            "not one of ok, unsupported and error",
        ),
        ("read line; read line", 0.2, &steps, "error", "timed out"),
        ("exit 3", 10.0, &steps, "error", "exit status: 3"),
        (r#"read line; echo '{"ok": {}}'; read line; exit 4"#, 10.0, &crash_later, "error", "exit status: 4"),
    ] {
        let project = launched_by(json!(script), &format!("timeout = {timeout}\nnode.roles = ['registry']"))
            .with("vectors/a.json", scenarios(&["a"], &[("case", steps.clone())]));
        project.run(&[]).assert("case", status, reason);
    }
}

#[test]
fn an_address_that_is_not_a_loopback_literal_is_refused() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("localhost:{}", listener.local_addr().unwrap().port());
    let cases = [
        ("call", json!([{"criterion": "a", "call": format!("http://{address}")}])),
        ("stream", json!([{"criterion": "a", "stream": format!("http://{address}"), "as": "x"}])),
        ("connect", json!([{"criterion": "a", "connect": address, "as": "x"}])),
        ("grpc", json!([{"criterion": "a", "grpc": address, "action_id": "x", "params": {}}])),
    ];
    let report = play(&["a"], &cases);
    for (step, _) in cases {
        report.assert(step, "error", "is not a loopback endpoint");
    }
    listener.set_nonblocking(true).unwrap();
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn scenarios_go_to_no_adapter() {
    let case = ("case", json!([{"criterion": "a", "check": "one", "matches": 1}]));
    let project = Project::new().with("cases.json", scenarios(&["a"], &[case]));
    assert_eq!(project.vecrun(&["requests", "cases.json"]).stdout, "");
    project.run(&["cases.json", "--impl-cmd", "exit 1"]).assert("case", "skip", "does not offer");
}

#[test]
fn the_manual_s_scenario_passes() {
    let page = fs::read_to_string(repository("docs/reference/scenarios.md")).unwrap();
    let example = code_block(&page, "json");
    Project::new().with("example.json", example).run(&["example.json"]).assert("empty-cluster", "pass", "");
}

#[test]
fn the_schema_is_current_and_fits_the_suite() {
    let schema = player::schema().to_value();
    assert_generated("schemas/scenario.schema.json", &format!("{schema:#}\n"));
    let validator = jsonschema::validator_for(&schema).unwrap();
    for (name, text) in player::SUITE_FILES {
        validator
            .validate(&serde_json::from_str(text).unwrap())
            .unwrap_or_else(|error| panic!("{name}: {error}"));
        let misspelt = text.replacen(r#""criterion":"#, r#""critrion":"#, 1);
        assert!(!validator.is_valid(&serde_json::from_str(&misspelt).unwrap()), "{name}");
    }
}

#[test]
fn a_should_that_is_left_undone_is_a_warning() {
    let project = node(&["--fault", "errors-without-hint"], "node.roles = ['bridge']");
    let finished = project.vecrun(&["run", "suite:node-l2", "--filter", "BridgeIn-06"]);
    finished.assert(0, "warning: the refusal has no hint");
    assert!(!finished.stdout.contains("binding"), "{}", finished.stdout);
    let report = project.run(&["suite:node-l2", "--filter", "BridgeIn-06"]);
    let caveats = report.case("06")["caveats"].as_array().unwrap();
    assert_eq!(caveats.iter().map(|caveat| &caveat["kind"]).collect::<Vec<_>>(), ["binding", "warning"]);
}
