//! What can be told of an output without knowing its protocol: its kind, and how common it is.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use super::{change, form::Form, hash};
use crate::json::{Kind, Raw, below};

/// A member with more values than this holds data, not a code.
const MOST_CODES: usize = 24;
const LONGEST_CODE: usize = 64;
/// Members of an output, and of its members, make up its kind.
const KIND_DEPTH: usize = 2;
/// Different outputs that are counted. A common one comes long before there are so many.
const MOST_COUNTED: usize = 1 << 16;

/// One output, as the search sees it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Reading {
    pub hash: u64,
    /// Outputs of one kind have the same members and codes, or where there are no codes, booleans.
    pub kind: usize,
    pub length: usize,
    /// The hash without the numbers of messages, which are mostly positions.
    gist: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    /// The character is ignored or passed on, as in a comment or a string literal.
    Echoed,
    Accepted,
    Refused,
}

/// The outputs of one operation.
#[derive(Default)]
pub(crate) struct Answers {
    pub form: Form,
    codes: HashMap<String, Codes>,
    /// Each kind, with its codes alone if it has any.
    kinds: IndexMap<String, String>,
    counts: HashMap<u64, usize>,
    total: usize,
    highest_count: usize,
}

/// The values of a member that may be a code, such as a verdict or the name of an error.
#[derive(Default)]
struct Codes {
    values: HashSet<String>,
    /// Seeds in which the value is also in the input, less those in which it is not.
    echoes: isize,
}

impl Answers {
    /// Learns the shape of outputs from a seed. All seeds are added before any is read.
    pub fn add_seed(&mut self, input: &str, output: Raw<'_>) {
        self.form.add(output);
        let mut members = Vec::new();
        collect(&self.form, String::new(), output, 0, &mut members);
        for (place, value) in members {
            if let Some(value) = value.filter(|value| is_word(*value)) {
                let codes = self.codes.entry(place).or_default();
                codes.echoes += if input.contains(value.text()) { 1 } else { -1 };
                codes.admit(value);
            }
        }
    }

    /// Counts an output.
    pub fn read(&mut self, output: Raw<'_>) -> Reading {
        let text = output.text();
        let is_message = |part: &str| part.trim_ascii().contains(' ');
        let gist = text.split('"').fold(0, |gist, part| {
            let is_message = is_message(part);
            hash(gist, part.bytes().filter(|byte| !(is_message && byte.is_ascii_digit())))
        });
        self.total += 1;
        if self.counts.len() < MOST_COUNTED || self.counts.contains_key(&gist) {
            let count = self.counts.entry(gist).or_default();
            *count += 1;
            self.highest_count = self.highest_count.max(*count);
        }
        Reading { hash: hash(0, text.bytes()), kind: self.kind(output), length: text.len(), gist }
    }

    fn kind(&mut self, output: Raw<'_>) -> usize {
        let mut members = Vec::new();
        collect(&self.form, String::new(), output, 0, &mut members);
        let mut has_code = false;
        for (place, value) in &mut members {
            *value = value.filter(|value| {
                let is_code = is_word(*value) && self.codes.entry(place.clone()).or_default().admit(*value);
                has_code |= is_code;
                is_code || matches!(value.kind(), Kind::Boolean | Kind::Null)
            });
        }
        members.sort_unstable_by(|left, right| left.0.cmp(&right.0));
        let mut kind = String::new();
        for (place, value) in &members {
            kind.extend([if kind.is_empty() { "" } else { ", " }, place]);
            if let Some(value) = value.filter(|value| !has_code || value.kind() != Kind::Boolean) {
                kind.extend([if place.is_empty() { "" } else { " " }, value.text()]);
            }
        }
        let entry = self.kinds.entry(kind);
        let position = entry.index();
        entry.or_insert_with_key(|kind| {
            let codes = members
                .iter()
                .filter_map(|(place, value)| Some((place, value.filter(|value| is_word(*value))?)));
            let codes: Vec<_> = codes.map(|(place, value)| format!("{place} {}", value.text())).collect();
            if has_code { codes.join(", ").trim().to_owned() } else { kind.clone() }
        });
        position
    }

    /// A kind in words: its codes, or else its members.
    pub fn describe(&self, kind: usize) -> &str {
        if self.kinds[kind].is_empty() { "a value" } else { &self.kinds[kind] }
    }

    /// The share of all outputs so far that were like this one.
    pub fn share(&self, reading: Reading) -> f64 {
        self.counts.get(&reading.gist).map_or(0.0, |count| *count as f64 / self.total as f64)
    }

    /// What seems to have come of changing one character, given the output from before.
    pub(super) fn verdict(&self, reading: Reading, before: Reading) -> Verdict {
        match reading.kind == before.kind {
            true if reading.length == before.length => Verdict::Echoed,
            true => Verdict::Accepted,
            false if !self.is_dull(reading) && reading.length * 2 > before.length => Verdict::Accepted,
            false => Verdict::Refused,
        }
    }

    /// A hash of the members in which two outputs differ.
    pub fn effect(&self, [old, new]: [Raw<'_>; 2]) -> u64 {
        let changes = change::between(old, new);
        let mut fields: Vec<_> = changes.iter().map(|change| self.form.field(&change.pointer).name).collect();
        fields.dedup();
        hash(0, fields.concat().bytes())
    }

    /// Whether an output is among the commonest, as a parser's refusal is.
    pub fn is_dull(&self, reading: Reading) -> bool {
        self.counts.get(&reading.gist).is_some_and(|count| *count > 8 && count * 2 > self.highest_count)
    }
}

impl Codes {
    /// Whether the member still holds codes, with this one among them.
    fn admit(&mut self, value: Raw<'_>) -> bool {
        if self.values.len() <= MOST_CODES && !self.values.contains(value.text()) {
            self.values.insert(value.text().to_owned());
        }
        self.echoes <= 0 && self.values.len() <= MOST_CODES
    }
}

fn is_word(value: Raw<'_>) -> bool {
    value.kind() == Kind::String && value.text().len() <= LONGEST_CODE && !value.text().contains(' ')
}

/// The members that make up a kind, each with its value unless that is free-form.
fn collect<'a>(
    form: &Form,
    place: String,
    value: Raw<'a>,
    depth: usize,
    members: &mut Vec<(String, Option<Raw<'a>>)>,
) {
    let is_free = depth > 0 && form.is_free();
    if is_free || depth == KIND_DEPTH || value.kind() != Kind::Object {
        return members.push((place, Some(value).filter(|_| !is_free)));
    }
    let unknown = Form::default();
    for child in value.children() {
        let name = child.key.token();
        let inner = form.member(&name).unwrap_or(&unknown);
        // Among names that are data, a rejection's own still stands out by how often it comes.
        if !form.has_free_names() || inner.count() * 20 >= form.count() {
            collect(inner, below(&place, &name), child.value, depth + 1, members);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_make_kinds_and_data_does_not() {
        let mut answers = Answers::default();
        answers.add_seed(r#"{"name":"x"}"#, Raw::trusted(r#"{"action":"accept","name":"x","size":1}"#));
        let mut kind = |output| answers.read(Raw::trusted(output)).kind;
        let accepted = kind(r#"{"action":"accept","name":"x","size":1}"#);
        assert_eq!(kind(r#"{"size":2,"name":"y","action":"accept"}"#), accepted);
        assert_ne!(kind(r#"{"action":"close","name":"x","size":1}"#), accepted);
        assert_eq!(answers.describe(accepted), r#"/action "accept""#);
    }
}
