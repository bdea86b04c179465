//! What went wrong with one case, in plain lines. Every format that is read by people uses it.

use serde_json::value::RawValue;

use super::{CaseResult, Difference, Quote, mark, sides};
use crate::base::text::printable;

const MOST_DIFFERENCES: usize = 25;
const MOST_REASON_LINES: usize = 60;
const MOST_STDERR_LINES: usize = 20;
pub(crate) const LINE_CHARS: usize = 2000;

/// The position, description, reason, differences and rerun command of a result, as printable lines.
pub(crate) fn explain(result: &CaseResult) -> Vec<String> {
    explain_up_to(result, MOST_DIFFERENCES, usize::MAX)
}

/// Like [`explain`], for a case that stands for many on one screen.
#[cfg(feature = "cli")]
pub(super) fn explain_briefly(result: &CaseResult) -> Vec<String> {
    explain_up_to(result, 3, 200)
}

fn explain_up_to(result: &CaseResult, most_differences: usize, line_chars: usize) -> Vec<String> {
    let mut lines = Vec::new();
    lines.extend(result.location.iter().map(|location| format!("--> {location}")));
    lines.extend(result.quote.iter().flat_map(Quote::lines));
    lines.extend(result.description.iter().map(|description| window(description, 0, LINE_CHARS)));
    lines.extend(reason(result));
    lines.extend(
        result.differences.iter().take(most_differences).flat_map(|difference| describe(result, difference)),
    );
    if let left_out @ 1.. = result.differences.len().saturating_sub(most_differences) {
        lines.push(format!("  and {left_out} more, which `--format json` lists"));
    }
    let answer = result.output.as_deref().filter(|_| lacks_what_is_expected(result));
    lines.extend(
        answer.map(|answer| format!("answer: {}", mark::visible(&window(answer.get(), 0, LINE_CHARS)))),
    );
    lines.extend(unchecked(result));
    lines.extend(result.notes.iter().map(|note| format!("note: {}", window(note, 0, LINE_CHARS))));
    let earlier = result.stderr.len().saturating_sub(MOST_STDERR_LINES);
    lines.extend((earlier > 0).then(|| "stderr: …".to_owned()));
    lines.extend(
        result.stderr[earlier..].iter().map(|line| format!("stderr: {}", window(line, 0, LINE_CHARS))),
    );
    let rerun = result.rerun.iter().map(|command| format!("rerun: {command}"));
    let lines = lines.iter().map(|line| window(line, 0, line_chars)).chain(rerun);
    lines.map(|line| printable(&line).into_owned()).collect()
}

/// Whether the differences only say what is absent, and so not what the implementation made of the case.
pub(super) fn lacks_what_is_expected(result: &CaseResult) -> bool {
    let mut expected =
        result.differences.iter().filter(|difference| difference.expected.is_some()).peekable();
    expected.peek().is_some() && expected.all(|difference| difference.actual.is_none())
}

fn reason(result: &CaseResult) -> impl Iterator<Item = String> {
    let lines = result.reason.iter().flat_map(|reason| reason.lines());
    lines.take(MOST_REASON_LINES).map(|line| window(line, 0, LINE_CHARS))
}

fn unchecked(result: &CaseResult) -> Option<String> {
    (!result.unchecked.is_empty()).then(|| format!("unchecked: {}", result.unchecked.join(", ")))
}

/// The expected and the actual value, each cut to at most `length` characters around where they part.
#[cfg(feature = "cli")]
pub(crate) fn sides(difference: &Difference, length: usize) -> [String; 2] {
    sides::brief(values(difference), length)
}

/// The expected and the actual value as JSON text.
pub(super) fn values(difference: &Difference) -> [Option<&str>; 2] {
    [&difference.expected, &difference.actual].map(|side| side.as_deref().map(RawValue::get))
}

/// Where a difference is.
pub(super) fn place(difference: &Difference) -> String {
    let pointer = window(&difference.pointer, 0, LINE_CHARS);
    let pointer = match values(difference) {
        _ if pointer.is_empty() => "(the whole output)".to_owned(),
        [Some(_), Some(_)] => mark::visible(&pointer),
        // The member may be there, under a name that looks the same.
        _ => mark::distinct(&pointer),
    };
    let rule = difference.rule.as_ref().map(|rule| format!(", compared by {}", window(rule, 0, LINE_CHARS)));
    pointer + &rule.unwrap_or_default()
}

/// A difference with its evidence, or else with its two values.
fn describe(result: &CaseResult, difference: &Difference) -> impl Iterator<Item = String> {
    let lines = match result.evidence.iter().find(|evidence| evidence.pointer == difference.pointer) {
        Some(evidence) => evidence.lines.iter().map(|line| window(line, 0, LINE_CHARS)).collect(),
        None => sides::lines(values(difference)),
    };
    [format!("  {}", place(difference))]
        .into_iter()
        .chain(lines.into_iter().map(|line| format!("    {line}")))
}

/// At most `length` characters from `start` on, with `…` for what is left out.
pub(crate) fn window(text: &str, start: usize, length: usize) -> String {
    let mut rest = text.chars().skip(start);
    let shown: String = rest.by_ref().take(length).collect();
    format!("{}{shown}{}", if start > 0 { "…" } else { "" }, if rest.next().is_some() { "…" } else { "" })
}
