//! Structural comparison of an output with an expectation.

use std::borrow::Cow;

use serde_json::value::RawValue;

use crate::{
    json::{self, Child, Kind, Raw, Tree},
    model::{Difference, Expectation, Operation, Request, Strictness},
};

/// How the signatures in an output are compared.
#[derive(Clone, Copy)]
pub(crate) enum Signatures<'a> {
    /// Like any other string.
    Fixed,
    /// They have random nonces, so this operation verifies them instead. The vector's own must verify
    /// too, or a corrupt one would go unnoticed.
    Random(&'a Operation),
    /// The same, where another implementation's output is the expectation. A varied input may hold keys
    /// that do not match, and then neither signature can verify.
    RandomBesideBaseline(&'a Operation),
}

impl Signatures<'_> {
    fn explain(self, request: &Request<'_>, Difference { pointer, expected, actual }: &Difference) -> bool {
        let (Self::Random(operation) | Self::RandomBesideBaseline(operation)) = self else { return false };
        let verifies = |value: &Option<Box<RawValue>>| {
            operation.verifies(pointer, &request.input, &Raw::trusted(value.as_ref()?.get()).string()?)
        };
        match (verifies(expected), verifies(actual)) {
            (Some(true), Some(true)) => true,
            (Some(false), Some(_)) => matches!(self, Self::RandomBesideBaseline(_)),
            _ => false,
        }
    }
}

/// The [`differences`] of the output for `request` that count: those outside the `unchecked` pointers,
/// and not just in a signature's nonce.
pub(crate) fn answer(
    request: &Request<'_>,
    expectation: &Expectation<'_>,
    output: Raw<'_>,
    unchecked: &[String],
    signatures: Signatures<'_>,
) -> Vec<Difference> {
    let mut found = differences(expectation, output);
    found.retain(|difference| {
        !unchecked.iter().any(|pointer| json::is_within(&difference.pointer, pointer))
            && !signatures.explain(request, difference)
    });
    found
}

/// Every place where `actual` is not as expected. Both values must have been [checked](Raw::check).
pub(crate) fn differences(expectation: &Expectation<'_>, actual: Raw<'_>) -> Vec<Difference> {
    let from = |expected| {
        let mut comparison =
            Comparison { strictness: expectation.strictness, path: Vec::new(), found: Vec::new() };
        comparison.compare(Some(expected), Some(actual));
        comparison.found.extend(unexpected_rejections(expectation, expected, actual));
        comparison.found
    };
    if expectation.alternatives.iter().any(|alternative| from(alternative).is_empty()) {
        return Vec::new();
    }
    from(&expectation.value)
}

/// A subset ignores members that are not expected, but an output that rejects is not one that accepts.
fn unexpected_rejections(
    expectation: &Expectation<'_>,
    expected: &Tree<'_>,
    actual: Raw<'_>,
) -> Vec<Difference> {
    if expectation.rejections.is_empty() || actual.kind() != Kind::Object {
        return Vec::new();
    }
    let rejects = |member: &Child<'_>| {
        // Serialisers of fixed structs write these for a member that is not in use.
        let is_unused = matches!(member.value.text(), "null" | "false")
            || (member.value.kind() == Kind::Array && !member.value.has_children());
        !is_unused && expectation.rejections.iter().any(|name| *name == member.key.token())
    };
    let mut found: Vec<_> = actual.children().filter(rejects).collect();
    if !found.is_empty() {
        let expected = expected.compact();
        let expected = Raw::trusted(&expected);
        // Where a rejection is expected, more of them only describe it.
        let is_negative =
            expected.kind() != Kind::Object || expected.children().any(|member| rejects(&member));
        found.retain(|member| !is_negative && expected.get(&member.key.token()).is_none());
    }
    let difference = |member: Child<'_>| Difference {
        pointer: json::below("", &member.key.token()),
        expected: None,
        actual: Some(member.value.to_boxed()),
    };
    found.into_iter().map(difference).collect()
}

enum Token<'a> {
    Position(usize),
    Name(Cow<'a, str>),
}

struct Comparison<'a> {
    strictness: Strictness,
    path: Vec<Token<'a>>,
    found: Vec<Difference>,
}

impl<'a> Comparison<'a> {
    fn compare(&mut self, expected: Option<&Tree<'a>>, actual: Option<Raw<'a>>) {
        let (Some(tree), Some(value)) = (expected, actual) else { return self.record(expected, actual) };
        match (tree, value.kind()) {
            (Tree::Text(text), _) if *text == value => {}
            (Tree::Text(text), Kind::Array) if text.kind() == Kind::Array => {
                self.items(text.children().map(|item| Cow::Owned(Tree::Text(item.value))), value);
            }
            (Tree::Text(text), Kind::Object) if text.kind() == Kind::Object => {
                let members =
                    text.children().map(|member| (member.key.token(), Cow::Owned(Tree::Text(member.value))));
                self.members(
                    members,
                    value,
                    if self.path.is_empty() { self.strictness } else { Strictness::Exact },
                );
            }
            (Tree::Text(text), _) if json::equal(*text, value) => {}
            (Tree::Array(items), Kind::Array) => self.items(items.iter().map(Cow::Borrowed), value),
            // The layout made this object from fields that stand side by side, as top-level ones do.
            (Tree::Object(members), Kind::Object) => {
                let members = members.iter().map(|(name, member)| (name.clone(), Cow::Borrowed(member)));
                self.members(members, value, self.strictness);
            }
            (Tree::AnyOf(choices), _)
                if choices.children().any(|choice| json::equal(choice.value, value)) => {}
            _ => self.record(expected, actual),
        }
    }

    fn items<'t>(&mut self, mut expected: impl Iterator<Item = Cow<'t, Tree<'a>>>, actual: Raw<'a>)
    where
        'a: 't,
    {
        let mut actual = actual.children().map(|item| item.value);
        for position in 0.. {
            match (expected.next(), actual.next()) {
                (None, None) => break,
                (expected, actual) => self.below(Token::Position(position), expected.as_deref(), actual),
            }
        }
    }

    fn members<'t>(
        &mut self,
        expected: impl Iterator<Item = (Cow<'a, str>, Cow<'t, Tree<'a>>)>,
        actual: Raw<'a>,
        strictness: Strictness,
    ) where
        'a: 't,
    {
        let mut unmatched: Vec<_> =
            actual.children().map(|member| (member.key.token(), Some(member.value))).collect();
        unmatched.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        for (name, member) in expected {
            let position = unmatched.binary_search_by(|other| other.0.cmp(&name)).ok();
            let value = position.and_then(|position| unmatched[position].1.take());
            self.below(Token::Name(name), Some(&member), value);
        }
        if strictness == Strictness::Exact {
            for (name, value) in unmatched.into_iter().filter(|(_, value)| value.is_some()) {
                self.below(Token::Name(name), None, value);
            }
        }
    }

    fn below(&mut self, token: Token<'a>, expected: Option<&Tree<'a>>, actual: Option<Raw<'a>>) {
        self.path.push(token);
        self.compare(expected, actual);
        self.path.pop();
    }

    fn record(&mut self, expected: Option<&Tree<'_>>, actual: Option<Raw<'_>>) {
        let mut pointer = String::new();
        for token in &self.path {
            match token {
                Token::Position(position) => json::push_token(&mut pointer, &position.to_string()),
                Token::Name(name) => json::push_token(&mut pointer, name),
            }
        }
        let expected = expected.map(|tree| Raw::trusted(&tree.compact()).to_boxed());
        self.found.push(Difference { pointer, expected, actual: actual.map(Raw::to_boxed) });
    }
}
