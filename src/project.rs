//! All that a run needs besides the vectors: the configuration, joined with the built-in suites.

use std::{
    env,
    path::{Component, MAIN_SEPARATOR, Path, PathBuf},
    sync::{Arc, OnceLock},
};

use globset::GlobSet;

use crate::{
    Operation, SetupError,
    config::{self, Config},
    errata::Errata,
    implementation::Closures,
    json,
    layout::Layout,
    suites,
};

/// The name of the built-in evaluators as an implementation.
pub(crate) const REFERENCE: &str = "reference";

/// What changes a project from its `runner.toml`.
#[derive(Default)]
pub(crate) struct Overrides {
    /// The configuration to use instead of the nearest.
    pub config: Option<PathBuf>,
    pub exclude: Vec<String>,
    /// Evaluators that join the reference.
    pub operations: Vec<Operation>,
}

pub(crate) struct Project {
    /// The folder that names and configured paths are relative to. It is absolute.
    pub root: PathBuf,
    /// The `runner.toml` in use, as messages show it.
    pub config_path: Option<PathBuf>,
    pub config: Config,
    pub exclude: GlobSet,
    pub own_layouts: Vec<Layout>,
    /// Each built-in TOML document, compiled when a file first gets as far as it.
    built_in_layouts: Vec<(&'static str, OnceLock<Vec<Layout>>)>,
    pub errata: Errata,
    pub reference: Arc<Closures>,
    current_folder: PathBuf,
}

impl Project {
    pub fn open(overrides: Overrides) -> Result<Self, SetupError> {
        let current_folder =
            env::current_dir().map_err(|error| SetupError::in_file(Path::new("."), error))?;
        let config_path = overrides.config.or_else(|| config::nearest(&current_folder));
        let config_path = config_path.map(|path| normalise(&current_folder.join(path)));
        let root = config_path.as_deref().and_then(Path::parent).unwrap_or(&current_folder).to_owned();
        let config_path = config_path.map(|path| relative(&path, &current_folder));
        let mut config: Config =
            config_path.as_deref().map(config::read_toml).transpose()?.unwrap_or_default();
        let in_config =
            |cause| SetupError::in_file(config_path.as_deref().unwrap_or(config::FILE_NAME.as_ref()), cause);

        if config.paths.as_ref().is_some_and(Vec::is_empty) {
            return Err(in_config("`paths` is empty, so nothing would be checked".to_owned()));
        }
        config.exclude.extend(overrides.exclude);
        let mut project = Self {
            exclude: config::glob_set(&config.exclude)
                .map_err(|error| SetupError::new(format!("exclude: {error}")))?,
            own_layouts: take_layouts(&mut config).map_err(in_config)?,
            built_in_layouts: suites::BUILT_IN
                .iter()
                .flat_map(|suite| suite.layouts)
                .map(|text| (*text, OnceLock::new()))
                .collect(),
            errata: Errata::default(),
            reference: Arc::new(reference(overrides.operations)),
            root,
            config_path,
            config,
            current_folder,
        };
        for text in suites::BUILT_IN.iter().flat_map(|suite| suite.errata) {
            project.errata.add(text).expect("the built-in errata are well formed");
        }
        for path in project.config.errata.iter().map(|path| project.locate(path)).collect::<Vec<_>>() {
            let text = json::read_text(&path).map_err(|error| SetupError::in_file(&path, error))?;
            project.errata.add(&text).map_err(|error| SetupError::in_file(&path, error))?;
        }
        Ok(project)
    }

    pub fn built_in_layouts(&self) -> impl Iterator<Item = &Layout> {
        let compile = |text| {
            let layouts = toml::from_str(text)
                .map_err(|error| error.to_string())
                .and_then(|mut config| take_layouts(&mut config));
            layouts.expect("the built-in layouts are well formed")
        };
        self.built_in_layouts.iter().flat_map(move |(text, layouts)| layouts.get_or_init(|| compile(text)))
    }

    /// The paths to run when none is given.
    pub fn configured_paths(&self) -> Vec<PathBuf> {
        match &self.config.paths {
            Some(paths) => paths.iter().map(|path| self.locate(path)).collect(),
            None => vec![self.locate("vectors".as_ref())],
        }
    }

    /// A path from the configuration, as it would be typed in the current folder.
    pub fn locate(&self, path: &Path) -> PathBuf {
        relative(&normalise(&self.root.join(path)), &self.current_folder)
    }

    /// What a file is called in case names, however its path was spelt.
    pub fn label(&self, path: &Path) -> String {
        let path = relative(&normalise(&self.current_folder.join(path)), &self.root);
        // Bytes that are not UTF-8 are escaped, not replaced, so that two files never share a label.
        let chunks = path.as_os_str().as_encoded_bytes().utf8_chunks();
        chunks
            .map(|chunk| {
                chunk.valid().replace(MAIN_SEPARATOR, "/") + &chunk.invalid().escape_ascii().to_string()
            })
            .collect()
    }
}

fn reference(extra: Vec<Operation>) -> Closures {
    let mut reference = Closures::new(REFERENCE);
    let built_in = suites::BUILT_IN.iter().flat_map(|suite| (suite.operations)());
    built_in.chain(extra).for_each(|operation| reference.add(operation));
    reference
}

fn take_layouts(config: &mut Config) -> Result<Vec<Layout>, String> {
    std::mem::take(&mut config.layouts)
        .into_iter()
        .map(|(name, layout)| {
            Layout::compile(name.clone(), layout).map_err(|error| format!("layout `{name}`: {error}"))
        })
        .collect()
}

/// An absolute path without `.` and `..`. Links stay, as where they lead differs between machines.
fn normalise(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(normal.pop()),
            other => normal.push(other),
        }
    }
    normal
}

/// `path` as seen from `folder`, or absolute if they share nothing but the file system's root.
fn relative(path: &Path, folder: &Path) -> PathBuf {
    let shares_a_folder =
        |(a, b): (Component<'_>, Component<'_>)| (a == b).then_some(matches!(a, Component::Normal(_)));
    let is_near = path.starts_with(folder)
        || path.components().zip(folder.components()).map_while(shares_a_folder).any(|shared| shared);
    match pathdiff::diff_paths(path, folder).filter(|_| is_near) {
        Some(relative) if relative.as_os_str().is_empty() => PathBuf::from("."),
        Some(relative) => relative,
        None => path.to_owned(),
    }
}
