//! A slice of text that is known to be one JSON value, and the way to its parts.

use std::{borrow::Cow, fmt};

use serde::{Deserialize, Deserializer, Serialize, Serializer, ser::Error};
use serde_json::value::RawValue;

use super::{
    Problem,
    scan::{end_of_value, has_escape, start_of_value},
    syntax::{Flaw, Scanner},
};
use crate::base::limits;

/// One JSON value, exactly as it was written, with no space around it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Raw<'a>(&'a str);

impl Serialize for Raw<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::from_str::<&RawValue>(self.0).map_err(S::Error::custom)?.serialize(serializer)
    }
}

impl<'a, 'de: 'a> Deserialize<'de> for Raw<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(|value| Self(value.get()))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Null,
    Boolean,
    Number,
    String,
    Array,
    Object,
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Null => "null",
            Self::Boolean => "a boolean",
            Self::Number => "a number",
            Self::String => "a string",
            Self::Array => "an array",
            Self::Object => "an object",
        })
    }
}

/// Where a value stands in its array or object.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Key<'a> {
    Position(usize),
    Name(Raw<'a>),
}

impl<'a> Key<'a> {
    /// Whether this is its [token](Key::token).
    pub fn is(self, token: &str) -> bool {
        match self {
            // An escape is longer than what it stands for.
            Self::Name(name) if name.0.len() < token.len() + 2 => false,
            Self::Name(name) if name.0.len() > token.len() + 2 && !has_escape(name.0.as_bytes()) => false,
            _ => self.token() == token,
        }
    }

    /// The key as a JSON Pointer would name it, before escaping.
    pub fn token(self) -> Cow<'a, str> {
        match self {
            Self::Position(position) => position.to_string().into(),
            Self::Name(name) => name.label(),
        }
    }
}

/// An item of an array or a member of an object.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Child<'a> {
    pub key: Key<'a>,
    pub value: Raw<'a>,
}

impl<'a> Child<'a> {
    /// What a message about this child should point at.
    pub fn start(self) -> Raw<'a> {
        match self.key {
            Key::Name(name) => name,
            Key::Position(_) => self.value,
        }
    }
}

impl<'a> Raw<'a> {
    pub const TRUE: Raw<'static> = Raw("true");

    pub fn parse(text: &'a str) -> serde_json::Result<Self> {
        let is_json = Scanner::new(text, usize::MAX).is_whole();
        if is_json { Ok(Self(text.trim_ascii())) } else { serde_json::from_str(text) }
    }

    /// [`Raw::parse`] and [`Raw::check`], for the cost of one.
    pub fn checked(text: &'a str) -> Result<Self, String> {
        let mut scanner = Scanner::new(text, limits::NESTING);
        if scanner.is_whole() && scanner.flaw.is_none() {
            return Ok(Self(text.trim_ascii()));
        }
        let value = Self::parse(text).map_err(|cause| format!("not JSON: {cause}"))?;
        value.check().map(|()| value).map_err(|problem| problem.message)
    }

    /// For text that was taken from, or written as, a whole JSON value.
    pub fn trusted(text: &'a str) -> Self {
        Self(text)
    }

    pub fn text(self) -> &'a str {
        self.0
    }

    pub fn kind(self) -> Kind {
        match self.0.as_bytes() {
            [b'{', ..] => Kind::Object,
            [b'[', ..] => Kind::Array,
            [b'"', ..] => Kind::String,
            [b't' | b'f', ..] => Kind::Boolean,
            [b'n', ..] => Kind::Null,
            _ => Kind::Number,
        }
    }

    pub fn is_container(self) -> bool {
        matches!(self.kind(), Kind::Array | Kind::Object)
    }

    pub fn has_children(self) -> bool {
        self.is_container() && self.0[1..].trim_ascii_start().len() > 1
    }

    pub fn is_empty_object(self) -> bool {
        self.kind() == Kind::Object && !self.has_children()
    }

    /// The content of a string, unless it holds half a surrogate pair.
    pub fn string(self) -> Option<Cow<'a, str>> {
        match self.0.as_bytes() {
            [b'"', content @ .., b'"'] if has_escape(content) => {
                serde_json::from_str(self.0).ok().map(Cow::Owned)
            }
            [b'"', .., b'"'] => Some(Cow::Borrowed(&self.0[1..self.0.len() - 1])),
            _ => None,
        }
    }

    /// Whether two strings have the same content, however it is escaped.
    pub fn same_string(self, other: Self) -> bool {
        // As bytes, serde_json also decodes half a surrogate pair.
        let bytes = |string: Self| serde_json::from_str::<std::ffi::CString>(string.0).ok();
        match (self.string(), other.string()) {
            (None, None) => bytes(self).is_some_and(|content| Some(content) == bytes(other)),
            (own, others) => own == others,
        }
    }

    /// The content of a string, or else the value as written.
    pub fn label(self) -> Cow<'a, str> {
        if let Some(content) = self.string() { content } else { Cow::Borrowed(self.0) }
    }

    /// The items or members in file order, duplicates included. A scalar has none.
    pub fn children(self) -> impl Iterator<Item = Child<'a>> {
        self.split(|_| None)
    }

    /// Like [`Raw::children`]. `end_of` may know where the array or object at an offset ends.
    pub(super) fn split(self, end_of: impl FnMut(usize) -> Option<usize>) -> impl Iterator<Item = Child<'a>> {
        let at = if self.is_container() { 1 } else { self.0.len() };
        Children { text: self.0, is_object: matches!(self.kind(), Kind::Object), at, position: 0, end_of }
    }

    /// The first member or item with this name or position.
    pub fn get(self, token: &str) -> Option<Raw<'a>> {
        self.children().find(|child| child.key.is(token)).map(|child| child.value)
    }

    /// The value at a JSON Pointer.
    pub fn at(self, pointer: &str) -> Option<Raw<'a>> {
        jsonptr::Pointer::parse(pointer)
            .ok()?
            .tokens()
            .try_fold(self, |value, token| value.get(&token.decoded()))
    }

    /// A hash of the member names and their nesting, which values that differ only in their scalars share.
    pub(super) fn shape(self) -> u64 {
        let mut scanner = Scanner::new(self.0, usize::MAX);
        scanner.is_whole();
        scanner.shape
    }

    /// Refuses duplicate keys and deep nesting, at any depth. Recursive code relies on this.
    pub fn check(self) -> Result<(), Problem<'a>> {
        let mut scanner = Scanner::new(self.0, limits::NESTING);
        scanner.is_whole();
        match scanner.flaw {
            None => Ok(()),
            Some(Flaw::DuplicateKey(name)) => Err(Problem::duplicate_key(name)),
            Some(Flaw::TooDeep(at)) => Err(Problem::new(
                Raw(&self.0[at..end_of_value(self.0.as_bytes(), at)]),
                format!("nested deeper than the limit of {} levels", limits::NESTING),
            )),
        }
    }
}

/// The children of one value. `end_of` finds where the array or object at an offset ends.
struct Children<'a, F> {
    text: &'a str,
    is_object: bool,
    at: usize,
    position: usize,
    end_of: F,
}

impl<'a, F: FnMut(usize) -> Option<usize>> Children<'a, F> {
    fn next_value(&mut self) -> Option<Raw<'a>> {
        let bytes = self.text.as_bytes();
        let start = start_of_value(bytes, self.at);
        let known = if start < bytes.len() && matches!(bytes[start], b'{' | b'[') {
            (self.end_of)(start)
        } else {
            None
        };
        self.at = if let Some(end) = known { end } else { end_of_value(bytes, start) };
        if self.at > start { Some(Raw(&self.text[start..self.at])) } else { None }
    }
}

impl<'a, F: FnMut(usize) -> Option<usize>> Iterator for Children<'a, F> {
    type Item = Child<'a>;

    fn next(&mut self) -> Option<Child<'a>> {
        let key = if self.is_object { Key::Name(self.next_value()?) } else { Key::Position(self.position) };
        self.position += 1;
        Some(Child { key, value: self.next_value()? })
    }
}
