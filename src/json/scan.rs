//! Stepping through text that is known to be JSON. The loops are plain for the reason that [`super::syntax`] gives.

/// The offset after the closing quote of the string that opens at `start`.
#[inline]
pub(super) fn end_of_string(bytes: &[u8], start: usize) -> usize {
    let mut rest = &bytes[start + 1..];
    loop {
        rest = match after_plain(rest) {
            [b'"', after @ ..] => return bytes.len() - after.len(),
            [b'\\', _, after @ ..] | [_, after @ ..] => after,
            [] => return bytes.len(),
        };
    }
}

/// Passes over a string's content, eight bytes at a time, up to a quote, a backslash or a control character.
#[inline]
pub(super) fn after_plain(mut rest: &[u8]) -> &[u8] {
    const ONES: u64 = u64::MAX / 255;
    while let [a, b, c, d, e, f, g, h, after @ ..] = rest {
        let word = u64::from_le_bytes([*a, *b, *c, *d, *e, *f, *g, *h]);
        // A byte borrows if it is less than what is taken from it. The lowest that does so is a true find.
        let borrows = word.wrapping_sub(ONES * 0x20)
            | (word ^ (ONES * b'"' as u64)).wrapping_sub(ONES)
            | (word ^ (ONES * b'\\' as u64)).wrapping_sub(ONES);
        match borrows & !word & (ONES * 0x80) {
            0 => rest = after,
            found => return &rest[found.trailing_zeros() as usize / 8..],
        }
    }
    rest
}

/// The offset of the next value or closing bracket, from `at` on.
pub(super) fn start_of_value(bytes: &[u8], mut at: usize) -> usize {
    let length = bytes.len();
    while at < length && matches!(bytes[at], b' ' | b'\n' | b'\r' | b'\t' | b',' | b':') {
        at += 1;
    }
    at
}

/// The offset after the value that begins at `start`; `start` itself at a closing bracket.
pub(super) fn end_of_value(bytes: &[u8], start: usize) -> usize {
    let (mut at, length, mut depth) = (start, bytes.len(), 0_usize);
    while at < length {
        match bytes[at] {
            b'"' if depth == 0 => return end_of_string(bytes, at),
            b'"' => at = end_of_string(bytes, at) - 1,
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth <= 1 => return at + depth,
            b'}' | b']' => depth -= 1,
            b' ' | b'\n' | b'\r' | b'\t' | b',' if depth == 0 => return at,
            _ => {}
        }
        at += 1;
    }
    length
}

pub(super) fn has_escape(mut rest: &[u8]) -> bool {
    while let [byte, after @ ..] = rest {
        if *byte == b'\\' {
            return true;
        }
        rest = after;
    }
    false
}
