//! The order of JSON values.

use std::cmp::Ordering;

use serde_json::{Map, Number, Value};

/// A JSON value under a total order in which `1` equals `1.0`.
///
/// Types rank as null, boolean, number, string, array, object. Strings go by code point, and objects
/// first by their number of members, so that no comparison costs more than its smaller side.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Ordered<'a>(pub(crate) &'a Value);

impl Ordered<'_> {
    fn rank(self) -> u8 {
        match self.0 {
            Value::Null => 0,
            Value::Bool(_) => 1,
            Value::Number(_) => 2,
            Value::String(_) => 3,
            Value::Array(_) => 4,
            Value::Object(_) => 5,
        }
    }
}

impl Ord for Ordered<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self.0, other.0) {
            (Value::Bool(left), Value::Bool(right)) => left.cmp(right),
            (Value::Number(left), Value::Number(right)) => compare_numbers(left, right),
            (Value::String(left), Value::String(right)) => left.cmp(right),
            (Value::Array(left), Value::Array(right)) => {
                left.iter().map(Ordered).cmp(right.iter().map(Ordered))
            }
            (Value::Object(left), Value::Object(right)) => {
                left.len().cmp(&right.len()).then_with(|| sorted_members(left).cmp(&sorted_members(right)))
            }
            _ => self.rank().cmp(&other.rank()),
        }
    }
}

impl PartialOrd for Ordered<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Ordered<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Ordered<'_> {}

/// A crate that links vecrun may turn on serde_json's `preserve_order`, so a map need not be sorted.
fn sorted_members(object: &Map<String, Value>) -> Vec<(&String, Ordered<'_>)> {
    let mut members: Vec<_> = object.iter().map(|(name, value)| (name, Ordered(value))).collect();
    members.sort_unstable_by_key(|(name, _)| *name);
    members
}

/// Compares 64-bit integers and doubles by exact value.
pub(crate) fn compare_numbers(left: &Number, right: &Number) -> Ordering {
    // Rounding never reverses an order, so only numbers that round alike need their integer values.
    let key = |number: &Number| {
        let rounded = number.as_f64().unwrap_or_default();
        (rounded, number.as_i128().unwrap_or(rounded as i128))
    };
    key(left).partial_cmp(&key(right)).expect("JSON has no NaN")
}
