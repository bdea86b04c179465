//! What a case expects, and how an output differs from it.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::json::{Tree, present};

/// What an output must be.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Expectation<'a> {
    #[serde(borrow)]
    pub value: Tree<'a>,
    /// Other outputs that will do.
    pub alternatives: Vec<Tree<'a>>,
    pub strictness: Strictness,
    /// In a subset: the members of an output that mean a rejection.
    pub rejections: Cow<'a, [String]>,
}

impl<'a> Expectation<'a> {
    pub fn new(value: Tree<'a>, strictness: Strictness) -> Self {
        Self { value, alternatives: Vec::new(), strictness, rejections: Cow::Borrowed(&[]) }
    }

    /// Another value, to be compared in the same way.
    pub fn with_value(&self, value: Tree<'a>) -> Self {
        Self { rejections: self.rejections.clone(), ..Self::new(value, self.strictness) }
    }
}

/// How strictly an output is compared with the expectation.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Strictness {
    /// The output has just the expected members.
    #[default]
    Exact,
    /// The output may have more top-level members than expected.
    Subset,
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
}
