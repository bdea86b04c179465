//! The built-in layouts for public suites, on small samples of our own in each suite's shape.
//! adapters/public runs the real files against real libraries.
#![cfg(feature = "cli")]

mod common;

use common::Project;
use serde_json::{Value, json};

/// One request's operation and input, the outputs that must pass, and those that must fail.
type Exchange = (&'static str, Value, Value, Value);

fn project(files: &[(&str, &str)]) -> Project {
    files.iter().fold(Project::new().with("runner.toml", ""), |project, (name, text)| {
        project.with(&format!("vectors/{name}"), text)
    })
}

/// Requires the project to ask just these, in this order, and to judge each output as stated.
#[track_caller]
fn check(project: &Project, exchanges: &[Exchange]) {
    let finished = project.vecrun(&["requests"]);
    let requests: Vec<Value> =
        finished.assert(0, "").stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let asked: Vec<_> =
        requests.iter().map(|request| json!([request["operation"], request["input"]])).collect();
    let wanted: Vec<_> = exchanges.iter().map(|(operation, input, ..)| json!([operation, input])).collect();
    assert_eq!(asked, wanted);
    for (position, (request, (_, _, right, wrong))) in requests.iter().zip(exchanges).enumerate() {
        for (outputs, status) in [(right, "pass"), (wrong, "fail")] {
            for output in outputs.as_array().unwrap() {
                project.write("answers", json!({"id": request["id"], "output": output}).to_string());
                let report = project.run(&["--answers", "answers"]);
                assert_eq!(report.cases().len(), exchanges.len());
                assert_eq!(report.statuses()[position], status, "{output}");
            }
        }
    }
}

#[track_caller]
fn check_json(file: Value, exchanges: &[Exchange]) {
    check(&project(&[("sample.json", &file.to_string())]), exchanges);
}

#[test]
fn json_patch() {
    let patch = json!([{"op": "remove", "path": "/a"}]);
    check_json(
        json!([{"doc": {"a": 1}, "patch": patch, "expected": {}}, {"comment": "c"}, {"doc": {}, "patch": patch, "error": "why"}]),
        &[
            (
                "apply-patch",
                json!({"doc": {"a": 1}, "patch": patch}),
                json!([{"doc": {}}]),
                json!([{"doc": {}, "error": true}]),
            ),
            (
                "apply-patch",
                json!({"doc": {}, "patch": patch}),
                json!([{"error": true}]),
                json!([{"doc": {}}]),
            ),
        ],
    );
}

#[test]
fn json_schema() {
    check_json(
        json!([{"description": "d", "schema": false, "tests": [{"description": "t", "data": null, "valid": false}]}]),
        &[(
            "validate",
            json!({"schema": false, "data": null}),
            json!([{"valid": false}]),
            json!([{"valid": true}, {}]),
        )],
    );
}

fn jsonpath_sample() -> Value {
    json!({"description": "d", "tests": [
        {"name": "both", "selector": "$.*", "document": {"a": 1, "b": 2}, "tags": ["wildcard"],
         "results": [[1, 2], [2, 1]], "results_paths": [["a", "b"], ["b", "a"]]},
        {"name": "unclosed", "selector": "$[", "invalid_selector": true},
    ]})
}

#[test]
fn jsonpath() {
    let found = |values: [u8; 2], paths: [&str; 2]| json!({"result": values, "result_paths": paths});
    check_json(
        jsonpath_sample(),
        &[
            (
                "query",
                json!({"selector": "$.*", "document": {"a": 1, "b": 2}}),
                json!([found([1, 2], ["a", "b"]), found([2, 1], ["b", "a"])]),
                json!([found([2, 1], ["a", "b"]), {"result": [1, 2]}]),
            ),
            (
                "query",
                json!({"selector": "$["}),
                json!([{"invalid_selector": true}]),
                json!([{"result": []}]),
            ),
        ],
    );
}

#[test]
fn mustache() {
    check_json(
        json!({"overview": "o", "tests": [{"name": "n", "desc": "d", "template": "{{a}}\n", "data": {"a": 1}, "expected": "1\n"}]}),
        &[("render", json!({"template": "{{a}}\n", "data": {"a": 1}}), json!(["1\n"]), json!(["1"]))],
    );
}

#[test]
fn rlp() {
    check_json(
        json!({"emptystring": {"in": "", "out": "80"}, "listsoflists": {"in": [[]], "out": "C1c0"}, "shortstring": {"in": "a", "out": "61"}}),
        &[
            ("rlp-encode", json!(""), json!(["80"]), json!(["0080"])),
            ("rlp-encode", json!([[]]), json!(["c1c0"]), json!(["c1c1"])),
            ("rlp-encode", json!("a"), json!(["61"]), json!([61])),
        ],
    );
}

#[test]
fn structured_fields() {
    let (failed, item) =
        (json!({"failed": true}), |member: &str, value| json!({"header_type": "item", member: value}));
    check_json(
        json!([
            {"name": "padded", "header_type": "item", "raw": ["07"], "expected": [7, []], "canonical": ["7"]},
            {"name": "optional", "header_type": "item", "raw": ["8"], "expected": [8, []], "can_fail": true},
            {"name": "signs", "header_type": "item", "raw": ["--7"], "must_fail": true},
        ]),
        &[
            ("parse-field", item("raw", json!(["07"])), json!([{"value": [7, []]}]), json!([failed])),
            (
                "serialise-field",
                item("value", json!([7, []])),
                json!([{"canonical": ["7"]}]),
                json!([{"canonical": ["07"]}]),
            ),
            (
                "parse-field",
                item("raw", json!(["8"])),
                json!([{"value": [8, []]}, failed]),
                json!([{"value": [9, []]}]),
            ),
            (
                "serialise-field",
                item("value", json!([8, []])),
                json!([{"canonical": ["8"]}]),
                json!([{"canonical": []}]),
            ),
            ("parse-field", item("raw", json!(["--7"])), json!([failed]), json!([{"value": [7, []]}])),
        ],
    );
    check_json(
        json!([{"name": "large", "header_type": "item", "expected": [1e20, []], "must_fail": true}]),
        &[(
            "serialise-field",
            item("value", json!([1e20, []])),
            json!([failed]),
            json!([{"canonical": ["1e20"]}]),
        )],
    );
}

#[test]
fn wpt_url() {
    check_json(
        json!(["comment", {"input": "a:b", "base": null, "href": "a:b", "pathname": "b"}, {"input": "//", "base": null, "failure": true}]),
        &[
            (
                "parse-url",
                json!({"input": "a:b", "base": null}),
                json!([{"href": "a:b", "pathname": "b", "origin": "null"}]),
                json!([{"href": "a:b", "pathname": "b", "failure": true}, {"href": "a:b"}]),
            ),
            (
                "parse-url",
                json!({"input": "//", "base": null}),
                json!([{"failure": true}]),
                json!([{"href": ""}]),
            ),
        ],
    );
}

#[test]
fn jcs() {
    let names = ["french", "structures", "weird"];
    let project = names.iter().fold(project(&[]), |project, name| {
        let project = project.with(&format!("vectors/input/{name}.json"), format!("[ \"{name}\", 1.0 ]\n"));
        project.with(&format!("vectors/output/{name}.json"), format!("[\"{name}\",1]"))
    });
    let exchange = |name| {
        let [input, right, wrong] =
            [format!("[ \"{name}\", 1.0 ]\n"), format!("[\"{name}\",1]"), format!("[\"{name}\",1.0]")];
        ("canonicalise", json!(input), json!([right]), json!([wrong]))
    };
    check(&project, &names.map(exchange));
}

#[test]
fn nist_acvp() {
    let file = |group: Value| {
        json!({"vsId": 1, "algorithm": "ML-KEM", "mode": "keyGen", "testGroups": [group]}).to_string()
    };
    let prompt = file(
        json!({"tgId": 1, "testType": "AFT", "parameterSet": "P", "tests": [{"tcId": 1, "d": "0A", "z": "0B"}]}),
    );
    let expected = file(json!({"tgId": 1, "tests": [{"tcId": 1, "ek": "0C", "dk": "0D"}]}));
    check(
        &project(&[("prompt.json", &prompt), ("expectedResults.json", &expected)]),
        &[(
            "ml-kem-keygen",
            json!({"parameterSet": "P", "d": "0A", "z": "0B"}),
            json!([{"ek": "0c", "dk": "0D"}]),
            json!([{"ek": "0c"}, {"ek": "0d", "dk": "0c"}]),
        )],
    );
}

#[test]
fn toml_test() {
    let table = |float: &str, integer: &str, time: &str| {
        let tagged = |kind: &str, value: &str| json!({"type": kind, "value": value});
        json!({"f": [tagged("float", float)], "i": tagged("integer", integer), "t": tagged("time-local", time)})
    };
    let output = |float, integer, time| json!({"value": table(float, integer, time)});
    let project = project(&[
        ("files-toml-1.0.0", "invalid/a.toml\nvalid/a.json\nvalid/a.toml\n"),
        ("files-toml-1.1.0", "invalid/newer.toml\n"),
        ("invalid/newer.toml", "b"),
        ("valid/a.toml", "\u{feff}"),
        ("valid/a.json", &table("0.1", "1", "10:00:00.500").to_string()),
    ])
    .with("vectors/invalid/a.toml", [0xff]);
    check(
        &project,
        &[
            ("decode-toml", json!({"toml_hex": "ff"}), json!([{"error": true}]), json!([{"value": {}}])),
            (
                "decode-toml",
                json!({"toml_hex": "efbbbf"}),
                json!([output("1.00000000000000001e-1", "1", "10:00:00.5")]),
                json!([
                    output("0.1000001", "1", "10:00:00.5"),
                    output("0.1", "1.0", "10:00:00.5"),
                    output("0.1", "1", "10:00:00")
                ]),
            ),
        ],
    );
    let newer =
        |name| format!("[layouts.{name}]\nextends = 'toml-test-{name}'\nread.list = 'files-toml-1.1.0'\n");
    project.write("runner.toml", newer("valid") + &newer("invalid"));
    check(&project, &[("decode-toml", json!({"toml_hex": "62"}), json!([{"error": true}]), json!([]))]);
}

#[test]
#[cfg(feature = "formats")]
fn bip_340() {
    let file = "index,secret key,public key,aux_rand,message,signature,verification result,comment\r\n\
                0,01,0A,00,,0B,TRUE,\r\n1,,0A,,00,0C,FALSE,why\r\n";
    let (valid, invalid) = (json!([{"valid": true}]), json!([{"valid": false}]));
    check(
        &project(&[("any.csv", file)]),
        &[
            (
                "schnorr-verify",
                json!({"public_key": "0A", "message": "", "signature": "0B"}),
                valid.clone(),
                invalid.clone(),
            ),
            (
                "schnorr-sign",
                json!({"secret_key": "01", "aux_rand": "00", "message": ""}),
                json!([{"public_key": "0a", "signature": "0b"}]),
                json!([{"public_key": "0a", "signature": "0c"}, {"signature": "0b"}]),
            ),
            (
                "schnorr-verify",
                json!({"public_key": "0A", "message": "00", "signature": "0C"}),
                invalid,
                valid,
            ),
        ],
    );
}

#[test]
#[cfg(feature = "formats")]
fn nist_cavp() {
    let file = "[L = 1]\n\nLen = 0\nMsg = 00\nMD = 0a\n";
    let exchange =
        |operation| (operation, json!({"Len": 0, "Msg": "00"}), json!([{"MD": "0A"}]), json!([{"MD": "a"}]));
    check(
        &project(&[("SHA3_512LongMsg.rsp", file), ("SHA512_256ShortMsg.rsp", file)]),
        &["sha3-512", "sha-512-256"].map(exchange),
    );
    project(&[("MD5ShortMsg.rsp", file)]).vecrun(&["list"]).assert(1, "no layout claims this file");
}

#[test]
#[cfg(feature = "formats")]
fn open_location_code() {
    let area = |north: f64| json!({"length": 6, "latLo": 1, "lngLo": 2, "latHi": north, "lngHi": 4});
    let near = |code: &str| json!({"code": code, "lat": 1, "lng": 2});
    check(
        &project(&[
            ("decoding.csv", "# comment\n7FG49Q00+,6,1,2,3,4\n"),
            ("shortCodeTests.csv", "9C3W9QCJ+2VX,1,2,+2VX,S\nA,1,2,B,R\n"),
        ]),
        &[
            (
                "olc-decode",
                json!({"code": "7FG49Q00+"}),
                json!([area(3.000_000_000_01)]),
                json!([area(3.000_000_001)]),
            ),
            ("olc-shorten", near("9C3W9QCJ+2VX"), json!([{"code": "+2VX"}]), json!([{"code": "+2vx"}])),
            ("olc-recover", near("B"), json!([{"code": "A"}]), json!([{"code": "B"}])),
        ],
    );
    let (code, integers) = (json!([{"code": "7FG49Q00+"}]), |lat: u8| json!({"latInt": lat, "lngInt": 4}));
    check(
        &project(&[("encoding.csv", "1,2,3,4,6,7FG49Q00+\n")]),
        &[
            ("olc-encode", json!({"lat": 1, "lng": 2, "length": 6}), code.clone(), json!([{"code": ""}])),
            ("olc-encode-integers", json!({"latInt": 3, "lngInt": 4, "length": 6}), code, json!([{}])),
            (
                "olc-to-integers",
                json!({"lat": 1, "lng": 2}),
                json!([integers(3), integers(2)]),
                json!([integers(1), integers(4)]),
            ),
        ],
    );
    project(&[("decoding.csv", "QQ==,1,2,3,4,5\n")])
        .vecrun(&["list"])
        .assert(1, "no layout claims this file");
}

#[test]
fn files_that_only_look_alike_are_not_claimed() {
    for file in [
        json!({"empty": {"in": "", "out": ""}}),
        json!([{"doc": {"a": 1}, "patch": {"a": null}, "expected": {}}]),
        json!([{"description": "d", "schema": {}, "tests": [{"instance": 1, "valid": true}]}]),
        json!({"tests": [{"name": "n", "selector": "a > b", "document": "<a/>", "result": []}]}),
        json!({"tests": [{"name": "n", "template": "{{a}}", "data": {}, "expected": ""}]}),
        json!([{"input": "10", "base": 2, "expected": 2}]),
        json!([{"name": "n", "raw": "a", "expected": 1}]),
    ] {
        project(&[("a.json", &file.to_string())]).vecrun(&["list"]).assert(1, "no layout claims this file");
    }
}

#[test]
fn a_layout_of_the_project_comes_first_even_under_the_same_name() {
    let layout = "[layouts.jsonpath]\nhas = ['/tests/*/selector']\ncommentary = ['/description']\n\
                  [[layouts.jsonpath.sections]]\ncases = '/tests/*'\noperation = 'own'\nname = 'name'\n\
                  commentary = ['tags', 'results_paths']\ninput = 'selector'\n\
                  expected = [{from = 'results', as = 'result', any_of = true}, 'invalid_selector', 'document']";
    let project = project(&[("a.json", &jsonpath_sample().to_string())]).with("runner.toml", layout);
    project.vecrun(&["requests"]).assert(0, r#""operation":"own""#);
}
