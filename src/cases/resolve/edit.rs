//! The one way in which a case changes its private copy of a value.

use std::{borrow::Cow, collections::HashSet};

use super::{assemble::Assembler, scope::Resolution};
use crate::{
    base::{limits, text::excerpt},
    cases::layout::Edit,
    json::{Kind, Problem, Raw, Tree},
};

/// Applies `edit` to `input`. What it asks for in vain is added to `idle`: legal, but likely a mistake.
pub(super) fn apply<'a>(
    edit: &'a Edit,
    input: &mut Tree<'a>,
    assembler: &mut Assembler<'a, '_>,
    idle: &mut Vec<Problem<'a>>,
) -> Resolution<'a, ()> {
    let case = assembler.scope.case;
    let mut path: Vec<Cow<'a, str>> = edit.target.iter().map(Cow::from).collect();
    if let Some(original) = &edit.original
        && let Some(unedited) = existing(input, &path).cloned()
    {
        let place = original.iter().try_fold(&mut *input, |tree, name| tree.child_or_new(name.into()));
        *place.ok_or_else(|| {
            Problem::new(case, "the layout keeps the original in a value that cannot hold it")
        })? = unedited;
    }
    let within = assembler.take(edit.path.as_ref())?;
    if let Some(within) = within {
        path.extend(tokens(within, &[Kind::String, Kind::Number], "a list of member names and positions")?);
        if path.len() > limits::NESTING {
            return Err(Problem::new(
                within,
                format!("the path is longer than the limit of {}", limits::NESTING),
            ));
        }
    }
    let missing = |at: Raw<'a>, what: &str| {
        Problem::new(
            within.unwrap_or(at),
            format!("there is no {what} at `{}` to edit", excerpt(&path.join("/"))),
        )
    };

    match assembler.take(edit.remove.as_ref())? {
        Some(flag) if flag == Raw::TRUE => {
            let (last, parent) = path.split_last().ok_or_else(|| missing(flag, "member"))?;
            if !existing(input, parent).ok_or_else(|| missing(flag, "value"))?.remove(last) {
                idle.push(absent(flag, last));
            }
        }
        Some(names) if names.kind() != Kind::Boolean => {
            let unwanted: HashSet<_> =
                tokens(names, &[Kind::String], "a list of member names")?.into_iter().collect();
            let Some(Tree::Object(members)) = existing(input, &path).map(Tree::open) else {
                return Err(missing(names, "object"));
            };
            let strangers = names.children().filter(|name| !members.contains_key(&name.value.label()));
            idle.extend(strangers.map(|name| absent(name.value, &name.value.label())));
            members.retain(|name, _| !unwanted.contains(name));
        }
        _ => {}
    }

    if let Some(value) = assembler.take(edit.value.as_ref())? {
        if is_same(existing(input, &path).as_deref(), value) {
            idle.push(unchanged(value));
        }
        let place = match path.split_last() {
            Some((last, parent)) => {
                existing(input, parent).and_then(|parent| parent.child_or_new(last.clone()))
            }
            None => Some(&mut *input),
        };
        *place.ok_or_else(|| missing(value, "place"))? = Tree::Text(value);
    }

    if let Some(set) = assembler.take(edit.set.as_ref())? {
        if set.kind() != Kind::Object {
            return Err(Problem::new(
                set,
                format!("this must be an object of members to write, not {}", set.kind()),
            ));
        }
        let Some(Tree::Object(members)) = existing(input, &path).map(Tree::open) else {
            return Err(missing(set, "object"));
        };
        if set.children().all(|member| is_same(members.get(&member.key.token()), member.value)) {
            idle.extend(set.children().next().map(|member| unchanged(member.value)));
        }
        members.extend(set.children().map(|member| (member.key.token(), Tree::Text(member.value))));
    }
    Ok(())
}

fn existing<'a, 't>(tree: &'t mut Tree<'a>, path: &[Cow<'_, str>]) -> Option<&'t mut Tree<'a>> {
    path.iter().try_fold(tree, |tree, token| tree.child(token))
}

fn tokens<'a>(list: Raw<'a>, kinds: &[Kind], wanted: &str) -> Resolution<'a, Vec<Cow<'a, str>>> {
    if list.kind() == Kind::Array && list.children().all(|item| kinds.contains(&item.value.kind())) {
        Ok(list.children().map(|item| item.value.label()).collect())
    } else {
        Err(Problem::new(list, format!("this must be {wanted}")))
    }
}

fn absent<'a>(at: Raw<'a>, name: &str) -> Problem<'a> {
    Problem::new(at, format!("`{}` is removed but is not there; correct the name or drop it", excerpt(name)))
}

fn unchanged(value: Raw<'_>) -> Problem<'_> {
    Problem::new(value, "this edit writes the value that is already there; change it or drop it")
}

/// Respelling a number or reordering members is a change, which a vector may be testing.
fn is_same(before: Option<&Tree<'_>>, after: Raw<'_>) -> bool {
    before.is_some_and(|before| before.compact() == after.compact())
}
