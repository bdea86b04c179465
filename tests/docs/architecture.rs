//! The source has the shape that docs/project/architecture.md describes.

use std::{collections::BTreeSet, fs};

use walkdir::WalkDir;

use crate::common::repository;

/// A folder may import only from those before it.
const ORDER: [&str; 15] = [
    "base",
    "json",
    "model",
    "source",
    "cases",
    "implementation",
    "judge",
    "report",
    "run",
    "live",
    "authoring",
    "harness",
    "cli",
    "suites",
    "checks",
];
/// These do not import one another.
const APART: [&[&str]; 2] = [&["cases", "implementation", "judge"], &["harness", "cli"]];
/// The built-in protocols, in the words and feature names that would give them away.
const PROTOCOL_WORDS: [&str; 10] = ["nps", "ncp", "nwp", "nip", "ndp", "nop", "nid", "meshline", "l1", "l2"];

/// Each file's folder in `src/`, path and text.
fn sources() -> Vec<(String, String, String)> {
    let root = repository("src");
    let files =
        WalkDir::new(&root).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file());
    let source = |entry: walkdir::DirEntry| {
        let path = entry.path().strip_prefix(&root).unwrap();
        let folder = path.iter().next().unwrap().to_string_lossy().into_owned();
        (folder, path.display().to_string(), fs::read_to_string(entry.path()).unwrap())
    };
    files.map(source).collect()
}

/// The first segment of each path that starts at `crate::`, outside comments.
fn imports(text: &str) -> BTreeSet<String> {
    let code: String = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let word = |rest: &str| {
        rest.trim_start()
            .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
            .next()
            .unwrap()
            .to_owned()
    };
    let mut found = BTreeSet::new();
    for rest in code.split("crate::").skip(1) {
        let mut depth = 0;
        for (at, letter) in rest.char_indices() {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            match (letter, depth) {
                (_, 0) => break,
                ('{' | ',', 1) => drop(found.insert(word(&rest[at + 1..]))),
                _ => {}
            }
        }
        found.insert(word(rest));
    }
    found.remove("");
    found
}

#[test]
fn imports_are_found_however_they_are_grouped() {
    let text = "use crate::{a::{x, y}, b,\n};\n// crate::c\nfn f() { crate::d::e(1, 2) }";
    assert_eq!(Vec::from_iter(imports(text)), ["a", "b", "d"]);
}

#[test]
fn a_folder_imports_only_from_those_before_it() {
    let rank = |folder: &str| ORDER.iter().position(|name| *name == folder);
    let mut wrong = Vec::new();
    for (folder, path, text) in
        sources().into_iter().filter(|(folder, ..)| !["lib.rs", "main.rs"].contains(&&**folder))
    {
        let own = rank(&folder).unwrap_or_else(|| panic!("{path} is in no folder of the architecture"));
        for import in imports(&text).into_iter().filter(|import| *import != folder) {
            let is_apart = APART.iter().any(|group| group.contains(&&*folder) && group.contains(&&*import));
            // What lib.rs exports may come from anywhere, so it is only for those that stand outside the engine.
            if is_apart || rank(&import).map_or(Some(own) < rank("suites"), |other| other > own) {
                wrong.push(format!("{path} imports {import}"));
            }
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn only_the_suites_name_a_protocol() {
    let mut wrong = Vec::new();
    for (_, path, text) in
        sources().into_iter().filter(|(folder, ..)| !["suites", "lib.rs", "main.rs"].contains(&&**folder))
    {
        let text = text.to_lowercase();
        let words: BTreeSet<_> = text.split(|letter: char| !letter.is_alphanumeric()).collect();
        wrong.extend(
            PROTOCOL_WORDS
                .iter()
                .filter(|word| words.contains(*word))
                .map(|word| format!("{path} says {word}")),
        );
    }
    assert_eq!(wrong, [""; 0]);
}
