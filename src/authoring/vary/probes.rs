//! What the sweep tries at one place of a text.

use std::ops::Range;

use super::{
    edges::Scale,
    edits::{Edit, Spot, hex_run},
    encoding::Encoding,
    tokens::{DIGITS, WORD},
};

/// Few grammars give it a meaning, so a place that accepts it takes nearly anything.
pub(super) const STRANGER: char = '~';
/// Where the ranges of ASCII and Unicode end.
const CODES: [i128; 17] = [
    0xd800, 0xd7ff, 0xdfff, 0xe000, 0xdbff, 0xdc00, 0, 0x1f, 0x20, 0x7f, 0x80, 0xff, 0x7e, 0xffff, 0x1_0000,
    0x10_ffff, 0x11_0000,
];
/// Past the usual limits on the length of a name.
const LONG: i128 = 300;

/// Characters to try once this one has been accepted or refused: the ends of its range, and what lies just outside.
pub(super) fn follow_ups(character: char, is_accepted: bool) -> &'static str {
    match (character, is_accepted) {
        ('a', true) => "`fzé",
        ('f', true) => "g",
        ('z', true) => "{",
        ('A', true) => "@FZ",
        ('F', true) => "G",
        ('Z', true) => "[",
        ('0', true) => "/9",
        ('0', false) => "1",
        ('1', true) => "9",
        ('9', true) => ":\u{663}",
        ('9', false) => "2345678",
        (' ', true) => "\t\n\r\x0c\x0b\u{a0}",
        ('é', true) => "\x7f\u{80}\u{d7ff}\u{e000}\u{ffff}\u{10000}\u{10ffff}",
        _ => "",
    }
}

/// For a place at which each character may have a rule of its own.
pub(super) fn alphabet(with_letters: bool) -> impl Iterator<Item = char> {
    let ascii = (' '..='\x7f').filter(move |character| with_letters || !character.is_ascii_alphanumeric());
    let others = "09AZaz\0\x08\t\n\x0b\x0c\r\x1f\u{80}\u{a0}éß\u{130}\u{2028}\u{d7ff}\u{e000}\u{feff}\u{fffd}\u{ffff}\
                  \u{10000}\u{10ffff}";
    ascii.chain(others.chars())
}

/// Edits that tell what may be left out or repeated, from the start of a token on.
pub(super) fn shapes(spot: Spot<'_>, own: Range<usize>) -> Vec<Edit> {
    let mut edits = vec![Edit::new(own.end..spot.text.len(), "")];
    let mut ranges = vec![own.clone(), spot.span(1), spot.span(2)];
    ranges.dedup();
    for range in ranges {
        edits.extend([Edit::new(range.clone(), ""), Edit::new(range.clone(), spot.text[range].repeat(2))]);
    }
    if matches!(spot.class(spot.at), Some(WORD | DIGITS)) {
        let scale =
            Scale::Times { open: spot.text[own.clone()].into(), middle: String::new(), close: String::new() };
        edits.extend(Edit::along(own, scale, 1, LONG));
    }
    edits
}

/// The ends of the range of a byte, or of a number that starts with the character at `own`.
pub(super) fn numbers(spot: Spot<'_>, own: Range<usize>, encoding: Encoding) -> Vec<Edit> {
    let along = |range: Range<usize>, scale: Scale, value, ends: &[i128]| {
        ends.iter().filter_map(|end| Edit::along(range.clone(), scale.clone(), value, *end)).collect()
    };
    if encoding != Encoding::Plain {
        let byte = spot.text[own.clone()].chars().next().map_or(0, |byte| u32::from(byte).into());
        return along(own, Scale::Character, byte, &[byte + 1, byte - 1, 0, 0xff, 0x7f, 0x80, 1]);
    }
    let ((hex, is_marked), token) = (hex_run(spot.text, own.clone()), spot.span(1));
    if is_marked
        && own.start == hex.start
        && let Ok(value) = u64::from_str_radix(&spot.text[hex.clone()], 16)
    {
        let (width, bits) = (hex.len(), 4 * hex.len().min(16));
        let fitting: Vec<_> = CODES.into_iter().filter(|code| code >> bits == 0).collect();
        along(hex, Scale::Hex { width, is_upper: true }, value.into(), &fitting)
    } else if own.start == token.start
        && let Ok(value) = spot.text[token.clone()].parse::<u64>()
    {
        let width = token.len();
        along(
            token,
            Scale::Decimal { width },
            value.into(),
            &[10_i128.pow(width.min(20) as u32) - 1, 0, 1 << 70],
        )
    } else {
        Vec::new()
    }
}
