//! Writes the expectations that a vector file lacks.
//!
//! What one case expects may be input to another, or to itself, so this goes in rounds. Each asks the
//! questions of the latest text, and splices the answers into the author's own, until nothing changes.

mod slots;
mod splice;
mod style;
mod wanted;

use std::collections::HashMap;

use self::wanted::{Draft, FieldUsage, Writes};
use super::CaseError;
use crate::{
    base::{parallel, text::excerpt},
    cases::{Case, Hashing, NoRequest, VectorFile},
    judge,
    model::{Answer, Outcome, Request, Status},
    run::{self, ImplementationUnderTest, Project, ask},
};

/// The longest chain of expectations that are input to one another.
const MOST_ROUNDS: usize = 32;
/// Cases whose requests are in memory at once.
const BATCH: usize = 4096;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Options {
    /// Correct the expectations that differ from the answer.
    pub replace: bool,
    /// Add even what subset comparison lets a case leave out.
    pub complete: bool,
}

pub(crate) struct Filled {
    /// The whole file, in its own encoding.
    pub bytes: Vec<u8>,
    /// How many cases got new values.
    pub cases: usize,
}

/// What has become of one case so far.
#[derive(Default)]
struct Progress {
    /// The latest request's id, and its answer.
    asked: Option<(String, Answer)>,
    writes: Writes,
    /// Whether the latest round changed those.
    has_changed: bool,
}

/// Fills `file`, whose content is `bytes`. Every case that gets new values passes with them.
pub(crate) fn fill(
    project: &Project,
    tested: &ImplementationUnderTest,
    file: &VectorFile<'_>,
    bytes: Vec<u8>,
    options: Options,
) -> Result<Filled, Vec<CaseError>> {
    let originals: Vec<_> = file.cases().collect();
    let filler = Filler { project, tested, usage: FieldUsage::of(&originals), options };
    let mut progress: Vec<_> = originals.iter().map(|_| Progress::default()).collect();
    let mut latest: Option<VectorFile<'_>> = None;
    let mut changed = None;
    for _ in 0..MOST_ROUNDS {
        let current = latest.as_ref().unwrap_or(file);
        let by_name: HashMap<_, _> = current.cases().map(|case| (case.name(), case)).collect();
        let mut faults = Vec::new();
        for (originals, progress) in originals.chunks(BATCH).zip(progress.chunks_mut(BATCH)) {
            let pair = |original: &Case<'_>| by_name.get(original.name()).copied();
            let cases: Vec<_> = originals
                .iter()
                .map(|original| Versions { original: *original, current: pair(original) })
                .collect();
            filler.advance(&cases, progress, &mut faults);
        }
        changed = progress.iter().position(|case| case.has_changed);
        let Some(document) = file.document.as_ref().filter(|_| changed.is_some()) else {
            let filled = originals.iter().zip(&progress).filter(|(_, case)| !case.writes.is_empty());
            faults.extend(filled.clone().flat_map(|(case, _)| unread_members(project, *case)));
            if !faults.is_empty() {
                return Err(faults);
            }
            let text = latest
                .as_ref()
                .and_then(|latest| latest.document.as_ref())
                .map(|document| document.written());
            let cases = filled.count();
            return Ok(Filled { bytes: text.map(|text| encode_like(&bytes, text)).unwrap_or(bytes), cases });
        };
        let text = splice::apply(document, progress.iter().flat_map(|case| case.writes.values().flatten()));
        let refuse =
            |why: &str| Vec::from_iter(changed.map(|at| CaseError::of_case(originals[at], why.to_owned())));
        let text = file.text_for(text).map_err(refuse)?;
        let (label, path) = (file.label.clone(), file.path.clone());
        latest =
            Some(VectorFile::from_bytes(&project.layouts, label, path, text.into_bytes(), Hashing::Skip));
    }
    let message = format!(
        "this expectation is also input, and still changes after {MOST_ROUNDS} rounds; if the implementation \
         signs with random nonces, give `--random-signatures`"
    );
    Err(changed.map(|position| CaseError::of_case(originals[position], message)).into_iter().collect())
}

/// With one of these, the answer is to another question than the author meant.
fn unread_members(project: &Project, case: Case<'_>) -> Vec<CaseError> {
    let Ok(resolved) = case.resolve() else { return Vec::new() };
    let problems = project.input_schemas.unread_members(&resolved.request, &resolved.input);
    problems.iter().map(|problem| CaseError::new(case, case.error_at(problem))).collect()
}

/// `text` in the encoding of `original`, and with its byte order mark.
fn encode_like(original: &[u8], text: &str) -> Vec<u8> {
    let (encoding, mark) = encoding_rs::Encoding::for_bom(original).unwrap_or((encoding_rs::UTF_8, 0));
    let mut bytes = original[..mark].to_vec();
    if encoding == encoding_rs::UTF_8 {
        bytes.extend_from_slice(text.as_bytes());
    } else {
        // encoding_rs reads UTF-16 but does not write it.
        let order = if encoding == encoding_rs::UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        bytes.extend(text.encode_utf16().flat_map(order));
    }
    bytes
}

/// One case in the author's text, which says what is missing, and in the latest, which says what to ask.
struct Versions<'a> {
    original: Case<'a>,
    current: Option<Case<'a>>,
}

/// A case that its answer may change.
struct Question<'a> {
    case: Case<'a>,
    request: Request<'a>,
    id: String,
    /// Whether the case can be judged as it stands.
    has_expectation: bool,
}

struct Filler<'a> {
    project: &'a Project,
    tested: &'a ImplementationUnderTest,
    usage: FieldUsage,
    options: Options,
}

impl Filler<'_> {
    /// Takes cases through one round.
    fn advance(&self, cases: &[Versions<'_>], progress: &mut [Progress], faults: &mut Vec<CaseError>) {
        let mut open = Vec::new();
        let mut positions = 0..;
        parallel::each_in_order(
            cases,
            |case| self.question(case),
            |question| match (positions.next(), question) {
                (Some(position), Ok(Some(question))) => open.push((position, question)),
                (_, Err(found)) => faults.extend(found),
                _ => {}
            },
        );

        let is_new = |(position, question): &&(usize, Question<'_>)| {
            progress[*position].asked.as_ref().is_none_or(|(id, _)| *id != question.id)
        };
        let new: Vec<_> = open.iter().filter(is_new).collect();
        let requests: Vec<_> = new.iter().map(|(_, question)| question.request.clone()).collect();
        for ((position, question), answer) in new.into_iter().zip(ask::all(self.tested, &requests)) {
            progress[*position].asked = Some((question.id.clone(), answer));
        }

        let mut outcomes = Vec::new();
        let settle = |(position, question): &(usize, Question<'_>)| {
            (*position, self.settle(cases[*position].original, question, &progress[*position]))
        };
        parallel::each_in_order(&open, settle, |outcome| outcomes.push(outcome));
        progress.iter_mut().for_each(|case| case.has_changed = false);
        for (position, (writes, fault)) in outcomes {
            faults.extend(fault.map(|message| CaseError::of_case(cases[position].original, message)));
            if let Some(writes) = writes {
                progress[position].has_changed = writes != progress[position].writes;
                progress[position].writes = writes;
            }
        }
    }

    fn draft<'a>(&self, original: Case<'a>) -> Option<Draft<'a, '_>> {
        let (place, scope) = original.place()?;
        scope.checked_fields().ok()?;
        Some(Draft { scope, section: place.section, usage: &self.usage, options: self.options })
    }

    /// What to ask for a case, if there is reason to.
    fn question<'a>(&self, case: &Versions<'a>) -> Result<Option<Question<'a>>, Vec<CaseError>> {
        let &Versions { original, current } = case;
        let fault =
            |message: &str| CaseError::of_case(original, format!("once the file is filled, {message}"));
        let case = current.ok_or_else(|| vec![fault("this case is no longer in it")])?;
        let resolved = match case.resolve() {
            Ok(resolved) => resolved,
            Err(NoRequest::Disabled(_)) => return Ok(None),
            // Positions in the latest text would mean nothing to the author.
            Err(NoRequest::Broken(faults)) => {
                return Err(match original.resolve() {
                    Err(NoRequest::Broken(own)) => {
                        own.into_iter().map(|own| CaseError::new(original, own)).collect()
                    }
                    _ => faults.iter().map(|new| fault(&new.message)).collect(),
                });
            }
        };
        let request = resolved.request;
        let expectation = resolved.expectation.ok();
        // An erratum is tied to the vector as it is written.
        let has_erratum =
            || expectation.as_ref().is_some_and(|e| self.project.errata.get(&request, e).is_some());
        let is_open = expectation.is_none() || self.draft(original).is_some_and(|draft| draft.is_open());
        let is_asked = is_open && !has_erratum();
        Ok(is_asked.then(|| Question {
            case,
            id: request.id(),
            request,
            has_expectation: expectation.is_some(),
        }))
    }

    /// The writes that a case's answer calls for, and what is wrong if this round proves to be the last.
    fn settle(
        &self,
        original: Case<'_>,
        question: &Question<'_>,
        progress: &Progress,
    ) -> (Option<Writes>, Option<String>) {
        let (Some((_, answer)), Some(draft)) = (&progress.asked, self.draft(original)) else {
            return (None, None);
        };
        let output = match &answer.outcome {
            Outcome::Output(text) => judge::checked(text).map_err(|cause| format!("bad output: {cause}")),
            Outcome::Unsupported(_) | Outcome::NotOffered(_)
                if question.has_expectation && progress.writes.is_empty() =>
            {
                return (None, None);
            }
            Outcome::Unsupported(why) | Outcome::NotOffered(why) => {
                Err(format!("{why}; choose another with `--impl` or `--impl-cmd`"))
            }
            Outcome::Error(why) | Outcome::Crash(why) | Outcome::NotAsked(why) => Err(why.clone()),
        };
        let output = match output {
            Ok(output) => output,
            Err(why) => return (None, Some(format!("no answer: {why}"))),
        };
        let verdict =
            match question.has_expectation.then(|| run::prepare(self.project, self.tested, question.case)) {
                Some(Ok((request, judge))) => Some(judge.decide(&request, answer)),
                _ => None,
            };
        let differences = verdict.as_ref().map_or(&[][..], |verdict| &verdict.differences);
        // The answer may be one of the others that the case accepts, and is then no guide to the first.
        let has_choice = || {
            original.resolve().is_ok_and(|resolved| {
                resolved.expectation.is_ok_and(|expectation| !expectation.alternatives.is_empty())
            })
        };
        let is_left = !draft.section.also_accept.is_empty()
            && (differences.is_empty() || !self.options.replace)
            && has_choice();
        let writes = if is_left {
            progress.writes.clone()
        } else {
            draft.writes(output, differences, &progress.writes)
        };
        let must_pass = self.options.replace || !writes.is_empty();
        let fault = match (verdict.as_ref().map(|verdict| verdict.status), differences.first()) {
            (None, _) if draft.expects_whole_case() => Some(
                "`fill` cannot write where the layout says `expected = \".\"`; list the expected fields there"
                    .to_owned(),
            ),
            (None, _) => Some("the answer holds none of the values that the layout expects".to_owned()),
            (Some(Status::Fail), Some(first)) if must_pass => {
                let advice =
                    if self.options.replace { "" } else { "; `--replace` corrects what is already written" };
                let actual = first.actual.as_ref().map_or("absent", |value| value.get());
                let actual = excerpt(actual);
                Some(match first.pointer.as_str() {
                    "" => format!("the case would fail, as the answer is {actual}{advice}"),
                    pointer => format!("the case would fail, as `{pointer}` is {actual} in the answer{advice}"),
                })
            }
            _ => None,
        };
        (Some(writes), fault)
    }
}
