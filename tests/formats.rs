//! Vector files in formats other than JSON, and cases that span files.
#![cfg(all(feature = "cli", feature = "formats", unix))]

mod common;

use common::{Project, Report, shell_adapter, utf16};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

/// A project whose implementation echoes, with one layout: these keys, and one section.
fn project(keys: &str, cases: &str, input: &str, expected: &str) -> Project {
    let config = format!(
        "paths = ['v']\n[implementations.echo]\ncommand = 'sh echo.sh'\n[layouts.own]\n{keys}\n\
         sections = [{{ cases = '{cases}', title = '', operation = 'echo', input = {input}, expected = {expected} }}]\n"
    );
    Project::new().with("runner.toml", config).with("echo.sh", shell_adapter(r#"reply "$input""#))
}

/// The JSON text that a file becomes, or the error.
fn model(name: &str, read: &str, content: impl AsRef<[u8]>) -> String {
    let project = project(&format!("files = ['v/*']\n{read}"), "", "'.'", "[{ value = 1, as = 'x' }]");
    let finished = project.with(&format!("v/{name}"), content).vecrun(&["requests"]);
    let input = finished.stdout.trim_end().split_once(r#""input":"#);
    input.map_or(finished.stderr.clone(), |(_, input)| input[..input.len() - 1].to_owned())
}

#[track_caller]
fn assert_refused(name: &str, read: &str, content: &str, position: &str, cause: &str) {
    let error = model(name, read, content);
    assert!(error.contains(&format!("v/{name}:{position}")) && error.contains(cause), "{error}");
}

fn position(report: &Report, case: usize) -> String {
    let location = &report.cases()[case]["location"];
    format!("{}:{}:{}", location["path"].as_str().unwrap(), location["line"], location["column"])
}

#[test]
fn each_format_gives_the_same_verdicts_and_its_own_positions_however_it_is_saved() {
    for (name, cases, text, failing) in [
        ("a.jsonl", "/*", "{\"i\": \"é\", \"o\": \"é\"}\n\n  {\"i\": \"a\", \"o\": \"b\"}\n", "3:3"),
        ("a.jsonc", "/*", "// note\n[{i: 'é', o: \"é\"},\n /* é */ {i: 'a', o: 'b',},]\n", "3:10"),
        ("a.yaml", "/*", "# note\n- {i: é, o: é}\n- i: a\n  o: b\n", "3:3"),
        ("a.toml", "/c/*", "[[c]]\ni = 'é'\no = 'é'\n\n[[c]]\ni = 'a'\no = 'b'\n", "5:1"),
        ("a.csv", "/*", "i,o\n\"é\",é\n\na,b\n", "4:1"),
        ("a.tsv", "/*", "i\to\né\té\na\tb\n", "3:1"),
        ("a.rsp", "/*/cases/*", "# note\n\ni = é\no=é\n\n i = a\n o = b\n", "6:2"),
    ] {
        let project = project("files = ['v/*']\ncommentary = ['/*/headers']", cases, "'i'", "'o'");
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        for saved in [text.into(), text.trim_end().into(), windows.into(), utf16(text)] {
            project.write(&format!("v/{name}"), &saved);
            let report = project.run(&[]);
            assert_eq!(report.statuses(), ["pass", "fail"], "{name}: {:#}", report.json);
            assert_eq!(position(&report, 1), format!("v/{name}:{failing}"));
        }
    }
}

#[test]
fn a_string_of_several_lines_does_not_depend_on_the_checkout() {
    assert_eq!(model("a.toml", "", "a = '''\r\nx\r\ny'''\r\n"), r#"{"a":"x\ny"}"#);
    assert_eq!(model("a.yaml", "", "a: |-\r\n  x\r\n  y\r\n"), r#"{"a":"x\ny"}"#);
}

#[test]
fn a_built_in_layout_reads_any_format() {
    let yaml = "name: echo\nvectors:\n  - {id: a, input: {port: 80}, expected: {port: 80}}\n";
    let project = project("files = ['none']", "", "'i'", "'o'").with("v/a.yml", yaml);
    project.run(&[]).assert("v/a.yml::a", "pass", "");
}

#[test]
fn text_stays_text() {
    let texts = r#"["00","1e5","no","0x1F","1_000","+1",".5","2001-01-01","12:30","1","true"]"#;
    assert_eq!(
        model("a.yaml", "", "[00, 1e5, no, 0x1F, 1_000, +1, .5, 2001-01-01, 12:30, '1', !!str true]"),
        texts
    );
    let typed = "[true,false,null,0,-12,1.10,1.0e+5,123456789012345678901234567890,7]";
    assert_eq!(
        model(
            "a.yaml",
            "",
            "[true, False, ~, 0, -12, 1.10, 1.0e+5, 123456789012345678901234567890, !!int 007]"
        ),
        typed
    );
    assert_eq!(model("a.csv", "", "a,b,c,d\n00,1e5,no, 1\n"), r#"[{"a":"00","b":"1e5","c":"no","d":" 1"}]"#);
    assert_eq!(
        model("a.toml", "", "z = 0x10\ny = +1_0.50\nx = 1979-05-27 07:32:00Z\nw = -inf\n"),
        r#"{"z":16,"y":10.50,"x":"1979-05-27 07:32:00Z","w":"-inf"}"#
    );
}

#[test]
fn a_layout_gives_types() {
    let read = "read.types = { n = 'number', b = 'boolean', j = 'json', t = 'text' }\nread.optional = ['n']";
    assert_eq!(
        model("a.csv", read, "n,b,j,t\n007, TRUE,\"[1, \"\"a\"\"]\",\n-.50,n,null,1\n,0,1,\n0xff,1,1,\n"),
        r#"[{"n":7,"b":true,"j":[1,"a"],"t":""},{"n":-0.50,"b":false,"j":null,"t":"1"},{"b":false,"j":1,"t":""},{"n":255,"b":true,"j":1,"t":""}]"#
    );
    assert_eq!(
        model("a.yaml", read, "k: &k 12\nt: [*k, {u: null}]\nn: 1e5\nb: no\n"),
        r#"{"k":12,"t":["12",{"u":"null"}],"n":1e5,"b":false}"#
    );
}

#[test]
fn a_bad_value_or_row_costs_only_its_case() {
    let project =
        project("files = ['*.csv']\nread.types = { i = 'number', o = 'number' }", "/*", "'i'", "'o'");
    let report = project.with("v/a.csv", "i,o\n1,1\n\"1\",x\n1\n1,1,1\n1,\n2,2\n").run(&[]);
    assert_eq!(report.statuses(), ["pass", "error", "error", "error", "error", "pass"]);
    report.assert("::1", "error", "`x` is not a number").assert("::2", "error", "has 1 cell, but");
    report.assert("::4", "error", "read.optional");
    assert_eq!(position(&report, 1), "v/a.csv:3:5");
}

#[test]
fn tables_take_their_usual_forms() {
    let rows = r#"[{"a":"1","b":"x,y"}]"#;
    for text in ["a,b\r1,\"x,y\"", "a;b\n1;x,y\n", "sep=|\na|b\n1|x,y\n", " a , b ,\n1,\"x,y\",\n\n"] {
        assert_eq!(model("a.csv", "", text), rows, "{text}");
    }
    assert_eq!(
        model("a.csv", "read = { columns = ['a', 'b'], comment = '#' }", "# \"a\n1,\"x,y\"\n# end"),
        rows
    );
    assert_eq!(model("a.tsv", "", "a\tb\n\"\t\"\n"), r#"[{"a":"\"","b":"\""}]"#);
    assert_refused("a.csv", "", "a,b\n1,\"x\n2,y\n", "2:3", "quote is not closed");
    assert_refused("a.csv", "", "a,b\n1,\"x\n2,\"y\"\n", "2:3", "quote is not closed");
    assert_eq!(
        model("a.csv", "", "a, b\n 1, 2\n  \n3,\" 4\"\n"),
        r#"[{"a":" 1","b":"2"},{"a":"3","b":" 4"}]"#
    );
    assert_refused("a.csv", "", "a, b\n1, \"x\"\n", "2:3", "remove the space");
    assert_refused("a.csv", "", "a,b\n1, \"x\"\n", "2:3", "remove the space");
    assert_refused("a.csv", "read.types.b = 'number'", "a;b\n1;1.200\n", "2:3", "may separate thousands");
    assert_refused("a.csv", "", "a,a\n1,2\n", "1:1", "two columns are named `a`");
}

#[test]
fn blocks_have_headers_flags_repeats_and_shared_values() {
    let text = "[ENCRYPT]\n[L = 8]\n\nn = 1\n\nx = a=b\nr = 1\nr = 2\nFAIL\n\nn = 2\n\nx =\n[L=9]\nx = c\n";
    let read = "read = { repeated = ['r'], shared = ['n'], types = { L = 'number' } }";
    assert_eq!(
        serde_json::from_str::<Value>(&model("a.rsp", read, text)).unwrap(),
        json!([
            {"headers": {"title": "ENCRYPT", "L": 8, "n": "1"}, "cases": [{"x": "a=b", "FAIL": true, "r": ["1", "2"]}]},
            {"headers": {"title": "ENCRYPT", "L": 8, "n": "2"}, "cases": [{"x": ""}]},
            {"headers": {"L": 9}, "cases": [{"x": "c"}]},
        ])
    );
    assert_refused("a.rsp", "", "x = 1\nx = 2\n", "2:1", "duplicate key `x`");
    assert_refused("a.rsp", "", "\n[L = 1\n", "2:1", "does not end in `]`");
}

#[test]
fn yaml_expands_aliases_and_keeps_tags() {
    assert_eq!(
        model(
            "a.yaml",
            "",
            "a: &a {x: 1, y: 2}\nb:\n  <<: [*a, {z: 3, x: 9}]\n  y: 4\nc: !code {js: f}\nd: !r [*a]\ne:\n---\n"
        ),
        r#"{"a":{"x":1,"y":2},"b":{"y":4,"x":1,"z":3},"c":{"__tag__":"code","js":"f"},"d":{"__tag__":"r","value":[{"x":1,"y":2}]},"e":null}"#
    );
    assert_eq!(
        model("a.yaml", "read.format = 'yaml-documents'", "a: 1\n---\na: 2\n"),
        r#"[{"a":1},{"a":2}]"#
    );
    assert_refused("a.yaml", "", "a: 1\n---\na: 2\n", "3:1", "yaml-documents");
    assert_refused("a.yaml", "", "a: 1\na: 2\n", "2:1", "duplicate key `a`");
    assert_refused("a.yaml", "", "a: &a [*a]\n", "1:8", "inside its own anchor");
    assert_refused("a.yaml", "", "[a]: 1\n", "1:1", "a key in JSON is text");
    let doubling: String = (1..64).map(|level| format!("- &a{level} [*a{0}, *a{0}]\n", level - 1)).collect();
    assert_refused("a.yaml", "", &format!("- &a0 [x]\n{doubling}"), "", "aliases expand past the limit");
}

#[test]
fn a_syntax_error_has_its_position_and_deep_nesting_is_refused() {
    assert_refused("a.jsonl", "", "1\n2, 3\n", "2:2", "trailing characters");
    assert_refused("a.jsonl", "", "{\n}\n", "1:", "each value is on one line");
    assert_refused("a.jsonc", "", "[\n1 2]", "2:", "not valid JSON with comments");
    assert_refused("a.json5", "", "[NaN]", "1:2", "not a number");
    assert_refused("a.yaml", "", "a: 1\n b: 2\n", "2:", "not valid YAML");
    assert_refused("a.toml", "", "a = 1\nb =\n", "2:", "not valid TOML");
    let deep = "[".repeat(100_000) + &"]".repeat(100_000);
    for (name, start) in [("a.jsonl", ""), ("a.jsonc", ""), ("a.yaml", ""), ("a.toml", "a = ")] {
        assert_refused(name, "", &format!("{start}{deep}"), "1:", "");
    }
}

fn pairs(first: &str, second: &str, more: &str) -> Project {
    let parts =
        format!("read.parts = [{{ file = '{first}', as = 'i' }}, {{ file = '{second}', as = 'o' }}]\n{more}");
    project(&parts, "", "'i'", "'o'")
}

#[test]
fn a_case_may_span_files_and_each_needs_its_partner() {
    for (first, second) in [
        ("{name}.in", "{name}.out.json"),
        ("{name}.json", "{name}.out.json"),
        ("in/{name}.txt", "out/{name}.json"),
        ("{name}/input", "{name}/expected.json"),
    ] {
        let file = |part: &str, name| format!("v/{}", part.replace("{name}", name));
        let input = if first.ends_with("json") { "\"x\"" } else { "x" };
        let project = pairs(first, second, "").with("v/README.md", "");
        for name in ["a", "b/deep", "c"] {
            project.write(&file(first, name), input);
        }
        for (name, expected) in [("a", "\"x\""), ("b/deep", "\"y\""), ("d", "1"), ("e", "\n[1,]")] {
            project.write(&file(second, name), expected);
        }
        project.write(&file(first, "e"), input);
        let report = project.run(&[]);
        assert_eq!(report.statuses(), ["pass", "fail", "error", "error", "error"], "{:#}", report.json);
        report.assert(&file(first, "c"), "error", &format!("lacks its partner {}", file(second, "c")));
        report.assert(&file(first, "d"), "error", &format!("lacks its partner {}", file(first, "d")));
        assert_eq!(position(&report, 4), file(second, "e") + ":2:4");

        let alone = project.run(&[&file(second, "a")]);
        assert_eq!(alone.names(), [file(first, "a")]);
        let record =
            |part, content| json!({"file": file(part, "a"), "sha256": hex::encode(Sha256::digest(content))});
        assert_eq!(alone.json["files"], json!([record(first, input), record(second, "\"x\"")]));
        assert_eq!(project.run(&["--exclude", &file(first, "a")]).cases().len(), 4);
    }
}

#[test]
fn layouts_may_share_a_part_but_no_partner_goes_unread() {
    let other = "[layouts.other]\nread.parts = [{ file = '{name}.in', as = 'i' }, { file = '{name}.err', as = 'e' }]\n\
                 sections = [{ cases = '', operation = 'echo', input = 'i', expected = 'e' }]";
    let project = pairs("{name}.in", "{name}.out", "");
    project.write("runner.toml", project.read("runner.toml") + other);
    for name in ["a.in", "a.out", "b.in", "b.err", "c.in", "c.out", "c.err"] {
        project.write(&format!("v/{name}"), "x");
    }
    let report = project.run(&[]);
    assert_eq!(
        report.assert("c.in", "error", "v/c.out would go unread").statuses(),
        ["pass", "pass", "error"]
    );
}

#[test]
fn a_file_that_the_project_names_is_no_part_of_a_built_in_layout() {
    let project = project("files = ['prompt.json']", "/*", "'i'", "'o'");
    assert_eq!(project.with("v/prompt.json", r#"[{"i": 1, "o": 1}]"#).run(&[]).statuses(), ["pass"]);
}

#[test]
fn a_part_is_read_exactly_as_text_or_bytes() {
    assert_eq!(model("a.in", "read.format = 'text'", "\u{feff}a\r\n"), "\"\u{feff}a\\r\\n\"");
    assert_eq!(model("a.in", "read.format = 'bytes'", b"\xff\0"), "\"ff00\"");
    assert!(model("a.in", "read.format = 'text'", b"a\n\xff").contains("v/a.in:2:1: not valid UTF-8"));
}

#[test]
fn a_list_selects_files_and_must_not_name_a_missing_one() {
    let project = pairs("t/{name}.in", "t/{name}.out", "read.list = 'list'\nread.ignore = ['*.multi']");
    for name in ["a.in", "a.out", "b.in", "c.multi"] {
        project.write(&format!("v/t/{name}"), "x");
    }
    project.run(&[]).assert("v/list", "error", "cannot read");
    project.write("v/list", "# chosen\r\nt/a.in\r\n");
    let report = project.run(&[]);
    assert_eq!((report.status, report.names()), (0, vec!["v/t/a.in"]));
    assert_eq!(report.json["files"][0]["file"], "v/list");
    project.write("v/list", "t/a.in\nt/gone.in\n");
    assert_eq!(position(project.run(&[]).assert("v/list::line 2", "error", "t/gone.in"), 0), "v/list:2:1");
}

#[test]
fn a_marker_keeps_a_layout_to_its_suite() {
    let project = pairs("t/{name}.in", "t/{name}.out", "read.marker = ['README']\nread.ignore = ['*.multi']");
    for name in ["a/README", "a/t/x.in", "a/t/x.out", "a/t/x.multi", "b/t/x.in", "b/t/x.multi"] {
        project.write(&format!("v/{name}"), "x");
    }
    let report = project.run(&[]);
    assert_eq!(report.names(), ["v/a/t/x.in", "v/b/t/x.in", "v/b/t/x.multi"]);
    assert_eq!(report.statuses(), ["pass", "error", "error"]);
}

#[test]
fn files_are_joined_by_id() {
    let keys = "read.parts = [{ file = 'ask.json', as = 'ask' }, { file = 'answers.json', as = 'o' }]\n\
                read.join = ['g', 't']\ncommentary = ['/set', '/groups/*/g', '/groups/*/tests/*/t']";
    let file = |set: u8, tests: &str| {
        format!("{{\"set\": {set}, \"groups\": [{{\"g\": 1, \"tests\": [\n{tests}]}}]}}")
    };
    let project = project(keys, "/groups/*/tests/*", "['x']", "'o'")
        .with("v/ask.json", file(1, r#"{"t": 1, "x": "a"}, {"t": 2, "x": "b"}"#));
    let run = |set, tests| {
        project.write("v/answers.json", file(set, tests));
        project.run(&[])
    };
    let both = r#"{"t": 2, "x": "c"}, {"t": 1, "x": "a"}"#;
    assert_eq!(run(1, both).statuses(), ["pass", "fail"]);
    assert_eq!(position(&run(1, both), 1), "v/ask.json:2:21");
    assert_eq!(position(run(2, both).assert("/o", "error", "unclaimed"), 2), "v/answers.json:1:1");
    run(1, r#"{"t": 1, "x": "a"}"#).assert("ask.json", "error", "v/answers.json has no partner for `t` 2");
    run(1, r#"{"t": 1}, {"t": 2}, {"t": 3}"#).assert(
        "ask.json",
        "error",
        "v/ask.json has no partner for `t` 3",
    );
    run(1, r#"{"t": 1}, {"t": 2}, {"t": 2}"#).assert("ask.json", "error", "in an earlier item");
}

#[test]
fn fill_writes_json_lines_and_says_so_for_the_rest() {
    let project = project("files = ['v/*']", "/*", "'i'", "'o'");
    project.write("v/a.jsonl", "{\"i\": {\"a\": [1, 2]}}\r\n\r\n  {\"i\": 2,  \"o\": 2}\r\n{\"i\": 3}");
    project.write("v/whole.yaml", "- {i: 1, o: 1}\n");
    project.vecrun(&["fill", "--in-place", "--impl", "echo", "v"]).assert(0, "filled 2 cases");
    assert_eq!(
        project.read("v/a.jsonl"),
        "{\"i\": {\"a\": [1, 2]}, \"o\": {\"a\": [1, 2]}}\r\n\r\n  {\"i\": 2,  \"o\": 2}\r\n{\"i\": 3, \"o\": 3}"
    );
    project.write("v/b.yaml", "- {i: 1}\n");
    project
        .vecrun(&["fill", "--in-place", "--impl", "echo", "v"])
        .assert(1, "writes only JSON and JSON Lines");
    assert_eq!(project.read("v/b.yaml"), "- {i: 1}\n");
}

#[test]
fn a_reading_that_makes_no_sense_is_refused() {
    for (keys, cause) in [
        ("read.join = ['id']", "needs two or more `parts`"),
        ("read = { columns = ['a'], types = { b = 'number' } }", "`b` is not one of the `columns`"),
        (
            "read.parts = [{ file = '{name}.a', as = 'a' }, { file = 'b', as = 'b' }]",
            "every part has `{name}`",
        ),
        ("read.parts = [{ file = '*.a', as = 'a' }]", "must be a plain path"),
    ] {
        project(&format!("files = ['*']\n{keys}"), "", "'i'", "'o'").vecrun(&["list"]).assert(2, cause);
    }
}
