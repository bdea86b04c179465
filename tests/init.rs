//! `vecrun init`. `.ci/init-check` runs the adapters that it writes, which need other toolchains.
#![cfg(feature = "cli")]

mod common;

use common::Project;

const ADAPTERS: [(&str, &str); 3] =
    [("python", "adapter.py"), ("javascript", "adapter.mjs"), ("rust", "adapter/src/main.rs")];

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
