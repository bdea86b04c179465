//! Whether two values are the same.

use super::{Kind, Raw, number::same_number};

/// Whether two [checked](Raw::check) values are the same, whatever their member order and spelling.
pub(crate) fn equal(left: Raw<'_>, right: Raw<'_>) -> bool {
    left == right
        || match (left.kind(), right.kind()) {
            (Kind::Number, Kind::Number) => same_number(left.text(), right.text()),
            (Kind::String, Kind::String) => left.same_string(right),
            (Kind::Array, Kind::Array) | (Kind::Object, Kind::Object) => {
                left.canonical() == right.canonical()
            }
            _ => false,
        }
}
