//! The files below a folder, and the paths that a glob matches.

use std::{
    collections::{HashSet, VecDeque},
    fs,
    path::{Path, PathBuf},
};

use globset::Glob;
use walkdir::WalkDir;

use super::kinds;

/// A file, or a path and why no vectors can be had from it.
pub(super) type Found = (PathBuf, Option<String>);

/// Every file below `folders`, and each empty folder. A folder that several ways lead to is walked once,
/// under its own name if that is one of them.
pub(super) fn walk(mut folders: Vec<PathBuf>, is_excluded: &dyn Fn(&Path) -> bool) -> Vec<Found> {
    folders.sort_by_key(|folder| folder.is_symlink());
    let (mut waiting, mut walked, mut found) = (VecDeque::from(folders), HashSet::new(), Vec::new());
    while let Some(start) = waiting.pop_front() {
        let real_start = start.canonicalize().unwrap_or_else(|_| start.clone());
        let mut entries = WalkDir::new(&start).sort_by_file_name().into_iter();
        while let Some(entry) = entries.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    let cause = error.io_error().map_or_else(|| error.to_string(), ToString::to_string);
                    let path = error.path().unwrap_or(&start).to_owned();
                    found
                        .extend((!is_excluded(&path)).then(|| (path, Some(format!("cannot read: {cause}")))));
                    continue;
                }
            };
            let (path, is_start) = (entry.path(), entry.depth() == 0);
            let is_left_out = !is_start && (kinds::is_debris(path) || is_excluded(path));
            if is_start || entry.file_type().is_dir() {
                if is_left_out || !walked.insert(real_start.join(path.strip_prefix(&start).unwrap_or(path))) {
                    entries.skip_current_dir();
                } else if is_empty(path) {
                    let why = "no vector files in this folder, which is empty; if it is a submodule, check it out, \
                               and otherwise remove it or leave it out with `exclude`";
                    found.push((path.to_owned(), Some(why.to_owned())));
                }
            } else if is_left_out {
            } else if entry.path_is_symlink() && path.is_dir() {
                waiting.push_back(entry.into_path());
            } else {
                let is_regular = entry.file_type().is_file();
                found.push(if is_regular { (entry.into_path(), None) } else { file(entry.into_path()) });
            }
        }
    }
    found
}

/// Something that is no folder.
pub(super) fn file(path: PathBuf) -> Found {
    let fault = match path.metadata() {
        Ok(metadata) if metadata.is_file() => None,
        // Reading a pipe that nobody writes to would never end.
        Ok(_) => Some("not a regular file".to_owned()),
        Err(error) => Some(format!("cannot read: {error}")),
    };
    (path, fault)
}

fn is_empty(folder: &Path) -> bool {
    let is_nothing = |path: PathBuf| kinds::is_debris(&path) || (kinds::is_hidden(&path) && !path.is_dir());
    fs::read_dir(folder)
        .is_ok_and(|mut entries| entries.all(|entry| entry.is_ok_and(|entry| is_nothing(entry.path()))))
}

/// Whether `path` has the signs of a glob, and is not simply the name of something.
pub(super) fn is_glob(path: &Path) -> bool {
    path.to_string_lossy().contains(['*', '?', '[', '{']) && path.symlink_metadata().is_err()
}

/// The files and folders that `glob` matches. Only `**` goes through several folders.
pub(super) fn expand(glob: &Path, is_excluded: &dyn Fn(&Path) -> bool) -> Result<Vec<PathBuf>, String> {
    let is_wanted = |path: &Path| !kinds::is_debris(path) && !is_excluded(path);
    let mut matches = vec![PathBuf::new()];
    for step in glob {
        let mut next = Vec::new();
        for folder in matches {
            if !is_glob(step.as_ref()) || folder.join(step).exists() {
                next.extend(Some(folder.join(step)).filter(|path| path.symlink_metadata().is_ok()));
                continue;
            }
            let readable = if folder.as_os_str().is_empty() { Path::new(".") } else { &folder };
            if !readable.is_dir() {
                continue;
            }
            let matcher =
                Glob::new(&step.to_string_lossy()).map_err(|error| error.to_string())?.compile_matcher();
            let below = WalkDir::new(readable);
            let below = if step == "**" { below } else { below.min_depth(1).max_depth(1) };
            let entries = below.sort_by_file_name().into_iter();
            for entry in entries.filter_entry(|entry| entry.depth() == 0 || is_wanted(entry.path())) {
                let entry = entry.map_err(|error| format!("cannot read: {error}"))?;
                if if step == "**" { entry.path().is_dir() } else { matcher.is_match(entry.file_name()) } {
                    next.push(entry.into_path());
                }
            }
        }
        matches = next;
    }
    Ok(matches)
}
