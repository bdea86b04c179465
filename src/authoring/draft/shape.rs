//! Finds where the cases of a document are.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use super::{formats::Parsed, roles};
use crate::{
    cases::layout::Step,
    json::{Kind, Raw},
    source::{Format, SourceFile},
};

/// A path from the root.
pub(super) type Steps = Vec<Step>;

/// How deep cases are looked for.
const MOST_STEPS: usize = 8;
/// An object with more lists than this is taken to hold groups of one kind, not sections. So is one with more
/// than a few whose records have the same first field.
const MOST_SECTIONS: usize = 24;
const FEW_SECTIONS: usize = 4;
/// How many values at one path are looked at.
const SAMPLE: usize = 2000;

/// The paths to the cases of each file.
pub(super) fn of_files(files: &[SourceFile], parsed: &[Option<Parsed>]) -> Vec<Vec<Steps>> {
    let mut paths: Vec<_> =
        parsed.iter().map(|file| file.as_ref().map(case_paths).unwrap_or_default()).collect();
    let mut folders = HashMap::<_, Vec<_>>::new();
    for (position, (file, parsed)) in files.iter().zip(parsed).enumerate() {
        let object =
            parsed.as_ref().map(|parsed| parsed.document.root()).filter(|root| root.kind() == Kind::Object);
        folders.entry(file.path.parent()).or_default().extend(object.map(|object| (position, object)));
    }
    // A file is one case if most beside it are, or if it is one of many records that hold no list of cases.
    for objects in folders.values() {
        let cases = objects.iter().filter(|(at, _)| paths[*at] == [Vec::new()]).count();
        let has_no_list = |at: usize| {
            parsed[at].as_ref().is_some_and(|file| !paths[at].iter().any(|path| is_plain(file, path)))
        };
        let listless: Vec<_> = objects.iter().map(|(at, _)| *at).filter(|at| has_no_list(*at)).collect();
        let members = members(objects.iter().map(|(_, object)| *object));
        let is_common = |values: &&Vec<Raw<'_>>| 10 * values.len() >= 8 * objects.len();
        let has_scalars =
            members.values().filter(is_common).any(|values| values.iter().all(|value| !value.is_container()));
        let are_records = objects.len() > 3 && has_scalars && members.values().filter(is_common).count() > 1;
        if 2 * cases > objects.len() || (are_records && listless.len() + cases >= objects.len()) {
            listless.into_iter().for_each(|at| paths[at] = vec![Vec::new()]);
        }
    }
    paths
}

/// Whether each file is plainly a file of cases by itself, and so no part of a case.
pub(super) fn stand_alone(
    files: &[SourceFile],
    parsed: &[Option<Parsed>],
    paths: &[Vec<Steps>],
) -> Vec<bool> {
    // Suites often come in both YAML and JSON. Those that test a parser have no one shape.
    let has_one_shape = paths.iter().filter(|paths| !paths.is_empty()).collect::<HashSet<_>>().len() == 1;
    let mut by_stem = HashMap::<_, usize>::new();
    for (file, _) in files.iter().zip(paths).filter(|(_, paths)| has_one_shape && !paths.is_empty()) {
        *by_stem.entry(file.path.with_extension("")).or_default() += 1;
    }
    let is_twin = |at: usize, file: &Parsed| {
        let stem = files[at].path.file_stem().unwrap_or_default().to_string_lossy();
        matches!(file.format, Format::Json | Format::Yaml)
            && !roles::is_input(&stem)
            && by_stem.get(&files[at].path.with_extension("")) > Some(&1)
    };
    let stands_alone = |at: usize| {
        parsed[at].as_ref().is_some_and(|file| {
            is_twin(at, file) || has_expectations(file, &paths[at]) || lists_inputs(file, &paths[at])
        })
    };
    (0..files.len()).map(stands_alone).collect()
}

/// Whether the values at a path are plainly cases.
fn is_plain(file: &Parsed, path: &Steps) -> bool {
    let is_named_so = |name| roles::holds_tests(name) || roles::validity(name).is_some();
    has_expectations(file, std::slice::from_ref(path)) || path.iter().filter_map(Step::name).any(is_named_so)
}

/// The path to each kind of case in a file.
fn case_paths(file: &Parsed) -> Vec<Steps> {
    let root = file.document.root();
    let mut paths = Vec::new();
    if root.kind() == Kind::Object && is_case(&[root]) {
        return vec![Vec::new()];
    }
    in_holders(&[root], &mut Vec::new(), &mut paths);
    // Beside lists that plainly hold cases, others are more likely to be keys or other shared data.
    if paths.iter().any(|path| is_plain(file, path)) {
        paths.retain(|path| is_plain(file, path));
    }
    if paths.is_empty() && root.has_children() {
        let has_input =
            root.kind() == Kind::Object && root.children().any(|member| roles::is_input(&member.key.token()));
        let is_flat = root.children().all(|child| !child.value.is_container());
        paths.extend(if has_input { Some(Vec::new()) } else { is_flat.then(|| vec![Step::Each]) });
    }
    paths
}

/// Whether the cases at some of these paths have a field that is plainly an expectation.
fn has_expectations(file: &Parsed, paths: &[Steps]) -> bool {
    paths.iter().any(|path| expects(&values(&[file], path).take(SAMPLE).collect::<Vec<_>>()))
}

/// Whether each item of some list has a field that is plainly an input.
fn lists_inputs(file: &Parsed, paths: &[Steps]) -> bool {
    let has_input = |case: Raw<'_>| case.children().any(|field| roles::is_input(&field.key.token()));
    paths.iter().any(|path| !path.is_empty() && values(&[file], path).take(SAMPLE).all(has_input))
}

/// Every value at a path, in each file.
pub(super) fn values<'a>(files: &'a [&'a Parsed], path: &'a [Step]) -> impl Iterator<Item = Raw<'a>> {
    files
        .iter()
        .flat_map(move |file| crate::cases::layout::values_at(&file.document, file.document.root(), path))
}

/// The values of each member of these objects.
pub(super) fn members<'a>(objects: impl IntoIterator<Item = Raw<'a>>) -> IndexMap<String, Vec<Raw<'a>>> {
    let mut members = IndexMap::<_, Vec<_>>::new();
    for child in objects.into_iter().flat_map(Raw::children) {
        members.entry(child.key.token().into_owned()).or_default().push(child.value);
    }
    members
}

fn objects<'a>(values: &[Raw<'a>]) -> impl Iterator<Item = Raw<'a>> {
    values.iter().copied().filter(|value| value.kind() == Kind::Object)
}

fn items<'a>(holders: &[Raw<'a>]) -> Vec<Raw<'a>> {
    holders.iter().flat_map(|holder| holder.children()).map(|child| child.value).take(SAMPLE).collect()
}

/// Whether a member with this name and these values is plainly an expectation.
pub(super) fn is_expectation(name: &str, values: &[Raw<'_>]) -> bool {
    let is_boolean = |value: &Raw<'_>| ["true", "false"].contains(&value.label().to_lowercase().as_str());
    roles::is_expected(name) || (roles::is_verdict(name) && values.iter().all(is_boolean))
}

fn expects(records: &[Raw<'_>]) -> bool {
    members(objects(records)).iter().any(|(name, values)| is_expectation(name, values))
}

fn is_case(records: &[Raw<'_>]) -> bool {
    expects(records)
        && !members(objects(records))
            .iter()
            .any(|(name, values)| roles::holds_tests(name) && is_collection(values))
}

/// Whether these are lists of records or rows, or objects whose members are records of one kind.
fn is_collection(holders: &[Raw<'_>]) -> bool {
    let items = items(holders);
    let records = objects(&items).count();
    if holders.iter().all(|holder| holder.kind() == Kind::Array) {
        let containers = items.iter().filter(|item| item.is_container()).count();
        return containers > 0 && 3 * containers >= items.len();
    }
    let has_common_member =
        || members(items.iter().copied()).values().any(|values| 10 * values.len() >= 8 * records);
    let is_keyed = || {
        records > 1 || expects(&items) || members(objects(&items)).keys().any(|name| roles::holds_tests(name))
    };
    holders.iter().all(|holder| holder.kind() == Kind::Object)
        && records == items.len()
        && is_keyed()
        && has_common_member()
}

/// Looks in values that may be collections, or objects with collections further in.
fn in_holders(holders: &[Raw<'_>], path: &mut Steps, paths: &mut Vec<Steps>) {
    if path.len() >= MOST_STEPS {
        return;
    }
    let members = members(objects(holders));
    let mut descend = |step, look: &dyn Fn(&mut Steps, &mut Vec<Steps>)| {
        path.push(step);
        look(path, paths);
        path.pop();
    };
    let are_lists = members.values().flatten().all(|value| value.kind() == Kind::Array);
    let are_sections = members.keys().any(|name| roles::validity(name).is_some());
    if is_collection(holders) && !are_sections {
        return descend(Step::Each, &|path, paths| in_records(&items(holders), path, paths));
    }
    let first_field = |lists: &Vec<Raw<'_>>| {
        Some(lists[0].children().next()?.value.children().next()?.key.token().into_owned())
    };
    let are_alike = || !are_sections && members.values().map(first_field).collect::<HashSet<_>>().len() == 1;
    if are_lists && (members.len() > MOST_SECTIONS || (members.len() > FEW_SECTIONS && are_alike())) {
        return descend(Step::Each, &|path, paths| in_holders(&items(holders), path, paths));
    }
    for (name, values) in members.iter().filter(|(name, _)| !roles::is_prose(name)) {
        let is_list_of_inputs = (roles::validity(name).is_some() || roles::holds_tests(name))
            && values.iter().all(|value| value.kind() == Kind::Array && value.has_children())
            && !is_collection(values);
        descend(Step::Name(name.clone()), &|path, paths| {
            if is_list_of_inputs {
                paths.push([&path[..], &[Step::Each]].concat())
            } else {
                in_holders(values, path, paths)
            }
        });
    }
}

/// Looks at the items of a collection, which are cases or else groups of them.
fn in_records(records: &[Raw<'_>], path: &mut Steps, paths: &mut Vec<Steps>) {
    let before = paths.len();
    let groups = objects(records).count();
    if !is_case(records) {
        for (name, values) in members(objects(records)) {
            let holds_cases = roles::holds_tests(&name)
                || roles::validity(&name).is_some()
                || (!roles::is_input(&name)
                    && 2 * values.len() > groups
                    && is_collection(&values)
                    && expects(&items(&values)));
            if holds_cases && values.iter().all(|value| value.is_container()) {
                path.push(Step::Name(name));
                if is_collection(&values) {
                    in_holders(&values, path, paths);
                } else if values.iter().any(|value| value.kind() == Kind::Array && value.has_children()) {
                    paths.push([&path[..], &[Step::Each]].concat());
                }
                path.pop();
            }
        }
    }
    if paths.len() == before {
        paths.push(path.clone());
    }
}
