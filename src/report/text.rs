//! What went wrong with one case, in plain lines. Every format that is read by people uses it.

use serde_json::value::RawValue;

use super::{CaseResult, Difference};
use crate::base::text::printable;

const MOST_DIFFERENCES: usize = 25;
const MOST_REASON_LINES: usize = 60;
pub(crate) const LINE_CHARS: usize = 2000;
/// Longer values are shown only around the place where they part.
const VALUE_CHARS: usize = 160;

/// The position, description, reason, differences and rerun command of a result, as printable lines.
pub(crate) fn explain(result: &CaseResult) -> Vec<String> {
    let mut lines = Vec::new();
    lines.extend(result.location.iter().map(|location| format!("--> {location}")));
    lines.extend(result.description.iter().map(|description| window(description, 0, LINE_CHARS)));
    lines.extend(reason(result));
    lines.extend(result.differences.iter().take(MOST_DIFFERENCES).flat_map(describe));
    if result.differences.len() > MOST_DIFFERENCES {
        lines.push(format!(
            "  and {} more, which `--format json` lists",
            result.differences.len() - MOST_DIFFERENCES
        ));
    }
    lines.extend(unchecked(result));
    lines.extend(result.notes.iter().map(|note| format!("note: {}", window(note, 0, LINE_CHARS))));
    lines.extend(result.rerun.iter().map(|command| format!("rerun: {command}")));
    lines.iter().map(|line| printable(line).into_owned()).collect()
}

/// Only the reason and what went unchecked, for a result that should not draw the eye from failures.
pub(crate) fn explain_briefly(result: &CaseResult) -> Vec<String> {
    reason(result).chain(unchecked(result)).map(|line| printable(&line).into_owned()).collect()
}

fn reason(result: &CaseResult) -> impl Iterator<Item = String> {
    let lines = result.reason.iter().flat_map(|reason| reason.lines());
    lines.take(MOST_REASON_LINES).map(|line| window(line, 0, LINE_CHARS))
}

fn unchecked(result: &CaseResult) -> Option<String> {
    (!result.unchecked.is_empty()).then(|| format!("unchecked: {}", result.unchecked.join(", ")))
}

/// The expected and the actual value, each cut to at most `length` characters around where they part.
pub(crate) fn sides(difference: &Difference, length: usize) -> [String; 2] {
    let sides = [&difference.expected, &difference.actual]
        .map(|side| side.as_deref().map_or("(absent)", RawValue::get));
    let shared = sides[0].chars().zip(sides[1].chars()).take_while(|(a, b)| a == b).count();
    let near = length.min(VALUE_CHARS);
    sides.map(
        |side| {
            if shared > near / 2 { window(side, shared - near / 4, near) } else { window(side, 0, length) }
        },
    )
}

fn describe(difference: &Difference) -> [String; 3] {
    // A value that is all new, such as the account of a live exchange, is worth reading whole.
    let [expected, actual] = sides(difference, LINE_CHARS);
    let pointer = if difference.pointer.is_empty() { "(the whole output)" } else { &difference.pointer };
    let rule = difference.rule.as_ref().map(|rule| format!(", compared by {}", window(rule, 0, LINE_CHARS)));
    [
        format!("  {}{}", window(pointer, 0, LINE_CHARS), rule.unwrap_or_default()),
        format!("    expected: {expected}"),
        format!("      actual: {actual}"),
    ]
}

/// At most `length` characters from `start` on, with `…` for what is left out.
pub(crate) fn window(text: &str, start: usize, length: usize) -> String {
    let mut rest = text.chars().skip(start);
    let shown: String = rest.by_ref().take(length).collect();
    format!("{}{shown}{}", if start > 0 { "…" } else { "" }, if rest.next().is_some() { "…" } else { "" })
}
