//! What failures are grouped by.

use indexmap::IndexSet;

use crate::report::{CaseResult, text::window};

const MOST_FIELDS: usize = 4;
const CAUSE_CHARS: usize = 160;

/// The [`title`] without what is particular to one case, which a reason has in backquotes.
pub(super) fn of(result: &CaseResult) -> String {
    let title = title(result);
    if result.differences.is_empty() {
        title.split('`').step_by(2).collect::<Vec<_>>().join("`…`")
    } else {
        title
    }
}

/// The fields that differ, or else the reason.
pub(super) fn title(result: &CaseResult) -> String {
    if result.differences.is_empty() {
        let reason = result.reason.as_deref().and_then(|reason| reason.lines().next()).unwrap_or_default();
        return window(reason, 0, CAUSE_CHARS);
    }
    let mut fields: IndexSet<_> =
        result.differences.iter().map(|difference| field(&difference.pointer)).collect();
    fields.sort_unstable();
    let named: Vec<_> = fields.iter().take(MOST_FIELDS).map(|field| window(field, 0, CAUSE_CHARS)).collect();
    format!("differs in {}{}", named.join(", "), if fields.len() > MOST_FIELDS { ", …" } else { "" })
}

/// A pointer with `*` for each position in an array.
fn field(pointer: &str) -> String {
    if pointer.is_empty() {
        return "the whole output".to_owned();
    }
    let is_position = |token: &str| !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_digit());
    pointer.split('/').map(|token| if is_position(token) { "*" } else { token }).collect::<Vec<_>>().join("/")
}
