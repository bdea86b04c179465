//! The one loop that takes requests to an implementation in batches, and its answers back in order.

use std::{
    collections::BTreeMap,
    iter,
    sync::{
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
        mpsc::{self, Receiver, Sender},
    },
    time::{Duration, Instant},
};

use super::{ImplementationUnderTest, tested::Route};
use crate::{
    base::{interrupt, parallel},
    implementation::Pace,
    model::{Answer, Outcome, Request},
};

/// A batch stops growing at this much input, so that large cases are not all in memory at once.
const BATCH_BYTES: usize = 8 << 20;
/// Results may quote their answers, so a batch is kept to about this much output.
const OUTPUT_BYTES: usize = 2 << 20;
/// The first batch, before the size of the answers is known.
const FIRST_BATCH: usize = 64;
/// In a run that may stop early, about the longest that a batch should take.
const SHORT_BATCH: Duration = Duration::from_millis(20);

/// Work that asks at most one request for each of its items.
pub(super) trait Job<'a>: Sync {
    type Item: Sync;
    /// What is kept of an item while its request is out.
    type Waiting;
    type Result: Send;

    fn name<'i>(&self, item: &'i Self::Item) -> &'i str;

    fn operation<'i>(&self, item: &'i Self::Item) -> Option<&'i str>;

    /// The request to make, or the result if there is nothing to ask.
    fn prepare(&self, item: &Self::Item) -> Result<(Request<'a>, Self::Waiting), Self::Result>;

    /// Called again if a later answer replaces this one.
    fn conclude(
        &self,
        item: &Self::Item,
        waiting: &Self::Waiting,
        request: &Request<'a>,
        answer: Answer,
    ) -> Self::Result;

    /// Whether a result is worth making again with the implementation's log.
    fn wants_log(&self, _: &Self::Result) -> bool {
        false
    }
}

/// How hard to drive an implementation.
#[derive(Clone, Copy, Default)]
pub(super) struct Drive<'s> {
    pub most_workers: Option<usize>,
    /// If there is one, batches are kept short, and none is begun once it is set.
    pub stop: Option<&'s AtomicBool>,
}

/// A batch's place in line. The next may ask once this is dropped.
struct Turn {
    before: Option<Receiver<()>>,
    _end: Option<Sender<()>>,
}

impl Turn {
    fn wait(&self) {
        self.before.iter().flatten().for_each(drop);
    }
}

/// Delivers one result for each item, in order.
pub(super) fn each<'a, J: Job<'a>>(
    tested: &ImplementationUnderTest,
    job: &J,
    mut items: &[J::Item],
    drive: Drive<'_>,
    mut deliver: impl FnMut(J::Result),
) {
    let is_lone = items.len() == 1;
    while !items.is_empty() {
        let (route, length) = next_route(tested, items.iter().map(|item| job.operation(item)));
        let pace = route.map_or(Pace { workers: 1, batch: 64 }, |route| route.implementation.pace());
        let limits = [drive.most_workers, route.and_then(|route| route.most_workers)];
        // Where one call at a time is allowed, a second worker prepares the next batch and waits its turn.
        let takes_turns = pace.workers <= 1 && pace.batch > 1;
        let workers = if takes_turns && length > FIRST_BATCH { 2 } else { pace.workers.min(length) };
        let workers = limits.into_iter().flatten().fold(workers, usize::min);
        let mut turn = None;
        let size = AtomicUsize::new(if drive.stop.is_some() { 1 } else { FIRST_BATCH });
        let mut rest;
        (rest, items) = items.split_at(length);
        let batches = iter::from_fn(|| {
            // Ever smaller shares let the workers finish together.
            let share =
                if workers > 1 && !takes_turns { rest.len().div_ceil(4 * workers) } else { rest.len() };
            let length = size.load(Relaxed).min(pace.batch).max(1).min(share);
            let batch = rest
                .split_off(..length)
                .filter(|_| length > 0 && !drive.stop.is_some_and(|stop| stop.load(Relaxed)))?;
            let (end, next) = takes_turns.then(mpsc::channel).unzip();
            Some((batch, Turn { before: std::mem::replace(&mut turn, next), _end: end }))
        });
        let work = |(batch, turn): (&[J::Item], Turn)| {
            let started = Instant::now();
            let (results, output) = run_batch(job, route, batch, is_lone, &turn);
            let quick = match drive.stop {
                None => usize::MAX,
                Some(_) if started.elapsed() > SHORT_BATCH => batch.len() / 2,
                Some(_) => batch.len() * 2,
            };
            size.store(quick.min(OUTPUT_BYTES / output.div_ceil(batch.len()).max(1)), Relaxed);
            results
        };
        parallel::in_order(batches, workers, work, |results| results.into_iter().for_each(&mut deliver));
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

/// The results, and the bytes of output behind them.
fn run_batch<'a, J: Job<'a>>(
    job: &J,
    route: Option<Route<'_>>,
    batch: &[J::Item],
    is_lone: bool,
    turn: &Turn,
) -> (Vec<J::Result>, usize) {
    let (mut results, mut output_bytes) = (Vec::with_capacity(batch.len()), 0);
    while results.len() < batch.len() {
        let (mut waiting, mut requests, mut names, mut bytes) = (Vec::new(), Vec::new(), Vec::new(), 0);
        for item in &batch[results.len()..] {
            match job.prepare(item) {
                Err(result) => results.push(Some(result)),
                Ok((request, kept)) => {
                    bytes += request.input.len();
                    requests.push(request);
                    names.push(job.name(item));
                    waiting.push((results.len(), kept));
                    results.push(None);
                }
            }
            if bytes > BATCH_BYTES {
                break;
            }
        }
        let conclude = |asked: usize, answer| {
            let (position, kept) = &waiting[asked];
            (*position, job.conclude(&batch[*position], kept, &requests[asked], answer))
        };
        turn.wait();
        let (mut wrong, mut latest) = (BTreeMap::new(), Instant::now());
        answer_each(route, &requests, &names, &mut |asked, mut answer| {
            answer.time.get_or_insert_with(|| {
                let before = std::mem::replace(&mut latest, Instant::now());
                latest - before
            });
            output_bytes += answer.outcome.output().map_or(0, str::len);
            // Whether a request was alone in its batch must not show in a report.
            if !is_lone {
                answer.stderr.clear();
            }
            let may_have_log = !is_lone
                && route.is_some_and(|route| !route.implementation.is_in_process())
                && matches!(answer.outcome, Outcome::Output(_) | Outcome::Error(_));
            let copy = may_have_log.then(|| answer.clone());
            let (position, result) = conclude(asked, answer);
            match copy.filter(|_| job.wants_log(&result)) {
                Some(answer) => wrong.insert(asked, answer),
                None => wrong.remove(&asked),
            };
            results[position] = Some(result);
        });
        for (asked, answer) in wrong {
            let stderr = route.map(|route| route.implementation.log(&requests[asked])).unwrap_or_default();
            if !stderr.is_empty() {
                let (position, result) = conclude(asked, Answer { stderr, ..answer });
                results[position] = Some(result);
            }
        }
        for asked in 0..waiting.len() {
            let missing =
                || conclude(asked, Outcome::Crash("the implementation gave no answer".into()).into()).1;
            results[waiting[asked].0].get_or_insert_with(missing);
        }
    }
    (results.into_iter().flatten().collect(), output_bytes)
}

fn answer_each(
    route: Option<Route<'_>>,
    requests: &[Request<'_>],
    names: &[&str],
    deliver: &mut dyn FnMut(usize, Answer),
) {
    let answers = match route.filter(|_| !requests.is_empty() && !interrupt::is_requested()) {
        Some(Route { guard: Some(guard), .. }) => guard.answer(requests, names),
        Some(route) => return route.implementation.answer_each(requests, deliver),
        None => vec![Outcome::NotAsked(interrupt::REASON.to_owned()).into(); requests.len()],
    };
    answers.into_iter().enumerate().for_each(|(position, answer)| deliver(position, answer));
}

/// One answer for each request, with no judging. What is not on offer is `unsupported`.
#[cfg(feature = "cli")]
pub(crate) fn all(tested: &ImplementationUnderTest, requests: &[Request<'_>]) -> Vec<Answer> {
    struct Asking<'t>(&'t ImplementationUnderTest);

    impl<'a> Job<'a> for Asking<'_> {
        type Item = Request<'a>;
        type Waiting = ();
        type Result = Answer;

        fn name<'i>(&self, request: &'i Request<'a>) -> &'i str {
            &request.operation
        }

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

        fn conclude(&self, _: &Request<'a>, (): &(), _: &Request<'a>, answer: Answer) -> Answer {
            answer
        }
    }

    let mut answers = Vec::with_capacity(requests.len());
    each(tested, &Asking(tested), requests, Drive::default(), |answer| answers.push(answer));
    answers
}
