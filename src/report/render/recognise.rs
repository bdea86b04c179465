//! Tells a report file of any format and release from other files, by how it begins and ends.

use crate::report::{Status, diff::Kind};

/// Whether a file with this start and this end is a report.
pub(crate) fn is_report(start: &str, end: &str) -> bool {
    let lines: Vec<_> = start.lines().take(8).collect();
    let last = end.lines().next_back().unwrap_or_default();
    match lines[..] {
        ["<!doctype html>", ..] => {
            let generator = r#"<meta name="generator" content="vecrun">"#;
            lines.iter().any(|line| *line == generator || line.starts_with("<title>vecrun: "))
        }
        [first, second, ..] if first.starts_with("<?xml ") => {
            second.starts_with(r#"<testsuites name="vecrun" "#)
        }
        [first, "", third, ..] if first.starts_with("## ") => {
            let title = first.split([' ', ':', ',']).nth(2);
            title == Some("vecrun") && third.starts_with("| ") && is_end_of_markdown(end)
        }
        [first, ..] if last == "ok" || last.starts_with("FAILED") => {
            is_start_of_text(first) && end.lines().nth_back(1).is_some_and(is_totals)
        }
        [first, ..] if last.contains(" regressed, ") && last.ends_with(" renamed") => {
            first == last || Kind::ALL.iter().any(|kind| first.starts_with(&format!("{kind}: ")))
        }
        _ => is_start_of_json(start),
    }
}

/// Notes that someone added below a report are not ours to replace.
fn is_end_of_markdown(end: &str) -> bool {
    [" |", "---|", "</details>", " reports list.", "` lists."]
        .iter()
        .any(|ending| end.trim_end().ends_with(ending))
}

/// A file's digest, the blank line after the digests, or what a terminal shows first.
fn is_start_of_text(line: &str) -> bool {
    let word = line.split(' ').next().unwrap_or_default();
    line.is_empty()
        || (word.len() == 64 && hex::decode(word).is_ok())
        || word == "note"
        || Status::ALL.iter().any(|status| status.to_string() == word)
        || is_totals(line)
}

fn is_totals(line: &str) -> bool {
    Status::ALL.iter().all(|status| line.contains(&format!(" {status}")))
}

fn is_start_of_json(start: &str) -> bool {
    let compact: String = start.chars().filter(|character| !character.is_whitespace()).take(40).collect();
    let version = compact.strip_prefix(r#"{"format":"#).and_then(|rest| rest.split_once(r#","vecrun":""#));
    version.is_some_and(|(format, _)| format.parse::<u32>().is_ok())
}
