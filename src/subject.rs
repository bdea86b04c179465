//! An implementation under judgement, with all that the configuration says of it.

use std::{path::Path, sync::Arc};

use crate::{
    SetupError,
    config::{self, ImplementationConfig},
    implementation::{Adapter, Implementation, Offer, Recorded},
    known_failures::KnownFailures,
    layout::written::TextOr,
    problem::did_you_mean,
    project::{Project, REFERENCE},
};

pub(crate) struct Subject {
    pub name: String,
    pub known_failures: KnownFailures,
    pub random_signatures: bool,
    pub recorded: Option<Arc<Recorded>>,
    /// The ways to reach it. An operation goes to the first that may offer it.
    parts: Vec<Arc<dyn Implementation>>,
    declared: Option<Vec<String>>,
}

impl Subject {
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
        mut parts: Vec<Arc<dyn Implementation>>,
    ) -> Result<Self, SetupError> {
        let config_path = project.config_path.as_deref().unwrap_or(config::FILE_NAME.as_ref());
        let invalid =
            |cause: &str| SetupError::in_file(config_path, format!("implementation `{name}` {cause}"));
        if config.command.is_some() && config.answers.is_some() {
            return Err(invalid("has both `command` and `answers`; keep one"));
        }
        parts.extend(player(project, name, config).map_err(invalid)?);
        let recorded =
            config.answers.as_ref().map(|path| Recorded::read(name, &project.locate(path)).map(Arc::new));
        let recorded = recorded.transpose()?;
        parts.extend(recorded.clone().map(|recorded| recorded as Arc<dyn Implementation>));
        if let Some(command) = &config.command {
            parts.push(Arc::new(Adapter::new(name, config.launch(command, &project.root))));
        }
        if name == REFERENCE {
            if !parts.is_empty() {
                return Err(invalid("is the built-in evaluators; give yours another name"));
            }
            parts.push(project.reference.clone());
            #[cfg(feature = "live")]
            parts.push(Arc::new(crate::suites::nps::node::player::reference()));
        }
        if parts.is_empty() {
            return Err(invalid(
                "needs `command`, `answers` or `launcher` (closures run only under `cargo test`)",
            ));
        }
        Ok(Self {
            name: name.to_owned(),
            known_failures: known_failures(project, config, config_path)?,
            random_signatures: config.random_signatures || parts.iter().any(|part| part.signs_randomly()),
            recorded,
            parts,
            declared: config.operations.clone(),
        })
    }

    pub fn is_reference(&self) -> bool {
        self.name == REFERENCE
    }

    /// Who answers `operation`, and whether it is declared; nobody if it is not on offer.
    pub fn route(&self, operation: &str) -> Option<(&dyn Implementation, Offer)> {
        let listed = self.declared.as_ref().map(|declared| declared.iter().any(|name| name == operation));
        let mut offers = self.parts.iter().map(|part| (part.as_ref(), part.offers(operation)));
        let (part, offer) = offers.find(|(_, offer)| *offer != Offer::NotOffered)?;
        match listed {
            Some(false) => None,
            Some(true) => Some((part, Offer::Declared)),
            None => Some((part, offer)),
        }
    }

    /// Tells each part that all has been asked.
    pub fn finish(&self) -> Result<(), String> {
        self.parts.iter().try_for_each(|part| part.finish())
    }

    /// The operations that the configuration lists, if it lists any.
    pub fn declared(&self) -> &[String] {
        self.declared.as_deref().unwrap_or_default()
    }
}

/// The player of the implementation's launcher, if it has one.
fn player(
    project: &Project,
    name: &str,
    config: &ImplementationConfig,
) -> Result<Option<Arc<dyn Implementation>>, &'static str> {
    let launch = config.launcher.as_ref().map(|launcher| config.launch(launcher, &project.root));
    #[cfg(feature = "live")]
    match (launch, config.node.clone()) {
        (None, None) => Ok(None),
        (None, Some(_)) => Err("has a `node` table, but no `launcher`"),
        (Some(launch), Some(profile)) if !profile.roles.is_empty() => {
            Ok(Some(Arc::new(crate::suites::nps::node::player::implementation(name, launch, profile))))
        }
        (Some(_), _) => Err("has a `launcher`, and needs a `node` table that lists its `roles`"),
    }
    #[cfg(not(feature = "live"))]
    match (name, launch) {
        (_, None) => Ok(None),
        (_, Some(_)) => Err("has a `launcher`, but this build of vecrun lacks the feature `live`"),
    }
}

fn known_failures(
    project: &Project,
    config: &ImplementationConfig,
    config_path: &Path,
) -> Result<KnownFailures, SetupError> {
    let mut known_failures = KnownFailures::default();
    for entry in &config.known_failures {
        match entry {
            TextOr::Text(path) => known_failures.read(&project.locate(path.as_ref()))?,
            TextOr::Table(entry) => known_failures.add(entry.clone(), config_path)?,
        }
    }
    Ok(known_failures)
}
