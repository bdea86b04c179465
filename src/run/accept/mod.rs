//! Writes a run's failures, errors and skips into each implementation's list of known failures.

mod group;
mod lists;
mod revise;

use std::{collections::HashMap, path::PathBuf};

use self::lists::Lists;
use crate::{
    base::{SetupError, interrupt, text::counted},
    cases::{Case, Plan},
    judge::known_failures::Standing,
    model::Status,
    report::{CaseResult, text},
    run::{Detail, ImplementationUnderTest, Observation, Options, Project, Run, unused::Unused},
};

/// Results that cannot be accepted and are printed.
const MOST_SHOWN: usize = 5;

pub(crate) struct Settings<'a> {
    /// For new entries, in place of a description of the failure.
    pub reason: Option<&'a str>,
    /// Whether only to remove what no longer applies.
    pub only_prunes: bool,
    /// Those of the plan.
    pub paths: &'a [PathBuf],
    pub selects: &'a (dyn Fn(&ImplementationUnderTest, Case<'_>) -> bool + Sync),
    /// Whether the selection is all that the project's plain run has.
    pub is_whole: bool,
}

pub(crate) struct Outcome {
    /// What was done, and what is left.
    pub lines: Vec<String>,
    /// Whether all that was asked could be done.
    pub is_green: bool,
}

/// A case that fell short, or that an entry covers.
struct Seen {
    name: String,
    file: String,
    operation: String,
    observation: Observation,
}

/// What came of one implementation's run.
#[derive(Default)]
struct Results {
    seen: Vec<Seen>,
    /// Those that fail the run and that no entry can excuse.
    left: Vec<CaseResult>,
    has_answered: bool,
    has_checked: bool,
}

impl Results {
    fn add(&mut self, result: CaseResult, observation: Option<Box<Observation>>) {
        let status = observation.as_ref().map_or(result.status, |observation| observation.verdict.status);
        self.has_checked |= status != Status::Skip;
        match observation {
            Some(observation) => {
                self.has_answered |= !observation.has_crashed;
                let CaseResult { name, file, operation, .. } = result;
                self.seen.push(Seen {
                    name,
                    file,
                    operation: operation.unwrap_or_default(),
                    observation: *observation,
                });
            }
            None if status.fails_run() => self.left.push(result),
            None => self.has_answered |= status != Status::Skip,
        }
    }
}

/// Runs the selection, and edits the lists.
pub(crate) fn accept(
    project: &Project,
    plan: &Plan<'_>,
    under_test: &[&ImplementationUnderTest],
    settings: &Settings<'_>,
) -> Result<Outcome, SetupError> {
    if settings.reason.is_some_and(|reason| reason.trim().is_empty()) {
        return Err(SetupError::new("the reason is empty"));
    }
    let mut by_name = HashMap::<String, Results>::new();
    interrupt::listen();
    let options = Options { selects: settings.selects, observes: true, ..Options::all(Detail::Brief) };
    Run::new(project, plan, under_test.iter().copied()).execute_observing(&options, |result, observation| {
        by_name.entry(result.implementation.clone()).or_default().add(result, observation);
    });
    if interrupt::is_requested() {
        return Ok(Outcome { lines: vec!["interrupted, so nothing was written".into()], is_green: false });
    }

    let mut lists = Lists::new(project, under_test);
    let mut outcome = Outcome { lines: Vec::new(), is_green: true };
    for tested in under_test {
        let Results { seen, mut left, has_answered, has_checked } =
            by_name.remove(&tested.name).unwrap_or_default();
        let mut complaints = Vec::new();
        let is_new_crash = |case: &&Seen| {
            case.observation.has_crashed && matches!(case.observation.standing, Standing::Unlisted)
        };
        // A wrong command crashes on every case too, and is no failure to put on record.
        if let Some(first) =
            seen.iter().find(is_new_crash).filter(|_| !has_answered && seen.len() + left.len() > 1)
        {
            let reason = first.observation.verdict.reason.as_deref().unwrap_or_default();
            complaints.push("nothing was written, as it answered no case".to_owned());
            complaints.extend(reason.lines().map(|line| format!("    {line}")));
            left.clear();
        } else {
            let is_whole = settings.is_whole && left.is_empty();
            let unused = Unused::after(project, plan, settings.paths, tested);
            complaints.extend(unused.ambiguous().map(|(_, message)| message));
            let revision = revise::revise(tested, &seen, &unused.entries, settings.only_prunes, is_whole);
            let new = group::entries(plan, &revision.new, is_whole, settings.reason);
            let (changed, removed) = revision.counts();
            let added = format!(
                "{} new {} for {}",
                new.len(),
                if new.len() == 1 { "entry" } else { "entries" },
                counted(revision.new.len(), "case")
            );
            outcome.lines.push(format!("{}: {added}, {changed} changed, {removed} removed", tested.name));
            complaints.extend(revision.complaints);
            complaints.extend(lists.edit(tested, revision.changes, &new)?);
            complaints
                .extend((!has_checked).then(|| "nothing was checked, so the run still fails".to_owned()));
        }
        if !left.is_empty() {
            complaints.push(format!("{} cannot be accepted", counted(left.len(), "error")));
        }
        for result in left.iter().take(MOST_SHOWN) {
            complaints.push(format!("  {}", result.name));
            complaints.extend(text::explain(result).iter().map(|line| format!("    {line}")));
        }
        outcome.is_green &= complaints.is_empty();
        let label =
            |line: String| if line.starts_with(' ') { line } else { format!("{}: {line}", tested.name) };
        outcome.lines.extend(complaints.into_iter().map(label));
    }
    outcome.lines.extend(lists.save()?.iter().map(|path| format!("wrote {}", path.display())));
    Ok(outcome)
}
