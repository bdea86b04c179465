//! Chooses the behaviours to write, when there are more than there is room for.

use std::collections::{HashMap, HashSet};

use super::{Grower, Growth, Sort, key};
use crate::authoring::search::{Search, Vector};

/// How late a behaviour comes: at the earliest, for each way of its topic before it, and for each repeat of its way.
fn delays(sort: Sort) -> [usize; 3] {
    match sort {
        Sort::Answer => [0, 0, 1],
        Sort::Boundary => [0, 4, 3],
        Sort::Change => [1, 1, 7],
        Sort::Order => [2, 0, 4],
        Sort::Tolerance => [5, 2, 8],
        Sort::Syntax => [12, 0, 1],
    }
}

pub(super) fn choose(search: &Search<'_>, Grower { witnesses, given }: Grower, most: usize) -> Growth {
    let mut witnesses: Vec<_> =
        witnesses.into_iter().filter(|(key, _)| !given.contains(key)).map(|(_, witness)| witness).collect();
    let (mut topics, mut ways) = (HashMap::new(), HashMap::new());
    witnesses.sort_by_cached_key(|witness| {
        let (turn, repeats) = ways.entry((witness.sort, witness.way)).or_insert_with(|| {
            let turns: &mut usize = topics.entry((witness.sort, witness.topic)).or_default();
            (std::mem::replace(turns, *turns + 1), 0)
        });
        let [first, for_turn, for_repeat] = delays(witness.sort);
        first + for_turn * *turn + for_repeat * std::mem::replace(repeats, *repeats + 1)
    });
    let (mut chosen, mut taken, mut room, mut left_out) = (Vec::new(), HashSet::new(), most, 0);
    for mut witness in witnesses {
        let operation = search.seeds[witness.seed].operation;
        let identity = |input: &str| key(&[operation, "input", input]);
        witness
            .cases
            .retain(|(input, _)| !given.contains(&identity(input)) && !taken.contains(&identity(input)));
        if witness.cases.len() > room {
            left_out += 1;
        } else if !witness.cases.is_empty() {
            room -= witness.cases.len();
            taken.extend(witness.cases.iter().map(|(input, _)| identity(input)));
            chosen.push(witness);
        }
    }
    chosen.sort_by_cached_key(|witness| {
        (search.seeds[witness.seed].operation, witness.sort, witness.claim.clone())
    });
    let mut growth = Growth { vectors: Vec::new(), pinned: Vec::new(), left_out };
    for witness in chosen {
        let seed = &search.seeds[witness.seed];
        growth.vectors.extend(witness.cases.iter().map(|(input, output)| Vector {
            id: format!("grow.{:012x}", key(&[seed.operation, input]) >> 16),
            description: format!("{}: {}", witness.claim, seed.describe(input)),
            operation: seed.operation.to_owned(),
            input: input.to_string(),
            expected: search.relevance[seed.operation].expectation(output, &seed.comparison),
            comparison: seed.comparison.clone().into_owned(),
        }));
        growth.pinned.push((seed.operation.to_owned(), witness.sort, witness.claim));
    }
    growth
}
