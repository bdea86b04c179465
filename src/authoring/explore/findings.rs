//! The disagreements that are kept: one for each cause in each group.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::{
    cause::Cause,
    trial::{Dispute, Group, member},
};
use crate::authoring::{search::Vector, vary::hash};

/// New findings of one group, and groups. More are only counted.
const MOST_FINDINGS: usize = 50;
const MOST_GROUPS: usize = 200;

pub(crate) struct Finding {
    pub vector: Vector,
    pub dispute: Dispute,
    /// Whether those that differ list it among their known failures.
    pub is_accepted: bool,
    /// None for a seed as it is.
    pub(super) cause: Option<Cause>,
}

#[derive(Default)]
pub(crate) struct Findings {
    pub groups: IndexMap<Group, Vec<Finding>>,
    /// Disputed inputs that were not looked into because a limit was reached.
    pub overflow: usize,
    /// How often disputes that a finding may explain came from each kind of edit.
    repeats: HashMap<(Group, u64), usize>,
}

/// An id that is the same whenever this finding is made again, whatever the random seed and the names of
/// the implementations. `identity` is the cause, or the input of a seed.
pub(super) fn id<'t>(group: &'t Group, identity: impl IntoIterator<Item = &'t str>) -> String {
    let symptoms = group.fields.iter().chain(&group.errors).map(String::as_str);
    let parts = [group.operation.as_str()].into_iter().chain(symptoms).chain(identity);
    let sides = hash(0, group.sides.iter().map(|side| *side as u8));
    format!("explore.{:012x}", parts.fold(sides, |id, part| hash(id, part.bytes().chain([0]))) >> 16)
}

impl Findings {
    /// The findings that have not been accepted.
    pub fn new_ones(&self) -> impl Iterator<Item = &Finding> {
        self.groups.values().flatten().filter(|finding| !finding.is_accepted)
    }

    pub(super) fn has_room(&mut self, group: &Group) -> bool {
        let new = |findings: &[Finding]| findings.iter().filter(|finding| !finding.is_accepted).count();
        let has_room = match self.groups.get(group) {
            Some(findings) => new(findings) < MOST_FINDINGS,
            None => self.groups.values().filter(|findings| new(findings) > 0).count() < MOST_GROUPS,
        };
        self.overflow += usize::from(!has_room);
        has_room
    }

    /// Whether a dispute could shrink to a finding that there is already.
    pub(super) fn may_explain(&self, group: &Group, cause: &Cause) -> bool {
        let akin = self.groups.iter().filter(|(other, _)| is_akin(group, other));
        akin.flat_map(|(other, findings)| {
            findings.iter().filter_map(move |finding| Some((other, finding.cause.as_ref()?)))
        })
        .any(|(other, known)| known.is_within(cause) && (other == group || known.content.is_empty()))
    }

    /// One bug can show in most tries, so an edit that has been looked into is looked into ever more rarely.
    pub(super) fn is_due(&mut self, group: &Group, edit: u64) -> bool {
        let count = self.repeats.entry((group.clone(), edit)).or_default();
        *count += 1;
        count.is_power_of_two()
    }

    /// Keeps a finding, unless one with the same cause or only some of its changes is there.
    pub(super) fn add(&mut self, group: Group, finding: Finding) {
        // One change shows in other fields on each seed.
        let covers = |(left, own): (&Group, &Finding), (right, other): (&Group, &Finding)| match (
            &own.cause,
            &other.cause,
        ) {
            _ if own.vector.id == other.vector.id => true,
            _ if own.vector.operation == other.vector.operation && own.vector.input == other.vector.input => {
                true
            }
            (Some(own), Some(other))
                if own.content == other.content && own.places.is_subset(&other.places) =>
            {
                left == right
                    || (own.content.is_empty() && own.places == other.places && is_akin(left, right))
            }
            _ => false,
        };
        let mut known =
            self.groups.iter().flat_map(|(other, findings)| findings.iter().map(move |known| (other, known)));
        if !known.any(|known| covers(known, (&group, &finding))) {
            let findings = self.groups.entry(group.clone()).or_default();
            findings.retain(|known| !covers((&group, &finding), (&group, known)));
            findings.push(finding);
        }
    }
}

/// Whether both differ somewhere in one member of the same operation's output.
fn is_akin(one: &Group, other: &Group) -> bool {
    let share_member = |ours: &String| other.fields.iter().any(|theirs| member(ours) == member(theirs));
    one == other
        || (one.operation == other.operation
            && one.sides == other.sides
            && one.fields.iter().any(share_member))
}
