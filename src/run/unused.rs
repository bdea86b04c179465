//! The entries of an implementation's lists that no case uses. Each becomes a failing case of its own.
//!
//! A run may cover only some of a project's files, so an entry that it does not use is looked for in the
//! configured paths too.

use std::{
    collections::{BTreeMap, HashSet},
    path::PathBuf,
};

use super::{ImplementationUnderTest, Project};
use crate::{
    base::{
        FileError, Location, parallel,
        text::{did_you_mean, printable},
    },
    cases::{Case, Content, Extent, Hashing, Plan, Slot, VectorFile, nearest_case},
    implementation::Recorded,
};

/// One file of failing cases for each list with unused entries.
pub(super) fn find<'p>(project: &'p Project, plan: &Plan<'_>, tested: &ImplementationUnderTest) -> Plan<'p> {
    let mut by_list = BTreeMap::<String, Vec<(String, FileError)>>::new();
    let mut add =
        |list: &str, name: String, error| by_list.entry(list.to_owned()).or_default().push((name, error));

    let mut unmet: BTreeMap<_, _> = tested.known_failures.names().collect();
    let mut unasked = tested.recorded.as_deref().map(Recorded::ids).unwrap_or_default();
    let mut unused: Vec<_> =
        tested.declared().iter().filter(|name| project.reference.get(name).is_none()).collect();
    let named_files =
        unmet.keys().filter_map(|name| name.split_once("::")).map(|(file, _)| project.locate(file.as_ref()));
    let mut elsewhere: Vec<PathBuf> =
        project.config_path.iter().flat_map(|_| project.configured_paths()).collect();
    elsewhere.extend(named_files.filter(|path| path.is_file()));

    let mut strike = |plan: &Plan<'_>| {
        if !unmet.is_empty() {
            for case in plan.cases().filter_map(|case| tested.known_failures.get(case.name())) {
                unmet.remove(case.case.as_str());
            }
        }
        unused.retain(|name| plan.cases().all(|case| case.operation() != Some(name)));
        strike_asked(project, plan, &mut unasked);
        unmet.is_empty() && unused.is_empty() && unasked.is_empty()
    };
    if !strike(plan) {
        strike(&project.load(&elsewhere, Hashing::Skip));
    }

    for (name, list) in unmet {
        let advice = nearest_case(name, plan.cases());
        let message =
            format!("stale known failure: no case is named `{name}`, or each has a longer entry{advice}");
        add(list, name.to_owned(), FileError { location: None, message });
    }
    for name in unused {
        let known = project.reference.names().chain(plan.cases().take(1000).filter_map(Case::operation));
        let message =
            format!("`operations` lists `{name}`, which no vector needs{}", did_you_mean(name, known));
        let list = project.config_path.clone().unwrap_or_default();
        add(&list.to_string_lossy(), name.clone(), FileError { location: None, message });
    }
    if let Some(recorded) = &tested.recorded {
        for (line, message) in recorded.bad_lines(&unasked) {
            let location = Some(Location { path: recorded.path.clone(), line, column: 1 });
            add(&recorded.path, format!("line {line}"), FileError { location, message });
        }
    }

    let into_file = |(list, entries): (String, Vec<(String, FileError)>)| {
        let label = project.finder.root.label(list.as_ref());
        let into_case = |(name, error): (String, FileError)| Slot {
            name: printable(&format!("{label}::{name}")).into_owned(),
            content: Content::broken(error, Extent::Case),
        };
        VectorFile {
            slots: entries.into_iter().map(into_case).collect(),
            ..VectorFile::empty(label, list.into())
        }
    };
    Plan { files: by_list.into_iter().map(into_file).collect() }
}

/// Removes the ids of the requests that `plan` makes.
fn strike_asked(project: &Project, plan: &Plan<'_>, ids: &mut HashSet<&str>) {
    if ids.is_empty() {
        return;
    }
    let cases: Vec<_> = plan.cases().collect();
    let request_id = |case: &Case<'_>| project.request(*case).ok().map(|request| request.id());
    parallel::each_in_order(&cases, request_id, |id| {
        ids.remove(id.unwrap_or_default().as_str());
    });
}
