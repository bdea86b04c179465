//! Arguments that several commands share: which cases, and which implementations.

use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
};

use clap::{Args, ValueEnum};

use super::{Context, Failure};
use crate::{base::text::did_you_mean, cases::NoRequest};
use crate::{
    base::{Seconds, TextOr, TextOrList, text::shell_word},
    cases::{Case, Hashing, Plan, nearest_case},
    run::{ImplementationUnderTest, Overrides, Project, config::ImplementationConfig},
};

/// The formats of a command that makes no report.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// For people
    Text,
    /// For scripts
    Json,
}

/// Where the configuration is.
#[derive(Args, Clone, Default)]
pub(super) struct ProjectArguments {
    /// Use this configuration instead of the nearest runner.toml
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Leave out the files and folders that match; may be repeated
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<String>,
}

impl ProjectArguments {
    pub fn open(&self, context: &Context) -> Result<Project, Failure> {
        let overrides =
            Overrides { config: self.config.clone(), exclude: self.exclude.clone(), ..Overrides::default() };
        Ok(Project::open(context.suites.clone(), overrides)?)
    }
}

/// Which cases.
#[derive(Args, Clone, Default)]
pub(super) struct Selection {
    /// Vector files, folders of them, globs, or suite:NAME [default: the paths in runner.toml]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Only the cases whose names contain this; may be repeated
    #[arg(long = "filter", value_name = "TEXT")]
    pub filters: Vec<String>,
    /// A filter must be a case's whole name
    #[arg(long, requires = "filters")]
    pub exact: bool,
    /// Leave out the cases whose names contain this; may be repeated
    #[arg(long = "skip", value_name = "TEXT")]
    pub skips: Vec<String>,
    /// Only the cases with this tag; may be repeated
    #[arg(long = "tag", value_name = "TAG")]
    pub tags: Vec<String>,
    #[command(flatten)]
    pub project: ProjectArguments,
}

impl Selection {
    pub fn load<'p>(&self, project: &'p Project, hashing: Hashing) -> Result<Plan<'p>, Failure> {
        if self.paths.is_empty() && project.config_path.is_none() {
            return Err(Failure::Usage(
                "no PATH was given and there is no runner.toml; `vecrun init` writes one".into(),
            ));
        }
        let paths = if self.paths.is_empty() { project.configured_paths() } else { self.paths.clone() };
        if let Some(missing) = paths.iter().find(|path| !project.finder.exists(path)) {
            return Err(Failure::Usage(format!("{}: no such file or folder", missing.display())));
        }
        let names: Vec<_> = self.filters.iter().filter(|_| self.exact).map(String::as_str).collect();
        Ok(project.load_for(&paths, &names, hashing))
    }

    /// Whether this is all that a plain run of the project selects.
    pub fn is_whole(&self, project: &Project) -> bool {
        let labels =
            |paths: &[PathBuf]| paths.iter().map(|path| project.finder.root.label(path)).collect::<Vec<_>>();
        (self.paths.is_empty() || labels(&self.paths) == labels(&project.configured_paths()))
            && [&self.filters, &self.skips, &self.tags, &self.project.exclude]
                .iter()
                .all(|list| list.is_empty())
    }

    pub fn includes(&self, case: Case<'_>) -> bool {
        (self.filters.is_empty() || self.filters.iter().any(|filter| self.matches(filter, case)))
            && !self.skips.iter().any(|skip| case.name().contains(skip))
            && (self.tags.is_empty() || self.tags.iter().any(|tag| may_have_tag(case, tag)))
    }

    /// Fails if a filter selects none of `cases`: those cases would silently go unchecked.
    pub fn require_matches<'a>(&self, cases: impl Iterator<Item = Case<'a>> + Clone) -> Result<(), Failure> {
        if let Some(tag) = self.tags.iter().find(|tag| !cases.clone().any(|case| may_have_tag(case, tag))) {
            let known: Vec<_> = cases.take(1000).flat_map(Case::tags).collect();
            let advice = did_you_mean(tag, known.iter().map(String::as_str));
            return Err(Failure::Failed(format!("nothing was checked: no case has the tag `{tag}`{advice}")));
        }
        let is_idle = |filter: &&String| !cases.clone().any(|case| self.matches(filter, case));
        let Some(filter) = self.filters.iter().find(is_idle) else { return Ok(()) };

        Err(Failure::Failed(format!(
            "nothing was checked: no case matches `{filter}`{}",
            nearest_case(filter, cases)
        )))
    }

    /// The selected cases of `plan`.
    pub fn cases<'a>(&self, plan: &'a Plan<'a>) -> Result<Vec<Case<'a>>, Failure> {
        self.require_matches(plan.cases())?;
        Ok(plan.cases().filter(|case| self.includes(*case)).collect())
    }

    /// What could not be read may hold a match, so it counts as one.
    fn matches(&self, filter: &str, case: Case<'_>) -> bool {
        if self.exact {
            case.name() == filter || case.is_broken_file()
        } else {
            case.name().contains(filter) || case.may_hide_cases()
        }
    }
}

/// The tags of a case that cannot be read are unknown, so it counts as having each.
fn may_have_tag(case: Case<'_>, tag: &str) -> bool {
    case.operation().is_none()
        || case.tags().iter().any(|own| own == tag)
        || matches!(case.resolve(), Err(NoRequest::Broken(_)))
}

/// Which implementations.
#[derive(Args, Default)]
#[command(next_help_heading = "Implementations")]
pub(super) struct Implementations {
    /// Ask this implementation of runner.toml, or `reference`; may be repeated [default: all that
    /// runner.toml names, or else the reference; for `fill`, the reference]
    #[arg(long = "impl", value_name = "NAME")]
    pub names: Vec<String>,
    /// Ask the adapter that this shell command starts; may be repeated
    #[arg(long = "impl-cmd", value_name = "COMMAND")]
    pub commands: Vec<String>,
    /// Take the recorded answers in this file; may be repeated
    #[arg(long, value_name = "FILE")]
    pub answers: Vec<PathBuf>,
    /// What reports call each --impl-cmd, then each --answers [default: the command or file]
    #[arg(long = "name", value_name = "NAME")]
    pub titles: Vec<String>,
    /// The longest wait for an adapter's next reply [default: 10]
    #[arg(long, value_name = "SECONDS")]
    pub timeout: Option<Seconds>,
    /// How much longer an adapter's first reply may take [default: 30]
    #[arg(long, value_name = "SECONDS")]
    pub start_timeout: Option<Seconds>,
    /// Processes for each adapter; with 1, nothing at all runs at once [default: 1 for each, side by side]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// The known failures of --impl-cmd or --answers
    #[arg(long, value_name = "FILE")]
    pub known_failures: Option<PathBuf>,
    /// Verify the signatures of --impl-cmd or --answers, which use random nonces, instead of comparing
    #[arg(long)]
    pub random_signatures: bool,
}

/// An implementation, with the arguments that choose it again.
pub(super) struct Chosen {
    pub tested: ImplementationUnderTest,
    pub arguments: Vec<String>,
}

impl Implementations {
    /// Whether the user chose none.
    pub fn is_empty(&self) -> bool {
        self.names.is_empty() && self.commands.is_empty() && self.answers.is_empty()
    }

    /// Those of --impl, then --impl-cmd, then --answers; or the project's own if none is chosen.
    pub fn choose(&self, project: &mut Project) -> Result<Vec<Chosen>, Failure> {
        let unnamed = self.commands.len() + self.answers.len();
        if self.titles.len() > unnamed
            || (unnamed == 0 && (self.known_failures.is_some() || self.random_signatures))
        {
            let message = "--name, --known-failures and --random-signatures need --impl-cmd or --answers";
            return Err(Failure::Usage(message.into()));
        }
        for config in project.config.implementations.values_mut() {
            config.timeout = self.timeout.or(config.timeout);
            config.start_timeout = self.start_timeout.or(config.start_timeout);
            config.jobs = self.jobs.or(config.jobs);
        }
        project.config.jobs = self.jobs.or(project.config.jobs);
        project.wants_reference |= !self.is_empty();
        let mut chosen = Vec::new();
        for name in
            if self.is_empty() { ImplementationUnderTest::default_names(project) } else { self.names.clone() }
        {
            let tested = ImplementationUnderTest::named(project, &name)?;
            let is_implied = tested.is_reference() && project.config.implementations.is_empty();
            chosen.push(Chosen {
                tested,
                arguments: if is_implied { Vec::new() } else { vec![option("impl", &name)] },
            });
        }
        let mut titles = self.titles.iter();
        for command in &self.commands {
            let config =
                ImplementationConfig { command: Some(TextOrList::Text(command.clone())), ..self.settings()? };
            let tested = ImplementationUnderTest::new(project, titles.next().unwrap_or(command), &config)?;
            chosen.push(Chosen { tested, arguments: self.repeat(option("impl-cmd", command), project) });
        }
        for path in &self.answers {
            let config =
                ImplementationConfig { answers: Some(std::path::absolute(path)?), ..self.settings()? };
            let (choice, path) = (option("answers", &from_here(path, project)), path.display().to_string());
            let tested = ImplementationUnderTest::new(project, titles.next().unwrap_or(&path), &config)?;
            chosen.push(Chosen { tested, arguments: self.repeat(choice, project) });
        }
        for (position, Chosen { tested, .. }) in chosen.iter().enumerate() {
            if chosen[..position].iter().any(|earlier| earlier.tested.name == tested.name) {
                return Err(Failure::Usage(format!("the implementation `{}` is given twice", tested.name)));
            }
        }
        for (name, seconds) in [("timeout", self.timeout), ("start-timeout", self.start_timeout)] {
            let repeated = seconds.map(|seconds| option(name, &seconds.0.as_secs_f64().to_string()));
            chosen.iter_mut().for_each(|chosen| chosen.arguments.extend(repeated.clone()));
        }
        Ok(chosen)
    }

    /// What the command line says of an implementation that `runner.toml` does not name.
    fn settings(&self) -> Result<ImplementationConfig, Failure> {
        let list = self.known_failures.as_deref().map(std::path::absolute).transpose()?;
        Ok(ImplementationConfig {
            folder: Some(std::path::absolute(Path::new("."))?),
            timeout: self.timeout,
            start_timeout: self.start_timeout,
            random_signatures: self.random_signatures,
            known_failures: list.iter().map(|path| TextOr::Text(path.display().to_string())).collect(),
            ..ImplementationConfig::default()
        })
    }

    fn repeat(&self, choice: String, project: &Project) -> Vec<String> {
        let list = self.known_failures.iter().map(|path| option("known-failures", &from_here(path, project)));
        let random = self.random_signatures.then(|| "--random-signatures".to_owned());
        [choice].into_iter().chain(list).chain(random).collect()
    }
}

/// An option and its value, as typed in a shell.
pub(super) fn option(name: &str, value: &str) -> String {
    format!("--{name}{}{}", if value.starts_with('-') { '=' } else { ' ' }, shell_word(value))
}

/// A path of the command line, relative to the current folder if it is anywhere near.
pub(super) fn from_here(path: &Path, project: &Project) -> String {
    if path.is_absolute() { project.locate(path).display().to_string() } else { path.display().to_string() }
}
