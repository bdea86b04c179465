//! The entries of an implementation's lists that no case uses, or that are ambiguous. Each becomes a failing
//! case of its own.
//!
//! A run may cover only some of a project's files, so an entry is looked for in the others too.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    env,
    path::PathBuf,
};

use globset::GlobSet;

use super::{ImplementationUnderTest, Project};
use crate::{
    base::{
        FileError, Location, parallel,
        text::{counted, did_you_mean, printable},
    },
    cases::{Case, Content, Extent, Hashing, Plan, Slot, VectorFile, nearest_case},
    implementation::Recorded,
    judge::{
        Shortfall,
        known_failures::{KnownFailure, Match},
    },
    model::{Status, endings},
    source::{Finder, Source},
};

/// Entries that get a "did you mean". Each costs a comparison with many names.
const MOST_ADVISED: usize = 5;

/// What no case has used so far.
pub(crate) struct Unused<'t> {
    tested: &'t ImplementationUnderTest,
    pub entries: HashSet<Match>,
    /// The cases that each entry for one unpinned case covers, up to two.
    covered: BTreeMap<usize, Vec<String>>,
    operations: Vec<&'t String>,
    answers: HashSet<&'t str>,
}

impl<'t> Unused<'t> {
    /// What is left once `plan`, which is of `paths`, and the project's other files have been gone through.
    pub fn after(
        project: &Project,
        plan: &Plan<'_>,
        paths: &[PathBuf],
        tested: &'t ImplementationUnderTest,
    ) -> Self {
        let known = &tested.known_failures.entries;
        let entries = known.iter().enumerate().flat_map(|(entry, listed)| match &listed.entry.pins {
            Some(pins) => pins.iter().map(|pin| Match { entry, pin: Some(*pin) }).collect(),
            None => vec![Match { entry, pin: None }],
        });
        let mut unused = Self {
            tested,
            entries: entries.collect(),
            covered: BTreeMap::new(),
            operations: tested
                .declared()
                .iter()
                .filter(|name| project.reference.get(name).is_none())
                .collect(),
            answers: tested.recorded.as_deref().map(Recorded::ids).unwrap_or_default(),
        };
        unused.strike(project, plan, true);

        let mut seen: HashSet<_> = plan.files.iter().map(|file| file.label.clone()).collect();
        let mut others = |finder: &Finder, paths: &[PathBuf], but: &HashSet<PathBuf>| {
            let mut sources = finder.find(paths, &project.layouts);
            sources.retain(|Source { file, .. }| {
                !file.path.canonicalize().is_ok_and(|path| but.contains(&path))
                    && seen.insert(file.label.clone())
            });
            Plan::load(&project.layouts, &sources, Hashing::Skip)
        };
        let configured: Vec<_> =
            project.config_path.iter().flat_map(|_| project.configured_paths()).collect();
        let may_be_ambiguous =
            unused.covered.iter().any(|(entry, cases)| known[*entry].entry.case.as_ref() != cases.first());
        if may_be_ambiguous || !unused.is_empty() {
            // A file that a link gives a second name is not a second match.
            let own = plan.files.iter().filter_map(|file| file.path.canonicalize().ok()).collect();
            unused.strike(project, &others(&project.finder, &configured, &own), true);
        }
        if !unused.is_empty() {
            let named: BTreeSet<_> =
                unused.entries.iter().filter_map(|found| file_of(&known[found.entry].entry)).collect();
            let named =
                named.into_iter().map(|file| project.locate(file.as_ref())).filter(|path| path.exists());
            let everywhere: Vec<_> =
                configured.into_iter().chain(paths.iter().cloned()).chain(named).collect();
            let finder = Finder { exclude: GlobSet::empty(), ..project.finder.clone() };
            unused.strike(project, &others(&finder, &everywhere, &HashSet::new()), false);
        }
        unused
    }

    /// Each entry for one case that matches two, with a message.
    pub fn ambiguous(&self) -> impl Iterator<Item = (usize, String)> {
        self.covered.iter().filter(|(_, cases)| cases.len() > 1).map(|(entry, cases)| {
            let (title, cases) = (self.tested.known_failures.entries[*entry].entry.title(), cases.join(" and "));
            (*entry, format!("the known failure `{title}` is for one case, but matches {cases}; give more of the name, or use `glob`"))
        })
    }

    fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.operations.is_empty() && self.answers.is_empty()
    }

    /// Takes off what `plan` uses. Its files are the project's own if `is_kept`, and else left out of it.
    fn strike(&mut self, project: &Project, plan: &Plan<'_>, is_kept: bool) {
        let (tested, has_answers) = (self.tested, !self.answers.is_empty());
        let known = &tested.known_failures.entries;
        self.operations.retain(|name| plan.cases().all(|case| case.operation() != Some(name)));
        if known.is_empty() && !has_answers {
            return;
        }
        let cases: Vec<_> = plan.cases().collect();
        let uses = |case: &Case<'_>| {
            let id = has_answers.then(|| project.request(*case).ok()).flatten().map(|request| request.id());
            (tested.entries_for(*case), id)
        };
        let mut names = cases.iter().map(|case| case.name());
        parallel::each_in_order(&cases, uses, |(matches, id)| {
            let name = names.next().unwrap_or_default();
            self.answers.remove(id.unwrap_or_default().as_str());
            for found in matches {
                self.entries.remove(&found);
                if is_kept && found.pin.is_none() && known[found.entry].entry.case.is_some() {
                    let covered = self.covered.entry(found.entry).or_default();
                    covered.extend((covered.len() < 2).then(|| name.to_owned()));
                }
            }
        });
        // What cannot be read may hold an entry's case.
        let unread = |file: &&VectorFile<'_>| {
            file.document.is_none() && file.path.exists()
                || file.cases().any(|case| case.operation().is_none() && !case.is_broken_file())
        };
        let unread: HashSet<_> = plan.files.iter().filter(unread).map(|file| file.label.as_str()).collect();
        let unread: HashSet<_> = unread.into_iter().flat_map(endings).collect();
        self.entries.retain(|found| match file_of(&known[found.entry].entry) {
            Some(file) => !unread.contains(file),
            None => !is_kept || unread.is_empty(),
        });
    }
}

/// The file that an entry names, if it does.
fn file_of(entry: &KnownFailure) -> Option<&str> {
    entry.file.as_deref().or_else(|| Some(entry.case.as_ref()?.split_once("::")?.0))
}

/// One file of failing cases for each list with such entries.
pub(super) fn find<'p>(
    project: &'p Project,
    plan: &Plan<'_>,
    paths: &[PathBuf],
    tested: &ImplementationUnderTest,
) -> Plan<'p> {
    let unused = Unused::after(project, plan, paths, tested);
    let Unused { entries, operations, answers, .. } = &unused;
    let mut by_list = BTreeMap::<String, Vec<(String, FileError)>>::new();
    let mut add =
        |list: &str, name: String, error| by_list.entry(list.to_owned()).or_default().push((name, error));

    let known = &tested.known_failures.entries;
    let mut unused_pins = BTreeMap::<_, usize>::new();
    entries
        .iter()
        .for_each(|found| *unused_pins.entry(found.entry).or_default() += usize::from(found.pin.is_some()));
    let stale = unused_pins.into_iter().enumerate().map(|(position, (entry, pins))| {
        let cause = match &known[entry].entry.case {
            _ if pins > 0 => format!("{} that it pins changed or went", counted(pins, "vector")),
            Some(name) => {
                let advice =
                    if position < MOST_ADVISED { nearest_case(name, plan.cases()) } else { String::new() };
                format!("no case is named `{name}`, or each has a longer entry{advice}")
            }
            None => "it covers no case".to_owned(),
        };
        (
            entry,
            format!(
                "stale known failure: {cause}\nhint: `vecrun accept --prune` removes what no longer applies"
            ),
        )
    });
    let mut titles = HashSet::new();
    for (entry, message) in stale.chain(unused.ambiguous()).collect::<BTreeMap<_, _>>() {
        let (list, title) = (known[entry].file.to_string_lossy(), known[entry].entry.title());
        let name = if titles.insert(title.clone()) { title } else { format!("{title}#{}", entry + 1) };
        add(&list, name, FileError::new(message));
    }
    for name in operations {
        let known = project.reference.names().chain(plan.cases().take(1000).filter_map(Case::operation));
        let message =
            format!("`operations` lists `{name}`, which no vector needs{}", did_you_mean(name, known));
        let list = project.config_path.clone().unwrap_or_default();
        add(&list.to_string_lossy(), (*name).clone(), FileError::new(message));
    }
    if let Some(recorded) = &tested.recorded {
        for (line, message) in recorded.bad_lines(answers) {
            let location = Some(Location { path: recorded.path.clone(), line, column: 1 });
            add(&recorded.path, format!("line {line}"), FileError { location, message });
        }
    }
    // Each of nextest's processes sees one result, so only a case of its own can hold the exit rule.
    if env::var_os("NEXTEST").is_some() && plan.cases().all(|case| is_sure_to_skip(project, tested, case)) {
        let message = format!("nothing is checked: `{}` skips every case", tested.name);
        add("runner.toml", "anything checked".to_owned(), FileError::new(message));
    }

    let into_file = |(list, entries): (String, Vec<(String, FileError)>)| {
        let label = project.finder.root.label(list.as_ref());
        let into_case = |(name, error): (String, FileError)| {
            Slot::new(
                printable(&format!("{label}::{name}")).into_owned(),
                Content::broken(error, Extent::Case),
            )
        };
        VectorFile {
            slots: entries.into_iter().map(into_case).collect(),
            ..VectorFile::empty(label, list.into())
        }
    };
    Plan { files: by_list.into_iter().map(into_file).collect() }
}

/// Whether the case is skipped, or an entry requires that it be.
fn is_sure_to_skip(project: &Project, tested: &ImplementationUnderTest, case: Case<'_>) -> bool {
    let expects_skip = |found: &Match| {
        let entry = &tested.known_failures.entries[found.entry].entry;
        entry.expect == Shortfall::Skip && !entry.flaky
    };
    super::prepare(project, tested, case).is_err_and(|verdict| verdict.status == Status::Skip)
        || tested.entries_for(case).iter().any(expects_skip)
}
