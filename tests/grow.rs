//! `vecrun grow`, with a shell adapter. .ci/explore-check holds it to planted handshake bugs.
#![cfg(all(feature = "cli", unix))]

mod common;

use common::{Finished, Project, shell_adapter, vector_file};
use serde_json::{Value, json};

/// Refuses what is locked, then what is larger than its limit, which is 743 by default.
const ADMIT: &str = r#"
  case $input in *'"size":'*) ;; *) printf '{"id":"%s","error":"malformed"}\n' "$id"; continue;; esac
  size=${input#*\"size\":}; size=${size%%[,\}]*}; limit=743; locked=false
  case $input in *size_limit*) limit=${input#*\"size_limit\":}; limit=${limit%%[,\}]*};; esac
  case $input in *'"locked":true'*) locked=true;; esac
  if $locked; then reply '{"verdict":"locked"}'
  elif [ "$size" -gt "$limit" ]; then reply '{"verdict":"large"}'
  else reply '{"verdict":"admitted"}'; fi"#;

fn project() -> Project {
    let seeds =
        [("small", json!({"locked": false, "size": 7, "size_limit": 100}), json!({"verdict": "admitted"}))];
    Project::new().with("seeds.json", vector_file("admit", &seeds)).with("trusted.sh", shell_adapter(ADMIT))
}

fn grow(project: &Project, options: &[&str]) -> Finished {
    let common =
        ["grow", "seeds.json", "--impl-cmd=sh trusted.sh", "--tries=2000", "--timeout=60", "--force"];
    project.vecrun(&[&common[..], &["--out", "grown.json"], options].concat())
}

fn vectors(project: &Project) -> Vec<Value> {
    serde_json::from_str::<Value>(&project.read("grown.json")).unwrap()["vectors"].as_array().unwrap().clone()
}

#[test]
fn the_new_vectors_catch_bugs_that_the_given_one_misses() {
    let project = project();
    grow(&project, &[])
        .assert(0, r#"an answer with /verdict "locked""#)
        .assert(0, "/size has a boundary between 100 and 101")
        .assert(0, "/size has a boundary between 743 and 744 without /size_limit")
        .assert(0, "with faults in both");
    assert!(vectors(&project).len() <= 30);
    project.vecrun(&["run", "grown.json", "--impl-cmd", "sh trusted.sh"]).assert(0, "");
    let bugs = [
        ("-gt", "-ge"),
        ("limit=743", "limit=744"),
        ("limit=743", "limit=742"),
        ("locked=true;;", "locked=false;;"),
        ("if $locked;", r#"if $locked && [ "$size" -le "$limit" ];"#),
    ];
    for (right, wrong) in bugs {
        project.write("faulty.sh", shell_adapter(&ADMIT.replace(right, wrong)));
        project.vecrun(&["run", "seeds.json", "--impl-cmd", "sh faulty.sh"]).assert(0, "");
        project.vecrun(&["run", "grown.json", "--impl-cmd", "sh faulty.sh"]).assert(1, "/verdict");
    }
}

#[test]
fn a_seed_repeats_a_run_and_most_bounds_it() {
    let project = project();
    grow(&project, &["--most", "4"]).assert(0, "left out");
    let first = vectors(&project);
    assert!((1..=4).contains(&first.len()), "{first:?}");
    grow(&project, &["--most", "4"]);
    assert_eq!(vectors(&project), first);
}

#[test]
fn what_the_vectors_pin_is_not_written_again() {
    let project = project();
    grow(&project, &[]);
    project.write("more.json", project.read("grown.json"));
    let again = grow(&project, &["more.json"]);
    for pinned in ["an answer with", "/size has a boundary", "/locked set gives"] {
        assert!(!again.stdout.contains(pinned), "{}", again.stdout);
    }
}

#[test]
fn an_implementation_that_fails_a_vector_is_not_trusted() {
    let project = project().with("trusted.sh", shell_adapter(r#"reply '{"verdict":"large"}'"#));
    grow(&project, &[]).assert(1, "fails `small`").assert(1, "nothing was grown");
    assert!(!project.path("grown.json").exists());
}

#[test]
fn wrong_use_is_refused() {
    let project = project().with("notes.json", "mine");
    grow(&project, &["--impl-cmd", "sh second.sh"]).assert(2, "choose the one implementation");
    project.vecrun(&["grow", "seeds.json", "--out", "notes.json"]).assert(2, "--force");
    assert_eq!(project.read("notes.json"), "mine");
}
