//! Unclaimed fields, each once. A layout that lacks one field lacks it for thousands of cases.

use indexmap::{IndexMap, IndexSet};

use super::Case;
use crate::base::{FileError, parallel};

/// One unclaimed field, where it is first met.
pub(crate) struct Unclaimed<'a> {
    pub case: Case<'a>,
    /// Its message has the count too.
    pub error: FileError,
    pub cases: usize,
}

impl<'a> Unclaimed<'a> {
    /// Those of `cases`, in their order.
    pub fn among(cases: &[Case<'a>]) -> Vec<Self> {
        let mut by_message = IndexMap::<_, Self>::new();
        parallel::each_in_order(
            cases,
            |case| (*case, case.unclaimed()),
            |(case, errors)| {
                let mut seen = IndexSet::new();
                for error in errors.into_iter().filter(|error| seen.insert(error.message.clone())) {
                    by_message
                        .entry(error.message.clone())
                        .or_insert(Self { case, error, cases: 0 })
                        .cases += 1;
                }
            },
        );
        let mut all: Vec<_> = by_message.into_values().collect();
        for Self { error, cases, .. } in all.iter_mut().filter(|unclaimed| unclaimed.cases > 1) {
            error.message += &format!(" (in {cases} cases)");
        }
        all
    }
}
