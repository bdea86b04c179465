//! Writes the expectations that a vector file lacks.
//!
//! What one case expects may be input to another, or to itself, so this goes in rounds. Each asks the
//! questions of the latest text, and splices the answers into the author's own, until nothing changes.

mod content;
mod rounds;
mod slots;
mod splice;
mod style;
mod wanted;

pub(crate) use self::content::Content;
use self::wanted::{Draft, FieldUsage, Writes};
use super::CaseError;
use crate::{
    base::text::excerpt,
    cases::{Case, NoRequest, VectorFile, resolve},
    json::Raw,
    judge::{Signatures, compare},
    model::{Answer, Outcome, Request, Status},
    run::{self, ImplementationUnderTest, Project, ask},
};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Options {
    /// Correct the expectations that differ from the answer.
    pub replace: bool,
    /// Add even what subset comparison lets a case leave out.
    pub complete: bool,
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

impl Progress {
    fn splices(&self) -> impl Iterator<Item = &splice::Splice> {
        self.writes.values().flatten()
    }
}

/// Fills `file` into `content`, and returns how many cases got new values. Each of those passes with them.
/// If there are none, `content` stays empty.
pub(crate) fn fill(
    project: &Project,
    tested: &ImplementationUnderTest,
    file: &VectorFile<'_>,
    options: Options,
    content: &mut Content,
) -> Result<usize, Vec<CaseError>> {
    let cases: Vec<_> = file.cases().collect();
    Filler { project, tested, usage: FieldUsage::of(&cases), options }.fill(file, &cases, content)
}

/// Writes `file` as it is, if it is one that could have been filled.
pub(crate) fn copy(file: &VectorFile<'_>, content: &mut Content) -> Result<(), &'static str> {
    let json = file.document.as_ref().map(|document| document.text().to_owned());
    file.text_for(json.unwrap_or_default()).map(|text| content.push(&text))
}

/// With one of these, the answer is to another question than the author meant.
fn unread_members(project: &Project, case: Case<'_>) -> Vec<CaseError> {
    let Ok(resolved) = case.resolve() else { return Vec::new() };
    let problems = project.input_schemas.unread_members(case, &resolved.input);
    problems.iter().map(|problem| CaseError::new(case, case.error_at(problem))).collect()
}

/// Where `output` differs from what the author wrote, if rules make that another matter than equality.
fn wrong_places(original: Case<'_>, output: Raw<'_>) -> Option<Vec<String>> {
    let resolved = original.resolve().ok()?;
    let expectation = resolved.expectation.ok().filter(|expected| !expected.comparison.rules.is_empty())?;
    let differences = compare::answer(&resolved.request, &expectation, output, &[], Signatures::Fixed);
    Some(differences.into_iter().map(|difference| difference.pointer).collect())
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
        for (position, case) in cases.iter().enumerate() {
            match self.question(case) {
                Ok(question) => open.extend(question.map(|question| (position, question))),
                Err(found) => faults.extend(found),
            }
        }

        let is_new = |(position, question): &&(usize, Question<'_>)| {
            progress[*position].asked.as_ref().is_none_or(|(id, _)| *id != question.id)
        };
        let new: Vec<_> = open.iter().filter(is_new).collect();
        let requests: Vec<_> = new.iter().map(|(_, question)| question.request.clone()).collect();
        for ((position, question), answer) in new.into_iter().zip(ask::all(self.tested, &requests)) {
            progress[*position].asked = Some((question.id.clone(), answer));
        }

        progress.iter_mut().for_each(|case| case.has_changed = false);
        for (position, question) in open {
            let (writes, fault) = self.settle(cases[position].original, &question, &progress[position]);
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
        let is_subset = resolve::comparison(&scope, place.section).ok()?.is_subset();
        Some(Draft {
            scope,
            section: place.section,
            usage: &self.usage,
            options: self.options,
            is_subset,
            wrong: None,
        })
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
        let (Some((_, answer)), Some(mut draft)) = (&progress.asked, self.draft(original)) else {
            return (None, None);
        };
        let output = match &answer.outcome {
            Outcome::Output(text) => Raw::checked(text).map_err(|cause| format!("bad output: {cause}")),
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
        if self.options.replace && !differences.is_empty() {
            draft.wrong = wrong_places(original, output);
        }
        let is_left = (!draft.section.also_accept.is_empty()
            || draft.section.expected.iter().any(|field| field.tied))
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
