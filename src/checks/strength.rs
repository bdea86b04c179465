//! Proof that our own vectors can fail: each expected value is corrupted in turn, in the file's text.

use std::{
    collections::{BTreeMap, HashSet},
    ops::Range,
};

use crate::{
    Harness,
    base::parallel,
    cases::{Case, Hashing, Plan, VectorFile, resolve::Found},
    json::{Kind, Raw},
    model::Status,
    run::{Detail, ImplementationUnderTest, Options, Project, REFERENCE, Run},
};

fn leaves<'a>(value: Raw<'a>, found: &mut Vec<Raw<'a>>) {
    let before = found.len();
    value.children().for_each(|child| leaves(child.value, found));
    if found.len() == before {
        found.push(value);
    }
}

fn expected_leaves(case: Case<'_>) -> Vec<Raw<'_>> {
    let (place, scope) = case.place().unwrap();
    let mut found = Vec::new();
    for selector in place.section.expected.iter().filter_map(|field| field.selector()) {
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

/// The name and status of each case of `plan` that `selects` takes.
fn statuses(
    project: &Project,
    plan: &Plan<'_>,
    selects: impl Fn(&str) -> bool + Sync,
) -> Vec<(String, Status)> {
    let tested = ImplementationUnderTest::named(project, REFERENCE).unwrap();
    let options = Options { selects: &|_, case| selects(case.name()), ..Options::all(Detail::Brief) };
    let mut statuses = Vec::new();
    Run::new(project, plan, [&tested])
        .execute(&options, |result| statuses.push((result.name, result.status)));
    statuses
}

/// Each round corrupts the next value of every case in one section, which keeps the rounds few.
fn assert_each_value_matters(project: &Project, file: &VectorFile<'_>) -> usize {
    let document = file.document.as_ref().unwrap();
    let mut rounds = BTreeMap::<_, Vec<(&str, Range<usize>)>>::new();
    for case in file.cases() {
        for (round, leaf) in expected_leaves(case).into_iter().enumerate() {
            let section = case.place().unwrap().0.section.position;
            rounds.entry((section, round)).or_default().push((case.name(), document.span(leaf).range()));
        }
    }
    for targets in rounds.values() {
        let mut text = document.text().to_owned();
        let ranges: BTreeMap<_, _> = targets.iter().map(|(_, range)| (range.start, range.clone())).collect();
        for range in ranges.into_values().rev() {
            let corrupted = corrupt(Raw::trusted(&text[range.clone()]));
            text.replace_range(range, &corrupted);
        }
        let (label, path) = (file.label.clone(), file.path.clone());
        let plan = Plan {
            files: vec![VectorFile::from_bytes(&project.layouts, label, path, text.into(), Hashing::Skip)],
        };
        let names: HashSet<_> = targets.iter().map(|(name, _)| *name).collect();
        let statuses = statuses(project, &plan, |name| names.contains(name));
        assert_eq!(statuses.len(), targets.len());
        for ((name, status), (_, range)) in statuses.into_iter().zip(targets) {
            assert!(status.fails_run(), "{name} is {status} without {}", &document.text()[range.clone()]);
        }
    }
    rounds.values().map(Vec::len).sum()
}

#[test]
fn corrupting_any_value_that_an_evaluator_is_held_to_fails_its_case() {
    let (project, paths, _) = Harness::new().open().unwrap();
    let mut plan = project.load(&paths, Hashing::Skip);
    let has_evaluator =
        |case: Case<'_>| case.operation().is_some_and(|name| project.reference.get(name).is_some());
    plan.files.retain(|file| file.cases().all(has_evaluator));
    let mut sound = statuses(&project, &plan, |_| true);
    sound.retain(|(_, status)| !matches!(status, Status::Pass | Status::Partial));
    assert_eq!(sound, []);
    let mut corrupted = 0;
    parallel::each_in_order(
        &plan.files,
        |file| assert_each_value_matters(&project, file),
        |count| corrupted += count,
    );
    assert!(corrupted >= plan.cases().count());
}
