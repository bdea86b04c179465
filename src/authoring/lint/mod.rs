//! Faults in vector files that show without asking any implementation.

mod conflict;

use std::collections::HashSet;

use serde::Serialize;

use super::{CaseFault, nearest, unread::InputSchemas};
use crate::{
    json::{Raw, Tree},
    judge,
    layout::OperationName,
    parallel,
    plan::{Entry, NoRequest},
    problem::Problem,
    project::Project,
    resolve::Resolved,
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
    pub fault: CaseFault,
}

/// Every fault in `entries`, once each, in file order.
pub(crate) fn lint(project: &Project, entries: &[Entry<'_>]) -> Vec<Finding> {
    let mut findings = misspelt_operations(project, entries);
    let schemas = InputSchemas::new(project);
    let mut questions = Vec::with_capacity(entries.len());
    parallel::each_in_order(
        entries,
        |entry| (*entry, inspect(project, &schemas, *entry)),
        |(entry, (found, question))| {
            findings.extend(found);
            questions.extend(question.map(|question| (question, entry)));
        },
    );
    findings
        .extend(conflict::find(questions).into_iter().map(|fault| Finding { rule: Rule::Conflict, fault }));

    fn identity(Finding { fault, .. }: &Finding) -> (&str, usize, usize, &str) {
        (&fault.location.path, fault.location.line, fault.location.column, &fault.message)
    }
    // Cases that share a value all meet its fault.
    findings.sort_by(|a, b| identity(a).cmp(&identity(b)));
    findings.dedup_by(|a, b| identity(a) == identity(b));
    findings
}

/// The faults of one case, and what it asks if that is to be held against other cases.
fn inspect(
    project: &Project,
    schemas: &InputSchemas<'_>,
    entry: Entry<'_>,
) -> (Vec<Finding>, Option<conflict::Question>) {
    let finding = |rule, fault| Finding { rule, fault: CaseFault::new(entry, fault) };
    let Resolved { request, input, expectation, idle_edits } = match entry.resolve() {
        Ok(resolved) => resolved,
        Err(NoRequest::Disabled(_)) => return (Vec::new(), None),
        Err(NoRequest::Broken(faults)) => {
            return (faults.into_iter().map(|fault| finding(Rule::Malformed, fault)).collect(), None);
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
        let unread = schemas.unread_members(&request.operation, &input);
        problems.extend(unread.into_iter().map(|problem| (Rule::UnreadMember, problem)));
    }
    if let Some(operation) = project.reference.get(&request.operation).filter(|_| is_checkable)
        && let Err(invalid) = operation.check_input(&request.input)
    {
        let cause = invalid.to_string();
        let message = format!("the input does not suit `{}`: {cause}; correct the input", request.operation);
        problems.push((Rule::InputType, Problem::new(culprit(input, &cause), message)));
    }
    (problems.into_iter().map(|(rule, problem)| finding(rule, entry.fault(&problem))).collect(), question)
}

/// The innermost value of the file on the path, such as `steps[2].event`, that `cause` starts with.
fn culprit<'a>(mut input: Tree<'a>, cause: &str) -> Raw<'a> {
    let path = cause.split_once(": ").map_or("", |(path, _)| path);
    let mut tokens = path.split(['.', '[', ']']).filter(|token| !token.is_empty());
    // A value from outside the file stands for the case.
    let mut innermost = Raw::TRUE;
    let mut next = Some(&mut input);
    while let Some(tree) = next {
        if let Tree::Text(value) = tree {
            innermost = *value;
        }
        next = tokens.next().and_then(|token| tree.child(token));
    }
    innermost
}

/// An operation that the reference lacks may be an adapter's, so only a near miss is a fault.
fn misspelt_operations(project: &Project, entries: &[Entry<'_>]) -> Vec<Finding> {
    let declared =
        project.config.implementations.values().flat_map(|config| config.operations.iter().flatten());
    let known: HashSet<_> = project.reference.names().chain(declared.map(String::as_str)).collect();
    let mut seen = HashSet::new();
    let finding = |entry: &Entry<'_>, operation: &str| {
        let nearest = nearest(operation, known.iter().copied(), (operation.len() / 8).min(2))?;
        let message = format!(
            "unknown operation `{operation}`; did you mean `{nearest}`? If it is an adapter's own, list it in that \
             implementation's `operations`"
        );
        let fault = entry.fault(&Problem::new(where_named(*entry).unwrap_or(Raw::TRUE), message));
        Some(Finding { rule: Rule::MisspeltOperation, fault: CaseFault::new(*entry, fault) })
    };
    let unknown = entries.iter().filter_map(|entry| {
        let operation = entry.operation().filter(|operation| !known.contains(operation))?;
        seen.insert((&entry.file.label, operation)).then_some((entry, operation))
    });
    unknown.filter_map(|(entry, operation)| finding(entry, operation)).collect()
}

/// The string of the file that names a case's operation.
fn where_named(entry: Entry<'_>) -> Option<Raw<'_>> {
    let (vector, scope) = entry.vector()?;
    match &vector.section.operation {
        OperationName::From(selector) => scope.value(selector).ok()?,
        OperationName::Fixed(_) => None,
    }
}
