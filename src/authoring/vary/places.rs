//! The places in an input that can be changed, and what sibling vectors hold at them.

use std::{
    collections::{BTreeSet, HashMap},
    rc::Rc,
};

use indexmap::IndexSet;

use super::change::pattern;
use crate::json::{Key, Kind, Raw, below};

/// Children of one array or object that are looked into.
const MOST_CHILDREN: usize = 64;
/// Places of one input that are looked at.
const MOST_PLACES: usize = 4096;
/// Values remembered for one place, and names for one object.
const MOST_REMEMBERED: usize = 32;
/// Sets of members remembered for the inputs of one operation.
const MOST_FORMS: usize = 256;

pub(crate) struct Place<'a> {
    pub pointer: Rc<str>,
    pub value: Raw<'a>,
    pub is_member: bool,
    /// The member's name, or for an item that of its list.
    name: Rc<str>,
}

impl Place<'_> {
    pub fn is_namesake(&self, other: &Place<'_>) -> bool {
        self.name == other.name
    }

    /// How likely it is that a rule relates the two values, as far as their names tell.
    pub fn affinity(&self, other: &Place<'_>) -> usize {
        fn words(name: &str) -> impl Iterator<Item = &str> {
            name.split(['_', '-'])
        }
        let shared = words(&self.name).filter(|word| words(&other.name).any(|other| other == *word));
        shared.count() + usize::from(self.is_namesake(other))
    }
}

/// The input and the values in it, outermost first.
pub(crate) fn places(input: Raw<'_>) -> Vec<Place<'_>> {
    let mut places = vec![Place { pointer: "".into(), value: input, is_member: false, name: "".into() }];
    let mut next = 0;
    while let Some(parent) = places.get(next).filter(|_| places.len() < MOST_PLACES) {
        let children = parent.value.children().take(MOST_CHILDREN).map(|child| {
            let (token, is_member) = (child.key.token(), matches!(child.key, Key::Name(_)));
            let name = if is_member { Rc::from(&*token) } else { Rc::clone(&parent.name) };
            Place { pointer: below(&parent.pointer, &token).into(), value: child.value, is_member, name }
        });
        let children: Vec<_> = children.collect();
        places.extend(children);
        next += 1;
    }
    places
}

/// What the seeds of one operation hold.
#[derive(Default)]
pub(super) struct Siblings {
    values: HashMap<String, IndexSet<Rc<str>>>,
    names: HashMap<String, IndexSet<String>>,
    /// The sets of members that whole inputs have.
    forms: IndexSet<BTreeSet<String>>,
}

impl Siblings {
    pub fn add(&mut self, input: Raw<'_>) {
        if self.forms.len() < MOST_FORMS {
            self.forms.insert(form(input));
        }
        for place in places(input) {
            let pattern = pattern(&place.pointer);
            if place.value.kind() == Kind::Object {
                let names = self.names.entry(pattern.clone()).or_default();
                let room = (2 * MOST_REMEMBERED).saturating_sub(names.len());
                names.extend(place.value.children().take(room).map(|member| member.key.token().into_owned()));
            }
            let values = self.values.entry(pattern).or_default();
            if values.len() < MOST_REMEMBERED {
                values.insert(place.value.text().into());
            }
        }
    }

    /// The values that seeds have at a place.
    pub fn values(&self, pointer: &str) -> impl Iterator<Item = &str> {
        self.values.get(&pattern(pointer)).into_iter().flatten().map(AsRef::as_ref)
    }

    /// The members that seeds have in the object at a place. An operation may take inputs of several
    /// forms, so a whole input is offered only those of seeds that have at least half of its own.
    pub fn names(&self, place: &Place<'_>) -> impl Iterator<Item = &str> {
        let alike = place.pointer.is_empty().then(|| {
            let own = form(place.value);
            Vec::from_iter(self.forms.iter().filter(|other| 2 * own.intersection(other).count() >= own.len()))
        });
        let names = self.names.get(&pattern(&place.pointer)).into_iter().flatten().map(String::as_str);
        names.filter(move |name| {
            alike.as_ref().is_none_or(|alike| alike.iter().any(|form| form.contains(*name)))
        })
    }
}

fn form(input: Raw<'_>) -> BTreeSet<String> {
    input.children().take(MOST_CHILDREN).map(|member| member.key.token().into_owned()).collect()
}
