//! Structural comparison of an output with an expectation.

mod any_order;
mod scalars;
mod walk;

use serde_json::value::RawValue;

pub(crate) use self::walk::accepts;
use crate::{
    json::{self, Child, Kind, Raw, Tree},
    model::{Comparison, Difference, Expectation, Operation, Request},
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
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only `explore` has a baseline"))]
    RandomBesideBaseline(&'a Operation),
}

impl Signatures<'_> {
    fn explain(
        self,
        request: &Request<'_>,
        Difference { pointer, expected, actual, .. }: &Difference,
    ) -> bool {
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

/// The differences of the output for `request` that count: those outside the `unchecked` pointers,
/// and not just in a signature's nonce. Both values must have been [checked](Raw::check).
pub(crate) fn answer(
    request: &Request<'_>,
    expectation: &Expectation<'_>,
    output: Raw<'_>,
    unchecked: &[String],
    signatures: Signatures<'_>,
) -> Vec<Difference> {
    nearest(expectation, output, |difference| {
        !unchecked.iter().any(|pointer| json::is_within(&difference.pointer, pointer))
            && !signatures.explain(request, difference)
    })
}

/// The differences that count from the nearest of the expected outputs; none if one of those will do.
fn nearest(
    expectation: &Expectation<'_>,
    actual: Raw<'_>,
    counts: impl Fn(&Difference) -> bool,
) -> Vec<Difference> {
    let comparison = &*expectation.comparison;
    let from = |expected| {
        let mut found = walk::differences(comparison, expected, actual);
        found.extend(unexpected_rejections(comparison, expected, actual));
        found
    };
    let counted = |mut found: Vec<_>| {
        found.retain(&counts);
        found
    };
    let mut nearest = counted(from(&expectation.value));
    for (position, alternative) in expectation.alternatives.iter().enumerate() {
        if nearest.is_empty() {
            break;
        }
        // An `also_accept` is compared in full: what is unchecked might be all that it expects.
        if position < expectation.tied {
            nearest = std::cmp::min_by_key(nearest, counted(from(alternative)), Vec::len);
        } else if from(alternative).is_empty() {
            nearest.clear();
        }
    }
    nearest
}

/// A subset ignores members that are not expected, but an output that rejects is not one that accepts.
fn unexpected_rejections(comparison: &Comparison, expected: &Tree<'_>, actual: Raw<'_>) -> Vec<Difference> {
    let is_as_expected = matches!(expected, Tree::Text(text) if *text == actual);
    if is_as_expected || comparison.rejections.is_empty() || actual.kind() != Kind::Object {
        return Vec::new();
    }
    let rejects = |member: &Child<'_>| {
        // Serialisers of fixed structs write these for a member that is not in use.
        let is_unused = || {
            matches!(member.value.text(), "null" | "false")
                || (member.value.kind() == Kind::Array && !member.value.has_children())
        };
        comparison.rejections.iter().any(|name| member.key.is(name)) && !is_unused()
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
        rule: None,
    };
    found.into_iter().map(difference).collect()
}
