//! Changes to a seed's input.

use std::{collections::HashMap, rc::Rc};

use crate::{
    base::text::excerpt,
    json::{Kind, Raw, Tree, below},
};

/// A value to write at a pointer, or with none, a member to drop.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Change {
    pub pointer: Rc<str>,
    pub value: Option<Rc<str>>,
}

impl Change {
    pub fn new(pointer: impl Into<Rc<str>>, value: Option<&str>) -> Self {
        Self { pointer: pointer.into(), value: value.map(Rc::from) }
    }

    /// The change in words.
    pub fn describe(&self, seed: Raw<'_>) -> String {
        let place = if self.pointer.is_empty() { "the input" } else { &self.pointer };
        let before = seed.at(&self.pointer).map(|value| excerpt(value.text()));
        match (before, self.value.as_deref().map(excerpt)) {
            (Some(before), Some(after)) => format!("{place} changed from {before} to {after}"),
            (None, Some(after)) => format!("{place} added as {after}"),
            (_, None) => format!("{place} dropped"),
        }
    }

    /// Does nothing where an earlier change has taken the place away.
    fn apply<'a>(&'a self, input: &mut Tree<'a>) -> Option<()> {
        let value = self.value.as_deref().map(|value| Tree::Text(Raw::trusted(value)));
        let Some((parent, last)) = jsonptr::Pointer::parse(&*self.pointer).ok()?.split_back() else {
            *input = value?;
            return Some(());
        };
        let parent = parent.tokens().try_fold(input, |tree, token| tree.child(&token.decoded()))?;
        match value {
            Some(value) => *parent.child_or_new(last.decoded().into_owned().into())? = value,
            None => drop(parent.remove(&last.decoded())),
        }
        Some(())
    }
}

/// The input that `changes` make of `seed`.
pub(crate) fn apply(seed: &str, changes: &[Change]) -> String {
    let mut input = Tree::Text(Raw::trusted(seed));
    for change in changes {
        change.apply(&mut input);
    }
    input.compact()
}

/// The finest changes that lead from one compact value to another.
pub(crate) fn between(before: Raw<'_>, after: Raw<'_>) -> Vec<Change> {
    let mut changes = Vec::new();
    collect(String::new(), Some(before), Some(after), &mut changes);
    changes
}

fn collect(pointer: String, before: Option<Raw<'_>>, after: Option<Raw<'_>>, changes: &mut Vec<Change>) {
    let Some((old, new)) = before.zip(after).filter(|(old, new)| are_alike(*old, *new)) else {
        return changes.extend((before != after).then(|| Change::new(pointer, after.map(Raw::text))));
    };
    let mut unmatched: HashMap<_, _> = new.children().map(|child| (child.key.token(), child.value)).collect();
    for child in old.children() {
        let token = child.key.token();
        collect(below(&pointer, &token), Some(child.value), unmatched.remove(&token), changes);
    }
    for child in new.children().filter(|child| unmatched.contains_key(&child.key.token())) {
        collect(below(&pointer, &child.key.token()), None, Some(child.value), changes);
    }
}

/// Whether two values differ only within their children. A list that is reordered is one change.
fn are_alike(old: Raw<'_>, new: Raw<'_>) -> bool {
    match (old.kind(), new.kind()) {
        (Kind::Object, Kind::Object) => true,
        (Kind::Array, Kind::Array) => {
            let differing = old.children().zip(new.children()).filter(|(a, b)| a.value != b.value);
            old.children().count() == new.children().count() && differing.count() == 1
        }
        _ => false,
    }
}

/// A pointer with `*` for each position, so that all items of a list are one place.
pub(crate) fn pattern(pointer: &str) -> String {
    let general = |token| if str::parse::<usize>(token).is_ok() { "*" } else { token };
    pointer.split('/').map(general).collect::<Vec<_>>().join("/")
}

/// Values as a compact array.
pub(crate) fn list<'a>(items: impl IntoIterator<Item = &'a str>) -> String {
    format!("[{}]", items.into_iter().collect::<Vec<_>>().join(","))
}
