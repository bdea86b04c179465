//! Starts and follows the searches for an operation's edges.

use std::rc::Rc;

use super::{Operation, Parent};
use crate::{
    authoring::vary::{
        answers::Reading,
        edges::{Edge, End, Scale},
        hash,
        places::{Place, places},
        text::Choice,
    },
    json::Raw,
};

/// Searches for an edge in one context.
const MOST_SEARCHES: usize = 2;
/// How far a search for the edge of a JSON number goes.
pub(super) const FAR: i128 = i32::MAX as i128;

impl Operation {
    pub(super) fn may_search(&mut self, key: u64) -> bool {
        let count = self.searched.entry(key).or_default();
        *count += 1;
        *count <= MOST_SEARCHES
    }

    pub(super) fn search_text(&mut self, mut edge: Edge, choice: Choice, (reading, output): (Reading, &str)) {
        let [near, far] = [0, 1].map(|side| edge.ends[side].value);
        let (context, scale) = match edge.scale {
            Scale::Character => (choice.coarse, 0),
            Scale::Times { .. } => (choice.coarse, 1),
            _ => (choice.fine, 2),
        };
        let Parent { reading: own, output: own_output, .. } = &self.parents[edge.parent];
        edge.narrow(near, *own, own_output);
        edge.narrow(far, reading, output);
        if self.may_search(hash(context, [scale, u8::from(near < far)])) {
            self.pursue(edge);
        }
    }

    /// Goes on with a search, or with those that its result suggests.
    pub(super) fn pursue(&mut self, edge: Edge) {
        if edge.probe().is_some() {
            return self.searches.push_front(edge);
        } else if !edge.is_found() {
            return;
        }
        self.searches.extend(edge.beyond());
        if edge.slot.is_none() && edge.without.is_none() {
            // A member with the value of the edge is likely its limit, and may have a default.
            let [near, far] = [0, 1].map(|side| edge.ends[side].value);
            let input = Rc::clone(&self.parents[edge.parent].input);
            let places = places(Raw::trusted(&input));
            let own = places.iter().find(|place| place.pointer == edge.pointer);
            let is_limit = |limit: &&Place<'_>| {
                let is_at_edge =
                    limit.value.text().parse().is_ok_and(|value: i128| value == near || value == far);
                is_at_edge && limit.is_member && limit.pointer != edge.pointer
            };
            // Of several that have that value, those with the likest name.
            let affinity = |limit: &Place<'_>| own.map_or(0, |own| own.affinity(limit));
            let highest = places.iter().filter(is_limit).map(affinity).max().unwrap_or(0).max(1);
            for limit in places.iter().filter(is_limit).filter(|limit| affinity(limit) == highest) {
                let key =
                    hash(0, [&edge.pointer, &limit.pointer].into_iter().flat_map(|pointer| pointer.bytes()));
                if self.may_search(key) {
                    self.searches.push_back(number_search(
                        edge.parent,
                        &edge.pointer,
                        Some(Rc::clone(&limit.pointer)),
                        [1, FAR],
                    ));
                }
            }
        }
        self.edges.push(edge);
    }
}

pub(super) fn number_search(
    parent: usize,
    pointer: &Rc<str>,
    without: Option<Rc<str>>,
    ends: [i128; 2],
) -> Edge {
    Edge {
        parent,
        pointer: Rc::clone(pointer),
        without,
        scale: Scale::Decimal { width: 0 },
        slot: None,
        ends: ends.map(|value| End { value, answer: None }),
        furthest: None,
    }
}
