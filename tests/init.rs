//! `vecrun init`. `.ci/init-check` runs the adapters that it writes, which need other toolchains.
#![cfg(feature = "cli")]

mod common;

use common::Project;

const ADAPTERS: [(&str, &str); 5] = [
    ("python", "adapter.py"),
    ("javascript", "adapter.mjs"),
    ("rust", "adapter/src/main.rs"),
    ("go", "adapter/main.go"),
    ("java", "Adapter.java"),
];

#[test]
fn a_new_project_has_vectors_and_an_implementation() {
    for (language, adapter) in ADAPTERS {
        let project = Project::new();
        project.vecrun(&["init", "--language", language]).assert(0, "    vecrun run\n");
        assert!(project.read(adapter).contains("parse-port"));
        project.vecrun(&["requests"]).assert(0, r#""operation":"parse-port","input":{"text":"8080"}"#);
        project.vecrun(&["run", "--impl", "other"]).assert(2, &format!("known: {language}"));
    }
}

#[test]
fn the_folder_is_made_and_named_in_the_advice() {
    let project = Project::new();
    project.vecrun(&["init", "my sdk/conformance"]).assert(0, "cd 'my sdk/conformance' && vecrun run");
    project.vecrun(&["list", "--config", "my sdk/conformance/runner.toml"]).assert(0, "accepts-a-port");
}

#[test]
fn an_existing_project_gets_only_the_adapter_and_the_lines_to_add() {
    let project = Project::new().with("runner.toml", "# mine\n");
    let finished = project.vecrun(&["init", "--language", "javascript"]);
    finished.assert(0, "[implementations.javascript]\ncommand = \"node adapter.mjs\"\n");
    assert_eq!(project.read("runner.toml"), "# mine\n");
    assert!(project.path("adapter.mjs").exists());
    assert!(!project.path("vectors").exists());
}

#[test]
fn nothing_is_written_if_one_file_is_in_the_way() {
    for taken in ["adapter.py", "vectors/parse-port.json"] {
        let project = Project::new().with(taken, "mine");
        project.vecrun(&["init"]).assert(2, "already exists, so nothing was written");
        assert_eq!(project.read(taken), "mine");
        assert!(!project.path("runner.toml").exists());
    }
}

#[cfg(unix)]
#[test]
fn a_dangling_link_is_not_written_through() {
    let project = Project::new();
    std::os::unix::fs::symlink("elsewhere", project.path("adapter.py")).unwrap();
    project.vecrun(&["init"]).assert(2, "adapter.py already exists");
    assert!(!project.path("elsewhere").exists());
}

#[test]
fn a_file_is_no_folder() {
    Project::new().with("taken", "").vecrun(&["init", "taken"]).assert(1, "cannot write taken");
}

#[test]
fn a_failure_leaves_nothing_half_written() {
    let project = Project::new().with("adapter", "a file where a folder must go");
    project.vecrun(&["init", "--language", "rust"]).assert(1, "nothing was written");
    assert_eq!(std::fs::read_dir(project.path("")).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn the_example_vectors_compare_exactly() {
    let project = Project::new();
    project.vecrun(&["init"]);
    project.write("more.sh", common::shell_adapter(r#"reply '{"port": 8080, "more": 1}'"#));
    project.run(&["--impl-cmd", "sh more.sh"]).assert("accepts-a-port", "fail", "");
}

/// A project made from a suite of these files.
fn from(files: &[(&str, &str)]) -> Project {
    let project = Project::new();
    files.iter().for_each(|(name, content)| project.write(&format!("suite/{name}"), content));
    project.vecrun(&["init", "--from", "suite"]).assert(0, "    vecrun run\n");
    project
}

/// Each request's operation and input, of a project with nothing left to decide.
#[track_caller]
fn requests(project: &Project) -> Vec<String> {
    let finished = project.vecrun(&["requests"]);
    let lines = finished.assert(0, "").stdout.lines();
    lines
        .map(|line| {
            line.split_once(r#""operation":"#).unwrap().1.replacen(r#","input":"#, " ", 1).replace('"', "")
        })
        .map(|line| line[..line.len() - 1].to_owned())
        .collect()
}

#[test]
fn a_known_suite_needs_no_layout_and_gets_a_stub_with_a_real_case() {
    let project = from(&[(
        "a.json",
        r#"{"name": "add", "vectors": [{"id": "a", "input": [1, 2], "expected": {"sum": 3}}]}"#,
    )]);
    assert!(!project.read("runner.toml").contains("[layouts"));
    assert_eq!(requests(&project), ["add [1,2]"]);
    let adapter = project.read("adapter.py");
    assert!(adapter.contains("# input:  [1,2]\n    # answer: {\"sum\":3}\n"), "{adapter}");
    assert!(adapter.contains("\"add\": run_add,") && !adapter.contains("parse_port"));
    assert!(!project.path("vectors").exists());
}

#[test]
fn a_field_that_is_not_plain_is_an_error_until_it_is_placed() {
    let case = |name| {
        format!(r#"{{"name": "{name}", "comment": "c", "input": "{name}", "digest": "ff", "expected": 1}}"#)
    };
    let file = format!(r#"{{"description": "d", "seed": 7, "tests": [{}, {}]}}"#, case("a"), case("b"));
    let project = from(&[("hash.json", &file)]);
    let listed = project.vecrun(&["list"]).stdout;
    assert!(listed.contains("suite/hash.json::tests::a\n") && listed.contains("::b\n"), "{listed}");
    project.vecrun(&["lint"]).assert(1, "unclaimed field `digest`").assert(1, "`seed`");

    let config = project.read("runner.toml");
    assert!(config.contains("\n# \"/seed\",  # 7\n# \"digest\",  # \"ff\"\n"), "{config}");
    let placed =
        config.replace("input = [", "input = ['/seed',").replace("expected = [", "expected = ['digest',");
    project.write("runner.toml", placed);
    assert_eq!(requests(&project), ["hash {seed:7,input:a}", "hash {seed:7,input:b}"]);
}

#[test]
fn a_name_that_may_be_the_answer_is_not_taken_for_a_label() {
    let project = from(&[(
        "a.json",
        r#"[{"input": "x/a", "name": "a", "comment": "b"}, {"input": "x/b", "name": "b", "comment": "c"}]"#,
    )]);
    let config = project.read("runner.toml");
    assert!(config.contains("\n# \"name\",") && config.contains("\n# \"comment\","), "{config}");
}

#[test]
fn what_may_be_an_answer_is_left_undecided() {
    let alone = |text| vec![("a.json", text)];
    let folders = vec![
        ("a/in.txt", "a=1"),
        ("a/in.json", "1"),
        ("a/out.txt", "x"),
        ("b/in.txt", "b=2"),
        ("b/in.json", "2"),
        ("b/out.txt", "y"),
    ];
    for (files, field) in [
        (alone(r#"[{"input": "1", "input_error": "no letter", "output": ""}]"#), "input_error"),
        (alone(r#"[{"text": "1", "valid_input": true, "output": ""}]"#), "valid_input"),
        (alone(r#"[{"input": "npm/foo", "name": "foo", "valid": true}]"#), "name"),
        (alone(r#"[{"input": "a=1 # the first", "comment": "the first", "output": 1}]"#), "comment"),
        (
            alone(
                r#"[{"in": 1, "count": 1, "out": 0}, {"in": 2, "count": 2, "out": 0}, {"in": 3, "count": 3, "out": 0}]"#,
            ),
            "count",
        ),
        (alone(r#"[{"input": "1", "expected": null, "expected_message": "No digits"}]"#), "expected_message"),
        (vec![("valid/a.json", r#"[{"input": "a", "canonical": "A"}]"#)], "canonical"),
        (folders, "in-json"),
    ] {
        let project = from(&files);
        let config = project.read("runner.toml");
        assert!(config.contains(&format!("\n# \"{field}\",")), "{config}");
        project.vecrun(&["lint"]).assert(1, &format!("unclaimed field `{field}`"));
    }
}

#[test]
fn many_lists_of_one_kind_are_one_section() {
    let lists = ["a", "b", "c", "d", "e"].map(|key| format!(r#""{key}": [{{"in": "{key}", "out": 1}}]"#));
    let project = from(&[("p.json", &format!("{{{}}}", lists.join(",")))]);
    assert_eq!(requests(&project), ["a", "b", "c", "d", "e"].map(|key| format!("p {{in:{key}}}")));
    assert!(project.read("runner.toml").contains(r#"{ key = "..""#));
}

#[test]
fn source_code_among_cases_is_not_passed_over() {
    let files = [
        ("p/valid/a.txt", "a"),
        ("p/invalid/b.txt", "b"),
        ("p/invalid/c.js", "c"),
        ("p/invalid/d.js", "d"),
        ("p/invalid/generate.py", "e"),
        ("p/invalid/README.md", "f"),
    ];
    let project = from(&files);
    assert_eq!(requests(&project), ["b", "c", "d", "a"].map(|text| format!("p {{input:{text}}}")));
    project.write("suite/p/valid/e.md", "e");
    project.write("suite/p/valid/f.md", "f");
    project.vecrun(&["lint"]).assert(1, "e.md:1:1: nothing reads this file").assert(1, "2 findings");
}

#[test]
fn the_usual_shapes_are_drafted() {
    type Files = &'static [(&'static str, &'static str)];
    let shapes: &[(Files, &[&str])] = &[
        (&[("p.json", r#"{"a": {"in": 1, "out": 2}, "b": {"in": 3, "out": 4}}"#)], &["p {in:1}", "p {in:3}"]),
        (
            &[("p.json", r#"[{"given": 1, "cases": ["note", {"args": 2, "result": 3}]}]"#)],
            &["p {given:1,args:2}"],
        ),
        (&[("p.json", r#"{"valid": ["a"], "invalid": ["b"]}"#)], &["p {input:a}", "p {input:b}"]),
        (
            &[("p.json", r#"{"encode": [{"in": 1, "out": 2}], "decode": [{"in": 2, "out": 1}]}"#)],
            &["p-encode {in:1}", "p-decode {in:2}"],
        ),
        (
            &[("neg.json", r#"[{"in": 1, "out": -1}]"#), ("abs.json", r#"[{"in": 1, "out": 1}]"#)],
            &["abs {in:1}", "neg {in:1}"],
        ),
        (&[("p.json", "{\"in\": 1, \"out\": 2}\n{\"in\": 3, \"out\": 4}\n")], &["p {in:1}", "p {in:3}"]),
        (
            &[("p/a.json", r#"{"input": 1, "output": 2}"#), ("p/b.json", r#"{"input": 3, "output": 4}"#)],
            &["p {input:1}", "p {input:3}"],
        ),
        (&[("p/a.in", "x"), ("p/a.out", "y")], &["p {in:x}"]),
        (&[("p/a-input.txt", "x"), ("p/a-expected.txt", "y")], &["p {input:x}"]),
        (
            &[
                ("p/a/input.txt", "x"),
                ("p/a/output.json", "1"),
                ("p/b/input.txt", "y"),
                ("p/b/output.json", "2"),
            ],
            &["p {input:x}", "p {input:y}"],
        ),
        (&[("p/input/a.json", "[ 1 ]"), ("p/output/a.json", "[1]")], &["p {input:[ 1 ]}"]),
        (&[("p/valid/a.ini", "x"), ("p/invalid/a.ini", "y")], &["p {input:y}", "p {input:x}"]),
        (
            &[
                ("p/q.json", r#"[{"id": "a", "in": 1}, {"id": "b", "in": 2}]"#),
                ("p/expected.json", r#"[{"id": "b", "v": 1}, {"id": "a", "v": 2}]"#),
            ],
            &["p {in:1}", "p {in:2}"],
        ),
        #[cfg(feature = "formats")]
        (&[("p.csv", "# note\ninput,valid\n00,true\n")], &["p {input:00}"]),
        #[cfg(feature = "formats")]
        (&[("p.yml", "in: no\nout: 1\n---\nin: 2\nout: 1\n")], &["p {in:no}", "p {in:2}"]),
        #[cfg(feature = "formats")]
        (
            &[("p.txt", "Input = 00\nOutput = ff\n\nInput = 01\nOutput = fe\n")],
            &["p {Input:00}", "p {Input:01}"],
        ),
    ];
    for (files, wanted) in shapes {
        let project = from(files);
        assert_eq!(requests(&project), *wanted, "{}", project.read("runner.toml"));
    }
}

#[test]
fn a_file_without_cases_stays_an_error() {
    let project = from(&[("a.json", r#"[{"in": 1, "out": 2}]"#), ("blob.bin", "\0")]);
    assert!(project.read("runner.toml").contains("#   \"suite/blob.bin\","));
    project.vecrun(&["lint"]).assert(1, "nothing reads this file");

    let project = Project::new().with("suite/blob.bin", "\0");
    project.vecrun(&["init", "--from", "suite"]).assert(1, "found no cases in suite");
    project.vecrun(&["init", "--from", "nowhere"]).assert(2, "no such file or folder");
    assert!(!project.path("runner.toml").exists());
}

#[test]
fn a_suite_may_be_the_project_s_own_folder_or_lie_beside_it() {
    let project = Project::new().with("it's [here]/add.json", r#"[{"in": 1, "out": 2}]"#);
    project
        .vecrun(&["init", "--from", "it's [here]", "--language", "go", "beside"])
        .assert(0, "Found 1 case");
    project.vecrun(&["lint", "--config", "beside/runner.toml"]).assert(0, "");
    project
        .vecrun(&["init", "--from", "it's [here]", "--language", "rust", "it's [here]"])
        .assert(0, "Found 1 case");
    project.write("it's [here]/adapter/target/build.json", "");
    project.vecrun(&["lint", "--config", "it's [here]/runner.toml"]).assert(0, "");
}
