//! JSON kept as text.
//!
//! A tree of parsed values takes several times a file's size, rounds numbers, drops duplicate keys and
//! forgets positions. So a text is checked once, and the engine then works on slices of it.

mod document;
mod equal;
mod number;
mod outline;
mod problem;
mod raw;
mod scan;
mod syntax;
mod tree;
mod write;

use serde::{Deserialize, Deserializer};

pub(crate) use document::{Builder, Document, Span, Text};
pub(crate) use equal::equal;
#[cfg(feature = "player")]
pub(crate) use number::{order_numbers, same_number};
pub(crate) use problem::Problem;
pub(crate) use raw::{Child, Key, Kind, Raw};
pub(crate) use tree::Tree;
pub(crate) use write::quote;

/// Refuses a text that is not JSON, has a duplicate key, or is nested past the limit.
pub fn check(text: &str) -> Result<(), String> {
    Raw::checked(text).map(drop)
}

/// A parser's message without its closing "at line L column C".
pub(crate) fn without_position(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let position = format!(" at line {} column {}", error.line(), error.column());
    message.strip_suffix(&position).unwrap_or(&message).to_owned()
}

/// Reads a member that is there as `Some`, even if it is `null`, which serde would take for absence.
pub fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

/// Appends one member name or position to a JSON Pointer.
pub(crate) fn push_token(pointer: &mut String, token: &str) {
    pointer.push('/');
    pointer.push_str(jsonptr::Token::new(token).encoded());
}

/// The pointer to a member or item of the value at `pointer`.
pub(crate) fn below(pointer: &str, token: &str) -> String {
    let mut pointer = pointer.to_owned();
    push_token(&mut pointer, token);
    pointer
}

/// Whether one place is, or holds, the other.
#[cfg(feature = "cli")]
pub(crate) fn overlap(left: &str, right: &str) -> bool {
    is_within(left, right) || is_within(right, left)
}

/// Whether `pointer` is `ancestor` or lies below it.
pub(crate) fn is_within(pointer: &str, ancestor: &str) -> bool {
    pointer.strip_prefix(ancestor).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
