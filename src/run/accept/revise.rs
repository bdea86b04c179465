//! What has to change in the entries that are already there.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{Seen, group};
use crate::{
    judge::{
        Shortfall,
        known_failures::{Match, Pin, Standing},
    },
    run::ImplementationUnderTest,
};

/// What becomes of one entry. Its reason and comments always stay.
pub(super) enum Change {
    Remove,
    /// Its case has another name.
    Rename(String),
    /// Its case falls short in another way.
    Restate {
        name: String,
        expect: Shortfall,
        fields: Vec<String>,
        pin: Pin,
    },
    /// Some of its vectors no longer belong in it.
    DropPins(HashSet<Pin>),
    /// A group that covers too much now covers just these, each with its label.
    Narrow(Vec<String>),
}

#[derive(Default)]
pub(super) struct Revision<'s> {
    /// By the entry's position among the implementation's.
    pub changes: BTreeMap<usize, Change>,
    /// The cases that need an entry.
    pub new: Vec<&'s Seen>,
    pub complaints: Vec<String>,
}

impl Revision<'_> {
    /// How many entries change, and how many go.
    pub fn counts(&self) -> (usize, usize) {
        let removed = self.changes.values().filter(|change| matches!(change, Change::Remove)).count();
        (self.changes.len() - removed, removed)
    }
}

/// The cases that one entry covers.
#[derive(Default)]
struct Covered<'s> {
    fitting: Vec<(&'s Seen, Option<Pin>)>,
    stale: Vec<(&'s Seen, Option<Pin>)>,
    unused: Vec<Option<Pin>>,
}

/// `is_whole` says that every case was seen, without which a group cannot be narrowed.
pub(super) fn revise<'s>(
    tested: &ImplementationUnderTest,
    seen: &'s [Seen],
    unused: &HashSet<Match>,
    only_prunes: bool,
    is_whole: bool,
) -> Revision<'s> {
    let mut revision = Revision::default();
    let mut by_entry = BTreeMap::<usize, Covered<'_>>::new();
    for case in seen {
        match &case.observation.standing {
            Standing::Unlisted => revision.new.push(case),
            Standing::Expected(found) => {
                by_entry.entry(found.entry).or_default().fitting.push((case, found.pin))
            }
            Standing::Stale(found, _) => {
                by_entry.entry(found.entry).or_default().stale.push((case, found.pin))
            }
        }
    }
    unused.iter().for_each(|found| by_entry.entry(found.entry).or_default().unused.push(found.pin));
    // Equal vectors share a pin, and only the first entry with it is met.
    let mut passing = HashMap::new();
    for (case, pin) in by_entry.values().flat_map(|covered| &covered.stale) {
        passing.extend(pin.map(|pin| (pin, *case)));
    }
    for (position, listed) in tested.known_failures.entries.iter().enumerate() {
        for pin in listed.entry.pins.iter().flatten() {
            let twin = passing.get(pin).filter(|case| !matches!(&case.observation.standing, Standing::Stale(found, _) if found.entry == position));
            if twin.is_some_and(|case| !only_prunes || case.observation.verdict.shortfall.is_none()) {
                by_entry.entry(position).or_default().unused.push(Some(*pin));
            }
        }
    }

    for (position, Covered { fitting, mut stale, unused }) in by_entry {
        let entry = &tested.known_failures.entries[position].entry;
        let falls_short = |case: &Seen| case.observation.verdict.shortfall.is_some();
        // Pruning keeps the reason of a case that still fails, if in another way.
        stale.retain(|(case, _)| !(only_prunes && falls_short(case)));
        let restated = stale.iter().find_map(|(case, _)| {
            let (expect, pin) = case.observation.verdict.shortfall.zip(case.observation.pin)?;
            Some(Change::Restate { name: case.name.clone(), expect, fields: group::fields(case), pin })
        });
        let gone: HashSet<_> = stale.iter().map(|(_, pin)| *pin).chain(unused).collect();
        let change = match (&entry.case, &entry.pins) {
            (Some(name), pins) if gone.is_empty() => {
                let has_moved =
                    pins.is_some() && !only_prunes && fitting.iter().all(|(case, _)| case.name != *name);
                fitting.first().filter(|_| has_moved).map(|(case, _)| Change::Rename(case.name.clone()))
            }
            _ if gone.is_empty() => None,
            (Some(_), pins)
                if restated.is_some()
                    && fitting.is_empty()
                    && pins.as_ref().is_none_or(|pins| pins.len() == 1) =>
            {
                revision.changes.extend(restated.map(|change| (position, change)));
                continue;
            }
            (_, Some(pins)) if pins.iter().any(|pin| !gone.contains(&Some(*pin))) => {
                Some(Change::DropPins(gone.into_iter().flatten().collect()))
            }
            (None, None) if !stale.is_empty() && !is_whole => {
                revision.complaints.push(format!("the entry for {} is stale, and only a whole run without errors shows what it should cover", entry.title()));
                continue;
            }
            (None, None) if !fitting.is_empty() => Some(Change::Narrow(
                fitting.iter().filter_map(|(case, _)| group::labelled_pin(case)).collect(),
            )),
            (Some(_), None) if !fitting.is_empty() => continue,
            _ => Some(Change::Remove),
        };
        revision.changes.extend(change.map(|change| (position, change)));
        revision.new.extend(stale.iter().map(|(case, _)| *case).filter(|case| falls_short(case)));
    }
    revision.new.retain(|case| !only_prunes && case.observation.pin.is_some());
    revision
}
