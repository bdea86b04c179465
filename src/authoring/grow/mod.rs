//! Finds what one implementation does that the vectors do not pin, and the smallest input that shows each.

mod behaviour;
mod choose;
mod observe;

use std::{collections::HashSet, rc::Rc};

use indexmap::IndexMap;

pub(crate) use self::behaviour::Sort;
use super::{
    CaseError,
    search::{Panel, Purpose, Replies, Search, Settings, Totals, Use, Vector},
    vary::{Candidate, Response, hash},
};
use crate::{cases::Case, judge::Signatures, run::Project};

/// What the search found that the given vectors do not show.
pub(crate) struct Growth {
    pub vectors: Vec<Vector>,
    /// What each of those pins, or each pair of them, with its operation.
    pub pinned: Vec<(String, Sort, String)>,
    /// Behaviours for which there was no room.
    pub left_out: usize,
}

/// One behaviour, with the best inputs so far that show it.
struct Witness {
    sort: Sort,
    /// Behaviours of one topic take turns with those of others.
    topic: u64,
    /// So do its ways of changing an input: one that gives a second answer comes late.
    way: u64,
    claim: String,
    seed: usize,
    /// Inputs and outputs: one, or the two sides of a boundary.
    cases: Vec<(Rc<str>, Rc<str>)>,
    /// Lower is better: the changes from the seed, how little of the implementation the parent reaches, and length.
    rank: (usize, isize, usize),
}

#[derive(Default)]
pub(crate) struct Grower {
    witnesses: IndexMap<u64, Witness>,
    /// The keys of behaviours that the seeds show, and of their inputs.
    given: HashSet<u64>,
}

pub(crate) fn grow<'a>(
    project: &'a Project,
    cases: &[Case<'a>],
    panel: Panel,
    (settings, most_vectors): (Settings, usize),
    progress: &dyn Fn(&Totals, &Grower),
) -> (Totals, Growth) {
    let (mut search, mut grower) = (Search::new(project, panel, settings), Grower::default());
    // Next to a case that the implementation gets wrong, its answers cannot be trusted.
    let mut seeds = cases.to_vec();
    seeds.retain(|case| {
        let tested = &search.panel.members[0];
        let is_trusted = tested.entries_for(*case).is_empty() && !tested.excludes(*case);
        if !is_trusted {
            search.leave_out(format!("a known failure of `{}`, or excluded for it", tested.name));
        }
        is_trusted
    });
    search.run(&seeds, &mut grower, progress);
    let growth = choose::choose(&search, grower, most_vectors);
    (search.totals, growth)
}

fn key(parts: &[&str]) -> u64 {
    parts.iter().fold(0, |key, part| hash(key, part.bytes().chain([0])))
}

impl<'a> Purpose<'a> for Grower {
    fn take_up(&mut self, search: &mut Search<'a>, replies: Vec<(usize, Replies)>) -> Vec<Use> {
        let Search { project, panel, seeds, totals, .. } = search;
        let used = |(seed, replies): (usize, Replies)| {
            let (seed, tested) = (&seeds[seed], &panel.members[0]);
            let signer = project.reference.get(seed.operation).filter(|_| tested.random_signatures);
            match replies.answers[0].outcome.output() {
                Ok(output)
                    if seed.is_failed_by(
                        project,
                        output,
                        signer.map_or(Signatures::Fixed, Signatures::Random),
                    ) =>
                {
                    let message =
                        format!("`{}` fails `{}`, so it cannot be trusted near it", tested.name, seed.name);
                    totals.faults.push(CaseError::of_case(seed.case, message));
                    Use::None("the implementation fails it".to_owned())
                }
                Ok(output) => Use::Agreed(output.to_owned()),
                Err(why) => Use::None(why.to_owned()),
            }
        };
        replies.into_iter().map(used).collect()
    }

    fn begin(&mut self, search: &mut Search<'a>) {
        for (name, operation) in &search.generator.operations {
            let seeds =
                operation.parents.iter().filter(|parent| *parent.input == search.seeds[parent.seed].input);
            self.note_given(name, operation, &seeds.collect::<Vec<_>>());
        }
    }

    fn learn(&mut self, search: &mut Search<'a>, name: &'a str, candidate: Candidate, replies: Replies) {
        let operation = &mut search.generator.operations[name];
        let Ok(output) = replies.answers[0].outcome.output() else {
            search.totals.dropped += 1;
            operation.note(&candidate, if replies.was_costly { Response::Costly } else { Response::Refused });
            return;
        };
        if let Some(reading) = operation.note(&candidate, Response::Output(output)) {
            self.observe(name, operation, &candidate, (reading, output));
        }
        for edge in std::mem::take(&mut operation.edges) {
            self.observe_edge(name, operation, &edge);
        }
    }
}
