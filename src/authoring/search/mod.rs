//! What `explore` and `grow` share: taking up seeds, and asking about new inputs until it is time to stop.

mod file;
mod panel;
mod ration;
mod relevance;
mod seeds;

use std::{collections::HashMap, time::Instant};

use indexmap::{IndexMap, IndexSet};

pub(crate) use self::{
    file::{Vector, vector_file},
    panel::{Panel, Replies},
    seeds::Seed,
};
use self::{ration::Ration, relevance::Relevance};
use super::{
    CaseError,
    vary::{Candidate, Generator, Start},
};
use crate::{base::interrupt, cases::Case, model::Request, run::Project};

/// Seeds that are taken up together.
const COHORT: usize = 2048;
/// Tries between one cohort and the next.
const TRIES_A_COHORT: usize = 10 * COHORT;
/// Inputs asked about at once. What is learnt from them steers the next, so a batch starts small, and is
/// small again after an adapter has crashed.
const BATCH: (usize, usize) = (16, 256);
/// A batch grows by one in so many tries, since a search for a boundary takes only one step a batch.
const TRIES_A_STEP: usize = 24;

pub(crate) struct Settings {
    pub seed: u64,
    pub most_tries: Option<usize>,
    pub deadline: Option<Instant>,
}

#[derive(Default)]
pub(crate) struct Totals {
    /// Seeds that are varied.
    pub seeds: usize,
    /// How many other cases there were, by the reason for not using them.
    pub unused_seeds: IndexMap<String, usize>,
    pub faults: Vec<CaseError>,
    /// Varied inputs, not counting those of shrinking.
    pub tries: usize,
    /// Those of them that the baseline rejected as malformed, or that are not supported.
    pub dropped: usize,
    /// Those on which the baseline crashed or timed out, with the first of them and what happened.
    pub crashes: usize,
    pub first_crash: Option<[String; 2]>,
    /// Whether the search ended because every input that it can make had been tried.
    pub is_exhausted: bool,
    /// What adapters did wrong that is no input's doing.
    pub misconduct: Vec<String>,
}

/// What a search is for.
pub(super) trait Purpose<'a> {
    /// Takes the replies for seeds, each with its position in [`Search::seeds`], and says what to make of each.
    fn take_up(&mut self, search: &mut Search<'a>, replies: Vec<(usize, Replies)>) -> Vec<Use>;

    /// Called once the generator has those seeds.
    fn begin(&mut self, search: &mut Search<'a>);

    /// Takes the replies for a new input, and passes on to the generator what came of it.
    fn learn(&mut self, search: &mut Search<'a>, operation: &'a str, candidate: Candidate, replies: Replies);
}

/// What a seed is good for.
pub(super) enum Use {
    /// Other seeds may borrow from it.
    Lend,
    /// It has this output, but implementations differ in part of it.
    Disputed(String),
    Agreed(String),
    /// Nothing, and why.
    None(String),
}

pub(super) struct Search<'a> {
    pub project: &'a Project,
    pub panel: Panel,
    pub generator: Generator<'a>,
    pub seeds: Vec<Seed<'a>>,
    pub relevance: HashMap<&'a str, Relevance>,
    pub totals: Totals,
    ration: Ration<(&'a str, Candidate)>,
    settings: Settings,
}

impl<'a> Search<'a> {
    pub fn new(project: &'a Project, panel: Panel, settings: Settings) -> Self {
        Self {
            project,
            panel,
            generator: Generator::new(settings.seed),
            seeds: Vec::new(),
            relevance: HashMap::new(),
            totals: Totals::default(),
            ration: Ration::new(settings.most_tries.is_none()),
            settings,
        }
    }

    /// The case as a seed, unless it is disabled or broken. What it expects is noted either way.
    pub fn seed(&mut self, case: Case<'a>) -> Option<Seed<'a>> {
        let seed =
            Seed::of(self.project, case).map_err(|faults| self.totals.faults.extend(faults)).ok()??;
        self.relevance.entry(seed.operation).or_default().expect(&seed.expected);
        Some(seed)
    }

    pub fn leave_out(&mut self, reason: String) {
        *self.totals.unused_seeds.entry(reason).or_default() += 1;
    }

    pub fn is_out_of_time(&self) -> bool {
        interrupt::is_requested() || self.settings.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Searches until the time, the tries or the inputs are used up.
    pub fn run<P: Purpose<'a>>(
        &mut self,
        cases: &[Case<'a>],
        purpose: &mut P,
        progress: &dyn Fn(&Totals, &P),
    ) {
        let cases =
            seeds::in_turns(self.project, cases, COHORT, &mut fastrand::Rng::with_seed(self.settings.seed));
        let most_tries = self.settings.most_tries.unwrap_or(usize::MAX);
        let mut cohorts = cases.chunks(COHORT);
        while let Some(cohort) = cohorts.next() {
            self.take_up(cohort, purpose);
            let is_last = cohorts.len() == 0;
            let until = if is_last { most_tries } else { most_tries.min(self.totals.tries + TRIES_A_COHORT) };
            self.totals.is_exhausted = !self.vary(until, purpose, progress) && is_last;
            if self.totals.tries >= most_tries || self.is_out_of_time() {
                break;
            }
        }
        for cohort in cohorts {
            *self.totals.unused_seeds.entry("the search ended first".into()).or_default() += cohort.len();
        }
        self.totals.misconduct = self.panel.finish();
    }

    fn take_up(&mut self, cases: &[Case<'a>], purpose: &mut impl Purpose<'a>) {
        let (first, mut requests) = (self.seeds.len(), IndexSet::new());
        for case in cases {
            match self.seed(*case) {
                Some(seed) if seed.has_alternatives => {
                    self.leave_out("the layout accepts several outputs".into())
                }
                Some(seed) if requests.insert((seed.operation, seed.input.clone())) => self.seeds.push(seed),
                _ => {}
            }
        }
        let requests: Vec<_> =
            self.seeds[first..].iter().map(|seed| seed.request(seed.input.clone())).collect();
        let replies =
            (first..).zip(self.panel.ask_seeds(&requests, self.settings.most_tries.is_none())).collect();
        let uses = purpose.take_up(self, replies);
        let mut starts = IndexMap::<_, Vec<_>>::new();
        for ((position, seed), used) in self.seeds.iter().enumerate().skip(first).zip(&uses) {
            let output = match used {
                Use::None(why) => {
                    *self.totals.unused_seeds.entry(why.clone()).or_default() += 1;
                    continue;
                }
                Use::Lend => None,
                Use::Disputed(output) | Use::Agreed(output) => Some(output.as_str()),
            };
            self.totals.seeds += usize::from(output.is_some());
            let start = Start {
                seed: position,
                input: &seed.input,
                output,
                is_agreed: matches!(used, Use::Agreed(_)),
            };
            starts.entry(seed.operation).or_default().push(start);
        }
        self.generator.add(&starts);
        purpose.begin(self);
    }

    /// Tries new inputs until there have been so many in all. Returns false if there are no more.
    fn vary<P: Purpose<'a>>(
        &mut self,
        until: usize,
        purpose: &mut P,
        progress: &dyn Fn(&Totals, &P),
    ) -> bool {
        let mut size = BATCH.0;
        while self.totals.tries < until && !self.is_out_of_time() {
            let batch = self.ration.batch(size.min(until - self.totals.tries), |count| {
                let made = self.generator.batch(count).into_iter();
                made.map(|input| (self.generator.seed_of(input.0, &input.1), input)).collect()
            });
            if batch.is_empty() {
                return false;
            }
            let request = |(_, (operation, candidate)): &(usize, (&'a str, Candidate))| Request {
                operation: (*operation).into(),
                input: candidate.input.clone(),
            };
            let replies = self.panel.ask(&batch.iter().map(request).collect::<Vec<_>>());
            size = if replies.iter().any(|replies| replies.was_costly) {
                BATCH.0
            } else {
                (BATCH.0 + self.totals.tries / TRIES_A_STEP).min(size * 2).min(BATCH.1)
            };
            for ((seed, (operation, candidate)), replies) in batch.into_iter().zip(replies) {
                self.ration.charge(seed, &replies);
                let is_whole = replies.answers.iter().all(|answer| answer.outcome.output().is_ok());
                if is_whole || !interrupt::is_requested() {
                    self.count(seed, &candidate, &replies);
                    purpose.learn(self, operation, candidate, replies);
                }
            }
            progress(&self.totals, purpose);
        }
        true
    }

    fn count(&mut self, seed: usize, candidate: &Candidate, replies: &Replies) {
        self.totals.tries += 1;
        if let (Err(why), true) = (replies.answers[0].outcome.output(), replies.was_costly) {
            let seed = &self.seeds[seed];
            self.totals.crashes += 1;
            self.totals.first_crash.get_or_insert_with(|| [seed.describe(&candidate.input), summary(why)]);
        }
    }
}

/// An adapter's fault on one line. The end of its standard error says the most.
pub(super) fn summary(message: &str) -> String {
    let mut lines = message.lines();
    let first = lines.next().unwrap_or_default();
    match lines.filter_map(|line| line.strip_prefix("stderr: ")).next_back() {
        Some(last) => format!("{first}: {last}"),
        None => first.to_owned(),
    }
}
