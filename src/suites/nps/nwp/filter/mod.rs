//! The filter language (§6.2), which queries, `having` clauses and subscriptions share.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::values::Record;
use crate::{Invalid, suites::nps::common::Rejection};

mod expression;
mod folding;
mod pattern;

pub(super) use expression::Filter;

/// Parses a QueryFrame filter and applies it to one record (NWP §6.2, §15.5).
///
/// A filter nests at most 8 levels, counting the innermost predicate. Where the specification is silent:
/// the members of one object must all hold; dots in a field name descend into objects; a missing field
/// satisfies only `$ne`, `$nin` and `$exists: false`, and is not null; a number is never ordered against
/// a string; numbers are 64-bit integers or doubles, compared by exact value.
///
/// `$regex` searches anywhere in a string. A pattern is unsafe if it is over 256 characters, has a
/// quantifier inside another, repeats alternatives of which one can begin another as far as its first
/// inner choice, needs backtracking (back-references, look-around), compiles to over 8 MiB, or follows 32
/// others in the filter.
#[derive(Deserialize, JsonSchema)]
pub(super) struct FilterInput {
    /// The filter, well formed or not.
    filter: Value,
    /// The record to test. Without one, the filter is only parsed.
    record: Option<Record>,
}

/// Whether the filter is valid, and whether the record satisfies it.
#[derive(Serialize, JsonSchema)]
pub(super) struct FilterOutput {
    /// Whether the filter is accepted.
    valid: bool,
    /// Whether the record satisfies the filter.
    #[serde(skip_serializing_if = "Option::is_none")]
    matches: Option<bool>,
    #[serde(flatten)]
    rejection: Option<Rejection>,
}

pub(super) fn evaluate(input: FilterInput) -> Result<FilterOutput, Invalid> {
    Ok(match Filter::parse(&input.filter) {
        Ok(filter) => {
            let selected = input.record.map(|record| filter.select(vec![record])).transpose()?;
            FilterOutput {
                valid: true,
                matches: selected.map(|records| !records.is_empty()),
                rejection: None,
            }
        }
        Err(halt) => FilterOutput { valid: false, matches: None, rejection: Some(halt.rejection()?) },
    })
}
