//! Asynchronous Actions (NPS-2 §7.2, §7.3).
//!
//! NWP calls these tasks, as NOP does its TaskFrames. They are jobs here, to tell the two apart.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};
use tokio::task::AbortHandle;

use crate::suites::nps::common::{Status, Time};
use crate::suites::nps::node::reference::{fault::Fault, nwp::Refusal};
use crate::suites::nps::node::reference::{lock, new_id};
use crate::suites::nps::nwp::errors;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Pending,
    Running,
    Completed,
    Failed,
    Cancelled,
}

/// The answer to `system.task.status`.
#[derive(Serialize)]
struct Report {
    task_id: String,
    status: State,
    created_at: Time,
    updated_at: Time,
    request_id: Option<String>,
    result: Option<Value>,
    error: Option<Refusal>,
}

impl Report {
    /// Moves on to `state`, unless the job has ended: the first terminal state stands.
    fn enter(&mut self, state: State) -> Result<(), Refusal> {
        let error = match self.status {
            State::Pending | State::Running => {
                (self.status, self.updated_at) = (state, Time(Timestamp::now()));
                return Ok(());
            }
            State::Completed => "NWP-TASK-ALREADY-COMPLETED",
            State::Failed => "NWP-TASK-ALREADY-FAILED",
            State::Cancelled => "NWP-TASK-ALREADY-CANCELLED",
        };
        Err(Refusal::new(Status::ClientConflict.rejection(error), "the task has ended"))
    }
}

#[derive(Clone)]
struct Job {
    report: Arc<Mutex<Report>>,
    work: AbortHandle,
}

#[derive(Default)]
pub(super) struct Jobs(Mutex<BTreeMap<String, Job>>);

impl Jobs {
    /// Starts `work`, and gives the acknowledgement.
    pub fn submit(
        &self,
        host: &str,
        request_id: Option<String>,
        work: impl Future<Output = Result<Value, Refusal>> + Send + 'static,
    ) -> Value {
        let (id, now) = (new_id(), Time(Timestamp::now()));
        let poll_url = format!("nwp://{host}/actions/status/{id}");
        let acknowledgement =
            json!({"task_id": id, "status": State::Pending, "poll_url": poll_url, "request_id": request_id});
        let report = Arc::new(Mutex::new(Report {
            task_id: id.clone(),
            status: State::Pending,
            created_at: now,
            updated_at: now,
            request_id,
            result: None,
            error: None,
        }));
        let work = tokio::spawn(follow(report.clone(), work)).abort_handle();
        lock(&self.0).insert(id, Job { report, work });
        acknowledgement
    }

    pub fn status(&self, id: &str) -> Result<Value, Refusal> {
        let job = self.find(id)?;
        let mut report = lock(&job.report);
        let mut answer = json!(*report);
        if Fault::StatusRegresses.is_on()
            && report.status == State::Completed
            && report.result.take().is_none()
        {
            answer["status"] = json!(State::Running);
        }
        Ok(answer)
    }

    pub fn cancel(&self, id: &str) -> Result<Value, Refusal> {
        let job = self.find(id)?;
        lock(&job.report).enter(State::Cancelled)?;
        if !Fault::CancelledJobCompletes.is_on() {
            job.work.abort();
        }
        Ok(json!({"cancelled": true}))
    }

    fn find(&self, id: &str) -> Result<Job, Refusal> {
        lock(&self.0)
            .get(id)
            .cloned()
            .ok_or_else(|| Refusal::new(errors::TASK_NOT_FOUND, format_args!("no task is {id:?}")))
    }
}

async fn follow(
    report: Arc<Mutex<Report>>,
    work: impl Future<Output = Result<Value, Refusal>>,
) -> Result<(), Refusal> {
    lock(&report).enter(State::Running)?;
    let outcome = work.await;
    let mut report = lock(&report);
    if Fault::CancelledJobCompletes.is_on() {
        report.status = State::Running;
    }
    report.enter(if outcome.is_ok() { State::Completed } else { State::Failed })?;
    match outcome {
        Ok(result) => report.result = Some(result),
        Err(refusal) => report.error = Some(refusal),
    }
    Ok(())
}
