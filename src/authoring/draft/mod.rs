//! Drafts layouts for a suite that no built-in layout reads.
//!
//! A draft places a field only if its name says what it is. Any other stays unclaimed, and so an error, since
//! a wrong guess would hide an expectation or hand it to the implementation.

mod fields;
mod formats;
mod joined;
mod roles;
mod shape;
mod spanning;
mod write;

use std::{
    collections::{BTreeMap, HashSet},
    path::Path,
};

use indexmap::IndexMap;

pub(crate) use self::write::{Undecided, string as toml_string};
use self::{fields::Field, formats::Parsed, roles::Role, shape::Steps};
use crate::{
    base::{
        files::{glob_matches, glob_set},
        parallel,
    },
    source::{Format, Reading, SourceFile},
};

/// A suite with more files of one shape than this is taken to have one operation for all of them.
const MOST_FILES_APART: usize = 40;

/// If this many files, and most of a suite, hold no list of cases, each is taken to be a case.
const FEWEST_LONE_FILES: usize = 10;

/// Layouts for a suite, and the files that are left over.
pub(crate) struct Draft {
    layouts: Vec<Layout>,
    /// Globs of the files in which no cases were found.
    pub left_over: Vec<String>,
}

struct Layout {
    name: String,
    /// What its operations are called, if not by its name.
    operation: Option<String>,
    files: Vec<String>,
    /// Whether its format has no types of its own.
    is_all_text: bool,
    reading: Reading,
    /// The fields outside the cases and what holds them.
    outer: Vec<Field>,
    sections: Vec<Section>,
}

struct Section {
    cases: String,
    operation: String,
    has_comments: bool,
    has_unique_names: bool,
    /// Whether the cases are in lists whose keys may matter.
    has_keyed_groups: bool,
    /// What a case's place says of it, where the case has no expectation of its own.
    is_valid: Option<bool>,
    fields: Vec<Field>,
}

/// Where a suite lies.
pub(crate) struct Suite<'a> {
    pub name: &'a str,
    /// What the labels of its files start with.
    pub folder: &'a str,
    /// The labels of all its files, of which some may need no draft.
    pub labels: &'a [&'a str],
}

impl Draft {
    pub fn new(suite: &Suite<'_>, files: &[SourceFile]) -> Self {
        let mut parsed = Vec::new();
        parallel::each_in_order(files, formats::parse, |file| parsed.push(file));
        let mut paths = shape::of_files(files, &parsed);
        let mut taken = HashSet::new();
        let mut is_whole = shape::stand_alone(files, &parsed, &paths);
        for (input, expected, both) in joined::find(files, &parsed, &paths) {
            (parsed[input], is_whole[input], is_whole[expected]) = (Some(both), true, true);
            paths[expected].clear();
            taken.insert(files[expected].label.clone());
        }
        let loose: Vec<_> = (0..files.len()).filter(|at| !is_whole[*at]).collect();
        let shapeless = loose.iter().filter(|at| paths[**at].is_empty()).count();
        let is_each_a_case = shapeless >= FEWEST_LONE_FILES && 2 * shapeless > files.len();
        let loose: Vec<_> = loose.into_iter().map(|at| &files[at]).collect();
        let mut layouts = spanning::draft(suite, &loose, is_each_a_case, &mut taken);

        let (mut kinds, mut left_over) = (IndexMap::<_, Vec<_>>::new(), Vec::new());
        for ((file, parsed), paths) in files.iter().zip(&parsed).zip(&paths) {
            // Where a file is one case, its folder does what a file does elsewhere.
            let folder = paths.iter().any(Vec::is_empty).then(|| common_folder(&[&file.label]));
            match parsed.as_ref().filter(|_| !paths.is_empty()) {
                _ if taken.contains(&file.label) => {}
                Some(parsed) => {
                    let kind = (folder, validity(suite, &file.label), format!("{:?}", parsed.reading));
                    kinds.entry((paths, kind)).or_default().push((file, parsed));
                }
                None if file.is_doubtful() && layouts.is_empty() => {}
                None => left_over.push(file.label.as_str()),
            }
        }
        let left_over = if left_over.is_empty() { Vec::new() } else { suite.globs(&left_over) };
        let groups: Vec<_> = kinds
            .iter()
            .flat_map(|((paths, _), files)| alike(files, paths).into_iter().map(move |files| (*paths, files)))
            .collect();
        let is_sole = groups.len() == 1 && layouts.is_empty();
        layouts.extend(groups.iter().map(|(paths, files)| Layout::of_files(suite, paths, files, is_sole)));
        let mut names = HashSet::new();
        for layout in &mut layouts {
            let name = unused_name(&layout.name, &mut names);
            for section in &mut layout.sections {
                section.operation = [layout.operation.as_deref().unwrap_or(&name), &section.operation]
                    .join("-")
                    .trim_end_matches('-')
                    .to_owned();
            }
            layout.name = name;
        }
        Self { layouts, left_over }
    }

    /// How many fields the user has yet to place.
    pub fn undecided(&self) -> usize {
        let fields = |layout: &'_ Layout| {
            let inner = layout.sections.iter().flat_map(|section| &section.fields);
            layout.outer.iter().chain(inner).filter(|field| field.role.is_none()).count()
        };
        self.layouts.iter().map(fields).sum()
    }

    /// Whether some of those are in the cases of this operation.
    pub fn is_undecided(&self, operation: &str) -> bool {
        let sections = self.layouts.iter().flat_map(|layout| &layout.sections);
        sections
            .filter(|section| section.operation == operation)
            .flat_map(|section| &section.fields)
            .any(|field| field.role.is_none())
    }

    pub fn layouts(&self) -> usize {
        self.layouts.len()
    }

    /// The layouts, as `runner.toml` has them.
    pub fn toml(&self, undecided: Undecided) -> String {
        self.layouts.iter().map(|layout| write::layout(layout, undecided)).collect()
    }
}

type File<'a> = (&'a SourceFile, &'a Parsed);

/// Whether a file holds valid inputs or invalid ones, if its name or a folder's says so.
fn validity(suite: &Suite<'_>, label: &str) -> Option<bool> {
    label.get(suite.folder.len()..)?.rsplit('/').find_map(|step| roles::validity(stem(step)))
}

/// Splits files with their cases in the same places into those that seem to be for the same operations.
fn alike<'a>(files: &[File<'a>], paths: &[Steps]) -> Vec<Vec<File<'a>>> {
    if paths.iter().any(Vec::is_empty) {
        return vec![files.to_vec()];
    }
    // Such a file often says only in its name which algorithm it is for.
    let is_named_for_operation = files[0].1.format == Format::Blocks;
    let mut groups = Vec::<(HashSet<String>, Vec<File<'a>>)>::new();
    for file in files {
        let names = fields::names(file.1, paths);
        let is_alike = |others: &HashSet<_>| {
            2 * names.intersection(others).count() > names.len().min(others.len()) || names == *others
        };
        match groups.iter_mut().find(|(others, _)| is_alike(others)) {
            Some((others, group)) => {
                others.extend(names);
                group.push(*file);
            }
            None => groups.push((names, vec![*file])),
        }
    }
    let split = |(_, group): (_, Vec<File<'a>>)| {
        let documents: Vec<_> = group.iter().map(|(_, parsed)| *parsed).collect();
        if group.len() <= MOST_FILES_APART
            && (is_named_for_operation || fields::contradict(&documents, paths))
        {
            group.into_iter().map(|file| vec![file]).collect()
        } else {
            vec![group]
        }
    };
    groups.into_iter().flat_map(split).collect()
}

impl Layout {
    fn of_files(suite: &Suite<'_>, paths: &[Steps], files: &[File<'_>], is_sole: bool) -> Self {
        let labels: Vec<_> = files.iter().map(|(file, _)| file.label.as_str()).collect();
        let documents: Vec<_> = files.iter().map(|(_, parsed)| *parsed).collect();
        let folder = common_folder(&labels);
        let is_valid = validity(suite, labels[0]);
        let is_named_for_operation = |name| {
            documents[0].reading.parts.is_empty()
                && roles::validity(name).is_none()
                && !(is_sole && roles::is_generic(name))
        };
        let name = match labels[..] {
            [label] if is_named_for_operation(stem(label)) => stem(label),
            _ if folder.len() > suite.folder.len() && roles::validity(last_step(folder)).is_none() => {
                last_step(folder)
            }
            _ => suite.name,
        };
        let mut sections: Vec<_> =
            paths.iter().map(|path| fields::section(&documents, path, paths, is_valid)).collect();
        let outer = fields::outer(&documents, paths);
        let mut reading = documents[0].reading.clone();
        let is_all_text = matches!(documents[0].format, Format::Csv | Format::Tsv | Format::Blocks);
        if is_all_text {
            reading.types = fields::types(sections.iter().flat_map(|section| &section.fields));
        }
        if let [only] = &mut sections[..] {
            only.operation.clear();
        }
        let (name, operation) = names(name, is_valid);
        Self { name, operation, is_all_text, files: suite.globs(&labels), reading, outer, sections }
    }
}

impl Suite<'_> {
    /// The fewest plain globs that match just these of the suite's files.
    fn globs(&self, labels: &[&str]) -> Vec<String> {
        let wanted: HashSet<_> = labels.iter().collect();
        let is_exact = |globs: &Vec<String>| {
            glob_set(globs).is_ok_and(|set| {
                self.labels.iter().all(|label| glob_matches(&set, label) == wanted.contains(label))
            })
        };
        let by_folder = |folder_of: &dyn Fn(&str) -> usize| {
            let glob = |label: &&str| {
                let extension = Path::new(label).extension().map(|end| format!(".{}", end.to_string_lossy()));
                format!(
                    "{}*{}",
                    self.glob(&label[..folder_of(label)]),
                    globset::escape(&extension.unwrap_or_default())
                )
            };
            labels.iter().map(|label| (glob(label), ())).collect::<BTreeMap<_, _>>().into_keys().collect()
        };
        let common = common_folder(labels).len();
        let candidates = [by_folder(&|_| common), by_folder(&|label| common_folder(&[label]).len())];
        let found = candidates.into_iter().filter(|_| labels.len() > 1).find(is_exact);
        found.unwrap_or_else(|| labels.iter().map(|label| self.glob(label)).collect())
    }

    /// A glob for a label, from the suite's own folder on.
    fn glob(&self, label: &str) -> String {
        let own = last_step(self.folder);
        let start =
            if matches!(own, "" | "..") { self.folder.len() } else { self.folder.len() - own.len() - 1 };
        globset::escape(label.get(start..).unwrap_or(label))
    }
}

/// A layout's name, and its operation's if that differs: valid and invalid inputs go to the same one.
fn names(name: &str, is_valid: Option<bool>) -> (String, Option<String>) {
    match is_valid {
        Some(is_valid) => (slug(name) + if is_valid { "-valid" } else { "-invalid" }, Some(slug(name))),
        None => (slug(name), None),
    }
}

/// The folder, with its closing slash, that all the labels are in.
fn common_folder<'a>(labels: &[&'a str]) -> &'a str {
    let folders = labels[0].rmatch_indices('/').map(|(at, _)| &labels[0][..=at]);
    folders
        .into_iter()
        .find(|folder| labels.iter().all(|label| label.starts_with(folder)))
        .unwrap_or_default()
}

fn last_step(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}

fn stem(label: &str) -> &str {
    let name = last_step(label);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// What to call the suite at an absolute path: the last step that says more than "tests".
pub(crate) fn suite_name(path: &Path) -> String {
    let steps = path.iter().rev().take(3).map(|step| step.to_string_lossy());
    let mut names = steps
        .enumerate()
        .map(|(up, step)| if up == 0 && path.is_file() { stem(&step).to_owned() } else { step.into_owned() });
    slug(&names.find(|name| !roles::is_generic(name)).unwrap_or_default())
}

/// A name in lower-case ASCII words joined by hyphens, which needs no quoting anywhere.
pub(crate) fn slug(name: &str) -> String {
    let mut slug = roles::words(name).join("-");
    slug.truncate(60);
    if slug.is_empty() { "suite".to_owned() } else { slug }
}

/// `name`, or that with a number if it is taken.
pub(crate) fn unused_name(name: &str, taken: &mut HashSet<String>) -> String {
    let mut names = std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name}-{number}")));
    names.find(|name| taken.insert(name.clone())).expect("the numbers do not end")
}

impl Section {
    fn with_role(&self, role: Role) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(move |field| field.role == Some(role))
    }
}
