//! Varies each place of each seed alone, and then combines what was answered.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    ops::Range,
    rc::Rc,
};

use fastrand::Rng;

use super::{
    answers::Reading,
    change::{Change, pattern},
    places::Siblings,
    variations::{self, Variation},
};
use crate::json::{Kind, Raw, overlap};

/// A place is left alone once this many of its values have each cost a restart.
const MOST_STRIKES: usize = 4;
/// Ways to make one seed fail that are tried in pairs.
const MOST_FAULTS: usize = 32;

struct Seed {
    parent: usize,
    input: Rc<str>,
    reading: Reading,
    sites: Vec<Site>,
    /// Changes that give a shorter answer of another kind, one for each member's name and kind.
    faults: Vec<(Fault, Change)>,
}

/// The last name in a change's pointer, and the kind of answer.
type Fault = (String, usize);

/// One place of a seed, with the variations of it that were answered.
#[derive(Default)]
struct Site {
    /// Those that change the output.
    telling: Vec<Variation>,
    /// Those that leave it as it was.
    silent: Vec<Variation>,
}

pub(super) struct Plan {
    seed: usize,
    /// The site that this varies, unless it is a combination.
    pub site: Option<usize>,
    pub changes: Vec<Change>,
    /// For two faults at once: the kind of answer that each gives alone.
    pub faults: Option<[usize; 2]>,
}

/// What is left to try at one site.
struct Turn {
    seed: usize,
    site: usize,
    variations: std::vec::IntoIter<Variation>,
}

/// The plans for one operation.
#[derive(Default)]
pub(super) struct Planner {
    seeds: Vec<Seed>,
    siblings: Siblings,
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
    postponed: VecDeque<Plan>,
    /// By place: the values that made an adapter crash or hang.
    strikes: HashMap<String, HashSet<Option<Rc<str>>>>,
    /// Two faults at once show which check comes first.
    pairs: VecDeque<Plan>,
    paired: HashSet<[Fault; 2]>,
}

impl Planner {
    pub fn new() -> Self {
        Self { allowance: Some(2), ..Self::default() }
    }

    /// Lets seeds borrow from this input.
    pub fn lend(&mut self, input: Raw<'_>) {
        self.siblings.add(input);
    }

    pub fn add(&mut self, parent: usize, input: Rc<str>, reading: Reading) {
        self.seeds.push(Seed { parent, input, reading, sites: Vec::new(), faults: Vec::new() });
        self.fresh.end = self.seeds.len();
    }

    /// The next plan, with the parent that it changes.
    pub fn next(&mut self, rng: &mut Rng) -> Option<(usize, Plan)> {
        let plan = self
            .pairs
            .pop_front()
            .or_else(|| self.next_single(rng))
            .or_else(|| self.next_combination(rng))?;
        Some((self.seeds[plan.seed].parent, plan))
    }

    /// The next variation of one site, until the seeds so far have none left.
    fn next_single(&mut self, rng: &mut Rng) -> Option<Plan> {
        loop {
            let is_due =
                self.allowance.is_some_and(|allowance| self.spent < allowance) && !self.postponed.is_empty();
            match if is_due { None } else { self.next_in_turn(rng) } {
                Some(plan) if self.changes_members(&plan) => self.postponed.push_back(plan),
                Some(plan) => return Some(plan),
                None => {
                    let plan = self.postponed.pop_front()?;
                    if !self.is_struck(&plan.changes) {
                        self.spent += 1;
                        return Some(plan);
                    }
                }
            }
        }
    }

    fn next_in_turn(&mut self, rng: &mut Rng) -> Option<Plan> {
        loop {
            if self.this_round.is_empty() && !self.start_seed(rng) {
                std::mem::swap(&mut self.this_round, &mut self.next_round);
                if self.this_round.is_empty() {
                    return None;
                }
            }
            let Some(Turn { seed, site, mut variations }) = self.this_round.pop_front() else { continue };
            if let Some(changes) = variations.find(|changes| !self.is_struck(changes)) {
                self.next_round.push_back(Turn { seed, site, variations });
                return Some(Plan { seed, site: Some(site), changes, faults: None });
            }
        }
    }

    /// Gives the sites of one more seed their first turn, if there is one more.
    fn start_seed(&mut self, rng: &mut Rng) -> bool {
        let Some(position) = self.fresh.next() else { return false };
        let seed = &mut self.seeds[position];
        let sites = variations::of(&seed.input, &self.siblings, rng);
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
    fn next_combination(&self, rng: &mut Rng) -> Option<Plan> {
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
        Some(Plan { seed, site: None, changes, faults: None })
    }

    /// Notes a variation that was answered, for use in combinations.
    pub fn note_answer(&mut self, Plan { seed, site, changes, .. }: &Plan, reading: Reading) {
        let Some(position) = *site else { return };
        let own = self.seeds[*seed].reading;
        let site = &mut self.seeds[*seed].sites[position];
        if own.hash == reading.hash {
            return site.silent.push(changes.clone());
        }
        if site.telling.is_empty() {
            self.telling.push((*seed, position));
        }
        site.telling.push(changes.clone());
        if let [change] = &changes[..]
            && reading.kind != own.kind
            && reading.length < own.length
        {
            self.pair(*seed, change, reading.kind);
        }
    }

    fn pair(&mut self, seed: usize, change: &Change, kind: usize) {
        let place = pattern(&change.pointer);
        let fault = (place.trim_end_matches("/*").rsplit('/').next().unwrap_or_default().to_owned(), kind);
        let faults = &mut self.seeds[seed].faults;
        if faults.len() == MOST_FAULTS || faults.iter().any(|(known, _)| *known == fault) {
            return;
        }
        for (known, other) in faults.iter() {
            let mut pair = [known.clone(), fault.clone()];
            pair.sort();
            if known.1 != kind && !overlap(&other.pointer, &change.pointer) && self.paired.insert(pair) {
                let changes = vec![other.clone(), change.clone()];
                self.pairs.push_back(Plan { seed, site: None, changes, faults: Some([known.1, kind]) });
            }
        }
        faults.push((fault, change.clone()));
    }

    /// Notes whether a variation cost a restart, so that other seeds can be spared it.
    pub fn note_cost(&mut self, plan: &Plan, is_answered: bool, was_costly: bool) {
        self.spent = 0;
        let Some(change) = plan.changes.first().filter(|_| plan.site.is_some()) else { return };
        if self.changes_members(plan) {
            self.allowance =
                self.allowance.filter(|_| !was_costly).map(|allowance| allowance + usize::from(is_answered));
        }
        if was_costly {
            self.strikes.entry(pattern(&change.pointer)).or_default().insert(change.value.clone());
        }
    }

    /// Whether a variation may leave the input with other members than its seed has.
    fn changes_members(&self, Plan { seed, changes, .. }: &Plan) -> bool {
        changes.iter().any(|Change { pointer, value }| {
            value.as_deref().is_none_or(|value| Raw::trusted(value).kind() == Kind::Object)
                || Raw::trusted(&self.seeds[*seed].input).at(pointer).is_none()
        })
    }

    /// Whether one of `changes` is likely to cost a restart.
    pub fn is_struck(&self, changes: &[Change]) -> bool {
        let is_struck = |change: &Change| {
            let strikes = self.strikes.get(&pattern(&change.pointer));
            strikes.is_some_and(|values| values.len() >= MOST_STRIKES || values.contains(&change.value))
        };
        !self.strikes.is_empty() && changes.iter().any(is_struck)
    }
}
