//! What sets a disputed input apart, so that one bug is reported once and a second is not taken for it.

use std::collections::BTreeSet;

use crate::{
    authoring::vary::{
        Encoding, Operation,
        change::{self, pattern},
        places,
        tokens::{WORD, tokens},
    },
    json::{self, Kind, Raw},
};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Cause {
    /// The members of records that were changed, added or dropped.
    pub places: BTreeSet<String>,
    /// The classes of token in its texts, and the types of value in its free-form fields.
    pub content: BTreeSet<String>,
}

/// A string or free-form value of an input that is shrunk for its own sake, not towards the seed.
pub(super) struct Content<'a> {
    pub pointer: String,
    pub value: Raw<'a>,
    pub encoding: Encoding,
    field: String,
}

/// The free-form values of `input`, its texts with a syntax, and the other strings that differ from the seed's.
pub(super) fn contents<'a>(operation: &Operation, seed: Raw<'_>, input: Raw<'a>) -> Vec<Content<'a>> {
    let content = places(input).into_iter().filter_map(|place| {
        let field = operation.form.field(&place.pointer);
        let (encoding, is_language) = operation.text(&field);
        let is_edited = || {
            seed.at(&place.pointer).is_some_and(|own| own != place.value)
                && !operation.is_borrowed(&field, place.value)
        };
        let is_text = place.value.kind() == Kind::String && (is_language || is_edited());
        (field.is_free || is_text).then(|| Content {
            pointer: place.pointer.to_string(),
            value: place.value,
            encoding,
            field: field.name,
        })
    });
    content.collect()
}

impl Cause {
    pub fn of(operation: &Operation, seed: &str, input: &str) -> Self {
        let (seed, whole) = (Raw::trusted(seed), Raw::trusted(input));
        let (contents, mut cause) = (contents(operation, seed, whole), Self::default());
        for change in change::between(seed, whole) {
            let is_content =
                contents.iter().any(|content| json::is_within(&change.pointer, &content.pointer));
            let what = if change.value.is_none() { "dropped" } else { "changed" };
            cause.places.extend((!is_content).then(|| format!("{} {what}", pattern(&change.pointer))));
        }
        for Content { value, encoding, field, .. } in contents {
            cause.content.insert(format!("{field} {}", value.kind()));
            let Some(text) = value.string().and_then(|text| encoding.decode(&text)) else { continue };
            cause.content.extend(text.is_empty().then(|| format!("{field} (empty)")));
            for token in tokens(&text, encoding) {
                cause.content.insert(format!("{field} {}", token.class));
                // A word that comes twice is a name, which could be any; one that shrinking left may be a keyword.
                let word = &text[token.range];
                if token.class == WORD && word.len() > 1 && input.matches(word).nth(1).is_none() {
                    cause.content.insert(format!("{field} {word}"));
                }
            }
        }
        cause
    }

    /// Whether an input with the other cause could shrink to this one.
    pub fn is_within(&self, other: &Self) -> bool {
        self.places.is_subset(&other.places) && self.content.is_subset(&other.content)
    }
}
