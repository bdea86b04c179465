//! A layout as the user writes it. docs/reference/layouts.md is its manual.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_untagged::UntaggedEnumVisitor;

use crate::{
    base::{TextOr, TextOrList},
    model::{Choice, Rule, Strictness},
    source::Reading,
};

/// How to read one kind of vector file.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Layout {
    /// A layout of yours or a built-in one, which this one changes and adds to.
    pub extends: Option<String>,
    /// Pointers that must exist in the file; `*` means "for at least one".
    #[serde(default)]
    pub has: Vec<String>,
    /// Pointers, and the values that they must hold.
    #[serde(default)]
    pub equals: BTreeMap<String, Value>,
    /// Globs, relative to `runner.toml`, of which the file must match one.
    #[serde(default)]
    pub files: Vec<String>,
    /// How the files become JSON: their format, the types of their texts, and the files that belong together.
    #[serde(default)]
    pub read: Reading,
    /// Pointers to values outside the cases that mean nothing to a test.
    #[serde(default)]
    pub commentary: Vec<String>,
    /// Kinds of file that look like this layout's, but that it cannot read.
    #[serde(default)]
    pub refuse: Vec<Refusal>,
    /// Where the cases are.
    #[serde(default)]
    pub sections: Vec<Section>,
}

/// What makes a whole file one error.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Refusal {
    /// Pointers, `*` allowed, of which any one is enough.
    pub at: Vec<String>,
    /// The value that must be there. The default is any.
    pub equals: Option<Value>,
    /// What the error says.
    pub reason: String,
}

/// Cases of one shape.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Section {
    /// Pointer to the cases, with `*` for each item or member.
    pub cases: Option<String>,
    /// The section's part in case names.
    pub title: Option<String>,
    /// Selectors that must all find a value, for a section that adds a check to the cases of another.
    #[serde(default)]
    pub has: Vec<String>,
    /// Selectors, and the value or values that a case must hold there for this section to take it.
    #[serde(default)]
    pub when: BTreeMap<String, Choice>,
    /// The operation that the cases need.
    pub operation: Option<String>,
    /// Selector of the string that names the operation.
    pub operation_from: Option<String>,
    /// Selectors of what names a case.
    pub name: Option<TextOrList>,
    /// Whether a repeated name is an error. The default is true.
    pub unique_names: Option<bool>,
    /// Selector of the text shown with a failure.
    pub description: Option<String>,
    /// Selectors of fields that mean nothing to a test.
    #[serde(default)]
    pub commentary: Vec<String>,
    /// Whether comments stand among the cases.
    pub comments: Option<bool>,
    /// Selector of a field that disables the case.
    pub skip: Option<String>,
    /// What the request's input is made of.
    pub input: Option<Fields>,
    /// What the answer's output must be.
    pub expected: Option<Fields>,
    /// Other outputs that will do, each for the cases that have one of its fields.
    pub also_accept: Option<Vec<Fields>>,
    /// Dropped from the names of expected fields.
    pub strip_prefix: Option<String>,
    /// How strictly to compare. The default is `exact`.
    pub compare: Option<Strictness>,
    /// With `compare = "subset"`: the members of an output that mean a rejection, which must be absent
    /// unless one is expected. The default is `["error", "rejected"]`.
    pub rejections: Option<Vec<String>>,
    /// Looser ways to compare, each for some places in the output.
    #[serde(default)]
    pub rules: Vec<Rule>,
    /// Selector of an object with a case's own `compare`, `rejections` and `rules`, in place of the section's.
    pub comparison_from: Option<String>,
    /// Selectors of a case's tags, each a string or a list of strings; or constants, as `{ value = "slow" }`.
    #[serde(default)]
    pub tags: Vec<TextOr<Field>>,
    /// Selectors of the fields `x` for which a case may hold `x_ref`.
    #[serde(default)]
    pub references: Vec<String>,
    /// Changes to the input that a case may ask for.
    #[serde(default)]
    pub edits: Vec<Edit>,
}

/// A selector of the whole value, one field that is the whole value, or the fields of an object.
#[derive(Debug, Clone, JsonSchema)]
#[serde(untagged)]
pub(crate) enum Fields {
    Whole(String),
    One(Box<Field>),
    List(Vec<TextOr<Field>>),
}

/// One value of an input or expectation.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Field {
    /// The selector.
    pub from: Option<String>,
    /// A constant, in place of `from`.
    pub value: Option<Value>,
    /// With `value`: a case that has none of the other fields expects just this.
    #[serde(default)]
    pub suffices: bool,
    /// In place of `from`: the member name of the case (`.`) or of a value around it (`..`).
    pub key: Option<String>,
    /// What the field is where the case lacks it.
    pub default: Option<Value>,
    /// Where the value goes; `""` is the whole.
    #[serde(rename = "as")]
    pub target: Option<String>,
    /// Selector, with one `*`, of the values among which the selected key picks one.
    pub lookup: Option<String>,
    /// With `lookup`: the member of each item that holds its key.
    pub by: Option<String>,
    /// Strings, and the constants that replace them.
    #[serde(default)]
    pub map: BTreeMap<String, Value>,
    /// Only the field's presence counts; the output must hold `true`.
    #[serde(default)]
    pub present: bool,
    /// A list in this field holds the acceptable values.
    #[serde(default)]
    pub any_of: bool,
    /// This field lists acceptable values, and all tied fields of the output must be from the same position.
    #[serde(default)]
    pub tied: bool,
    /// This expected value is deliberately part of the input too.
    #[serde(default)]
    pub keep_in_input: bool,
    /// With `keep_in_input`: selectors that must all find a value, or else the field is only input.
    #[serde(default)]
    pub has: Vec<String>,
}

/// A change to a private copy of one part of the input.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Edit {
    /// The part of the input to edit.
    pub target: String,
    /// Where in the input to keep the unedited value.
    pub original: Option<String>,
    /// Selector of a list of names and positions, from `target` to the place to edit.
    pub path: Option<String>,
    /// Selector of a list of members to drop, or of `true` to drop the place itself.
    pub remove: Option<String>,
    /// Selector of an object whose members are written over those of the place.
    pub set: Option<String>,
    /// Selector of a value that replaces the place.
    pub value: Option<String>,
}

impl Layout {
    /// Whether it says what its files are known by. If not, it can only be extended.
    pub fn has_conditions(&self) -> bool {
        !(self.has.is_empty()
            && self.equals.is_empty()
            && self.files.is_empty()
            && self.read.parts.is_empty())
    }
}

// Derived untagged enums would hide the misspelt key behind "did not match any variant".

impl<'de> Deserialize<'de> for Fields {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        UntaggedEnumVisitor::new()
            .string(|text| Ok(Self::Whole(text.to_owned())))
            .map(|table| table.deserialize().map(Self::One))
            .seq(|list| list.deserialize().map(Self::List))
            .deserialize(deserializer)
    }
}
