//! JSON kept as text.
//!
//! A tree of parsed values takes several times a file's size, rounds numbers, drops duplicate keys and
//! forgets positions. So serde_json only decides whether a text is JSON, and the engine then works on
//! slices of it.

mod number;
mod raw;
mod text;
mod tree;
mod write;

use serde::{Deserialize, Deserializer};

pub(crate) use number::same_number;
pub(crate) use raw::{Child, Key, Kind, Raw};
pub(crate) use text::{decode, inputs, note_input, read_bytes, read_text};
pub(crate) use tree::Tree;
pub(crate) use write::quote;

/// A parser's message without its closing "at line L column C".
pub(crate) fn without_position(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let position = format!(" at line {} column {}", error.line(), error.column());
    message.strip_suffix(&position).unwrap_or(&message).to_owned()
}

/// Reads a member that is there as `Some`, even if it is `null`, which serde would take for absence.
pub(crate) fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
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
pub(crate) fn overlap(left: &str, right: &str) -> bool {
    is_within(left, right) || is_within(right, left)
}

/// Whether `pointer` is `ancestor` or lies below it.
pub(crate) fn is_within(pointer: &str, ancestor: &str) -> bool {
    pointer.strip_prefix(ancestor).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
