//! Disagreements grouped by the fields that differ, and errors by their message.

use std::collections::{BTreeSet, HashMap};

use indexmap::IndexMap;

use super::change::{Change, pattern};
use crate::{
    json::overlap,
    model::{Difference, Strictness},
};

/// Examples of one group: so many seeds, and so many variations.
const MOST_EXAMPLES: usize = 5;
/// How often one kind of disagreement is shrunk before that becomes ever rarer.
const FREE_SHRINKS: usize = 12;
/// Fields are told apart down to this depth.
const FIELD_DEPTH: usize = 3;
const MOST_ERROR_GROUPS: usize = 100;

/// The disagreements on one operation in the same fields.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Group {
    pub operation: String,
    pub fields: BTreeSet<String>,
}

impl Group {
    /// Whether both differ somewhere in one member of the same operation's output.
    fn is_akin(&self, other: &Self) -> bool {
        let share_member = |ours: &String| {
            other.fields.iter().any(|theirs| ours.split('/').nth(1) == theirs.split('/').nth(1))
        };
        self.operation == other.operation && self.fields.iter().any(share_member)
    }

    pub(super) fn of(operation: &str, differences: &[Difference]) -> Self {
        let field = |difference: &Difference| {
            let place = pattern(&difference.pointer);
            let place = place.split('/').take(FIELD_DEPTH + 1).collect::<Vec<_>>().join("/");
            place.trim_end_matches("/*").to_owned()
        };
        Self { operation: operation.to_owned(), fields: differences.iter().map(field).collect() }
    }
}

/// One input on which the two differ.
pub(crate) struct Example {
    /// The seed, and what was changed.
    pub description: String,
    pub input: String,
    /// The baseline's output, as far as it is compared.
    pub expected: String,
    pub strictness: Strictness,
    pub differences: Vec<Difference>,
    /// The places that were changed; none for a seed itself.
    pub(super) places: Vec<String>,
}

/// Errors with much the same message.
pub(crate) struct Errors {
    pub count: usize,
    /// The first one's message and input, which is the least changed.
    pub message: String,
    pub description: String,
}

#[derive(Default)]
pub(crate) struct Findings {
    pub groups: IndexMap<Group, Vec<Example>>,
    pub errors: IndexMap<String, Errors>,
    shrinks: HashMap<(Group, Option<String>), usize>,
}

impl Findings {
    /// Whether a disagreement may prove to be something new. One bug can show in most tries, and
    /// shrinking each would leave no time to look for another.
    pub(super) fn is_worth_shrinking(&mut self, group: Group, changes: &[Change]) -> bool {
        let places: Vec<_> = changes.iter().map(|change| pattern(&change.pointer)).collect();
        let explains = |example: &Example| {
            (1..=places.len()).contains(&example.places.len())
                && example.places.iter().all(|known| places.iter().any(|place| place == known))
        };
        if self.groups.get(&group).is_some_and(|examples| examples.iter().any(explains)) {
            return false;
        }
        let only_place = <[_; 1]>::try_from(places).ok().map(|[place]| place);
        let free = if only_place.is_some() { 1 } else { FREE_SHRINKS };
        let count = self.shrinks.entry((group, only_place)).or_default();
        *count += 1;
        *count <= free || count.is_power_of_two()
    }

    /// Keeps an example unless its group has one as small that changes the same place. Nor does it
    /// start a group where a kindred one has that change: one cause shows in other fields on each seed.
    pub(super) fn add(&mut self, group: Group, example: Example) {
        let is_repeat = |(other, known): (&Group, &Vec<Example>)| {
            other.is_akin(&group) && known.iter().any(|known| known.places == example.places)
        };
        if !example.places.is_empty()
            && !self.groups.contains_key(&group)
            && self.groups.iter().any(is_repeat)
        {
            return;
        }
        let examples = self.groups.entry(group).or_default();
        let is_related = |known: &Example| {
            known.places.iter().any(|known| example.places.iter().any(|place| overlap(place, known)))
        };
        if examples.iter().any(|known| is_related(known) && known.places.len() <= example.places.len()) {
            return;
        }
        examples.retain(|known| !is_related(known));
        let alike = examples.iter().filter(|known| known.places.is_empty() == example.places.is_empty());
        if alike.count() < MOST_EXAMPLES {
            examples.push(example);
        }
    }

    pub(super) fn add_error(&mut self, message: &str, describe: impl FnOnce() -> String) {
        // The end of a crashed adapter's standard error says the most.
        let mut lines = message.lines();
        let first = lines.next().unwrap_or_default();
        let message = match lines.filter_map(|line| line.strip_prefix("stderr: ")).next_back() {
            Some(last) => format!("{first}: {last}"),
            None => first.to_owned(),
        };
        // What is quoted or numbered is most likely part of the input.
        let unquoted = message.split(['\'', '"', '`']).step_by(2).flat_map(str::chars);
        let mut gist: String = unquoted.filter(|character| !character.is_ascii_digit()).take(200).collect();
        if self.errors.len() >= MOST_ERROR_GROUPS && !self.errors.contains_key(&gist) {
            gist.clear();
        }
        self.errors
            .entry(gist)
            .or_insert_with(|| Errors { count: 0, message, description: describe() })
            .count += 1;
    }

    /// Every example, with the id that it has in the vector file.
    pub fn examples(&self) -> impl Iterator<Item = (String, &Group, &Example)> {
        self.groups.iter().zip(1..).flat_map(|((group, examples), number)| {
            examples
                .iter()
                .zip(1..)
                .map(move |(example, within)| (format!("explore.{number}.{within}"), group, example))
        })
    }
}
