//! From paths to the vector files that they stand for.

use std::{
    collections::{BTreeMap, HashSet},
    path::{Path, PathBuf},
};

use globset::GlobSet;
use walkdir::{DirEntry, WalkDir};

use crate::{json, problem::printable, project::Project};

/// A file to load, or why a path gives none.
pub(crate) struct Source {
    pub label: String,
    pub path: PathBuf,
    pub fault: Option<String>,
}

impl Source {
    pub fn read(&self) -> Result<Vec<u8>, String> {
        let read = || json::read_bytes(&self.path).map_err(|error| format!("cannot read: {error}"));
        self.fault.clone().map_or_else(read, Err)
    }
}

/// The files at and below `paths`, once each, sorted by label.
pub(crate) fn find(project: &Project, paths: &[PathBuf]) -> Vec<Source> {
    let mut sources = BTreeMap::new();
    for path in paths {
        let mut found = if path.is_dir() { walk(project, path) } else { vec![(path.clone(), None)] };
        if found.is_empty() {
            found.push((path.clone(), Some("no vector files (*.json) in this folder".to_owned())));
        }
        for (path, fault) in found {
            let label = printable(&project.label(&path)).into_owned();
            sources.entry(label.clone()).or_insert(Source { label, path, fault });
        }
    }
    sources.into_values().collect()
}

fn walk(project: &Project, folder: &Path) -> Vec<(PathBuf, Option<String>)> {
    let is_excluded = |path: &Path| {
        is_editor_debris(path)
            || (!project.exclude.is_empty() && matches(&project.exclude, &project.label(path)))
    };
    // Links can lead to one folder by very many ways.
    let mut linked = HashSet::new();
    let mut is_new = |entry: &DirEntry| {
        !(entry.path_is_symlink() && entry.file_type().is_dir())
            || linked.insert(entry.path().canonicalize().ok())
    };
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let entries =
        entries.filter_entry(|entry| entry.depth() == 0 || (!is_excluded(entry.path()) && is_new(entry)));
    entries
        .filter_map(|entry| match entry {
            Ok(entry) if entry.file_type().is_dir() || !is_json(entry.path()) => None,
            // Reading a pipe that nobody writes to would never end.
            Ok(entry) if !entry.file_type().is_file() => {
                Some((entry.into_path(), Some("not a regular file".to_owned())))
            }
            Ok(entry) => Some((entry.into_path(), None)),
            // A link back to a folder that is being walked hides nothing.
            Err(error) if error.loop_ancestor().is_some() || error.path().is_some_and(is_excluded) => None,
            Err(error) => {
                let cause = error.io_error().map_or_else(|| error.to_string(), ToString::to_string);
                Some((error.path().unwrap_or(folder).to_owned(), Some(format!("cannot read: {cause}"))))
            }
        })
        .collect()
}

/// Whether a glob matches the label, or its end from some folder on.
pub(super) fn matches(globs: &GlobSet, label: &str) -> bool {
    globs.is_match(label) || label.match_indices('/').any(|(at, _)| globs.is_match(&label[at + 1..]))
}

fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

/// The resource forks of macOS and the lock files of Emacs, which borrow a real file's name.
fn is_editor_debris(path: &Path) -> bool {
    path.file_name()
        .and_then(|name| name.to_str())
        .is_some_and(|name| name.starts_with("._") || name.starts_with(".#"))
}
