//! The published NPS and Meshline vector files, which this repository does not hold.
//!
//! With the files in `../shared`, run `cargo test --test published -- --ignored`.

#![cfg(all(feature = "cli", feature = "nps", feature = "meshline"))]

mod common;

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

use common::{Project, Report, repository};
use serde_json::Value;
use walkdir::WalkDir;

const HANDSHAKE: &str = "specs/ncp-handshake-vectors.txt";
const PUSH: &str = "vectors/meshline/push-notifications-v1.json";
const MESHLINE: &str = "vectors/meshline";
const NPS: &str = "vectors/nps";

fn published(path: &str) -> PathBuf {
    let path = repository("../shared").join(path);
    assert!(path.exists(), "{} is missing", path.display());
    path
}

fn read(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// The file at `path`, or the files below it.
fn files(path: PathBuf) -> Vec<PathBuf> {
    let entries = WalkDir::new(&path).into_iter().map(|entry| entry.unwrap().into_path());
    let files: Vec<_> = entries.filter(|path| path.is_file()).collect();
    assert!(!files.is_empty(), "{} is empty", path.display());
    files
}

fn run(path: &str) -> Report {
    Project::new().run(&[published(path).to_str().unwrap()])
}

fn count(report: &Report, status: &str) -> usize {
    report.cases().iter().filter(|case| case["status"] == status).count()
}

#[track_caller]
fn assert_green(report: &Report) {
    let is_red = |case: &&Value| case["status"] == "fail" || case["status"] == "error";
    assert_eq!(report.status, 0, "{:#}", Value::from_iter(report.cases().iter().filter(is_red).cloned()));
}

#[track_caller]
fn assert_all_pass(path: &str, cases: usize) {
    let report = run(path);
    assert_green(&report);
    assert_eq!((count(&report, "pass"), report.cases().len()), (cases, cases), "{}", report.json["summary"]);
}

#[test]
#[ignore = "needs ../shared"]
fn the_handshake_file_passes() {
    assert_all_pass(HANDSHAKE, 12);
}

#[test]
#[ignore = "needs ../shared"]
fn the_push_file_passes() {
    assert_all_pass(PUSH, 155);
}

#[test]
#[ignore = "needs ../shared"]
fn all_the_meshline_files_pass() {
    assert_all_pass(MESHLINE, 445);
}

#[test]
#[ignore = "needs ../shared"]
fn the_nps_files_are_green_and_mostly_checked_in_full() {
    let report = run(NPS);
    assert_green(&report);
    assert_eq!(report.cases().len(), 295);
    assert!(count(&report, "pass") >= 215 && count(&report, "skip") <= 20, "{}", report.json["summary"]);
}

#[test]
#[ignore = "needs ../shared"]
fn each_file_fits_the_schema_of_its_layout() {
    for (path, layout) in [(HANDSHAKE, "nps"), (NPS, "nps"), (MESHLINE, "meshline")] {
        let schema = read(&repository(&format!("schemas/{layout}.schema.json")));
        let validator = jsonschema::validator_for(&schema).unwrap();
        for file in files(published(path)) {
            if let Err(error) = validator.validate(&read(&file)) {
                panic!("{} at {}: {error}", file.display(), error.instance_path());
            }
        }
    }
}

/// An erratum applies by operation and digest, so one with a slip in either would never be noticed.
#[test]
#[ignore = "needs ../shared"]
fn each_erratum_matches_the_vector_that_it_names() {
    let project = Project::new();
    let files = [published(NPS), repository(NPS)].into_iter().flat_map(files);
    let vectors: Vec<_> = files.map(|file| (read(&file), file)).collect();
    let documents = vecrun::suites::built_in().into_iter().flat_map(|suite| suite.errata);
    let documents: Vec<Value> = documents.map(|text| serde_json::from_str(text).unwrap()).collect();
    let errata: Vec<_> =
        documents.iter().flat_map(|document| document["errata"].as_array().unwrap()).collect();
    assert!(!errata.is_empty());
    for erratum in errata {
        let case = erratum["case"].as_str().unwrap();
        let has_case =
            |document: &Value| document["vectors"].as_array().unwrap().iter().any(|it| it["id"] == case);
        let found = vectors
            .iter()
            .find(|(document, _)| document["name"] == erratum["operation"] && has_case(document));
        let (_, file) = found.unwrap_or_else(|| panic!("no file has {case} under the erratum's operation"));
        let shown = project.vecrun(&["show", case, file.to_str().unwrap(), "--format", "json"]).json();
        assert_eq!(shown["digest"], erratum["digest"], "{case}");
    }
}

/// Renames the cases in `value`: the items of its outermost arrays. Deeper ids and names are input.
fn rename_cases(value: &mut Value, renamed: &mut usize) {
    match value {
        Value::Object(sections) => sections.values_mut().for_each(|section| rename_cases(section, renamed)),
        Value::Array(cases) => {
            let members = cases.iter_mut().filter_map(Value::as_object_mut).flatten();
            for (_, label) in members.filter(|(name, _)| ["id", "name"].contains(&name.as_str())) {
                *renamed += 1;
                *label = format!("renamed-{renamed}").into();
            }
        }
        _ => {}
    }
}

#[test]
#[ignore = "needs ../shared"]
fn renaming_the_cases_and_their_file_changes_no_verdict() {
    let project = Project::new();
    for file in [HANDSHAKE, NPS, PUSH].map(published).into_iter().flat_map(files) {
        let (mut document, mut renamed) = (read(&file), 0);
        rename_cases(&mut document, &mut renamed);
        project.write("other.json", document.to_string());
        let (before, after) = (project.run(&[file.to_str().unwrap()]), project.run(&["other.json"]));

        // One item of a file may make several cases.
        let numbers: HashSet<_> =
            after.names().into_iter().filter_map(|name| Some(name.split_once("::renamed-")?.1)).collect();
        assert!(renamed > 0 && numbers.len() == renamed, "{file:?}");
        assert_eq!(verdicts(&before), verdicts(&after), "{file:?}");
    }
}

/// Each case's verdict, in an order that does not depend on the order of a file's sections.
fn verdicts(report: &Report) -> Vec<[&Value; 4]> {
    let members = ["operation", "status", "reason", "unchecked"];
    let mut verdicts: Vec<_> = report.cases().iter().map(|case| members.map(|name| &case[name])).collect();
    verdicts.sort_by_key(|[operation, ..]| operation.as_str());
    verdicts
}
