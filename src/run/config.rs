//! `runner.toml` as the user writes it. docs/reference/configuration.md is its manual.

use std::{
    collections::BTreeMap,
    num::NonZeroUsize,
    path::{Path, PathBuf},
};

use schemars::JsonSchema;
use serde::{Deserialize, de::IgnoredAny};

use crate::{
    base::{Seconds, TextOr, TextOrList},
    cases::layout::written,
    implementation::Launch,
    judge::known_failures::KnownFailure,
};

pub(crate) const FILE_NAME: &str = "runner.toml";

/// vecrun's configuration. Paths in it are relative to its own folder.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "runner.toml")]
pub(crate) struct Config {
    /// The vector files and folders. The default is `["vectors"]`.
    pub paths: Option<Vec<PathBuf>>,
    /// Globs of files and folders to leave out of those folders.
    #[serde(default)]
    pub exclude: Vec<String>,
    /// Errata files, besides those of the built-in suites.
    #[serde(default)]
    pub errata: Vec<PathBuf>,
    /// The default of each implementation's `jobs`. With 1, implementations also take turns.
    pub jobs: Option<NonZeroUsize>,
    /// Layouts by name, tried before the built-in ones.
    #[serde(default)]
    pub layouts: BTreeMap<String, written::Layout>,
    /// Implementations by name. With none, the reference is judged.
    #[serde(default)]
    pub implementations: BTreeMap<String, ImplementationConfig>,
}

/// How to reach one implementation, and what is known of it.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ImplementationConfig {
    /// The adapter: a shell command, or a program and its arguments.
    pub command: Option<TextOrList>,
    /// A file of recorded answers, in place of `command`.
    pub answers: Option<PathBuf>,
    /// The launcher of a live node: a shell command, or a program and its arguments.
    pub launcher: Option<TextOrList>,
    /// What the live node declares about itself.
    #[schemars(with = "Option<serde_json::Value>")]
    pub node: Option<IgnoredAny>,
    /// The working folder of the adapter or launcher. The default is that of `runner.toml`.
    pub folder: Option<PathBuf>,
    /// Variables added to its environment.
    #[serde(default)]
    pub environment: BTreeMap<String, String>,
    /// The longest wait for a reply, in seconds. The default is 10.
    pub timeout: Option<Seconds>,
    /// How many seconds longer an adapter's first reply may take. The default is 30.
    pub start_timeout: Option<Seconds>,
    /// How many adapter processes share the cases (default: 1), or the most closures or scenarios at once.
    pub jobs: Option<NonZeroUsize>,
    /// The operations on offer. Those that only a suite or another implementation knows are skipped.
    pub operations: Option<Vec<String>>,
    /// Globs of the files, folders and cases that do not apply to it, which are skipped.
    #[serde(default)]
    pub exclude: Vec<String>,
    /// Likewise, tags.
    #[serde(default)]
    pub exclude_tags: Vec<String>,
    /// Signatures are made with random nonces, so verify them instead of comparing.
    #[serde(default)]
    pub random_signatures: bool,
    /// Known failures, and TOML files that hold `[[known_failures]]`.
    #[serde(default)]
    pub known_failures: Vec<TextOr<KnownFailure>>,
}

impl Config {
    /// The files that it names for something other than vectors.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let implementations = self.implementations.values();
        let lists =
            implementations.clone().flat_map(|tested| &tested.known_failures).filter_map(
                |entry| match entry {
                    TextOr::Text(path) => Some(Path::new(path)),
                    TextOr::Table(_) => None,
                },
            );
        let answers = implementations.filter_map(|tested| tested.answers.as_deref());
        self.errata.iter().map(PathBuf::as_path).chain(answers).chain(lists)
    }
}

impl ImplementationConfig {
    pub fn launch(&self, command: Option<&TextOrList>, root: &Path) -> Launch {
        let folder = root.join(self.folder.as_deref().unwrap_or(Path::new("")));
        let launch = match command {
            Some(TextOrList::Text(command)) => Launch::shell(command),
            Some(TextOrList::List(arguments)) => Launch::program(arguments.clone()),
            None => Launch::program(Vec::new()),
        };
        let timeout = self.timeout.map_or(launch.timeout, |seconds| seconds.0);
        let start_timeout = self.start_timeout.map_or(launch.start_timeout, |seconds| seconds.0);
        Launch {
            start_timeout,
            folder: Some(folder),
            environment: self.environment.clone(),
            timeout,
            ..launch
        }
    }
}

/// The `runner.toml` in `folder` or the nearest above it.
pub(crate) fn nearest(folder: &Path) -> Option<PathBuf> {
    folder.ancestors().map(|folder| folder.join(FILE_NAME)).find(|path| path.exists())
}
