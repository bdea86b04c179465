//! Recovering a lost response by its idempotency key (§7.6.2, §7.6.5).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::suites::nps::{common::Rejection, nwp::errors::ACTION_IDEMPOTENCY_CONFLICT};

#[derive(Deserialize, JsonSchema)]
pub(super) struct Stream {
    /// The stream's id.
    stream_id: String,
    /// Its text, in order.
    chunks: Vec<String>,
    /// How it ended. If absent, it is still running.
    stop_reason: Option<String>,
    /// The version that it committed.
    context_version: Option<u64>,
}

#[derive(Serialize, JsonSchema)]
pub(in crate::suites::nps::nwp) struct Replay {
    #[serde(flatten)]
    replayed: Option<Replayed>,
    #[serde(flatten)]
    rejection: Option<Rejection>,
    /// How often the repeat runs the model: NWP §7.6.5 allows none.
    provider_invocations: u8,
    /// How often it commits: NWP §7.6.5 allows none.
    additional_context_commits: u8,
}

#[derive(Serialize, JsonSchema)]
struct Replayed {
    /// The text of the replay.
    ordered_content: String,
    /// The original's stop reason.
    stop_reason: String,
    /// The version in the original's receipt.
    context_version: Option<u64>,
    /// Whether the replay is a stream of its own.
    new_stream_sequence: bool,
}

impl Stream {
    pub(super) fn replay(self, replay_stream_id: Option<&str>) -> Replay {
        let replayed = self.stop_reason.map(|stop_reason| Replayed {
            ordered_content: self.chunks.concat(),
            stop_reason,
            context_version: self.context_version,
            new_stream_sequence: replay_stream_id != Some(&self.stream_id),
        });
        // A repeat never joins a live stream.
        let rejection = replayed.is_none().then_some(ACTION_IDEMPOTENCY_CONFLICT);
        Replay { replayed, rejection, provider_invocations: 0, additional_context_commits: 0 }
    }
}

/// What the node knows of the `create` at one moment.
#[derive(Deserialize, JsonSchema)]
#[serde(tag = "at", rename_all = "snake_case")]
pub(super) enum Moment {
    /// It is in flight.
    Running,
    /// It has committed.
    Completed {
        /// The new context's id.
        context_id: String,
        /// The context's version.
        version: u64,
    },
    /// It has failed.
    Failed {
        /// The error that ended it.
        error_code: String,
    },
}

#[derive(Default, Serialize, JsonSchema)]
pub(in crate::suites::nps::nwp) struct Statuses {
    /// The status while the request is in flight.
    running_status: Option<CreateStatus>,
    /// The status once it has committed.
    completed_status: Option<CreateStatus>,
    /// The status once it has failed.
    failed_status: Option<CreateStatus>,
    /// Whether asking ran the model again, which NWP §7.6.2 rules out.
    model_regenerated: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "state", rename_all = "snake_case")]
enum CreateStatus {
    /// In flight.
    Busy(Withheld),
    /// Committed.
    Active {
        /// The context's id.
        context_id: String,
        /// Its version.
        version: u64,
    },
    /// Failed.
    Failed {
        /// The error that ended it.
        error_code: String,
        #[serde(flatten)]
        withheld: Withheld,
    },
}

/// §7.6.2: what is not committed is not shown.
#[derive(Default, Serialize, JsonSchema)]
struct Withheld {
    /// Whether the status shows an id.
    context_id_present: bool,
    /// Whether it shows a version.
    version_present: bool,
}

pub(super) fn statuses(moments: Vec<Moment>) -> Statuses {
    let mut statuses = Statuses::default();
    for moment in moments {
        match moment {
            Moment::Running => statuses.running_status = Some(CreateStatus::Busy(Withheld::default())),
            Moment::Completed { context_id, version } => {
                statuses.completed_status = Some(CreateStatus::Active { context_id, version });
            }
            Moment::Failed { error_code } => {
                statuses.failed_status =
                    Some(CreateStatus::Failed { error_code, withheld: Withheld::default() });
            }
        }
    }
    statuses
}
