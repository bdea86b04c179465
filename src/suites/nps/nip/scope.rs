//! What a scope allows, and whether one scope lies within another (NIP §5.1, §7 step 6, §10.3).

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::pattern::{self, Pattern};
use crate::{
    Invalid,
    suites::nps::{
        common::{MaybeRejection, Rejection},
        nwp,
    },
};

/// What an identity may reach.
#[derive(Deserialize, JsonSchema)]
pub(in crate::suites::nps) struct Scope {
    /// `nwp://` patterns of at most 2048 bytes. `*` is one path segment, but `**` and a final `*` are
    /// one or more. Other text covers no node, and lies only within the same text.
    #[serde(default)]
    nodes: BTreeSet<String>,
    /// Actions, compared exactly.
    #[serde(default)]
    actions: BTreeSet<String>,
    /// The most CGN that a request may cost. Absent means no limit.
    max_token_budget: Option<u64>,
}

impl Scope {
    /// Refuses a `url` for which [`Scope::covers_node`] would take too long.
    pub(super) fn check_cost(&self, url: Option<&String>) -> Result<(), Invalid> {
        pattern::check_cost(&self.nodes, url)
    }

    pub(super) fn covers_node(&self, url: &str) -> bool {
        Pattern::node(url).is_some_and(|node| {
            self.nodes.iter().filter_map(|text| Pattern::scope(text)).any(|pattern| pattern.covers(&node))
        })
    }

    /// Whether `other` allows nothing that this scope does not.
    pub(in crate::suites::nps) fn contains(&self, other: &Self) -> Result<bool, Invalid> {
        Ok(nodes_contain(&self.nodes, &other.nodes)?
            && other.actions.is_subset(&self.actions)
            && self.affords(other.max_token_budget.unwrap_or(u64::MAX)))
    }

    fn affords(&self, cost: u64) -> bool {
        self.max_token_budget.is_none_or(|budget| cost <= budget)
    }
}

/// Whether each entry of `inner` lies within an entry of `outer`.
pub(super) fn nodes_contain(outer: &BTreeSet<String>, inner: &BTreeSet<String>) -> Result<bool, Invalid> {
    pattern::check_cost(outer, inner.difference(outer))?;
    let patterns: Vec<_> = outer.iter().filter_map(|text| Pattern::scope(text)).collect();
    Ok(inner.difference(outer).all(|text| {
        Pattern::scope(text).is_some_and(|narrower| patterns.iter().any(|pattern| pattern.covers(&narrower)))
    }))
}

/// Checks a request against an identity's scope: first its node and action, then its cost (NIP §7 step 6).
#[derive(Deserialize, JsonSchema)]
pub(super) struct ScopeCheck {
    /// The identity's scope.
    scope: Scope,
    /// The request to check.
    request: ScopedRequest,
}

/// What a request asks for.
#[derive(Deserialize, JsonSchema)]
struct ScopedRequest {
    /// The `nwp://` URL of the target.
    node: String,
    /// The action, if the request has one.
    action: Option<String>,
    /// The estimated cost in CGN.
    #[serde(default)]
    estimated_cgn: u64,
}

/// Whether the scope allows the request.
#[derive(Serialize, JsonSchema)]
pub(super) struct ScopeDecision {
    /// Whether the request is allowed.
    r#match: bool,
    #[serde(flatten)]
    rejection: MaybeRejection,
}

pub(super) fn evaluate(input: ScopeCheck) -> Result<ScopeDecision, Invalid> {
    input.scope.check_cost(Some(&input.request.node))?;
    let rejection = check(&input.scope, &input.request).err();
    Ok(ScopeDecision { r#match: rejection.is_none(), rejection: rejection.into() })
}

fn check(scope: &Scope, request: &ScopedRequest) -> Result<(), Rejection> {
    let action_allowed = request.action.as_ref().is_none_or(|action| scope.actions.contains(action));
    nwp::errors::AUTH_NID_SCOPE_VIOLATION.unless(action_allowed && scope.covers_node(&request.node))?;
    nwp::errors::BUDGET_EXCEEDED.unless(scope.affords(request.estimated_cgn))
}
