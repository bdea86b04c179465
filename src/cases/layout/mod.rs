//! Layouts: data that says where a file's cases are and what their fields mean.

mod claims;
mod compile;
mod extend;
mod parser;
mod selector;
pub(crate) mod written;

use std::collections::BTreeMap;

use globset::GlobSet;

pub(crate) use self::{
    claims::Claims,
    extend::compile_all,
    selector::{REFERENCE_SUFFIX, Selector, Step, values_at},
};
use crate::model::{Choice, Comparison};

/// A layout that has been checked, with its selectors parsed.
#[derive(Debug)]
pub(crate) struct Layout {
    pub name: String,
    /// The layouts beside it that it extends, and so comes before.
    pub bases: Vec<String>,
    /// Paths that must exist, each with the JSON text of the value that it must hold, if any.
    pub conditions: Vec<(Vec<Step>, Option<String>)>,
    pub files: Option<GlobSet>,
    pub reading: std::sync::Arc<crate::source::Reading>,
    pub refusals: Vec<Refusal>,
    pub sections: Vec<Section>,
    pub claims: Claims,
}

#[derive(Debug)]
pub(crate) struct Refusal {
    /// Paths of which any one is enough.
    pub at: Vec<Vec<Step>>,
    /// The JSON text of the value that must be there, if not any.
    pub equals: Option<String>,
    pub reason: String,
}

#[derive(Debug)]
pub(crate) struct Section {
    /// Which section of its layout this is.
    pub position: usize,
    /// The path from the root to each case.
    pub cases: Vec<Step>,
    pub title: String,
    /// What a case must have for this section to apply to it.
    pub has: Vec<Selector>,
    /// The values that a case must hold for this section to take it.
    pub when: Vec<(Selector, Choice)>,
    /// With `when`: the claims on a case, without those of the sections that may not take it.
    pub own_claims: Option<Claims>,
    pub operation: OperationName,
    pub name: Vec<Selector>,
    pub unique_names: bool,
    pub description: Option<Selector>,
    pub commentary: Vec<Selector>,
    pub comments: bool,
    pub skip: Option<Selector>,
    pub input: Vec<Field>,
    pub expected: Vec<Field>,
    pub also_accept: Vec<Vec<Field>>,
    pub comparison: Comparison,
    /// Where a case may say how it is compared, in place of `comparison`.
    pub comparison_from: Option<Selector>,
    pub tags: Vec<Field>,
    pub edits: Vec<Edit>,
    /// Whether a case holds all that it expects, and reads nothing from other cases. It can then be
    /// [revised](crate::cases::Content::Revised) by itself.
    #[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only `fill` revises cases"))]
    pub is_self_contained: bool,
}

#[derive(Debug)]
pub(crate) enum OperationName {
    Fixed(String),
    From(Selector),
}

/// One value of an input or expectation.
#[derive(Debug)]
pub(crate) struct Field {
    pub source: Source,
    /// Where the value goes; no steps for the whole.
    pub target: Vec<Step>,
    pub lookup: Option<Lookup>,
    /// Strings, and the JSON texts that replace them.
    pub map: BTreeMap<String, String>,
    pub present: bool,
    pub any_of: bool,
    /// Whether the value lists results, from which all tied fields take the same position.
    pub tied: bool,
    pub keep_in_input: bool,
    /// What a case must have for this field to count.
    pub has: Vec<Selector>,
    /// Paths within the value that the section claims for something else, and so are taken out of it.
    pub withheld: Vec<Vec<Step>>,
}

#[derive(Debug)]
pub(crate) enum Source {
    Selected(Selector),
    /// JSON text, which only adds to what the case itself says.
    Constant(String),
    /// JSON text that speaks for the case: a default, or what all of a section expects.
    Implied(String),
    /// The member name of the case, or of the value so many levels above it.
    Key(usize),
}

impl Field {
    /// A field that is just its source's value.
    fn plain(source: Source, target: Vec<Step>) -> Self {
        let (map, withheld) = (BTreeMap::new(), Vec::new());
        Self {
            source,
            target,
            lookup: None,
            map,
            present: false,
            any_of: false,
            tied: false,
            keep_in_input: false,
            has: Vec::new(),
            withheld,
        }
    }

    pub fn selector(&self) -> Option<&Selector> {
        match &self.source {
            Source::Selected(selector) => Some(selector),
            Source::Constant(_) | Source::Implied(_) | Source::Key(_) => None,
        }
    }
}

/// A table in which a case picks a value by position, member name or label.
#[derive(Debug)]
pub(crate) struct Lookup {
    /// The values, with one `*`.
    pub values: Selector,
    /// The member of each item that holds its label.
    pub by: Option<String>,
}

#[derive(Debug)]
pub(crate) struct Edit {
    pub target: Vec<String>,
    pub original: Option<Vec<String>>,
    pub path: Option<Selector>,
    pub remove: Option<Selector>,
    pub set: Option<Selector>,
    pub value: Option<Selector>,
}
