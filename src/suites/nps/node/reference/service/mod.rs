//! The `service` role: Actions with a budget, run at once or as tasks to poll (NPS-2 §7).

mod jobs;
mod orchestrator;
mod plan;
mod trace;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use self::jobs::Jobs;
use self::orchestrator::Task;
use self::trace::Context;
use super::fault::{Fault, distort};
use super::nwp::{self, FRAME_TYPE, Inbound, Refusal};
use super::{Error, lock, new_id};
use crate::suites::nps::common::{Rejection, Status};
use crate::suites::nps::node::wire::frame::Tier;
use crate::suites::nps::nwp::errors;

const UNAVAILABLE: Rejection = Status::ServerUnavailable.rejection("NWP-NODE-UNAVAILABLE");

#[derive(Deserialize)]
pub(super) struct Config {
    actions: BTreeMap<String, Action>,
    worker_url: Option<String>,
    task_frame_url: Option<String>,
}

#[derive(Clone, Deserialize)]
struct Action {
    #[serde(default)]
    delay_ms: u64,
    #[serde(flatten)]
    behaviour: Behaviour,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Behaviour {
    Result(Value),
    Error(Refusal),
    /// The members of a TaskFrame that are the same for every call.
    Task(Map<String, Value>),
}

#[derive(Deserialize)]
struct ActionFrame {
    action_id: String,
    #[serde(default)]
    params: Value,
    #[serde(rename = "async", default)]
    is_async: bool,
    request_id: Option<String>,
}

/// Jobs and tasks are kept until the process ends, which suits a node that lives for one test.
pub(super) struct Service {
    config: Config,
    jobs: Jobs,
    tasks: Mutex<BTreeMap<String, Arc<Task>>>,
}

pub(super) async fn start(config: Config) -> Result<(Arc<Service>, Value), Error> {
    let service = Arc::new(Service { config, jobs: Jobs::default(), tasks: Mutex::default() });
    let base = nwp::serve(Router::new().route("/invoke", post(invoke)).with_state(service.clone())).await?;
    Ok((service, json!({"nwp": base})))
}

async fn invoke(
    State(service): State<Arc<Service>>,
    request: Inbound<ActionFrame>,
) -> Result<Response, Refusal> {
    let budget = budget(&request)?;
    let ActionFrame { action_id, params, is_async, request_id } = &request.frame;
    let job_id = || {
        params["task_id"]
            .as_str()
            .ok_or_else(|| Refusal::new(errors::ACTION_PARAMS_INVALID, "a task_id is needed"))
    };
    let result = match action_id.as_str() {
        "system.task.status" => service.jobs.status(job_id()?)?,
        "system.task.cancel" => service.jobs.cancel(job_id()?)?,
        _ => {
            let action = service.config.actions.get(action_id).cloned();
            let action = action.ok_or_else(|| {
                Refusal::new(errors::ACTION_NOT_FOUND, format_args!("no action is {action_id:?}"))
            })?;
            let caller =
                request.header("traceparent").filter(|_| !(*is_async && Fault::AsyncDropsTrace.is_on()));
            let work = service.clone().perform(action, Context::continuing(caller));
            if *is_async {
                service.jobs.submit(request.header("host").unwrap_or_default(), request_id.clone(), work)
            } else {
                work.await?
            }
        }
    };

    // token-budget §2.2 and §2.4: a quarter of the content's size as JSON, whatever carries it.
    let measure = if Fault::EstimateFromWireSize.is_on() { request.tier } else { Tier::Json };
    let estimate =
        measure.encode(&result).map_err(|error| Refusal::new(UNAVAILABLE, error))?.len().div_ceil(4);
    if budget.is_some_and(|budget| estimate + usize::from(Fault::BudgetMetIsRefused.is_on()) > budget)
        && !Fault::BudgetIgnored.is_on()
    {
        return Err(Refusal::new(
            errors::BUDGET_EXCEEDED,
            format_args!("the result would cost {estimate} CGN"),
        ));
    }
    let mut frame = nwp::caps("nps:system:action:result", result);
    frame["token_est"] = estimate.into();
    let profile = if Fault::EstimateBilled.is_on() { "billing" } else { "estimate" };
    let headers = [("x-nwp-tokens", estimate.to_string()), ("x-nwp-tokens-profile", profile.to_owned())];
    Ok((headers, nwp::capsule(request.tier, frame)).into_response())
}

/// The caller's limit on the result, in CGN. Zero is no limit.
fn budget(request: &Inbound<ActionFrame>) -> Result<Option<usize>, Refusal> {
    let budget = request.header("x-nwp-budget").map(str::parse).transpose();
    let budget = budget.map_err(|error| {
        Refusal::new(errors::ACTION_PARAMS_INVALID, format_args!("X-NWP-Budget: {error}"))
    })?;
    Ok(budget.filter(|budget| *budget != 0))
}

impl Service {
    async fn perform(self: Arc<Self>, action: Action, context: Context) -> Result<Value, Refusal> {
        tokio::time::sleep(Duration::from_millis(action.delay_ms)).await;
        match action.behaviour {
            Behaviour::Result(result) => Ok(result),
            Behaviour::Error(refusal) => Err(refusal),
            Behaviour::Task(members) => self.orchestrate(members.into(), context).await,
        }
    }

    /// L2-01: work with several steps goes to the orchestrator as a TaskFrame, and in no other form.
    async fn orchestrate(&self, mut frame: Value, context: Context) -> Result<Value, Refusal> {
        let id = new_id();
        frame["frame"] = "0x40".into();
        frame["task_id"] = json!(id);
        frame["context"] = json!(context);
        let task = Arc::new(Task::new(&frame, self.config.worker_url.clone().unwrap_or_default())?);
        lock(&self.tasks).insert(id, task.clone());
        frame["dag"]["edges"] = task.edges();
        if Fault::TaskFrameAfterwards.is_on() {
            let outcome = task.run().await;
            return self.show(frame).await.and(outcome);
        }
        self.show(frame).await?;
        task.run().await
    }

    /// Makes the boundary with the orchestrator visible, as the binding asks.
    async fn show(&self, task_frame: Value) -> Result<(), Refusal> {
        if let Some(url) = &self.config.task_frame_url {
            nwp::post(url, FRAME_TYPE, task_frame).await.map_err(|error| Refusal::new(UNAVAILABLE, error))?;
        }
        Ok(())
    }

    /// The orchestrator's record of a TaskFrame.
    pub fn task_record(&self, task_id: &str) -> Result<Value, Error> {
        let task = lock(&self.tasks).get(task_id).cloned().ok_or("no task has that id")?;
        Ok(distort(task.record()))
    }
}
