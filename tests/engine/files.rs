//! Files as people save them, broken files, and files past the limits.

use std::os::unix::fs::symlink;

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::{
    ECHO,
    common::{Project, Report, utf16, vector_file},
    echo_project, numbered,
};

fn run(file: impl AsRef<[u8]>) -> Report {
    echo_project().with("v.json", file).run(&ECHO)
}

/// A file with a good case on either side of `case`, which is on line 3.
fn around(case: &str) -> Report {
    let good = |id| json!({"id": id, "input": 1, "expected": 1});
    let report = run(format!(
        "{{\"name\": \"echo\", \"vectors\": [\n{},\n{case},\n{}]}}",
        good("first"),
        good("last")
    ));
    assert_eq!(report.statuses(), ["pass", "error", "pass"], "{:#}", report.json);
    report
}

fn saved_forms(text: &str) -> [Vec<u8>; 4] {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    [
        text.into(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into(),
    ]
}

#[test]
fn marks_line_endings_and_utf_16_change_nothing() {
    let vectors = vector_file("echo", &[("é", json!("通知😀"), json!("通知😀"))]);
    let project = echo_project().with("v.json", &vectors);
    let answers = project.vecrun(&["requests"]).stdout.replace("\"input\"", "\"output\"");
    let config = "paths = ['v.json']\n[implementations.a]\nanswers = 'a.jsonl'\n";
    let forms = saved_forms(&vectors).into_iter().zip(saved_forms(&answers)).zip(saved_forms(config));
    for ((vectors, answers), config) in forms {
        project.write("v.json", vectors);
        project.write("a.jsonl", answers);
        project.write("runner.toml", config);
        let report = project.run(&[]);
        assert_eq!(report.assert("v.json::é", "pass", "").case("é")["location"]["line"], 4);
    }
}

#[test]
fn a_broken_file_is_one_error_and_the_others_run() {
    let broken: [(&[u8], &str); 8] = [
        (b"", "the file is empty"),
        (b"{\"a\": [1,]}", "remove the comma"),
        (b"// note\n{}", "no comments"),
        (b"{} {}", "trailing characters"),
        (b"{\n\"caf\xe9\": 1}", "not valid UTF-8 at line 2 column 5"),
        (b"{\0}\0", "UTF-16"),
        (b"{\"other\": 1}", "no layout claims"),
        (b"{\"name\": \"echo\", \"vectors\": []}", "no cases"),
    ];
    for (content, cause) in broken {
        let report = echo_project()
            .with("d/a.json", content)
            .with("d/b.json", numbered(1))
            .run(&["d", ECHO[0], ECHO[1]]);
        assert_eq!(report.assert("d/a.json", "error", cause).statuses(), ["error", "pass"]);
    }
}

#[test]
fn a_syntax_error_has_its_line_and_column_in_characters() {
    assert_eq!(
        run("{\n  \"é\": tru }").cases()[0]["location"],
        json!({"path": "v.json", "line": 2, "column": 11})
    );
}

#[test]
fn a_broken_case_costs_only_itself() {
    let many: String = (0..20).map(|number| format!(r#""m{number}": 1, "#)).collect();
    for (case, cause) in [
        (r#"{"id": "x", "input": {"a": 1, "\u0061": 1}, "expected": 1}"#, "duplicate key `a`"),
        (&format!(r#"{{"id": "x", "input": {{{many}"m3": 1}}, "expected": 1}}"#), "duplicate key `m3`"),
        (r#"{"id": "x", "input": 1, "expected": 2, "expected": 1}"#, "duplicate key `expected`"),
        (r#"{"id": "x", "input": 1, "expected": 1, "expceted": 2}"#, "did you mean `expected`"),
        (r#"{"id": "x", "input": 1}"#, "empty expectation"),
        (r#"{"id": "x", "input": {}, "expected": {}}"#, "empty expectation"),
        (r#"{"id": "x", "expected": 1}"#, "no input"),
        (r#"{"id": "first", "input": 1, "expected": 1}"#, "repeated id"),
        (r#""a comment""#, "not a string"),
    ] {
        let report = around(case);
        assert!(report.cases()[1]["reason"].as_str().unwrap().contains(cause), "{:#}", report.json);
        assert_eq!(report.cases()[1]["location"]["line"], 3);
    }
}

#[test]
fn faults_beside_the_cases_are_errors_of_their_own() {
    let case = r#"[{"id": "a", "input": 1, "expected": 1}]"#;
    let report = run(format!(
        r#"{{"$schema": "s", "name": "echo", "vectors": {case}, "vectros": {case}, "vectors": []}}"#
    ));
    assert_eq!(report.statuses(), ["pass", "error", "error"]);
    report.assert("/vectros", "error", "did you mean `vectors`").assert("/vectors", "error", "duplicate key");
}

#[test]
fn an_unknown_operation_is_an_error_for_the_reference() {
    let project =
        echo_project().with("v.json", vector_file("ncp-frame-heder", &[("a", json!({}), json!({"a": 1}))]));
    project.run(&[]).assert("a", "error", "did you mean `ncp-frame-header`");
}

#[test]
fn nesting_past_the_limit_costs_only_its_case() {
    let nested = |depth| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    around(&format!(r#"{{"id": "x", "input": {}, "expected": 1}}"#, nested(200_000))).assert(
        "x",
        "error",
        "limit of 100",
    );
    let deepest =
        format!(r#"{{"name": "echo", "vectors": [{{"input": {0}, "expected": {0}}}]}}"#, nested(99));
    assert_eq!(run(deepest).statuses(), ["pass"]);
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let project = echo_project();
    std::fs::File::create(project.path("v.json")).unwrap().set_len(1 << 31).unwrap();
    project.run(&[]).assert("v.json", "error", "limit of 1024 MiB");
}

#[test]
#[ignore = "takes a gibibyte of memory; .ci/run runs it"]
fn a_file_with_too_many_cases_is_one_error() {
    let report = run(format!(r#"{{"name": "echo", "vectors": [{}1]}}"#, "1,".repeat(5_000_000)));
    assert_eq!(report.statuses(), ["error"]);
    report.assert("v.json", "error", "limit of 5000000 cases");
}

#[test]
fn long_names_are_shortened_and_stay_apart() {
    let [a, b] = ["a", "b"].map(|end| "é".repeat(70_000) + end);
    let report = run(vector_file("echo", &[(&a, json!(1), json!(1)), (&b, json!(1), json!(1))]));
    assert_eq!(report.statuses(), ["pass", "pass"]);
    assert!(report.names().iter().all(|name| name.chars().count() < 220));
}

#[test]
fn folders_are_walked_in_order_through_links_and_loops() {
    let project = echo_project()
        .with("d/b.JSON", numbered(1))
        .with("d/a/c.json", numbered(1))
        .with("d/._b.json", "\0")
        .with("d/README.txt", "")
        .with("d/drafts/x.json", "")
        .with("elsewhere/e.json", numbered(1));
    symlink("..", project.path("d/a/loop")).unwrap();
    symlink("../elsewhere", project.path("d/linked")).unwrap();
    symlink("nowhere", project.path("d/dangling.json")).unwrap();
    symlink("self.json", project.path("d/self.json")).unwrap();
    let report = project.run(&["d", "--exclude", "drafts", ECHO[0], ECHO[1]]);
    let names = ["d/a/c.json::c0", "d/b.JSON::c0", "d/dangling.json", "d/linked/e.json::c0", "d/self.json"];
    assert_eq!(report.names(), names);
    assert_eq!(report.statuses(), ["pass", "pass", "error", "pass", "error"]);
}

#[test]
fn a_folder_without_vectors_is_an_error() {
    echo_project().with("d/README.txt", "").run(&["d"]).assert("d", "error", "no vector files");
}

#[test]
fn a_data_file_that_nothing_reads_is_an_error_whatever_its_name() {
    let names =
        ["a.jsonl", "a.json5", "a.yaml", "a.csv", "a.json.txt", "a.JSON.bak", "a.bin", "a", "licenses.txt"];
    for name in names.iter().chain(&["license_cases.txt", "readme.json", ".a.yml", ".more/a.dat"]) {
        let project = echo_project().with("d/good.json", numbered(1)).with(&format!("d/{name}"), "{}");
        let report = project.run(&["d", ECHO[0], ECHO[1]]);
        assert_eq!(report.assert(&format!("d/{name}"), "error", "").status, 1);
        assert_eq!(project.run(&["d", "--exclude", name, ECHO[0], ECHO[1]]).status, 0);
    }
}

#[test]
fn prose_scripts_and_the_files_of_tools_are_no_vectors() {
    let config = "paths = ['.']\n[implementations.a]\ncommand = 'true'\nknown_failures = ['known.toml']\n";
    let project =
        Project::new().with("runner.toml", config).with("known.toml", "").with("a.json", numbered(1));
    for name in ["README", "LICENSE-MIT", "Licence.txt", "notes.md", "tools/gen.py", "Makefile", ".gitignore"]
    {
        project.write(name, "x");
    }
    project.write(".git/HEAD", "x");
    project.write("generate", "#!/bin/sh\n");
    project.vecrun(&["list"]).assert(0, "a.json::c0");
    assert_eq!(project.vecrun(&["list"]).stdout.lines().count(), 1);
}

#[test]
fn an_empty_folder_is_an_error() {
    let project = echo_project().with("d/a.json", numbered(1)).with("d/kept/.gitkeep", "");
    std::fs::create_dir_all(project.path("d/deep/upstream")).unwrap();
    let report = project.run(&["d", ECHO[0], ECHO[1]]);
    assert_eq!(report.names(), ["d/a.json::c0", "d/deep/upstream", "d/kept"]);
    report.assert("upstream", "error", "submodule").assert("kept", "error", "empty");
}

#[test]
fn paths_are_globs_that_must_match() {
    let project = Project::new().with("d/README.md", "").with("d/[x].json", numbered(1));
    for name in ["d/a.json", "d/b.test", "d/sub/c.json", "d/sub/deep/e.json"] {
        project.write(name, numbered(1));
    }
    for (glob, files) in [
        ("d/?.json", "d/a.json"),
        ("d/*.test", "d/b.test"),
        ("d/[x].json", "d/[x].json"),
        ("*/s*", "d/sub/c.json d/sub/deep/e.json"),
        ("d/**/{a,e}.json", "d/a.json d/sub/deep/e.json"),
    ] {
        project.write("runner.toml", format!("paths = ['{glob}']"));
        let listed = project.vecrun(&["list"]).stdout.replace("::c0\n", " ");
        assert_eq!(listed.trim_end(), files);
    }
    project.write("runner.toml", "paths = ['d/a.json', 'd/*.yaml']");
    project.run(&[]).assert("d/*.yaml", "error", "no vector files match");
}

#[test]
fn the_files_that_a_layout_names_are_found() {
    let layout = "files = ['d/*.test', '*.md', 'e/*']\nsections = [{ cases = '/*', operation = 'echo', input = 'in', expected = 'out' }]";
    let project =
        Project::new().with("runner.toml", format!("paths = ['d', 'e']\n[layouts.pairs]\n{layout}"));
    for name in ["d/a.test", "d/b.md", "e/c", "e/gen.py"] {
        project.write(name, r#"[{"in": 1, "out": 1}]"#);
    }
    assert_eq!(project.vecrun(&["list"]).stdout, "d/a.test::0\nd/b.md::0\ne/c::0\n");
}

#[test]
fn a_link_to_a_sibling_folder_runs_nothing_twice() {
    let project = Project::new().with("d/v2/a.json", numbered(1));
    symlink("v2", project.path("d/latest")).unwrap();
    symlink("v2", project.path("d/working")).unwrap();
    for path in ["d", "d/*", "d/*/*.json", "**/a.json"] {
        assert_eq!(project.vecrun(&["list", path]).stdout, "d/v2/a.json::c0\n");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn names_that_are_not_utf_8_stay_apart() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};

    let project = echo_project().with("d/a.json", numbered(1));
    for name in [b"\xfe.json", b"\xff.json"] {
        std::fs::write(project.path("d").join(OsStr::from_bytes(name)), numbered(1)).unwrap();
    }
    assert_eq!(project.vecrun(&["list", "d"]).stdout, "d/\\xfe.json::c0\nd/\\xff.json::c0\nd/a.json::c0\n");
}

#[test]
fn an_overlong_operation_is_refused() {
    run(numbered(1).replace("echo", &"x".repeat(100_000))).assert("c0", "error", "less than 200 bytes");
}

#[test]
fn a_large_file_that_is_cut_short_is_one_error() {
    let text = numbered(30_000);
    assert_eq!(
        run(&text[..text.len() - 30]).assert("v.json", "error", "not valid JSON").statuses(),
        ["error"]
    );
}

#[test]
fn a_report_has_the_hash_of_a_large_files_very_bytes() {
    let text = vector_file("echo", &[("1", json!(1), json!(1))]) + &" ".repeat(1 << 20);
    let marked = format!("\u{feff}{text}");
    let files = [
        text.clone().into(),
        utf16(&text),
        marked.into(),
        [text.as_bytes(), b"]"].concat(),
        [text.as_bytes(), b"\xff"].concat(),
    ];
    for file in files {
        assert_eq!(run(&file).json["files"][0]["sha256"], hex::encode(Sha256::digest(&file)));
    }
    let windows = run(text.clone() + "\r\n");
    assert_eq!(windows.json["files"][0]["lf_sha256"], hex::encode(Sha256::digest(text + "\n")));
}
