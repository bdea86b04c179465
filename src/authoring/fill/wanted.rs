//! Which expected values of a case are to be written, given its answer.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::{
    Options,
    slots::{self, Place, Slot},
    splice::Splice,
};
use crate::{
    cases::{
        Case,
        layout::{Field, Section, Source, Step},
        resolve::{Found, Scope},
    },
    json::equal,
    json::{self, Document, Kind, Raw},
    model::Difference,
};

/// The splices of one case, by their place in the output.
pub(super) type Writes = IndexMap<String, Vec<Splice>>;

/// Under subset comparison a case may leave a field out on purpose. That is taken to be so where most
/// of a section's cases do without it, unless none has a field whose very name says that it is expected.
#[derive(Default)]
pub(super) struct FieldUsage(HashMap<FieldId, Tally>);

/// A section's position in its layout, and a field's among those that it expects.
type FieldId = (usize, usize);

#[derive(Default)]
struct Tally {
    with: usize,
    without: usize,
    /// Cases that expect nothing yet, and will have the field.
    blank: usize,
}

impl FieldUsage {
    pub fn of(cases: &[Case<'_>]) -> Self {
        let mut usage = Self::default();
        let has_choice = |section: &Section| section.comparison.is_subset() && section.expected.len() > 1;
        for (place, scope) in cases.iter().filter_map(|case| case.place()) {
            if !has_choice(place.section) {
                continue;
            }
            let is_blank = is_blank(&scope, place.section);
            for (position, field) in place.section.expected.iter().enumerate() {
                let tally = usage.0.entry((place.section.position, position)).or_default();
                match is_written(&scope, field) {
                    true => tally.with += 1,
                    false if is_blank => tally.blank += 1,
                    false => tally.without += 1,
                }
            }
        }
        usage
    }

    fn leave_out(&self, id: FieldId, field: &Field) -> bool {
        let Some(&Tally { with, without, blank }) = self.0.get(&id) else { return false };
        let name = field.selector().and_then(|selector| selector.steps.iter().rev().find_map(Step::name));
        let is_overlooked =
            with == 0 && (without == 1 || name.is_some_and(|name| name.starts_with("expect")));
        with + blank < without && !is_overlooked
    }
}

fn is_written(scope: &Scope<'_>, field: &Field) -> bool {
    let mut has_value = false;
    let outcome = field.selector().map(|selector| {
        scope.select(selector, &mut |_, found| {
            has_value |= matches!(found, Found::Value(_));
            Ok(())
        })
    });
    // A reference that dangles is written, if wrongly.
    has_value || outcome.is_some_and(|outcome| outcome.is_err())
}

/// Whether a case expects nothing of its own.
fn is_blank(scope: &Scope<'_>, section: &Section) -> bool {
    !section.expected.iter().any(|field| !field.keep_in_input && is_own(field) && is_written(scope, field))
}

/// Whether a field lies in the case itself.
fn is_own(field: &Field) -> bool {
    field.selector().is_some_and(|selector| selector.up == 0)
}

/// Whether a field holds one value, and never a list of acceptable ones.
fn is_plain(field: &Field) -> bool {
    !field.any_of && !field.tied
}

/// One case as its author left it.
pub(super) struct Draft<'a, 'c> {
    pub scope: Scope<'a>,
    pub section: &'a Section,
    pub usage: &'c FieldUsage,
    pub options: Options,
    pub is_subset: bool,
    /// Where the layout has rules: the places at which the answer differs from what the author wrote.
    /// Elsewhere an unequal value is near enough, and stays.
    pub wrong: Option<Vec<String>>,
}

impl<'a> Draft<'a, '_> {
    /// Whether the answer could lead to any change.
    pub fn is_open(&self) -> bool {
        let may_lack = |field: &Field| {
            let Some(selector) = field.selector() else { return false };
            selector.steps.contains(&Step::Each)
                || self
                    .scope
                    .value(selector)
                    .is_ok_and(|value| value.is_none_or(|value| is_stub(field, value)))
        };
        self.options.replace || self.options.complete || self.section.expected.iter().any(may_lack)
    }

    /// Whether the expectation is all that is left of the case, and so has no place of its own.
    pub fn expects_whole_case(&self) -> bool {
        self.section.expected.iter().filter_map(Field::selector).any(|selector| selector.steps.is_empty())
    }

    /// What to write for `output`. `differences` are those between it and the file with `earlier` written.
    ///
    /// An earlier write stays unless it differs, or a random signature would be written anew for ever.
    pub fn writes(&self, output: Raw<'_>, differences: &[Difference], earlier: &Writes) -> Writes {
        let fields = &self.section.expected;
        let is_subset = self.is_subset && !self.options.complete;
        let mut writes = Writes::new();
        for (position, field) in fields.iter().enumerate() {
            // Of several fields for one place, the last that is written counts.
            let rivals = |others: &'a [Field]| others.iter().filter(|other| other.target == field.target);
            let is_overridden = if is_written(&self.scope, field) {
                rivals(&fields[position + 1..]).any(|later| is_written(&self.scope, later))
            } else if is_plain(field) {
                rivals(&fields[position + 1..]).any(|later| is_plain(later) || is_written(&self.scope, later))
                    || rivals(&fields[..position])
                        .any(|list| !is_plain(list) && is_written(&self.scope, list))
            } else {
                // One answer is written as one value, and as a list only where there is no other field.
                rivals(fields).any(|other| is_plain(other) && is_own(other))
                    || rivals(&fields[position + 1..]).next().is_some()
            };
            if is_overridden {
                continue;
            }
            let is_left_out = is_subset
                && self.usage.leave_out((self.section.position, position), field)
                && !is_blank(&self.scope, self.section);
            // A default is an expectation like any other, which only `--replace` may change.
            let keeps_default = !self.options.replace
                && rivals(&fields[..position]).any(|shared| matches!(shared.source, Source::Implied(_)));
            for slot in slots::find(&self.scope, field, output) {
                // Tied lists are replaced together, or their lengths would part.
                let differs = differences
                    .iter()
                    .any(|Difference { pointer, .. }| field.tied || json::overlap(pointer, &slot.pointer));
                let is_implied = |answer| {
                    rivals(&fields[..position]).any(|shared| slots::expects(&self.scope, shared, answer))
                };
                let is_unwanted = slot.place.written.is_none()
                    && (is_left_out
                        || keeps_default
                        || (is_subset && slot.is_extra)
                        || slot.answer.is_some_and(is_implied));
                let splices = match earlier.get(&slot.pointer) {
                    _ if is_unwanted => continue,
                    Some(splices) if !differs => splices.clone(),
                    _ => self.splices(field, &slot, differs),
                };
                if !splices.is_empty() {
                    writes.insert(slot.pointer, splices);
                }
            }
        }
        writes
    }

    fn splices(&self, field: &Field, slot: &Slot<'a, '_>, differs: bool) -> Vec<Splice> {
        let document = self.scope.document;
        let value = slot.answer.and_then(|answer| slots::as_written(&self.scope, field, answer));
        let replace = self.options.replace && differs;
        let is_kept =
            |written: &Raw<'_>| !is_stub(field, *written) || slot.answer.is_some_and(Raw::is_empty_object);
        match (slot.place.written.filter(is_kept), value) {
            (None, value) => {
                value.map(|value| slot.place.splice(document, Some(value))).into_iter().collect()
            }
            (Some(_), None) if replace && !field.keep_in_input => vec![slot.place.splice(document, None)],
            (Some(_), Some(value)) if replace || (self.options.complete && self.is_whole_subset(field)) => {
                let is_subset = self.is_whole_subset(field) && !self.options.complete;
                let wrong = self.wrong.as_deref().filter(|_| is_plain(field));
                let revision = Revision { replace, is_subset, wrong };
                let mut splices = Vec::new();
                revision.revise(document, &slot.place, &slot.pointer, Raw::trusted(&value), &mut splices);
                splices
            }
            _ => Vec::new(),
        }
    }

    /// Whether `field` is a whole expectation that may leave members out.
    fn is_whole_subset(&self, field: &Field) -> bool {
        self.is_subset && field.target.is_empty()
    }
}

/// Whether `written` is a whole expectation of `{}`, which authors write to mean "to be filled".
fn is_stub(field: &Field, written: Raw<'_>) -> bool {
    field.target.is_empty() && written.is_empty_object()
}

/// How a value that is already written is brought into line with the answer.
#[derive(Clone, Copy)]
struct Revision<'w> {
    /// Whether what is written may change. If not, members are only added.
    replace: bool,
    /// Whether the members that the author chose are enough, as long as the answer has them all.
    is_subset: bool,
    /// If only some places in the output are to change: those.
    wrong: Option<&'w [String]>,
}

impl Revision<'_> {
    /// Adds the smallest splices that turn the value at `place` into `answer`.
    fn revise(
        self,
        document: &Document,
        place: &Place<'_>,
        pointer: &str,
        answer: Raw<'_>,
        splices: &mut Vec<Splice>,
    ) {
        let Some(written) = place.written.filter(|written| !equal(*written, answer)) else { return };
        let is_alike = match (written.kind(), answer.kind()) {
            (Kind::Object, Kind::Object) => true,
            (Kind::Array, Kind::Array) => written.children().count() == answer.children().count(),
            _ => false,
        };
        if !is_alike {
            return splices.extend(self.replace.then(|| place.splice(document, Some(answer.compact()))));
        }
        let mut unmatched: HashMap<_, _> =
            answer.children().map(|child| (child.key.token(), child.value)).collect();
        let mut is_enough = self.is_subset;
        for child in written.children() {
            let inner = place.child(slots::token(child.key), Some(child.value));
            let pointer = json::below(pointer, &child.key.token());
            let is_right =
                self.wrong.is_some_and(|wrong| !wrong.iter().any(|wrong| json::overlap(wrong, &pointer)));
            match unmatched.remove(&child.key.token()) {
                _ if !self.replace || is_right => {}
                Some(answer) => {
                    Self { is_subset: false, ..self }.revise(document, &inner, &pointer, answer, splices)
                }
                None => {
                    splices.push(inner.splice(document, None));
                    is_enough = false;
                }
            }
        }
        for child in
            answer.children().filter(|child| !is_enough && unmatched.contains_key(&child.key.token()))
        {
            splices.push(
                place.child(slots::token(child.key), None).splice(document, Some(child.value.compact())),
            );
        }
    }
}
