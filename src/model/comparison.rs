//! How an output is compared with an expectation. docs/reference/comparison.md is the manual.

use std::{collections::BTreeMap, fmt};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::place::{Pattern, Place};
use crate::json::{self, Raw};

/// What a subset takes for a rejection, unless its section says.
const REJECTIONS: [&str; 2] = ["error", "rejected"];

/// All that decides how one case is compared. The default is exact.
///
/// As JSON it has a section's keys, `compare`, `rejections` and `rules`, which `comparison_from` reads.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Written", into = "Written")]
pub(crate) struct Comparison {
    pub strictness: Strictness,
    /// In a subset: the members of an output that mean a rejection.
    pub rejections: Vec<String>,
    pub rules: Vec<Rule>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(default)]
    compare: Strictness,
    #[serde(skip_serializing_if = "Option::is_none")]
    rejections: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    rules: Vec<Rule>,
}

impl Comparison {
    pub fn new(
        strictness: Strictness,
        rejections: Option<Vec<String>>,
        rules: Vec<Rule>,
    ) -> Result<Self, String> {
        let rejections = match (strictness, rejections) {
            (Strictness::Subset, names) => names.unwrap_or_else(|| REJECTIONS.map(String::from).into()),
            (Strictness::Exact, None) => Vec::new(),
            (Strictness::Exact, Some(_)) => {
                return Err("`rejections` needs `compare = \"subset\"`".to_owned());
            }
        };
        for rule in &rules {
            rule.check().map_err(|cause| format!("the rule at `{}`: {cause}", rule.at))?;
        }
        Ok(Self { strictness, rejections, rules })
    }

    pub fn is_subset(&self) -> bool {
        self.strictness == Strictness::Subset
    }

    /// The rules for one place, in the layout's order.
    pub fn rules_at<'c>(&'c self, place: &Place<'_>) -> impl Iterator<Item = &'c Rule> {
        self.rules.iter().filter(|rule| rule.at.matches(place) && rule.is_chosen(place))
    }
}

impl TryFrom<Written> for Comparison {
    type Error = String;

    fn try_from(Written { compare, rejections, rules }: Written) -> Result<Self, String> {
        Self::new(compare, rejections, rules)
    }
}

impl From<Comparison> for Written {
    fn from(Comparison { strictness, rejections, rules }: Comparison) -> Self {
        Self {
            compare: strictness,
            rejections: (strictness == Strictness::Subset).then_some(rejections),
            rules,
        }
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

/// A looser way to compare the values at some places of the output.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Rule {
    /// A JSON Pointer into the output. `*` is any member or item, and `**` any number of them.
    #[schemars(with = "String")]
    pub at: Pattern,
    /// How to compare there.
    #[serde(rename = "rule")]
    pub kind: RuleKind,
    /// Only where each of these siblings is expected to have this value, or one of this list.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    when: BTreeMap<String, Choice>,
    /// With `tolerance`: the largest difference.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub absolute: Option<f64>,
    /// With `tolerance`: the largest difference, as a fraction of the expected number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub relative: Option<f64>,
    /// With `tolerance`: an answer may be less than expected, but never more.
    #[serde(default)]
    pub only_below: bool,
}

/// The comparison rules.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum RuleKind {
    /// Numbers that round to the same IEEE 754 double.
    Double,
    /// Numbers within `absolute` or `relative` of the expected one.
    Tolerance,
    /// Lists with the same items, each as often, in any order.
    AnyOrder,
    /// Strings of hex digits in either case.
    Hex,
    /// Strings that hold the same decimal number.
    NumberText,
    /// Strings that hold the same RFC 3339 instant, or the same local date, time or both.
    DateTime,
    /// Strings that hold the same JSON value.
    JsonText,
    /// Strings with the same Unicode normalisation form C.
    Nfc,
    /// Strings with the same Unicode normalisation form KC.
    Nfkc,
}

impl Rule {
    fn check(&self) -> Result<(), &'static str> {
        let mut bounds = self.absolute.iter().chain(&self.relative).peekable();
        match (self.kind == RuleKind::Tolerance, bounds.peek().is_some()) {
            (true, false) => Err("`tolerance` needs `absolute`, `relative` or both"),
            (false, false) if self.only_below => Err("`only_below` is for `tolerance` only"),
            (false, true) => Err("`absolute` and `relative` are for `tolerance` only"),
            _ if bounds.any(|bound| !bound.is_finite() || *bound < 0.0) => {
                Err("a tolerance must be finite, and not negative")
            }
            _ if self.relative.is_some_and(|relative| relative >= 1.0) => {
                Err("`relative` must be below 1, or zero would pass for any number; 0.01 is one per cent")
            }
            _ => Ok(()),
        }
    }

    /// The expectation's siblings decide, so that an answer cannot choose the rule that it is judged by.
    fn is_chosen(&self, place: &Place<'_>) -> bool {
        self.when
            .iter()
            .all(|(name, wanted)| place.sibling(name).is_some_and(|sibling| wanted.admits(sibling)))
    }
}

/// A value, or a list of values of which any one will do.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Choice(Value);

impl Choice {
    pub fn admits(&self, value: Raw<'_>) -> bool {
        self.0.as_array().map_or(std::slice::from_ref(&self.0), Vec::as_slice).iter().any(|choice| {
            match choice {
                Value::String(word) => value.string().is_some_and(|own| own == *word),
                _ => value.check().is_ok() && json::equal(Raw::trusted(&choice.to_string()), value),
            }
        })
    }
}

/// The rule as a failure names it.
impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kind.serialize(&mut *formatter)?;
        match (self.absolute, self.relative) {
            (Some(absolute), Some(relative)) => {
                write!(formatter, " (absolute {absolute:?}, relative {relative:?})")
            }
            (Some(absolute), None) => write!(formatter, " (absolute {absolute:?})"),
            (None, Some(relative)) => write!(formatter, " (relative {relative:?})"),
            (None, None) => Ok(()),
        }
    }
}
