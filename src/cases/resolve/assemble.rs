//! Putting an input or expectation together from a section's fields.

use super::scope::{Found, Resolution, Scope};
use crate::{
    base::{limits, text::counted},
    cases::layout::{Field, Selector, Source, Step},
    json::{Key, Kind, Problem, Raw, Tree},
};

/// Copies values for one case, within the limit on its size.
pub(super) struct Assembler<'a, 's> {
    pub scope: &'s Scope<'a>,
    bytes: usize,
    /// Which result the tied fields are to give, and how many they list.
    tied_position: usize,
    tied_count: Option<usize>,
}

impl<'a, 's> Assembler<'a, 's> {
    pub fn new(scope: &'s Scope<'a>) -> Self {
        Self { scope, bytes: 0, tied_position: 0, tied_count: None }
    }

    /// The value that `fields` make, and whether it is more than constants.
    pub fn assemble(&mut self, fields: &'a [Field]) -> Resolution<'a, (Tree<'a>, bool)> {
        let scope = self.scope;
        let mut tree = Tree::default();
        let mut says_something = false;
        for field in fields.iter().filter(|field| scope.has(&field.has)) {
            let mut write = |keys: &[Key<'a>], found: Found<'a, '_>| {
                let value = match found {
                    // Files with fixed columns fill the unused ones so.
                    Found::Value(value) if field.present && matches!(value.text(), "null" | "false") => {
                        return Ok(());
                    }
                    Found::Value(value) => {
                        says_something |= !matches!(field.source, Source::Constant(_));
                        self.convert(field, value)?
                    }
                    // Its shape is kept even where a step has none of the fields.
                    Found::Container(Kind::Array, items) => Tree::Array(vec![Tree::default(); items.len()]),
                    Found::Container(_, members) => Tree::Object(
                        members.iter().map(|member| (member.key.token(), Tree::default())).collect(),
                    ),
                };
                let place = place(&mut tree, &field.target, keys).ok_or_else(|| {
                    Problem::new(scope.case, "the layout writes a field into a value that cannot hold it")
                })?;
                if place.is_vacant() || matches!(found, Found::Value(_)) {
                    *place = value;
                }
                Ok(())
            };
            match &field.source {
                Source::Selected(selector) => scope.select(selector, &mut write)?,
                Source::Constant(text) | Source::Implied(text) => {
                    write(&[], Found::Value(Raw::trusted(text)))?
                }
                Source::Key(up) => write(&[], Found::Value(scope.key(*up)?))?,
            }
        }
        Ok((tree, says_something))
    }

    /// What `fields` make with each tied result after the first, which has been assembled.
    pub fn other_tied_results(&mut self, fields: &'a [Field]) -> Resolution<'a, Vec<Tree<'a>>> {
        let count = self.tied_count.unwrap_or_default();
        let result = |position| {
            self.tied_position = position;
            Ok(self.assemble(fields)?.0)
        };
        (1..count).map(result).collect()
    }

    /// The item of a tied field's list that is being assembled.
    fn tied_item(&mut self, list: Raw<'a>) -> Resolution<'a, Raw<'a>> {
        if self.tied_position == 0 {
            let count = if list.kind() == Kind::Array { list.children().count() } else { 0 };
            let others = *self.tied_count.get_or_insert(count);
            if count != others && count > 0 {
                let message =
                    format!("this lists {}, but is tied to a list of {others}", counted(count, "result"));
                return Err(Problem::new(list, message));
            }
        }
        let item = self.scope.document.child(list, &self.tied_position.to_string())?;
        item.filter(|_| list.kind() == Kind::Array)
            .ok_or_else(|| Problem::new(list, "this must be a list of at least one acceptable result"))
    }

    /// The value of a selector without `*`, ready to be copied.
    pub fn take(&mut self, selector: Option<&Selector>) -> Resolution<'a, Option<Raw<'a>>> {
        let Some(selector) = selector else { return Ok(None) };
        self.scope.value(selector)?.map(|value| self.admit(value)).transpose()
    }

    fn convert(&mut self, field: &'a Field, mut value: Raw<'a>) -> Resolution<'a, Tree<'a>> {
        if let Some(lookup) = &field.lookup {
            value = self.scope.look_up(lookup, value)?;
        }
        if field.tied {
            value = self.tied_item(value)?;
        }
        value = self.admit(value)?;
        if !field.map.is_empty()
            && let Some(constant) = value.string().and_then(|word| field.map.get(word.as_ref()))
        {
            value = Raw::trusted(constant);
        }
        if field.present {
            return Ok(Tree::Text(Raw::TRUE));
        }
        if field.any_of && value.kind() == Kind::Array {
            return Ok(Tree::AnyOf(value));
        }
        let mut tree = Tree::Text(value);
        for path in &field.withheld {
            withhold(&mut tree, path);
        }
        Ok(tree)
    }

    /// Counts a value against the limit, and checks one from outside the case as the case was checked.
    fn admit(&mut self, value: Raw<'a>) -> Resolution<'a, Raw<'a>> {
        self.bytes += value.text().len();
        if self.bytes > limits::CASE_BYTES {
            let limit = limits::mebibytes(limits::CASE_BYTES);
            return Err(Problem::new(
                self.scope.case,
                format!("the case grows past the limit of {limit} once resolved"),
            ));
        }
        if !self.scope.document.is_inside(value, self.scope.case) {
            self.scope.document.check(value)?;
        }
        Ok(value)
    }
}

/// The place at `target`, with `keys` for its `*`s, as far as they go.
fn place<'a, 't>(
    mut tree: &'t mut Tree<'a>,
    target: &'a [Step],
    keys: &[Key<'a>],
) -> Option<&'t mut Tree<'a>> {
    let mut keys = keys.iter();
    for step in target {
        let Some(token) = step.name().map(Into::into).or_else(|| keys.next().map(|key| key.token())) else {
            break;
        };
        tree = tree.child_or_new(token)?;
    }
    Some(tree)
}

fn withhold(tree: &mut Tree<'_>, path: &[Step]) {
    match path {
        [] => {}
        [Step::Each] => *tree = Tree::default(),
        [Step::Each, rest @ ..] => tree.children().into_iter().for_each(|child| withhold(child, rest)),
        [Step::Name(name) | Step::Reference(name), rest @ ..] => match tree.open() {
            // Dropping an item would move those after it.
            Tree::Object(members) if rest.is_empty() => drop(members.shift_remove(name.as_str())),
            tree => match tree.child(name) {
                Some(item) if rest.is_empty() => *item = Tree::Text(Raw::trusted("null")),
                Some(child) => withhold(child, rest),
                None => {}
            },
        },
    }
}
