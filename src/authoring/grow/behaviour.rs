//! What a variation shows of an implementation, in terms that are the same for all that show it.

use std::{cmp::Ordering, collections::BTreeSet};

use crate::{
    authoring::vary::{
        Operation, Parent, Reading,
        change::{self, Change, pattern},
    },
    json::{Kind, Raw},
};

/// The sorts of behaviour, the most telling first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Sort {
    /// A kind of answer.
    Answer,
    /// Two neighbouring numbers or lengths with different answers.
    Boundary,
    /// A way to change a member that changes the answer.
    Change,
    /// Which of two faults is reported.
    Order,
    /// A way to change a member that leaves the answer as it is.
    Tolerance,
    /// A sequence of tokens that is accepted or refused, a character at the end of a range, or a free-form value.
    Syntax,
}

/// What a change or two do to the answer, in words.
pub(super) struct Effect {
    pub sort: Sort,
    pub topic: String,
    pub way: String,
    pub result: String,
}

/// How a change differs from others at the same place.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Manner {
    /// A member is dropped or added, or a list has the same items. It tells even if the answer stays.
    Shape(&'static str),
    /// A number leaves a range of the machine's. Whether it is refused is a matter of boundaries.
    Width(&'static str),
    Other(&'static str),
}

/// None if boundaries or smaller changes say it better.
pub(super) fn of_changes(
    operation: &Operation,
    parent: &Parent,
    changes: &[Change],
    (reading, output): (Reading, &str),
) -> Option<Effect> {
    let last = changes.last().filter(|_| changes.len() <= 2)?;
    let manners: Vec<_> = changes
        .iter()
        .map(|change| manner(operation, Raw::trusted(&parent.input), change))
        .collect::<Option<_>>()?;
    let (sort, result) =
        match (&manners[..], reading.hash == parent.reading.hash, reading.kind == parent.reading.kind) {
            ([one, other], ..) if one != other => return None,
            // Past an earlier fault nothing matters, so only the fullest kind of answer shows tolerance.
            ([Manner::Shape(_)], true, _) if reading.kind == operation.fullest_kind => {
                (Sort::Tolerance, "changes nothing".to_owned())
            }
            (_, false, true) => {
                (Sort::Change, format!("changes {}", changed_members(&parent.output, output)))
            }
            ([Manner::Shape(_) | Manner::Other(_)], _, false) => {
                (Sort::Change, format!("gives {}", operation.answers.describe(reading.kind)))
            }
            _ => return None,
        };
    let (Manner::Shape(words) | Manner::Width(words) | Manner::Other(words)) = manners[0];
    let places: Vec<_> = changes.iter().map(|change| place(&change.pointer)).collect();
    let way = format!("{} {words}", places.join(" and "));
    // A member's default or a list's order is a topic of its own, and need not wait for the many ways to spoil a value.
    let topic = if matches!(manners[..], [Manner::Shape(_)]) { way.clone() } else { place(&last.pointer) };
    Some(Effect { sort, topic, way, result })
}

/// A pointer in words, with an item standing for its list.
pub(super) fn place(pointer: &str) -> String {
    let place = pattern(pointer);
    let place = place.trim_end_matches("/*");
    if place.is_empty() { "the input" } else { place }.to_owned()
}

fn manner(operation: &Operation, parent: Raw<'_>, change: &Change) -> Option<Manner> {
    let field = operation.form.field(&change.pointer);
    let (old, new) = match (parent.at(&change.pointer), change.value.as_deref().map(Raw::trusted)) {
        _ if field.is_free || operation.text(&field).1 => return None,
        (_, None) => return Some(Manner::Shape("dropped")),
        (None, _) => return Some(Manner::Shape("added")),
        (Some(old), Some(new)) => (old, new),
    };
    Some(Manner::Other(match new.kind() {
        _ if old.kind() != new.kind() => "of another type",
        _ if field.name.ends_with("/*") => "with other items",
        Kind::Boolean if new == Raw::TRUE => "set",
        Kind::Boolean => "cleared",
        Kind::Number => {
            return number_manner(old.text().parse().ok()?, new.text().parse().ok()?).map(Manner::Width);
        }
        Kind::String => text_manner(old.text(), new.text()),
        Kind::Array => return Some(list_manner(old, new)),
        Kind::Object | Kind::Null => return None,
    }))
}

fn number_manner(old: f64, new: f64) -> Option<&'static str> {
    match (old, new) {
        (..256.0, 256.0..) => Some("past one byte"),
        (..65536.0, 65536.0..) => Some("past two bytes"),
        (..0.0, 0.0..) | (0.0.., ..0.0) => Some("with the other sign"),
        _ => None,
    }
}

/// The texts are in quotes.
fn text_manner(old: &str, new: &str) -> &'static str {
    let shared = old.bytes().zip(new.bytes()).take_while(|(old, new)| old == new).count();
    match new.len().cmp(&old.len()) {
        Ordering::Less if shared + 1 == new.len() && shared > 1 => "cut short",
        Ordering::Greater if shared + 1 == old.len() => "extended",
        Ordering::Less => "shorter",
        Ordering::Greater => "longer",
        Ordering::Equal if shared * 2 < old.len() => "changed early",
        Ordering::Equal if new < old => "changed late, downwards",
        Ordering::Equal => "changed late, upwards",
    }
}

fn list_manner(old: Raw<'_>, new: Raw<'_>) -> Manner {
    let [old, new] = [old, new].map(|list| list.children().map(|item| item.value.text()).collect::<Vec<_>>());
    let [old_set, new_set] = [&old, &new].map(|items| items.iter().collect::<BTreeSet<_>>());
    match (old_set == new_set, new.len() == old.len()) {
        (true, true) => Manner::Shape("reordered"),
        (true, false) => Manner::Shape("with an item repeated"),
        _ if new_set.is_subset(&old_set) => Manner::Other("with fewer items"),
        _ => Manner::Other("with other items"),
    }
}

/// The members in which two outputs differ.
fn changed_members(old: &str, new: &str) -> String {
    let changes = change::between(Raw::trusted(old), Raw::trusted(new));
    let member = |change: &Change| pattern(&change.pointer).split('/').take(2).collect::<Vec<_>>().join("/");
    let members: BTreeSet<_> = changes.iter().map(member).collect();
    let members = members.into_iter().collect::<Vec<_>>().join(", ");
    if members.is_empty() { "the answer".to_owned() } else { members }
}
