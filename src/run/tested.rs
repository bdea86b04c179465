//! An implementation under test, with all that the configuration says of it.

use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
    sync::Arc,
};

use globset::GlobSet;

use super::{
    Node, Project, REFERENCE,
    config::{self, ImplementationConfig},
    guard::Guard,
    result::digest,
};
use crate::{
    base::{SetupError, TextOr, files, text::did_you_mean},
    cases::Case,
    implementation::{Adapter, Implementation, Launch, Offer, Recorded},
    judge::known_failures::{Identity, KnownFailures, Match, Pin},
    model::endings,
};

pub(crate) struct ImplementationUnderTest {
    pub name: String,
    pub known_failures: KnownFailures,
    /// The files of known failures that it names.
    #[cfg_attr(not(feature = "accept"), expect(dead_code, reason = "only `accept` writes to them"))]
    pub lists: Vec<PathBuf>,
    pub random_signatures: bool,
    pub recorded: Option<Arc<Recorded>>,
    /// Its adapter, with the time-out that the user chose.
    #[cfg(feature = "cli")]
    adapter: Option<(Arc<Adapter>, Option<std::time::Duration>)>,
    /// The ways to reach it. An operation goes to the first that may offer it.
    parts: Vec<Part>,
    live_operations: Vec<&'static str>,
    declared: Option<Vec<String>>,
    exclude: GlobSet,
    exclude_tags: Vec<String>,
}

struct Part {
    implementation: Arc<dyn Implementation>,
    is_player: bool,
    guard: Option<Guard>,
    most_workers: Option<usize>,
}

/// Where the requests of an operation go.
#[derive(Clone, Copy)]
pub(crate) struct Route<'a> {
    /// Tells the parts of one implementation under test apart.
    pub part: usize,
    pub implementation: &'a dyn Implementation,
    pub is_player: bool,
    /// How to call an implementation that runs in this process.
    pub(super) guard: Option<&'a Guard>,
    pub most_workers: Option<usize>,
}

impl ImplementationUnderTest {
    /// The names to judge when none is chosen: those registered or configured, or else the reference.
    pub fn default_names(project: &Project) -> Vec<String> {
        let registered = project.registered.iter().map(|implementation| implementation.name().to_owned());
        let mut names: Vec<_> = registered.chain(project.config.implementations.keys().cloned()).collect();
        names.sort();
        names.dedup();
        if names.is_empty() { vec![REFERENCE.to_owned()] } else { names }
    }

    /// The reference, an implementation of `runner.toml`, or one that was registered in Rust.
    pub fn named(project: &Project, name: &str) -> Result<Self, SetupError> {
        let is_registered = project.registered.iter().any(|candidate| candidate.name() == name);
        match project.config.implementations.get(name) {
            Some(config) => Self::new(project, name, config),
            None if name == REFERENCE || is_registered => {
                Self::new(project, name, &ImplementationConfig::default())
            }
            None => {
                let known: Vec<_> =
                    project.config.implementations.keys().map(String::as_str).chain([REFERENCE]).collect();
                let advice = did_you_mean(name, known.iter().copied());
                Err(SetupError::new(format!(
                    "no implementation is named `{name}` (known: {}){advice}",
                    known.join(", ")
                )))
            }
        }
    }

    /// Starts no process.
    pub fn new(project: &Project, name: &str, config: &ImplementationConfig) -> Result<Self, SetupError> {
        let config_path = project.config_path.as_deref().unwrap_or(config::FILE_NAME.as_ref());
        let invalid =
            |cause: &str| SetupError::in_file(config_path, format!("implementation `{name}` {cause}"));
        if config.command.is_some() && config.answers.is_some() {
            return Err(invalid("has both `command` and `answers`; keep one"));
        }
        let mut lists = Vec::new();
        let known_failures = known_failures(project, config, config_path, &mut lists)?;
        let jobs = config.jobs.or(project.config.jobs);
        let part = |implementation: Arc<dyn Implementation>, is_player| {
            let timeout = config.timeout.map_or(Launch::TIMEOUT, |seconds| seconds.0);
            let guard =
                implementation.is_in_process().then(|| Guard::new(Arc::clone(&implementation), timeout));
            Part { implementation, is_player, guard, most_workers: jobs.map(NonZeroUsize::get) }
        };
        let in_rust = project.registered.iter().filter(|candidate| candidate.name() == name);
        let mut parts: Vec<_> =
            in_rust.map(|implementation| part(Arc::clone(implementation), false)).collect();
        let players = players(project, name, config).map_err(|cause| invalid(&cause))?;
        parts.extend(players.into_iter().map(|player| part(player.into(), true)));
        let recorded =
            config.answers.as_ref().map(|path| Recorded::read(name, &project.locate(path)).map(Arc::new));
        let recorded = recorded.transpose()?;
        parts.extend(recorded.iter().map(|recorded| part(recorded.clone(), false)));
        let adapter = config.command.as_ref().map(|command| {
            let crashes = if project.is_accepting { usize::MAX } else { known_failures.expected_crashes() };
            let adapter = Adapter::new(name, config.launch(Some(command), &project.finder.root.folder));
            Arc::new(adapter.jobs(jobs.unwrap_or(NonZeroUsize::MIN)).expecting_crashes(crashes))
        });
        parts.extend(adapter.iter().map(|adapter| part(adapter.clone(), false)));
        if name == REFERENCE {
            if !parts.is_empty() {
                return Err(invalid("is the built-in evaluators; give yours another name"));
            }
            let evaluators = part(project.reference.clone(), false);
            let needs_guard =
                project.suites.iter().any(|suite| !suite.is_bounded && !suite.operations.is_empty());
            parts.push(Part { guard: evaluators.guard.filter(|_| needs_guard), ..evaluators });
            let players = project.suites.iter().filter_map(|suite| suite.player.as_ref()?.reference());
            parts.extend(players.map(|player| part(player.into(), true)));
        }
        if parts.is_empty() {
            return Err(invalid(
                "needs `command`, `answers` or `launcher` (closures run only under `cargo test`)",
            ));
        }
        Ok(Self {
            name: name.to_owned(),
            known_failures,
            lists,
            random_signatures: config.random_signatures
                || parts.iter().any(|part| part.implementation.signs_randomly()),
            recorded,
            #[cfg(feature = "cli")]
            adapter: adapter.map(|adapter| (adapter, config.timeout.map(|seconds| seconds.0))),
            parts,
            live_operations: project.suites.iter().flat_map(|suite| suite.live_operations.clone()).collect(),
            declared: config.operations.clone(),
            exclude: files::glob_set(&config.exclude)
                .map_err(|error| invalid(&format!("has a wrong `exclude`: {error}")))?,
            exclude_tags: config.exclude_tags.clone(),
        })
    }

    /// Whether its own `exclude` or `exclude_tags` leaves `case` out.
    pub fn excludes(&self, case: Case<'_>) -> bool {
        let label = case.file.label.as_str();
        let mut paths = label.match_indices('/').map(|(end, _)| &label[..end]).chain([label]);
        let is_named = !self.exclude.is_empty()
            && (paths.any(|path| files::glob_matches(&self.exclude, path))
                || endings(case.name()).any(|ending| self.exclude.is_match(ending)));
        is_named
            || (!self.exclude_tags.is_empty()
                && case.tags().iter().any(|tag| self.exclude_tags.contains(tag)))
    }

    /// The entries among its known failures that cover `case`.
    pub fn entries_for(&self, case: Case<'_>) -> Vec<Match> {
        let known = &self.known_failures;
        known.matches(&Identity {
            name: case.name(),
            file: &case.file.label,
            operation: case.operation(),
            tags: if known.has_tags() { case.tags() } else { Vec::new() },
            vector: known.has_pins().then(|| pin_of(case)).flatten(),
        })
    }

    pub fn is_reference(&self) -> bool {
        self.name == REFERENCE
    }

    /// None if `operation` is not on offer.
    pub fn route(&self, operation: &str) -> Option<Route<'_>> {
        let listed = self.declared.as_ref().map(|declared| declared.iter().any(|name| name == operation));
        let is_live = self.live_operations.contains(&operation);
        let mut parts = self.parts.iter().enumerate().filter(|(_, part)| part.is_player || !is_live);
        let (number, part) = parts.find(|(_, part)| {
            listed != Some(false) && part.implementation.offers(operation) != Offer::NotOffered
        })?;
        let Part { implementation, is_player, guard, most_workers } = part;
        Some(Route {
            part: number,
            implementation: &**implementation,
            is_player: *is_player,
            guard: guard.as_ref(),
            most_workers: *most_workers,
        })
    }

    /// Prepares its adapter for made-up inputs, with this time-out unless the user chose one.
    #[cfg(feature = "cli")]
    pub fn begin_search(&self, timeout: std::time::Duration) {
        if let Some((adapter, chosen)) = &self.adapter {
            adapter.begin_search(chosen.unwrap_or(timeout));
        }
    }

    /// Tells each part that all has been asked.
    pub fn finish(&self) -> Result<(), String> {
        self.parts.iter().try_for_each(|part| part.implementation.finish())
    }

    /// The operations that the configuration lists, if it lists any.
    pub fn declared(&self) -> &[String] {
        self.declared.as_deref().unwrap_or_default()
    }
}

/// What `runner.toml` says of a live node, if the implementation is one.
pub(crate) fn node<'a>(
    project: &'a Project,
    name: &'a str,
    config: &ImplementationConfig,
) -> Option<Node<'a>> {
    let root = &project.finder.root.folder;
    (config.launcher.is_some() || config.node.is_some()).then(|| Node {
        name,
        launch: config.launch(config.launcher.as_ref(), root),
        root,
        config_text: &project.config_text,
    })
}

/// The player of each suite that takes the implementation for one of its nodes.
fn players(
    project: &Project,
    name: &str,
    config: &ImplementationConfig,
) -> Result<Vec<Box<dyn Implementation>>, String> {
    let Some(node) = node(project, name, config) else { return Ok(Vec::new()) };
    let (mut players, mut refusals) = (Vec::new(), Vec::new());
    for player in project.suites.iter().filter_map(|suite| suite.player.as_ref()) {
        match player.implementation(&node) {
            Ok(implementation) => players.push(implementation),
            Err(why) => refusals.push(why),
        }
    }
    match (players.is_empty(), refusals.is_empty()) {
        (false, _) => Ok(players),
        (true, true) => Err("is a live node, but no suite in this build has a player".to_owned()),
        (true, false) => Err(refusals.join("\nor, for another suite, it ")),
    }
}

/// The vector's part of a pin, unless the case cannot be read.
pub(super) fn pin_of(case: Case<'_>) -> Option<u64> {
    digest(case).map(Pin::of_vector)
}

fn known_failures(
    project: &Project,
    config: &ImplementationConfig,
    config_path: &Path,
    lists: &mut Vec<PathBuf>,
) -> Result<KnownFailures, SetupError> {
    let mut known_failures = KnownFailures::default();
    for (position, entry) in config.known_failures.iter().enumerate() {
        match entry {
            TextOr::Text(path) => {
                let path = project.locate(path.as_ref());
                if path.exists() || !project.is_accepting {
                    known_failures.read(&path)?;
                }
                lists.push(path);
            }
            TextOr::Table(entry) => known_failures.add(entry.clone(), config_path, position)?,
        }
    }
    Ok(known_failures)
}
