//! Pairs the items of two lists off, whatever their order.
//!
//! Under a tolerance an item may suit several others, so taking the first that suits would fail right
//! answers. Sorting pairs most items at once, and a search for augmenting paths settles the rest.

use std::{
    borrow::Cow,
    collections::{HashMap, VecDeque},
};

use super::{
    accepts,
    scalars::{self, Reading},
};
use crate::{
    json::{Key, Kind, Raw, Tree},
    model::{Comparison, Place, RuleKind, Token},
};

/// Why the items of `actual` are not those `expected`, of which `container` is made, if they are not.
pub(super) fn mismatch(
    comparison: &Comparison,
    place: &Place<'_>,
    container: &Tree<'_>,
    expected: &[Cow<'_, Tree<'_>>],
    actual: Raw<'_>,
) -> Option<String> {
    let actual: Vec<_> = actual.children().map(|item| item.value).collect();
    let place_of = |position| place.below(container, Token::Position(position));
    let texts: Option<Vec<_>> =
        expected.iter().map(|item| if let Tree::Text(text) = **item { Some(text) } else { None }).collect();
    // Items that the layout builds may be subsets or hold choices, so any may suit any.
    let outline = |position, value| match texts {
        Some(_) => Outline::of(comparison, &place_of(position), value),
        None => Outline::default(),
    };

    let mut groups = HashMap::<_, [Vec<_>; 2]>::new();
    let outlines = (0..expected.len())
        .map(|position| (0, position, texts.as_ref().map(|texts| outline(position, texts[position]))))
        .chain(
            actual.iter().enumerate().map(|(position, item)| (1, position, Some(outline(position, *item)))),
        );
    for (side, position, outline) in outlines {
        let Outline { shape, numbers } = outline.unwrap_or_default();
        groups.entry(shape).or_default()[side].push((numbers, position));
    }

    let suits = |wanted: usize, given: usize| {
        accepts(comparison, &place_of(wanted), &expected[wanted], actual[given])
    };
    let mut is_paired = vec![false; actual.len()];
    let unpaired = groups.into_values().filter_map(|group| {
        let [wanted, given] = group.map(|mut side| {
            side.sort_by(|a, b| a.partial_cmp(b).expect("the numbers are finite"));
            side.into_iter().map(|(_, position)| position).collect::<Vec<_>>()
        });
        match pair_off(wanted.len(), given.len(), |left, right| suits(wanted[left], given[right])) {
            Ok(partners) => {
                given.iter().zip(partners).for_each(|(given, partner)| is_paired[*given] = partner.is_some());
                None
            }
            Err(left) => Some(wanted[left]),
        }
    });
    if let Some(position) = unpaired.min() {
        return Some(format!("expected item {position} is missing"));
    }
    is_paired
        .iter()
        .position(|is_paired| !is_paired)
        .map(|position| format!("actual item {position} is extra"))
}

/// Each right item's partner, once every left item has one; or a left item for which there is none.
fn pair_off(
    left: usize,
    right: usize,
    suits: impl Fn(usize, usize) -> bool,
) -> Result<Vec<Option<usize>>, usize> {
    let mut partners: Vec<_> = (0..right).map(|at| (at < left && suits(at, at)).then_some(at)).collect();
    let waiting: Vec<_> = (0..left).filter(|at| partners.get(*at).is_none_or(Option::is_none)).collect();
    for start in waiting {
        // For each right item that is reached: the left item that wants it, and the right one that it has.
        let mut wanted_by = vec![None; right];
        let mut queue = VecDeque::from([(start, None)]);
        let (free, mut taken): (Vec<_>, Vec<_>) = (0..right).partition(|at| partners[*at].is_none());
        let free = loop {
            let (item, held) = queue.pop_front().ok_or(start)?;
            if let Some(&at) = free.iter().find(|at| suits(item, **at)) {
                wanted_by[at] = Some((item, held));
                break at;
            }
            for at in taken.extract_if(.., |at| suits(item, *at)) {
                wanted_by[at] = Some((item, held));
                queue.extend(partners[at].map(|partner| (partner, Some(at))));
            }
        };
        let mut next = Some(free);
        while let Some((at, (item, held))) = next.and_then(|at| Some((at, wanted_by[at]?))) {
            partners[at] = Some(item);
            next = held;
        }
    }
    Ok(partners)
}

/// What values that are alike have in common. It only says which items are worth comparing.
#[derive(Default)]
struct Outline {
    /// The value in a normal form, without the numbers that have a tolerance.
    shape: String,
    numbers: Vec<f64>,
}

impl Outline {
    fn of(comparison: &Comparison, place: &Place<'_>, value: Raw<'_>) -> Self {
        let rules: Vec<_> = comparison.rules_at(place).collect();
        let has = |kind| rules.iter().any(|rule| rule.kind == kind);
        let text = value.string().filter(|_| has(RuleKind::JsonText));
        let value = text.as_deref().and_then(scalars::json_in).unwrap_or(value);
        if !value.is_container() {
            return match scalars::read(&rules, value) {
                Some(Reading::Near(number, _)) => Self { shape: String::new(), numbers: vec![number] },
                Some(Reading::Normal(shape)) => Self { shape, numbers: Vec::new() },
                None => Self { shape: value.canonical(), numbers: Vec::new() },
            };
        }
        let container = Tree::Text(value);
        let part = |key: Key<'_>, child| {
            let name = if let Key::Name(name) = key { name.label() } else { "".into() };
            let token = if let Key::Position(position) = key {
                Token::Position(position)
            } else {
                Token::Name(&name)
            };
            let Self { shape, numbers } = Self::of(comparison, &place.below(&container, token), child);
            (format!("{name}:{shape}"), numbers)
        };
        let mut parts: Vec<_> = value.children().map(|child| part(child.key, child.value)).collect();
        if value.kind() == Kind::Object || has(RuleKind::AnyOrder) {
            parts.sort_by(|a, b| a.partial_cmp(b).expect("the numbers are finite"));
        }
        let (shapes, numbers): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
        Self { shape: format!("({})", shapes.join(",")), numbers: numbers.concat() }
    }
}

#[cfg(test)]
mod tests {
    use super::pair_off;

    /// Whether some order of the right items suits the left ones.
    fn by_trial(suits: &[Vec<bool>], taken: u32) -> bool {
        suits.split_first().is_none_or(|(row, rest)| {
            (0..row.len()).any(|at| row[at] && taken & 1 << at == 0 && by_trial(rest, taken | 1 << at))
        })
    }

    #[test]
    fn items_are_paired_off_whenever_they_can_be() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let (left, right) = (random.usize(0..7), random.usize(0..7));
            let suits: Vec<Vec<_>> =
                (0..left).map(|_| (0..right).map(|_| random.u8(0..5) < 2).collect()).collect();
            let partners = pair_off(left, right, |left, right| suits[left][right]);
            assert_eq!(partners.is_ok(), by_trial(&suits, 0), "{suits:?}");
            let Ok(partners) = partners else { continue };
            assert!((0..right).all(|at| partners[at].is_none_or(|item| suits[item][at])));
            assert!(
                (0..left).all(|item| partners.iter().filter(|partner| **partner == Some(item)).count() == 1)
            );
        }
    }
}
