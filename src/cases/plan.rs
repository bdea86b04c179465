//! The files of a run, each read and indexed.

use std::path::PathBuf;

use sha2::{Digest, Sha256};

use super::{Case, Content, Extent, Layouts, Slot, find};
use crate::{
    base::{FileError, files, parallel},
    json::Document,
    source::Source,
};

/// Whether to take each file's SHA-256, which only reports need.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Hashing {
    Skip,
    Record,
}

/// Files, sorted by label, with their cases.
#[derive(Default)]
pub(crate) struct Plan<'p> {
    pub files: Vec<VectorFile<'p>>,
}

pub(crate) struct VectorFile<'p> {
    /// The file's part in case names.
    pub label: String,
    pub path: PathBuf,
    pub sha256: Option<String>,
    /// Absent if the file could not be read as JSON.
    pub document: Option<Document>,
    pub slots: Vec<Slot<'p>>,
}

impl<'p> Plan<'p> {
    /// One file for each source, in their order.
    pub fn load(layouts: &'p Layouts, sources: &[Source], hashing: Hashing) -> Self {
        let mut files = Vec::with_capacity(sources.len());
        parallel::each_in_order(
            sources,
            |source| VectorFile::read(layouts, source, hashing),
            |file| files.push(file),
        );
        Self { files }
    }

    /// Every case, in order.
    pub fn cases(&self) -> impl Iterator<Item = Case<'_>> + Clone {
        self.files.iter().flat_map(VectorFile::cases)
    }
}

impl<'p> VectorFile<'p> {
    fn read(layouts: &'p Layouts, source: &Source, hashing: Hashing) -> Self {
        let (label, path) = (source.label.clone(), source.path.clone());
        match source.read() {
            Ok(bytes) => Self::from_bytes(layouts, label, path, bytes, hashing),
            Err(message) => Self::empty(label, path).broken(FileError::new(message)),
        }
    }

    /// A file that is already in memory.
    pub fn from_bytes(
        layouts: &'p Layouts,
        label: String,
        path: PathBuf,
        bytes: Vec<u8>,
        hashing: Hashing,
    ) -> Self {
        let sha256 = (hashing == Hashing::Record).then(|| hex::encode(Sha256::digest(&bytes)));
        let file = Self { sha256, ..Self::empty(label, path) };
        let text = match files::decode(bytes) {
            Ok(text) => text,
            Err(error) => return file.broken(FileError::new(error.to_string())),
        };
        let find_cases = |document: &Document| {
            layouts.of(&file.label, document).and_then(|layout| find::find(&file.label, document, layout))
        };
        match Document::parse(file.path.display().to_string(), text, find_cases) {
            Ok((document, Ok(slots))) => Self { slots, document: Some(document), ..file },
            Ok((document, Err(message))) => {
                file.broken(FileError { location: document.location(document.root()), message })
            }
            Err((location, message)) => file.broken(FileError { location: Some(location), message }),
        }
    }

    /// A file with no cases yet.
    pub fn empty(label: String, path: PathBuf) -> Self {
        Self { label, path, sha256: None, document: None, slots: Vec::new() }
    }

    pub fn cases(&self) -> impl Iterator<Item = Case<'_>> + Clone {
        self.slots.iter().map(|slot| Case { file: self, slot })
    }

    fn broken(mut self, error: FileError) -> Self {
        self.slots.push(Slot { name: self.label.clone(), content: Content::broken(error, Extent::File) });
        self
    }
}
