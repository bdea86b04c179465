//! Values next to a number or a string.

use std::ops::Range;

/// A longer string is only cut and extended.
const MOST_BYTES: usize = 4096;

/// A number and its neighbours. None is negative unless the number is, as few protocols define those.
pub(super) fn around(number: &str) -> Vec<String> {
    let mut values = vec![number.to_owned()];
    if let Ok(whole) = number.parse::<i128>() {
        let neighbours = [whole.checked_add(1), whole.checked_sub(1).filter(|_| whole != 0)];
        values.extend(neighbours.into_iter().flatten().map(|value| value.to_string()));
    } else if let Ok(real) = number.parse::<f64>() {
        let neighbours = [real * 1.001, real * 0.999, real + 1.0];
        values
            .extend(neighbours.into_iter().filter(|value| value.is_finite()).map(|value| value.to_string()));
    }
    values
}

/// The sum and the difference, as where a time is held against a start and a duration.
pub(super) fn combined(left: &str, right: &str) -> Vec<String> {
    let (Ok(left), Ok(right)) = (left.parse::<i64>(), right.parse::<i64>()) else { return Vec::new() };
    let (left, right) = (i128::from(left), i128::from(right));
    [left + right, (left - right).abs()].iter().flat_map(|value| around(&value.to_string())).collect()
}

/// A text with one of the numbers in it raised or lowered by one, as suits a version or a time.
pub(super) fn stepped(text: &str) -> Vec<String> {
    let mut values = Vec::new();
    for run in digit_runs(text).into_iter().rev().take(6) {
        let digits = &text[run.clone()];
        let width = if digits.starts_with('0') || text.contains(':') { digits.len() } else { 0 };
        let Ok(number) = digits.parse::<u64>() else { continue };
        let neighbours = [number.checked_add(1), number.checked_sub(1)].into_iter().flatten();
        values.extend(neighbours.map(|number| replaced(text, run.clone(), &format!("{number:0width$}"))));
    }
    values
}

/// Whether two texts differ only in their numbers.
pub(super) fn have_one_shape(left: &str, right: &str) -> bool {
    fn words(text: &str) -> impl Iterator<Item = &str> {
        text.split(|character: char| character.is_ascii_digit()).filter(|word| !word.is_empty())
    }
    words(left).eq(words(right))
}

/// Texts that a careless reader would take for this one, or order wrongly against it.
pub(super) fn near(text: &str) -> Vec<String> {
    let digits = text.strip_prefix("0x").unwrap_or(text);
    let is_version = text.contains('.') && text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    if let Some(bytes) = hex::decode(digits).ok().filter(|bytes| bytes.len() > 1 || digits != text) {
        let prefix = &text[..text.len() - digits.len()];
        return near_bytes(&bytes).iter().map(|bytes| prefix.to_owned() + &hex::encode(bytes)).collect();
    }
    let mut values = stepped(text);
    if is_version {
        // Between 9 and 10, the order of texts parts from that of numbers.
        for run in digit_runs(text).into_iter().rev().take(3) {
            values.extend(["9", "10", "0", "100"].map(|part| replaced(text, run.clone(), part)));
        }
    }
    values.extend([text.to_uppercase(), text.to_lowercase(), format!("{text}x"), String::new()]);
    if let Some((last, _)) = text.char_indices().next_back() {
        values.push(text[..last].to_owned());
        // In an encoded key or signature this keeps the length, and so gets past checks of format.
        let middle = text.floor_char_boundary(text.len() / 2);
        let other = if text[middle..].starts_with('A') { "B" } else { "A" };
        values.push(replaced(text, middle..text.ceil_char_boundary(middle + 1), other));
    }
    values
}

fn near_bytes(bytes: &[u8]) -> Vec<Vec<u8>> {
    let Some((_, shorter)) = bytes.split_last() else { return Vec::new() };
    let with = |at: usize, byte: u8| [&bytes[..at], &[byte], &bytes[at + 1..]].concat();
    let mut values = vec![shorter.to_vec(), [bytes, &[0]].concat()];
    for at in [shorter.len(), bytes.len() / 2].into_iter().chain(0..bytes.len().min(16)) {
        values.extend([with(at, bytes[at].wrapping_add(1)), with(at, bytes[at].wrapping_sub(1))]);
    }
    // Flags come first in a header.
    for (at, byte) in bytes.iter().enumerate().take(2) {
        values.extend((0..8).map(|bit| with(at, byte ^ (1 << bit))));
    }
    values
}

fn digit_runs(text: &str) -> Vec<Range<usize>> {
    let bytes = if text.len() <= MOST_BYTES { text.as_bytes() } else { &[] };
    let (mut runs, mut start) = (Vec::new(), 0);
    for run in bytes.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        runs.extend(run[0].is_ascii_digit().then(|| start..start + run.len()));
        start += run.len();
    }
    runs
}

fn replaced(text: &str, range: Range<usize>, with: &str) -> String {
    [&text[..range.start], with, &text[range.end..]].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_their_size_and_never_overflow() {
        assert_eq!(around("18446744073709551616")[1..], ["18446744073709551617", "18446744073709551615"]);
        assert_eq!(around(&i128::MAX.to_string()).len(), 2);
        assert_eq!(around("1e999"), ["1e999"]);
    }

    #[test]
    fn texts_keep_their_form() {
        assert_eq!(stepped("0.10"), ["0.11", "0.9", "1.10"]);
        assert_eq!(stepped("10:00"), ["10:01", "11:00", "09:00"]);
        assert!(near("0xff").contains(&"0x00".to_owned()));
        assert!(near("é🦀é").contains(&"éAé".to_owned()));
    }
}
