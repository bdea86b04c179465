//! Whether a manifest tells the truth about its contexts (§4.2a).

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::stored::Persistence;
use crate::Invalid;

const OPERATIONS: [&str; 5] = ["create", "append", "fork", "reset", "release"];

#[derive(Deserialize, JsonSchema)]
pub(super) struct Profile {
    /// Must be `0.2` if there is a `context`.
    profile_version: Option<String>,
    /// Must list `llm.complete` and the lifecycle actions if contexts are supported.
    #[serde(default)]
    actions: BTreeSet<String>,
    /// The context descriptor.
    context: Option<Descriptor>,
}

#[derive(Deserialize, JsonSchema)]
struct Descriptor {
    /// Whether the node has contexts. If so, all the other members are required.
    supported: bool,
    /// Some of `create`, `append`, `fork`, `reset` and `release`.
    operations: Option<BTreeSet<String>>,
    /// `connection`, `process` or `durable`.
    persistence: Option<serde_json::Value>,
    /// The most live contexts of one owner.
    max_contexts_per_principal: Option<u32>,
    /// The longest idle time.
    max_ttl_seconds: Option<u32>,
    /// How long a tombstone stays.
    tombstone_seconds: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Implemented {
    /// The operations that the node really has. If absent, those that it advertises.
    implemented_operations: Option<BTreeSet<String>>,
    /// The persistence that it really has. If absent, what it advertises.
    implemented_persistence: Option<Persistence>,
}

#[derive(Serialize, JsonSchema)]
pub(in crate::suites::nps::nwp) struct ProfileReport {
    /// Whether the profile is complete and claims exactly what is implemented.
    manifest_valid: bool,
    /// Whether it claims an operation that is not.
    advertised_unimplemented_operation: bool,
    /// The capability that the node must then advertise too.
    requires_capability: Option<&'static str>,
}

impl Profile {
    pub(super) fn check(&self, implemented: &Implemented) -> Result<ProfileReport, Invalid> {
        if self.profile_version.is_none() && self.actions.is_empty() && self.context.is_none() {
            return Err(Invalid::new("`manifest` needs `profile_version`, `actions` or `context`"));
        }
        let supported = self.context.as_ref().filter(|context| context.supported);
        let advertised = supported.and_then(|context| context.operations.as_ref());
        let is_stateless = implemented.implemented_operations.as_ref().is_none_or(BTreeSet::is_empty);
        Ok(ProfileReport {
            manifest_valid: (self.context.is_none() || self.profile_version.as_deref() == Some("0.2"))
                && supported.map_or(is_stateless, |context| self.describes(context, implemented)),
            advertised_unimplemented_operation: advertised
                .zip(implemented.implemented_operations.as_ref())
                .is_some_and(|(advertised, implemented)| !advertised.is_subset(implemented)),
            requires_capability: supported.map(|_| "llm:context"),
        })
    }

    fn describes(&self, context: &Descriptor, implemented: &Implemented) -> bool {
        let persistence = context.persistence.as_ref().and_then(|level| Persistence::deserialize(level).ok());
        let (Some(operations), Some(persistence)) = (&context.operations, persistence) else { return false };
        let limits = [context.max_contexts_per_principal, context.max_ttl_seconds, context.tombstone_seconds];
        limits.iter().all(Option::is_some)
            && operations.iter().all(|operation| OPERATIONS.contains(&operation.as_str()))
            && implemented.implemented_operations.as_ref().is_none_or(|real| real == operations)
            && implemented.implemented_persistence.is_none_or(|real| real == persistence)
            && self.actions.contains("llm.complete")
            && self.actions.contains("llm.context.status")
            && self.actions.contains("llm.context.release") == operations.contains("release")
    }
}
