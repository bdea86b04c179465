//! The edits of a text that are too likely to tell to be left to chance: each line alone, the ends of each
//! range of characters, and the ends of each number's range.

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};

use super::{
    edges::Scale,
    edits::{Edit, hex_run},
    encoding::Encoding,
    hash,
    text::Text,
    tokens::{DIGITS, WORD, class},
};

const AROUND_DIGITS: &str = "9/:0128aA_";
const AROUND_HEX: &str = "9/:0AFG@afg`";
const AROUND_LETTERS: &str = "Zz@[`{Aa9:/\x7f\x1f\u{80}~\t";
const AROUND_SPACES: &str = "\t\n\r \x0c\x0b\u{a0}";
/// Where the ranges of ASCII and Unicode end.
const CODES: [i128; 17] = [
    0xd800, 0xd7ff, 0xdfff, 0xe000, 0xdbff, 0xdc00, 0, 0x1f, 0x20, 0x7f, 0x80, 0xff, 0x7e, 0xffff, 0x1_0000,
    0x10_ffff, 0x11_0000,
];
/// No place has more edits than this.
const ROUNDS: usize = 36;
const MOST_PLACES: usize = 1 << 14;

#[derive(Default)]
pub(super) struct Sweep {
    /// The shapes of the lines that have been queued.
    shapes: IndexSet<u64>,
    lines: Vec<(Rc<Text>, std::ops::Range<usize>)>,
    /// For each way in which a character stands, the cheapest such place: its text, token, offset and cost.
    places: IndexMap<u64, (Rc<Text>, usize, usize, usize)>,
    round: usize,
    next: usize,
}

impl Sweep {
    /// Offers the places of a text that is accepted.
    pub fn offer(&mut self, text: &Rc<Text>, encoding: Encoding, cost: usize) {
        let content = &text.content;
        for (at, token) in text.tokens.iter().enumerate().take(MOST_PLACES) {
            let before = |back: usize| text.tokens.get(at.wrapping_sub(back));
            let class_at = |back| before(back).map_or(0, |token| token.class as u8);
            let is_numeric = (0..3).any(|back| class_at(back) == DIGITS as u8) || class_at(1) == b'\\';
            // In a number or an escape, a letter is syntax.
            let mark = |back: usize| match before(back) {
                Some(token) if token.class == WORD && matches!(class_at(back + 1), b'0' | b'\\') => {
                    content.as_bytes()[token.range.start]
                }
                _ => class_at(back),
            };
            let key = match is_numeric && encoding == Encoding::Plain {
                true => hash(0, [mark(2), mark(1), mark(0)]),
                false => hash(0, [token.within as u8, class_at(1), class_at(0)]),
            };
            let offsets = content[token.range.clone()].char_indices().take(if is_numeric { 3 } else { 2 });
            for (nth, (offset, _)) in offsets.enumerate() {
                let (key, place) =
                    (hash(key, [nth as u8]), (Rc::clone(text), at, token.range.start + offset, cost));
                if self.places.get(&key).map_or(self.places.len() < MOST_PLACES, |known| cost < known.3) {
                    self.places.insert(key, place);
                }
            }
        }
    }

    /// Queues the lines of a long text. Those that are accepted alone make cheap texts to edit.
    pub fn offer_lines(&mut self, text: &Rc<Text>) {
        let (mut start, mut shape) = (0, 0);
        for token in text.tokens.iter().take(MOST_PLACES) {
            // What is quoted or a plain word is mostly prose.
            if token.class != ' ' && (token.within != '"' || token.class == '\\') {
                let letter = text.content.as_bytes()[token.range.start];
                let follows_syntax =
                    text.content[..token.range.start].ends_with(|last| matches!(class(last), DIGITS | '\\'));
                if token.class != WORD || follows_syntax {
                    shape = hash(shape, [if token.class == WORD { letter } else { token.class as u8 }]);
                }
            }
            if token.class == '\n' {
                if token.range.end - start < text.content.len() && self.shapes.insert(shape) {
                    self.lines.push((Rc::clone(text), start..token.range.end));
                }
                (start, shape) = (token.range.end, 0);
            }
        }
    }

    pub fn next_line(&mut self) -> Option<(Rc<Text>, Edit)> {
        let (text, line) = self.lines.pop()?;
        let edit = Edit::new(0..text.content.len(), &text.content[line]);
        Some((text, edit))
    }

    /// The next edit, with its text and token. Each place has its first edit before any has its second.
    pub fn next(&mut self, encoding: Encoding) -> Option<(Rc<Text>, usize, Edit)> {
        while self.round < ROUNDS {
            let Some((_, (text, at, offset, _))) = self.places.get_index(self.next) else {
                (self.round, self.next) = (self.round + 1, 0);
                continue;
            };
            self.next += 1;
            if let Some(edit) = edits(text, *at, *offset, encoding).into_iter().nth(self.round) {
                return Some((Rc::clone(text), *at, edit));
            }
        }
        None
    }
}

fn edits(text: &Text, at: usize, offset: usize, encoding: Encoding) -> Vec<Edit> {
    let (content, token) = (&text.content, &text.tokens[at]);
    let Some(own) = content[offset..].chars().next() else { return Vec::new() };
    let (range, code) = (offset..offset + own.len_utf8(), i128::from(u32::from(own)));
    let replaced = |codes: &[i128]| {
        let edits =
            codes.iter().filter_map(|other| Edit::along(range.clone(), Scale::Character, code, *other));
        edits.collect::<Vec<_>>()
    };
    if encoding != Encoding::Plain {
        return replaced(&[code + 1, code - 1, 0, 0xff, 0x7f, 0x80, 1]);
    }
    let (hex, is_marked) = hex_run(content, range.clone());
    let is_hex = own.is_ascii_hexdigit() && is_marked;
    let others = match token.class {
        _ if is_hex => AROUND_HEX,
        DIGITS => AROUND_DIGITS,
        WORD => AROUND_LETTERS,
        ' ' | '\t' | '\n' => AROUND_SPACES,
        _ => "",
    };
    let mut edits = Vec::new();
    if is_hex
        && offset == hex.start
        && let Ok(value) = i128::from_str_radix(&content[hex.clone()], 16)
        && hex.len() <= 16
    {
        let scale = Scale::Hex { width: hex.len(), is_upper: true };
        let fitting = CODES.iter().filter(|other| **other >> (4 * hex.len()) == 0);
        edits.extend(fitting.filter_map(|other| Edit::along(hex.clone(), scale.clone(), value, *other)));
    } else if token.class == DIGITS
        && offset == token.range.start
        && let Ok(value) = content[token.range.clone()].parse::<u64>()
    {
        let width = token.range.len();
        let ends = [10_i128.pow(width.min(20) as u32) - 1, 0, 1 << 70];
        edits.extend(
            ends.into_iter().filter_map(|end| {
                Edit::along(token.range.clone(), Scale::Decimal { width }, value.into(), end)
            }),
        );
    }
    if others.is_empty() || offset == token.range.start {
        edits.extend([Edit::new(range.clone(), format!("{own}{own}")), Edit::new(range.clone(), "")]);
        edits.push(Edit::new(range.end..content.len(), ""));
    }
    let codes: Vec<_> = others.chars().map(|other| i128::from(u32::from(other))).collect();
    edits.extend(if others.is_empty() { replaced(&[code + 1, code - 1]) } else { replaced(&codes) });
    edits
}
