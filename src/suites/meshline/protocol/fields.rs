//! Validation of an object's defined members. Unknown members are always allowed.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{base64url, json::Object};

/// The names of the members that break their rules, in ASCII order.
pub type InvalidFields = BTreeSet<&'static str>;

pub struct Fields<'a> {
    object: &'a Object,
    invalid: InvalidFields,
}

impl<'a> Fields<'a> {
    pub fn of(object: &'a Object) -> Self {
        Self { object, invalid: InvalidFields::new() }
    }

    pub fn required(mut self, name: &'static str, rule: impl FnOnce(&Value) -> bool) -> Self {
        if !self.object.get(name).is_some_and(rule) {
            self.invalid.insert(name);
        }
        self
    }

    /// `null` is not absence (general.md, "JSON and field representations"), so it goes to the rule.
    pub fn optional(self, name: &'static str, rule: impl FnOnce(&Value) -> bool) -> Self {
        if self.object.contains_key(name) { self.required(name, rule) } else { self }
    }

    pub fn text(self, name: &'static str, rule: impl FnOnce(&str) -> bool) -> Self {
        self.required(name, |value| value.as_str().is_some_and(rule))
    }

    pub fn bytes<const N: usize>(self, name: &'static str) -> Self {
        self.text(name, |text| base64url::decode_array::<N>(text).is_some())
    }

    pub fn invalid(self) -> InvalidFields {
        self.invalid
    }
}
