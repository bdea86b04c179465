//! A run split into parts.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
#[cfg(feature = "cli")]
use sha2::{Digest, Sha256};

/// One of several parts of a run: every `count`th case, from the `index`th on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Shard {
    /// Which part, from 1.
    pub index: usize,
    /// How many parts there are.
    pub count: usize,
    /// How many cases all the parts select together, for each implementation.
    pub selected: usize,
    /// The SHA-256, in hex, of the names of those cases, each followed by a line feed.
    pub selection: String,
}

impl Shard {
    pub(super) fn exists(&self) -> bool {
        (1..=self.count).contains(&self.index)
    }

    /// This part of the cases with these names.
    #[cfg(feature = "cli")]
    pub(crate) fn of<'a>(&self, names: impl Iterator<Item = &'a str> + Clone) -> Self {
        let lines = names.clone().flat_map(|name| [name, "\n"]);
        let selection = hex::encode(lines.fold(Sha256::new(), Digest::chain_update).finalize());
        Self { selected: names.count(), selection, ..*self }
    }

    /// How many of the selected cases are this part's.
    pub(crate) fn share(&self) -> usize {
        self.selected.saturating_sub(self.index - 1).div_ceil(self.count)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.index, self.count)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.split_once('/')
            .and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()))
            .map(|(index, count)| Self { index, count, selected: 0, selection: String::new() })
            .filter(Self::exists)
            .ok_or("write K/N, with K from 1 to N")
    }
}
