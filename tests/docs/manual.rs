//! The commands of the README and the guides do what the pages show.
//!
//! In a `console` block, each `$` line is run, and the lines under it must be in its output. It must exit
//! with 1 if they include `FAILED` or it ends in `# exits with 1`, and else with 0. A block that follows
//! the words "as `NAME`:" is saved under that name.

use std::{env, fs, path::Path, process::Command};

use crate::common::{Finished, Project, code_block, repository};

fn page(path: &str) -> String {
    fs::read_to_string(repository(path)).unwrap().replace("\r\n", "\n")
}

/// The content of the first code block in `language` after `heading`.
fn block(page: &str, heading: &str, language: &str) -> String {
    let (_, section) = page.split_once(heading).unwrap();
    code_block(section, language).to_owned()
}

fn shell(command: &str, folder: &Path) -> Finished {
    let programs = Path::new(env!("CARGO_BIN_EXE_vecrun")).parent().unwrap().to_owned();
    let path = env::join_paths([programs].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap())));
    let mut shell = Command::new("sh");
    shell.args(["-c", command]).current_dir(folder).env("PATH", path.unwrap()).env_remove("CLICOLOR_FORCE");
    Finished::of(shell.env("NPS_VECTORS", repository("../shared/vectors/nps")))
}

fn assert_transcript(transcript: &str, folder: &Path) {
    assert!(transcript.starts_with("$ "), "a console block must start with a command:\n{transcript}");
    for exchange in format!("\n{transcript}").split("\n$ ").skip(1) {
        let mut lines = exchange.lines();
        let command = lines.next().unwrap();
        let status = i32::from(command.ends_with("# exits with 1") || exchange.contains("\nFAILED"));
        println!("$ {command}");
        let finished = shell(command, folder);
        finished.assert(status, "");
        for line in lines {
            finished.assert(status, line);
        }
    }
}

/// Does what a reader of the guide would, in an empty folder.
fn follow(guide: &str) {
    let project = Project::new();
    let text = page(guide);
    assert!(text.contains("```console\n"), "{guide} has no commands");
    let pieces: Vec<&str> = text.split("```").collect();
    for (prose, code) in pieces.iter().zip(&pieces[1..]).step_by(2) {
        let (language, content) = code.split_once('\n').unwrap();
        if language == "console" {
            assert_transcript(content, &project.path(""));
        } else {
            let named = prose.trim_end().strip_suffix("`:").and_then(|words| words.rsplit_once("as `"));
            let (_, name) = named.unwrap_or_else(|| panic!("{guide} names no file for:\n{content}"));
            project.write(name, content);
        }
    }
}

#[test]
#[ignore = "needs Python"]
fn a_reader_can_check_a_library() {
    follow("docs/guides/check-a-library.md");
}

#[test]
#[ignore = "needs Python"]
fn a_reader_can_write_a_suite() {
    follow("docs/guides/write-a-suite.md");
}

#[test]
#[ignore = "needs openssl and an idle machine"]
fn a_reader_can_certify_a_node() {
    follow("docs/guides/certify-a-node.md");
}

#[test]
fn the_first_command_of_the_readme_is_green() {
    let commands = block(&page("README.md"), "# vecrun", "sh");
    let arguments = commands.lines().next().unwrap().strip_prefix("cargo run --release --").unwrap();
    shell(&format!("vecrun {arguments}"), &repository("")).assert(0, "0 skip, 0 fail, 0 error");
}

#[test]
#[ignore = "needs Python"]
fn the_readme_starts_a_project() {
    assert_transcript(&block(&page("README.md"), "## Start", "console"), &Project::new().path(""));
}

#[test]
#[ignore = "needs nps-lib and ../shared"]
fn the_readme_shows_what_is_found_in_nps_lib() {
    for heading in ["# vecrun", "## What it finds"] {
        assert_transcript(&block(&page("README.md"), heading, "console"), &repository("adapters/nps-lib"));
    }
}

#[test]
fn the_example_vector_passes() {
    let vector = block(&page("docs/reference/vectors.md"), "## The NPS layout", "json");
    assert_eq!(Project::new().with("v.json", vector).run(&["v.json"]).statuses(), ["pass"]);
}
