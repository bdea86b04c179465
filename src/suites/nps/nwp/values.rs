//! How queries find and order the values in a record.

use std::cmp::Ordering;

use serde_json::{Map, Number, Value};

/// One row of a node's data.
pub(super) type Record = Map<String, Value>;

/// §15.5.
const MAX_FIELD_NAME: usize = 128;

/// Whether a query may name this field (§15.5).
pub(super) fn is_field_name(name: &str) -> bool {
    (1..=MAX_FIELD_NAME).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.'))
}

/// The member called `name`, or else the one that its dots lead to.
pub(super) fn field<'a>(record: &'a Record, name: &str) -> Option<&'a Value> {
    record.get(name).or_else(|| {
        let (first, rest) = name.split_once('.')?;
        rest.split('.').try_fold(record.get(first)?, |value, step| value.get(step))
    })
}

/// A JSON value under a total order in which `1` equals `1.0`.
///
/// Types rank as null, boolean, number, string, array, object. Strings go by code point, and objects
/// first by their number of members, so that no comparison costs more than its smaller side.
#[derive(Debug, Clone, Copy)]
pub(super) struct Ordered<'a>(pub(super) &'a Value);

impl<'a> Ordered<'a> {
    /// The record's value for sorting and grouping, where a missing field counts as null.
    pub(super) fn field(record: &'a Record, name: &str) -> Self {
        Self(field(record, name).unwrap_or(&Value::Null))
    }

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
fn sorted_members(object: &Record) -> Vec<(&String, Ordered<'_>)> {
    let mut members: Vec<_> = object.iter().map(|(name, value)| (name, Ordered(value))).collect();
    members.sort_unstable_by_key(|(name, _)| *name);
    members
}

/// Compares 64-bit integers and doubles by exact value.
fn compare_numbers(left: &Number, right: &Number) -> Ordering {
    // Rounding never reverses an order, so only numbers that round alike need their integer values.
    let key = |number: &Number| {
        let rounded = number.as_f64().unwrap_or_default();
        (rounded, number.as_i128().unwrap_or(rounded as i128))
    };
    key(left).partial_cmp(&key(right)).expect("JSON has no NaN")
}
