//! Finds the parts in which two texts differ, and spells out the characters that the eye would miss.

use std::{fmt::Write, ops::Range};

use similar::{Algorithm, DiffTag, capture_diff_slices};
use unicode_width::UnicodeWidthStr;

/// Comparing takes time with the square of the length, so more words or lines than this differ as a whole.
const MOST_WORDS: usize = 400;
const MOST_LINES: usize = 2000;
/// More letters outside ASCII than this make a word in another script, not a slip.
const MOST_LOOKALIKES: usize = 8;

/// A stretch of one of two texts.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Piece {
    /// With escapes for what is invisible, or looks like the other text and is not.
    pub text: String,
    pub differs: bool,
}

/// Some words or lines of each of two texts.
pub(super) struct Change {
    pub differs: bool,
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// The columns that a text takes in a terminal.
pub(super) fn width(text: &str) -> usize {
    text.width()
}

/// Two JSON texts in as many pieces each, of which those at one position are the same or differ.
/// Where they have little in common, each is one piece that is not marked.
pub(super) fn pieces(texts: [&str; 2]) -> [Vec<Piece>; 2] {
    let mut stretches = Stretches::default();
    let lines = texts.map(lines);
    for change in changes(&lines, MOST_LINES) {
        let block = joined(&lines, &change);
        if !change.differs {
            stretches.push(false, [&block[0], &block[1]]);
            continue;
        }
        let words = block.each_ref().map(|text| words(text));
        for change in changes(&words, MOST_WORDS) {
            let [old, new] = joined(&words, &change);
            stretches.push_trimmed(&old, &new);
        }
    }
    let shared: usize =
        stretches.0.iter().filter(|(differs, _)| !differs).map(|(_, [text, _])| text.len()).sum();
    let are_alike = shared > 2 && shared * 2 >= texts[0].len().min(texts[1].len());
    [0, 1].map(|side| {
        let pieces = stretches.0.iter().map(|(differs, texts)| Piece {
            text: if *differs { distinct(&texts[side]) } else { visible(&texts[side]) },
            differs: *differs,
        });
        if are_alike {
            pieces.collect()
        } else {
            vec![Piece { text: pieces.map(|piece| piece.text).collect(), differs: false }]
        }
    })
}

/// The lines of the strings in a JSON text.
pub(super) fn lines(text: &str) -> Vec<&str> {
    let (mut lines, mut start, mut is_escape) = (Vec::new(), 0, false);
    for (at, byte) in text.bytes().enumerate() {
        if is_escape && byte == b'n' {
            lines.push(&text[start..=at]);
            start = at + 1;
        }
        is_escape = byte == b'\\' && !is_escape;
    }
    lines.extend(Some(&text[start..]).filter(|rest| !rest.is_empty()));
    lines
}

/// What turns the first lines into the second.
pub(super) fn line_changes(lines: &[Vec<&str>; 2]) -> Vec<Change> {
    changes(lines, MOST_LINES)
}

fn changes([old, new]: &[Vec<&str>; 2], most: usize) -> Vec<Change> {
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let (old_end, new_end) = (old.len() - end, new.len() - end);
    if old_end.max(new_end) - start <= most {
        let changes =
            capture_diff_slices(Algorithm::Myers, old, new).into_iter().map(|change| change.as_tag_tuple());
        return changes.map(|(tag, old, new)| Change { differs: tag != DiffTag::Equal, old, new }).collect();
    }
    vec![
        Change { differs: false, old: 0..start, new: 0..start },
        Change { differs: true, old: start..old_end, new: start..new_end },
        Change { differs: false, old: old_end..old.len(), new: new_end..new.len() },
    ]
}

fn joined([old, new]: &[Vec<&str>; 2], change: &Change) -> [String; 2] {
    [old[change.old.clone()].concat(), new[change.new.clone()].concat()]
}

/// Runs of letters and digits, and each other character by itself.
fn words(text: &str) -> Vec<&str> {
    let words = text.split_inclusive(|character: char| !character.is_alphanumeric()).flat_map(|word| {
        let (letters, sign) =
            word.split_at(word.trim_end_matches(|last: char| !last.is_alphanumeric()).len());
        [letters, sign]
    });
    words.filter(|word| !word.is_empty()).collect()
}

/// Whether each stretch differs, with its text on both sides.
#[derive(Default)]
struct Stretches(Vec<(bool, [String; 2])>);

impl Stretches {
    fn push(&mut self, differs: bool, [old, new]: [&str; 2]) {
        match self.0.last_mut() {
            _ if old.is_empty() && new.is_empty() => {}
            Some((same_kind, texts)) if *same_kind == differs => {
                texts[0].push_str(old);
                texts[1].push_str(new);
            }
            _ => self.0.push((differs, [old.to_owned(), new.to_owned()])),
        }
    }

    /// A word may be a whole key or signature, so only what differs within it counts.
    fn push_trimmed(&mut self, old: &str, new: &str) {
        let pairs = || old.chars().zip(new.chars());
        let length = old.chars().count();
        if length == new.chars().count() && pairs().filter(|(a, b)| a != b).count() * 4 <= length {
            return pairs().for_each(|(a, b)| {
                self.push(a != b, [a.encode_utf8(&mut [0; 4]), b.encode_utf8(&mut [0; 4])])
            });
        }
        let start = shared_bytes(pairs());
        let end = shared_bytes(old[start..].chars().rev().zip(new[start..].chars().rev()));
        self.push(false, [&old[..start]; 2]);
        self.push(true, [old, new].map(|text| &text[start..text.len() - end]));
        self.push(false, [&old[old.len() - end..]; 2]);
    }
}

fn shared_bytes(pairs: impl Iterator<Item = (char, char)>) -> usize {
    pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
}

/// A text with JSON escapes for the characters that leave no mark, or pass for a space.
pub(super) fn visible(text: &str) -> String {
    escaped(text, |_| false)
}

/// Like [`visible`], and a few letters outside ASCII are escaped too, as each may pass for another.
pub(super) fn distinct(text: &str) -> String {
    let is_ideograph_or_syllable =
        |character| matches!(character, '\u{3041}'..='\u{9fff}' | '\u{ac00}'..='\u{d7a3}');
    let are_few = text.chars().filter(|character| !character.is_ascii()).nth(MOST_LOOKALIKES).is_none();
    escaped(text, |character| are_few && !is_ideograph_or_syllable(character))
}

fn escaped(text: &str, also: impl Fn(char) -> bool) -> String {
    let is_hidden = |character: char| {
        character.escape_debug().len() > 1 || width(character.encode_utf8(&mut [0; 4])) == 0
    };
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() || (!character.is_ascii() && (is_hidden(character) || also(character))) {
            for unit in character.encode_utf16(&mut [0; 2]) {
                write!(out, r"\u{unit:04x}").ok();
            }
        } else {
            out.push(character);
        }
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pieces_make_up_both_values() {
        let mut random = fastrand::Rng::with_seed(1);
        let alphabet = ['a', 'b', 'n', ' ', '\n', '\\', '"', 'é', '\u{301}', '\u{a0}', '好', '😀'];
        for _ in 0..2000 {
            let mut value: Vec<_> = (0..random.usize(..60)).filter_map(|_| random.choice(alphabet)).collect();
            let old = String::from_iter(&value);
            value.retain(|_| random.u8(..12) > 0);
            value.insert(random.usize(..=value.len()), random.choice(alphabet).unwrap());
            let values = [old, String::from_iter(value)];
            let texts = values.each_ref().map(|value| crate::json::quote(value));
            let [left, right] = pieces([&texts[0], &texts[1]]);
            for (pieces, value) in [&left, &right].into_iter().zip(&values) {
                let shown: String = pieces.iter().map(|piece| piece.text.as_str()).collect();
                assert_eq!(serde_json::from_str::<String>(&shown).unwrap(), *value);
            }
            assert!(left.len() == 1 || left.iter().zip(&right).all(|(a, b)| a.differs == (a.text != b.text)));
        }
    }
}
