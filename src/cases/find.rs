//! Finds and names the cases of one file, without looking into them.

use std::{borrow::Cow, collections::HashSet, sync::Arc};

use indexmap::IndexSet;

use super::{Content, Extent, Place, Slot, layout::values_at, names, recognise::holds};
use crate::{
    base::limits,
    cases::{
        layout::{Claims, Field, Layout, OperationName, Section, Selector, Step},
        resolve::Scope,
    },
    json::{Child, Document, Key, Kind, Problem, Raw, Span},
    model::Choice,
};

/// A member with which any file may name its schema for editors.
const SCHEMA_MEMBER: &str = "$schema";

/// The cases in file order, with one more for each fault outside them.
pub(super) fn find<'p>(
    label: &str,
    document: &Document,
    layout: &'p Layout,
) -> Result<Vec<Slot<'p>>, String> {
    let mut finder = Finder { label, document, layout, keys: Vec::new(), cases: Vec::new() };
    if let Some(problem) = refusal(document, layout) {
        finder.broken(problem);
        return Ok(finder.cases);
    }
    finder.visit(document.root(), &layout.claims, &Arc::from([]), false);
    if finder.cases.len() > limits::CASES {
        return Err(format!("more than the limit of {} cases; split the file", limits::CASES));
    }
    for value in unchecked_expectations(document, layout, &finder.cases) {
        let message = "nothing checks this expectation, as there are no cases for it";
        finder.broken(Problem::new(document.value(value), message));
    }
    if finder.cases.is_empty() {
        finder.broken(Problem::new(
            document.root(),
            format!("the file has no cases (layout `{}`)", layout.name),
        ));
    }
    names::make_unique(&mut finder.cases, document);
    Ok(finder.cases)
}

/// The first reason that the layout has to refuse the file.
fn refusal<'d>(document: &'d Document, layout: &'d Layout) -> Option<Problem<'d>> {
    layout.refusals.iter().find_map(|refusal| {
        let mut values = refusal.at.iter().flat_map(|steps| values_at(document, document.root(), steps));
        let value = values.find(|value| holds(*value, refusal.equals.as_deref()))?;
        let advice =
            "leave the file out with `exclude` in runner.toml or `--exclude`, or add a layout for it";
        Some(Problem::new(value, format!("{}; {advice}", refusal.reason)))
    })
}

struct Finder<'d, 'p> {
    label: &'d str,
    document: &'d Document,
    layout: &'p Layout,
    /// The way from the root to the value being visited.
    keys: Vec<Key<'d>>,
    cases: Vec<Slot<'p>>,
}

impl<'d, 'p> Finder<'d, 'p> {
    fn visit(&mut self, value: Raw<'d>, claims: &'p Claims, ancestors: &Arc<[Span]>, within_case: bool) {
        let mut is_taken = claims.sections.is_empty();
        for section in claims.sections.iter().map(|position| &self.layout.sections[*position]) {
            is_taken |= self.add(section, claims, value, ancestors) && section.has.is_empty();
        }
        if !is_taken {
            self.broken(Problem::new(value, "no section takes this case, as it meets the `when` of none"));
        }
        // A case checks all that is in it when it runs.
        let within_case = within_case || !claims.sections.is_empty();
        if !claims.cases_below {
            if !within_case {
                self.check_shared(value, claims);
            }
        } else if value.is_container() {
            self.visit_children(value, claims, ancestors, within_case);
        } else if !(value.kind() == Kind::String
            && self.layout.sections.iter().any(|section| section.comments))
        {
            self.broken(Claims::not_a_container(value));
        }
    }

    fn visit_children(&mut self, parent: Raw<'d>, claims: &'p Claims, above: &[Span], within_case: bool) {
        let ancestors = above.iter().copied().chain([self.document.span(parent)]).collect();
        let mut names = HashSet::new();
        for child in self.document.each_child(parent) {
            if self.cases.len() > limits::CASES {
                return;
            }
            self.keys.push(child.key);
            match (child.key, claims.on(child)) {
                (Key::Name(name), _) if !names.insert(name.label()) => {
                    self.broken(Problem::duplicate_key(name))
                }
                (Key::Name(name), _)
                    if above.is_empty()
                        && name.label() == SCHEMA_MEMBER
                        && child.value.kind() == Kind::String
                        && !claims.names(SCHEMA_MEMBER) => {}
                (_, Some(claims)) => self.visit(child.value, claims, &ancestors, within_case),
                _ if within_case
                    || claims.whole
                    || (above.is_empty() && child.key.token() == SCHEMA_MEMBER) => {}
                _ => self.broken(claims.unclaimed(child, "section")),
            }
            self.keys.pop();
        }
    }

    /// Checks a value that is no part of any case.
    fn check_shared(&mut self, value: Raw<'d>, claims: &Claims) {
        let mut problems = Vec::from_iter(self.document.check(value).err());
        if value.is_container() {
            claims.check(value.children(), &mut problems);
        } else if !claims.whole {
            problems.push(Claims::not_a_container(value));
        }
        problems.into_iter().for_each(|problem| self.broken(problem));
    }

    /// Whether the section applies to the value.
    fn add(
        &mut self,
        section: &'p Section,
        claims: &'p Claims,
        case: Raw<'d>,
        ancestors: &Arc<[Span]>,
    ) -> bool {
        let scope = Scope::new(self.document, ancestors, case);
        if section.comments && is_comment(section, case) {
            return true;
        }
        let holds = |(selector, wanted): &(Selector, Choice)| {
            scope.value(selector).is_ok_and(|value| value.is_some_and(|value| wanted.admits(value)))
        };
        if !scope.has(&section.has) || !section.when.iter().all(holds) {
            return false;
        }
        let claims = section.own_claims.as_ref().unwrap_or(claims);
        let name = self.name(section, &scope);
        let content = match self.operation(section, &scope, ancestors) {
            Ok(operation) => {
                let (ancestors, span) = (Arc::clone(ancestors), self.document.span(case));
                Content::InFile(Place { section, claims, operation, ancestors, span })
            }
            Err(problem) => Content::broken(self.document.error(&problem), Extent::Case),
        };
        self.cases.push(Slot::new(name, content));
        true
    }

    /// Most cases have the operation of the one before, and many take it from the same place.
    fn operation<'s>(
        &self,
        section: &'s Section,
        scope: &Scope<'s>,
        ancestors: &Arc<[Span]>,
    ) -> Result<Arc<str>, Problem<'s>> {
        let Some(Slot { content: Content::InFile(before), .. }) = self.cases.last() else {
            return operation(section, scope).map(Arc::from);
        };
        let is_own = matches!(section.operation, OperationName::From(Selector { up: 0, .. }));
        if !is_own && before.section.position == section.position && Arc::ptr_eq(&before.ancestors, ancestors)
        {
            return Ok(Arc::clone(&before.operation));
        }
        let own = operation(section, scope)?;
        Ok(if *before.operation == *own { Arc::clone(&before.operation) } else { own.into() })
    }

    fn name(&self, section: &Section, scope: &Scope<'_>) -> String {
        let given = section.name.iter().map(|selector| {
            let value = scope.value(selector).ok().flatten();
            value
                .filter(|value| !value.is_container())
                .map(Raw::label)
                .filter(|label| !label.trim().is_empty())
        });
        let mut parts: Vec<_> = given.flatten().collect();
        if parts.len() < section.name.len().max(1) {
            let wildcards = section.cases.iter().zip(&self.keys).filter(|(step, _)| **step == Step::Each);
            let mut keys = wildcards.map(|(_, key)| key.token());
            if parts.is_empty() { parts.extend(keys) } else { parts.extend(keys.next_back()) }
        }
        names::join(
            self.label,
            std::iter::once(section.title.as_str()).chain(parts.iter().map(AsRef::as_ref)),
        )
    }

    fn broken(&mut self, problem: Problem<'_>) {
        let tokens: Vec<_> = self.keys.iter().map(|key| key.token()).collect();
        // The leading slash keeps these apart from the names of cases.
        let pointer = if tokens.is_empty() { String::new() } else { format!("/{}", tokens.join("/")) };
        let name = names::join(self.label, std::iter::once(pointer.as_str()));
        let extent = match (tokens.is_empty(), problem.is_unclaimed) {
            (true, _) => Extent::File,
            (false, true) => Extent::Unclaimed,
            (false, false) => Extent::Section,
        };
        self.cases.push(Slot::new(name, Content::broken(self.document.error(&problem), extent)));
    }
}

/// The expected values that cases would share, where the file has no such cases.
fn unchecked_expectations(document: &Document, layout: &Layout, cases: &[Slot<'_>]) -> Vec<Span> {
    fn selectors(section: &Section) -> impl Iterator<Item = &Selector> {
        section.expected.iter().filter_map(Field::selector)
    }
    let spans = |start, steps: &[Step]| {
        values_at(document, start, steps).map(|value| document.span(value)).collect::<Vec<_>>()
    };
    let mut unchecked = IndexSet::new();
    for section in layout.sections.iter().filter(|section| section.has.is_empty()) {
        let shared = selectors(section).filter(|selector| selector.up > 0);
        unchecked
            .extend(shared.flat_map(|selector| spans(document.root(), &selector.absolute(&section.cases))));
    }
    let mut seen = HashSet::new();
    for case in cases {
        let (Content::InFile(place), false) = (&case.content, unchecked.is_empty()) else { continue };
        let scope = Scope::new(document, &place.ancestors, document.value(place.span));
        for selector in selectors(place.section) {
            let origin = scope.origin(selector);
            if seen.insert((document.span(origin), &selector.steps)) {
                for span in spans(origin, &selector.steps) {
                    unchecked.swap_remove(&span);
                }
            }
        }
    }
    unchecked.into_iter().collect()
}

fn operation<'a>(section: &'a Section, scope: &Scope<'a>) -> Result<Cow<'a, str>, Problem<'a>> {
    match &section.operation {
        OperationName::Fixed(name) => Ok(name.into()),
        OperationName::From(selector) => {
            let value = scope.value(selector)?;
            let short = value.filter(|value| value.text().len() <= limits::NAME_CHARS);
            short.and_then(Raw::string).filter(|name| !name.is_empty()).ok_or_else(|| {
                let field = selector.steps.last().and_then(Step::name).unwrap_or_default();
                Problem::new(
                    value.unwrap_or(scope.case),
                    format!(
                        "`{field}` must name the operation, in a string of less than {} bytes",
                        limits::NAME_CHARS
                    ),
                )
            })
        }
    }
}

/// A string, an array of one string, or an object with nothing but commentary.
fn is_comment(section: &Section, case: Raw<'_>) -> bool {
    let is_commentary = |child: Child<'_>| {
        // A case that is named by its input, and has nothing else, lacks its expectation.
        let is_input = |name: &&Selector| section.input.iter().any(|field| field.selector() == Some(name));
        let labels = section.description.iter().chain(&section.name).filter(|label| !is_input(label));
        let mut remarks = section.commentary.iter().chain(labels);
        remarks.any(|remark| remark.up == 0 && remark.steps == [Step::Name(child.key.token().into_owned())])
    };
    match case.kind() {
        Kind::String => true,
        Kind::Array => case.children().map(|item| item.value.kind()).eq([Kind::String]),
        Kind::Object => case.children().next().is_some() && case.children().all(is_commentary),
        _ => false,
    }
}
