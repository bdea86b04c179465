//! What `vecrun init --from` makes of a suite: its layouts, built in or drafted, and its operations.

use std::{
    collections::{BTreeSet, HashSet},
    env,
    path::Path,
};

use indexmap::IndexMap;

use super::language::Starter;
use crate::{
    authoring::draft::{self, Draft, Undecided, toml_string},
    base::{
        files::glob_set,
        text::{counted, printable},
    },
    cases::{Case, Hashing, Layouts, NoRequest, Plan, VectorFile},
    cli::Failure,
    json::{Kind, Raw},
    run::{Suite, config::Config},
    source::{Finder, Root, Source},
};

/// How many of an operation's cases are looked at for examples, and how many are shown.
const LOOKED_AT: usize = 2000;
const EXAMPLES: usize = 3;
/// A case of at most this many bytes is short enough not to look for a shorter one.
const SHORT_BYTES: usize = 300;
const FILES_NAMED: usize = 5;

pub(super) struct Survey {
    /// The keys at the top of `runner.toml`.
    pub settings: String,
    /// The drafted layouts.
    pub layouts: String,
    pub operations: Vec<Needed>,
    built_in: BTreeSet<String>,
    draft: Draft,
    cases: usize,
}

/// An operation that the suite asks for.
pub(super) struct Needed {
    pub name: String,
    /// Real inputs, each with its expected answer if the layout says what that is.
    pub examples: Vec<(String, Option<String>)>,
    pub is_undecided: bool,
}

impl Survey {
    pub fn of(path: &Path, project: &Path, starter: &Starter, suites: &[Suite]) -> Result<Self, Failure> {
        if !path.exists() {
            return Err(Failure::Usage(format!("{}: no such file or folder", path.display())));
        }
        let here =
            env::current_dir().map_err(|error| Failure::Failed(format!("no current folder: {error}")))?;
        let root = Root::new(project, here);
        let label = root.label(path);
        let mut settings = format!("paths = [{}]\n", toml_string(&label));
        // A build would otherwise put its files among the vectors.
        let mut exclude = Vec::new();
        if let Some((folder, _)) = starter.source.0.split_once('/')
            && root.folder.starts_with(root.absolute(path))
        {
            settings += &format!("exclude = [\"{folder}\"]\n");
            exclude.push(folder.to_owned());
        }
        let full_path = root.absolute(path);
        let exclude = glob_set(&exclude).map_err(Failure::Failed)?;
        let finder = Finder { root, exclude, own_files: HashSet::new(), embedded: Vec::new() };
        let open = |drafted: &str| {
            let wrong = |cause: String| {
                Failure::Failed(format!("cannot draft a layout for {}: {cause}", path.display()))
            };
            let config: Config = toml::from_str(drafted).map_err(|error| wrong(error.to_string()))?;
            let of_suites = suites.iter().flat_map(|suite| suite.layouts.iter().copied());
            let layouts = Layouts::new(config.layouts, of_suites).map_err(wrong)?;
            let sources = finder.find_beside(&[path.to_owned()], &layouts, |_| true);
            Ok::<_, Failure>((layouts, sources))
        };

        let (layouts, sources) = open("")?;
        let plan = Plan::load(&layouts, &sources, Hashing::Skip);
        let built_in = plan
            .files
            .iter()
            .filter(|file| is_known(file))
            .filter_map(|file| Some(file.layout?.name.clone()));
        let built_in: BTreeSet<_> = built_in.collect();
        let unknown = sources
            .iter()
            .zip(&plan.files)
            .filter(|(_, file)| !is_known(file))
            .flat_map(|(source, _)| source.files());
        let unknown: Vec<_> = unknown.filter(|file| file.path.is_file()).cloned().collect();
        let labels: Vec<_> = sources.iter().flat_map(Source::files).map(|file| file.label.as_str()).collect();
        let folder = match label.rfind('/') {
            _ if label == "." => String::new(),
            _ if path.is_dir() => format!("{label}/"),
            last => label[..last.map_or(0, |at| at + 1)].to_owned(),
        };
        let draft = Draft::new(
            &draft::Suite { name: &draft::suite_name(&full_path), folder: &folder, labels: &labels },
            &unknown,
        );

        let (layouts, sources) = open(&draft.toml(Undecided::Shown))?;
        let plan = Plan::load(&layouts, &sources, Hashing::Skip);
        let mut by_operation = IndexMap::<_, Vec<_>>::new();
        for (operation, case) in plan.cases().filter_map(|case| Some((case.operation()?, case))) {
            by_operation.entry(operation).or_default().push(case);
        }
        if by_operation.is_empty() {
            let error = plan.cases().find_map(|case| match case.resolve() {
                Err(NoRequest::Broken(errors)) => Some(format!(" ({}: {})", case.name(), errors[0].message)),
                _ => None,
            });
            let error = error.unwrap_or_default();
            return Err(Failure::Failed(format!(
                "found no cases in {}{error}; nothing was written",
                path.display()
            )));
        }
        let cases = by_operation.values().map(Vec::len).sum();
        by_operation.retain(|name, _| suites.iter().all(|suite| !suite.live_operations.contains(name)));
        let needed = |(name, cases): (&str, Vec<_>)| Needed {
            name: name.to_owned(),
            examples: examples(&cases),
            is_undecided: draft.is_undecided(name),
        };
        let operations = by_operation.into_iter().map(needed).collect();
        if !draft.left_over.is_empty() {
            settings += "# No cases were found in these files. Each is an error until it has a layout or is in `exclude`:\n";
            for glob in &draft.left_over {
                settings += &format!("#   {},\n", printable(&toml_string(glob)));
            }
        }
        Ok(Self { settings, layouts: draft.toml(Undecided::Unclaimed), operations, built_in, draft, cases })
    }

    /// What was found, and what is left to do.
    pub fn advice(&self, adapter: &str) -> String {
        let mut lines = vec![format!(
            "Found {} for {}.",
            counted(self.cases, "case"),
            counted(self.operations.len(), "operation")
        )];
        if !self.built_in.is_empty() {
            lines.push(format!(
                "Built-in layouts: {}.",
                Vec::from_iter(self.built_in.iter().cloned()).join(", ")
            ));
        }
        if self.draft.layouts() > 0 {
            lines.push(format!(
                "Drafted {} in runner.toml; check what it says of each field.",
                counted(self.draft.layouts(), "layout")
            ));
        }
        lines.push(String::new());
        if self.draft.undecided() > 0 {
            lines.push(format!(
                "Place {} in runner.toml.",
                counted(self.draft.undecided(), "undecided field")
            ));
        }
        let left = &self.draft.left_over;
        if !left.is_empty() {
            let (named, more) = left.split_at(left.len().min(FILES_NAMED));
            let more = if more.is_empty() { String::new() } else { format!(" and {} more", more.len()) };
            lines.push(format!("Add a layout for, or exclude, {}{more}.", named.join(", ")));
        }
        lines.push(format!("Fill in {} in {adapter}, then:", counted(self.operations.len(), "function")));
        lines.join("\n")
    }
}

/// Whether a built-in layout reads the file, and has not just taken it for one of its own by a member's name.
fn is_known(file: &VectorFile<'_>) -> bool {
    let is_read = |case: Case<'_>| match case.resolve() {
        Ok(_) => true,
        Err(cause) => matches!(cause, NoRequest::Disabled(_)),
    };
    file.slots.is_empty() || file.cases().take(LOOKED_AT).any(is_read)
}

/// A short case for each of the first kinds of answer, so that a rejection is among them.
fn examples(cases: &[Case<'_>]) -> Vec<(String, Option<String>)> {
    let mut by_kind = IndexMap::<_, (String, Option<String>)>::new();
    let size =
        |(input, answer): &(String, Option<String>)| input.len() + answer.as_ref().map_or(0, String::len);
    for resolved in
        cases.iter().step_by(cases.len().div_ceil(LOOKED_AT)).filter_map(|case| case.resolve().ok())
    {
        let example = (
            resolved.request.input,
            resolved.expectation.ok().map(|expectation| expectation.value.compact()),
        );
        let kind = example.1.as_deref().map(|answer| kind_of(Raw::trusted(answer)));
        let best = by_kind.entry(kind).or_insert_with(|| example.clone());
        if size(best) > SHORT_BYTES.max(size(&example)) {
            *best = example;
        }
    }
    // Where nearly every answer has other members, the last kinds are as telling as the first.
    let mut examples: Vec<_> = by_kind.into_values().collect();
    if examples.len() > EXAMPLES {
        examples.drain(EXAMPLES - 1..examples.len() - 1);
    }
    examples
}

/// An answer's members, and its booleans.
fn kind_of(answer: Raw<'_>) -> String {
    let flag =
        |value: Raw<'_>| if value.kind() == Kind::Boolean { value.text().to_owned() } else { String::new() };
    let members = answer.children().filter(|_| answer.kind() == Kind::Object);
    members
        .map(|member| member.key.token().into_owned() + &flag(member.value))
        .chain([flag(answer)])
        .collect()
}
