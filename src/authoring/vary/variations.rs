//! What to try at each place of a seed, the likeliest to show a bug first.
//!
//! A value keeps its type. What an implementation makes of a wrong one is rarely specified.

use std::{cmp::Reverse, collections::HashSet};

use indexmap::IndexSet;

use super::{
    change::{Change, list},
    nudge,
    places::{Place, Siblings, places},
};
use crate::json::{self, Kind, Raw, below};

/// Places of one seed that are varied.
const MOST_PLACES: usize = 200;
/// Other values of the case that one value is held against.
const MOST_PEERS: usize = 16;
/// Those of them that are tried before all else, and in pairs.
const CLOSE_PEERS: usize = 3;
/// Items of one list that are dropped or moved one by one.
const MOST_ITEMS: usize = 8;
/// Where integers of common widths end.
const WIDTHS: [&str; 5] = ["255", "65535", "127", "32767", "2147483647"];

/// One change, or two that only tell together.
pub(super) type Variation = Vec<Change>;

/// The variations of `input`, place by place.
pub(super) fn of(input: &str, siblings: &Siblings, rng: &mut fastrand::Rng) -> Vec<Vec<Variation>> {
    let mut places = places(Raw::trusted(input));
    rng.shuffle(&mut places);
    places.truncate(MOST_PLACES);
    let sizes = places.iter().filter_map(|place| match place.value.kind() {
        Kind::Array => Some(place.value.children().count()),
        _ => place.value.string().map(|text| text.len()),
    });
    let sizes: IndexSet<_> = sizes.map(|size| size.to_string()).collect();
    let at =
        |place| Surroundings { place, peers: peers(place, &places), siblings, sizes: &sizes }.variations();
    places.iter().map(at).collect()
}

/// The other places with values of the same type, the most closely related first.
fn peers<'p, 'a>(place: &Place<'a>, places: &'p [Place<'a>]) -> Vec<&'p Place<'a>> {
    let is_peer =
        |other: &&Place<'_>| other.value.kind() == place.value.kind() && other.pointer != place.pointer;
    let mut peers: Vec<_> = places.iter().filter(is_peer).collect();
    peers.sort_by_cached_key(|other| Reverse(place.affinity(other)));
    peers.truncate(MOST_PEERS);
    peers
}

struct Surroundings<'s> {
    place: &'s Place<'s>,
    peers: Vec<&'s Place<'s>>,
    siblings: &'s Siblings,
    /// The lengths of the case's lists and strings, which a number may limit.
    sizes: &'s IndexSet<String>,
}

impl Surroundings<'_> {
    fn variations(&self) -> Vec<Variation> {
        let Place { pointer, value, is_member, .. } = self.place;
        let (first, mut later) = match value.kind() {
            Kind::Boolean => (vec![(*value != Raw::TRUE).to_string()], Vec::new()),
            Kind::Number => self.numbers(),
            Kind::String => self.strings(),
            Kind::Array => self.lists(),
            Kind::Object | Kind::Null => (Vec::new(), Vec::new()),
        };
        if !pointer.is_empty() {
            later.splice(..0, self.siblings.values(pointer).map(String::from));
        }
        let mut seen = HashSet::from([value.text().to_owned()]);
        let mut written = |values: Vec<String>| -> Vec<Variation> {
            let new = values.into_iter().filter(|value| seen.insert(value.clone()));
            new.map(|value| vec![Change::new(pointer.clone(), Some(&value))]).collect()
        };
        let dropped = is_member.then(|| Change::new(pointer.clone(), None));
        let mut variations = written(first);
        variations.extend(dropped.iter().map(|dropped| vec![dropped.clone()]));
        variations.extend(self.jointly());
        variations.extend(dropped.iter().flat_map(|dropped| self.defaults(dropped)));
        variations.extend(self.additions());
        variations.extend(written(later));
        variations
    }

    fn numbers(&self) -> (Vec<String>, Vec<String>) {
        let own = self.place.value.text();
        let peers: Vec<_> = self.peers.iter().map(|peer| peer.value.text()).collect();
        let (close, far) = peers.split_at(peers.len().min(CLOSE_PEERS));
        let first = close.iter().chain([&own]).flat_map(|number| nudge::around(number)).collect();
        let mut later: Vec<_> = ["0"].iter().chain(far).flat_map(|number| nudge::around(number)).collect();
        for (position, left) in close.iter().enumerate() {
            later.extend(
                peers[position + 1..].iter().take(CLOSE_PEERS).flat_map(|right| nudge::combined(left, right)),
            );
        }
        let borrowed = self.siblings.values(&self.place.pointer).take(MOST_ITEMS);
        let borrowed = borrowed.filter(|value| Raw::trusted(value).kind() == Kind::Number);
        let sizes = self.sizes.iter().take(MOST_ITEMS).map(String::as_str);
        later.extend(borrowed.chain(WIDTHS).chain(sizes).flat_map(nudge::around));
        later.extend(nudge::combined(own, own));
        (first, later)
    }

    fn strings(&self) -> (Vec<String>, Vec<String>) {
        let Some(own) = self.place.value.string() else { return Default::default() };
        let (mut first, mut later) = (Vec::new(), nudge::near(&own));
        for peer in &self.peers {
            let Some(text) = peer.value.string() else { continue };
            if nudge::have_one_shape(&own, &text) {
                first.push(text.to_string());
                first.extend(nudge::stepped(&text).into_iter().take(2));
            } else if self.place.affinity(peer) > 0 {
                first.push(text.into_owned());
            } else {
                later.push(text.into_owned());
            }
        }
        if first.is_empty() {
            first.extend(later.drain(..later.len().min(CLOSE_PEERS)));
        }
        let quoted = |texts: Vec<String>| texts.iter().map(|text| json::quote(text)).collect();
        (quoted(first), quoted(later))
    }

    fn lists(&self) -> (Vec<String>, Vec<String>) {
        let items: Vec<_> = self.place.value.children().map(|item| item.value.text()).collect();
        let joined = |parts: &[&[&str]]| list(parts.concat());
        let namesakes = self.peers.iter().filter(|peer| self.place.is_namesake(peer)).take(CLOSE_PEERS);
        let mut first = vec![list(items.iter().rev().copied())];
        first.extend(namesakes.clone().map(|peer| peer.value.text().to_owned()));
        let mut later = vec![list([])];
        for at in 0..items.len().min(MOST_ITEMS) {
            let (before, item, after) = (&items[..at], &items[at..=at], &items[at + 1..]);
            first.push(joined(&[before, after]));
            later.extend([joined(&[item, before, after]), joined(&[item]), joined(&[&items, item])]);
        }
        let own_items = below(&self.place.pointer, "0");
        let foreign = namesakes.flat_map(|peer| peer.value.children()).map(|item| item.value.text());
        let foreign = foreign.chain(self.siblings.values(&own_items)).filter(|item| !items.contains(item));
        for item in foreign.take(MOST_ITEMS) {
            later.extend([joined(&[&items, &[item]]), joined(&[&[item], &items])]);
        }
        (first, later)
    }

    /// A dropped number is likely to have held its default, so its close peers are set around that.
    fn defaults(&self, dropped: &Change) -> Vec<Variation> {
        let own = Some(self.place.value).filter(|value| value.kind() == Kind::Number);
        let values = own.map(|own| nudge::around(own.text())).unwrap_or_default();
        let related = self.peers.iter().filter(|peer| self.place.affinity(peer) > 0).take(CLOSE_PEERS);
        let pairs = related
            .flat_map(|peer| values.iter().map(|value| Change::new(peer.pointer.clone(), Some(value))));
        pairs.map(|change| vec![dropped.clone(), change]).collect()
    }

    /// Where two parties each have a value, one alone may never decide.
    fn jointly(&self) -> Vec<Variation> {
        let is_counterpart = |peer: &&&Place<'_>| {
            peer.is_member && self.place.is_namesake(peer) && peer.pointer > self.place.pointer
        };
        let Some(counterpart) = self.peers.iter().find(is_counterpart).filter(|_| self.place.is_member)
        else {
            return Vec::new();
        };
        let large = WIDTHS.iter().take(2).flat_map(|width| nudge::around(width));
        let values = large.filter(|_| self.place.value.kind() == Kind::Number).map(Some);
        let both = |value: Option<String>| {
            [self.place, counterpart]
                .map(|place| Change::new(place.pointer.clone(), value.as_deref()))
                .to_vec()
        };
        std::iter::once(None).chain(values).map(both).collect()
    }

    /// The members that siblings have here and this object lacks.
    fn additions(&self) -> Vec<Variation> {
        let Place { pointer, value, .. } = self.place;
        let is_lacking = |name: &&str| value.kind() == Kind::Object && value.get(name).is_none();
        let mut variations = Vec::new();
        for member in self.siblings.names(self.place).filter(is_lacking).map(|name| below(pointer, name)) {
            let values = self.siblings.values(&member).take(MOST_ITEMS);
            variations.extend(values.map(|value| vec![Change::new(member.as_str(), Some(value))]));
        }
        variations
    }
}
