//! Finding the vector files at and below some paths.

use std::{
    collections::{BTreeMap, HashSet},
    path::{Path, PathBuf},
};

use globset::GlobSet;
use walkdir::{DirEntry, WalkDir};

use super::{Origin, Root, Source};
use crate::base::{files::glob_matches, text::printable};

/// In place of a path, `suite:NAME` stands for the vectors that are embedded in that suite.
const SUITE_PREFIX: &str = "suite:";

/// Finds a project's vector files.
#[derive(Clone)]
pub(crate) struct Finder {
    pub root: Root,
    pub exclude: GlobSet,
    /// Each embedded file's suite, label and text.
    pub embedded: Vec<(&'static str, &'static str, &'static str)>,
}

impl Finder {
    /// The files at and below `paths`, once each, sorted by label.
    pub fn find(&self, paths: &[PathBuf]) -> Vec<Source> {
        let mut sources = BTreeMap::new();
        for source in paths.iter().flat_map(|path| self.at(path)) {
            sources.entry(source.label.clone()).or_insert(source);
        }
        sources.into_values().collect()
    }

    /// Whether `path` is of the form `suite:NAME`.
    pub fn names_suite(path: &Path) -> bool {
        path.to_str().is_some_and(|path| path.starts_with(SUITE_PREFIX))
    }

    /// Whether `path` names a file, a folder or a suite with vectors.
    pub fn exists(&self, path: &Path) -> bool {
        self.embedded_at(path).next().is_some()
            || !path.symlink_metadata().is_err_and(|error| error.kind() == std::io::ErrorKind::NotFound)
    }

    /// Whether `exclude` leaves out the file or folder with this label.
    pub fn is_excluded(&self, label: &str) -> bool {
        glob_matches(&self.exclude, label)
    }

    fn embedded_at(&self, path: &Path) -> impl Iterator<Item = Source> {
        let wanted = path.to_str().and_then(|path| path.strip_prefix(SUITE_PREFIX));
        let files = self.embedded.iter().filter(move |(suite, ..)| Some(*suite) == wanted);
        files.map(|(_, label, text)| Source {
            label: (*label).into(),
            path: label.into(),
            origin: Origin::Embedded(text),
        })
    }

    fn at(&self, path: &Path) -> Vec<Source> {
        let embedded: Vec<_> = self.embedded_at(path).collect();
        if !embedded.is_empty() {
            return embedded;
        }
        let mut found = if path.is_dir() { self.walk(path) } else { vec![(path.to_owned(), Origin::Disk)] };
        if found.is_empty() {
            found.push((
                path.to_owned(),
                Origin::Unreadable("no vector files (*.json) in this folder".into()),
            ));
        }
        let source = |(path, origin): (PathBuf, _)| Source {
            label: printable(&self.root.label(&path)).into_owned(),
            path,
            origin,
        };
        found.into_iter().map(source).collect()
    }

    fn walk(&self, folder: &Path) -> Vec<(PathBuf, Origin)> {
        let is_excluded = |path: &Path| {
            is_editor_debris(path) || (!self.exclude.is_empty() && self.is_excluded(&self.root.label(path)))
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
                    Some((entry.into_path(), Origin::Unreadable("not a regular file".to_owned())))
                }
                Ok(entry) => Some((entry.into_path(), Origin::Disk)),
                // A link back to a folder that is being walked hides nothing.
                Err(error) if error.loop_ancestor().is_some() || error.path().is_some_and(is_excluded) => {
                    None
                }
                Err(error) => {
                    let cause = error.io_error().map_or_else(|| error.to_string(), ToString::to_string);
                    Some((
                        error.path().unwrap_or(folder).to_owned(),
                        Origin::Unreadable(format!("cannot read: {cause}")),
                    ))
                }
            })
            .collect()
    }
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
