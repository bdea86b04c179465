//! `vecrun fill`.
#![cfg(all(feature = "cli", unix))]

mod common;

use common::{Project, shell_adapter};

/// Answers with the input, so that a case says what it will be filled with.
const ECHO: &str = "sh echo.sh";

fn project() -> Project {
    Project::new().with("echo.sh", shell_adapter(r#"reply "$input""#))
}

/// A project whose files with `cases` have this one section.
fn with_section(section: &str) -> Project {
    let head =
        "[layouts.own]\nhas = ['/cases']\n[[layouts.own.sections]]\noperation = 'echo'\ncases = '/cases/*'";
    project().with("runner.toml", format!("{head}\n{section}"))
}

/// Requires `before` to be filled to `after`, which passes and has nothing missing.
#[track_caller]
fn assert_fills(project: &Project, options: &[&str], before: impl AsRef<[u8]>, after: impl AsRef<[u8]>) {
    project.write("a.json", before);
    for _ in 0..2 {
        project
            .vecrun(&[&["fill", "a.json", "--in-place", "--impl-cmd", ECHO], options].concat())
            .assert(0, "");
        let filled = std::fs::read(project.path("a.json")).unwrap();
        let [filled_text, wanted] = [&filled[..], after.as_ref()].map(String::from_utf8_lossy);
        assert!(filled == after.as_ref(), "wanted\n{wanted}\ngot\n{filled_text}");
    }
    project.vecrun(&["run", "a.json", "--impl-cmd", ECHO]).assert(0, "ok");
}

fn nps(vectors: &str) -> String {
    format!(r#"{{"name": "echo", "vectors": [{vectors}]}}"#)
}

#[test]
fn new_values_follow_the_style_of_the_file() {
    let spread = "{\n\t\"name\": \"echo\",\n\t\"vectors\": [\n\t\t{\n\t\t\t\"id\": \"\\u0031\",\n\t\t\t\"input\": {\n\
                  \t\t\t\t\"z\": 1.50,\n\t\t\t\t\"a\": [1e400, 2]\n\t\t\t}@\n\t\t}\n\t]\n}";
    let expected = ",\n\t\t\t\"expected\": {\n\t\t\t\t\"z\": 1.50,\n\t\t\t\t\"a\": [1e400, 2]\n\t\t\t}";
    let [before, after] = ["", expected].map(|addition| spread.replace('@', addition));
    assert_fills(&project(), &[], &before, &after);
    assert_fills(&project(), &[], before.replace('\n', "\r\n"), after.replace('\n', "\r\n"));
    assert_fills(&project(), &[], format!("\u{feff}{before}"), format!("\u{feff}{after}"));
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let encode = |text| format!("\u{feff}{text}").encode_utf16().flat_map(order).collect::<Vec<_>>();
        assert_fills(&project(), &[], encode(&before), encode(&after));
    }
    for (before, addition) in [
        (r#"{"name":"echo","vectors":[{"id":"1","input":{"a":[1,2]}@}]}"#, r#","expected":{"a":[1,2]}"#),
        (
            r#"{ "name": "echo", "vectors": [{ "id": "1", "input": { "é": 1 }@ }] }"#,
            r#", "expected": { "é": 1 }"#,
        ),
        (
            "{\"name\": \"echo\", \"vectors\": [{\n  \"id\": \"1\",\n  \"input\": {\"a\": 1}@\n}]}",
            ",\n  \"expected\": {\"a\": 1}",
        ),
    ] {
        assert_fills(&project(), &[], before.replace('@', ""), before.replace('@', addition));
    }
}

#[test]
fn an_empty_expectation_is_filled_where_it_stands() {
    let vector = |expected| nps(&format!(r#"{{"expected": {expected}, "id": "1", "input": {{"a": 1}}}}"#));
    assert_fills(&project(), &[], vector("{ }"), vector(r#"{"a": 1}"#));
    assert_fills(
        &with_section("input = 'in'\nexpected = 'out'"),
        &[],
        r#"{"cases": [{"out": {}, "in": 1}, {"out": { }, "in": {}}]}"#,
        r#"{"cases": [{"out": 1, "in": 1}, {"out": { }, "in": {}}]}"#,
    );
}

#[test]
fn what_is_written_changes_only_on_request() {
    let vector = |expected| {
        nps(&format!(r#"{{"id": "1", "input": {{"a": 1, "b": [2, 3], "c": 4}}, "expected": {expected}}}"#))
    };
    let wrong = vector(r#"{"b": [2.0, 9], "a": 1e0}"#);
    let project = project().with("a.json", &wrong);
    project.vecrun(&["fill", "a.json", "--out", "b.json", "--impl-cmd", ECHO]).assert(0, "filled 0 cases");
    assert_eq!(project.read("b.json"), wrong);

    assert_fills(&project, &["--replace"], wrong, vector(r#"{"b": [2.0, 3], "a": 1e0}"#));
    assert_fills(
        &project,
        &["--complete"],
        vector(r#"{"c": 4.0}"#),
        vector(r#"{"c": 4.0, "a": 1, "b": [2, 3]}"#),
    );
    let whole = vector(r#"{"a": 1, "b": [2, 3], "c": 4}"#);
    for stale in [r#"{"x": 0, "y": 0}"#, r#"{"x": 0, "y": 0, "a": 1, "z": 0}"#, r#"{"a": 1, "x": 0, "b": 2}"#]
    {
        assert_fills(&project, &["--replace"], vector(stale), &whole);
    }
}

#[test]
fn fields_are_written_as_the_layout_reads_them() {
    let project = with_section(
        "input = 'in'\nstrip_prefix = 'expected_'\nexpected = ['expected_a', { from = 'deep/er', as = 'b/c' }, \
         { from = 'word', map = { yes = true } }, { from = 'list', any_of = true }, { from = 'error', present = true }, \
         { from = 'pick', lookup = '/table/*' }, { from = 'each/*', as = 'many/*' }, 'absent']",
    );
    let case = |rest| {
        format!(
            r#"{{"table": [5, 6], "cases": [{{"in": {{"a": 1, "b": {{"c": 2}}, "word": true, "list": [3], "error": true, "pick": 6, "many": [7, 8]}}{rest}}}]}}"#
        )
    };
    let filled = r#", "expected_a": 1, "deep": {"er": 2}, "word": "yes", "list": [[3]], "error": true, "pick": 1, "each": [7, 8]"#;
    assert_fills(&project, &[], case(""), case(filled));
}

#[test]
fn steps_and_positional_cases_are_filled() {
    let steps =
        with_section("input = ['steps/*/x']\nexpected = [{ from = 'steps/*/want', as = 'steps/*/x' }]");
    assert_fills(
        &steps,
        &[],
        r#"{"cases": [{"steps": [{"x": 1}, {"want": 2, "x": 2}, {"x": null}]}]}"#,
        r#"{"cases": [{"steps": [{"x": 1, "want": 1}, {"want": 2, "x": 2}, {"x": null, "want": null}]}]}"#,
    );
    let positional =
        with_section("input = '0'\nexpected = [{ from = '2', as = 'b' }, { from = '1', as = 'a' }]");
    assert_fills(
        &positional,
        &[],
        r#"{"cases": [[{"a": 1, "b": 2}]]}"#,
        r#"{"cases": [[{"a": 1, "b": 2}, 1, 2]]}"#,
    );
}

#[test]
fn a_value_that_is_input_to_another_case_is_filled_first() {
    let project = with_section("references = ['a']\ninput = ['a']\nexpected = [{ from = 'b', as = 'a' }]");
    assert_fills(
        &project,
        &[],
        r#"{"cases": [{"a_ref": "/cases/1/b"}, {"a_ref": "/cases/2/b"}, {"a": 7}]}"#,
        r#"{"cases": [{"a_ref": "/cases/1/b", "b": 7}, {"a_ref": "/cases/2/b", "b": 7}, {"a": 7, "b": 7}]}"#,
    );
}

#[test]
fn a_field_that_most_cases_leave_out_of_a_subset_is_not_missing() {
    let project = with_section("input = 'in'\nexpected = ['a', 'b']\ncompare = 'subset'");
    let file = |cases: [&str; 3]| {
        let cases = cases.map(|expected| format!(r#"{{"in": {{"a": 1, "b": 2}}{expected}}}"#));
        format!(r#"{{"cases": [{}]}}"#, cases.join(", "))
    };
    let (one, both) = (r#", "a": 1"#, r#", "a": 1, "b": 2"#);
    assert_fills(&project, &[], file([one, one, ""]), file([one, one, both]));
    assert_fills(&project, &[], file([one, both, both]), file([both; 3]));
    assert_fills(&project, &["--complete"], file([one; 3]), file([both; 3]));
}

#[test]
fn a_fault_writes_nothing() {
    let good = r#"{"in": {"a": 1}}"#;
    let project = with_section("input = 'in'\nexpected = ['a', 'b']")
        .with("picky.sh", shell_adapter(r#"case $input in *9*) exit 1;; *) reply "$input";; esac"#));
    for (bad, complaint) in [
        (r#"{"in": {"a": 9}}"#, "a.json:2:1: no answer: the adapter exited"),
        (r#"{"in": {"a": 2}, "c": 1}"#, "a.json:2:18: unclaimed field `c`"),
        (r#"{"in": {"a": 2, "b": 3}, "b": 4}"#, "`/b` is 3 in the answer; `--replace`"),
        (r#"{"in": {"a": 2, "c": 3}}"#, "the case would fail, as `/c` is 3"),
        (r#"{"in": {}}"#, "the answer holds none of the values"),
    ] {
        let file = format!("{{\"cases\": [{good},\n{bad}]}}");
        project.write("a.json", &file);
        for destination in ["--in-place", "--out=b.json"] {
            project
                .vecrun(&["fill", "a.json", destination, "--impl-cmd", "sh picky.sh"])
                .assert(1, complaint);
        }
        assert_eq!(project.read("a.json"), file);
        assert!(!project.path("b.json").exists());
    }
    project.vecrun(&["fill", "a.json", "--out", "b.json"]).assert(1, "`reference` does not offer `echo`");
    project.vecrun(&["fill", "a.json", "--out", "./a.json"]).assert(2, "is an input");
}

/// Takes the expectations out of random files in random styles, and requires the same bytes back.
#[test]
fn filling_restores_what_was_deleted() {
    use serde::Serialize;
    use serde_json::{Value, json, ser::PrettyFormatter};

    fn random(rng: &mut fastrand::Rng, depth: u8) -> Value {
        match rng.u8(..if depth == 0 { 4 } else { 6 }) {
            0 => [Value::Null, json!(true), json!(0.5)][rng.usize(..3)].clone(),
            1 => json!(rng.i64(..)),
            2 | 3 => json!(["", "é🦀", "\"}],\\", "\n\u{1}"][rng.usize(..4)]),
            4 => (0..rng.u8(..3)).map(|_| random(rng, depth - 1)).collect(),
            _ => (0..rng.u8(..3)).map(|_| (format!("k/{}", rng.u8(..9)), random(rng, depth - 1))).collect(),
        }
    }

    // Members are written in the order of their names, so the expectation comes last.
    let project = with_section("input = 'in'\nexpected = 'out'");
    for seed in 0..40 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let inputs: Vec<_> = (0..20).map(|_| random(rng, 3)).collect();
        let indent = [None, Some(" "), Some("    "), Some("\t")][rng.usize(..4)];
        let newline = ["\n", "\r\n"][rng.usize(..2)];
        let [before, after] = [0.6, 0.0].map(|share_deleted| {
            let case = |input| {
                if rng.f64() < share_deleted {
                    json!({"in": input})
                } else {
                    json!({"in": input, "out": input})
                }
            };
            let file = json!({"cases": inputs.iter().map(case).collect::<Value>()});
            let Some(indent) = indent else { return file.to_string() };
            let formatter = PrettyFormatter::with_indent(indent.as_bytes());
            let mut serializer = serde_json::Serializer::with_formatter(Vec::new(), formatter);
            file.serialize(&mut serializer).unwrap();
            String::from_utf8(serializer.into_inner()).unwrap().replace('\n', newline)
        });
        assert_fills(&project, &[], before, after);
    }
}

/// Meshline's layout has cases that share fields, and signatures that are both input and expectation.
#[cfg(feature = "meshline")]
#[test]
fn our_meshline_vectors_come_back() {
    use serde_json::Value;

    fn strip(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(strip),
            Value::Object(members) => {
                members.retain(|name, _| !name.starts_with("expected") && !name.ends_with("signing_input"));
                members
                    .iter_mut()
                    .filter(|(name, _)| *name != "object")
                    .for_each(|(_, member)| strip(member));
            }
            _ => {}
        }
    }

    fn holds(filled: &Value, original: &Value) -> bool {
        match original {
            Value::Array(items) => items.iter().enumerate().all(|(at, item)| holds(&filled[at], item)),
            Value::Object(members) => members.iter().all(|(name, member)| holds(&filled[name], member)),
            _ => filled == original,
        }
    }

    let text = std::fs::read_to_string(common::repository("vectors/meshline/push.json")).unwrap();
    let project = Project::new().with("a.json", &text);
    project.vecrun(&["fill", "a.json", "--out", "b.json"]).assert(0, "filled 0 cases");
    assert_eq!(project.read("b.json"), text);

    // These sections need no number to keep its spelling, which `Value` would lose.
    let mut original: Value = serde_json::from_str(&text).unwrap();
    let kept =
        ["keys", "device_certificates", "notifications", "deduplication", "device_status", "gateway_state"];
    original
        .as_object_mut()
        .unwrap()
        .retain(|name, value| !value.is_array() || kept.contains(&name.as_str()));
    let mut stripped = original.clone();
    strip(&mut stripped);
    stripped["keys"].as_object_mut().unwrap().remove("relay_id");
    for signature in ["device_signature", "account_signature"] {
        stripped["device_certificates"][0]["object"].as_object_mut().unwrap().remove(signature).unwrap();
    }
    project.write("a.json", stripped.to_string());
    project.vecrun(&["fill", "a.json", "--out", "b.json", "--force"]).assert(0, "filled");
    assert!(holds(&serde_json::from_str(&project.read("b.json")).unwrap(), &original));
    project.vecrun(&["run", "b.json"]).assert(0, "ok");
}

#[cfg(feature = "nps")]
#[test]
fn a_case_with_a_misspelt_input_is_not_filled() {
    let before = r#"{"name": "ncp-native-server-handshake", "vectors": [{"id": "1", "input": {"transport": {
"first_frame_encryptd": true}}}]}"#;
    let project = project().with("a.json", before);
    project
        .vecrun(&["fill", "a.json", "--in-place", "--impl-cmd", ECHO])
        .assert(1, "a.json:2:1: `ncp-native-server-handshake` does not read `first_frame_encryptd`");
    assert_eq!(project.read("a.json"), before);
}

#[test]
fn a_default_changes_only_on_request_and_an_accepted_answer_never() {
    let project = with_section(
        "input = 'in'\nexpected = [{ from = 'must_fail', as = 'failed', default = false }]\n\
         also_accept = [[{ from = 'can_fail', as = 'failed', present = true }]]",
    );
    let file = r#"{"cases": [{"in": {"failed": false}}, {"in": {"failed": true}, "can_fail": true}, {"in": {"failed": true}@}]}"#;
    let [before, after] = ["", r#", "must_fail": true"#].map(|addition| file.replace('@', addition));
    project.write("a.json", &before);
    project.vecrun(&["fill", "a.json", "--in-place", "--impl-cmd", ECHO]).assert(0, "nothing is missing");
    assert_fills(&project, &["--replace"], before, after);
}

#[test]
fn an_expectation_that_is_the_rest_of_the_case_is_refused() {
    let project =
        with_section("input = 'in'\nexpected = '.'").with("a.json", r#"{"cases": [{"in": {"a": 1}}]}"#);
    project
        .vecrun(&["fill", "a.json", "--in-place", "--impl-cmd", ECHO])
        .assert(1, "list the expected fields");
}

#[test]
fn one_answer_is_written_as_one_value_and_tied_lists_change_together() {
    let file = |case: &str| format!(r#"{{"cases": [{{"in": {{"a": [1], "b": 2}}{case}}}]}}"#);
    let lists = |how: &str| {
        format!("{{from = 'as', as = 'a', {how} = true}}, {{from = 'bs', as = 'b', {how} = true}}")
    };
    for how in ["any_of", "tied"] {
        for fields in [format!("'a', 'b', {}", lists(how)), format!("{}, 'a', 'b'", lists(how))] {
            let project = with_section(&format!("input = 'in'\nexpected = [{fields}]"));
            assert_fills(&project, &[], file(""), file(r#", "a": [1], "b": 2"#));
            let listed = file(r#", "as": [[0], [1]], "bs": [0, 2]"#);
            assert_fills(&project, &[], &listed, &listed);
            assert_fills(&project, &["--replace"], &listed, &listed);
        }
    }
    let project = with_section(&format!("input = 'in'\nexpected = [{}]", lists("tied")));
    let filled = file(r#", "as": [[1]], "bs": [2]"#);
    assert_fills(&project, &[], file(""), &filled);
    assert_fills(&project, &["--replace"], file(r#", "as": [[0], [1]], "bs": [0, 3]"#), &filled);
}

#[test]
fn replace_keeps_what_the_rules_accept() {
    let project = with_section(
        "input = 'in'\nexpected = 'out'\nrules = [{at = '/h', rule = 'hex'}, {at = '/*', rule = 'any_order'}]",
    );
    let file = |out: &str| {
        format!(r#"{{"cases": [{{"in": {{"h": "ab", "l": [1, 2], "m": [1, 2, 3]}}, "out": {out}}}]}}"#)
    };
    assert_fills(
        &project,
        &["--replace"],
        file(r#"{"h": "AB", "l": [2, 1], "m": [3, 0, 1]}"#),
        file(r#"{"h": "AB", "l": [2, 1], "m": [1, 2, 3]}"#),
    );
}

#[test]
fn a_large_file_is_filled_in_batches_and_one_fault_writes_nothing() {
    let file = |case: &dyn Fn(usize) -> String| nps(&(0..2500).map(case).collect::<Vec<_>>().join(",\n"));
    let whole = |n: usize| format!(r#"{{"id": "{n}", "input": [{n}], "expected": [{n}]}}"#);
    let lacking =
        |n: usize| if n % 100 == 23 { format!(r#"{{"id": "{n}", "input": [{n}]}}"#) } else { whole(n) };
    let project = project();
    assert_fills(&project, &[], file(&lacking), file(&whole));
    let faulty = file(&|n| if n == 2499 { r#"{"id": "x"}"#.to_owned() } else { lacking(n) });
    project.write("a.json", &faulty);
    project.vecrun(&["fill", "a.json", "--in-place", "--impl-cmd", ECHO]).assert(1, "nothing was written");
    assert_eq!(project.read("a.json"), faulty);
}

#[test]
fn a_file_that_changed_meanwhile_or_is_read_only_is_left_and_so_are_the_others() {
    let (lacking, edited) = (nps(r#"{"id": "a", "input": 1}"#), nps(r#"{"id": "b", "input": 1}"#));
    let project = project().with("a.json", &lacking).with("b.json", &lacking).with("edited", &edited);
    let fill = |adapter| project.vecrun(&["fill", "a.json", "b.json", "--in-place", "--impl-cmd", adapter]);
    fill("cp edited a.json; sh echo.sh").assert(1, "a.json was changed").assert(1, "nothing was written");
    assert_eq!([project.read("a.json"), project.read("b.json")], [edited.clone(), lacking.clone()]);

    let mut permissions = std::fs::metadata(project.path("b.json")).unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(project.path("b.json"), permissions).unwrap();
    fill(ECHO).assert(1, "b.json is read-only");
    assert_eq!([project.read("a.json"), project.read("b.json")], [edited, lacking]);
}
