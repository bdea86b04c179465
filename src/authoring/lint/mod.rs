//! Faults in vector files that show without asking any implementation.

mod conflict;

use std::collections::HashSet;

use serde::Serialize;

use super::CaseError;
use crate::run::nearest;
use crate::{
    base::parallel,
    cases::{Case, NoRequest, layout::OperationName, resolve::Resolved, unclaimed::Unclaimed},
    json::{Problem, Raw, Tree},
    judge,
    run::Project,
};

/// The kinds of fault.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Rule {
    /// The file or case cannot be read as its layout says.
    Malformed,
    NoExpectation,
    IdleEdit,
    InputType,
    UnreadMember,
    MisspeltOperation,
    Conflict,
}

#[derive(Debug)]
pub(crate) struct Finding {
    pub rule: Rule,
    pub fault: CaseError,
    /// How many cases this stands for. An unclaimed field is one finding, however many have it.
    pub cases: usize,
}

/// Every fault in `cases`, once each, in file order.
pub(crate) fn lint(project: &Project, cases: &[Case<'_>]) -> Vec<Finding> {
    let mut findings = misspelt_operations(project, cases);
    let mut questions = Vec::with_capacity(cases.len());
    let mut unasked = Vec::new();
    parallel::each_in_order(
        cases,
        |case| (*case, inspect(project, *case)),
        |(case, (found, question))| {
            findings.extend(found);
            unasked.extend(Some(case).filter(|_| question.is_none()));
            questions.extend(question.map(|question| (question, case)));
        },
    );
    findings.extend(conflict::find(questions).into_iter().map(|fault| Finding {
        rule: Rule::Conflict,
        fault,
        cases: 1,
    }));
    for Unclaimed { case, error, cases } in Unclaimed::among(&unasked) {
        findings.push(Finding { rule: Rule::Malformed, fault: CaseError::new(case, error), cases });
    }

    fn identity(Finding { fault, .. }: &Finding) -> (&str, usize, usize, &str) {
        (&fault.location.path, fault.location.line, fault.location.column, &fault.message)
    }
    // Cases that share a value all meet its fault.
    findings.sort_by(|a, b| identity(a).cmp(&identity(b)));
    findings.dedup_by(|a, b| identity(a) == identity(b));
    findings
}

/// The faults of one case, and what it asks if that is to be held against other cases.
fn inspect(project: &Project, case: Case<'_>) -> (Vec<Finding>, Option<conflict::Question>) {
    let finding = |rule, fault| Finding { rule, fault: CaseError::new(case, fault), cases: 1 };
    let Resolved { request, input, expectation, idle_edits } = match case.resolve() {
        Ok(resolved) => resolved,
        Err(NoRequest::Disabled(_)) => return (Vec::new(), None),
        Err(NoRequest::Broken(faults)) => {
            let unclaimed: HashSet<_> = case.unclaimed().into_iter().map(|error| error.message).collect();
            let others = faults.into_iter().filter(|fault| !unclaimed.contains(&fault.message));
            return (others.map(|fault| finding(Rule::Malformed, fault)).collect(), None);
        }
    };
    let mut problems: Vec<_> = idle_edits.into_iter().map(|problem| (Rule::IdleEdit, problem)).collect();
    let (mut question, mut is_checkable) = (None, true);
    match expectation {
        Err(problem) => problems.push((Rule::NoExpectation, problem)),
        Ok(expectation) => match project.errata.get(&request, &expectation) {
            Some(erratum) => is_checkable = judge::leaves_something(&expectation, &erratum.unchecked),
            None => question = Some(conflict::Question::of(&request)),
        },
    }
    if is_checkable {
        let unread = project.input_schemas.unread_members(case, &input);
        problems.extend(unread.into_iter().map(|problem| (Rule::UnreadMember, problem)));
    }
    if let Some(operation) = project.reference.get(&request.operation).filter(|_| is_checkable)
        && let Err(invalid) = operation.check_input(&request.input)
    {
        let message =
            format!("the input does not suit `{}`: {invalid}; correct the input", request.operation);
        problems.push((Rule::InputType, Problem::new(culprit(input, &invalid.path), message)));
    }
    (problems.into_iter().map(|(rule, problem)| finding(rule, case.error_at(&problem))).collect(), question)
}

/// The innermost value of the file on `path`.
fn culprit<'a>(mut input: Tree<'a>, path: &[String]) -> Option<Raw<'a>> {
    let mut tokens = path.iter();
    let mut innermost = None;
    let mut next = Some(&mut input);
    while let Some(tree) = next {
        if let Tree::Text(value) = tree {
            innermost = Some(*value);
        }
        next = tokens.next().and_then(|token| tree.child(token));
    }
    innermost
}

/// An operation that the reference lacks may be an adapter's, so only a near miss is a fault.
fn misspelt_operations(project: &Project, cases: &[Case<'_>]) -> Vec<Finding> {
    let known: HashSet<_> = project.reference.names().chain(project.declared_operations()).collect();
    let mut seen = HashSet::new();
    let finding = |case: &Case<'_>, operation: &str| {
        let nearest = nearest(operation, known.iter().copied(), (operation.len() / 8).min(2))?;
        let message = format!(
            "unknown operation `{operation}`; did you mean `{nearest}`? If it is an adapter's own, list it in that \
             implementation's `operations`"
        );
        let fault = case.error_at(&Problem::new(where_named(*case), message));
        Some(Finding { rule: Rule::MisspeltOperation, fault: CaseError::new(*case, fault), cases: 1 })
    };
    let unknown = cases.iter().filter_map(|case| {
        let operation = case.operation().filter(|operation| !known.contains(operation))?;
        seen.insert((&case.file.label, operation)).then_some((case, operation))
    });
    unknown.filter_map(|(case, operation)| finding(case, operation)).collect()
}

/// The string of the file that names a case's operation.
fn where_named(case: Case<'_>) -> Option<Raw<'_>> {
    let (place, scope) = case.place()?;
    match &place.section.operation {
        OperationName::From(selector) => scope.value(selector).ok()?,
        OperationName::Fixed(_) => None,
    }
}
