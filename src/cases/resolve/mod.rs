//! From a case as written to its request and expectation.

mod assemble;
mod edit;
mod scope;

use std::borrow::Cow;

use self::assemble::Assembler;
#[cfg(any(feature = "cli", test))]
pub(crate) use self::scope::Found;
pub(crate) use self::scope::Scope;
use crate::{
    cases::layout::{Claims, Field, Section, Source, Step},
    json::{self, Kind, Problem, Raw, Tree},
    model::{Comparison, Expectation, Request},
};

/// A case with its references followed and its edits made.
#[derive(Debug)]
pub(crate) struct Resolved<'a> {
    pub request: Request<'a>,
    /// The request's input, in slices that can be traced to the file.
    pub input: Tree<'a>,
    /// What the output must be. A case that expects nothing can be asked, but not judged.
    pub expectation: Result<Expectation<'a>, Problem<'a>>,
    /// Edits that change nothing.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only `lint` reports them"))]
    pub idle_edits: Vec<Problem<'a>>,
}

/// Why a case has no request.
#[derive(Debug)]
pub(crate) enum Unresolved<'a> {
    /// The file disables it, for this reason.
    Disabled(String),
    /// At least one problem.
    Broken(Vec<Problem<'a>>),
}

impl<'a> From<Problem<'a>> for Unresolved<'a> {
    fn from(problem: Problem<'a>) -> Self {
        Self::Broken(vec![problem])
    }
}

/// Resolves the case in `scope`. `claims` are the layout's claims on it.
pub(crate) fn resolve<'a>(
    scope: &Scope<'a>,
    section: &'a Section,
    claims: &Claims,
    operation: &'a str,
) -> Result<Resolved<'a>, Unresolved<'a>> {
    check(scope, section, claims)?;

    // Nothing reads commentary, but a reference in it must lead somewhere all the same.
    let is_reference = |step: &Step| matches!(step, Step::Reference(_));
    for selector in section.commentary.iter().filter(|selector| selector.steps.iter().any(is_reference)) {
        scope.select(selector, &mut |_, _| Ok(()))?;
    }

    tags(scope, section)?;

    let mut assembler = Assembler::new(scope);
    let (mut input, has_input) = assembler.assemble(&section.input)?;
    if !has_input && section.input.iter().any(|field| field.target.is_empty()) {
        return Err(Problem::new(
            scope.case,
            format!("the case has no input; add {}", names(&section.input)),
        )
        .into());
    }
    let mut idle_edits = Vec::new();
    for edit in &section.edits {
        edit::apply(edit, &mut input, &mut assembler, &mut idle_edits)?;
    }

    let comparison = comparison(scope, section)?;
    let (value, has_expectation) = assembler.assemble(&section.expected)?;
    let is_empty = |value: &Tree<'_>| match value {
        Tree::Text(text) => comparison.is_subset() && text.is_empty_object(),
        tree => tree.is_vacant(),
    };
    let mut alternatives = assembler.other_tied_results(&section.expected)?;
    let (tied, has_empty_result) = (alternatives.len(), alternatives.iter().any(is_empty));
    for fields in &section.also_accept {
        let (alternative, applies) = assembler.assemble(fields)?;
        alternatives.extend(Some(alternative).filter(|alternative| applies && !is_empty(alternative)));
    }
    let expectation = if has_expectation && !is_empty(&value) && !has_empty_result {
        Ok(Expectation { value, alternatives, tied, comparison })
    } else {
        let wanted = names(&section.expected);
        let has_constant = section.expected.iter().any(|field| matches!(field.source, Source::Constant(_)));
        let advice = if has_constant {
            "; if the layout's constant is all that it expects, give that `suffices = true`"
        } else {
            ""
        };
        Err(Problem::new(
            scope.case,
            format!("empty expectation: write {wanted}, or have `vecrun fill` do it{advice}"),
        ))
    };
    Ok(Resolved {
        request: Request { operation: operation.into(), input: input.compact() },
        input,
        expectation,
        idle_edits,
    })
}

/// Refuses a case that is disabled, is not well formed, or holds something that `claims` do not cover.
pub(crate) fn check<'a>(scope: &Scope<'a>, section: &Section, claims: &Claims) -> Result<(), Unresolved<'a>> {
    // Before any check: a file may disable a case just because it is not well formed.
    if let Some(reason) = disabled(scope, section)? {
        return Err(Unresolved::Disabled(reason));
    }
    let fields = scope.checked_fields()?;
    if !scope.case.is_container() && !claims.whole {
        return Err(Claims::not_a_container(scope.case).into());
    }
    let mut unclaimed = Vec::new();
    claims.check(fields.iter().copied(), &mut unclaimed);
    if !unclaimed.is_empty() {
        return Err(Unresolved::Broken(unclaimed));
    }
    Ok(())
}

/// How the case is compared, which is known even if it expects nothing yet.
pub(crate) fn comparison<'a>(
    scope: &Scope<'a>,
    section: &'a Section,
) -> Result<Cow<'a, Comparison>, Problem<'a>> {
    let own = section.comparison_from.as_ref().map(|selector| scope.value(selector)).transpose()?.flatten();
    let Some(own) = own else { return Ok(Cow::Borrowed(&section.comparison)) };
    serde_json::from_str(own.text())
        .map(Cow::Owned)
        .map_err(|error| Problem::new(own, format!("not a comparison: {}", json::without_position(&error))))
}

/// The case's tags. One that cannot be read is reported when the case is resolved.
pub(crate) fn tags<'a>(scope: &Scope<'a>, section: &'a Section) -> Result<Vec<String>, Problem<'a>> {
    let mut tags = Vec::new();
    for field in &section.tags {
        let (value, _) = Assembler::new(scope).assemble(std::slice::from_ref(field))?;
        push_leaves(Raw::trusted(&value.compact()), &mut tags);
    }
    Ok(tags)
}

fn push_leaves(value: Raw<'_>, leaves: &mut Vec<String>) {
    match value.kind() {
        Kind::Array | Kind::Object => value.children().for_each(|child| push_leaves(child.value, leaves)),
        Kind::Null => {}
        _ => leaves.push(value.label().into_owned()),
    }
}

fn disabled<'a>(scope: &Scope<'a>, section: &Section) -> Result<Option<String>, Problem<'a>> {
    let Some(flag) = section.skip.as_ref().map(|skip| scope.value(skip)).transpose()?.flatten() else {
        return Ok(None);
    };
    match flag.kind() {
        Kind::Boolean => Ok((flag == Raw::TRUE).then(|| "disabled in the vector file".to_owned())),
        // A reason that reads as "not disabled" is a boolean in quotes, as spreadsheets write them.
        Kind::String
            if matches!(flag.label().trim().to_lowercase().as_str(), "false" | "no" | "off" | "0") =>
        {
            Ok(None)
        }
        Kind::String if !flag.label().trim().is_empty() => {
            Ok(Some(format!("disabled in the vector file: {}", flag.label())))
        }
        _ => Err(Problem::new(flag, "this must be `true`, `false` or the reason for skipping the case")),
    }
}

/// The names that fields have in the file, for a message.
fn names(fields: &[Field]) -> String {
    let names = fields.iter().filter_map(|field| field.selector()?.steps.iter().rev().find_map(Step::name));
    names.map(|name| format!("`{name}`")).collect::<Vec<_>>().join(" or ")
}
