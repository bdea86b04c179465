//! A layout read backwards: from a place in the output to the place in the file that expects it.

use std::collections::HashSet;

use super::splice::{Splice, Token};
use crate::{
    cases::{
        layout::{Field, Source, Step},
        resolve::Scope,
    },
    json::equal,
    json::{self, Document, Key, Kind, Raw},
};

/// Where a file holds, or would hold, one expected value.
pub(super) struct Slot<'a, 'o> {
    /// The value's place in the output.
    pub pointer: String,
    pub answer: Option<Raw<'o>>,
    pub place: Place<'a>,
    /// Whether this is one more member or item of a field that is already written.
    pub is_extra: bool,
}

#[derive(Clone)]
pub(super) struct Place<'a> {
    /// The innermost array or object on the way that exists, and the rest of the way.
    parent: Raw<'a>,
    path: Vec<Token>,
    pub written: Option<Raw<'a>>,
}

impl<'a> Place<'a> {
    /// Writes `value` here, or removes what is here.
    pub fn splice(&self, document: &Document, value: Option<String>) -> Splice {
        Splice { parent: document.span(self.parent), path: self.path.clone(), value }
    }

    /// The place one step further in, at which `written` stands.
    pub fn child(&self, token: Token, written: Option<Raw<'a>>) -> Self {
        match self.written {
            Some(parent) => Self { parent, path: vec![token], written },
            None => Self { parent: self.parent, path: [&self.path[..], &[token]].concat(), written },
        }
    }
}

pub(super) fn token(key: Key<'_>) -> Token {
    Token { text: key.token().into_owned(), is_position: matches!(key, Key::Position(_)) }
}

/// The slots of one field: one, or one for each key at which the file or the output has its `*`s.
pub(super) fn find<'a, 'o>(scope: &Scope<'a>, field: &Field, output: Raw<'o>) -> Vec<Slot<'a, 'o>> {
    let mut slots = Vec::new();
    if let Some(selector) = field.selector() {
        let origin = scope.origin(selector);
        let place = Place { parent: origin, path: Vec::new(), written: Some(origin) };
        let start = Slot { pointer: String::new(), answer: Some(output), place, is_extra: false };
        walk(scope, start, &selector.steps, &field.target, &mut slots);
    }
    slots
}

/// Goes through the file by `source` and through the output by `target`, which have as many `*`s.
fn walk<'a, 'o>(
    scope: &Scope<'a>,
    mut slot: Slot<'a, 'o>,
    mut source: &[Step],
    mut target: &[Step],
    slots: &mut Vec<Slot<'a, 'o>>,
) {
    while let Some(name) = target.first().and_then(Step::name) {
        json::push_token(&mut slot.pointer, name);
        slot.answer = slot.answer.and_then(|value| value.get(name));
        target = &target[1..];
    }
    while let Some(name) = source.first().and_then(Step::name) {
        let written = match slot.place.written {
            Some(parent) if !parent.is_container() => return,
            Some(parent) => match scope.descend(parent, &source[..1]) {
                // A reference stays: what it leads to is filled where it stands.
                Ok(Some(_)) if matches!(source, [Step::Reference(_)]) && parent.get(name).is_none() => return,
                Ok(written) => written,
                Err(_) => return,
            },
            None => None,
        };
        let token = Token { text: name.to_owned(), is_position: name.parse::<usize>().is_ok() };
        slot.place = slot.place.child(token, written);
        source = &source[1..];
    }
    let is_empty_list = slot.place.written.is_none()
        && slot.answer.is_some_and(|answer| answer.is_container() && !answer.has_children());
    let (Some(source), Some(target)) = (source.get(1..), target.get(1..).filter(|_| !is_empty_list)) else {
        return slots.extend(Some(slot).filter(|slot| !slot.place.path.is_empty()));
    };

    let mut answers: indexmap::IndexMap<_, _> = slot
        .answer
        .iter()
        .flat_map(|answer| answer.children())
        .map(|child| (child.key.token(), child))
        .collect();
    let written = slot.place.written.map(|container| scope.document.children(container)).unwrap_or_default();
    let keys: HashSet<_> = written.iter().map(|child| child.key.token()).collect();
    let mut visit = |key: Key<'_>, written, answer, is_extra| {
        let pointer = json::below(&slot.pointer, &key.token());
        let place = slot.place.child(token(key), written);
        walk(scope, Slot { pointer, answer, place, is_extra }, source, target, slots);
    };
    for child in &written {
        let answer = answers.get(child.key.token().as_ref()).map(|answer| answer.value);
        visit(child.key, Some(child.value), answer, slot.is_extra);
    }
    // Where `*` goes through the steps of a case, the output cannot add one.
    if slot.place.written.is_none_or(|container| container.is_container() && source.is_empty()) {
        answers.retain(|key, _| !keys.contains(key));
        for answer in answers.values() {
            visit(answer.key, None, Some(answer.value), slot.is_extra || !written.is_empty());
        }
    }
}

/// What to write in the file so that `field` expects `answer`, if anything does.
pub(super) fn as_written(scope: &Scope<'_>, field: &Field, answer: Raw<'_>) -> Option<String> {
    if field.present {
        return (answer == Raw::TRUE).then(|| answer.compact());
    }
    if let Some(lookup) = &field.lookup {
        let (table, to_value) = scope.table(lookup).ok()?;
        let entry = (scope.document.children(table?).into_iter()).find(|entry| {
            scope
                .descend(entry.value, to_value)
                .is_ok_and(|value| value.is_some_and(|value| equal(value, answer)))
        })?;
        return match (&lookup.by, entry.key) {
            (Some(by), _) => entry.value.get(by).map(Raw::compact),
            (None, Key::Name(name)) => Some(name.compact()),
            (None, Key::Position(position)) => Some(position.to_string()),
        };
    }
    if field.tied || (field.any_of && answer.kind() == Kind::Array) {
        return Some(format!("[{}]", answer.compact()));
    }
    let word = field.map.iter().find(|(_, constant)| equal(Raw::trusted(constant), answer));
    Some(word.map_or_else(|| answer.compact(), |(word, _)| json::quote(word)))
}

/// Whether `field` is a constant or a shared value that already expects `answer`.
pub(super) fn expects(scope: &Scope<'_>, field: &Field, answer: Raw<'_>) -> bool {
    let value = match &field.source {
        Source::Constant(text) | Source::Implied(text) => Some(Raw::trusted(text)),
        Source::Key(up) => scope.key(*up).ok(),
        Source::Selected(selector) => scope.value(selector).ok().flatten(),
    };
    value.is_some_and(|value| equal(value, answer))
}
