//! The loops over JSON's bytes.
//!
//! A plain `cargo test` builds this crate unoptimised, and there every iterator, closure and `memchr` step is
//! a chain of calls. These loops make none for a byte. Checking syntax here, and leaving serde_json only to
//! explain an error, takes a third off such a run.

/// Where the larger arrays and objects near the root begin and end, in file order. With it, finding a file's
/// cases does not go through their text again.
#[derive(Debug, Default)]
pub(super) struct Outline(Vec<(u32, u32)>);

/// A container is outlined if it is this long, and no deeper than this.
const OUTLINED_BYTES: usize = 256;
const OUTLINED_DEPTH: usize = 6;

impl Outline {
    /// The offset after the container that opens at `start`, if that is known.
    pub fn end(&self, start: usize) -> Option<usize> {
        let (containers, mut low, mut high) = (&self.0[..], 0, self.0.len());
        while low < high {
            let middle = (low + high) / 2;
            match containers[middle] {
                (found, end) if found as usize == start => return Some(end as usize),
                (found, _) if (found as usize) < start => low = middle + 1,
                _ => high = middle,
            }
        }
        None
    }
}

/// The outline of a text that is one JSON value, with space around it or not.
pub(super) fn outline(text: &str) -> Option<Outline> {
    let (length, mut rest) = (text.len(), text.as_bytes());
    // For each open container: its closing bracket, and where it is in the outline.
    let (mut outer, mut inner) = (Vec::new(), (0, None));
    let mut outline = Vec::new();
    loop {
        rest = after_space(rest);
        if inner.0 == b'}' {
            let [b'"', name @ ..] = rest else { return None };
            let [b':', value @ ..] = after_space(after_string(name)?) else { return None };
            rest = after_space(value);
        }
        rest = match rest {
            [b'"', content @ ..] => after_string(content)?,
            [open @ (b'{' | b'['), content @ ..] => {
                let place = if outer.len() < OUTLINED_DEPTH { Some(outline.len()) } else { None };
                if place.is_some() {
                    outline.push(((length - rest.len()) as u32, 0));
                }
                outer.push(inner);
                inner = (*open + 2, place);
                rest = after_space(content);
                if !matches!(rest, [close, ..] if *close == inner.0) {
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
            match after_space(rest) {
                [] if inner.0 == 0 => return Some(Outline(outline)),
                _ if inner.0 == 0 => return None,
                [b',', next @ ..] => break rest = next,
                [close, after @ ..] if *close == inner.0 => rest = after,
                _ => return None,
            }
            if let Some(place) = inner.1 {
                match (length - rest.len(), &mut outline[place]) {
                    (end, container) if end - container.0 as usize >= OUTLINED_BYTES => {
                        container.1 = end as u32
                    }
                    _ => outline.truncate(place),
                }
            }
            inner = outer.pop()?;
        }
    }
}

fn after_space(mut rest: &[u8]) -> &[u8] {
    while let [b' ' | b'\n' | b'\r' | b'\t', after @ ..] = rest {
        rest = after;
    }
    rest
}

/// What follows the closing quote, if the content up to it is well formed.
fn after_string(mut rest: &[u8]) -> Option<&[u8]> {
    loop {
        rest = match rest {
            [b'"', after @ ..] => return Some(after),
            [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', after @ ..] => after,
            [b'\\', b'u', a, b, c, d, after @ ..]
                if [a, b, c, d].iter().all(|digit| digit.is_ascii_hexdigit()) =>
            {
                after
            }
            [] | [b'\\' | ..b' ', ..] => return None,
            [_, after @ ..] => after,
        };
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

// What follows is for text that is known to be JSON.

/// The offset after the closing quote of the string that opens at `start`.
#[inline]
pub(super) fn end_of_string(bytes: &[u8], start: usize) -> usize {
    let (mut at, length) = (start + 1, bytes.len());
    while at < length {
        match bytes[at] {
            b'"' => return at + 1,
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
    length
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

#[cfg(test)]
mod tests {
    use serde_json::value::RawValue;

    use super::{end_of_value, outline};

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
            assert_eq!(outline(&text).is_some(), is_json, "{text:?}");
            sound += usize::from(is_json);
        }
        assert!(sound > 1000);
    }

    #[test]
    fn the_outline_has_the_end_of_each_long_container() {
        let long = format!(r#"{{"a": "]{}", "b": [[], {{}}]}}"#, "x".repeat(300));
        let text = format!(" [[], {long}, [{long}], 1]");
        let found = outline(&text).unwrap();
        let ends = (0..text.len()).filter_map(|start| Some((start, found.end(start)?)));
        assert_eq!(
            ends.inspect(|(start, end)| assert_eq!(*end, end_of_value(text.as_bytes(), *start))).count(),
            4
        );
    }
}
