//! Makes new inputs from those of vectors, knowing no protocol, and learns from how they are answered.
//!
//! The order of inputs depends on the random seed and on answers alone.

mod answers;
mod candidate;
pub(super) mod change;
mod edges;
mod edits;
mod encoding;
mod form;
mod lines;
mod nudge;
mod numbers;
mod operation;
mod places;
mod planned;
mod probes;
mod sweep;
mod text;
pub(super) mod tokens;
mod values;
mod variations;

use std::{
    collections::HashSet,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
};

use fastrand::Rng;
use indexmap::IndexMap;

pub(super) use self::{
    answers::Reading,
    candidate::{Candidate, Parent, Response, Start},
    edges::{Edge, End, Scale},
    encoding::Encoding,
    operation::Operation,
    places::places,
};
use crate::json::Raw;

/// Seeds of all operations that one may borrow from.
const MOST_LENT: usize = 128;
/// So many inputs in a row that were all tried before mean that there are no more.
const MOST_REPEATS: usize = 10_000;

/// The source of inputs for all operations.
pub(super) struct Generator<'a> {
    rng: Rng,
    pub operations: IndexMap<&'a str, Operation>,
    /// Hashes of the inputs that have been given out.
    seen: HashSet<u64>,
}

impl<'a> Generator<'a> {
    pub fn new(seed: u64) -> Self {
        Self { rng: Rng::with_seed(seed), operations: IndexMap::new(), seen: HashSet::new() }
    }

    /// Takes up some seeds, by operation.
    pub fn add(&mut self, seeds: &IndexMap<&'a str, Vec<Start<'_>>>) {
        let all: Vec<_> = seeds.values().flatten().collect();
        for (name, own) in seeds {
            self.seen.extend(own.iter().map(|seed| fingerprint(name, seed.input)));
            let operation = self.operations.entry(name).or_insert_with(Operation::new);
            operation.add(own);
            let sample = all.iter().step_by(all.len().div_ceil(MOST_LENT)).filter(|_| seeds.len() > 1);
            sample.for_each(|seed| operation.lend(Raw::trusted(seed.input)));
        }
    }

    /// The caller's number for the seed that a candidate comes from.
    pub fn seed_of(&self, operation: &str, candidate: &Candidate) -> usize {
        self.operations[operation].parents[candidate.parent].seed
    }

    /// Up to `count` new inputs, each with its operation. None means that there are no more.
    pub fn batch(&mut self, count: usize) -> Vec<(&'a str, Candidate)> {
        let (mut batch, mut repeats) = (Vec::new(), 0);
        // A large operation gets more than a small one, but not so much more as to starve it.
        let weights: Vec<_> = self.operations.values().map(|operation| operation.weight().sqrt()).collect();
        while batch.len() < count && repeats < MOST_REPEATS {
            let Some(at) = weighted(weights.iter().copied(), &mut self.rng) else { break };
            let Some((name, operation)) = self.operations.get_index_mut(at) else { break };
            let may_probe = batch.len() % 4 == 0 || repeats > MOST_REPEATS / 2;
            match operation.next(may_probe, &mut self.rng, |input| self.seen.insert(fingerprint(name, input)))
            {
                Some(candidate) => {
                    repeats = 0;
                    batch.push((*name, candidate));
                }
                None => repeats += 1,
            }
        }
        batch
    }
}

fn fingerprint(operation: &str, input: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one((operation, input))
}

/// The position of one weight, drawn in proportion to it.
fn weighted(mut weights: impl Iterator<Item = f64> + Clone, rng: &mut Rng) -> Option<usize> {
    let mut rest = rng.f64() * weights.clone().sum::<f64>();
    weights.position(|weight| {
        rest -= weight;
        rest < 0.0
    })
}

/// FNV-1a, continued from `start`. It is the same in every release, so ids can be made of it.
pub(super) fn hash(start: u64, bytes: impl IntoIterator<Item = u8>) -> u64 {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    bytes.into_iter().fold(start ^ 0xcbf2_9ce4_8422_2325, step)
}
