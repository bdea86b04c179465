//! Why a step did not succeed.

use std::fmt;

use crate::model::{Invalid, Outcome};

/// The result of a step, or of a part of one.
pub type Try<T = ()> = Result<T, Stop>;

/// Why a step did not succeed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Stop {
    /// The implementation did not do what the step needs.
    Unmet(String),
    /// The step needs the result of an earlier one, which has none.
    Unreached(String),
    /// The implementation has no such part, so the case is skipped.
    Unsupported(String),
    /// The implementation declines something optional, so the case does not apply.
    Declined(String),
    /// The scenario, the launcher or the machine is at fault, so there is no verdict.
    Error(String),
}

impl Stop {
    /// A [`Stop::Error`] with this cause.
    pub fn error(cause: impl fmt::Display) -> Self {
        Self::Error(cause.to_string())
    }

    /// Whether this ends the play, whatever the step.
    pub(super) fn is_fatal(&self) -> bool {
        matches!(self, Self::Unsupported(_) | Self::Declined(_) | Self::Error(_))
    }

    /// The same, saying where it happened.
    pub(super) fn within(self, place: impl fmt::Display) -> Self {
        match self {
            Self::Unmet(why) => Self::Unmet(format!("{place}: {why}")),
            Self::Error(why) => Self::Error(format!("{place}: {why}")),
            other => other,
        }
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreached(why) => write!(formatter, "not reached: {why}"),
            Self::Unmet(why) | Self::Unsupported(why) | Self::Declined(why) | Self::Error(why) => {
                formatter.write_str(why)
            }
        }
    }
}

impl From<Invalid> for Stop {
    fn from(invalid: Invalid) -> Self {
        Self::error(invalid)
    }
}

impl From<Stop> for Outcome {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Unsupported(why) => Self::Unsupported(why),
            Stop::Declined(why) => Self::NotOffered(why),
            other => Self::Error(other.to_string()),
        }
    }
}

/// `value` as text that fits in a message.
pub(super) fn brief(value: &impl fmt::Display) -> String {
    const MOST_CHARS: usize = 300;
    let text = value.to_string();
    match text.char_indices().nth(MOST_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
