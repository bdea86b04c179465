//! Proof that our own vectors can fail: each expected value is corrupted in turn, in the file's text.

use std::{collections::BTreeMap, ops::Range, path::Path};

use crate::{
    json::{Kind, Raw},
    plan::{Entry, Hashing, Plan, VectorFile},
    project::{Overrides, Project, REFERENCE},
    report::Status,
    resolve::Found,
    runner::{Detail, Runner},
    subject::Subject,
};

fn leaves<'a>(value: Raw<'a>, found: &mut Vec<Raw<'a>>) {
    let before = found.len();
    value.children().for_each(|child| leaves(child.value, found));
    if found.len() == before {
        found.push(value);
    }
}

fn expected_leaves(entry: Entry<'_>) -> Vec<Raw<'_>> {
    let (vector, scope) = entry.vector().unwrap();
    let mut found = Vec::new();
    for selector in vector.section.expected.iter().filter_map(|field| field.selector()) {
        let selected = scope.select(selector, &mut |_, hit| {
            if let Found::Value(value) = hit {
                leaves(value, &mut found);
            }
            Ok(())
        });
        selected.unwrap();
    }
    found
}

/// A value of the same kind that is only a little different.
fn corrupt(value: Raw<'_>) -> String {
    let text = value.text();
    match value.kind() {
        Kind::Null => "false".to_owned(),
        Kind::Boolean => (value != Raw::TRUE).to_string(),
        Kind::Number => format!("{}1", text.replace('0', "2")),
        Kind::String => format!("\"{}{}", if text.starts_with("\"A") { 'B' } else { 'A' }, &text[1..]),
        Kind::Array => "[null]".to_owned(),
        Kind::Object => r#"{"corrupt":null}"#.to_owned(),
    }
}

fn statuses(project: &Project, entries: &[Entry<'_>]) -> Vec<Status> {
    let subject = Subject::named(project, REFERENCE, &[]).unwrap();
    let mut statuses = Vec::new();
    let runner =
        Runner { project, subject: &subject, detail: Detail::Brief, most_workers: None, rerun: &|_| None };
    runner.run(entries, |result| statuses.push(result.status));
    statuses
}

/// Each round corrupts the next value of every case in one section, which keeps the rounds few.
fn assert_each_value_matters(project: &Project, file: &VectorFile<'_>) -> usize {
    let document = file.document.as_ref().unwrap();
    let mut rounds = BTreeMap::<_, Vec<(usize, Range<usize>)>>::new();
    for (position, case) in file.cases.iter().enumerate() {
        let entry = Entry { file, case };
        for (round, leaf) in expected_leaves(entry).into_iter().enumerate() {
            let section = &entry.vector().unwrap().0.section.title;
            rounds.entry((section, round)).or_default().push((position, document.span(leaf).range()));
        }
    }
    for targets in rounds.values() {
        let mut text = document.text().to_owned();
        let ranges: BTreeMap<_, _> = targets.iter().map(|(_, range)| (range.start, range.clone())).collect();
        for range in ranges.into_values().rev() {
            let corrupted = corrupt(Raw::trusted(&text[range.clone()]));
            text.replace_range(range, &corrupted);
        }
        let file = &VectorFile::from_bytes(
            project,
            file.label.clone(),
            file.path.clone(),
            text.into(),
            Hashing::Skip,
        );
        let entries: Vec<_> =
            targets.iter().map(|(position, _)| Entry { file, case: &file.cases[*position] }).collect();
        for ((entry, status), (_, range)) in entries.iter().zip(statuses(project, &entries)).zip(targets) {
            assert!(
                status.fails_run(),
                "{} is {status} without {}",
                entry.name(),
                &document.text()[range.clone()]
            );
        }
    }
    rounds.values().map(Vec::len).sum()
}

fn assert_strong(folder: &str) {
    let project = Project::open(Overrides::default()).unwrap();
    let plan = Plan::load(&project, &[Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)], Hashing::Skip);
    let entries: Vec<_> = plan.entries().collect();
    assert!(statuses(&project, &entries).iter().all(|status| *status == Status::Pass));
    let corrupted: usize = plan.files.iter().map(|file| assert_each_value_matters(&project, file)).sum();
    assert!(corrupted >= entries.len());
}

#[test]
#[cfg(feature = "nps")]
fn corrupting_any_expected_nps_value_fails_its_case() {
    assert_strong("vectors/nps");
    assert_strong("vectors/node-l2/manifest.json");
}

#[test]
#[cfg(feature = "meshline")]
fn corrupting_any_expected_meshline_value_fails_its_case() {
    assert_strong("vectors/meshline");
}
