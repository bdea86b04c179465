//! One pass that checks JSON's syntax, its member names and its depth. serde_json only explains an error.
//!
//! A plain `cargo test` builds this crate unoptimised, and there every iterator, closure and `memchr` step is
//! a chain of calls. These loops use none of those.

use std::collections::HashSet;

use super::{
    Raw,
    scan::{after_plain, has_escape},
};

/// A container is outlined if it is this long, and no deeper than this.
const OUTLINED_BYTES: usize = 128;
const OUTLINED_DEPTH: usize = 6;

/// What is JSON, and is refused all the same.
pub(super) enum Flaw<'a> {
    /// With the second of the two names.
    DuplicateKey(Raw<'a>),
    /// With the offset of the first container that is too deep.
    TooDeep(usize),
}

/// An array or object of the text.
#[derive(Debug, Clone, Copy)]
pub(super) struct Container {
    pub start: u32,
    /// The offset after it.
    pub end: u32,
    /// See [`Raw::shape`].
    pub shape: u64,
}

pub(super) struct Scanner<'a> {
    text: &'a str,
    most_depth: usize,
    outlined_depth: usize,
    /// Those that are outlined.
    pub containers: Vec<Container>,
    /// That of the whole text.
    pub shape: u64,
    /// The first that was met.
    pub flaw: Option<Flaw<'a>>,
}

/// An array or object that has yet to be closed.
#[derive(Clone, Copy)]
struct Open {
    /// Its closing bracket, or 0 outside all.
    closer: u8,
    /// Its position in the outline.
    place: Option<usize>,
    first_name: usize,
    shape: u64,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, most_depth: usize) -> Self {
        Self { text, most_depth, outlined_depth: 0, containers: Vec::new(), shape: 0, flaw: None }
    }

    pub fn outlining(self) -> Self {
        Self { outlined_depth: OUTLINED_DEPTH, ..self }
    }

    /// Whether the text is one value, with space around it or not.
    pub fn is_whole(&mut self) -> bool {
        self.after_value().is_some_and(|rest| after_space(rest).is_empty())
    }

    /// What follows the value at the start of the text, if that is JSON.
    fn after_value(&mut self) -> Option<&'a [u8]> {
        let (length, mut rest, mut has_escapes) = (self.text.len(), self.text.as_bytes(), false);
        let (mut outer, mut inner) = (Vec::new(), Open { closer: 0, place: None, first_name: 0, shape: 0 });
        let mut names = Vec::new();
        loop {
            rest = after_space(rest);
            if inner.closer == b'}' {
                let [b'"', name @ ..] = rest else { return None };
                let after_name = after_string(name, &mut has_escapes)?;
                names.push((length - rest.len(), length - after_name.len()));
                inner.shape = mix_name(inner.shape, &name[..name.len() - after_name.len()]);
                let [b':', value @ ..] = after_space(after_name) else { return None };
                rest = after_space(value);
            }
            rest = match rest {
                [b'"', content @ ..] => after_string(content, &mut false)?,
                [open @ (b'{' | b'['), content @ ..] => {
                    let place = self.open(length - rest.len(), outer.len());
                    outer.push(inner);
                    inner = Open { closer: *open + 2, place, first_name: names.len(), shape: *open as u64 };
                    rest = after_space(content);
                    if !matches!(rest, [close, ..] if *close == inner.closer) {
                        continue;
                    }
                    rest
                }
                [b't', b'r', b'u', b'e', after @ ..]
                | [b'f', b'a', b'l', b's', b'e', after @ ..]
                | [b'n', b'u', b'l', b'l', after @ ..] => after,
                [b'-', number @ ..] | number => after_number(number)?,
            };
            loop {
                if inner.closer == 0 {
                    self.shape = inner.shape;
                    return Some(rest);
                }
                match after_space(rest) {
                    [b',', next @ ..] => break rest = next,
                    [close, after @ ..] if *close == inner.closer => rest = after,
                    _ => return None,
                }
                if inner.closer == b'}' {
                    if let (None, Some(name)) =
                        (&self.flaw, repeated(self.text, &names[inner.first_name..], has_escapes))
                    {
                        self.flaw = Some(Flaw::DuplicateKey(name));
                    }
                    names.truncate(inner.first_name);
                }
                if let Some(place) = inner.place {
                    self.close(place, length - rest.len(), inner.shape);
                }
                let closed = inner.shape;
                inner = outer.pop()?;
                inner.shape = mix(inner.shape, closed);
            }
        }
    }

    /// Returns the container's position in the outline.
    fn open(&mut self, start: usize, depth: usize) -> Option<usize> {
        if depth == self.most_depth {
            self.flaw.get_or_insert(Flaw::TooDeep(start));
        }
        if depth >= self.outlined_depth {
            return None;
        }
        self.containers.push(Container { start: start as u32, end: 0, shape: 0 });
        Some(self.containers.len() - 1)
    }

    fn close(&mut self, place: usize, end: usize, shape: u64) {
        match &mut self.containers[place] {
            container if end - container.start as usize >= OUTLINED_BYTES => {
                (container.end, container.shape) = (end as u32, shape)
            }
            _ => self.containers.truncate(place),
        }
    }
}

pub(super) fn mix(hash: u64, word: u64) -> u64 {
    let product = (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ (product >> 32)
}

pub(super) fn mix_name(mut hash: u64, mut name: &[u8]) -> u64 {
    while let [a, b, c, d, e, f, g, h, after @ ..] = name {
        hash = mix(hash, u64::from_le_bytes([*a, *b, *c, *d, *e, *f, *g, *h]));
        name = after;
    }
    let mut last = 1;
    while let [byte, after @ ..] = name {
        last = last << 8 | *byte as u64;
        name = after;
    }
    mix(hash, last)
}

/// The second of two members that have one name. Each is given by its start and end in `text`.
fn repeated<'a>(text: &'a str, names: &[(usize, usize)], may_have_escapes: bool) -> Option<Raw<'a>> {
    let (bytes, name) = (text.as_bytes(), |&(start, end): &(usize, usize)| Raw::trusted(&text[start..end]));
    if names.len() > 16 || (may_have_escapes && names.iter().any(|at| has_escape(name(at).text().as_bytes())))
    {
        let mut seen = HashSet::with_capacity(names.len());
        return names.iter().map(name).find(|name| !seen.insert(name.label()));
    }
    // Most objects are small, and most of their names differ in length or at the start.
    let mut rest = names;
    while let [one, others @ ..] = rest {
        rest = others;
        let mut later = others;
        while let [other, after @ ..] = later {
            if one.1 - one.0 == other.1 - other.0
                && bytes[one.0 + 1] == bytes[other.0 + 1]
                && name(one) == name(other)
            {
                return Some(name(other));
            }
            later = after;
        }
    }
    None
}

fn after_space(mut rest: &[u8]) -> &[u8] {
    while let [b' ' | b'\n' | b'\r' | b'\t', after @ ..] = rest {
        rest = after;
    }
    rest
}

/// What follows the closing quote, if the content up to it is well formed.
fn after_string<'t>(mut rest: &'t [u8], has_escapes: &mut bool) -> Option<&'t [u8]> {
    loop {
        rest = match after_plain(rest) {
            [b'"', after @ ..] => return Some(after),
            [b'\\', escape @ ..] => {
                *has_escapes = true;
                after_escape(escape)?
            }
            [] | [..b' ', ..] => return None,
            [_, after @ ..] => after,
        };
    }
}

fn after_escape(rest: &[u8]) -> Option<&[u8]> {
    match rest {
        [b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', after @ ..] => Some(after),
        [b'u', a, b, c, d, after @ ..] if [a, b, c, d].iter().all(|digit| digit.is_ascii_hexdigit()) => {
            Some(after)
        }
        _ => None,
    }
}

fn after_number(mut rest: &[u8]) -> Option<&[u8]> {
    rest = if let [b'0', after @ ..] = rest { after } else { after_digits(rest)? };
    if let [b'.', fraction @ ..] = rest {
        rest = after_digits(fraction)?;
    }
    match rest {
        [b'e' | b'E', b'+' | b'-', exponent @ ..] | [b'e' | b'E', exponent @ ..] => after_digits(exponent),
        _ => Some(rest),
    }
}

fn after_digits(rest: &[u8]) -> Option<&[u8]> {
    let [b'0'..=b'9', rest @ ..] = rest else { return None };
    let mut rest = rest;
    while let [b'0'..=b'9', after @ ..] = rest {
        rest = after;
    }
    Some(rest)
}

#[cfg(test)]
mod tests {
    use serde_json::value::RawValue;

    use super::Scanner;

    const PIECES: [&str; 22] = [
        "{", "}", "[", "]", ",", ":", "\"", "\"a\"", "\\", "u", "0", "12", "-", "+", ".", "e", "true", "nul",
        "l", " ", "\n", "\0",
    ];

    #[test]
    fn a_text_is_json_exactly_if_serde_json_says_so() {
        let sample = [
            "{", "\"a\"", ":", "[", "-", "0", ".", "12", "e", "+", "0", ",", "\"", "\\", "u", "12", "12",
            "\"", "]", ",", "\"a\"", ":", "{", "}", "}",
        ];
        let rng = &mut fastrand::Rng::with_seed(1);
        let mut sound = 0;
        for _ in 0..50_000 {
            let mut pieces = if rng.bool() { sample.to_vec() } else { Vec::new() };
            for _ in 0..rng.usize(1..4) {
                let at = rng.usize(..=pieces.len());
                let removed = at..pieces.len().min(at + rng.usize(..2));
                pieces.splice(removed, rng.choice(PIECES).filter(|_| rng.u8(..4) > 0));
            }
            let text = pieces.concat();
            let is_json = serde_json::from_str::<&RawValue>(&text).is_ok();
            assert_eq!(Scanner::new(&text, 100).is_whole(), is_json, "{text:?}");
            sound += usize::from(is_json);
        }
        assert!(sound > 1000);
    }
}
