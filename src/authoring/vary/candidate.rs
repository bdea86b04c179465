//! A new input, where it comes from, and what came of it.

use std::rc::Rc;

use super::{answers::Reading, change::Change, edges::Edge, planned::Plan, text::Choice};

/// A seed, as the generator needs it.
pub(crate) struct Start<'s> {
    /// The caller's number for it.
    pub seed: usize,
    pub input: &'s str,
    /// None if the seed is only to be borrowed from.
    pub output: Option<&'s str>,
    /// Whether all implementations gave that output.
    pub is_agreed: bool,
}

/// An input that others are made from.
pub(crate) struct Parent {
    pub seed: usize,
    pub input: Rc<str>,
    pub output: Rc<str>,
    pub reading: Reading,
    /// Its numbers and its places in free-form fields, each with the position of its field.
    pub(super) data: Rc<[(usize, Rc<str>)]>,
}

pub(crate) struct Candidate {
    pub parent: usize,
    pub input: String,
    /// How it differs from its parent.
    pub changes: Vec<Change>,
    pub(super) source: Option<Source>,
    pub(super) origin: Origin,
}

/// What makes inputs: the planner, or the random edits of one field.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Source {
    Planner,
    Texts(usize),
    Values(usize),
}

pub(super) enum Origin {
    Plan(Plan),
    /// With the new text, and the search to start if the answer is of another kind.
    Text(Choice, String, Option<Box<Edge>>),
    Value,
    Probe(Box<Edge>, i128),
}

impl Candidate {
    /// For an edit inside a text: the context of the place, and a hash of what was put in.
    pub fn text_edit(&self) -> Option<(u64, u64)> {
        if let Origin::Text(choice, ..) = &self.origin { Some((choice.coarse, choice.piece)) } else { None }
    }

    /// Whether it makes one change, or two that only tell together.
    pub fn is_single(&self) -> bool {
        match &self.origin {
            Origin::Plan(plan) => plan.site.is_some(),
            Origin::Probe(..) => false,
            _ => self.changes.len() == 1,
        }
    }

    /// For two faults at once: the kind of answer that each gives alone.
    pub fn faults(&self) -> Option<[usize; 2]> {
        if let Origin::Plan(plan) = &self.origin { plan.faults } else { None }
    }
}

/// What came of a candidate.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Response<'r> {
    /// All gave this output, which has been checked.
    Output(&'r str),
    /// The implementations differ. Inputs made from this one would only say so again.
    Disputed,
    /// The input is malformed, or not supported.
    Refused,
    /// An adapter had to be restarted.
    Costly,
}
