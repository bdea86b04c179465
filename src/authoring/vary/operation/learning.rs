//! What an operation learns from the answers to its inputs.

use std::rc::Rc;

use super::{LONGEST_TEXT, Operation};
use crate::{
    authoring::vary::{
        answers::{Reading, Verdict},
        candidate::{Candidate, Origin, Parent, Response, Source},
        edges::Edge,
        text::{Choice, Standing},
    },
    json::Raw,
};

/// Inputs that others are made from, besides the seeds.
const MOST_PARENTS: usize = 50_000;
/// A restart counts as so many wasted tries.
const RESTART: usize = 200;

impl Operation {
    /// Learns from a candidate, and returns the reading of its output.
    pub fn note(&mut self, candidate: &Candidate, response: Response<'_>) -> Option<Reading> {
        let own = self.parents[candidate.parent].reading;
        let answer = match response {
            Response::Output(output) => Some((self.answers.read(Raw::trusted(output)), output)),
            _ => None,
        };
        let responds = answer.map_or(response == Response::Disputed, |(reading, _)| reading.hash != own.hash);
        if let Some(record) = candidate.source.and_then(|source| self.sources.get_mut(&source)) {
            record.tries += if response == Response::Costly { RESTART } else { 1 };
            record.responses += usize::from(responds);
        }
        if let (Origin::Text(Choice { probe: Some(probe), .. }, ..), Some(Source::Texts(at))) =
            (&candidate.origin, candidate.source)
        {
            let verdict = answer.map_or(Verdict::Refused, |(reading, _)| self.answers.verdict(reading, own));
            let outputs =
                [&*self.parents[candidate.parent].output, answer.map_or("null", |(_, output)| output)];
            self.texts[at].sweep.note(*probe, verdict, || self.answers.effect(outputs.map(Raw::trusted)));
        }
        match (&candidate.origin, candidate.source, answer) {
            (Origin::Plan(plan), ..) => {
                self.planner.note_cost(plan, response != Response::Refused, response == Response::Costly);
                answer.iter().for_each(|(reading, _)| self.planner.note_answer(plan, *reading));
            }
            (Origin::Text(choice, ..), Some(Source::Texts(at)), None) if response == Response::Costly => {
                self.texts[at].strike(*choice);
            }
            (Origin::Text(choice, content, edge), Some(Source::Texts(at)), Some((reading, output))) => {
                let is_accepted = (responds || choice.is_line) && !self.answers.is_dull(reading);
                let is_rare = self.texts[at].note(*choice, !responds, is_accepted);
                if is_accepted && candidate.changes.len() == 1 {
                    let standing = match (choice.is_line, is_rare) {
                        (true, _) => Standing::Seed { is_dull: false },
                        (_, true) => Standing::Novel,
                        _ => Standing::Variant,
                    };
                    self.adopt(candidate, at, content, (reading, output), standing);
                }
                if let Some(edge) = edge.as_deref().filter(|_| reading.kind != own.kind) {
                    self.search_text(edge.clone(), *choice, (reading, output));
                }
            }
            (Origin::Probe(edge, value), _, Some((reading, output))) => {
                let mut edge = Edge::clone(edge);
                edge.narrow(*value, reading, output);
                self.pursue(edge);
            }
            _ => {}
        }
        answer.map(|(reading, _)| reading)
    }

    /// Makes a parent of an input whose text is a cheaper way to some context, or the first.
    fn adopt(
        &mut self,
        candidate: &Candidate,
        at: usize,
        content: &str,
        answer: (Reading, &str),
        standing: Standing,
    ) {
        let (parent, cost) = (self.parents.len(), self.cost(&candidate.input, answer.0));
        let pointer = &candidate.changes[0].pointer;
        if parent < MOST_PARENTS
            && content.len() <= LONGEST_TEXT
            && self.texts[at].offer(parent, pointer, content.to_owned(), cost, standing)
        {
            let Parent { seed, data, .. } = &self.parents[candidate.parent];
            let (input, output) = (candidate.input.as_str().into(), answer.1.into());
            self.parents.push(Parent {
                seed: *seed,
                input,
                output,
                reading: answer.0,
                data: Rc::clone(data),
            });
        }
    }
}
