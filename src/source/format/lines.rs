//! JSON Lines.

use super::{Syntax, offset_in};
use crate::json::{Builder, Document, Raw};

/// Each line that is not blank, without the space around it.
fn records(text: &str) -> impl Iterator<Item = &str> {
    text.split('\n').map(|line| line.trim_matches([' ', '\t', '\r'])).filter(|line| !line.is_empty())
}

pub(super) fn write(text: &str, out: &mut Builder) -> Result<(), Syntax> {
    out.push("[");
    for (position, record) in records(text).enumerate() {
        let start = offset_in(text, record);
        if let Err(error) = Raw::parse(record) {
            let (offset, message) = Document::syntax_error(record, &error);
            let hint = if error.is_eof() { " (in JSON Lines, each value is on one line)" } else { "" };
            return Err((start + offset, message + hint));
        }
        // With a line to each record, `fill` takes its style from within the records.
        out.push(if position == 0 { "" } else { ",\n" }).copy(0, start, record);
    }
    out.push("]");
    Ok(())
}

/// The file's `text`, with each record replaced by the item of `list` that it became.
#[cfg(feature = "cli")]
pub(crate) fn rewrite(text: &str, list: &str) -> String {
    let (mut out, mut copied) = (String::with_capacity(list.len()), 0);
    for (record, item) in records(text).zip(Raw::trusted(list).children()) {
        let start = offset_in(text, record);
        out.push_str(&text[copied..start]);
        // A string holds no raw line break, so this takes out only space.
        out.extend(item.value.text().split('\n'));
        copied = start + record.len();
    }
    out + &text[copied..]
}
