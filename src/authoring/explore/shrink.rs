//! Makes a disputed input as plain as it can be: first with the fewest changes from its seed, and then with
//! the least in its texts and free-form values.

use std::collections::HashSet;

use super::{
    cause, simpler, towards_seed,
    trial::{self, Dispute, Group, Trial},
};
use crate::{
    authoring::{
        search::Search,
        vary::change::{self, Change},
    },
    json::Raw,
};

/// Inputs that are tried for one dispute, and how many of them at once.
const MOST_TRIES: usize = 1500;
const AT_ONCE: usize = 8;
/// Restarts that one dispute may cost.
const MOST_RESTARTS: usize = 16;

struct Shrinker<'s, 'a> {
    search: &'s mut Search<'a>,
    seed: usize,
    best: Dispute,
    tried: HashSet<String>,
    count: usize,
    restarts: usize,
}

/// The plainest dispute, and the number of inputs that it took.
pub(super) fn shrink(search: &mut Search<'_>, seed: usize, dispute: Dispute) -> (Dispute, usize) {
    let mut shrinker = Shrinker { search, seed, best: dispute, tried: HashSet::new(), count: 0, restarts: 0 };
    while shrinker.undo_a_change() {}
    while shrinker.simplify_all() {}
    (shrinker.best, shrinker.count)
}

impl Shrinker<'_, '_> {
    fn undo_a_change(&mut self) -> bool {
        let seed = &self.search.seeds[self.seed];
        let (original, operation) =
            (Raw::trusted(&seed.input), &self.search.generator.operations[seed.operation]);
        let mut forms =
            towards_seed::smaller(original, &change::between(original, Raw::trusted(&self.best.input)));
        forms.retain(|form| self.best.was_costly || !operation.is_struck(form));
        let inputs: Vec<_> = forms.iter().map(|form| change::apply(&seed.input, form)).collect();
        // One cause shows in other fields as the changes around it go.
        self.take_first(inputs.into_iter(), |old, new| old.sides == new.sides && old.errors == new.errors)
            .is_some()
    }

    /// One pass over the texts and free-form values. Returns whether it gained anything.
    fn simplify_all(&mut self) -> bool {
        let (mut at, mut skipped, mut has_gained) = (0, 0, false);
        loop {
            let (seed, input) = (&self.search.seeds[self.seed], self.best.input.clone());
            let operation = &self.search.generator.operations[seed.operation];
            let contents = cause::contents(operation, Raw::trusted(&seed.input), Raw::trusted(&input));
            let Some(content) = contents.get(at).filter(|_| !self.is_over()) else { return has_gained };
            let forms = simpler::of(content, operation.form.field(&content.pointer).is_free);
            let inputs = forms.iter().skip(skipped);
            let inputs = inputs
                .map(|form| change::apply(&input, &[Change::new(content.pointer.as_str(), Some(form))]));
            // Keeping to the group keeps one bug from sliding into another.
            match self.take_first(inputs, Group::eq) {
                Some(position) => {
                    (skipped, has_gained) = ((skipped + position).saturating_sub(AT_ONCE), true)
                }
                None => (at, skipped) = (at + 1, 0),
            }
        }
    }

    fn is_over(&self) -> bool {
        self.count >= MOST_TRIES || self.restarts >= MOST_RESTARTS || self.search.is_out_of_time()
    }

    /// Moves to the first of `inputs` that is disputed in a like way, and returns its position.
    fn take_first(
        &mut self,
        inputs: impl Iterator<Item = String>,
        is_like: fn(&Group, &Group) -> bool,
    ) -> Option<usize> {
        let operation = self.search.seeds[self.seed].operation;
        let (group, mut inputs) = (self.best.group(self.search, operation), inputs.enumerate());
        while !self.is_over() {
            let count = if self.best.was_costly { 1 } else { AT_ONCE };
            let chunk: Vec<_> =
                inputs.by_ref().filter(|(_, input)| self.tried.insert(input.clone())).take(count).collect();
            let requests: Vec<_> =
                chunk.iter().map(|(_, input)| self.search.seeds[self.seed].request(input.clone())).collect();
            if requests.is_empty() {
                break;
            }
            let replies = self.search.panel.ask(&requests);
            self.count += requests.len();
            self.restarts += replies.iter().filter(|replies| replies.was_costly).count();
            for ((position, input), replies) in chunk.iter().zip(&replies) {
                if let Trial::Disputed(dispute) =
                    trial::judge(self.search, &self.search.seeds[self.seed], input, replies)
                    && is_like(&group, &dispute.group(self.search, operation))
                {
                    self.best = dispute;
                    // The rest were not looked at, and may come again.
                    for (_, unseen) in chunk.iter().filter(|(later, _)| later > position) {
                        self.tried.remove(unseen);
                    }
                    return Some(*position);
                }
            }
        }
        None
    }
}
