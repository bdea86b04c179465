//! Whether the implementations agree on one input, and if not, who differs.

use std::collections::BTreeSet;

use crate::{
    authoring::{
        search::{Replies, Search, Seed, summary},
        vary::change::pattern,
    },
    base::interrupt,
    json::{self, Raw, Tree},
    judge::{Signatures, compare},
    model::{Answer, Difference, Expectation, Outcome},
};

/// Members of the output are told apart down to this depth.
const FIELD_DEPTH: usize = 3;

pub(super) enum Trial {
    /// There is nothing to compare, and why.
    Dropped(String),
    /// With the baseline's output.
    Agreed(String),
    Disputed(Dispute),
}

#[derive(Clone)]
pub(crate) struct Dispute {
    pub(super) input: String,
    /// The baseline's output, unless the baseline stands alone; then that of the others.
    pub(super) output: String,
    /// The implementation that gave `output`.
    pub witness: usize,
    /// Those that differ from it.
    pub objections: Vec<(usize, Objection)>,
    /// Whether one of three or more differs from all the rest.
    pub is_alone: bool,
    pub(super) was_costly: bool,
}

#[derive(Clone)]
pub(crate) enum Objection {
    Differences(Vec<Difference>),
    /// An error, a crash or a time-out.
    NoAnswer(String),
}

/// The disagreements of the same implementations, on one operation, in the same way.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Group {
    pub operation: String,
    pub sides: Vec<usize>,
    /// Where outputs differ, each with " (missing)" or " (extra)" if it is on one side only.
    pub fields: BTreeSet<String>,
    /// The gist of each error.
    pub errors: BTreeSet<String>,
}

pub(super) fn judge(search: &Search<'_>, seed: &Seed<'_>, input: &str, replies: &Replies) -> Trial {
    let answers = &replies.answers;
    let output = match answers[0].outcome.output() {
        Ok(output) => output,
        Err(why) => return Trial::Dropped(why.to_owned()),
    };
    let (mut voters, mut objections, mut excuse) = (1, Vec::new(), "");
    for (side, answer) in answers.iter().enumerate().skip(1) {
        let objection = match &answer.outcome {
            Outcome::Output(_) => objection(search, seed, input, [&answers[0], answer]),
            Outcome::Error(why) | Outcome::Crash(why) if !interrupt::is_requested() => {
                Some(Objection::NoAnswer(summary(why)))
            }
            other => {
                excuse = other.output().err().unwrap_or_default();
                continue;
            }
        };
        voters += 1;
        objections.extend(objection.map(|objection| (side, objection)));
    }
    let Some(&(rival, _)) = objections.first() else {
        return if voters == 1 {
            Trial::Dropped(excuse.to_owned())
        } else {
            Trial::Agreed(output.to_owned())
        };
    };
    let sides_with_rival = |(side, own): &(usize, Objection)| {
        matches!(own, Objection::Differences(_))
            && objection(search, seed, input, [&answers[rival], &answers[*side]]).is_none()
    };
    let mut witness = 0;
    if voters > 2
        && objections.len() == voters - 1
        && objections.iter().all(sides_with_rival)
        && let Some(objection) = objection(search, seed, input, [&answers[rival], &answers[0]])
    {
        (witness, objections) = (rival, vec![(0, objection)]);
    }
    Trial::Disputed(Dispute {
        input: input.to_owned(),
        output: answers[witness].outcome.output().unwrap_or_default().to_owned(),
        witness,
        is_alone: voters > 2 && objections.len() == 1,
        objections,
        was_costly: replies.was_costly,
    })
}

/// The differences that a vector like the seed would care about, if there are any.
fn objection(search: &Search<'_>, seed: &Seed<'_>, input: &str, answers: [&Answer; 2]) -> Option<Objection> {
    let mut differences = differences(search, seed, input, answers);
    differences.retain(|difference| {
        let place = pattern(&difference.pointer);
        search.relevance[seed.operation].counts(difference, &seed.comparison)
            && !seed.excused.iter().any(|excused| json::is_within(&place, excused))
    });
    (!differences.is_empty()).then_some(Objection::Differences(differences))
}

/// How the second output differs from the first, compared as the seed is.
pub(super) fn differences(
    search: &Search<'_>,
    seed: &Seed<'_>,
    input: &str,
    answers: [&Answer; 2],
) -> Vec<Difference> {
    let [Ok(expected), Ok(actual)] = answers.map(|answer| answer.outcome.output()) else { return Vec::new() };
    if expected == actual {
        return Vec::new();
    }
    let is_random = search.panel.members.iter().any(|tested| tested.random_signatures);
    let signer = search.project.reference.get(seed.operation).filter(|_| is_random);
    let unobservable: Vec<_> = answers.iter().flat_map(|answer| &answer.unobservable).cloned().collect();
    compare::answer(
        &seed.request(input.to_owned()),
        &Expectation::new(Tree::Text(Raw::trusted(expected)), &seed.comparison),
        Raw::trusted(actual),
        &unobservable,
        signer.map_or(Signatures::Fixed, Signatures::RandomBesideBaseline),
    )
}

impl Dispute {
    pub(super) fn differences(&self) -> impl Iterator<Item = &Difference> {
        self.objections.iter().flat_map(|(_, objection)| match objection {
            Objection::Differences(differences) => &differences[..],
            Objection::NoAnswer(_) => &[],
        })
    }

    pub(super) fn group(&self, search: &Search<'_>, operation: &str) -> Group {
        let form = search.generator.operations.get(operation).map(|operation| &operation.answers.form);
        let name = |difference: &Difference| {
            let place = pattern(&difference.pointer);
            let is_data = form.is_some_and(|form| form.has_free_names());
            let field = form.map_or(place.clone(), |form| form.field(&difference.pointer).name);
            let field = if is_data {
                String::new()
            } else {
                field.split('/').take(FIELD_DEPTH + 1).collect::<Vec<_>>().join("/")
            };
            let field = field.trim_end_matches("/*");
            match (&difference.expected, &difference.actual) {
                (_, None) if field == place => format!("{field} (missing)"),
                (None, _) if field == place => format!("{field} (extra)"),
                _ => field.to_owned(),
            }
        };
        let gist = |(_, objection): &(_, Objection)| {
            let Objection::NoAnswer(message) = objection else { return None };
            // What is quoted or numbered is most likely part of the input.
            let unquoted = message.split(['\'', '"', '`']).step_by(2).flat_map(str::chars);
            Some(unquoted.filter(|character| !character.is_ascii_digit()).take(200).collect())
        };
        Group {
            operation: operation.to_owned(),
            sides: self.objections.iter().map(|(side, _)| *side).collect(),
            fields: self.differences().map(name).collect(),
            errors: self.objections.iter().filter_map(gist).collect(),
        }
    }
}

/// The place in the output that a field of a group names.
pub(super) fn member(field: &str) -> &str {
    field.trim_end_matches(" (missing)").trim_end_matches(" (extra)").split('/').nth(1).unwrap_or_default()
}

/// The places of a seed's output to ignore in its variations, because it is disputed there already.
pub(super) fn excused(dispute: &Dispute) -> impl Iterator<Item = String> {
    dispute.differences().map(|difference| {
        let place = pattern(&difference.pointer);
        place.split('/').take(FIELD_DEPTH + 1).collect::<Vec<_>>().join("/").trim_end_matches("/*").to_owned()
    })
}
