//! Which input to try next. The order depends on the random seed and on answers, never on the clock.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    ops::Range,
    rc::Rc,
};

use super::{
    change::{Change, pattern},
    pair::Trial,
    places::Siblings,
    seeds::{Seed, Site},
    variations::{self, Variation},
};
use crate::json::{Kind, Raw};

/// A place is left alone once this many of its values have each cost a restart.
const MOST_STRIKES: usize = 4;

pub(super) struct Candidate {
    pub seed: usize,
    /// The site that this varies, unless it is a combination.
    pub site: Option<usize>,
    pub changes: Vec<Change>,
}

/// What is left to try at one site.
struct Turn {
    seed: usize,
    site: usize,
    variations: std::vec::IntoIter<Variation>,
}

pub(super) struct Schedule<'a> {
    pub rng: fastrand::Rng,
    pub seeds: Vec<Seed<'a>>,
    siblings: HashMap<&'a str, Siblings>,
    /// Seeds whose variations are yet to be worked out.
    fresh: Range<usize>,
    /// The sites take turns, so that each has its best variations tried before any has its worst.
    this_round: VecDeque<Turn>,
    next_round: VecDeque<Turn>,
    /// The sites, as seed and position, at which some change told.
    telling: Vec<(usize, usize)>,
    /// An adapter that crashes on one missing or unknown member will on many. So this is how many such
    /// variations a batch may hold: more as they are answered, and after a crash none until the last.
    allowance: Option<usize>,
    spent: usize,
    postponed: VecDeque<Candidate>,
    /// By operation and place: the values that made an adapter crash or hang.
    strikes: HashMap<(&'a str, String), HashSet<Option<Rc<str>>>>,
}

impl<'a> Schedule<'a> {
    pub fn new(seed: u64) -> Self {
        Self {
            rng: fastrand::Rng::with_seed(seed),
            seeds: Vec::new(),
            siblings: HashMap::new(),
            fresh: 0..0,
            this_round: VecDeque::new(),
            next_round: VecDeque::new(),
            telling: Vec::new(),
            allowance: Some(2),
            spent: 0,
            postponed: VecDeque::new(),
            strikes: HashMap::new(),
        }
    }

    /// Lets other seeds borrow from this one.
    pub fn lend(&mut self, seed: &Seed<'a>) {
        self.siblings.entry(seed.operation).or_default().add(Raw::trusted(&seed.input));
    }

    pub fn add(&mut self, seed: Seed<'a>) {
        self.seeds.push(seed);
        self.fresh.end = self.seeds.len();
    }

    /// The next variation of one site, until the seeds so far have none left.
    pub fn next_single(&mut self) -> Option<Candidate> {
        loop {
            let is_due =
                self.allowance.is_some_and(|allowance| self.spent < allowance) && !self.postponed.is_empty();
            match if is_due { None } else { self.next_in_turn() } {
                Some(candidate) if self.changes_members(&candidate) => self.postponed.push_back(candidate),
                Some(candidate) => return Some(candidate),
                None => {
                    let candidate = self.postponed.pop_front()?;
                    if !self.is_struck(&self.seeds[candidate.seed], &candidate.changes) {
                        self.spent += 1;
                        return Some(candidate);
                    }
                }
            }
        }
    }

    fn next_in_turn(&mut self) -> Option<Candidate> {
        loop {
            if self.this_round.is_empty() && !self.start_seed() {
                std::mem::swap(&mut self.this_round, &mut self.next_round);
                if self.this_round.is_empty() {
                    return None;
                }
            }
            let Some(Turn { seed, site, mut variations }) = self.this_round.pop_front() else { continue };
            if let Some(changes) = variations.find(|changes| !self.is_struck(&self.seeds[seed], changes)) {
                self.next_round.push_back(Turn { seed, site, variations });
                return Some(Candidate { seed, site: Some(site), changes });
            }
        }
    }

    /// Gives the sites of one more seed their first turn, if there is one more.
    fn start_seed(&mut self) -> bool {
        let Some(position) = self.fresh.next() else { return false };
        let seed = &mut self.seeds[position];
        let sites = variations::of(&seed.input, &self.siblings[seed.operation], &mut self.rng);
        seed.sites.resize_with(sites.len(), Site::default);
        let turn = |(site, variations): (_, Vec<_>)| Turn {
            seed: position,
            site,
            variations: variations.into_iter(),
        };
        self.this_round.extend(sites.into_iter().enumerate().map(turn));
        true
    }

    /// A few changes that tell, among any number that alone do not. Those cost nothing to add, may be
    /// what a bug needs, and are shrunk away if they are not.
    pub fn next_combination(&mut self) -> Option<Candidate> {
        let rng = &mut self.rng;
        let (seed, lead) = match rng.choice(&self.telling).filter(|_| rng.u8(..4) > 0) {
            Some((seed, site)) => (*seed, Some(*site)),
            None => (rng.choice(0..self.seeds.len())?, None),
        };
        let sites = &self.seeds[seed].sites;
        let mut changes = Vec::new();
        let share = rng.f64() * 0.4;
        for site in sites {
            if rng.f64() < share {
                // A dropped member is one variation among dozens, and the only way to a default.
                let drops = site
                    .silent
                    .iter()
                    .find(|changes| changes[0].value.is_none())
                    .filter(|_| rng.u8(..4) == 0);
                changes.extend(drops.or_else(|| rng.choice(&site.silent)).into_iter().flatten().cloned());
            }
        }
        let telling: Vec<_> = sites.iter().filter(|site| !site.telling.is_empty()).collect();
        let more: Vec<_> = (0..rng.u8(..3)).filter_map(|_| rng.choice(&telling).copied()).collect();
        for site in lead.map(|lead| &sites[lead]).into_iter().chain(more) {
            changes.extend(rng.choice(&site.telling).into_iter().flatten().cloned());
        }
        // A value that replaces a whole object must not undo the changes within it.
        changes.sort_by_key(|change| change.pointer.matches('/').count());
        Some(Candidate { seed, site: None, changes })
    }

    /// Notes a variation that both answered alike, the baseline with `output`, for use in combinations.
    pub fn note_agreement(&mut self, Candidate { seed, site, changes }: Candidate, output: &str) {
        let Some(position) = site else { return };
        let is_silent = self.seeds[seed].output == output;
        let site = &mut self.seeds[seed].sites[position];
        if is_silent {
            return site.silent.push(changes);
        }
        if site.telling.is_empty() {
            self.telling.push((seed, position));
        }
        site.telling.push(changes);
    }

    /// Notes whether a variation cost a restart, so that other seeds can be spared it.
    pub fn note_cost(&mut self, candidate: &Candidate, trial: &Trial) {
        self.spent = 0;
        let Some(change) = candidate.changes.first().filter(|_| candidate.site.is_some()) else { return };
        if self.changes_members(candidate) {
            let earned = usize::from(!matches!(trial, Trial::Dropped(_)));
            self.allowance =
                self.allowance.filter(|_| !trial.was_costly()).map(|allowance| allowance + earned);
        }
        if trial.was_costly() {
            let place = (self.seeds[candidate.seed].operation, pattern(&change.pointer));
            self.strikes.entry(place).or_default().insert(change.value.clone());
        }
    }

    /// Whether a variation may leave the input with other members than its seed has.
    fn changes_members(&self, Candidate { seed, changes, .. }: &Candidate) -> bool {
        changes.iter().any(|Change { pointer, value }| {
            value.as_deref().is_none_or(|value| Raw::trusted(value).kind() == Kind::Object)
                || Raw::trusted(&self.seeds[*seed].input).at(pointer).is_none()
        })
    }

    /// Whether one of `changes` is likely to cost a restart.
    pub fn is_struck(&self, seed: &Seed<'a>, changes: &[Change]) -> bool {
        let is_struck = |change: &Change| {
            let strikes = self.strikes.get(&(seed.operation, pattern(&change.pointer)));
            strikes.is_some_and(|values| values.len() >= MOST_STRIKES || values.contains(&change.value))
        };
        !self.strikes.is_empty() && changes.iter().any(is_struck)
    }
}
