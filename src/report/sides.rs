//! An expected and an actual value as lines of plain text, with the part that differs marked.

use super::{
    mark::{self, Piece},
    text::{LINE_CHARS, window},
};

const ABSENT: &str = "(absent)";
const LABELS: [&str; 2] = ["expected: ", "  actual: "];
/// Values up to this long are taken in at a glance, and need no marks.
const SHORT_CHARS: usize = 20;
/// What is shown of a marked value, about. The marks are of no use once a terminal folds the line.
const MARKED_CHARS: usize = 80;
/// What is shown of the common text on each side of a change, and of the change itself.
const CONTEXT_CHARS: usize = 20;
const CONTEXT_LINES: usize = 2;
const MOST_LINES: usize = 30;

/// The lines for two JSON texts, of which one may be absent.
pub(super) fn lines(values: [Option<&str>; 2]) -> Vec<String> {
    let [Some(expected), Some(actual)] = values else {
        let shown = |value| mark::visible(&window(value, 0, LINE_CHARS));
        return LABELS
            .iter()
            .zip(values)
            .map(|(label, value)| format!("{label}{}", shown(value.unwrap_or(ABSENT))))
            .collect();
    };
    let lines = [expected, actual].map(mark::lines);
    let are_strings = expected.starts_with('"') && actual.starts_with('"');
    if are_strings && lines.iter().any(|lines| lines.len() > 2) && expected != actual {
        line_by_line(&[expected, actual].map(|text| mark::lines(&text[1..text.len() - 1])))
    } else {
        pair(LABELS, [expected, actual])
    }
}

/// Each value cut to about `length` characters around where they part, for use within a line.
#[cfg(feature = "cli")]
pub(super) fn brief(values: [Option<&str>; 2], length: usize) -> [String; 2] {
    let sides = values.map(|side| side.unwrap_or(ABSENT));
    let shared = sides[0].chars().zip(sides[1].chars()).take_while(|(a, b)| a == b).count();
    let start = if shared > length / 2 { shared - length / 4 } else { 0 };
    let [left, right] = sides.map(|side| window(side, start, length));
    mark::pieces([&left, &right]).map(|pieces| pieces.into_iter().map(|piece| piece.text).collect())
}

/// Each text after its label, with carets below what differs.
fn pair(labels: [&str; 2], texts: [&str; 2]) -> Vec<String> {
    let pieces = mark::pieces(texts);
    let length = |side: &[Piece]| side.iter().map(|piece| piece.text.chars().count()).sum::<usize>();
    let longest = length(&pieces[0]).max(length(&pieces[1]));
    let mut lines = Vec::new();
    for (label, pieces) in labels.into_iter().zip(&pieces) {
        let (mut line, mut carets) = (label.to_owned(), " ".repeat(label.len()));
        for (position, Piece { text, differs }) in pieces.iter().enumerate() {
            let shown = match (position, pieces.len() - position) {
                // A value that is all new, such as the account of a live exchange, is worth reading whole.
                (0, 1) => window(text, 0, LINE_CHARS),
                _ if longest <= MARKED_CHARS => text.clone(),
                _ if carets.len() > MARKED_CHARS => {
                    line.push('…');
                    break;
                }
                (0, _) if !differs => shortened(text, 0, CONTEXT_CHARS),
                (_, 1) if !differs => shortened(text, CONTEXT_CHARS, 0),
                _ => shortened(text, CONTEXT_CHARS, CONTEXT_CHARS),
            };
            carets.push_str(&if *differs { "^" } else { " " }.repeat(mark::width(&shown)));
            line.push_str(&shown);
        }
        lines.push(line);
        if longest > SHORT_CHARS && carets.contains('^') {
            lines.push(carets.trim_end().to_owned());
        }
    }
    lines
}

/// The first and the last characters of a text, with `…` between them.
pub(super) fn shortened(text: &str, first: usize, last: usize) -> String {
    let length = text.chars().count();
    if length <= first + last + 1 {
        return text.to_owned();
    }
    text.chars().take(first).chain(['…']).chain(text.chars().skip(length - last)).collect()
}

/// A unified diff.
fn line_by_line(sides: &[Vec<&str>; 2]) -> Vec<String> {
    let plain =
        |sign: &str, line: &&str| format!("{sign}{}", mark::visible(&window(line, 0, MARKED_CHARS * 2)));
    let mut lines = vec!["- expected, + actual".to_owned()];
    let changes = mark::line_changes(sides);
    for (position, change) in changes.iter().enumerate() {
        let (old, new) = (&sides[0][change.old.clone()], &sides[1][change.new.clone()]);
        if !change.differs {
            let head = if position == 0 { 0 } else { old.len().min(CONTEXT_LINES) };
            let tail = if position + 1 == changes.len() {
                old.len()
            } else {
                old.len().saturating_sub(CONTEXT_LINES).max(head)
            };
            lines.extend(old[..head].iter().map(|line| plain("  ", line)));
            lines.extend(
                (head < tail && tail < old.len()).then(|| format!("@ line {}", change.old.start + tail + 1)),
            );
            lines.extend(old[tail..].iter().map(|line| plain("  ", line)));
        } else if old.len() == new.len() {
            let pairs = old.iter().zip(new).take(MOST_LINES);
            lines.extend(pairs.flat_map(|(old, new)| pair(["- ", "+ "], [old, new])));
        } else {
            // Neither side may crowd out the other.
            for (sign, side) in [("- ", old), ("+ ", new)] {
                lines.extend(side.iter().take(MOST_LINES / 3).map(|line| plain(sign, line)));
                lines.extend((side.len() > MOST_LINES / 3).then(|| format!("{sign}…")));
            }
        }
        if lines.len() > MOST_LINES {
            lines.truncate(MOST_LINES);
            lines.push("…".to_owned());
            break;
        }
    }
    lines
}
