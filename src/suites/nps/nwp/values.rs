//! How queries find the values in a record.

use serde_json::{Map, Value};

use crate::suites::nps::common::Ordered;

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

/// The record's value for sorting and grouping, where a missing field counts as null.
pub(super) fn sort_key<'a>(record: &'a Record, name: &str) -> Ordered<'a> {
    Ordered(field(record, name).unwrap_or(&Value::Null))
}
