//! The README's commands do what it shows, and the manual's examples and links hold.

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
    shell.args(["-c", command]).current_dir(folder).env("PATH", path.unwrap());
    Finished::of(shell.env("NPS_VECTORS", repository("../shared/vectors/nps")))
}

/// Runs each `$` line of a README section, and requires the lines under it to be in its output.
fn assert_transcript(heading: &str, folder: &Path) {
    let transcript = format!("\n{}", block(&page("README.md"), heading, "console"));
    for exchange in transcript.split("\n$ ").skip(1) {
        let mut lines = exchange.lines();
        let finished = shell(lines.next().unwrap(), folder);
        let status = i32::from(exchange.contains("FAILED"));
        finished.assert(status, "");
        for line in lines {
            finished.assert(status, line);
        }
    }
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
    assert_transcript("## Check your own implementation", &Project::new().path(""));
}

#[test]
#[ignore = "needs nps-lib and ../shared"]
fn the_readme_shows_what_is_found_in_nps_lib() {
    assert_transcript("## What it finds", &repository("adapters/nps-lib"));
}

#[test]
fn the_example_vector_passes() {
    let project = Project::new().with("v.json", block(&page("docs/vectors.md"), "# Adding", "json"));
    assert_eq!(project.run(&["v.json"]).statuses(), ["pass"]);
}

#[test]
fn every_link_leads_to_a_file_and_every_page_is_in_the_readme() {
    let readme = page("README.md");
    let mut pages = vec!["README.md".to_owned()];
    for entry in fs::read_dir(repository("docs")).unwrap() {
        let path = format!("docs/{}", entry.unwrap().file_name().to_string_lossy());
        assert!(readme.contains(&format!("({path}")), "the README does not link to {path}");
        pages.extend(Some(path).filter(|path| path.ends_with(".md")));
    }
    for path in pages {
        let text = page(&path);
        let targets = text.split("](").skip(1).map(|rest| rest.split([')', '#']).next().unwrap());
        for target in targets.filter(|target| !target.contains("://")) {
            assert!(repository(&path).parent().unwrap().join(target).exists(), "{path} links to {target}");
        }
    }
}
