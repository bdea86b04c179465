//! All that a run needs besides the vectors: the configuration, joined with the suites.

use std::{
    collections::BTreeSet,
    env, mem,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    InputSchemas, Suite,
    config::{self, Config},
};
use crate::{
    base::{SetupError, files},
    cases::{Hashing, Layouts, Plan},
    implementation::{Closures, Implementation, Offer},
    judge::errata::Errata,
    source::{Finder, Root, Source},
};

/// The name of the suites' evaluators as an implementation.
pub const REFERENCE: &str = "reference";

/// What changes a project from its `runner.toml`.
#[derive(Default)]
pub(crate) struct Overrides {
    /// The configuration to use instead of the nearest.
    pub config: Option<PathBuf>,
    pub exclude: Vec<String>,
    /// Whether the reference is asked for, and so stands in for nothing.
    pub wants_reference: bool,
    pub is_accepting: bool,
}

pub(crate) struct Project {
    /// The `runner.toml` in use, as messages show it.
    pub config_path: Option<PathBuf>,
    pub config_text: String,
    pub config: Config,
    pub suites: Vec<Suite>,
    pub finder: Finder,
    pub layouts: Layouts,
    pub errata: Errata,
    pub reference: Arc<Closures>,
    /// The implementations that a test target has registered.
    pub registered: Vec<Arc<dyn Implementation>>,
    pub input_schemas: InputSchemas,
    /// Whether this run is to record known failures: a list may be missing, and any case may crash.
    pub is_accepting: bool,
    pub wants_reference: bool,
}

impl Project {
    pub fn open(suites: Vec<Suite>, overrides: Overrides) -> Result<Self, SetupError> {
        let here = env::current_dir().map_err(|error| SetupError::unreadable(Path::new("."), &error))?;
        let wants_reference = overrides.wants_reference || overrides.config.is_some();
        let config_path = overrides.config.or_else(|| config::nearest(&here));
        let root = Root::new(config_path.as_deref().and_then(Path::parent).unwrap_or(&here), here.clone());
        let config_path = config_path.map(|path| root.locate(&here.join(path)));
        let read = |path: &Path| files::read_text(path).map_err(|error| SetupError::unreadable(path, &error));
        let in_config = |cause: &str| {
            SetupError::in_file(
                config_path.as_deref().unwrap_or(config::FILE_NAME.as_ref()),
                cause.trim_end(),
            )
        };
        let config_text = config_path.as_deref().map(read).transpose()?.unwrap_or_default();
        let mut config: Config =
            toml::from_str(&config_text).map_err(|error| in_config(&error.to_string()))?;
        if config.paths.as_ref().is_some_and(Vec::is_empty) {
            return Err(in_config("`paths` is empty, so nothing would be checked"));
        }
        config.exclude.extend(overrides.exclude);
        let exclude =
            files::glob_set(&config.exclude).map_err(|error| SetupError::new(format!("exclude: {error}")))?;
        let of_suites = suites.iter().flat_map(|suite| suite.layouts.iter().copied());
        let layouts =
            Layouts::new(mem::take(&mut config.layouts), of_suites).map_err(|cause| in_config(&cause))?;

        let mut errata = suite_errata(&suites)?;
        for path in config.errata.iter().map(|path| root.locate(path)) {
            errata.add(&read(&path)?).map_err(|error| SetupError::in_file(&path, error))?;
        }
        let mut reference = Closures::new(REFERENCE);
        suites
            .iter()
            .flat_map(|suite| &suite.operations)
            .for_each(|operation| reference.add(operation.clone()));
        let embedded = suites
            .iter()
            .flat_map(|suite| suite.vectors.iter().map(|(label, text)| (suite.name, *label, *text)));
        let own_files = config.files().map(|path| root.label(&root.locate(path))).collect();
        let finder = Finder { root, exclude, own_files, embedded: embedded.collect() };
        Ok(Self {
            config_path,
            config_text,
            config,
            finder,
            layouts,
            errata,
            input_schemas: InputSchemas::new(&reference),
            reference: Arc::new(reference),
            registered: Vec::new(),
            is_accepting: overrides.is_accepting,
            wants_reference,
            suites,
        })
    }

    /// Drops the project's own layouts and errata, so that vectors mean just what their suite says.
    #[cfg(feature = "cli")]
    pub fn keep_only_suites(&mut self) -> Result<(), SetupError> {
        self.layouts.configured.clear();
        self.errata = suite_errata(&self.suites)?;
        Ok(())
    }

    /// The paths to run when none is given.
    pub fn configured_paths(&self) -> Vec<PathBuf> {
        let locate =
            |path: &PathBuf| if Finder::names_suite(path) { path.clone() } else { self.locate(path) };
        self.config.paths.as_deref().unwrap_or(&["vectors".into()]).iter().map(locate).collect()
    }

    /// A path from the configuration, as it would be typed in the current folder.
    pub fn locate(&self, path: &Path) -> PathBuf {
        self.finder.root.locate(path)
    }

    /// The vector files at and below `paths`.
    pub fn find(&self, paths: &[PathBuf]) -> Vec<Source> {
        self.finder.find(paths, &self.layouts)
    }

    /// The cases of the files at and below `paths`.
    pub fn load(&self, paths: &[PathBuf], hashing: Hashing) -> Plan<'_> {
        self.load_for(paths, &[], hashing)
    }

    /// Loads only the files that can hold a case with one of these names; failing that, all.
    pub fn load_for(&self, paths: &[PathBuf], names: &[&str], hashing: Hashing) -> Plan<'_> {
        let mut sources = self.find(paths);
        let holds = |source: &Source, name: &str| {
            name.strip_prefix(&source.file.label)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
        };
        if !names.is_empty() && names.iter().all(|name| sources.iter().any(|source| holds(source, name))) {
            sources.iter().flat_map(Source::paths).for_each(files::note_input);
            sources.retain(|source| names.iter().any(|name| holds(source, name)));
        }
        Plan::load(&self.layouts, &sources, hashing)
    }

    /// Whether a suite or an implementation knows `operation`. If none does, its name may be a slip.
    pub fn knows(&self, operation: &str) -> bool {
        self.reference.get(operation).is_some()
            || self.is_live(operation)
            || self.declared_operations().any(|name| name == operation)
            || self
                .registered
                .iter()
                .any(|implementation| implementation.offers(operation) == Offer::Declared)
            || self.layouts.suites_name(operation)
    }

    /// The operations that the implementations of `runner.toml` list.
    pub fn declared_operations(&self) -> impl Iterator<Item = &str> {
        self.config
            .implementations
            .values()
            .flat_map(|config| config.operations.iter().flatten())
            .map(String::as_str)
    }

    /// Refuses to let the reference stand in for the implementations of another project that holds these files.
    pub fn refuse_foreign(&self, plan: &Plan<'_>) -> Result<(), SetupError> {
        if self.wants_reference || !self.config.implementations.is_empty() || !self.registered.is_empty() {
            return Ok(());
        }
        let root = &self.finder.root;
        let folders: BTreeSet<_> = plan.files.iter().filter_map(|file| file.path.parent()).collect();
        let absolute =
            folders.into_iter().filter_map(|folder| Path::new(".").join(folder).canonicalize().ok());
        for path in absolute.filter_map(|folder| config::nearest(&folder)).collect::<BTreeSet<_>>() {
            let names: Vec<_> = match files::read_toml::<Config>(&path) {
                Ok(other) => other.implementations.into_keys().filter(|name| name != REFERENCE).collect(),
                Err(_) => vec!["its own".to_owned()],
            };
            if !names.is_empty() {
                let path = root.locate(&path);
                return Err(SetupError::new(format!(
                    "these vectors belong to the project of {0}, which names implementations ({1}); to judge those, \
                     run in its folder or give `--config {0}`, and for the built-in evaluators give `--impl reference`",
                    path.display(),
                    names.join(", ")
                )));
            }
        }
        Ok(())
    }

    /// Whether only a player may be asked `operation`.
    pub fn is_live(&self, operation: &str) -> bool {
        self.suites.iter().any(|suite| suite.live_operations.contains(&operation))
    }
}

fn suite_errata(suites: &[Suite]) -> Result<Errata, SetupError> {
    let mut errata = Errata::default();
    for suite in suites {
        let wrong = |cause| {
            SetupError::in_file(suite.name.as_ref(), format!("the suite's errata are wrong: {cause}"))
        };
        suite.errata.iter().try_for_each(|text| errata.add(text)).map_err(wrong)?;
    }
    Ok(errata)
}
