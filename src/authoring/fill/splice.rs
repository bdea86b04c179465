//! Changes to a file's text that leave every other byte as it was.

use std::{borrow::Cow, ops::Range};

use indexmap::IndexMap;

use super::style::{Style, indentation, is_flat_list, is_spread};
use crate::json::{self, Child, Kind, Raw, Span, Tree};

/// A member's name or an item's position. It decides whether a new container is an object or an array.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Token {
    pub text: String,
    pub is_position: bool,
}

/// A value to write, or with none to remove, at a path from an array or object of the file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Splice {
    pub parent: Span,
    /// One token for a child that exists; more where containers must be made on the way.
    pub path: Vec<Token>,
    pub value: Option<String>,
}

type Patch = (Range<usize>, String);

/// A part of the document's text, with the splices made, which must all lie in it. Of several for one
/// place, the first holds.
pub(super) fn apply<'s>(
    style: &Style<'_>,
    part: Range<usize>,
    splices: impl Iterator<Item = &'s Splice>,
) -> String {
    let document = style.document;
    let mut by_parent = IndexMap::<_, Vec<_>>::new();
    splices.for_each(|splice| by_parent.entry(splice.parent).or_default().push(splice));
    let mut patches = Vec::new();
    for (parent, splices) in by_parent {
        patch_container(style, document.value(parent), &splices, &mut patches);
    }
    patches.sort_by_key(|(range, _)| range.start);
    let added: usize = patches.iter().map(|(_, replacement)| replacement.len()).sum();
    let (text, mut out, mut copied) =
        (document.text(), String::with_capacity(part.len() + added), part.start);
    for (range, replacement) in patches {
        // What lies inside a value that was replaced is gone with it.
        if range.start >= copied {
            out.extend([&text[copied..range.start], &replacement]);
            copied = range.end;
        }
    }
    out + &text[copied..part.end]
}

fn patch_container<'a>(style: &Style<'a>, parent: Raw<'a>, splices: &[&Splice], patches: &mut Vec<Patch>) {
    let document = style.document;
    let range = |value: Raw<'_>| document.span(value).range();
    let children = document.children(parent);
    let mut by_child = IndexMap::<_, Vec<_>>::new();
    splices.iter().for_each(|splice| by_child.entry(splice.path[0].text.as_str()).or_default().push(*splice));
    let model = model(&children);
    let render = |value: &str, neighbour: Child<'a>, like: Option<Raw<'_>>| {
        let indent = match like {
            Some(like) => is_spread(like).then(|| indentation(document, neighbour.start())),
            None => style.separator_after(neighbour).1,
        };
        style.render(Raw::trusted(value), indent)
    };

    let mut last_kept = None;
    let mut own = Vec::new();
    for (position, child) in children.iter().enumerate() {
        match by_child.swap_remove(child.key.token().as_ref()).map(|splices| &splices[0].value) {
            Some(None) => {
                // The comma that goes is the one before the child, unless nothing stays before it.
                let (start, end) = (range(child.start()).start, range(child.value).end);
                let next = children.get(position + 1).map_or(end, |next| range(next.start()).start);
                let gone = if last_kept.is_some() {
                    range(children[position - 1].value).end..end
                } else {
                    start..next
                };
                own.push((gone, String::new()));
                continue;
            }
            Some(Some(value)) => {
                let like = Some(child.value).filter(|old| old.has_children()).or(model);
                own.push((range(child.value), render(value, *child, like)));
            }
            None => {}
        }
        last_kept = Some(*child);
    }

    let order = splices.iter().map(|splice| splice.path[0].text.as_str());
    let mut added: Vec<_> =
        order.filter_map(|name| Some((name, new_value(&by_child.swap_remove(name)?)?))).collect();
    let is_array = parent.kind() == Kind::Array;
    if is_array {
        // An item can only follow the last.
        added.sort_by_key(|(position, _)| position.parse::<usize>().ok());
        let in_line =
            added.iter().zip(children.len()..).take_while(|((at, _), next)| at.parse() == Ok(*next));
        added.truncate(in_line.count());
    }
    let name = |name: &str| if is_array { String::new() } else { json::quote(name) + style.colon };
    let (Some(_), Some(&last)) = (last_kept, children.last()) else {
        let members: Vec<_> = added.iter().map(|(token, value)| name(token) + value).collect();
        let whole =
            if is_array { format!("[{}]", members.join(",")) } else { format!("{{{}}}", members.join(",")) };
        let indent = Some(indentation(document, parent)).filter(|indent| !indent.is_empty());
        return patches.push((range(parent), style.render(Raw::trusted(&whole), indent)));
    };
    let (separator, _) = style.separator_after(last);
    let addition = added
        .iter()
        .map(|(token, value)| format!("{separator}{}{}", name(token), render(value, last, model)));
    let end = range(last.value).end;
    own.push((end..end, addition.collect()));
    patches.extend(own);
}

/// The sibling that shows whether a new value is to be spread over lines. A list of scalars shows nothing,
/// as files of either style keep those on one line.
fn model<'a>(children: &[Child<'a>]) -> Option<Raw<'a>> {
    children.iter().rev().map(|child| child.value).find(|value| value.has_children() && !is_flat_list(*value))
}

/// The new child that splices with the same first token make together.
fn new_value(splices: &[&Splice]) -> Option<String> {
    let mut tree = Tree::default();
    for splice in splices {
        let Some(value) = &splice.value else { continue };
        let place = splice.path[1..].iter().try_fold(&mut tree, |tree, token| {
            if token.is_position && tree.is_vacant() {
                *tree = Tree::Array(Vec::new());
            }
            tree.child_or_new(Cow::from(&token.text))
        });
        if let Some(place) = place.filter(|place| place.is_vacant()) {
            *place = Tree::Text(Raw::trusted(value));
        }
    }
    (!tree.is_vacant()).then(|| tree.compact())
}
