//! What the layouts make of each file that was found: a source, a part of one, nothing, or an error.

use std::{
    cell::OnceCell,
    cmp::Reverse,
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use globset::GlobSet;

use super::{
    Finder, Format, Origin, Reading, Source, kinds,
    reading::{NAME, Part},
};
use crate::base::{
    FileError, Location,
    files::{self, glob_matches, glob_set},
    text::excerpt,
};

/// As much of a layout as finding files needs.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub files: Option<&'a GlobSet>,
    pub reading: &'a Arc<Reading>,
    /// Whether it is the project's, and not a suite's.
    pub is_own: bool,
}

/// A project's layouts, in the order in which they are tried.
pub(crate) trait Readers {
    /// The project's own, and at least those of the suites that have `parts`. This is quick.
    fn foremost(&self) -> Vec<Reader<'_>>;

    fn all(&self) -> Vec<Reader<'_>>;
}

/// How the user asked for a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Asked {
    /// It is never left out.
    ByName,
    /// With a glob such as `*.test`.
    ByEnding,
    /// It lies in a folder.
    No,
}

/// Turns files into sources.
pub(super) struct Grouper<'a> {
    finder: &'a Finder,
    readers: &'a dyn Readers,
    /// The foremost readers and all of them, each with its `ignore`.
    foremost: Vec<(Reader<'a>, GlobSet)>,
    all: OnceCell<Vec<(Reader<'a>, GlobSet)>>,
    /// The absolute paths that each list names, or none if it cannot be read.
    lists: HashMap<PathBuf, Option<HashSet<PathBuf>>>,
    /// Files that nothing reads, and that may be prose or scripts, or cases.
    pub doubtful: Vec<Source>,
}

impl<'a> Grouper<'a> {
    pub fn new(finder: &'a Finder, readers: &'a dyn Readers) -> Self {
        let foremost = with_ignore(readers.foremost());
        Self { finder, readers, foremost, all: OnceCell::new(), lists: HashMap::new(), doubtful: Vec::new() }
    }

    /// The source that the file belongs to.
    pub fn source(&mut self, path: PathBuf, asked: Asked) -> Option<Source> {
        let named = asked == Asked::ByName;
        let alone = self.finder.source(path, Origin::Disk);
        if !named && self.finder.own_files.contains(&alone.file.label) {
            return None;
        }
        let names_it = |(reader, _): &(Reader<'_>, GlobSet)| {
            reader.is_own && reader.files.is_some_and(|globs| glob_matches(globs, &alone.file.label))
        };
        // No built-in layout makes a part of a file that one of the project's names.
        let is_spoken_for = self.foremost.iter().any(names_it);
        let claims = self.foremost.iter().filter(|(reader, _)| reader.is_own || !is_spoken_for);
        let claims =
            claims.filter_map(|(reader, ignore)| Some((reader, ignore, self.claim(*reader, &alone)?)));
        // Of layouts that share a part, the first whose other parts are there.
        let claim = claims.min_by_key(|(.., (_, source))| !source.as_ref().is_none_or(Source::is_complete));
        let Some((reader, ignore, (folder, source))) = claim else {
            return if named { Some(alone) } else { self.unclaimed(alone, asked) };
        };
        let mut source = source.unwrap_or(alone);
        let first = self.finder.root.absolute(&source.file.path);
        let mut below_folder = first.ancestors().take_while(|path| *path != folder);
        let is_ignored = glob_matches(ignore, &source.file.label);
        if !named && (is_ignored || below_folder.any(|path| self.finder.excludes(path))) {
            return None;
        }
        if let Some(list) = reader.reading.list.as_ref().map(|list| folder.join(list)) {
            let root = &self.finder.root;
            let listed = self.lists.entry(list.clone()).or_insert_with(|| {
                let (text, folder) = (files::read_text(&list).ok()?, list.parent()?);
                Some(entries(&text).map(|(_, entry)| root.absolute(&folder.join(entry))).collect())
            });
            let is_listed = |listed: &HashSet<_>| {
                source
                    .files()
                    .any(|file| root.absolute(&file.path).ancestors().any(|path| listed.contains(path)))
            };
            if !named && !listed.as_ref().is_none_or(is_listed) {
                return None;
            }
            source.list = Some(root.locate(&list));
        }
        Some(source)
    }

    /// The lists that were used.
    pub fn into_lists(self) -> impl Iterator<Item = Source> {
        self.lists.into_keys().map(|list| self.finder.source(self.finder.root.locate(&list), Origin::List))
    }

    /// If the reader takes the file: the suite's folder, and the source that the file is a part of.
    fn claim(&self, reader: Reader<'_>, alone: &Source) -> Option<(PathBuf, Option<Source>)> {
        let reading = reader.reading;
        let may_end_so = |part: &Part| {
            let ending = part.file.rsplit(['/', '}']).next().unwrap_or_default();
            alone.file.label.ends_with(ending)
        };
        let may_take = if reading.parts.is_empty() {
            reading.list.is_some()
        } else {
            reading.parts.iter().any(may_end_so)
        };
        if !may_take {
            return None;
        }
        let path = self.finder.root.absolute(&alone.file.path);
        let has_files = |label: &str| reader.files.is_none_or(|globs| glob_matches(globs, label));
        if reading.parts.is_empty() {
            let list = reading.list.as_ref().filter(|_| {
                reader.files.is_some() && has_files(&alone.file.label) && kinds::is_data(&path)
            })?;
            let mut folders = path.ancestors().skip(1).filter(|folder| is_marked(reading, folder));
            let folder =
                folders.clone().find(|folder| folder.join(list).exists()).or_else(|| folders.next())?;
            return (path != folder.join(list)).then(|| (folder.to_owned(), None));
        }
        // A folder above the project that happens to have a part's name is no suite.
        let project = &self.finder.root.folder;
        let is_suite = |folder: &Path| {
            let is_above =
                reading.marker.is_empty() && path.starts_with(project) && !folder.starts_with(project);
            !is_above && is_marked(reading, folder)
        };
        // `a.out.json` is sooner the `{name}.out.json` of `a` than the `{name}.json` of `a.out`.
        let mut parts: Vec<_> = reading.parts.iter().collect();
        parts.sort_by_key(|part| Reverse(part.file.len()));
        let ways = parts.iter().map(|part| ways_to_match(&part.file, &path)).find(|ways| !ways.is_empty())?;
        let sources = ways.into_iter().filter(|(folder, _)| is_suite(folder)).map(|(folder, name)| {
            let mut files = reading.parts.iter().map(|part| {
                let path = self.finder.root.locate(&folder.join(part.file.replace(NAME, &name)));
                self.finder.source(path, Origin::Disk).file
            });
            let file = files.next().expect("there are parts");
            (folder, Source { file, origin: Origin::Parts(Arc::clone(reading), files.collect()), list: None })
        });
        let present = |source: &Source| source.files().filter(|file| file.path.exists()).count();
        let (folder, source) = sources
            .filter(|(_, source)| has_files(&source.file.label))
            .min_by_key(|(_, source)| Reverse(present(source)))?;
        // A README is no case that lacks its partner.
        let is_stray = reading.parts.len() > 1
            && present(&source) == 1
            && (kinds::is_notice(&path) || kinds::is_tool_file(&path));
        (!is_stray).then(|| (folder.to_owned(), Some(source)))
    }

    /// A file that is no part and in no list.
    fn unclaimed(&mut self, source: Source, asked: Asked) -> Option<Source> {
        let (label, path) = (&source.file.label, &source.file.path);
        let format = Format::of(path);
        // Most projects have only JSON, and so never need the layouts of every suite.
        let readers = match format {
            Some(Format::Json) => &self.foremost,
            _ => self.all.get_or_init(|| with_ignore(self.readers.all())),
        };
        let is_in_suite = |reading: &Reading| {
            self.finder.root.absolute(path).ancestors().skip(1).any(|folder| is_marked(reading, folder))
        };
        let is_list = |reading: &Reading| reading.list.as_ref().is_some_and(|list| path.ends_with(list));
        let ignores = |(reader, ignore): &(Reader<'_>, GlobSet)| {
            ((!ignore.is_empty() && glob_matches(ignore, label)) || is_list(reader.reading))
                && is_in_suite(reader.reading)
        };
        if readers.iter().any(ignores) {
            return None;
        }
        let is_data = kinds::is_data(path);
        if (is_data && format.is_some()) || asked == Asked::ByEnding {
            return Some(source);
        }
        // `*.md` asks for what would be taken for prose, but `suite/*` does not.
        let asks_for = |globs: &GlobSet| {
            glob_matches(globs, label) && (is_data || !glob_matches(globs, &format!("{label}~")))
        };
        if readers
            .iter()
            .any(|(reader, _)| reader.reading.parts.is_empty() && reader.files.is_some_and(asks_for))
        {
            return Some(source);
        }
        let why = "nothing reads this file, as its extension is no format's and no layout names it in `files`; \
                   rename it, add a layout for it to runner.toml, or leave it out with `exclude` there or `--exclude`";
        let is_doubtful = !is_data && kinds::may_be_case(path);
        let unread = Source { origin: Origin::Unreadable(why.to_owned()), ..source };
        if is_doubtful {
            self.doubtful.push(unread);
            return None;
        }
        is_data.then_some(unread)
    }
}

fn with_ignore(readers: Vec<Reader<'_>>) -> Vec<(Reader<'_>, GlobSet)> {
    readers.into_iter().map(|reader| (reader, glob_set(&reader.reading.ignore).unwrap_or_default())).collect()
}

/// Whether `folder` may be that of the reading's suite.
pub(super) fn is_marked(reading: &Reading, folder: &Path) -> bool {
    reading.marker.iter().all(|path| folder.join(path).exists())
}

/// Each folder from which `pattern` leads to `path`, nearest first, and what `{name}` is then.
fn ways_to_match<'p>(pattern: &str, path: &'p Path) -> Vec<(&'p Path, String)> {
    let (before, after) =
        pattern.split_once(NAME).map_or((None, pattern), |(before, after)| (Some(before), after));
    // Every JSON file comes here for the built-in layouts, and nearly all can leave at once.
    let start = before.and_then(|before| before.split('/').next()).unwrap_or_default();
    if !path.to_str().is_some_and(|path| path.contains(start)) {
        return Vec::new();
    }
    let way = |folder: &'p Path| {
        let rest = path.strip_prefix(folder).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/");
        let name = rest.strip_suffix(after)?.strip_prefix(before.unwrap_or_default())?;
        (name.is_empty() == before.is_none() && !name.ends_with('/')).then(|| (folder, name.to_owned()))
    };
    path.ancestors().skip(1).filter_map(way).collect()
}

/// Each path of a list, with its line.
fn entries(list: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(list.lines().map(str::trim)).filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}

/// Each entry of the list at `path` that names no file, and its error.
pub(super) fn missing_from_list(path: &Path, bytes: Vec<u8>) -> Vec<(String, FileError)> {
    let text = match files::decode(bytes) {
        Ok(text) if entries(&text).next().is_some() => text,
        Ok(_) => return vec![(String::new(), FileError::new("this list names no files"))],
        Err(error) => return vec![(String::new(), FileError::new(error.to_string()))],
    };
    let missing = entries(&text).filter(|(_, entry)| !path.with_file_name(entry).exists());
    let error = |(line, entry): (usize, &str)| {
        let location = Some(Location { path: path.display().to_string(), line, column: 1 });
        let message = format!("the list names {}, which is not there", excerpt(entry));
        (format!("line {line}"), FileError { location, message })
    };
    missing.map(error).collect()
}
