//! The files in `schemas/` are what `vecrun schema` prints, and agree with what vecrun reads and writes.

use std::fs;

use jsonschema::Validator;
use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::common::{Project, assert_generated, repository, vector_file};

fn validator(name: &str) -> Validator {
    jsonschema::validator_for(&Project::new().vecrun(&["schema", name]).json()).unwrap()
}

#[track_caller]
fn assert_valid(validator: &Validator, value: &Value, what: impl std::fmt::Debug) {
    if let Err(error) = validator.validate(value) {
        panic!("{what:?} at {}: {error}", error.instance_path());
    }
}

/// The files of a folder of the repository whose names end so, leaving out what tools put there.
fn files(folder: &str, ending: &str) -> Vec<(std::path::PathBuf, String)> {
    let is_ours =
        |entry: &walkdir::DirEntry| !["target", "node_modules"].iter().any(|name| entry.file_name() == *name);
    let paths = WalkDir::new(repository(folder))
        .into_iter()
        .filter_entry(is_ours)
        .map(|entry| entry.unwrap().into_path());
    let files: Vec<_> = paths
        .filter(|path| path.to_string_lossy().ends_with(ending))
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect();
    assert!(!files.is_empty(), "no {ending} in {folder}");
    files
}

#[test]
fn the_folder_holds_just_the_schemas_that_the_command_prints() {
    let project = Project::new();
    let listing = project.vecrun(&["schema"]).stdout;
    let names: Vec<_> = listing.lines().map_while(|line| line.split_whitespace().next()).collect();
    for name in &names {
        let printed = project.vecrun(&["schema", name]);
        assert!(jsonschema::meta::is_valid(&printed.json()), "{name}");
        assert_generated(&format!("schemas/{name}.schema.json"), &printed.stdout.replace("\r\n", "\n"));
    }
    assert_eq!(files("schemas", ".json").len(), names.len());
    project.vecrun(&["schema", "reprot"]).assert(2, "did you mean `report`");
}

#[test]
fn each_of_our_vector_files_fits_one_layout_schema() {
    let validators = ["nps", "meshline"].map(validator);
    for (path, text) in files("vectors/nps", ".json").into_iter().chain(files("vectors/meshline", ".json")) {
        let file = serde_json::from_str(&text).unwrap();
        assert_eq!(validators.iter().filter(|validator| validator.is_valid(&file)).count(), 1, "{path:?}");
    }
}

#[test]
fn the_nps_schema_and_the_layout_agree_on_every_member() {
    let validator = validator("nps");
    let vector = json!({"id": "a", "description": "", "kind": "", "requirement": "", "category": "", "input": 1, "expected": 1});
    let whole = json!({"$schema": "", "name": "n", "version": "", "spec_ref": "", "description": "", "vectors": [vector]});
    let mut variants = vec![whole.clone()];
    for place in ["", "/vectors/0"] {
        for name in whole.pointer(place).unwrap().as_object().unwrap().keys() {
            let mut variant = whole.clone();
            let value = variant.pointer_mut(place).unwrap().as_object_mut().unwrap().remove(name).unwrap();
            variants.push(variant.clone());
            variant.pointer_mut(place).unwrap()[format!("{name}x")] = value;
            variants.push(variant);
        }
    }
    for variant in variants {
        let project = Project::new().with("v.json", variant.to_string()).with("none.jsonl", "");
        let report = project.run(&["v.json", "--answers", "none.jsonl"]);
        let was_asked =
            report.cases().iter().all(|case| case["reason"].as_str().unwrap().starts_with("missing answer"));
        assert_eq!(validator.is_valid(&variant), was_asked, "{variant}");
    }
}

#[test]
fn our_configurations_and_built_in_layouts_fit_the_runner_schema() {
    let validator = validator("runner");
    for (path, text) in files("adapters", "runner.toml").into_iter().chain(files("runner.toml", "")) {
        assert_valid(&validator, &toml::from_str(&text).unwrap(), path);
    }
    for suite in vecrun::suites::built_in() {
        suite
            .layouts
            .iter()
            .for_each(|text| assert_valid(&validator, &toml::from_str(text).unwrap(), suite.name));
    }
    assert!(!validator.is_valid(&json!({"implementations": {"a": {"comand": "x"}}})));
}

#[test]
fn requests_replies_and_reports_fit_their_schemas() {
    let ids = ["pass", "fail", "skip", "error"];
    let project =
        Project::new().with("v.json", vector_file("n", &ids.map(|id| (id, json!(id), json!({"a": null})))));
    let requests: Vec<Value> = project
        .vecrun(&["requests", "v.json"])
        .stdout
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let bodies = [
        json!({"output": {"a": null}}),
        json!({"output": {}, "error": null}),
        json!({"unsupported": "u", "error": ""}),
        json!({"error": "e", "unsupported": false}),
    ];
    let replies: Vec<_> = requests
        .iter()
        .zip(bodies)
        .map(|(request, mut reply)| {
            reply["id"] = request["id"].clone();
            reply
        })
        .collect();
    let adapter = validator("adapter");
    requests.iter().chain(&replies).for_each(|line| assert_valid(&adapter, line, line));
    assert!(!adapter.is_valid(&json!({"id": "a", "output": 1, "error": "e"})));

    project.write("a.jsonl", replies.iter().map(|reply| format!("{reply}\n")).collect::<String>());
    let mut report = project.run(&["v.json", "--answers", "a.jsonl", "--shard", "1/1"]);
    assert_eq!(report.statuses(), ["pass", "fail", "fail", "error"]);
    assert_valid(&validator("report"), &report.json, "the report");
    report.json["cases"][0]["status"] = "passed".into();
    assert!(!validator("report").is_valid(&report.json));
}
