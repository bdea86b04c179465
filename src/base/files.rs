//! Reading files as text or TOML, and matching their names.

use std::{
    borrow::Cow,
    collections::BTreeSet,
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use globset::{Glob, GlobSet, GlobSetBuilder};
use serde::de::DeserializeOwned;

use super::{SetupError, limits};

/// Every file that has been read or noted. Kept here, where all reading is done, so that no command can
/// overlook one of its inputs and write over it.
static INPUTS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

#[cfg(feature = "cli")]
pub(crate) fn inputs() -> Vec<PathBuf> {
    INPUTS.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
}

/// Counts a file as an input, even if it is never read.
pub(crate) fn note_input(path: &Path) {
    INPUTS.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned());
}

/// Reads a UTF-8 file, or a UTF-16 one with a byte order mark.
pub fn read_text(path: &Path) -> io::Result<String> {
    decode(read_bytes(path)?)
}

/// Reads a file of at most [`limits::FILE_BYTES`].
pub(crate) fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let limit = limits::FILE_BYTES as u64;
    let too_large =
        || io::Error::other(format!("larger than the limit of {}", limits::mebibytes(limits::FILE_BYTES)));
    note_input(path);
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size > limit {
        return Err(too_large());
    }
    // A pipe has no size to check beforehand.
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

/// The text of a file's bytes, without its byte order mark.
pub(crate) fn decode(mut bytes: Vec<u8>) -> io::Result<String> {
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        let (line, last) = before.split('\n').enumerate().last().unwrap_or_default();
        let (line, column) = (line + 1, last.chars().count() + 1);
        let message =
            format!("not valid {} at line {line} column {column}; save it as UTF-8", encoding.name());
        return Err(io::Error::new(io::ErrorKind::InvalidData, message));
    }
    match text {
        Cow::Owned(text) => Ok(text),
        Cow::Borrowed(text) => {
            // Reusing the buffer keeps a large file from being in memory twice.
            let mark = bytes.len() - text.len();
            bytes.drain(..mark);
            String::from_utf8(bytes).map_err(io::Error::other)
        }
    }
}

/// Reads a TOML file. An error shows the line, and where in it.
pub(crate) fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<T, SetupError> {
    let text = read_text(path).map_err(|error| SetupError::unreadable(path, &error))?;
    toml::from_str(&text).map_err(|error| SetupError::in_file(path, error.to_string().trim_end()))
}

pub(crate) fn glob_set(globs: &[String]) -> Result<GlobSet, String> {
    let mut set = GlobSetBuilder::new();
    for glob in globs {
        let glob = glob.trim_start_matches("./").trim_end_matches('/');
        set.add(Glob::new(glob).map_err(|error| error.to_string())?);
    }
    set.build().map_err(|error| error.to_string())
}

/// Whether a glob matches the label, or its end from some folder on.
pub(crate) fn glob_matches(globs: &GlobSet, label: &str) -> bool {
    globs.is_match(label) || label.match_indices('/').any(|(at, _)| globs.is_match(&label[at + 1..]))
}

/// Replaces a file whole or not at all, with what `produce` writes.
#[cfg(feature = "accept")]
pub(crate) fn replace(path: &Path, produce: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    // Writing through a link keeps the link.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    std::fs::create_dir_all(folder)?;
    // Made as any file is, so that it gets the usual permissions and not a temporary file's.
    let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Ok(metadata) = path.metadata() {
        draft.as_file().set_permissions(metadata.permissions())?;
    }
    produce(draft.as_file_mut())?;
    draft.as_file().sync_all()?;
    draft.persist(&path).map(drop).map_err(|error| error.error)
}
