//! Differential testing, seeded by vectors and knowing no protocol.
//!
//! Each place of each seed is first varied alone. What both implementations answer alike is then combined
//! at random. A disagreement is shrunk as soon as it is met, so that stopping at any time loses nothing.

mod change;
mod file;
mod findings;
mod nudge;
mod pair;
mod places;
mod relevance;
mod schedule;
mod seeds;
mod shrink;
mod variations;

use std::{
    collections::{HashMap, HashSet},
    hash::{DefaultHasher, Hash, Hasher},
};

use indexmap::IndexMap;

use self::{
    change::{Change, pattern},
    findings::{Example, Group},
    pair::{Pair, Renew, Trial},
    relevance::Relevance,
    schedule::{Candidate, Schedule},
    seeds::Seed,
};
pub(crate) use self::{file::vector_file, findings::Findings};
use super::CaseError;
use crate::{
    base::interrupt,
    cases::Case,
    json::{self, Raw, Tree, below},
    model::{Difference, Request, Strictness},
    run::{ImplementationUnderTest, Project},
};

/// Seeds that are varied together, before more are taken up.
const COHORT: usize = 512;
/// Inputs asked about at once. What is learnt from them steers the next, so a batch starts small, and is
/// small again after an adapter has crashed.
const BATCH: (usize, usize) = (16, 256);
/// So many combinations in a row that were all tried before mean that there are no more.
const MOST_REPEATS: usize = 10_000;

pub(crate) struct Settings {
    pub seed: u64,
    pub most_tries: Option<usize>,
}

#[derive(Default)]
pub(crate) struct Exploration {
    /// Seeds that both implementations answered.
    pub seeds: usize,
    /// Those of them on which they differ.
    pub differing_seeds: usize,
    /// How many other seeds there were, by the reason for not using them.
    pub unused_seeds: IndexMap<String, usize>,
    pub faults: Vec<CaseError>,
    /// Varied inputs, not counting those of shrinking.
    pub tries: usize,
    /// Those of them that the baseline rejected, or either side does not support.
    pub dropped: usize,
    pub findings: Findings,
}

/// Explores until the tries or the variations are used up, or until it is [interrupted](interrupt).
/// `under_test` are the baseline and the other.
pub(crate) fn explore<'a>(
    project: &'a Project,
    cases: &[Case<'a>],
    (under_test, renew): ([ImplementationUnderTest; 2], Renew<'a>),
    settings: &Settings,
    progress: &'a dyn Fn(&Exploration),
) -> Exploration {
    let mut explorer = Explorer {
        pair: Pair::new(project, under_test, renew),
        schedule: Schedule::new(settings.seed),
        relevance: HashMap::new(),
        seen: HashSet::new(),
        most_tries: settings.most_tries.unwrap_or(usize::MAX),
        progress,
        result: Exploration::default(),
    };
    for cohort in seeds::in_turns(project, cases, COHORT, &mut explorer.schedule.rng).chunks(COHORT) {
        explorer.take_up(project, cohort);
        if !explorer.try_all(Schedule::next_single) {
            return explorer.result;
        }
    }
    explorer.try_all(Schedule::next_combination);
    explorer.result
}

struct Explorer<'a> {
    pair: Pair<'a>,
    schedule: Schedule<'a>,
    relevance: HashMap<&'a str, Relevance>,
    /// Hashes of the requests that have been made.
    seen: HashSet<u64>,
    most_tries: usize,
    progress: &'a dyn Fn(&Exploration),
    result: Exploration,
}

/// An input on which the two differ.
struct Disagreement {
    input: String,
    output: String,
    differences: Vec<Difference>,
}

impl<'a> Explorer<'a> {
    /// Asks about seeds as they are, and schedules those that are worth varying.
    fn take_up(&mut self, project: &Project, cases: &[Case<'a>]) {
        let mut seeds = Vec::new();
        for case in cases {
            match Seed::of(project, *case) {
                Ok(Some(seed)) => match self.reason_to_leave_out(case, &seed) {
                    Some(reason) => {
                        // Nor is it to come back as a variation of another seed.
                        self.is_new(&seed.request(&[]));
                        self.relevance.entry(seed.operation).or_default().expect(&seed.expected);
                        *self.result.unused_seeds.entry(reason).or_default() += 1;
                    }
                    None => seeds.push(seed),
                },
                Ok(None) => {}
                Err(faults) => self.result.faults.extend(faults),
            }
        }
        seeds
            .iter()
            .for_each(|seed| self.relevance.entry(seed.operation).or_default().expect(&seed.expected));
        seeds.retain(|seed| self.is_new(&seed.request(&[])));
        let (requests, strictness): (Vec<_>, Vec<_>) =
            seeds.iter().map(|seed| (seed.request(&[]), seed.strictness)).unzip();
        let mut answered = Vec::new();
        for (mut seed, trial) in seeds.into_iter().zip(self.pair.ask_seeds(&requests, &strictness)) {
            match trial {
                Trial::Dropped(why) => *self.result.unused_seeds.entry(why.message).or_default() += 1,
                Trial::Erred(why) => {
                    self.schedule.lend(&seed);
                    self.result.findings.add_error(&why.message, || seed.describe(&[]));
                }
                Trial::Compared(output, differences) => {
                    self.schedule.lend(&seed);
                    self.relevance.entry(seed.operation).or_default().observe(&seed.expected, &differences);
                    seed.output = output;
                    answered.push((seed, differences));
                }
            }
        }
        for (mut seed, differences) in answered {
            self.result.seeds += 1;
            let differences = self.relevant(&seed, differences);
            // Where the answers differ even in shape, every variation would only say so again.
            let is_usable = differences.iter().all(|at| at.expected.is_some() && at.actual.is_some());
            seed.excused.extend(Group::of(seed.operation, &differences).fields);
            if !differences.is_empty() {
                self.result.differing_seeds += 1;
                let found =
                    Disagreement { input: seed.input.clone(), output: seed.output.clone(), differences };
                let (group, example) = self.example(&seed, found);
                self.result.findings.add(group, example);
            }
            if is_usable {
                self.schedule.add(seed);
            }
        }
    }

    /// Why a difference on this seed, or near it, would be no news.
    fn reason_to_leave_out(&self, case: &Case<'_>, seed: &Seed<'_>) -> Option<String> {
        let known = self.pair.known_to_fail(*case).map(|name| format!("a known failure of `{name}`"));
        known.or_else(|| seed.has_alternatives.then(|| "the layout accepts several outputs".to_owned()))
    }

    /// Tries all that `next` gives, and says whether there is room for more.
    fn try_all(&mut self, next: fn(&mut Schedule<'a>) -> Option<Candidate>) -> bool {
        let mut batch = BATCH.0;
        while self.result.tries < self.most_tries && !interrupt::is_requested() {
            let (mut candidates, mut requests, mut repeats) = (Vec::new(), Vec::new(), 0);
            while requests.len() < batch.min(self.most_tries - self.result.tries)
                && !interrupt::is_requested()
                && let Some(candidate) = next(&mut self.schedule)
            {
                let request = self.schedule.seeds[candidate.seed].request(&candidate.changes);
                if self.is_new(&request) {
                    repeats = 0;
                    requests.push(request);
                    candidates.push(candidate);
                } else if candidate.site.is_none() {
                    repeats += 1;
                    if repeats == MOST_REPEATS {
                        break;
                    }
                }
            }
            if requests.is_empty() {
                return !interrupt::is_requested();
            }
            let strictness: Vec<_> =
                candidates.iter().map(|next| self.schedule.seeds[next.seed].strictness).collect();
            let trials = self.pair.ask(&requests, &strictness);
            batch = if trials.iter().any(Trial::was_costly) { BATCH.0 } else { BATCH.1.min(batch * 2) };
            for ((candidate, request), trial) in candidates.into_iter().zip(requests).zip(trials) {
                self.learn(candidate, request.input, trial);
            }
            (self.progress)(&self.result);
        }
        false
    }

    fn learn(&mut self, candidate: Candidate, input: String, trial: Trial) {
        if matches!(trial, Trial::Dropped(_)) && interrupt::is_requested() {
            return;
        }
        self.result.tries += 1;
        self.schedule.note_cost(&candidate, &trial);
        let seed = &self.schedule.seeds[candidate.seed];
        let (output, differences) = match trial {
            Trial::Dropped(_) => return self.result.dropped += 1,
            Trial::Erred(why) => {
                return self.result.findings.add_error(&why.message, || seed.describe(&candidate.changes));
            }
            Trial::Compared(output, differences) => (output, self.relevant(seed, differences)),
        };
        if differences.is_empty() {
            self.schedule.note_agreement(candidate, &output);
        } else if self
            .result
            .findings
            .is_worth_shrinking(Group::of(seed.operation, &differences), &candidate.changes)
        {
            let smallest = self.shrink(candidate.seed, Disagreement { input, output, differences });
            let (group, example) = self.example(&self.schedule.seeds[candidate.seed], smallest);
            self.result.findings.add(group, example);
        }
    }

    /// The least change from a seed on which the two still differ, in whatever fields.
    fn shrink(&mut self, seed: usize, mut found: Disagreement) -> Disagreement {
        let seed = &self.schedule.seeds[seed];
        let original = Raw::trusted(&seed.input);
        loop {
            let forms = shrink::smaller(original, &change::between(original, Raw::trusted(&found.input)));
            let requests = forms
                .iter()
                .filter(|form| !self.schedule.is_struck(seed, form))
                .map(|form| seed.request(form));
            let requests: Vec<_> = requests.collect();
            let trials = self.pair.ask(&requests, &vec![seed.strictness; requests.len()]);
            let smaller = requests.into_iter().zip(trials).find_map(|(Request { input, .. }, trial)| {
                let Trial::Compared(output, differences) = trial else { return None };
                let differences = self.relevant(seed, differences);
                (!differences.is_empty()).then_some(Disagreement { input, output, differences })
            });
            match smaller {
                Some(smaller) => found = smaller,
                None => return found,
            }
        }
    }

    fn relevant(&self, seed: &Seed<'_>, mut differences: Vec<Difference>) -> Vec<Difference> {
        differences.retain(|difference| {
            let place = pattern(&difference.pointer);
            self.relevance[seed.operation].counts(difference, seed.strictness)
                && !seed.excused.iter().any(|excused| json::is_within(&place, excused))
        });
        differences
    }

    fn example(
        &self,
        seed: &Seed<'_>,
        Disagreement { input, output, differences }: Disagreement,
    ) -> (Group, Example) {
        let changes = change::between(Raw::trusted(&seed.input), Raw::trusted(&input));
        let mut expected = Tree::Text(Raw::trusted(output.trim_ascii()));
        if let (Strictness::Subset, Tree::Object(members)) = (seed.strictness, expected.open()) {
            let mut compared = members.clone();
            compared.retain(|name, _| self.relevance[seed.operation].is_expected(&pattern(&below("", name))));
            if !compared.is_empty() {
                *members = compared;
            }
        }
        let group = Group::of(seed.operation, &differences);
        let example = Example {
            description: seed.describe(&changes),
            places: changes.iter().map(|Change { pointer, .. }| pattern(pointer)).collect(),
            expected: expected.compact(),
            strictness: seed.strictness,
            input,
            differences,
        };
        (group, example)
    }

    fn is_new(&mut self, request: &Request<'_>) -> bool {
        let mut hasher = DefaultHasher::new();
        (&request.operation, &request.input).hash(&mut hasher);
        self.seen.insert(hasher.finish())
    }
}
