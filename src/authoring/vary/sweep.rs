//! Visits each different place of the texts, and finds out which characters it takes.
//!
//! Bugs sit at the ends of a range of characters, and trying every character everywhere would take too long.
//! So one character stands for each range, and only where it is accepted do the ends of that range follow.

use std::{
    collections::{HashSet, VecDeque},
    ops::Range,
    rc::Rc,
};

use fastrand::Rng;
use indexmap::{IndexMap, map::Entry};

use super::{
    answers::Verdict,
    edits::{Edit, Spot, hex_run},
    encoding::Encoding,
    hash,
    probes::{self, STRANGER},
    text::Text,
    tokens::{DIGITS, WORD},
};

const TIERS: usize = 3;
const MOST_PLACES: usize = 1 << 14;

#[derive(Clone)]
struct Place {
    text: Rc<Text>,
    /// The token, and the bytes of one character of it. The end of the text has none.
    at: usize,
    own: Range<usize>,
    cost: usize,
}

impl Place {
    fn spot(&self) -> Spot<'_> {
        self.text.spot(self.at)
    }

    fn starts_token(&self) -> bool {
        self.own.start == self.spot().span(1).start
    }

    fn character(&self) -> Option<char> {
        self.text.content[self.own.clone()].chars().next()
    }
}

/// A character at a place, whose answer decides what is tried next.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Probe {
    place: usize,
    is_inserted: bool,
    character: char,
}

#[derive(Default)]
pub(super) struct Sweep {
    /// The cheapest place for each way in which a character stands: told apart roughly at first, then by more
    /// and more of the tokens before it.
    places: [IndexMap<u64, Place>; TIERS],
    /// How many of each have been taken up.
    taken: [usize; TIERS],
    /// By the address of the text and the offset, each with the queue of its most urgent edits.
    visited: IndexMap<(*const Text, usize), (Place, usize)>,
    /// Edits by how soon they are due. The places of a tier start at queue 1, 3 or 5, so that each gets its likeliest
    /// edits before any gets the rest.
    queues: [VecDeque<(usize, Edit, Option<Probe>)>; 2 * TIERS + 2],
    probed: HashSet<Probe>,
    /// The sorts of place that have had the whole alphabet.
    spelt: HashSet<u64>,
}

impl Sweep {
    /// Offers the places of a text that is accepted.
    pub fn offer(&mut self, text: &Rc<Text>, encoding: Encoding, cost: usize) {
        for at in 0..=text.tokens.len().min(MOST_PLACES) {
            let near = |step: isize| text.tokens.get(at.wrapping_add_signed(step));
            let class = |step| near(step).map_or(0, |token| token.class as u8);
            let is_numeric = (-2..=0).any(|step| class(step) == DIGITS as u8) || class(-1) == b'\\';
            // In a number or an escape, a letter is syntax.
            let mark = |step: isize| match near(step) {
                Some(token) if token.class == WORD && matches!(class(step - 1), b'0' | b'\\') => {
                    text.content.as_bytes()[token.range.start]
                }
                _ => class(step),
            };
            let within = near(0).map_or(0, |token| token.within as u8);
            let rough = match is_numeric && encoding == Encoding::Plain {
                true => hash(0, [mark(-2), mark(-1), mark(0)]),
                false => hash(0, [within, class(-1), class(0)]),
            };
            let close = hash(rough, [within, class(-2), class(1)]);
            let closest = hash(close, [mark(-3), mark(-4), mark(-5)]);
            let token = text.spot(at).span(1);
            let characters = text.content[token.clone()].char_indices().take(if is_numeric { 4 } else { 2 });
            let characters = characters.map(|(at, own)| token.start + at..token.start + at + own.len_utf8());
            for (nth, own) in characters.chain(token.is_empty().then(|| token.clone())).enumerate() {
                for (places, key) in self.places.iter_mut().zip([rough, close, closest]) {
                    let key = hash(key, [nth as u8]);
                    if places.get(&key).map_or(places.len() < MOST_PLACES, |known| cost < known.cost) {
                        places.insert(key, Place { text: Rc::clone(text), at, own: own.clone(), cost });
                    }
                }
            }
        }
    }

    /// The next edit, with its text and token. The later it is due, the more often it gives way to a random one.
    pub fn next(
        &mut self,
        encoding: Encoding,
        rng: &mut Rng,
    ) -> Option<(Rc<Text>, usize, Edit, Option<Probe>)> {
        let mut due = 0;
        while due < self.queues.len() {
            let tier = due / 2;
            if !self.queues[due].is_empty() {
                let share = if due < 2 { 7 } else { 3 };
                let (place, edit, probe) = self.queues[due].pop_front_if(|_| rng.usize(..10) < share)?;
                let Place { text, at, .. } = &self.visited[place].0;
                return Some((Rc::clone(text), *at, edit, probe));
            } else if due % 2 == 1
                && let Some((_, place)) =
                    self.places.get(tier).and_then(|places| places.get_index(self.taken[tier]))
            {
                self.taken[tier] += 1;
                if let Entry::Vacant(entry) = self.visited.entry((Rc::as_ptr(&place.text), place.own.start)) {
                    let position = entry.index();
                    entry.insert((place.clone(), due));
                    self.visit(position, encoding);
                }
            } else {
                due += 1;
            }
        }
        None
    }

    fn push(&mut self, place: usize, delay: usize, edit: Edit, probe: Option<Probe>) {
        self.queues[self.visited[place].1 + delay].push_back((place, edit, probe));
    }

    fn visit(&mut self, position: usize, encoding: Encoding) {
        let place = &self.visited[position].0;
        if encoding == Encoding::Plain {
            self.probe(position, 0, place.character().is_none(), [STRANGER]);
        } else {
            self.reshape(position, encoding);
        }
    }

    /// Takes the answer to a probe. `effect` tells which part of the answer it changed.
    pub fn note(&mut self, probe: Probe, verdict: Verdict, effect: impl FnOnce() -> u64) {
        let is_accepted = verdict != Verdict::Refused;
        if probe.character != STRANGER {
            return self.probe(
                probe.place,
                0,
                probe.is_inserted,
                probes::follow_ups(probe.character, is_accepted).chars(),
            );
        }
        let place = &self.visited[probe.place].0;
        let is_digit = place.character().is_some_and(|own| {
            own.is_ascii_digit()
                || (own.is_ascii_hexdigit() && hex_run(&place.text.content, place.own.clone()).1)
        });
        if place.text.content[..place.own.start].ends_with('\\') && verdict != Verdict::Echoed {
            self.spell(probe.place, 0, true);
        } else if is_accepted {
            self.spell(probe.place, effect(), false);
        }
        if verdict != Verdict::Echoed {
            self.reshape(probe.place, Encoding::Plain);
        }
        if verdict == Verdict::Refused || (verdict == Verdict::Accepted && is_digit) {
            self.probe_ranges(probe.place);
        }
    }

    fn reshape(&mut self, position: usize, encoding: Encoding) {
        let place = self.visited[position].0.clone();
        if place.own.is_empty() {
            return;
        }
        for edit in probes::numbers(place.spot(), place.own.clone(), encoding) {
            self.push(position, 0, edit, None);
        }
        if place.starts_token() {
            for (nth, edit) in probes::shapes(place.spot(), place.own.clone()).into_iter().enumerate() {
                // The first three cut the text here, drop the character and double it.
                self.push(position, if nth < 3 { 0 } else { 2 }, edit, None);
            }
        }
    }

    fn probe_ranges(&mut self, position: usize) {
        let place = &self.visited[position].0;
        let (spot, own) = (place.spot(), place.character());
        let is_first = place.starts_token();
        let is_alphanumeric = |at| matches!(spot.class(at), Some(WORD | DIGITS));
        let (replacing, inserted) = match own {
            None => ("", " \n0aA"),
            Some(' ' | '\t' | '\n') => (" ", ""),
            Some(_) if spot.class(spot.at) == Some(DIGITS) => ("0aA", " 0-+_."),
            Some(_) if is_alphanumeric(spot.at) => ("0aA_-", " "),
            Some(_) if is_alphanumeric(spot.at.wrapping_sub(1)) => ("", " "),
            Some(_) => ("", " 0a"),
        };
        let after_digits = if spot.class(spot.at.wrapping_sub(1)) == Some(DIGITS) { "/:." } else { "" };
        let own_range = match own {
            Some('0'..='9') => "/:90",
            Some('a'..='z') => "a",
            Some('A'..='Z') => "A",
            _ => "",
        };
        self.probe(position, 0, false, own_range.chars());
        self.probe(position, 1, false, replacing.chars());
        self.probe(position, 2, true, inserted.chars().chain(after_digits.chars()).filter(|_| is_first));
    }

    /// Tries the whole alphabet, unless a place like this one has had it.
    fn spell(&mut self, position: usize, effect: u64, with_letters: bool) {
        let place = &self.visited[position].0;
        let within = place.text.tokens.get(place.at).map_or(0, |token| token.within as u8);
        let is_word = place.character().is_none_or(char::is_alphanumeric);
        if is_word && self.spelt.insert(hash(effect, [within, u8::from(with_letters)])) {
            let own = place.own.clone();
            probes::alphabet(with_letters)
                .for_each(|other| self.push(position, 0, Edit::new(own.clone(), other), None));
        }
    }

    fn probe(
        &mut self,
        place: usize,
        delay: usize,
        is_inserted: bool,
        characters: impl IntoIterator<Item = char>,
    ) {
        for character in characters {
            let probe = Probe { place, is_inserted, character };
            let (range, own) = (self.visited[place].0.own.clone(), self.visited[place].0.character());
            if !self.probed.insert(probe) {
                continue;
            } else if own == Some(character) && !is_inserted {
                self.note(probe, Verdict::Echoed, || 0);
            } else {
                let range = if is_inserted { range.start..range.start } else { range };
                self.push(place, delay, Edit::new(range, character), Some(probe));
            }
        }
    }
}
