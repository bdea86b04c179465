//! Keeps the best witness of each behaviour that the search meets.

use std::{ops::Range, rc::Rc};

use super::{
    Grower, Sort, Witness,
    behaviour::{self, Effect, place},
    key,
};
use crate::{
    authoring::vary::{
        Candidate, Edge, Encoding, End, Operation, Parent, Reading, Scale,
        change::{self, pattern},
        hash, places,
        tokens::tokens,
    },
    json::Raw,
};

/// Behaviours that are kept track of.
const MOST_BEHAVIOURS: usize = 100_000;
/// So many seeds are compared in pairs, if their lengths are this near, to see which changes they show.
const MOST_COMPARED: usize = 256;
const NEAR_BYTES: usize = 64;
/// A free-form value this short is a behaviour of its own; a longer one stands for its type.
const SHORT_VALUE: usize = 5;

impl Grower {
    fn offer(&mut self, key: u64, rank: (usize, isize, usize), witness: impl FnOnce() -> Witness) {
        let is_better = self
            .witnesses
            .get(&key)
            .map_or(self.witnesses.len() < MOST_BEHAVIOURS, |known| rank < known.rank);
        if is_better && !self.given.contains(&key) {
            self.witnesses.insert(key, Witness { rank, ..witness() });
        }
    }

    /// Notes what the seeds of an operation pin.
    pub(super) fn note_given(&mut self, name: &str, operation: &Operation, seeds: &[&Parent]) {
        for seed in seeds {
            self.given.insert(key(&[name, "input", &seed.input]));
            self.given.insert(key(&[name, &seed.reading.kind.to_string()]));
            for place in places(Raw::trusted(&seed.input)) {
                let field = operation.form.field(&place.pointer);
                let (encoding, _) = operation.text(&field);
                if let Some(text) = place.value.string().and_then(|text| encoding.decode(&text))
                    && operation.has_syntax(&field)
                    && !operation.answers.is_dull(seed.reading)
                {
                    self.given
                        .extend(grams(name, &field.name, &text, encoding).into_iter().map(|(gram, _)| gram));
                }
            }
        }
        for (seed, other) in seeds
            .iter()
            .take(MOST_COMPARED)
            .flat_map(|seed| seeds.iter().take(MOST_COMPARED).map(move |other| (seed, other)))
        {
            if seed.input.len().abs_diff(other.input.len()) <= NEAR_BYTES {
                let changes = change::between(Raw::trusted(&seed.input), Raw::trusted(&other.input));
                let effect = behaviour::of_changes(operation, seed, &changes, (other.reading, &other.output));
                self.given.extend(effect.map(|effect| key(&[name, &effect.way, &effect.result])));
            }
        }
    }

    pub(super) fn observe(
        &mut self,
        name: &str,
        operation: &Operation,
        candidate: &Candidate,
        (reading, output): (Reading, &str),
    ) {
        let parent = &operation.parents[candidate.parent];
        let rank = (candidate.changes.len(), -(parent.reading.length as isize), candidate.input.len());
        let shortest = (candidate.changes.len(), 0, candidate.input.len());
        let witness = |sort, topic: &[&str], claim| Witness {
            sort,
            topic: key(&[name, topic[0]]),
            way: key(&[name, &topic.concat()]),
            claim,
            seed: parent.seed,
            cases: vec![(candidate.input.as_str().into(), output.into())],
            rank,
        };
        let kind = operation.answers.describe(reading.kind);
        self.offer(key(&[name, &reading.kind.to_string()]), shortest, || {
            witness(Sort::Answer, &[""], format!("an answer with {kind}"))
        });
        if let Some(kinds) = candidate.faults() {
            let [one, other] = [0, 1].map(|at| pattern(&candidate.changes[at].pointer));
            // Two checks with one kind of answer may stand on either side of a third, so the winner counts.
            let topic = format!("{:?}", [kinds[0].min(kinds[1]), kinds[0].max(kinds[1]), reading.kind]);
            let claim = || format!("with faults in both {one} and {other}, the answer has {kind}");
            return self.offer(key(&[name, &one, &other, &topic]), rank, || {
                witness(Sort::Order, &[&topic], claim())
            });
        }
        let Some(last) = candidate.changes.last() else { return };
        let field = operation.form.field(&last.pointer);
        let (encoding, _) = operation.text(&field);
        let is_silent = reading.hash == parent.reading.hash;
        let value = Raw::trusted(last.value.as_deref().unwrap_or_default());
        if field.is_free && candidate.is_single() && candidate.text_edit().is_none() && !is_silent {
            let what = if value.text().len() <= SHORT_VALUE {
                value.text().to_owned()
            } else {
                value.kind().to_string()
            };
            let claim = format!("{what} at {} changes the answer", place(&last.pointer));
            let way = [&field.name, what.as_str()];
            return self.offer(key(&[name, &claim]), shortest, || witness(Sort::Syntax, &way, claim.clone()));
        }
        if operation.has_syntax(&field) && candidate.text_edit().is_some() {
            let text = value.string().and_then(|text| encoding.decode(&text)).unwrap_or_default();
            let (verb, salt) = match operation.answers.is_dull(reading) {
                _ if is_silent => return,
                true => ("may not hold", 1),
                false => ("may hold", 0),
            };
            for (gram, words) in grams(name, &field.name, &text, encoding) {
                let claim = || format!("{} {verb} {:?}", field.name, encoding.encode(&text[words]));
                if !self.given.contains(&gram) {
                    self.offer(gram ^ salt, shortest, || {
                        witness(Sort::Syntax, &[&field.name, verb], claim())
                    });
                }
            }
            return;
        }
        let changes = if candidate.is_single() { &candidate.changes[..] } else { &[] };
        if let Some(Effect { sort, topic, way, result }) =
            behaviour::of_changes(operation, parent, changes, (reading, output))
        {
            let topic =
                [topic.as_str(), &way, if reading.kind == parent.reading.kind { "value" } else { "kind" }];
            self.offer(key(&[name, &way, &result]), rank, || {
                witness(sort, &topic, format!("{way} {result}"))
            });
        }
    }

    pub(super) fn observe_edge(&mut self, name: &str, operation: &Operation, edge: &Edge) {
        let parent = &operation.parents[edge.parent];
        let side = |end: &End| {
            let changes = edge.changes(end.value)?;
            let (reading, output) = end.answer.clone()?;
            Some((end.value, reading, Rc::<str>::from(change::apply(&parent.input, &changes)), output))
        };
        let Some(mut sides) = side(&edge.ends[0]).zip(side(&edge.ends[1])).map(<[_; 2]>::from) else {
            return;
        };
        sides.sort_by_key(|(value, ..)| *value);
        let [(low, below, ..), (high, above, ..)] = sides;
        let levels_off = edge.slot.is_none() && below.kind == above.kind;
        let claim = if levels_off {
            format!("stops mattering at {}", edge.ends[1].value)
        } else {
            format!("has a boundary between {low} and {high}")
        };
        if let Some(furthest) = edge.furthest.as_ref().and_then(side).filter(|_| levels_off) {
            // Only a value well past the limit shows that it is the limit which holds.
            sides[usize::from(edge.ends[1].value == high)] = furthest;
        }
        let field = place(&edge.pointer);
        let (sort, what) = match (&edge.scale, &edge.slot) {
            (_, None) => (Sort::Boundary, field.clone()),
            (Scale::Character, _) => (Sort::Syntax, format!("a character's code in {field}")),
            // Nearly everything in a text may come only once, and more digits only make another number.
            (Scale::Times { open, .. }, _) if low <= 1 || open.bytes().all(|byte| byte.is_ascii_digit()) => {
                return;
            }
            (Scale::Times { open, .. }, _) => (Sort::Boundary, format!("the count of {open:?} in {field}")),
            _ => (Sort::Boundary, format!("a number in {field}")),
        };
        let without = edge
            .without
            .as_deref()
            .map(|pointer| format!(" without {}", pattern(pointer)))
            .unwrap_or_default();
        // The limit of a member may be another member, so its value does not tell boundaries apart.
        let (is_falling, refusal) =
            if below.length > above.length { (true, above.kind) } else { (false, below.kind) };
        let is_language = operation.text(&operation.form.field(&edge.pointer)).1;
        let identity = match &edge.slot {
            None if levels_off => "levels off".to_owned(),
            None => format!("{is_falling} {refusal}"),
            Some(_) if is_language => {
                format!("{is_falling} {low}")
            }
            Some(_) => format!("{is_falling}"),
        };
        let is_given =
            sides.iter().all(|(_, _, input, _)| self.given.contains(&key(&[name, "input", input])));
        let key_of_edge = key(&[name, &what, &without, &identity]);
        if is_given {
            self.given.insert(key_of_edge);
        }
        let depth = if is_language { 0 } else { below.length.max(above.length) as isize };
        let rank = (1, -depth, sides[0].2.len());
        self.offer(key_of_edge, rank, || Witness {
            sort,
            topic: key(&[name, &field]),
            way: key(&[name, &what]),
            claim: format!("{what} {claim}{without}"),
            seed: parent.seed,
            cases: sides.map(|(_, _, input, output)| (input, output)).into(),
            rank,
        });
    }
}

/// Each run of three classes of token in a text, as a key and the bytes that it spans.
fn grams(name: &str, field: &str, text: &str, encoding: Encoding) -> Vec<(u64, Range<usize>)> {
    let (start, tokens) = (key(&[name, field]), tokens(text, encoding));
    let outside_quotes =
        tokens.windows(3).filter(|run| !matches!(run[1].within, '"' | '\'') || run[0].class == '\\');
    outside_quotes
        .map(|run| {
            (hash(start, run.iter().map(|token| token.class as u8)), run[0].range.start..run[2].range.end)
        })
        .collect()
}
