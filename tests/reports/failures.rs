//! What the terminal says of failures, and of a green run.

use super::*;

/// A project with one case for each expectation and answer. The answers are in the file `mine`.
fn answering(pairs: &[(Value, Value)]) -> Project {
    let ids: Vec<_> = (0..pairs.len()).map(|n| format!("case-{n}")).collect();
    let vectors: Vec<_> = (0..pairs.len()).map(|n| (&*ids[n], json!({"n": n}), pairs[n].0.clone())).collect();
    let project =
        Project::new().with("runner.toml", "").with("vectors/echo.json", vector_file("echo", &vectors));
    record(&project, "mine", |input| json!({"output": pairs[input["n"].as_u64().unwrap() as usize].1}));
    project
}

#[track_caller]
fn assert_explained(expected: &str, actual: &str, lines: &[&str]) {
    let project = answering(&[(json!({"a": expected}), json!({"a": actual}))]);
    let lines: String = lines.iter().map(|line| format!("        {line}\n")).collect();
    vecrun(&project, "run --answers mine").assert(1, &lines);
}

#[test]
fn the_differing_part_of_a_long_value_is_marked() {
    let digits = "0123456789".repeat(30);
    assert_explained(
        &format!("{digits}a{digits}b{digits}"),
        &format!("{digits}x{digits}y{digits}"),
        &[
            r#"expected: …01234567890123456789a01234567890123456789…01234567890123456789b01234567890123456789…"#,
            r#"                               ^                                         ^"#,
        ],
    );
    assert_explained(
        "你好, the quick brown fox",
        "你好, the slow brown fox",
        &[
            r#"expected: "你好, the quick brown fox""#,
            r#"                     ^^^^^"#,
            r#"  actual: "你好, the slow brown fox""#,
            r#"                     ^^^^"#,
        ],
    );
}

#[test]
fn a_value_of_many_lines_is_compared_line_by_line() {
    let text: String = (1..=100).map(|n| format!("line {n}\n")).collect();
    assert_explained(
        &text,
        &text.replace("line 50\n", "line 50 \n"),
        &["@ line 48", r"  line 48\n", r"  line 49\n", r"- line 50\n", r"+ line 50 \n", r"  line 51\n"],
    );
}

#[test]
fn what_the_eye_would_miss_is_escaped() {
    for (expected, actual, shown) in [
        ("a b", "a\u{a0}b", r"a\u00a0b"),
        ("ab", "a\u{200b}b", r"a\u200bb"),
        ("ab", "a\u{3164}b", r"a\u3164b"),
        ("\u{e9}", "e\u{301}", r"e\u0301"),
        ("pay", "p\u{430}y", r"p\u0430y"),
        ("größe 1", "größe 2", "größe 2"),
        ("你好", "再见", "再见"),
    ] {
        assert_explained(expected, actual, &[&format!(r#"  actual: "{shown}""#)]);
    }
    let project = answering(&[(json!({"p\u{430}y": 1}), json!({"pay": 1}))]);
    vecrun(&project, "run --answers mine").assert(1, r"/p\u0430y");
}

#[test]
fn the_whole_answer_is_shown_when_it_has_nothing_that_is_expected() {
    let project = answering(&[(json!({"port": 1}), json!({"failure": "bad-host"}))]);
    vecrun(&project, "run --answers mine").assert(1, r#"answer: {"failure":"bad-host"}"#);
    let project = answering(&[(json!({"port": 1}), json!({"port": 2}))]);
    assert!(!vecrun(&project, "run --answers mine").stdout.contains("answer:"));
}

#[cfg(unix)]
#[test]
fn standard_error_is_shown_beside_a_wrong_answer_and_by_show() {
    let adapter = common::shell_adapter(r#"echo "saw $input" >&2; reply '{"n":1}'"#);
    let project =
        project_of(3).with("a.sh", adapter).with("runner.toml", "[implementations.a]\ncommand = 'sh a.sh'");
    let report = project.run(&[]);
    assert_eq!(report.case("case-2")["stderr"], json!([r#"saw {"n":2}"#]));
    assert_eq!(report.case("case-1").get("stderr"), None);
    vecrun(&project, "run").assert(1, r#"stderr: saw {"n":0}"#);
    vecrun(&project, "show case-1").assert(0, r#"stderr: saw {"n":1}"#);
}

#[test]
fn an_error_in_a_file_quotes_the_line() {
    let broken = "{\"name\": \"echo\",\n\t\"vectors\": [é]}\n";
    let quoted = "    | \"vectors\": [é]}\n    |             ^\n";
    for content in [broken.into(), utf16(broken)] {
        let project = project_of(1).with("vectors/broken.json", content);
        vecrun(&project, "run --answers right").assert(1, quoted);
    }
    let one_line = format!(r#"{{"name": "{}", "vectors": oops}}"#, "é".repeat(5000));
    let text = vecrun(&project_of(1).with("vectors/long.json", one_line), "run --answers right").stdout;
    assert!(
        text.contains("| …éé") && text.contains(r#"é", "vectors": oops}"#) && text.len() < 1000,
        "{text}"
    );
}

#[test]
fn many_failures_are_grouped_with_the_largest_group_first() {
    let pair = |n: usize| {
        let field = match n {
            ..100 => format!("rare-{n}"),
            100..200 => "some".to_owned(),
            _ => "most".to_owned(),
        };
        let mut wrong = [0; 3];
        wrong[n % 3] = 1;
        (json!({&field: [0, 0, 0]}), json!({&field: wrong}))
    };
    let project = answering(&(0..500).map(pair).collect::<Vec<_>>());
    let text = vecrun(&project, "run --answers mine").stdout;
    let headings: Vec<_> = text.lines().filter(|line| line.starts_with("fail ")).collect();
    assert_eq!(headings[0], "fail 300 cases, such as vectors/echo.json::case-200: differs in /most/*");
    assert!(headings[1].starts_with("fail 100 cases"));
    assert!(text.contains(&format!("and {} more cases", 102 - headings.len())), "{text}");
    assert!(text.lines().count() < 90, "{text}");
    assert_eq!(vecrun(&project, "run --answers mine --verbose").stdout.matches("rerun: ").count(), 500);
}

#[test]
fn a_green_run_is_short_and_a_known_failure_can_be_rerun() {
    let entry = |n| format!("[[known_failures]]\ncase = 'case-{n}'\nreason = 'bug {n}'\n");
    let project = project_of(200)
        .with("known.toml", (0..200).map(entry).collect::<String>())
        .with("runner.toml", "[implementations.mine]\nanswers = 'wrong'\nknown_failures = ['known.toml']\n");
    let green = vecrun(&project, "run");
    assert!(green.assert(0, "200 known_failure").stdout.lines().count() < 10, "{green:#?}");
    assert_eq!(project.run(&[]).case("case-7")["rerun"], "vecrun run vectors/echo.json::case-7");
    vecrun(&project, "run vectors/echo.json::case-7").assert(0, "expected: 7").assert(0, "mine: 1 case:");
}

#[test]
fn a_rerun_command_works_in_another_checkout() {
    let project = project_of(2);
    let [vectors, answers, config] = ["vectors", "wrong", "runner.toml"]
        .map(|name| project.path(name).canonicalize().unwrap().display().to_string());
    let report = project.run(&[&vectors, "--answers", &answers, "--config", &config]);
    let rerun = "run vectors/echo.json::case-1 --config runner.toml --answers wrong";
    assert_eq!(report.case("case-1")["rerun"], format!("vecrun {rerun}"));
    vecrun(&project_of(2), rerun).assert(1, "wrong: 1 case:");
}

#[test]
fn cases_are_named_from_any_folder_and_never_beside_paths() {
    let project = project_of(3);
    let mut command =
        project.command(&["run", "vectors/echo.json::case-0", "echo.json::case-1", "--answers", "../right"]);
    common::Finished::of(command.current_dir(project.path("vectors"))).assert(0, "2 cases: 2 pass");
    vecrun(&project, "run vectors/echo.json::case-9 --answers right").assert(1, "no case matches");
    vecrun(&project, "run vectors/echo.json::case-0 vectors --answers right").assert(2, "give either");
}

#[test]
fn a_long_common_folder_is_left_out_of_names() {
    let project = project_of(1);
    project.write("third/party/a/echo.json", project.read("vectors/echo.json"));
    project.write("third/party/b/echo.json", project.read("vectors/echo.json"));
    vecrun(&project, "run third --answers wrong").assert(1, "fail b/echo.json::case-0\n    --> third");
}
