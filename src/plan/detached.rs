//! A resolved case that needs its file no more, and so can be handed to another process.

use serde::{Deserialize, Serialize};

use super::Entry;
use crate::{
    implementation::Request,
    json::{Raw, Tree},
    problem::Location,
    resolve::{Expectation, Resolved},
};

#[derive(Serialize, Deserialize)]
pub(crate) struct Detached<'a> {
    pub(super) operation: String,
    input: String,
    #[serde(borrow)]
    expectation: Expectation<'a>,
    pub(super) location: Option<Location>,
    pub(super) description: Option<String>,
}

impl<'a> Detached<'a> {
    /// None for a case that cannot be judged: only its file can say why.
    pub fn of(entry: Entry<'a>) -> Option<Self> {
        let Resolved { request, expectation, .. } = entry.resolve().ok()?;
        Some(Self {
            operation: request.operation.into_owned(),
            input: request.input,
            expectation: expectation.ok()?,
            location: entry.location(),
            description: entry.description(),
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        plan::{Body, Case, Hashing, Plan},
        project::{Overrides, Project},
    };

    #[test]
    fn each_of_our_cases_is_the_same_once_saved_and_read() {
        let project = Project::open(Overrides::default()).unwrap();
        let plan = Plan::load(&project, &project.configured_paths(), Hashing::Skip);
        let all_of = |entry: Entry<'_>| {
            let Resolved { request, expectation, .. } = entry.resolve().unwrap();
            format!("{:?}", (request, expectation, entry.operation(), entry.location(), entry.description()))
        };
        let mut compared = 0;
        for (entry, detached) in plan.entries().filter_map(|entry| Some((entry, Detached::of(entry)?))) {
            let saved = serde_json::to_string(&detached).unwrap();
            let case =
                Case { name: String::new(), body: Body::Detached(serde_json::from_str(&saved).unwrap()) };
            assert_eq!(all_of(Entry { case: &case, ..entry }), all_of(entry), "{}", entry.name());
            compared += 1;
        }
        assert!(compared > 1000);
    }
}
