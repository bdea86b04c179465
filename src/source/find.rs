//! Finding the vector files at and below some paths.

use std::{
    collections::{BTreeMap, HashSet, btree_map::Entry},
    path::{Path, PathBuf},
};

use globset::GlobSet;

use super::{
    Origin, Readers, Root, Source, SourceFile,
    group::{Asked, Grouper},
    kinds, walk,
};
use crate::base::{files::glob_matches, text::printable};

/// In place of a path, `suite:NAME` stands for the vectors that are embedded in that suite.
const SUITE_PREFIX: &str = "suite:";

/// Finds a project's vector files.
#[derive(Clone)]
pub(crate) struct Finder {
    pub root: Root,
    pub exclude: GlobSet,
    /// The labels of the files that the configuration reads as something other than vectors.
    pub own_files: HashSet<String>,
    /// Each embedded file's suite, label and text.
    pub embedded: Vec<(&'static str, &'static str, &'static str)>,
}

impl Finder {
    /// The files at and below `paths`, once each, sorted by label.
    pub fn find(&self, paths: &[PathBuf], readers: &dyn Readers) -> Vec<Source> {
        self.find_beside(paths, readers, |source| matches!(source.origin, Origin::Parts(..)))
    }

    /// Prose and scripts that nothing reads are errors too, if several lie beside files that are `like_cases`.
    pub fn find_beside(
        &self,
        paths: &[PathBuf],
        readers: &dyn Readers,
        like_cases: impl Fn(&Source) -> bool,
    ) -> Vec<Source> {
        let (mut sources, mut grouper) = (BTreeMap::new(), Grouper::new(self, readers));
        for source in paths.iter().flat_map(|path| self.at(path, &mut grouper)) {
            match sources.entry(source.file.label.clone()) {
                Entry::Vacant(entry) => _ = entry.insert(source),
                Entry::Occupied(mut entry) => reconcile(entry.get_mut(), source),
            }
        }
        let mut doubtful = std::mem::take(&mut grouper.doubtful);
        if !doubtful.is_empty() {
            let files = sources.values().filter(|source| like_cases(source)).flat_map(Source::files);
            let folders: HashSet<_> = files.map(|file| Path::new(&file.label).parent()).collect();
            doubtful.retain(|Source { file, .. }| {
                folders.contains(&Path::new(&file.label).parent()) && !sources.contains_key(&file.label)
            });
        }
        if doubtful.len() > 1 {
            sources.extend(doubtful.into_iter().map(|source| (source.file.label.clone(), source)));
        }
        sources.extend(grouper.into_lists().map(|list| (list.file.label.clone(), list)));
        sources.into_values().collect()
    }

    /// Whether `path` is of the form `suite:NAME`.
    pub fn names_suite(path: &Path) -> bool {
        path.to_str().is_some_and(|path| path.starts_with(SUITE_PREFIX))
    }

    /// Whether `path` names a file, a folder or a suite with vectors, or is a glob.
    #[cfg(feature = "cli")]
    pub fn exists(&self, path: &Path) -> bool {
        self.embedded_at(path).next().is_some()
            || walk::is_glob(path)
            || !path.symlink_metadata().is_err_and(|error| error.kind() == std::io::ErrorKind::NotFound)
    }

    /// Whether `exclude` leaves out the file or folder with this label.
    pub fn is_excluded(&self, label: &str) -> bool {
        glob_matches(&self.exclude, label)
    }

    pub(super) fn excludes(&self, path: &Path) -> bool {
        !self.exclude.is_empty() && self.is_excluded(&self.root.label(path))
    }

    pub(super) fn source(&self, path: PathBuf, origin: Origin) -> Source {
        Source::new(printable(&self.root.label(&path)).into_owned(), path, origin)
    }

    fn embedded_at(&self, path: &Path) -> impl Iterator<Item = Source> {
        let wanted = path.to_str().and_then(|path| path.strip_prefix(SUITE_PREFIX));
        let files = self.embedded.iter().filter(move |(suite, ..)| Some(*suite) == wanted);
        files.map(|(_, label, text)| Source::new((*label).into(), label.into(), Origin::Embedded(text)))
    }

    fn at(&self, path: &Path, grouper: &mut Grouper<'_>) -> Vec<Source> {
        let mut sources: Vec<_> = self.embedded_at(path).collect();
        if !sources.is_empty() {
            return sources;
        }
        let unreadable = |path, why: String| self.source(path, Origin::Unreadable(why));
        let is_excluded = |path: &Path| self.excludes(path);
        let is_glob = walk::is_glob(path);
        let (folders, files) = if is_glob {
            match walk::expand(path, &is_excluded) {
                Ok(matches) => matches.into_iter().partition(|path| path.is_dir()),
                Err(why) => return vec![unreadable(path.to_owned(), why)],
            }
        } else if path.is_dir() {
            (vec![path.to_owned()], Vec::new())
        } else {
            return Vec::from_iter(grouper.source(path.to_owned(), Asked::ByName));
        };
        let by_glob = if path.to_string_lossy().ends_with('*') { Asked::No } else { Asked::ByEnding };
        let matched = files.into_iter().map(|file| (walk::file(file), by_glob));
        let walked = walk::walk(folders, &is_excluded).into_iter().map(|found| (found, Asked::No));
        sources.extend(matched.chain(walked).filter_map(|((path, fault), asked)| match fault {
            Some(why) => (path.is_dir() || kinds::is_data(&path)).then(|| unreadable(path, why)),
            None => grouper.source(path, asked),
        }));
        if sources.is_empty() {
            let why =
                if is_glob { "no vector files match this glob" } else { "no vector files in this folder" };
            sources.push(unreadable(path.to_owned(), why.to_owned()));
        }
        sources
    }
}

/// Makes one source of two that have the same label.
fn reconcile(earlier: &mut Source, later: Source) {
    match (&earlier.origin, &later.origin) {
        // A file that is named is read, even if it also lies in a folder where nothing would read it.
        (Origin::Unreadable(_), Origin::Disk) => *earlier = later,
        (Origin::Parts(..), Origin::Parts(..)) => {
            let is_known = |file: &&SourceFile| earlier.files().any(|known| known.label == file.label);
            if let Some(other) = later.files().find(|file| !is_known(file) && file.path.exists()) {
                let why = format!(
                    "two layouts give this file different partners, so {} would go unread; give one layout all \
                     the `parts`",
                    other.label
                );
                earlier.origin = Origin::Unreadable(why);
            }
        }
        _ => {}
    }
}
