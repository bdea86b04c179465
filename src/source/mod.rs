//! From paths to the JSON of the vector files that they stand for.

mod find;
pub(crate) mod format;
mod group;
mod kinds;
mod parts;
pub(crate) mod reading;
mod root;
mod walk;

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

pub(crate) use self::{
    find::Finder,
    format::Format,
    group::{Reader, Readers},
    reading::Reading,
    root::Root,
};
use crate::{
    base::{FileError, files},
    json::Document,
};

/// A vector file, with any files that belong to it.
pub(crate) struct Source {
    pub file: SourceFile,
    pub origin: Origin,
    /// The list that selects it.
    pub list: Option<PathBuf>,
}

#[derive(Clone)]
pub(crate) struct SourceFile {
    /// The file's part in case names.
    pub label: String,
    pub path: PathBuf,
}

/// Where a source's bytes are.
pub(crate) enum Origin {
    Disk,
    /// In a file for each of the reading's parts. These are the files after the first.
    Parts(Arc<Reading>, Vec<SourceFile>),
    /// In a list of the files to use, which has no cases itself.
    List,
    /// In the program, as a part of a suite.
    Embedded(&'static str),
    /// Nowhere, for this reason.
    Unreadable(String),
}

/// The bytes of each file of a source. An optional part may have none.
pub(crate) type Contents = Vec<Option<Vec<u8>>>;

#[cfg(feature = "cli")]
impl SourceFile {
    /// Whether it would be taken for prose or a script.
    pub fn is_doubtful(&self) -> bool {
        !kinds::is_data(&self.path)
    }
}

impl Source {
    pub fn new(label: String, path: PathBuf, origin: Origin) -> Self {
        Self { file: SourceFile { label, path }, origin, list: None }
    }

    /// The file, and then its partners.
    pub fn files(&self) -> impl Iterator<Item = &SourceFile> {
        let partners = if let Origin::Parts(_, partners) = &self.origin { &partners[..] } else { &[] };
        std::iter::once(&self.file).chain(partners)
    }

    /// Whether no part is missing that must be there.
    fn is_complete(&self) -> bool {
        let Origin::Parts(reading, _) = &self.origin else { return true };
        self.files().zip(&reading.parts).all(|(file, part)| part.optional || file.path.exists())
    }

    /// Every path at which a change may change the cases.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files().map(|file| file.path.as_path()).chain(self.list.as_deref())
    }

    pub fn read(&self) -> Result<Contents, String> {
        let reading = match &self.origin {
            Origin::Disk | Origin::List => {
                let bytes =
                    files::read_bytes(&self.file.path).map_err(|error| format!("cannot read: {error}"))?;
                return Ok(vec![Some(bytes)]);
            }
            Origin::Embedded(text) => return Ok(vec![Some(text.as_bytes().into())]),
            Origin::Unreadable(why) => return Err(why.clone()),
            Origin::Parts(reading, _) => reading,
        };
        let read = |(file, part): (&SourceFile, &reading::Part)| match file.path.metadata() {
            // A link that leads nowhere is no missing part, but one that cannot be read.
            Err(error) if error.kind() == io::ErrorKind::NotFound && !file.path.is_symlink() => {
                let present = self.files().find(|file| file.path.exists()).unwrap_or(&self.file);
                let missing = format!("{} lacks its partner {}", present.label, file.label);
                if part.optional { Ok(None) } else { Err(missing) }
            }
            Ok(metadata) if !metadata.is_file() => Err(format!("{} is not a regular file", file.label)),
            _ => files::read_bytes(&file.path)
                .map(Some)
                .map_err(|error| format!("cannot read {}: {error}", file.label)),
        };
        self.files().zip(&reading.parts).map(read).collect()
    }

    /// Whether a layout with this reading is for such files. `is_named` says that its `files` match them.
    pub fn suits(&self, reading: &Reading, is_named: bool) -> bool {
        if let Origin::Parts(own, _) = &self.origin {
            return own.parts == reading.parts && own.marker == reading.marker;
        }
        let has_format =
            |format: Format| is_named || Format::of(&self.file.path).is_none_or(|own| format.passes_for(own));
        let is_marked = || {
            let path = std::path::absolute(&self.file.path).unwrap_or_default();
            path.ancestors().any(|folder| group::is_marked(reading, folder))
        };
        reading.parts.is_empty()
            && reading.format.is_none_or(has_format)
            && (reading.marker.is_empty() || is_marked())
    }

    /// The format in which `reading` takes a source of one file.
    pub fn format(&self, reading: &Reading) -> Format {
        reading.format_of(&self.file.path)
    }

    /// The JSON that `reading` makes of the source's contents.
    pub fn document(&self, contents: &Contents, reading: &Reading) -> Result<Document, FileError> {
        match self.origin {
            Origin::Parts(..) => parts::read(self, contents, reading),
            _ => self.format(reading).read(&self.file.path, contents[0].clone().unwrap_or_default(), reading),
        }
    }

    /// For a list of the files to use: an error for each line that names no file.
    pub fn missing_from_list(&self, bytes: Vec<u8>) -> Vec<(String, FileError)> {
        group::missing_from_list(&self.file.path, bytes)
    }
}
