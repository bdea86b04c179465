//! Which differences between two outputs a vector of the section would care about.

use std::collections::{BTreeSet, HashSet};

use crate::{
    authoring::vary::change::pattern,
    json::{Kind, Raw, Tree, below, overlap},
    model::{Comparison, Difference},
};

/// What the seeds of one operation tell about its output. Places are [patterns](pattern).
#[derive(Default)]
pub(crate) struct Relevance {
    /// The values that some seed expects.
    expected: BTreeSet<String>,
    /// Members that the implementation leaves out where a seed lets it.
    optional: HashSet<String>,
}

/// The places of one expectation.
#[derive(Default)]
pub(crate) struct Expected {
    /// Values that are compared whole.
    pub values: Vec<String>,
    /// Places with several right answers.
    pub choices: Vec<String>,
}

impl Expected {
    pub fn of(mut expectation: Tree<'_>) -> Self {
        if matches!(expectation, Tree::Text(text) if text.kind() == Kind::Object) {
            expectation.open();
        }
        let mut places = Self::default();
        places.add("", &expectation);
        places
    }

    fn add(&mut self, place: &str, tree: &Tree<'_>) {
        match tree {
            Tree::Text(_) => self.values.push(pattern(place)),
            Tree::AnyOf(_) => self.choices.push(pattern(place)),
            Tree::Array(items) => items.iter().for_each(|item| self.add(&below(place, "0"), item)),
            Tree::Object(members) => {
                members.iter().for_each(|(name, member)| self.add(&below(place, name), member))
            }
        }
    }
}

impl Relevance {
    pub fn expect(&mut self, seed: &Expected) {
        self.expected.extend(seed.values.iter().cloned());
    }

    /// Learns from how the two outputs for a seed differ.
    pub fn observe(&mut self, seed: &Expected, differences: &[Difference]) {
        let omitted = differences.iter().filter(|difference| difference.actual.is_none());
        let is_allowed = |place: &String| !seed.values.iter().any(|value| overlap(value, place));
        self.optional.extend(omitted.map(|difference| pattern(&difference.pointer)).filter(is_allowed));
    }

    pub fn counts(&self, difference: &Difference, comparison: &Comparison) -> bool {
        let place = pattern(&difference.pointer);
        let is_omission = difference.actual.is_none() && self.optional.contains(&place);
        !comparison.is_subset() || (self.is_expected(&place, comparison) && !is_omission)
    }

    /// What a new vector should expect of `output`.
    pub fn expectation(&self, output: &str, comparison: &Comparison) -> String {
        let mut expected = Tree::Text(Raw::trusted(output));
        if let (true, Tree::Object(members)) = (comparison.is_subset(), expected.open()) {
            let mut compared = members.clone();
            compared.retain(|name, _| self.is_expected(&pattern(&below("", name)), comparison));
            if !compared.is_empty() {
                *members = compared;
            }
        }
        expected.compact()
    }

    /// Whether some seed expects something at, above or below a place. Where none expects anything,
    /// everything is; and no subset overlooks a rejection.
    fn is_expected(&self, place: &str, comparison: &Comparison) -> bool {
        self.expected.is_empty()
            || comparison.rejections.iter().any(|name| below("", name) == place)
            || self.expected.iter().any(|value| overlap(place, value))
    }
}
