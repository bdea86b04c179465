//! Registry security profiles (NDP §7.3).

use jiff::SignedDuration;
use schemars::JsonSchema;
use serde::Deserialize;

/// The security profile under which a registry runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Profile {
    LocalDev,
    OrgPrivate,
    PublicFederated,
}

impl Profile {
    /// How far an announcement's timestamp may be from the time of its receipt, if there is a limit.
    pub(super) fn replay_window(self) -> Option<SignedDuration> {
        (self != Self::LocalDev).then_some(SignedDuration::from_secs(300))
    }

    /// Whether the registry's state must outlive a restart (NDP-P19-01).
    pub(super) fn is_durable(self) -> bool {
        self != Self::LocalDev
    }
}
