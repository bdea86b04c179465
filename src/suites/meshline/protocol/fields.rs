//! Validation of an object's members. Unknown ones are allowed, but no member may hold a `null`.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{
    base64url,
    json::{self, Object},
};

/// The names of the members that break their rules, in code point order.
pub type InvalidFields = BTreeSet<String>;

pub struct Fields<'a> {
    object: &'a Object,
    invalid: InvalidFields,
}

impl<'a> Fields<'a> {
    pub fn of(object: &'a Object) -> Self {
        let with_null = object.iter().filter(|(_, value)| json::holds_null(value));
        Self { object, invalid: with_null.map(|(name, _)| name.clone()).collect() }
    }

    pub fn required(mut self, name: &str, rule: impl FnOnce(&Value) -> bool) -> Self {
        if !self.object.get(name).is_some_and(rule) {
            self.invalid.insert(name.to_owned());
        }
        self
    }

    pub fn optional(self, name: &str, rule: impl FnOnce(&Value) -> bool) -> Self {
        if self.object.contains_key(name) { self.required(name, rule) } else { self }
    }

    pub fn text(self, name: &str, rule: impl FnOnce(&str) -> bool) -> Self {
        self.required(name, |value| value.as_str().is_some_and(rule))
    }

    pub fn bytes<const N: usize>(self, name: &str) -> Self {
        self.text(name, |text| base64url::decode_array::<N>(text).is_some())
    }

    pub fn invalid(self) -> InvalidFields {
        self.invalid
    }
}
