//! A resolved case that is saved for another process, which then need not read its file.

use serde::{Deserialize, Serialize};

use super::Case;
use crate::{
    base::Location,
    cases::resolve::Resolved,
    json::{Raw, Tree},
    model::{Expectation, Request},
};

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedCase<'a> {
    pub(super) operation: String,
    input: String,
    #[serde(borrow)]
    expectation: Expectation<'a>,
    pub(super) location: Option<Location>,
    pub(super) description: Option<String>,
    pub(super) tags: Vec<String>,
}

impl<'a> SavedCase<'a> {
    /// None for a case that cannot be judged: only its file can say why.
    pub fn of(case: Case<'a>) -> Option<Self> {
        let Resolved { request, expectation, .. } = case.resolve().ok()?;
        Some(Self {
            operation: request.operation.into_owned(),
            input: request.input,
            expectation: expectation.ok()?,
            location: case.location(),
            description: case.description(),
            tags: case.tags(),
        })
    }

    pub(super) fn resolved(&'a self) -> Resolved<'a> {
        Resolved {
            request: Request { operation: self.operation.as_str().into(), input: self.input.clone() },
            input: Tree::Text(Raw::trusted(&self.input)),
            expectation: Ok(self.expectation.clone()),
            idle_edits: Vec::new(),
        }
    }
}
