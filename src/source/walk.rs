//! The files below a folder, and the paths that a glob matches.

use std::{
    collections::{HashSet, VecDeque},
    fs, io, mem,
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
    has_wildcards(path) && path.symlink_metadata().is_err()
}

fn has_wildcards(path: &Path) -> bool {
    path.to_string_lossy().contains(['*', '?', '[', '{'])
}

/// The files and folders that `glob` matches. Only `**` goes through several folders.
pub(super) fn expand(glob: &Path, is_excluded: &dyn Fn(&Path) -> bool) -> Result<Vec<PathBuf>, String> {
    let children = |folder: &Path| {
        let readable = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
        if !readable.is_dir() {
            return Ok(Vec::new());
        }
        let child = |entry: io::Result<fs::DirEntry>| Ok(folder.join(entry?.file_name()));
        let children: io::Result<Vec<_>> =
            fs::read_dir(readable).and_then(|entries| entries.map(child).collect());
        let mut children =
            children.map_err(|error| format!("cannot read {}: {error}", readable.display()))?;
        children.retain(|path| !kinds::is_debris(path) && !is_excluded(path));
        children.sort();
        Ok::<_, String>(children)
    };
    let mut matches = vec![PathBuf::new()];
    for step in glob {
        let (mut waiting, mut seen) = (VecDeque::from(mem::take(&mut matches)), HashSet::new());
        let matcher = has_wildcards(step.as_ref())
            .then(|| Glob::new(&step.to_string_lossy()).map(|glob| glob.compile_matcher()));
        // As in a walk, a link comes after the folder that it may lead to, which is taken once.
        waiting.make_contiguous().sort_by_key(|folder| folder.is_symlink());
        while let Some(folder) = waiting.pop_front() {
            if !seen.insert(folder.canonicalize().unwrap_or_else(|_| folder.clone())) {
                continue;
            }
            let literal = folder.join(step);
            match &matcher {
                _ if literal.symlink_metadata().is_ok() => matches.push(literal),
                None => {}
                Some(_) if step == "**" => {
                    for child in children(&folder)?.into_iter().filter(|child| child.is_dir()) {
                        if child.is_symlink() { waiting.push_back(child) } else { waiting.push_front(child) }
                    }
                    matches.push(folder);
                }
                Some(matcher) => {
                    let matcher = matcher.as_ref().map_err(ToString::to_string)?;
                    let is_match =
                        |child: &PathBuf| child.file_name().is_some_and(|name| matcher.is_match(name));
                    matches.extend(children(&folder)?.into_iter().filter(is_match));
                }
            }
        }
    }
    // A glob that is only `**` matches the current folder too.
    Ok(matches.into_iter().map(|path| if path.as_os_str().is_empty() { ".".into() } else { path }).collect())
}
