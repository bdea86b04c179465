//! Keeps a few seeds whose variations are slow to answer, such as a recursive template, from taking all the time.

use std::{collections::HashMap, mem, time::Duration};

use super::Replies;

/// Inputs that wait for their seed's turn. More are dropped.
const MOST_WAITING: usize = 1024;
/// A seed may always take this long, and a twentieth of the time so far. A pause of the machine is no seed's doing.
const ALLOWANCE: Duration = Duration::from_millis(100);

pub(super) struct Ration<T> {
    /// If not, the order of inputs depends on answers alone.
    minds_time: bool,
    /// Each with its seed.
    waiting: Vec<(usize, T)>,
    by_seed: HashMap<usize, Cost>,
    total: Cost,
}

#[derive(Default, Clone, Copy)]
struct Cost {
    inputs: u32,
    time: Duration,
}

impl<T> Ration<T> {
    pub fn new(minds_time: bool) -> Self {
        Self { minds_time, waiting: Vec::new(), by_seed: HashMap::new(), total: Cost::default() }
    }

    /// Up to `size` inputs to ask about now: of those that wait, and then of those that `make` gives.
    pub fn batch(&mut self, size: usize, make: impl FnOnce(usize) -> Vec<(usize, T)>) -> Vec<(usize, T)> {
        let (mut batch, mut counts) = (Vec::new(), HashMap::<usize, u32>::new());
        let mut offer = |ration: &mut Self, batch: &mut Vec<_>, (seed, input)| {
            let count = counts.entry(seed).or_default();
            if batch.len() < size && *count < ration.most_at_once(seed) {
                *count += 1;
                batch.push((seed, input));
            } else if ration.waiting.len() < MOST_WAITING {
                ration.waiting.push((seed, input));
            }
        };
        mem::take(&mut self.waiting).into_iter().for_each(|input| offer(self, &mut batch, input));
        make(size - batch.len()).into_iter().for_each(|input| offer(self, &mut batch, input));
        if batch.is_empty() {
            batch.extend(self.waiting.pop());
        }
        batch
    }

    /// A seed gets few inputs into one batch until it has shown what they cost.
    fn most_at_once(&self, seed: usize) -> u32 {
        let own = self.by_seed.get(&seed).copied().unwrap_or_default();
        let usual = self.total.time / self.total.inputs.max(1) * own.inputs;
        if self.minds_time && own.time > 4 * usual + self.total.time / 20 + ALLOWANCE {
            0
        } else {
            2 + own.inputs / 2
        }
    }

    pub fn charge(&mut self, seed: usize, replies: &Replies) {
        let time: Duration = replies.answers.iter().filter_map(|answer| answer.time).sum();
        for cost in [self.by_seed.entry(seed).or_default(), &mut self.total] {
            (cost.inputs, cost.time) = (cost.inputs.saturating_add(1), cost.time + time);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Answer, Outcome};

    /// How many inputs each of ten seeds gets, if those of the first take a second and the others a millisecond.
    fn counts(minds_time: bool) -> [usize; 10] {
        let (mut ration, mut counts, mut seeds) = (Ration::new(minds_time), [0; 10], (0..10).cycle());
        for _ in 0..200 {
            for (seed, ()) in
                ration.batch(20, |count| seeds.by_ref().take(count).map(|seed| (seed, ())).collect())
            {
                let time = Some(Duration::from_millis(if seed == 0 { 1000 } else { 1 }));
                let answers = vec![Answer { time, ..Outcome::Output("0".into()).into() }];
                ration.charge(seed, &Replies { answers, was_costly: false });
                counts[seed] += 1;
            }
        }
        counts
    }

    #[test]
    fn a_slow_seed_is_held_back_only_where_time_is_the_bound() {
        assert_eq!(counts(false), [400; 10]);
        let [slow, quick, ..] = counts(true);
        assert!(slow < 40 && quick > 380, "{slow} {quick}");
    }
}
