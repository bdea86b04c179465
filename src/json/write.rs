//! Writing a [`Raw`] value in a normal form.

use std::borrow::Cow;

use serde_json::value::RawValue;

use super::{
    Child, Key, Kind, Raw, number,
    scan::{end_of_string, has_escape},
};

/// A text as a JSON string.
pub(crate) fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// A member's compact name, in its quotes. An item has none.
fn name_of(child: Child<'_>) -> Cow<'_, str> {
    match child.key {
        Key::Name(name) if has_escape(name.text().as_bytes()) => name.compact().into(),
        Key::Name(name) => name.text().into(),
        Key::Position(_) => "".into(),
    }
}

impl Raw<'_> {
    /// The value on one line. Member order and number spelling stay, since vectors may test them;
    /// space and the choice of escapes, which editors change, do not.
    pub fn compact(self) -> String {
        let mut out = String::with_capacity(self.text().len());
        self.write_compact(&mut out);
        out
    }

    pub(super) fn write_compact(self, out: &mut String) {
        let (text, bytes) = (self.text(), self.text().as_bytes());
        // The standard library's search is optimised even where this crate and `memchr` are not.
        let has_escapes = bytes.contains(&b'\\');
        if !has_escapes && !b" \n\r\t".iter().any(|space| bytes.contains(space)) {
            return out.push_str(text);
        }
        let (mut copied, mut at, length) = (0, 0, bytes.len());
        while at < length {
            match bytes[at] {
                b'"' => {
                    let end = end_of_string(bytes, at);
                    if has_escapes && let Some(Cow::Owned(content)) = Raw::trusted(&text[at..end]).string() {
                        out.push_str(&text[copied..at]);
                        out.push_str(&quote(&content));
                        copied = end;
                    }
                    at = end;
                }
                b' ' | b'\n' | b'\r' | b'\t' => {
                    if copied < at {
                        out.push_str(&text[copied..at]);
                    }
                    at += 1;
                    copied = at;
                }
                _ => at += 1,
            }
        }
        out.push_str(&text[copied..]);
    }

    /// A text that two [checked](Raw::check) values share exactly when they compare equal.
    pub fn canonical(self) -> String {
        let mut out = String::with_capacity(self.text().len() * 5 / 4);
        self.write_canonical(&mut out);
        out
    }

    fn write_canonical(self, out: &mut String) {
        match self.kind() {
            Kind::Number => out.push_str(&number::normal_form(self.text())),
            Kind::Array | Kind::Object => {
                let mut children: Vec<_> =
                    self.children().map(|child| (name_of(child), child.value)).collect();
                children.sort_by(|a, b| a.0.cmp(&b.0));
                out.push_str(&self.text()[..1]);
                for (position, (name, value)) in children.into_iter().enumerate() {
                    out.extend([
                        if position == 0 { "" } else { "," },
                        &name,
                        if name.is_empty() { "" } else { ":" },
                    ]);
                    value.write_canonical(out);
                }
                out.push_str(&self.text()[self.text().len() - 1..]);
            }
            Kind::String if has_escape(self.text().as_bytes()) => self.write_compact(out),
            _ => out.push_str(self.text()),
        }
    }

    /// A [checked](Raw::check) value with each member and item on a line of its own.
    #[cfg(any(feature = "cli", fuzzing))]
    pub fn pretty(self, indent: &str) -> String {
        let mut out = String::new();
        self.write_pretty(&mut out, indent, 0);
        out
    }

    #[cfg(any(feature = "cli", fuzzing))]
    fn write_pretty(self, out: &mut String, indent: &str, depth: usize) {
        let mut children = self.children().peekable();
        if children.peek().is_none() {
            return self.write_compact(out);
        }
        let text = self.text();
        for (position, child) in children.enumerate() {
            out.extend([if position == 0 { &text[..1] } else { "," }, "\n", &indent.repeat(depth + 1)]);
            if let Key::Name(name) = child.key {
                name.write_compact(out);
                out.push_str(": ");
            }
            child.value.write_pretty(out, indent, depth + 1);
        }
        out.extend(["\n", &indent.repeat(depth), &text[text.len() - 1..]]);
    }

    /// The compact value, in the form that serde embeds unchanged.
    pub fn to_boxed(self) -> Box<RawValue> {
        RawValue::from_string(self.compact()).unwrap_or_default()
    }
}
