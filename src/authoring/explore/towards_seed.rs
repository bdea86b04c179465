//! Smaller forms of a set of changes, which are nearer to the seed.

use crate::{
    authoring::vary::change::{Change, list},
    json::{Kind, Raw, Tree},
};

/// Children of one value that are tried without.
const MOST_CHILDREN: usize = 32;

/// What to try in place of `changes`, the smallest first. Each has fewer changes, or one that is nearer
/// to the seed, so shrinking ends.
pub(super) fn smaller(seed: Raw<'_>, changes: &[Change]) -> Vec<Vec<Change>> {
    let mut forms = Vec::new();
    if changes.len() > 1 {
        let (front, back) = changes.split_at(changes.len() / 2);
        forms.extend(changes.iter().take(MOST_CHILDREN).map(|change| vec![change.clone()]));
        forms.extend([front.to_vec(), back.to_vec()]);
        forms.extend(
            (0..changes.len().min(MOST_CHILDREN)).map(|at| [&changes[..at], &changes[at + 1..]].concat()),
        );
    }
    // Values are not worth refining while most of the changes may yet go.
    for (at, change) in changes.iter().enumerate().filter(|_| changes.len() <= 4) {
        let Some(value) = &change.value else { continue };
        for nearer in nearer(seed.at(&change.pointer), Raw::trusted(value)) {
            let mut form = changes.to_vec();
            form[at].value = Some(nearer.into());
            forms.push(form);
        }
    }
    forms
}

/// Values between the seed's and `value`.
fn nearer(original: Option<Raw<'_>>, value: Raw<'_>) -> Vec<String> {
    let integer = |value: Raw<'_>| value.text().parse::<i64>().ok().map(i128::from);
    if let Some((from, to)) = original.and_then(integer).zip(integer(value)) {
        let steps =
            std::iter::successors(Some((to - from) / 2), |step| Some(step / 2)).take_while(|step| *step != 0);
        let values = std::iter::once(from + (to - from).signum()).chain(steps.map(|step| to - step));
        return values.filter(|between| *between != to).map(|between| between.to_string()).collect();
    }
    let items = |list: Raw<'_>| list.children().map(|item| item.value.text().to_owned()).collect::<Vec<_>>();
    let old = original.filter(|original| original.kind() == Kind::Array).map(items).unwrap_or_default();
    let children = value.children().take(MOST_CHILDREN);
    let foreign = children.filter(|child| !old.iter().any(|item| item == child.value.text()));
    let without = foreign.map(|child| {
        let mut tree = Tree::Text(value);
        tree.remove(&child.key.token());
        tree.compact()
    });
    let mut values: Vec<_> = without.collect();
    // A list that only lost items gets them back one by one.
    let new = items(value);
    if value.kind() == Kind::Array
        && old.len() <= MOST_CHILDREN
        && new.iter().eq(old.iter().filter(|item| new.contains(item)))
    {
        let restored = |lost: &String| {
            list(old.iter().filter(|item| *item == lost || new.contains(item)).map(String::as_str))
        };
        values.extend(old.iter().filter(|item| !new.contains(item)).map(restored));
    }
    values
}
