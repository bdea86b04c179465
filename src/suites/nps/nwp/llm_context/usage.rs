//! The rules among a completion's token counts (§7.5, §7.6.7).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Deserialize, JsonSchema)]
pub(super) struct Usage {
    /// All input tokens.
    input_tokens: Option<u32>,
    /// Those taken from a cache.
    reused_tokens: Option<u32>,
    /// Those evaluated anew.
    evaluated_tokens: Option<u32>,
    /// Whether a cache was used.
    cache_hit: Option<bool>,
    /// The size of the request's payload.
    wire_input_bytes: Option<u64>,
}

#[derive(Serialize, JsonSchema)]
pub(in crate::suites::nps::nwp) struct UsageReport {
    /// Whether reused and evaluated tokens add up to the input, or one of the three is unknown.
    usage_equation_valid: bool,
    /// Whether a claimed cache hit comes with reused tokens.
    cache_hit_valid: bool,
    /// Whether the context saved bytes; null if either size is unknown.
    wire_input_smaller_than_stateless: Option<bool>,
}

impl Usage {
    pub(super) fn check(&self, stateless_bytes: Option<u64>) -> UsageReport {
        let counts = self.input_tokens.zip(self.reused_tokens).zip(self.evaluated_tokens);
        UsageReport {
            usage_equation_valid: counts
                .is_none_or(|((input, reused), evaluated)| reused.checked_add(evaluated) == Some(input)),
            cache_hit_valid: self.cache_hit != Some(true)
                || self.reused_tokens.is_some_and(|reused| reused > 0),
            wire_input_smaller_than_stateless: self
                .wire_input_bytes
                .zip(stateless_bytes)
                .map(|(stateful, stateless)| stateful < stateless),
        }
    }
}
