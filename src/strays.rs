//! What an implementation's lists name that no vector is: each becomes a failing case of its own.
//!
//! A run may cover only some of a project's files, so a name that it does not meet is looked for in
//! the configured paths too before it counts as stray.

use std::{
    collections::{BTreeMap, HashSet},
    path::PathBuf,
};

use crate::{
    implementation::Recorded,
    known_failures::nearest_case,
    parallel,
    plan::{Body, Case, Entry, Fault, Hashing, Plan, VectorFile},
    problem::{Location, did_you_mean, printable},
    project::Project,
    subject::Subject,
};

/// One pretend file for each list with strays.
pub(crate) fn find<'p>(project: &'p Project, plan: &Plan<'_>, subject: &Subject) -> Plan<'p> {
    let mut by_list = BTreeMap::<String, Vec<(String, Fault)>>::new();
    let mut add =
        |list: &str, name: String, fault| by_list.entry(list.to_owned()).or_default().push((name, fault));

    let mut unmet: BTreeMap<_, _> = subject.known_failures.names().collect();
    let mut unasked = subject.recorded.as_deref().map(Recorded::ids).unwrap_or_default();
    let mut unused: Vec<_> =
        subject.declared().iter().filter(|name| project.reference.get(name).is_none()).collect();
    let named_files =
        unmet.keys().filter_map(|name| name.split_once("::")).map(|(file, _)| project.locate(file.as_ref()));
    let mut elsewhere: Vec<PathBuf> =
        project.config_path.iter().flat_map(|_| project.configured_paths()).collect();
    elsewhere.extend(named_files.filter(|path| path.is_file()));

    let mut strike = |plan: &Plan<'_>| {
        if !unmet.is_empty() {
            for entry in plan.entries().filter_map(|entry| subject.known_failures.get(entry.name())) {
                unmet.remove(entry.case.as_str());
            }
        }
        unused.retain(|name| plan.entries().all(|entry| entry.operation() != Some(name)));
        strike_asked(plan, &mut unasked);
        unmet.is_empty() && unused.is_empty() && unasked.is_empty()
    };
    if !strike(plan) {
        strike(&Plan::load(project, &elsewhere, Hashing::Skip));
    }

    for (name, list) in unmet {
        let advice = nearest_case(name, plan.entries());
        let message =
            format!("stale known failure: no case is named `{name}`, or each has a longer entry{advice}");
        add(list, name.to_owned(), Fault { location: None, message });
    }
    for name in unused {
        let known = project.reference.names().chain(plan.entries().take(1000).filter_map(Entry::operation));
        let message =
            format!("`operations` lists `{name}`, which no vector needs{}", did_you_mean(name, known));
        let list = project.config_path.clone().unwrap_or_default();
        add(&list.to_string_lossy(), name.clone(), Fault { location: None, message });
    }
    if let Some(recorded) = &subject.recorded {
        for (line, message) in recorded.faults(&unasked) {
            let location = Some(Location { path: recorded.path.clone(), line, column: 1 });
            add(&recorded.path, format!("line {line}"), Fault { location, message });
        }
    }

    let into_file = |(list, strays): (String, Vec<(String, Fault)>)| {
        let label = project.label(list.as_ref());
        let into_case = |(name, fault): (String, Fault)| Case {
            name: printable(&format!("{label}::{name}")).into_owned(),
            body: Body::Broken(Box::new(fault)),
        };
        VectorFile {
            cases: strays.into_iter().map(into_case).collect(),
            ..VectorFile::empty(label, list.into())
        }
    };
    Plan { files: by_list.into_iter().map(into_file).collect() }
}

/// Removes the ids of the requests that `plan` makes.
fn strike_asked(plan: &Plan<'_>, ids: &mut HashSet<&str>) {
    if ids.is_empty() {
        return;
    }
    let entries: Vec<_> = plan.entries().collect();
    let request_id = |entry: &Entry<'_>| entry.resolve().ok().map(|resolved| resolved.request.id());
    parallel::each_in_order(&entries, request_id, |id| {
        ids.remove(id.unwrap_or_default().as_str());
    });
}
