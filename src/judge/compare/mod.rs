//! Structural comparison of an output with an expectation.

mod any_order;
mod scalars;
mod walk;

use serde_json::value::RawValue;

pub(crate) use self::walk::accepts;
use crate::{
    json::{self, Raw},
    model::{Difference, Expectation, Operation, Request},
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
    let from = |expected| walk::differences(comparison, expected, actual);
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
