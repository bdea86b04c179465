//! Tools for those who write vectors.

pub(crate) mod explore;
pub(crate) mod fill;
pub(crate) mod lint;
mod unread;

use std::fmt;

use crate::{
    implementation::{Answer, Outcome, Pace, Request},
    parallel,
    plan::{Entry, Fault},
    problem::Location,
    runner,
    subject::Subject,
};

/// A fault, with the case that it was met in.
#[derive(Debug, Clone)]
pub(crate) struct CaseFault {
    pub case: String,
    pub location: Location,
    pub message: String,
}

impl CaseFault {
    /// A fault with no place of its own, such as an unreadable file, is put at the start of the file.
    fn new(entry: Entry<'_>, Fault { location, message }: Fault) -> Self {
        let start = || Location { path: entry.file.path.display().to_string(), line: 1, column: 1 };
        let location = location.or_else(|| entry.location()).unwrap_or_else(start);
        Self { case: entry.name().to_owned(), location, message }
    }

    /// A fault of the case as a whole.
    fn of_case(entry: Entry<'_>, message: String) -> Self {
        Self::new(entry, Fault { location: None, message })
    }
}

impl fmt::Display for CaseFault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.location, self.message)
    }
}

/// The nearest of `known` that is at most `slips` letters from `name`, whatever their case and separators.
fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>, slips: usize) -> Option<&'a str> {
    let spelling = |name: &str| name.to_ascii_lowercase().replace(['_', '-'], "");
    let name = spelling(name);
    (known.into_iter())
        .map(|candidate| (spelling(candidate), candidate))
        .filter(|(spelt, _)| spelt.len().abs_diff(name.len()) <= slips)
        .map(|(spelt, candidate)| (strsim::damerau_levenshtein(&name, &spelt), candidate))
        .filter(|(distance, _)| *distance <= slips)
        .min()
        .map(|(_, candidate)| candidate)
}

/// One answer for each request. What the subject does not offer is `unsupported`.
fn ask(subject: &Subject, requests: &[Request<'_>]) -> Vec<Answer> {
    let route = |request: &Request<'_>| subject.route(&request.operation).map(|(part, _)| part);
    let go_together = |a: &Request<'_>, b: &Request<'_>| {
        a.operation == b.operation || route(a).zip(route(b)).is_some_and(|(a, b)| std::ptr::addr_eq(a, b))
    };
    let mut answers = Vec::with_capacity(requests.len());
    for stretch in requests.chunk_by(go_together) {
        let Some(implementation) = route(&stretch[0]) else {
            let why = format!("`{}` does not offer `{}`", subject.name, stretch[0].operation);
            answers.extend(vec![Answer::from(Outcome::Unsupported(why)); stretch.len()]);
            continue;
        };
        let Pace { workers, batch } = implementation.pace();
        let batches: Vec<_> = stretch.chunks(batch.max(1)).collect();
        let work = |batch: &&[Request<'_>]| runner::ask(Some(implementation), batch);
        parallel::in_order(&batches, workers, work, |batch| answers.extend(batch));
    }
    answers
}
