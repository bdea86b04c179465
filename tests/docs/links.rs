//! Every link of the manual leads somewhere, and every page can be reached from the README.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use crate::common::repository;

fn is_page(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "md")
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

/// The lines of a page that are outside its code blocks.
fn prose(page: &Path) -> Vec<String> {
    let mut in_code = false;
    let mut lines = Vec::new();
    for line in fs::read_to_string(page).unwrap().lines() {
        if line.trim_start().starts_with("```") {
            in_code = !in_code;
        } else if !in_code {
            lines.push(line.to_owned());
        }
    }
    lines
}

/// The anchor that GitHub gives each heading.
fn anchors(page: &Path) -> Vec<String> {
    let anchor = |heading: &String| -> String {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.chars().filter(|&letter| letter.is_alphanumeric() || matches!(letter, '-' | '_')).collect()
    };
    prose(page).iter().filter(|line| line.starts_with('#')).map(anchor).collect()
}

/// The targets of a page's links within the repository.
fn links(page: &Path) -> Vec<String> {
    let mut targets = Vec::new();
    for line in prose(page) {
        let outside_code: String = line.split('`').step_by(2).collect();
        let found = outside_code.split("](").skip(1).filter_map(|rest| rest.split_once(')'));
        targets.extend(found.map(|(target, _)| target.to_owned()).filter(|target| !target.contains("://")));
    }
    targets
}

/// The file that a link leads to, if it and any anchor exist.
fn destination(page: &Path, link: &str) -> Option<PathBuf> {
    let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
    let file =
        if path.is_empty() { page.to_owned() } else { page.parent()?.join(path).canonicalize().ok()? };
    (anchor.is_empty() || anchors(&file).iter().any(|known| known == anchor)).then_some(file)
}

#[test]
fn every_link_holds_and_every_page_is_reached_from_the_readme() {
    let root = repository("").canonicalize().unwrap();
    let mut waiting = vec![root.join("README.md")];
    let mut reached = BTreeSet::new();
    let mut faults = Vec::new();
    while let Some(file) = waiting.pop() {
        if !reached.insert(file.clone()) {
            continue;
        }
        if file.is_dir() {
            waiting.extend(Some(file.join("README.md")).filter(|readme| readme.exists()));
        } else if is_page(&file) {
            for link in links(&file) {
                match destination(&file, &link) {
                    Some(target) => waiting.push(target),
                    None => faults.push(format!("{} links to {link}", file.display())),
                }
            }
        }
    }
    let lost = files_under(&root.join("docs")).into_iter().filter(|file| !reached.contains(file));
    faults.extend(lost.map(|file| format!("nothing leads from the README to {}", file.display())));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
