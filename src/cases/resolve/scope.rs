//! What a case can see of its file: its own fields, the values around it, and references.

use std::cell::OnceCell;

use crate::{
    base::text::{did_you_mean, excerpt},
    cases::layout::{Lookup, REFERENCE_SUFFIX, Selector, Step},
    json::{Child, Document, Key, Kind, Problem, Raw, Span},
};

pub(crate) type Resolution<'a, T> = Result<T, Problem<'a>>;

/// What a selector comes to. Each has the keys at which its `*`s stood.
pub(crate) enum Found<'a, 'k> {
    Value(Raw<'a>),
    /// An array or object that a `*` is about to go through, with its children.
    Container(Kind, &'k [Child<'a>]),
}

pub(crate) struct Scope<'a> {
    pub document: &'a Document,
    pub case: Raw<'a>,
    /// The values from the root down to the one that holds the case.
    ancestors: &'a [Span],
    fields: OnceCell<Vec<Child<'a>>>,
}

impl<'a> Scope<'a> {
    pub fn new(document: &'a Document, ancestors: &'a [Span], case: Raw<'a>) -> Self {
        Self { document, case, ancestors, fields: OnceCell::new() }
    }

    /// Checks the case and returns its own fields. From then on, selectors use them instead of scanning it.
    pub fn checked_fields(&self) -> Resolution<'a, &[Child<'a>]> {
        self.document.check(self.case)?;
        Ok(self.fields.get_or_init(|| self.document.scan(self.case).collect()))
    }

    /// The value of a selector without `*`.
    pub fn value(&self, selector: &Selector) -> Resolution<'a, Option<Raw<'a>>> {
        self.descend(self.origin(selector), &selector.steps)
    }

    /// Whether each selector finds a value. A broken reference counts, so that it comes to be reported.
    pub fn has(&self, selectors: &[Selector]) -> bool {
        selectors.iter().all(|selector| !matches!(self.value(selector), Ok(None)))
    }

    /// Calls `visit` with all that a selector finds, in file order.
    pub fn select(
        &self,
        selector: &Selector,
        visit: &mut impl FnMut(&[Key<'a>], Found<'a, '_>) -> Resolution<'a, ()>,
    ) -> Resolution<'a, ()> {
        self.walk(self.origin(selector), &selector.steps, &mut Vec::new(), visit)
    }

    /// The member name of the case, or of the value `up` levels above it.
    pub fn key(&self, up: usize) -> Resolution<'a, Raw<'a>> {
        let level = |up| self.origin(&Selector { up, steps: Vec::new() });
        let name = self.document.name_of(level(up), level(up + 1));
        name.ok_or_else(|| {
            Problem::new(level(up), "the layout takes this value's key, but it is in an array")
        })
    }

    /// A look-up's table, if the file has it, and the way from an entry to its value.
    pub fn table<'l>(&self, lookup: &'l Lookup) -> Resolution<'a, (Option<Raw<'a>>, &'l [Step])> {
        let (to_table, to_value) = split_at_wildcard(&lookup.values.steps);
        Ok((self.descend(self.origin(&lookup.values), to_table)?, to_value.unwrap_or_default()))
    }

    /// The value that `key` picks.
    pub fn look_up(&self, lookup: &Lookup, key: Raw<'a>) -> Resolution<'a, Raw<'a>> {
        let (table, to_value) = self.table(lookup)?;
        let entry = match (table, &lookup.by, key.kind()) {
            (Some(table), Some(by), Kind::String | Kind::Number) => {
                self.document.labelled(table, by, &key.label())?
            }
            (Some(table), None, kind)
                if matches!(
                    (table.kind(), kind),
                    (Kind::Array, Kind::Number) | (Kind::Object, Kind::String)
                ) =>
            {
                self.document.child(table, &key.label())?
            }
            _ => None,
        };
        let value = entry.map(|entry| self.descend(entry, to_value)).transpose()?.flatten();
        value.ok_or_else(|| {
            let (to_table, _) = split_at_wildcard(&lookup.values.steps);
            let table = to_table.last().and_then(Step::name).unwrap_or("the file");
            Problem::new(
                key,
                format!("dangling reference: {} picks nothing in `{table}`", excerpt(key.text())),
            )
        })
    }

    /// The value from which a selector starts.
    pub fn origin(&self, selector: &Selector) -> Raw<'a> {
        self.ancestors
            .get(self.ancestors.len() - selector.up)
            .map_or(self.case, |span| self.document.value(*span))
    }

    fn walk(
        &self,
        start: Raw<'a>,
        steps: &[Step],
        keys: &mut Vec<Key<'a>>,
        visit: &mut impl FnMut(&[Key<'a>], Found<'a, '_>) -> Resolution<'a, ()>,
    ) -> Resolution<'a, ()> {
        let (plain, after_wildcard) = split_at_wildcard(steps);
        let Some(value) = self.descend(start, plain)? else { return Ok(()) };
        let Some(rest) = after_wildcard else { return visit(keys, Found::Value(value)) };
        if !value.is_container() {
            return Err(crate::cases::layout::Claims::not_a_container(value));
        }
        let children = self.document.children(value);
        visit(keys, Found::Container(value.kind(), &children))?;
        for child in children {
            keys.push(child.key);
            self.walk(child.value, rest, keys, visit)?;
            keys.pop();
        }
        Ok(())
    }

    /// The value that steps without `*` lead to.
    pub fn descend(&self, mut value: Raw<'a>, steps: &[Step]) -> Resolution<'a, Option<Raw<'a>>> {
        for step in steps {
            let name = step.name().unwrap_or_default();
            let mut next = self.child(value, name)?;
            if matches!(step, Step::Reference(_))
                && let Some(pointer) = self.child(value, &format!("{name}{REFERENCE_SUFFIX}"))?
            {
                if next.is_some() {
                    return Err(Problem::new(
                        pointer,
                        format!("`{name}` stands beside `{name}_ref`; keep one of the two"),
                    ));
                }
                next = Some(self.follow(pointer)?);
            }
            let Some(next) = next else { return Ok(None) };
            value = next;
        }
        Ok(Some(value))
    }

    fn child(&self, parent: Raw<'a>, token: &str) -> Resolution<'a, Option<Raw<'a>>> {
        // A case is checked for duplicate keys as a whole, before it runs.
        if !self.document.is_same(parent, self.case) {
            self.document.child(parent, token)
        } else if let Some(fields) = self.fields.get() {
            Ok(fields.iter().find(|field| field.key.is(token)).map(|field| field.value))
        } else {
            Ok(self.document.scan(parent).find(|field| field.key.is(token)).map(|field| field.value))
        }
    }

    /// The value that a reference points at.
    fn follow(&self, reference: Raw<'a>) -> Resolution<'a, Raw<'a>> {
        let text = reference.string().unwrap_or_default();
        let problem = |message: String| Problem::new(reference, message);
        let Some(pointer) = jsonptr::Pointer::parse(&text).ok().filter(|pointer| !pointer.is_root()) else {
            let written = excerpt(reference.text());
            return Err(problem(format!(
                "{written} is not a JSON Pointer into this file, such as \"/section/0/object\""
            )));
        };
        let chained = || {
            problem(format!(
                "chained reference: `{}` leads to another reference; point at the value itself",
                excerpt(&text)
            ))
        };
        let mut value = self.document.root();
        for token in pointer.tokens() {
            let token = token.decoded();
            value = match self.document.child(value, &token)? {
                Some(child) => child,
                None if self.document.child(value, &format!("{token}{REFERENCE_SUFFIX}"))?.is_some() => {
                    return Err(chained());
                }
                None => {
                    let names: Vec<_> = match value.kind() {
                        Kind::Object => self
                            .document
                            .children(value)
                            .iter()
                            .take(100)
                            .map(|child| child.key.token())
                            .collect(),
                        _ => Vec::new(),
                    };
                    let advice = did_you_mean(&token, names.iter().map(AsRef::as_ref));
                    let (text, token) = (excerpt(&text), excerpt(&token));
                    return Err(problem(format!("dangling reference: `{text}` finds no `{token}`{advice}")));
                }
            };
        }
        if text.ends_with(REFERENCE_SUFFIX) && value.text().starts_with("\"/") {
            Err(chained())
        } else {
            Ok(value)
        }
    }
}

/// The steps before the first `*`, and those after it if there is one.
fn split_at_wildcard(steps: &[Step]) -> (&[Step], Option<&[Step]>) {
    match steps.iter().position(|step| *step == Step::Each) {
        Some(position) => (&steps[..position], Some(&steps[position + 1..])),
        None => (steps, None),
    }
}
