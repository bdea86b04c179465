//! Takes cases to an implementation in batches, and their verdicts to the caller in order.

use serde_json::value::RawValue;

use crate::{
    implementation::{Answer, Implementation, Outcome, Pace, Request},
    judge::{Judge, Verdict},
    parallel,
    plan::Entry,
    process::interrupt,
    project::Project,
    report::{CaseResult, Status},
    subject::Subject,
};

/// A batch stops growing at this much input, so that large cases are not all in memory at once.
const BATCH_BYTES: usize = 8 << 20;

/// How much a result says.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    /// Like `Brief`, for a caller that knows the cases by their order: a pass does not even have a name.
    Anonymous,
    /// No input, and nothing but the status of a pass.
    Brief,
    Full,
}

pub(crate) struct Runner<'a> {
    pub project: &'a Project,
    pub subject: &'a Subject,
    pub detail: Detail,
    /// The most cases under way at once, if the user limits it.
    pub most_workers: Option<usize>,
    /// The command that reruns a case, where there is one.
    pub rerun: &'a (dyn Fn(Entry<'_>) -> Option<String> + Sync),
}

impl<'a> Runner<'a> {
    /// Delivers one result for each entry, in order.
    pub fn run(&self, entries: &[Entry<'a>], mut deliver: impl FnMut(CaseResult)) {
        let mut outstanding = entries.len();
        let mut deliver = |mut result: CaseResult| {
            outstanding -= 1;
            // libtest is told of every case before any runs, so a late fault needs one to stand for it.
            if outstanding == 0
                && let Err(fault) = self.subject.finish()
            {
                let reasons = result.reason.filter(|_| result.status.fails_run()).into_iter().chain([fault]);
                (result.status, result.reason) =
                    (Status::Error, Some(reasons.collect::<Vec<_>>().join("\n")));
            }
            deliver(result);
        };
        let mut rest = entries;
        while !rest.is_empty() {
            let (implementation, length) = self.stretch(rest);
            let Pace { workers, batch } =
                implementation.map_or(Pace { workers: 1, batch: 64 }, Implementation::pace);
            let batches: Vec<_> = rest[..length].chunks(batch.max(1)).collect();
            let workers = workers.min(self.most_workers.unwrap_or(usize::MAX));
            let work = |batch: &&[Entry<'a>]| self.run_batch(implementation, batch);
            parallel::in_order(&batches, workers, work, |results| results.into_iter().for_each(&mut deliver));
            rest = &rest[length..];
        }
    }

    /// Who answers the first entries that need an answer, and how many entries need nobody else.
    fn stretch(&self, entries: &[Entry<'_>]) -> (Option<&'a dyn Implementation>, usize) {
        let mut chosen: Option<&dyn Implementation> = None;
        let mut latest = None;
        let length = entries.iter().position(|entry| {
            let operation = entry.operation();
            let is_new = std::mem::replace(&mut latest, operation) != operation;
            let route = operation.filter(|_| is_new).and_then(|operation| self.subject.route(operation));
            route.is_some_and(|(part, _)| !std::ptr::addr_eq(*chosen.get_or_insert(part), part))
        });
        (chosen, length.unwrap_or(entries.len()))
    }

    fn run_batch(&self, implementation: Option<&dyn Implementation>, batch: &[Entry<'a>]) -> Vec<CaseResult> {
        let judge = Judge { project: self.project, subject: self.subject };
        let mut results = Vec::with_capacity(batch.len());
        while results.len() < batch.len() {
            let (mut prepared, mut requests, mut bytes) = (Vec::new(), Vec::new(), 0);
            for entry in &batch[results.len()..] {
                let standard = judge.prepare(*entry).map(|(request, standard)| {
                    bytes += request.input.len();
                    requests.push(request);
                    standard
                });
                prepared.push((*entry, standard));
                if bytes > BATCH_BYTES {
                    break;
                }
            }
            let answers = ask(implementation, &requests);
            let mut exchanges = requests.into_iter().zip(answers);
            for (entry, standard) in prepared {
                let (verdict, exchange) = match standard {
                    Err(verdict) => (verdict, None),
                    Ok(standard) => {
                        let (request, answer) = exchanges.next().expect("each standard came with a request");
                        (judge.decide(&request, &standard, &answer), Some((request, answer)))
                    }
                };
                results.push(self.result(entry, judge.waive(entry.name(), verdict), exchange));
            }
        }
        results
    }

    pub fn result(
        &self,
        entry: Entry<'_>,
        verdict: Verdict,
        exchange: Option<(Request<'_>, Answer)>,
    ) -> CaseResult {
        let Verdict { status, reason, differences, unchecked, location } = verdict;
        let (input, notes) = exchange.map(|(request, answer)| (request.input, answer.notes)).unzip();
        let is_full = self.detail == Detail::Full;
        let described = Some(entry).filter(|_| is_full || status != Status::Pass);
        let is_named = described.is_some() || self.detail == Detail::Brief;
        let naming = |name: &str| if is_named { name.to_owned() } else { String::new() };
        CaseResult {
            name: naming(entry.name()),
            file: naming(&entry.file.label),
            implementation: naming(&self.subject.name),
            status,
            reason,
            differences,
            unchecked,
            notes: notes.unwrap_or_default(),
            location: location.or_else(|| described?.location()),
            description: described.and_then(Entry::description),
            operation: described.and_then(Entry::operation).map(String::from),
            input: input.filter(|_| is_full).and_then(|input| RawValue::from_string(input).ok()),
            rerun: described.filter(|_| status.fails_run()).and_then(self.rerun),
        }
    }
}

/// Exactly one answer for each request, whatever the implementation does.
pub(crate) fn ask(implementation: Option<&dyn Implementation>, requests: &[Request<'_>]) -> Vec<Answer> {
    let reason = match implementation {
        _ if requests.is_empty() => return Vec::new(),
        Some(implementation) if !interrupt::is_requested() => match implementation.answer(requests) {
            answers if answers.len() == requests.len() => return answers,
            answers => {
                format!("the implementation gave {} answers to {} requests", answers.len(), requests.len())
            }
        },
        _ => interrupt::REASON.to_owned(),
    };
    vec![Outcome::Error(reason).into(); requests.len()]
}
