//! An implementation under test, with all that the configuration says of it.

use std::{path::Path, sync::Arc};

use super::{
    Node, Project, REFERENCE,
    config::{self, ImplementationConfig},
};
use crate::{
    base::{SetupError, TextOr, text::did_you_mean},
    implementation::{Adapter, Implementation, Offer, Recorded},
    judge::known_failures::KnownFailures,
};

pub(crate) struct ImplementationUnderTest {
    pub name: String,
    pub known_failures: KnownFailures,
    pub random_signatures: bool,
    pub recorded: Option<Arc<Recorded>>,
    /// The ways to reach it. An operation goes to the first that may offer it.
    parts: Vec<Part>,
    live_operations: Vec<&'static str>,
    declared: Option<Vec<String>>,
}

struct Part {
    implementation: Arc<dyn Implementation>,
    is_player: bool,
}

/// Where the requests of an operation go.
#[derive(Clone, Copy)]
pub(crate) struct Route<'a> {
    /// Tells the parts of one implementation under test apart.
    pub part: usize,
    pub implementation: &'a dyn Implementation,
    pub is_declared: bool,
}

impl ImplementationUnderTest {
    /// The names to judge when none is chosen: those registered or configured, or else the reference.
    pub fn default_names(project: &Project, registered: &[Arc<dyn Implementation>]) -> Vec<String> {
        let registered = registered.iter().map(|implementation| implementation.name().to_owned());
        let mut names: Vec<_> = registered.chain(project.config.implementations.keys().cloned()).collect();
        names.sort();
        names.dedup();
        if names.is_empty() { vec![REFERENCE.to_owned()] } else { names }
    }

    /// The reference, an implementation of `runner.toml`, or one that was registered in Rust.
    pub fn named(
        project: &Project,
        name: &str,
        registered: &[Arc<dyn Implementation>],
    ) -> Result<Self, SetupError> {
        let in_rust: Vec<_> =
            registered.iter().filter(|candidate| candidate.name() == name).cloned().collect();
        match project.config.implementations.get(name) {
            Some(config) => Self::new(project, name, config, in_rust),
            None if name == REFERENCE || !in_rust.is_empty() => {
                Self::new(project, name, &ImplementationConfig::default(), in_rust)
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
    pub fn new(
        project: &Project,
        name: &str,
        config: &ImplementationConfig,
        in_rust: Vec<Arc<dyn Implementation>>,
    ) -> Result<Self, SetupError> {
        let config_path = project.config_path.as_deref().unwrap_or(config::FILE_NAME.as_ref());
        let invalid =
            |cause: &str| SetupError::in_file(config_path, format!("implementation `{name}` {cause}"));
        if config.command.is_some() && config.answers.is_some() {
            return Err(invalid("has both `command` and `answers`; keep one"));
        }
        let players = players(project, name, config).map_err(|cause| invalid(&cause))?;
        let recorded =
            config.answers.as_ref().map(|path| Recorded::read(name, &project.locate(path)).map(Arc::new));
        let recorded = recorded.transpose()?;
        let mut others: Vec<_> =
            recorded.iter().map(|recorded| recorded.clone() as Arc<dyn Implementation>).collect();
        if let Some(command) = &config.command {
            others.push(Arc::new(Adapter::new(
                name,
                config.launch(Some(command), &project.finder.root.folder),
            )));
        }
        let plain = |implementation| Part { implementation, is_player: false };
        let player =
            |player: Box<dyn Implementation>| Part { implementation: player.into(), is_player: true };
        let mut parts: Vec<_> = in_rust
            .into_iter()
            .map(plain)
            .chain(players.into_iter().map(player))
            .chain(others.into_iter().map(plain))
            .collect();
        if name == REFERENCE {
            if !parts.is_empty() {
                return Err(invalid("is the built-in evaluators; give yours another name"));
            }
            parts.push(plain(project.reference.clone()));
            parts.extend(
                project.suites.iter().filter_map(|suite| suite.player.as_ref()?.reference()).map(player),
            );
        }
        if parts.is_empty() {
            return Err(invalid(
                "needs `command`, `answers` or `launcher` (closures run only under `cargo test`)",
            ));
        }
        Ok(Self {
            name: name.to_owned(),
            known_failures: known_failures(project, config, config_path)?,
            random_signatures: config.random_signatures
                || parts.iter().any(|part| part.implementation.signs_randomly()),
            recorded,
            parts,
            live_operations: project.suites.iter().flat_map(|suite| suite.live_operations.clone()).collect(),
            declared: config.operations.clone(),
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
        parts.find_map(|(part, Part { implementation, .. })| {
            let offer = implementation.offers(operation);
            let is_declared = listed.is_some() || offer == Offer::Declared;
            (offer != Offer::NotOffered && listed != Some(false)).then_some(Route {
                part,
                implementation: &**implementation,
                is_declared,
            })
        })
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

fn known_failures(
    project: &Project,
    config: &ImplementationConfig,
    config_path: &Path,
) -> Result<KnownFailures, SetupError> {
    let mut known_failures = KnownFailures::default();
    for case in &config.known_failures {
        match case {
            TextOr::Text(path) => known_failures.read(&project.locate(path.as_ref()))?,
            TextOr::Table(case) => known_failures.add(case.clone(), config_path)?,
        }
    }
    Ok(known_failures)
}
