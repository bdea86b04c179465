//! From paths to the bytes of the vector files that they stand for.

mod find;
mod root;

use std::path::PathBuf;

pub(crate) use self::{find::Finder, root::Root};
use crate::base::files;

/// A vector file.
pub(crate) struct Source {
    /// The file's part in case names.
    pub label: String,
    pub path: PathBuf,
    pub origin: Origin,
}

/// Where a source's bytes are.
pub(crate) enum Origin {
    Disk,
    /// In the program, as a part of a suite.
    Embedded(&'static str),
    /// Nowhere, for this reason.
    Unreadable(String),
}

impl Source {
    pub fn read(&self) -> Result<Vec<u8>, String> {
        match &self.origin {
            Origin::Disk => files::read_bytes(&self.path).map_err(|error| format!("cannot read: {error}")),
            Origin::Embedded(text) => Ok(text.as_bytes().into()),
            Origin::Unreadable(why) => Err(why.clone()),
        }
    }
}
