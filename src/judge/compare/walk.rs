//! Goes through an expected value and an actual one side by side.

use std::borrow::Cow;

use super::{any_order, scalars};
use crate::{
    json::{self, Kind, Raw, Tree},
    model::{Comparison, Difference, Place, Rule, RuleKind, Strictness, Token},
};

pub(super) struct Walk<'c> {
    comparison: &'c Comparison,
    /// None where it only matters whether there is a difference.
    found: Option<Vec<Difference>>,
    differs: bool,
}

/// Every difference between two whole outputs.
pub(super) fn differences(comparison: &Comparison, expected: &Tree<'_>, actual: Raw<'_>) -> Vec<Difference> {
    let mut walk = Walk { comparison, found: Some(Vec::new()), differs: false };
    walk.compare(&Place::default(), expected, actual, comparison.strictness);
    walk.found.unwrap_or_default()
}

/// Whether `actual` will do at one place. A value taken from a file is compared whole.
pub(crate) fn accepts(
    comparison: &Comparison,
    place: &Place<'_>,
    expected: &Tree<'_>,
    actual: Raw<'_>,
) -> bool {
    let mut walk = Walk { comparison, found: None, differs: false };
    walk.compare(place, expected, actual, Strictness::Exact);
    !walk.differs
}

impl Walk<'_> {
    /// `strictness` is for an object that is taken whole from the file.
    fn compare(&mut self, place: &Place<'_>, expected: &Tree<'_>, actual: Raw<'_>, strictness: Strictness) {
        match (expected, actual.kind()) {
            (Tree::Text(text), _) if *text == actual => {}
            (Tree::Text(text), Kind::Array) if text.kind() == Kind::Array => {
                let items = text.children().map(|item| Cow::Owned(Tree::Text(item.value)));
                self.list(place, expected, items, actual);
            }
            (Tree::Text(text), Kind::Object) if text.kind() == Kind::Object => {
                let members =
                    text.children().map(|member| (member.key.token(), Cow::Owned(Tree::Text(member.value))));
                self.members(place, expected, members, actual, strictness);
            }
            (Tree::Text(text), _) if json::equal(*text, actual) || self.is_alike(place, *text, actual) => {}
            (Tree::Array(items), Kind::Array) => {
                self.list(place, expected, items.iter().map(Cow::Borrowed), actual)
            }
            // The layout made this object from fields that stand side by side, as top-level ones do.
            (Tree::Object(members), Kind::Object) => {
                let members =
                    members.iter().map(|(name, member)| (Cow::from(&**name), Cow::Borrowed(member)));
                self.members(place, expected, members, actual, self.comparison.strictness);
            }
            (Tree::AnyOf(choices), _)
                if choices
                    .children()
                    .any(|choice| accepts(self.comparison, place, &Tree::Text(choice.value), actual)) => {}
            _ => {
                let comparison = self.comparison;
                self.record(place, Some(expected), Some(actual), || names(comparison.rules_at(place)));
            }
        }
    }

    /// Whether the rules here make two unequal scalars the same.
    fn is_alike(&self, place: &Place<'_>, expected: Raw<'_>, actual: Raw<'_>) -> bool {
        let rules: Vec<_> = self.comparison.rules_at(place).collect();
        if rules.is_empty() {
            return false;
        }
        if rules.iter().any(|rule| rule.kind == RuleKind::JsonText)
            && let (Some(expected), Some(actual)) = (expected.string(), actual.string())
            && let (Some(expected), Some(actual)) = (scalars::json_in(&expected), scalars::json_in(&actual))
        {
            // JSON in a string in that string is one more string, and is not opened as well.
            return if expected.is_container() {
                accepts(self.comparison, place, &Tree::Text(expected), actual)
            } else {
                json::equal(expected, actual) || scalars::are_alike(&rules, expected, actual)
            };
        }
        scalars::are_alike(&rules, expected, actual)
    }

    fn list<'t>(
        &mut self,
        place: &Place<'_>,
        container: &Tree<'_>,
        mut expected: impl Iterator<Item = Cow<'t, Tree<'t>>>,
        actual: Raw<'_>,
    ) {
        if let Some(rule) = self.comparison.rules_at(place).find(|rule| rule.kind == RuleKind::AnyOrder) {
            let expected: Vec<_> = expected.collect();
            if let Some(mismatch) = any_order::mismatch(self.comparison, place, container, &expected, actual)
            {
                self.record(place, Some(container), Some(actual), || Some(format!("{rule} ({mismatch})")));
            }
            return;
        }
        let mut actual = actual.children().map(|item| item.value);
        for position in 0.. {
            match (expected.next(), actual.next()) {
                (None, None) => break,
                (expected, actual) => {
                    self.child(
                        &place.below(container, Token::Position(position)),
                        expected.as_deref(),
                        actual,
                    );
                }
            }
        }
    }

    fn members<'t>(
        &mut self,
        place: &Place<'_>,
        container: &Tree<'_>,
        expected: impl Iterator<Item = (Cow<'t, str>, Cow<'t, Tree<'t>>)>,
        actual: Raw<'_>,
        strictness: Strictness,
    ) {
        let mut unmatched: Vec<_> =
            actual.children().map(|member| (member.key.token(), Some(member.value))).collect();
        unmatched.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        for (name, member) in expected {
            let position = unmatched.binary_search_by(|other| other.0.cmp(&name)).ok();
            let value = position.and_then(|position| unmatched[position].1.take());
            self.child(&place.below(container, Token::Name(&name)), Some(&member), value);
        }
        for (name, value) in unmatched {
            let Some(value) = value else { continue };
            if strictness == Strictness::Exact
                || (place.is_root() && self.rejects(&name, value) && !self.expects_rejection(container))
            {
                self.child(&place.below(container, Token::Name(&name)), None, Some(value));
            }
        }
    }

    /// A subset ignores members that are not expected, but an output that rejects is not one that accepts.
    fn rejects(&self, name: &str, value: Raw<'_>) -> bool {
        // Serialisers of fixed structs write these for a member that is not in use.
        let is_unused = matches!(value.text(), "null" | "false")
            || (value.kind() == Kind::Array && !value.has_children());
        !is_unused && self.comparison.rejections.iter().any(|rejection| rejection == name)
    }

    /// Where a rejection is expected, more of them only describe it.
    fn expects_rejection(&self, expected: &Tree<'_>) -> bool {
        Raw::trusted(&expected.compact())
            .children()
            .any(|member| self.rejects(&member.key.token(), member.value))
    }

    fn child(&mut self, place: &Place<'_>, expected: Option<&Tree<'_>>, actual: Option<Raw<'_>>) {
        match (expected, actual) {
            _ if self.differs && self.found.is_none() => {}
            (Some(expected), Some(actual)) => self.compare(place, expected, actual, Strictness::Exact),
            _ => self.record(place, expected, actual, || None),
        }
    }

    fn record(
        &mut self,
        place: &Place<'_>,
        expected: Option<&Tree<'_>>,
        actual: Option<Raw<'_>>,
        rule: impl FnOnce() -> Option<String>,
    ) {
        self.differs = true;
        if let Some(found) = &mut self.found {
            found.push(Difference {
                pointer: place.pointer(),
                expected: expected.map(|tree| Raw::trusted(&tree.compact()).to_boxed()),
                actual: actual.map(Raw::to_boxed),
                rule: rule(),
            });
        }
    }
}

fn names<'r>(rules: impl Iterator<Item = &'r Rule>) -> Option<String> {
    rules.map(Rule::to_string).reduce(|names, name| format!("{names}, {name}"))
}
