//! The one loop that takes requests to an implementation in batches, and its answers back in order.

use super::{ImplementationUnderTest, tested::Route};
use crate::{
    base::{interrupt, parallel},
    implementation::Pace,
    model::{Answer, Outcome, Request},
};

/// A batch stops growing at this much input, so that large cases are not all in memory at once.
const BATCH_BYTES: usize = 8 << 20;

/// Work that asks at most one request for each of its items.
pub(super) trait Job<'a>: Sync {
    type Item: Sync;
    /// What is kept of an item while its request is out.
    type Waiting;
    type Result: Send;

    fn operation<'i>(&self, item: &'i Self::Item) -> Option<&'i str>;

    /// The request to make, or the result if there is nothing to ask.
    fn prepare(&self, item: &Self::Item) -> Result<(Request<'a>, Self::Waiting), Self::Result>;

    fn conclude(
        &self,
        item: &Self::Item,
        waiting: Self::Waiting,
        request: Request<'a>,
        answer: Answer,
    ) -> Self::Result;
}

/// Delivers one result for each item, in order, with at most `most_workers` batches under way.
pub(super) fn each<'a, J: Job<'a>>(
    tested: &ImplementationUnderTest,
    job: &J,
    mut items: &[J::Item],
    most_workers: Option<usize>,
    mut deliver: impl FnMut(J::Result),
) {
    while !items.is_empty() {
        let (route, length) = next_route(tested, items.iter().map(|item| job.operation(item)));
        let Pace { workers, batch } =
            route.map_or(Pace { workers: 1, batch: 64 }, |route| route.implementation.pace());
        let batches: Vec<_> = items[..length].chunks(batch.max(1)).collect();
        let workers = workers.min(most_workers.unwrap_or(usize::MAX));
        let work = |batch: &&[J::Item]| run_batch(job, route, batch);
        parallel::in_order(&batches, workers, work, |results| results.into_iter().for_each(&mut deliver));
        items = &items[length..];
    }
}

/// The route of the next operations, and how many items in a row need no other.
fn next_route<'t, 'i>(
    tested: &'t ImplementationUnderTest,
    operations: impl Iterator<Item = Option<&'i str>>,
) -> (Option<Route<'t>>, usize) {
    let (mut chosen, mut latest) = (None::<Route<'t>>, None);
    let same_route = operations.take_while(|operation| {
        let is_new = std::mem::replace(&mut latest, *operation) != *operation;
        let route = operation.filter(|_| is_new).and_then(|operation| tested.route(operation));
        route.is_none_or(|route| chosen.get_or_insert(route).part == route.part)
    });
    let length = same_route.count();
    (chosen, length)
}

fn run_batch<'a, J: Job<'a>>(job: &J, route: Option<Route<'_>>, batch: &[J::Item]) -> Vec<J::Result> {
    let mut results = Vec::with_capacity(batch.len());
    while results.len() < batch.len() {
        let (mut prepared, mut requests, mut bytes) = (Vec::new(), Vec::new(), 0);
        for item in &batch[results.len()..] {
            let waiting = job.prepare(item).map(|(request, waiting)| {
                bytes += request.input.len();
                requests.push(request);
                waiting
            });
            prepared.push((item, waiting));
            if bytes > BATCH_BYTES {
                break;
            }
        }
        let answers = answers(route, &requests);
        let mut exchanges = requests.into_iter().zip(answers);
        results.extend(prepared.into_iter().map(|(item, waiting)| match waiting {
            Err(result) => result,
            Ok(waiting) => {
                let (request, answer) = exchanges.next().expect("each waiting item has a request");
                job.conclude(item, waiting, request, answer)
            }
        }));
    }
    results
}

/// Exactly one answer for each request, whatever the implementation does.
fn answers(route: Option<Route<'_>>, requests: &[Request<'_>]) -> Vec<Answer> {
    let outcome = match route {
        _ if requests.is_empty() => return Vec::new(),
        Some(route) if !interrupt::is_requested() => match route.implementation.answer(requests) {
            answers if answers.len() == requests.len() => return answers,
            answers => Outcome::Crash(format!(
                "the implementation gave {} answers to {} requests",
                answers.len(),
                requests.len()
            )),
        },
        _ => Outcome::NotAsked(interrupt::REASON.to_owned()),
    };
    vec![outcome.into(); requests.len()]
}

/// One answer for each request, with no judging. What is not on offer is `unsupported`.
#[cfg(feature = "cli")]
pub(crate) fn all(tested: &ImplementationUnderTest, requests: &[Request<'_>]) -> Vec<Answer> {
    struct Asking<'t>(&'t ImplementationUnderTest);

    impl<'a> Job<'a> for Asking<'_> {
        type Item = Request<'a>;
        type Waiting = ();
        type Result = Answer;

        fn operation<'i>(&self, request: &'i Request<'a>) -> Option<&'i str> {
            Some(&request.operation)
        }

        fn prepare(&self, request: &Request<'a>) -> Result<(Request<'a>, ()), Answer> {
            match self.0.route(&request.operation) {
                Some(_) => Ok((request.clone(), ())),
                None => Err(Outcome::Unsupported(format!(
                    "`{}` does not offer `{}`",
                    self.0.name, request.operation
                ))
                .into()),
            }
        }

        fn conclude(&self, _: &Request<'a>, (): (), _: Request<'a>, answer: Answer) -> Answer {
            answer
        }
    }

    let mut answers = Vec::with_capacity(requests.len());
    each(tested, &Asking(tested), requests, None, |answer| answers.push(answer));
    answers
}
