//! `vecrun explore`, between two shell adapters. .ci/explore-check holds it to planted handshake bugs.
#![cfg(all(feature = "cli", unix))]

mod common;

use common::{Finished, Project, shell_adapter, vector_file};
use serde_json::{Value, json};

/// Sets `$size`, `$limit` and `$fits`, and rejects an input without the two.
const FITS: &str = r#"
  case $input in *'"limit":'*'"size":'*) ;; *) printf '{"id":"%s","error":"malformed"}\n' "$id"; continue;; esac
  size=${input#*\"size\":}; size=${size%%[,\}]*}
  limit=${input#*\"limit\":}; limit=${limit%%[,\}]*}
  if [ "$size" -le "$limit" ]; then fits=true; else fits=false; fi"#;
const REPLY: &str = r#"reply "{\"fits\":$fits}""#;
const OFF_BY_ONE: &str = r#"[ "$size" != "$limit" ] || fits=false"#;

/// Two seeds, a correct `baseline.sh`, and an `other.sh` that does `deviation` before it replies.
fn project(deviation: &str) -> Project {
    let seeds = [
        (
            "small",
            json!({"limit": 100, "size": 7, "strict": false, "tags": ["a", "b"]}),
            json!({"fits": true}),
        ),
        ("large", json!({"limit": 50, "size": 900}), json!({"fits": false})),
    ];
    Project::new()
        .with("seeds.json", vector_file("fit", &seeds))
        .with("baseline.sh", shell_adapter(&format!("{FITS}\n{REPLY}")))
        .with("other.sh", shell_adapter(&format!("{FITS}\n{deviation}\n{REPLY}")))
}

fn explore(project: &Project, options: &[&str]) -> Finished {
    let pair = ["--impl-cmd=sh baseline.sh", "--impl-cmd=sh other.sh", "--out=found.json", "--force"];
    // The time-out that explore would choose could run out on a busy machine.
    let patience = if options.contains(&"--timeout") { &[][..] } else { &["--timeout", "60"] };
    project.vecrun(&[&["explore", "seeds.json"], &pair[..], patience, options].concat())
}

/// The file of findings, each of which must pass on the baseline and fail on the other.
#[track_caller]
fn findings(project: &Project) -> Value {
    let elsewhere = Project::new().with("found.json", project.read("found.json"));
    for (script, statuses) in [("baseline.sh", &["pass"][..]), ("other.sh", &["fail", "error"])] {
        elsewhere.write("adapter.sh", project.read(script));
        let report = elsewhere.run(&["found.json", "--impl-cmd", "sh adapter.sh"]);
        assert!(report.statuses().iter().all(|found| statuses.contains(found)), "{:#}", report.json);
    }
    serde_json::from_str(&project.read("found.json")).unwrap()
}

fn descriptions(file: &Value) -> Vec<&str> {
    let vectors = file["vectors"].as_array().unwrap();
    let mut descriptions: Vec<_> =
        vectors.iter().map(|vector| vector["description"].as_str().unwrap()).collect();
    descriptions.sort_unstable();
    descriptions
}

#[test]
fn a_correct_adapter_has_no_findings() {
    let project = project("");
    explore(&project, &["--tries", "600"]).assert(0, "600 inputs from 2 seeds").assert(0, " 0 findings");
    assert!(!project.path("found.json").exists());
}

#[test]
fn a_boundary_is_found_and_written_as_vectors() {
    let project = project(OFF_BY_ONE);
    explore(&project, &["--tries", "600"]).assert(1, "fit differs in /fits");
    let file = findings(&project);
    assert_eq!(file["vectors"][0]["comparison"]["compare"], "subset");
    assert_eq!(
        descriptions(&file),
        ["large with /size changed from 900 to 50", "small with /limit changed from 100 to 7"]
    );
}

#[test]
fn a_bug_that_needs_two_changes_is_shrunk_to_them_and_repeats_by_seed() {
    let project = project(
        r#"case $input in *'"strict":true'*) [ "$size" -lt 20 ] || [ "$limit" != 100 ] || fits=null;; esac"#,
    );
    let first = explore(&project, &["--tries", "1200", "--seed", "5"]);
    let file = findings(&project);
    let wanted = "small with /size changed from 7 to 20; /strict changed from false to true";
    assert!(descriptions(&file).contains(&wanted), "{file:#}");
    assert_eq!(explore(&project, &["--tries", "1200", "--seed", "5"]).stdout, first.stdout);
    assert_eq!(findings(&project), file);
}

#[test]
fn members_that_no_seed_expects_are_not_compared() {
    let project = project(r#"reply "{\"fits\":$fits,\"why\":\"$size\",\"more\":1}"; continue"#);
    project.write(
        "baseline.sh",
        shell_adapter(&format!("{FITS}\n{}", r#"reply "{\"fits\":$fits,\"why\":0,\"own\":1}""#)),
    );
    explore(&project, &["--tries", "300"]).assert(0, "0 groups");
}

#[test]
fn a_seed_that_already_differs_is_reported_once() {
    let project = project(r#"case $input in *tags*) ;; *) fits=null;; esac"#);
    explore(&project, &["--tries", "300"]).assert(1, "already differ on 1 seed");
    assert_eq!(descriptions(&findings(&project)), ["large, unchanged", "small with /tags dropped"]);
}

#[test]
fn a_known_failure_is_no_seed() {
    let config = "[implementations.baseline]\ncommand = 'sh baseline.sh'\n\
                  [implementations.other]\ncommand = 'sh other.sh'\n\
                  known_failures = [{ case = 'large', reason = 'It needs tags.' }]";
    let project =
        project(r#"case $input in '{"limit":50,"size":900}') fits=null;; esac"#).with("runner.toml", config);
    project
        .vecrun(&["explore", "seeds.json", "--impl", "baseline", "--impl", "other", "--tries", "200"])
        .assert(0, "1 vector not used: a known failure of `other`")
        .assert(0, "from 1 seed");
}

#[test]
fn a_case_that_accepts_several_outputs_is_no_seed() {
    let layout = "[layouts.own]\nhas = ['/rows']\n[[layouts.own.sections]]\ncases = '/rows/*'\noperation = 'fit'\n\
                  input = ['limit', 'size']\nexpected = ['fits']\nalso_accept = [[{ from = 'or', as = 'fits' }]]";
    let project = project(OFF_BY_ONE).with("runner.toml", layout);
    let rows =
        json!([{"limit": 5, "size": 5, "fits": true, "or": false}, {"limit": 9, "size": 1, "fits": true}]);
    project.write("seeds.json", json!({"rows": rows}).to_string());
    explore(&project, &["--tries", "0"]).assert(0, "1 vector not used: the layout accepts several outputs");
}

#[test]
fn long_values_are_shown_where_they_part() {
    let adapter = |end: &str| shell_adapter(&format!(r#"reply '{{"fits":"{}{end}"}}'"#, "0".repeat(500)));
    let project = project("").with("baseline.sh", adapter("aa")).with("other.sh", adapter("bb"));
    explore(&project, &["--tries", "0"]).assert(1, r#"00aa", other …00"#).assert(1, r#"00bb""#);
}

#[test]
fn one_change_that_shows_under_many_keys_is_one_group() {
    let seeds =
        ["a", "b"].map(|name| (name, json!({"flag": false, "name": name}), json!({"states": {name: 1}})));
    let adapter = |flagged: u8| {
        shell_adapter(&format!(
            r#"case $input in *'"a"'*) name=a;; *) name=b;; esac
            case $input in *true*) state={flagged};; *) state=1;; esac
            reply "{{\"states\":{{\"$name\":$state}}}}""#
        ))
    };
    let project = project("").with("seeds.json", vector_file("run", &seeds));
    let project = project.with("baseline.sh", adapter(1)).with("other.sh", adapter(2));
    explore(&project, &["--tries", "8"]).assert(1, "in 1 group");
}

#[test]
fn members_are_borrowed_only_between_inputs_of_one_form() {
    let inputs = [("bare", json!({"a": 5})), ("more", json!({"a": 1, "b": 7})), ("apart", json!({"c": 1}))];
    let other = r#"case $input in *'"a"'*'"c"'*|*'"c"'*'"a"'*|'{"a":5,"b":7}') reply '{"x":2}';; *) reply '{"x":1}';; esac"#;
    let project = project("")
        .with("seeds.json", vector_file("forms", &inputs.map(|(id, input)| (id, input, json!({"x": 1})))))
        .with("baseline.sh", shell_adapter(r#"reply '{"x":1}'"#))
        .with("other.sh", shell_adapter(other));
    explore(&project, &["--tries", "300"]).assert(1, "in 1 group");
    let file = findings(&project);
    assert!(descriptions(&file).iter().any(|found| found.starts_with("bare with /b")), "{file:#}");
    assert!(!file["vectors"].to_string().contains(r#""c""#), "{file:#}");
}

#[test]
fn errors_and_crashes_are_findings_and_do_not_end_the_search() {
    let project = project(&format!(
        r#"case $input in *'"tags":[]'*) echo "no tags" >&2; exit 3;; *'["b","a"]'*) echo "{{\"id\":\"$id\",\"error\":\"order\"}}"; continue;; esac
        {OFF_BY_ONE}"#
    ));
    explore(&project, &["--tries", "400"])
        .assert(1, "400 inputs")
        .assert(1, "fit gets no answer")
        .assert(1, "the adapter exited without a reply (exit status: 3): no tags")
        .assert(1, "reported an error: order")
        .assert(1, "fit differs in /fits");
    let file = findings(&project);
    assert!(descriptions(&file).contains(&r#"small with /tags changed from ["a","b"] to []"#), "{file:#}");
}

#[test]
fn an_adapter_is_not_given_up_on_however_often_it_crashes() {
    // Crashes on every flipped flag of a seed with many, and differs on one of the last variations.
    let project = project("");
    let input: Value = (0..40).map(|n| (format!("flag{n}"), json!(false))).collect();
    project.write("seeds.json", vector_file("flags", &[("1", input, json!({"a": 1}))]));
    project.write("baseline.sh", shell_adapter(r#"reply '{"a":1}'"#));
    let other = r#"case $input in *true*) exit 1;; *'"flag7"'*) reply '{"a":1}';; *) reply '{"a":2}';; esac"#;
    project.write("other.sh", shell_adapter(other));
    explore(&project, &["--tries", "80"]).assert(1, "1 with /flag7 dropped").assert(1, "41 findings");
}

#[test]
fn a_line_after_the_last_reply_is_noticed() {
    let project = project("");
    project.write("other.sh", project.read("baseline.sh") + "echo goodbye\n");
    for bound in [["--tries", "20"], ["--seconds", "0.5"]] {
        explore(&project, &bound).assert(1, "wrote a line after its last reply: goodbye");
    }
}

/// Seeds whose input is a bare string, for adapters that accept it unless it matches one of `refused`.
fn texts(seeds: &[&str], refused: [&str; 2]) -> Project {
    let vector = |text| json!({"id": text, "operation": "parse", "input": text, "expected": {"ok": true}});
    let adapter = |refused| {
        shell_adapter(&format!(
            r#"case $input in {refused}) reply '{{"ok":false}}';; *) reply '{{"ok":true}}';; esac"#
        ))
    };
    let file = json!({"layout": "vecrun", "vectors": seeds.iter().map(vector).collect::<Vec<_>>()});
    (Project::new().with("seeds.json", file.to_string()))
        .with("baseline.sh", adapter(refused[0]))
        .with("other.sh", adapter(refused[1]))
}

fn inputs(file: &Value) -> Vec<&str> {
    let mut inputs: Vec<_> =
        file["vectors"].as_array().unwrap().iter().map(|vector| vector["input"].as_str().unwrap()).collect();
    inputs.sort_unstable();
    inputs
}

#[test]
fn new_characters_and_the_empty_string_are_tried_and_texts_are_shrunk() {
    let project = texts(&["key=value; other=12"], ["never", r#"'""'|*'\u001f'*|*😀*"#]);
    explore(&project, &["--tries", "3000"]).assert(1, "3000 inputs");
    assert_eq!(inputs(&findings(&project)), ["", "\u{1f}", "😀"]);
}

#[test]
fn a_limit_inside_a_text_is_found_by_bisection() {
    let from = |last| format!("*=74[{last}-9]';'*|*=7[5-9][0-9]';'*|*=[89][0-9][0-9]';'*");
    let project = texts(&["age=120;"], [&from(4), &from(3)]);
    explore(&project, &["--tries", "1500"]).assert(1, "1 finding");
    assert_eq!(inputs(&findings(&project)), ["=743;"]);
}

#[test]
fn a_range_of_characters_is_followed_to_its_end() {
    // The seed has only a digit there, so `a` and then `f` must be seen to be accepted first.
    let project = texts(&["id=1;"], ["*=[!0-9a-f]*", "*=[!0-9a-g]*"]);
    explore(&project, &["--tries", "400"]).assert(1, "1 finding");
    assert_eq!(inputs(&findings(&project)), ["=g"]);
}

#[test]
fn hex_strings_are_edited_as_bytes() {
    let project = texts(&["c3a1b2c3"], ["never", r#"'"ff'*"#]);
    explore(&project, &["--tries", "300"]).assert(1, "1 finding");
    assert_eq!(inputs(&findings(&project)), ["ff"]);
}

#[test]
fn a_dropped_member_does_not_hide_a_bug_below_it() {
    let seeds = [
        ("bare", json!({"given": {"a": true}, "query": true}), json!({"x": 1})),
        ("list", json!({"given": {"items": [1, 2]}, "query": false}), json!({"x": 1})),
    ];
    let other = r#"case $input in *'[2,1]'*|'{"query":true}') reply '{"x":2}';; *) reply '{"x":1}';; esac"#;
    let project = (Project::new().with("seeds.json", vector_file("search", &seeds)))
        .with("baseline.sh", shell_adapter(r#"reply '{"x":1}'"#))
        .with("other.sh", shell_adapter(other));
    explore(&project, &["--tries", "300"])
        .assert(1, "bare with /given dropped")
        .assert(1, "list with /given/items changed from [1,2] to [2,1]");
}

#[test]
fn of_three_the_one_that_stands_alone_is_named() {
    let project = project(OFF_BY_ONE);
    project.write("third.sh", project.read("baseline.sh"));
    // Where the baseline stands alone, the others' answer is expected.
    for order in [["baseline.sh", "third.sh", "other.sh"], ["other.sh", "baseline.sh", "third.sh"]] {
        let commands = order.map(|script| format!("--impl-cmd=sh {script}"));
        let options = ["explore", "seeds.json", "--tries=200", "--timeout=60", "--out=found.json", "--force"];
        project
            .vecrun(&[&options[..], &commands.each_ref().map(String::as_str)].concat())
            .assert(1, "fit differs in /fits: `sh other.sh` stands alone");
        findings(&project);
    }
}

#[test]
fn accepted_findings_do_not_come_back_but_new_ones_do() {
    let config = "paths = ['vectors']\n[implementations.baseline]\ncommand = 'sh baseline.sh'\ntimeout = 60\n\
                  [implementations.other]\ncommand = 'sh other.sh'\nknown_failures = ['known.toml']";
    let project = project(OFF_BY_ONE).with("runner.toml", config).with("known.toml", "");
    project.write("vectors/seeds.json", project.read("seeds.json"));
    let explore =
        |options: &[&str]| project.vecrun(&[&["explore", "--tries=400", "--timeout=60"], options].concat());
    explore(&["--out", "vectors/found.json"]).assert(1, "2 findings");
    project.vecrun(&["accept", "--impl", "other", "--reason", "Off by one."]).assert(0, "");
    project.vecrun(&["run"]).assert(0, "");
    explore(&[]).assert(0, "2 accepted findings met again");
    explore(&["--seed", "9"]).assert(0, " 0 findings");
    let bug = r#"case $input in *'"strict":true'*) fits=null;; esac"#;
    project.write("other.sh", shell_adapter(&format!("{FITS}\n{OFF_BY_ONE}\n{bug}\n{REPLY}")));
    explore(&[]).assert(1, "/strict changed from false to true").assert(1, " 1 finding in");
}

#[test]
fn findings_are_judged_by_the_rules_of_their_seeds() {
    let layout = "[layouts.own]\nhas = ['/rows']\n[[layouts.own.sections]]\ncases = '/rows/*'\noperation = 'fit'\n\
                  input = ['limit', 'size']\nexpected = ['fits', 'code']\nrules = [{ at = '/code', rule = 'hex' }]";
    let adapter = |deviation: &str, code: &str| {
        shell_adapter(&format!(r#"{FITS}; {deviation}; reply "{{\"fits\":$fits,\"code\":\"{code}\"}}""#))
    };
    let project = (Project::new().with("runner.toml", layout))
        .with("seeds.json", r#"{"rows": [{"limit": 9, "size": 1, "fits": true, "code": "ab"}]}"#)
        .with("baseline.sh", adapter(":", "ab"))
        .with("other.sh", adapter(OFF_BY_ONE, "AB"));
    explore(&project, &["--tries", "100"]).assert(1, "fit differs in /fits\n");
    let mended =
        Project::new().with("found.json", project.read("found.json")).with("adapter.sh", adapter(":", "AB"));
    mended.vecrun(&["run", "found.json", "--impl-cmd", "sh adapter.sh"]).assert(0, "");
}

#[test]
fn running_out_of_inputs_is_said() {
    let project = project("").with("seeds.json", vector_file("flag", &[("1", json!(true), json!({"a": 1}))]));
    let adapter = shell_adapter(r#"reply '{"a":1}'"#);
    let project = project.with("baseline.sh", &adapter).with("other.sh", &adapter);
    explore(&project, &["--tries", "100"]).assert(0, "stopped early").assert(0, "1 input from 1 seed");
}

#[test]
fn a_hang_ends_with_the_time_allowed() {
    let project = project(r#"case $size in 7|900) ;; *) sleep 1000;; esac"#);
    explore(&project, &["--seconds", "2", "--timeout", "1000"]).assert(0, " 0 findings");
}

#[test]
fn an_input_that_hangs_the_baseline_is_dropped_after_its_configured_timeout() {
    let hang_once = "case $size in 7|900) ;; *) mkdir hung 2>/dev/null && sleep 1000;; esac";
    let config = "[implementations.baseline]\ncommand = 'sh baseline.sh'\ntimeout = 5.5\n\
                  [implementations.other]\ncommand = 'sh other.sh'\ntimeout = 60";
    let project = project("").with("baseline.sh", shell_adapter(&format!("{FITS}\n{hang_once}\n{REPLY}")));
    (project.with("runner.toml", config).vecrun(&["explore", "seeds.json", "--tries", "100"]))
        .assert(0, "`baseline` crashed or timed out on 1 input")
        .assert(0, "after 5.5s")
        .assert(0, "100 inputs");
}

#[test]
fn findings_of_any_layout_run_without_configuration() {
    let layout = "[layouts.own]\nhas = ['/rows']\n[[layouts.own.sections]]\ncases = '/rows/*'\noperation_from = '0'\n\
                  input = [{ from = '1', as = 'limit' }, { from = '2', as = 'size' }]\nexpected = [{ from = '3', as = 'fits' }]";
    let project = project(OFF_BY_ONE).with("runner.toml", layout);
    project.write("seeds.json", r#"{"rows": [["fit", 100, 7, true], ["other-fit", 5, 9, false]]}"#);
    explore(&project, &["--tries", "200"]).assert(1, "other-fit differs in /fits");
    assert_eq!(findings(&project)["layout"], "vecrun");
}

#[test]
fn wrong_use_is_refused() {
    let project = project("");
    let run = |options: &[&str]| project.vecrun(&[&["explore", "seeds.json"], options].concat());
    run(&[]).assert(2, "choose one implementation");
    run(&["--impl-cmd", "sh other.sh", "--out", "./seeds.json"]).assert(2, "is an input");
    run(&["--impl-cmd", "sh other.sh"])
        .assert(1, "`reference` does not offer `fit`")
        .assert(1, "nothing was compared");
    run(&["--impl-cmd", "sh baseline.sh", "--impl-cmd", "exit 1"]).assert(1, "nothing was compared");
}

#[cfg(feature = "nps")]
#[test]
fn live_scenarios_are_never_seeds() {
    let scenarios = common::repository("vectors/node-l2/tls.json");
    let project = Project::new();
    project
        .vecrun(&["explore", scenarios.to_str().unwrap(), "--impl-cmd", "touch started"])
        .assert(1, "0 seeds");
    assert!(!project.path("started").exists());
}

#[cfg(feature = "meshline")]
#[test]
fn a_random_signature_differs_only_where_the_baseline_s_verifies_and_it_does_not() {
    let vectors = common::repository("vectors/meshline/push.json");
    let text = std::fs::read_to_string(&vectors).unwrap();
    let first = &serde_json::from_str::<Value>(&text).unwrap()["notifications"][0];
    let valid = first["object"]["relay_signature"].as_str().unwrap();
    let filter = format!("::notifications::{}", first["name"].as_str().unwrap());
    for (baseline, status) in [(valid, 1), ("unverifiable", 0)] {
        let signer =
            |signature: &str| shell_adapter(&format!(r#"reply '{{"relay_signature":"{signature}"}}'"#));
        let project = project("").with("seeds.json", &text).with("baseline.sh", signer(baseline));
        project.write("other.sh", signer("wrong"));
        explore(&project, &["--filter", &filter, "--tries", "20", "--random-signatures"])
            .assert(status, "20 inputs");
    }
}
