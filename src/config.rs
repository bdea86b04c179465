//! `runner.toml` as the user writes it. docs/configuration.md is its manual.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    time::Duration,
};

use globset::{Glob, GlobSet, GlobSetBuilder};
use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};

use crate::{
    Launch, SetupError, json,
    known_failures::KnownFailure,
    layout::written::{self, TextOr, TextOrList},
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
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ImplementationConfig {
    /// The adapter: a shell command, or a program and its arguments.
    pub command: Option<TextOrList>,
    /// A file of recorded answers, in place of `command`.
    pub answers: Option<PathBuf>,
    /// The launcher of a live node: a shell command, or a program and its arguments.
    pub launcher: Option<TextOrList>,
    /// What the live node declares about itself.
    #[cfg(feature = "live")]
    pub node: Option<crate::suites::nps::node::player::Profile>,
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
    pub fn launch(&self, command: &TextOrList, root: &Path) -> Launch {
        let folder = root.join(self.folder.as_deref().unwrap_or(Path::new("")));
        let launch = match command {
            TextOrList::Text(command) => Launch::shell(command),
            TextOrList::List(arguments) => Launch::program(arguments.clone()),
        };
        let timeout = self.timeout.map_or(launch.timeout, |seconds| seconds.0);
        Launch { folder: Some(folder), environment: self.environment.clone(), timeout, ..launch }
    }
}

/// A time in seconds, above zero and at most a day.
#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
pub(crate) struct Seconds(pub Duration);

impl TryFrom<f64> for Seconds {
    type Error = &'static str;

    fn try_from(seconds: f64) -> Result<Self, Self::Error> {
        if seconds > 0.0 && seconds <= 86_400.0 {
            Ok(Self(Duration::from_secs_f64(seconds)))
        } else {
            Err("seconds must be above 0 and at most 86400")
        }
    }
}

impl std::str::FromStr for Seconds {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse::<f64>().map_err(|_| "not a number of seconds")?.try_into()
    }
}

/// The `runner.toml` in `folder` or the nearest above it.
pub(crate) fn nearest(folder: &Path) -> Option<PathBuf> {
    folder.ancestors().map(|folder| folder.join(FILE_NAME)).find(|path| path.exists())
}

/// Reads a TOML file. An error shows the line, and where in it.
pub(crate) fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<T, SetupError> {
    let text = json::read_text(path).map_err(|error| SetupError::in_file(path, error))?;
    toml::from_str(&text).map_err(|error| SetupError::in_file(path, error.to_string().trim_end()))
}

pub(crate) fn glob_set(globs: &[String]) -> Result<GlobSet, String> {
    let mut set = GlobSetBuilder::new();
    for glob in globs {
        let glob = glob.trim_start_matches("./").trim_end_matches('/');
        set.add(Glob::new(glob).map_err(|error| error.to_string())?);
    }
    set.build().map_err(|error| error.to_string())
}
