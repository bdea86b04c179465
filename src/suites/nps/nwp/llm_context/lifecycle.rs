//! Release, expiry and tombstones (§7.6.2, §7.6.4, §7.6.6).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::stored::{ContextState, StoredContext, next_version};
use crate::{
    Invalid,
    suites::nps::{common::Rejection, nwp::errors::CONTEXT_NOT_FOUND},
};

/// Something done to a context. The three `mutate` steps mean the same: try a mutation.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum LifecycleStep {
    Release,
    Status,
    Mutate,
    MutateReleased,
    MutateUnknown,
    RemoveTombstone,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct ExpiryBranch {
    /// The context's version while it is active.
    active_version: u64,
    /// What ends it.
    event: ExpiryEvent,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum ExpiryEvent {
    IdleTtlElapsed,
}

/// What the steps gave. A member is null if no step reached it.
#[derive(Default, Serialize, JsonSchema)]
pub(in crate::suites::nps::nwp) struct Lifecycle {
    /// The receipt of the release.
    release_receipt: Option<Versioned>,
    /// The status of the released context.
    status_after_release: Option<Versioned>,
    /// The answer to changing the released context.
    mutation_after_release: Option<Rejection>,
    /// The answer to changing a context whose tombstone is gone.
    mutation_after_tombstone_removal: Option<Rejection>,
    /// The tombstone of the expired context.
    expiry_tombstone: Option<Versioned>,
    /// The answer to changing the expired context.
    mutation_after_expiry: Option<Rejection>,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
struct Versioned {
    /// The context's state.
    state: ContextState,
    /// Its version.
    version: u64,
}

pub(super) fn run(
    stored: Option<StoredContext>,
    steps: &[LifecycleStep],
    expiry: Option<ExpiryBranch>,
) -> Result<Lifecycle, Invalid> {
    if stored.is_none() && !steps.is_empty() {
        return Err(Invalid::new("`sequence` needs `pre_state`"));
    }
    let mut report = Lifecycle::default();
    let mut context = stored.map(|stored| Versioned { state: stored.state, version: stored.version });
    for step in steps {
        context = report.step(context, step)?;
    }
    if let Some(ExpiryBranch { active_version, event: ExpiryEvent::IdleTtlElapsed }) = expiry {
        // §7.6.4: unlike release, expiry keeps the version.
        report.expiry_tombstone = Some(Versioned { state: ContextState::Expired, version: active_version });
        report.step(report.expiry_tombstone, &LifecycleStep::Mutate)?;
    }
    Ok(report)
}

impl Lifecycle {
    /// Records the answer to `step`, and gives the context afterwards.
    fn step(
        &mut self,
        context: Option<Versioned>,
        step: &LifecycleStep,
    ) -> Result<Option<Versioned>, Invalid> {
        use ContextState::{Active, Expired, Released};
        use LifecycleStep::{Release, RemoveTombstone, Status};

        let Some(Versioned { state, version }) = context else {
            if !matches!(step, Status | RemoveTombstone) {
                self.mutation_after_tombstone_removal = Some(CONTEXT_NOT_FOUND);
            }
            return Ok(None);
        };
        match (step, state) {
            (Release, Active) => {
                self.release_receipt = Some(Versioned { state: Released, version: next_version(version)? });
                return Ok(self.release_receipt);
            }
            (RemoveTombstone, Released | Expired) => return Ok(None),
            (Status, Released) => self.status_after_release = context,
            (Status, Expired) => self.expiry_tombstone = context,
            (Status | RemoveTombstone, Active) => {}
            (_, Active) => return Ok(Some(Versioned { state, version: next_version(version)? })),
            (_, Released) => self.mutation_after_release = state.check_mutable().err(),
            (_, Expired) => self.mutation_after_expiry = state.check_mutable().err(),
        }
        Ok(context)
    }
}
