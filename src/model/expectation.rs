//! What a case expects, and how an output differs from it.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::Comparison;
use crate::json::{Tree, present};

/// What an output must be.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Expectation<'a> {
    #[serde(borrow)]
    pub value: Tree<'a>,
    /// Other outputs that will do.
    pub alternatives: Vec<Tree<'a>>,
    /// How many of those, from the first on, are tied results, which rank with `value`.
    pub tied: usize,
    pub comparison: Cow<'a, Comparison>,
}

impl<'a> Expectation<'a> {
    #[cfg(feature = "cli")]
    pub fn new(value: Tree<'a>, comparison: &'a Comparison) -> Self {
        Self { value, alternatives: Vec::new(), tied: 0, comparison: Cow::Borrowed(comparison) }
    }

    /// Another value, to be compared in the same way.
    pub fn with_value(&self, value: Tree<'a>) -> Self {
        Self { value, alternatives: Vec::new(), tied: 0, comparison: self.comparison.clone() }
    }
}

/// One place where an output is not as expected. A side on which the value is absent is left out.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Difference {
    /// A JSON Pointer into the output.
    pub pointer: String,
    /// The vector's value.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub expected: Option<Box<RawValue>>,
    /// The implementation's value.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub actual: Option<Box<RawValue>>,
    /// The comparison rules under which the two still differ, if the layout has any for this place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
}
