//! One random edit of a text, at a chosen token.

use std::ops::Range;

use fastrand::Rng;

use super::{
    edges::{Scale, Slot},
    encoding::Encoding,
    numbers,
    tokens::{DIGITS, Token, WORD, matching},
};

/// Characters at the ends of the ranges that grammars name, and spaces that only some take for spaces.
const EDGES: &str = "\0\x08\t\t\n\n\x0b\x0c\r\r\x1f   !/0019:@AFGZ[_`afgz{~\x7f\x7f\u{80}\u{a0}éé\u{ff}\u{130}\u{663}\
                     \u{2028}\u{d7ff}\u{e000}\u{feff}\u{ffff}\u{10000}😀\u{10ffff}+-.,\\\"'";
/// A repetition stops at this many bytes.
const MOST_REPEATED: usize = 2048;

/// A text with its tokens, and the token to work at; one past the last is the end of the text.
#[derive(Clone, Copy)]
pub(super) struct Spot<'a> {
    pub text: &'a str,
    pub tokens: &'a [Token],
    pub at: usize,
}

impl<'a> Spot<'a> {
    fn offset(self, at: usize) -> usize {
        self.tokens.get(at).map_or(self.text.len(), |token| token.range.start)
    }

    /// The bytes of so many tokens from here on.
    pub fn span(self, count: usize) -> Range<usize> {
        self.offset(self.at)..self.offset(self.at + count)
    }

    pub fn class(self, at: usize) -> Option<char> {
        self.tokens.get(at).map(|token| token.class)
    }

    fn line(self) -> Range<usize> {
        let here = self.offset(self.at);
        let end = self.text[here..].find('\n').map_or(self.text.len(), |length| here + length + 1);
        self.text[..here].rfind('\n').map_or(0, |at| at + 1)..end
    }

    /// A few tokens from here on, or all up to the bracket that closes this one.
    fn phrase(self, rng: &mut Rng) -> Range<usize> {
        let closing = matching(self.tokens, self.at).filter(|_| rng.bool());
        self.span(closing.map_or_else(|| [1, 1, 1, 2, 2, 3, 4, 6][rng.usize(..8)], |end| end + 1 - self.at))
    }
}

/// A replacement for part of a text.
pub(super) struct Edit {
    pub range: Range<usize>,
    pub with: String,
    /// If the edit moves along a scale: the scale, and the old and new values.
    pub step: Option<(Scale, i128, i128)>,
}

impl Edit {
    pub fn new(range: Range<usize>, with: impl Into<String>) -> Self {
        Self { range, with: with.into(), step: None }
    }

    pub fn along(range: Range<usize>, scale: Scale, from: i128, to: i128) -> Option<Self> {
        Some(Self { range, with: scale.write(to)?, step: Some((scale, from, to)) })
    }

    pub fn apply(&self, text: &str) -> String {
        [&text[..self.range.start], &self.with, &text[self.range.end..]].concat()
    }

    pub fn slot(&self, text: &str, encoding: Encoding) -> Slot {
        Slot { before: text[..self.range.start].into(), after: text[self.range.end..].into(), encoding }
    }
}

/// The hexadecimal digits around `range`, and whether they follow the usual mark of such a number.
pub(super) fn hex_run(text: &str, range: Range<usize>) -> (Range<usize>, bool) {
    let is_digit = |digit: char| digit.is_ascii_hexdigit();
    let start = text[..range.start].trim_end_matches(is_digit).len();
    let end = text.len() - text[range.end..].trim_start_matches(is_digit).len();
    (
        start..end,
        ["0x", "0X", "#x", "\\x", "\\u", "\\U", "%"].iter().any(|mark| text[..start].ends_with(mark)),
    )
}

/// What an edit can draw on.
pub(super) struct Editor<'a> {
    pub spot: Spot<'a>,
    pub encoding: Encoding,
    /// A spot in another text that follows a token of the same class.
    pub alike: Spot<'a>,
    /// Any spot in another text.
    pub any: Spot<'a>,
    /// A token of the seeds.
    pub word: &'a str,
    /// The whole input, as JSON.
    pub input: &'a str,
}

impl Editor<'_> {
    pub fn edit(&self, rng: &mut Rng) -> Option<Edit> {
        let spot = self.spot;
        let (here, end) = (spot.offset(spot.at), spot.text.len());
        if spot.class(spot.at) == Some(DIGITS) && rng.u8(..5) < 2 {
            return self.number(rng);
        } else if self.encoding != Encoding::Plain && rng.u8(..6) == 0 {
            return self.resize(rng);
        }
        Some(match rng.u8(..100) {
            0..12 => Edit::new(here..here, self.character(rng)),
            12..22 => return self.replace_character(rng),
            22..25 => {
                let within = self.one_character(rng)?;
                let at = if rng.bool() { within.start } else { within.end };
                Edit::new(at..at, self.character(rng))
            }
            25..28 => Edit::new(self.one_character(rng)?, ""),
            28..36 => Edit::new(spot.phrase(rng), ""),
            36..39 => Edit::new(here..end, ""),
            39..40 => Edit::new(0..here, ""),
            40..46 => Edit::new(here..here, self.word),
            46..52 => Edit::new(spot.span(1), self.word),
            52..56 => Edit::new(here..here, &self.any.text[self.any.phrase(rng)]),
            56..58 => Edit::new(spot.phrase(rng), &self.any.text[self.any.phrase(rng)]),
            58..63 => Edit::new(here..here, &self.alike.text[self.alike.phrase(rng)]),
            63..68 => Edit::new(here..end, &self.alike.text[self.alike.offset(self.alike.at)..]),
            68..82 => return self.substitute(rng),
            82..86 => return self.repeat(rng),
            86..88 => return self.nest(rng),
            88..92 => return self.own_word(rng),
            92..94 => {
                let word = &spot.text[spot.span(1)];
                let upper = word.to_ascii_uppercase();
                Edit::new(spot.span(1), if upper == word { word.to_ascii_lowercase() } else { upper })
            }
            _ if spot.text.trim_end().contains('\n') => self.lines(rng),
            _ => return self.move_phrase(rng),
        })
    }

    fn character(&self, rng: &mut Rng) -> char {
        match (self.encoding, rng.u8(..10)) {
            (Encoding::Plain, 0..6) => EDGES.chars().nth(rng.usize(..EDGES.chars().count())).unwrap_or(' '),
            (Encoding::Plain, 6..9) => rng.char(' '..='~'),
            (Encoding::Plain, _) => rng.char('\0'..='\x7f'),
            (_, 0..4) => char::from([0, 1, 0x7f, 0x80, 0xff][rng.usize(..5)]),
            _ => char::from(rng.u8(..)),
        }
    }

    /// The bytes of one character of the token.
    fn one_character(&self, rng: &mut Rng) -> Option<Range<usize>> {
        let token = self.spot.tokens.get(self.spot.at)?.range.clone();
        let start = self.spot.text.floor_char_boundary(rng.usize(token));
        Some(start..self.spot.text.ceil_char_boundary(start + 1))
    }

    fn replace_character(&self, rng: &mut Rng) -> Option<Edit> {
        let range = self.one_character(rng)?;
        let own = i128::from(u32::from(self.spot.text[range.clone()].chars().next()?));
        let other = match rng.u8(..8) {
            0 => own + 1,
            1 => own - 1,
            2 if self.encoding != Encoding::Plain => own ^ (1 << rng.u8(..8)),
            _ => u32::from(self.character(rng)).into(),
        };
        Edit::along(range, Scale::Character, own, other)
    }

    /// Another number, mostly of the same width. Digits among the letters a to f may be hexadecimal.
    fn number(&self, rng: &mut Rng) -> Option<Edit> {
        let (text, mut range) = (self.spot.text, self.spot.span(1));
        let (hex, is_marked) = hex_run(text, range.clone());
        let is_hex = (is_marked && rng.u8(..8) > 0) || (hex.len() > range.len() && rng.bool());
        if is_hex {
            range = hex;
        }
        let (radix, digits) = (if is_hex { 16 } else { 10 }, &text[range.clone()]);
        let own = i128::from_str_radix(digits, radix).ok().filter(|own| *own < 1 << 100)?;
        let keeps_width = digits.len() > 1 && digits.len() <= 20 && rng.u8(..4) > 0;
        let most = if keeps_width { i128::from(radix).pow(digits.len() as u32) - 1 } else { 1 << 70 };
        let width = if keeps_width { digits.len() } else { 0 };
        let is_upper = !digits.contains(|digit: char| digit.is_ascii_lowercase());
        let scale = if is_hex { Scale::Hex { width, is_upper } } else { Scale::Decimal { width } };
        Edit::along(range, scale, own, numbers::other(own, most, rng))
    }

    /// Puts what another text has between two such tokens in place of what this one has.
    fn substitute(&self, rng: &mut Rng) -> Option<Edit> {
        let Self { spot, alike, .. } = *self;
        let balanced_ends = |spot: Spot<'_>, most: usize| {
            let within = |at| spot.tokens.get(at).map_or(' ', |token: &Token| token.within);
            let ends = spot.at..=spot.tokens.len().min(spot.at + most);
            ends.filter(|at| within(*at) == within(spot.at)).collect::<Vec<_>>()
        };
        let theirs = balanced_ends(alike, 24);
        let pairs = balanced_ends(spot, 12).into_iter().filter_map(|ours| {
            let mut ends = theirs.iter().filter(|end| alike.class(**end) == spot.class(ours));
            Some((ours, *ends.find(|end| **end > alike.at)?))
        });
        let (ours, theirs) = rng.choice(pairs.take(6).collect::<Vec<_>>())?;
        Some(Edit::new(spot.span(ours - spot.at), &alike.text[alike.span(theirs - alike.at)]))
    }

    fn count(unit: usize, rng: &mut Rng) -> i128 {
        let count = match rng.u8(..8) {
            0..4 => 2,
            4 | 5 => rng.i128(3..20),
            6 => rng.i128(20..70),
            _ => [101, 128, 255, 256, 257, 1025][rng.usize(..6)],
        };
        count.min((MOST_REPEATED / unit.max(1)).max(2) as i128)
    }

    fn repeat(&self, rng: &mut Rng) -> Option<Edit> {
        let range = if rng.u8(..3) == 0 { self.one_character(rng)? } else { self.spot.phrase(rng) };
        let (open, count) = (self.spot.text[range.clone()].to_owned(), Self::count(range.len(), rng));
        Edit::along(range, Scale::Times { open, middle: String::new(), close: String::new() }, 1, count)
    }

    /// Repeats a bracket, with or without what leads to the next of its kind, and its closing one.
    fn nest(&self, rng: &mut Rng) -> Option<Edit> {
        let spot = self.spot;
        let (first, last) =
            (spot.at..spot.tokens.len()).find_map(|at| Some((at, matching(spot.tokens, at)?)))?;
        let inner = (first + 1..last).find(|at| spot.class(*at) == spot.class(first)).filter(|_| rng.bool());
        let (from, to) = inner
            .and_then(|inner| Some((inner, matching(spot.tokens, inner)? + 1)))
            .unwrap_or((first + 1, last));
        let part = |from, to| spot.text[spot.offset(from)..spot.offset(to)].to_owned();
        let (open, middle, close) = (part(first, from), part(from, to), part(to, last + 1));
        let count = if rng.u8(..4) == 0 { 0 } else { Self::count(open.len() + close.len(), rng).min(70) };
        Edit::along(spot.offset(first)..spot.offset(last + 1), Scale::Times { open, middle, close }, 1, count)
    }

    /// Makes two names of the input the same.
    fn own_word(&self, rng: &mut Rng) -> Option<Edit> {
        let spot = self.spot;
        let at = (spot.at..spot.tokens.len()).find(|at| matches!(spot.class(*at), Some(WORD | DIGITS)))?;
        let source = if rng.bool() { spot.text } else { self.input };
        let words =
            source.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        Some(Edit::new(spot.tokens[at].range.clone(), rng.choice(words.take(256).collect::<Vec<_>>())?))
    }

    fn lines(&self, rng: &mut Rng) -> Edit {
        let (spot, line) = (self.spot, self.spot.line());
        let other = Spot { at: rng.usize(..=spot.tokens.len()), ..spot }.line();
        let ended = |line: &str| line.trim_end_matches('\n').to_owned() + "\n";
        match rng.u8(..5) {
            0 => Edit::new(0..spot.text.len(), &spot.text[line]),
            1 => Edit::new(line, ""),
            2 => Edit::new(line.start..line.start, ended(&self.any.text[self.any.line()])),
            3 if other.start >= line.end => {
                let between = &spot.text[line.end..other.start];
                let swapped = ended(&spot.text[other.clone()]) + between + &spot.text[line.clone()];
                Edit::new(line.start..other.end, swapped)
            }
            _ => Edit::new(other.start..other.start, ended(&spot.text[line])),
        }
    }

    fn move_phrase(&self, rng: &mut Rng) -> Option<Edit> {
        let (spot, first) = (self.spot, self.spot.phrase(rng));
        let next = spot.tokens.iter().position(|token| token.range.start == first.end)?;
        let second = Spot { at: next, ..spot }.phrase(rng);
        Some(Edit::new(first.start..second.end, [&spot.text[second], &spot.text[first]].concat()))
    }

    /// Adds or drops bytes after this one, and steps it by as many, as if it were their length.
    fn resize(&self, rng: &mut Rng) -> Option<Edit> {
        let mut bytes: Vec<_> = self.spot.text.chars().map(|byte| byte as u8).collect();
        let at = rng.usize(self.spot.at + 1..=bytes.len().max(self.spot.at + 1)).min(bytes.len());
        let most = if rng.bool() { 2 } else { 64 };
        let (count, length) = (rng.usize(1..=most), *bytes.get(self.spot.at)?);
        bytes[self.spot.at] = if rng.bool() {
            bytes.splice(at..at, vec![self.character(rng) as u8; count]);
            length.wrapping_add(count as u8)
        } else {
            length.wrapping_sub(bytes.drain(at..bytes.len().min(at + count)).count() as u8)
        };
        Some(Edit::new(0..self.spot.text.len(), bytes.into_iter().map(char::from).collect::<String>()))
    }
}
