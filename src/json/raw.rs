//! A slice of text that is known to be one JSON value, and the way to its parts.

use std::{borrow::Cow, collections::HashSet, fmt};

use serde::{Deserialize, Deserializer, Serialize, Serializer, ser::Error};
use serde_json::value::RawValue;

use crate::{base::limits, json::Problem};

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
        serde_json::from_str(text)
    }

    /// For text that was taken from, or written as, a whole JSON value.
    pub fn trusted(text: &'a str) -> Self {
        Self(text)
    }

    pub fn text(self) -> &'a str {
        self.0
    }

    pub fn kind(self) -> Kind {
        match self.0.as_bytes().first() {
            Some(b'{') => Kind::Object,
            Some(b'[') => Kind::Array,
            Some(b'"') => Kind::String,
            Some(b't' | b'f') => Kind::Boolean,
            Some(b'n') => Kind::Null,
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
        let content = self.0.strip_prefix('"')?.strip_suffix('"')?;
        if content.bytes().any(|byte| byte == b'\\') {
            serde_json::from_str(self.0).ok().map(Cow::Owned)
        } else {
            Some(content.into())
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
        self.string().unwrap_or(self.0.into())
    }

    /// The items or members in file order, duplicates included. A scalar has none.
    pub fn children(self) -> impl Iterator<Item = Child<'a>> {
        self.split(end_of_value)
    }

    /// [`Raw::check`] and [`Raw::children`], for the cost of the first.
    pub fn checked_children(self) -> Result<Vec<Child<'a>>, Problem<'a>> {
        let mut ends = Vec::new();
        self.check_noting(|end| ends.push(end))?;
        let mut ends = ends.into_iter();
        let end_of = |bytes: &[u8], start: usize| match bytes[start] {
            b'{' | b'[' => ends.next().unwrap_or(bytes.len()),
            _ => end_of_value(bytes, start),
        };
        Ok(self.split(end_of).collect())
    }

    fn split(self, mut end_of: impl FnMut(&[u8], usize) -> usize) -> impl Iterator<Item = Child<'a>> {
        let (text, bytes) = (self.0, self.0.as_bytes());
        let is_object = self.kind() == Kind::Object;
        let mut at = if self.is_container() { 1 } else { bytes.len() };
        let mut next_value = move || {
            let start = at + bytes.get(at..)?.iter().position(|byte| !is_separator(*byte))?;
            at = end_of(bytes, start);
            (at > start).then(|| Raw(&text[start..at]))
        };
        (0..).map_while(move |position| {
            let key = if is_object { Key::Name(next_value()?) } else { Key::Position(position) };
            Some(Child { key, value: next_value()? })
        })
    }

    /// The first member or item with this name or position.
    pub fn get(self, token: &str) -> Option<Raw<'a>> {
        self.children().find(|child| child.key.token() == token).map(|child| child.value)
    }

    /// The value at a JSON Pointer.
    pub fn at(self, pointer: &str) -> Option<Raw<'a>> {
        jsonptr::Pointer::parse(pointer)
            .ok()?
            .tokens()
            .try_fold(self, |value, token| value.get(&token.decoded()))
    }

    /// A hash of the member names and their nesting, which values that differ only in their scalars share.
    pub fn shape(self) -> u64 {
        let mix = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
        let (bytes, mut hash, mut string, mut at) = (self.0.as_bytes(), 0xcbf2_9ce4_8422_2325, 0..0, 0);
        while let Some(byte) = bytes.get(at) {
            match byte {
                b'"' => {
                    string = at..end_of_string(bytes, at);
                    at = string.end - 1;
                }
                b':' => hash = bytes[string.clone()].iter().fold(hash, mix),
                b'{' | b'[' | b'}' | b']' => hash = mix(hash, byte),
                _ => {}
            }
            at += 1;
        }
        hash
    }

    /// Refuses duplicate keys and deep nesting, at any depth. Recursive code relies on this.
    pub fn check(self) -> Result<(), Problem<'a>> {
        self.check_noting(drop)
    }

    /// Tells `note_end` the offset after each child that is an array or object.
    fn check_noting(self, mut note_end: impl FnMut(usize)) -> Result<(), Problem<'a>> {
        let bytes = self.0.as_bytes();
        let has_escapes = memchr::memchr(b'\\', bytes).is_some();
        let mut names = Vec::with_capacity(32);
        let mut open = Vec::with_capacity(8);
        let mut string = 0..0;
        let mut at = 0;
        while let Some(byte) = bytes.get(at) {
            match byte {
                b'"' => {
                    string = at..end_of_string(bytes, at);
                    at = string.end - 1;
                }
                b':' => names.push(Raw(&self.0[string.clone()])),
                b'{' | b'[' if open.len() == limits::NESTING => {
                    let message = format!("nested deeper than the limit of {} levels", limits::NESTING);
                    return Err(Problem::new(Raw(&self.0[at..end_of_value(bytes, at)]), message));
                }
                b'{' | b'[' => open.push(names.len()),
                b'}' | b']' => {
                    let first = open.pop().unwrap_or_default();
                    if let Some(name) = repeated(&names[first..], has_escapes) {
                        return Err(Problem::duplicate_key(name));
                    }
                    names.truncate(first);
                    if open.len() == 1 {
                        note_end(at + 1);
                    }
                }
                _ => {}
            }
            at += 1;
        }
        Ok(())
    }
}

/// The second of two members that have one name.
fn repeated<'a>(names: &[Raw<'a>], may_have_escapes: bool) -> Option<Raw<'a>> {
    let is_escaped = |name: &Raw<'_>| name.0.contains('\\');
    // Most objects are small, and most of their names differ in length, which is quick to see.
    if names.len() <= 16 && !(may_have_escapes && names.iter().any(is_escaped)) {
        return (1..names.len()).find(|at| names[..*at].contains(&names[*at])).map(|at| names[at]);
    }
    let mut seen = HashSet::with_capacity(names.len());
    names.iter().copied().find(|name| !seen.insert(name.label()))
}

pub(super) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\n' | b'\r' | b'\t')
}

fn is_separator(byte: u8) -> bool {
    is_space(byte) || byte == b',' || byte == b':'
}

/// The offset after the closing quote of the string that opens at `start`.
#[inline]
pub(super) fn end_of_string(bytes: &[u8], start: usize) -> usize {
    let mut at = start + 1;
    while let Some(leap) = bytes.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        if bytes[at + leap] == b'"' {
            return at + leap + 1;
        }
        at += leap + 2;
    }
    bytes.len()
}

/// The offset after the value that begins at `start`; `start` itself at a closing bracket.
fn end_of_value(bytes: &[u8], start: usize) -> usize {
    match bytes[start] {
        b'"' => end_of_string(bytes, start),
        b'{' => end_of_container(bytes, start, b'{', b'}'),
        b'[' => end_of_container(bytes, start, b'[', b']'),
        _ => {
            let ends = |byte: &u8| is_separator(*byte) || matches!(byte, b'}' | b']');
            bytes[start..].iter().position(ends).map_or(bytes.len(), |length| start + length)
        }
    }
}

/// The offset after the bracket that closes the one at `start`.
///
/// Only brackets of that kind can matter, so this leaps from one to the next, and counts the quotes
/// on the way to know which of them lie inside strings.
fn end_of_container(bytes: &[u8], start: usize, open: u8, close: u8) -> usize {
    let (mut at, mut depth, mut in_string) = (start, 0_usize, false);
    while let Some(leap) = bytes.get(at..).and_then(|rest| memchr::memchr3(open, close, b'\\', rest)) {
        in_string ^= memchr::memchr_iter(b'"', &bytes[at..at + leap]).count() % 2 == 1;
        let byte = bytes[at + leap];
        at += leap + 1;
        match byte {
            b'\\' => at += 1,
            _ if in_string => {}
            _ if byte == open => depth += 1,
            _ if depth == 1 => return at,
            _ => depth -= 1,
        }
    }
    bytes.len()
}
