//! Runs a selection of cases against the implementations under test.

use std::{
    path::PathBuf,
    sync::{
        atomic::{AtomicBool, Ordering},
        mpsc,
    },
    thread,
};

use super::{
    Detail, ImplementationUnderTest, Project,
    ask::{self, Drive},
    judging::{Judging, Observation},
    unused,
};
use crate::{
    cases::{Case, Plan},
    model::Status,
    report::{CaseResult, Quoter, Shard},
};

/// The cases that could run, for each implementation.
pub(crate) struct Run<'a> {
    project: &'a Project,
    plan: &'a Plan<'a>,
    /// Each with a failing case for every entry of its lists that nothing uses.
    implementations: Vec<(&'a ImplementationUnderTest, Plan<'a>)>,
}

/// What to run, and how.
pub(crate) struct Options<'o> {
    pub selects: &'o (dyn Fn(&ImplementationUnderTest, Case<'_>) -> bool + Sync),
    /// The part of the selected cases to run.
    pub shard: Option<&'o Shard>,
    pub detail: Detail,
    /// The most cases under way at once, if the user limits it.
    pub most_workers: Option<usize>,
    /// Whether to stop at the first case that fails the run.
    pub fails_fast: bool,
    /// Whether a skip needs no entry, as in a certificate, which lists it for what it is.
    pub allows_skips: bool,
    /// Whether to deliver an [`Observation`] of each case that falls short or is listed.
    pub observes: bool,
    /// The command that reruns a case, where there is one.
    pub rerun: &'o (dyn Fn(&ImplementationUnderTest, Case<'_>) -> Option<String> + Sync),
}

impl Options<'_> {
    /// Every case, with no limit on workers.
    pub fn all(detail: Detail) -> Self {
        Self {
            selects: &|_, _| true,
            shard: None,
            detail,
            most_workers: None,
            fails_fast: false,
            allows_skips: false,
            observes: false,
            rerun: &|_, _| None,
        }
    }
}

impl<'a> Run<'a> {
    pub fn new(
        project: &'a Project,
        plan: &'a Plan<'a>,
        implementations: impl IntoIterator<Item = &'a ImplementationUnderTest>,
    ) -> Self {
        Self {
            project,
            plan,
            implementations: implementations.into_iter().map(|tested| (tested, Plan::default())).collect(),
        }
    }

    /// Adds a failing case for each known failure, declared operation and recorded answer that nothing uses.
    /// `paths` are those of the plan.
    pub fn with_unused_entries(mut self, paths: &[PathBuf]) -> Self {
        for (tested, entries) in &mut self.implementations {
            *entries = unused::find(self.project, self.plan, paths, tested);
        }
        self
    }

    /// Every case for every implementation, in the order of the results.
    pub fn cases(&self) -> impl Iterator<Item = (&ImplementationUnderTest, Case<'_>)> + Clone {
        self.implementations.iter().flat_map(|(tested, unused)| {
            self.plan.cases().chain(unused.cases()).map(move |case| (*tested, case))
        })
    }

    /// Delivers one result for each selected case, in the order of [`Run::cases`].
    pub fn execute(&self, options: &Options<'_>, mut deliver: impl FnMut(CaseResult)) {
        self.execute_observing(options, |result, _| deliver(result));
    }

    /// Implementations run side by side, unless one worker is all that is allowed. The results of each but
    /// the first wait in memory for their turn.
    pub fn execute_observing(
        &self,
        options: &Options<'_>,
        mut deliver: impl FnMut(CaseResult, Option<Box<Observation>>),
    ) {
        let is_serial =
            options.most_workers == Some(1) || self.project.config.jobs.is_some_and(|jobs| jobs.get() == 1);
        let stop = &AtomicBool::new(false);
        let mut quoter = Quoter::default();
        let mut deliver = |(result, observation): (CaseResult, _)| {
            if !stop.load(Ordering::Relaxed) {
                stop.store(options.fails_fast && result.status.fails_run(), Ordering::Relaxed);
                deliver(quoter.complete(result), observation);
            }
        };
        let (here, beside) = self.implementations.split_at(if is_serial {
            self.implementations.len()
        } else {
            self.implementations.len().min(1)
        });
        thread::scope(|scope| {
            let mut waiting = Vec::new();
            for (tested, unused) in beside {
                let (sender, results) = mpsc::channel();
                scope.spawn(move || {
                    self.run_one(tested, unused, options, stop, |result| drop(sender.send(result)))
                });
                waiting.push(results);
            }
            for (tested, unused) in here {
                self.run_one(tested, unused, options, stop, &mut deliver);
            }
            waiting.into_iter().flatten().for_each(&mut deliver);
        });
    }

    fn run_one(
        &self,
        tested: &ImplementationUnderTest,
        unused: &Plan<'_>,
        options: &Options<'_>,
        stop: &AtomicBool,
        mut deliver: impl FnMut((CaseResult, Option<Box<Observation>>)),
    ) {
        let is_selected = |case: &Case<'_>| (options.selects)(tested, *case);
        let (first, step) = options.shard.map_or((0, 1), |shard| (shard.index - 1, shard.count));
        let mut cases: Vec<_> = self.plan.cases().filter(is_selected).skip(first).step_by(step).collect();
        // These belong to no shard, so the first has them.
        cases.extend(unused.cases().filter(|case| first == 0 && is_selected(case)));

        let mut outstanding = cases.len();
        let job = Judging { project: self.project, tested, options };
        let drive = Drive { most_workers: options.most_workers, stop: options.fails_fast.then_some(stop) };
        ask::each(tested, &job, &cases, drive, |(mut result, mut observation)| {
            outstanding -= 1;
            // libtest is told of every case before any runs, so an error at the end is given to the last.
            if outstanding == 0
                && let Err(error) = tested.finish()
            {
                let reasons = result.reason.filter(|_| result.status.fails_run()).into_iter().chain([error]);
                (result.status, result.reason) =
                    (Status::Error, Some(reasons.collect::<Vec<_>>().join("\n")));
                // It may need the cases before it to come again, and no entry excuses it.
                (result.rerun, observation) = (None, None);
            }
            deliver((result, observation));
        });
    }
}
