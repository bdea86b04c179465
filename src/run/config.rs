//! `runner.toml` as the user writes it. docs/configuration.md is its manual.

use std::{
    collections::BTreeMap,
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
    /// The operations on offer. Others are skipped, and `unsupported` for one of these is a failure.
    pub operations: Option<Vec<String>>,
    /// Signatures are made with random nonces, so verify them instead of comparing.
    #[serde(default)]
    pub random_signatures: bool,
    /// Known failures, and TOML files that hold `[[known_failures]]`.
    #[serde(default)]
    pub known_failures: Vec<TextOr<KnownFailure>>,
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
        Launch { folder: Some(folder), environment: self.environment.clone(), timeout, ..launch }
    }
}

/// The `runner.toml` in `folder` or the nearest above it.
pub(crate) fn nearest(folder: &Path) -> Option<PathBuf> {
    folder.ancestors().map(|folder| folder.join(FILE_NAME)).find(|path| path.exists())
}
