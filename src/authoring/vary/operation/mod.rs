//! The inputs of one operation. Effort goes where the seeds vary and where answers respond.

mod learning;
mod searches;

use std::{
    collections::{HashMap, VecDeque},
    rc::Rc,
};

use fastrand::Rng;
use indexmap::IndexMap;

use self::searches::{FAR, number_search};
use super::{
    answers::{Answers, Reading},
    candidate::{Candidate, Origin, Parent, Source, Start},
    change::{self, Change},
    edges::Edge,
    encoding::Encoding,
    form::{Field, Form},
    hash,
    places::places,
    planned::Planner,
    text::{Standing, Texts},
    values::Values,
    weighted,
};
use crate::json::{Kind, Raw, quote};

/// A longer string is only varied as a whole.
const LONGEST_TEXT: usize = 1 << 16;
/// What asking about an input costs besides its length, in bytes.
const OVERHEAD: usize = 60;

/// How a source has done.
#[derive(Default)]
struct Record {
    size: f64,
    tries: usize,
    responses: usize,
}

impl Record {
    fn weight(&self) -> f64 {
        self.size * (self.responses + 4) as f64 / (self.tries + 8) as f64
    }
}

pub(crate) struct Operation {
    pub form: Form,
    pub answers: Answers,
    pub parents: Vec<Parent>,
    /// The kind of the longest answer to a seed.
    pub fullest_kind: usize,
    /// Edges that have been found, until the caller takes them.
    pub edges: Vec<Edge>,
    planner: Planner,
    texts: IndexMap<Field, Texts>,
    values: IndexMap<Field, Values>,
    sources: IndexMap<Source, Record>,
    searches: VecDeque<Edge>,
    searched: HashMap<u64, usize>,
}

impl Operation {
    pub(super) fn new() -> Self {
        Self {
            form: Form::default(),
            answers: Answers::default(),
            parents: Vec::new(),
            fullest_kind: 0,
            edges: Vec::new(),
            planner: Planner::new(),
            texts: IndexMap::new(),
            values: IndexMap::new(),
            sources: IndexMap::new(),
            searches: VecDeque::new(),
            searched: HashMap::new(),
        }
    }

    pub(super) fn add(&mut self, seeds: &[Start<'_>]) {
        for Start { input, output, .. } in seeds {
            self.form.add(Raw::trusted(input));
            self.planner.lend(Raw::trusted(input));
            output.iter().for_each(|output| self.answers.add_seed(input, Raw::trusted(output)));
        }
        let mut strings = IndexMap::<_, Vec<_>>::new();
        for place in seeds.iter().flat_map(|seed| places(Raw::trusted(seed.input))) {
            let field = self.form.field(&place.pointer);
            if let Some(text) = place.value.string().filter(|text| text.len() <= LONGEST_TEXT) {
                strings.entry(field.clone()).or_default().push(text);
            }
            self.values.entry(field.clone()).or_insert_with(|| Values::new(field)).lend(place.value);
        }
        for (field, strings) in strings {
            let strings: Vec<&str> = strings.iter().map(AsRef::as_ref).collect();
            self.texts.entry(field).or_insert_with(|| Texts::new(&strings, Encoding::of(&strings)));
        }
        let answered = seeds.iter().filter_map(|seed| Some((seed, seed.output?)));
        let read: Vec<_> =
            answered.map(|(seed, output)| (seed, output, self.answers.read(Raw::trusted(output)))).collect();
        for (seed, output, reading) in read {
            let (input, parent) = (Rc::from(seed.input), self.parents.len());
            self.planner.add(parent, Rc::clone(&input), reading);
            self.parents.push(Parent {
                seed: seed.seed,
                input,
                output: output.into(),
                reading,
                data: [].into(),
            });
            if seed.is_agreed {
                self.open(parent);
            }
        }
        let fullest = self.parents.iter().map(|parent| parent.reading).max_by_key(|reading| reading.length);
        self.fullest_kind = fullest.map_or(0, |reading| reading.kind);
        self.weigh();
    }

    /// Lets seeds borrow the strings that an input of another operation has in fields of the same names.
    pub(super) fn lend(&mut self, input: Raw<'_>) {
        for place in places(input).iter().filter(|place| place.value.kind() == Kind::String) {
            if let Some(values) = self.values.get_mut(&self.form.field(&place.pointer)) {
                values.lend(place.value);
            }
        }
    }

    /// Gives each place of a seed to the edits of its field.
    fn open(&mut self, parent: usize) {
        let Parent { input, reading, .. } = &self.parents[parent];
        let (input, reading, mut data) = (Rc::clone(input), *reading, Vec::new());
        for place in places(Raw::trusted(&input)) {
            let (field, cost) = (self.form.field(&place.pointer), self.cost(&input, reading));
            if let Some((texts, text)) = self.texts.get_mut(&field).zip(place.value.string())
                && let Some(content) = texts.encoding.decode(&text).filter(|_| text.len() <= LONGEST_TEXT)
            {
                texts.offer(
                    parent,
                    &place.pointer,
                    content,
                    cost,
                    Standing::Seed { is_dull: self.answers.is_dull(reading) },
                );
            }
            let Some((at, _, values)) = self.values.get_full_mut(&field) else { continue };
            if field.is_free || place.value.kind() == Kind::Number {
                data.push((at, Rc::clone(&place.pointer)));
            }
            if field.is_free || (!place.pointer.is_empty() && place.value.kind() != Kind::Object) {
                values.sites.push((parent, Rc::clone(&place.pointer)));
            }
            let lowest = if values.has_negatives { -FAR } else { 0 };
            if let Some(own) = place.value.text().parse::<f64>().ok().filter(|own| own.abs() < FAR as f64)
                && !field.is_free
                && self.may_search(hash(reading.kind as u64, field.name.bytes()))
            {
                for far in [lowest, FAR] {
                    self.searches.push_back(number_search(parent, &place.pointer, None, [own as i128, far]));
                }
            }
        }
        self.parents[parent].data = data.into();
    }

    /// Edits of an input are worth less the longer it is, and the commoner its answer.
    fn cost(&self, input: &str, reading: Reading) -> usize {
        ((input.len() + OVERHEAD) as f64 * (1.0 + 12.0 * self.answers.share(reading))) as usize
    }

    fn weigh(&mut self) {
        let records = self.values.keys().filter(|field| !field.is_free).count();
        let texts = self.texts.values().enumerate().map(|(at, texts)| (Source::Texts(at), texts.size()));
        let values = self.values.values().enumerate().filter(|(_, values)| !values.sites.is_empty());
        let sizes = texts.chain(values.map(|(at, values)| (Source::Values(at), values.size() * 5 / 8)));
        for (source, size) in sizes {
            self.sources.entry(source).or_default().size = (size as f64).powf(0.7);
        }
        let planned = if self.parents.is_empty() { 0 } else { 1 + records * records.min(32) / 6 };
        self.sources.entry(Source::Planner).or_default().size = planned as f64;
    }

    pub(super) fn weight(&self) -> f64 {
        self.sources.values().map(Record::weight).sum()
    }

    /// The encoding of the strings of a field, and whether they have a syntax of their own.
    pub fn text(&self, field: &Field) -> (Encoding, bool) {
        self.texts.get(field).map_or((Encoding::Plain, false), |texts| (texts.encoding, texts.is_language()))
    }

    /// Whether the strings of a field are a language, in text or in bytes.
    pub fn has_syntax(&self, field: &Field) -> bool {
        self.texts.get(field).is_some_and(Texts::has_syntax)
    }

    /// Whether some seed has this value in the field.
    pub fn is_borrowed(&self, field: &Field, value: Raw<'_>) -> bool {
        self.values.get(field).is_some_and(|values| values.has(value))
    }

    /// Whether one of `changes` is likely to cost a restart.
    pub fn is_struck(&self, changes: &[Change]) -> bool {
        self.planner.is_struck(changes)
    }

    /// One attempt at a new input.
    pub(super) fn next(
        &mut self,
        may_probe: bool,
        rng: &mut Rng,
        mut is_new: impl FnMut(&str) -> bool,
    ) -> Option<Candidate> {
        if may_probe && let Some(edge) = self.searches.pop_front() {
            let value = edge.probe()?;
            let candidate =
                self.candidate(edge.parent, edge.changes(value)?, None, Origin::Probe(edge.into(), value));
            // A search needs its answer even if the input is not new.
            is_new(&candidate.input);
            return Some(candidate);
        }
        let at = weighted(self.sources.values().map(Record::weight), rng)?;
        let source = *self.sources.get_index(at)?.0;
        // So does a probe of the sweep.
        let mut is_wanted = |candidate: &Candidate| {
            is_new(&candidate.input)
                || matches!(&candidate.origin, Origin::Text(choice, ..) if choice.probe.is_some())
        };
        let candidate = (0..3).find_map(|_| self.draw(source, rng).filter(&mut is_wanted));
        self.sources[at].tries += usize::from(candidate.is_none());
        candidate
    }

    fn draw(&mut self, source: Source, rng: &mut Rng) -> Option<Candidate> {
        let (parent, mut changes, mut origin) = match source {
            Source::Planner => {
                let (parent, plan) = self.planner.next(rng)?;
                return Some(self.candidate(parent, plan.changes.clone(), Some(source), Origin::Plan(plan)));
            }
            Source::Texts(at) => {
                let texts = &mut self.texts[at];
                let (text, edit, choice) = texts.edit(|parent| &self.parents[parent].input, rng)?;
                let edge = edit.step.clone().map(|(scale, near, far)| Edge {
                    scale,
                    slot: Some(edit.slot(&text.content, texts.encoding)),
                    ..number_search(text.parent, &text.pointer, None, [near, far])
                });
                let content = edit.apply(&text.content);
                let change =
                    Change::new(Rc::clone(&text.pointer), Some(&quote(&texts.encoding.encode(&content))));
                (text.parent, vec![change], Origin::Text(choice, content, edge.map(Box::new)))
            }
            Source::Values(at) => {
                let values = &self.values[at];
                let cost = |(parent, _): &&(usize, _)| {
                    self.cost(&self.parents[*parent].input, self.parents[*parent].reading)
                };
                let (parent, pointer) = (0..2).filter_map(|_| rng.choice(&values.sites)).min_by_key(cost)?;
                let change = values.edit(Raw::trusted(&self.parents[*parent].input), pointer, rng)?;
                (*parent, vec![change], Origin::Value)
            }
        };
        // What a query or a template does depends on the data beside it.
        let Parent { input, data, .. } = &self.parents[parent];
        let odds = if matches!(origin, Origin::Value) { 3 } else { 4 };
        let is_swept = matches!(&origin, Origin::Text(choice, ..) if choice.drawn.is_none());
        while !is_swept
            && rng.u8(..odds) == 0
            && let Some((at, pointer)) = rng.choice(&data[..])
        {
            changes.extend(self.values[*at].edit(Raw::trusted(input), pointer, rng));
            if let Origin::Text(_, _, edge) = &mut origin {
                *edge = None;
            }
        }
        Some(self.candidate(parent, changes, Some(source), origin))
    }

    fn candidate(
        &self,
        parent: usize,
        changes: Vec<Change>,
        source: Option<Source>,
        origin: Origin,
    ) -> Candidate {
        Candidate {
            parent,
            input: change::apply(&self.parents[parent].input, &changes),
            changes,
            source,
            origin,
        }
    }
}
