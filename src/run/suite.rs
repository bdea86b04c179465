//! What a protocol hands to the engine.

use std::{path::Path, process::ExitCode, sync::Arc};

use schemars::{Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use toml::de::{DeTable, ValueDeserializer};

use crate::{
    implementation::{Implementation, Launch},
    model::Operation,
};

/// One protocol's layouts, errata, vectors and evaluators, and its live player if it has one.
///
/// Hand it to [`Harness::suite`](crate::Harness::suite), or to the command line's `Program`.
#[derive(Clone, Default)]
#[non_exhaustive]
#[must_use]
pub struct Suite {
    /// A short name. The path `suite:NAME` stands for the suite's embedded vectors.
    pub name: &'static str,
    /// TOML documents with `[layouts.NAME]` tables, as in `runner.toml`.
    pub layouts: Vec<&'static str>,
    /// Errata documents.
    pub errata: Vec<&'static str>,
    /// Embedded vector files: the name that each has in results, and its text.
    pub vectors: Vec<(&'static str, &'static str)>,
    /// The evaluators, which are part of the implementation `reference`.
    pub operations: Vec<Operation>,
    /// The operations that only a player is asked.
    pub live_operations: Vec<&'static str>,
    /// JSON Schemas of the suite's files: a name, what it describes, and its text.
    pub schemas: Vec<(&'static str, &'static str, &'static str)>,
    pub(crate) is_bounded: bool,
    pub(crate) player: Option<Arc<dyn Player>>,
    pub(crate) subprograms: Vec<Subprogram>,
}

/// Something that the current program does when it is run again with `name` as its first argument.
#[derive(Clone)]
pub(crate) struct Subprogram {
    pub name: &'static str,
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command line has help"))]
    pub about: &'static str,
    pub main: fn(Vec<String>) -> ExitCode,
}

impl Suite {
    /// A suite with nothing in it yet.
    pub fn new(name: &'static str) -> Self {
        Self { name, ..Self::default() }
    }

    /// Adds the layouts of a TOML document.
    pub fn layouts(mut self, toml: &'static str) -> Self {
        self.layouts.push(toml);
        self
    }

    /// Adds the entries of an errata file.
    pub fn errata(mut self, json: &'static str) -> Self {
        self.errata.push(json);
        self
    }

    /// Embeds a vector file, which results call `name`.
    pub fn vectors(mut self, name: &'static str, text: &'static str) -> Self {
        self.vectors.push((name, text));
        self
    }

    /// Adds evaluators.
    pub fn operations(mut self, operations: impl IntoIterator<Item = Operation>) -> Self {
        self.operations.extend(operations);
        self
    }

    /// Names an operation whose requests hold assertions, and so go to a player and never to an adapter.
    pub fn live_operation(mut self, name: &'static str) -> Self {
        self.live_operations.push(name);
        self
    }

    /// Adds the JSON Schema of a kind of file, for the command `schema`.
    pub fn schema(mut self, name: &'static str, describes: &'static str, json: &'static str) -> Self {
        self.schemas.push((name, describes, json));
        self
    }

    /// Promises that the evaluators neither hang nor overflow the stack, whatever their input. They are then
    /// called directly and not on a watched thread.
    pub fn bounded(self) -> Self {
        Self { is_bounded: true, ..self }
    }

    /// Sets what plays the live operations.
    pub fn player(self, player: impl Player + 'static) -> Self {
        Self { player: Some(Arc::new(player)), ..self }
    }

    /// Has the command line and the test target call `main` when their first argument is `name`. A player
    /// can then start its reference node by running the current program again.
    pub fn subprogram(
        mut self,
        name: &'static str,
        about: &'static str,
        main: fn(Vec<String>) -> ExitCode,
    ) -> Self {
        self.subprograms.push(Subprogram { name, about, main });
        self
    }
}

/// Runs the subprogram that the current program's arguments name, if they name one.
pub(crate) fn run_subprogram(suites: &[Suite]) -> Option<ExitCode> {
    let mut arguments = std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned());
    let first = arguments.next()?;
    let subprogram =
        suites.iter().flat_map(|suite| &suite.subprograms).find(|program| program.name == first)?;
    Some((subprogram.main)(arguments.collect()))
}

/// Turns what `runner.toml` says of a live node into something that answers a suite's live operations.
pub trait Player: Send + Sync {
    /// The implementation for `node`, or why it is not one of this suite. This must start no process.
    fn implementation(&self, node: &Node<'_>) -> Result<Box<dyn Implementation>, String>;

    /// The suite's own node, which joins the implementation `reference`.
    fn reference(&self) -> Option<Box<dyn Implementation>> {
        None
    }

    /// The schema of the `node` table, for editors.
    fn node_schema(&self, _generator: &mut SchemaGenerator) -> Schema {
        true.into()
    }
}

/// An implementation of `runner.toml` that has a `launcher` or a `node` table.
#[non_exhaustive]
pub struct Node<'a> {
    /// The implementation's name.
    pub name: &'a str,
    /// How to start its launcher. If it has none, this has the other settings and no arguments.
    pub launch: Launch,
    /// The folder of `runner.toml`.
    pub root: &'a Path,
    pub(super) config_text: &'a str,
}

impl Node<'_> {
    /// The `node` table, if there is one. An error shows the line of `runner.toml`.
    pub fn table<T: DeserializeOwned>(&self) -> Result<Option<T>, String> {
        let read = || {
            let document = DeTable::parse(self.config_text)?;
            let implementations = document.get_ref().get("implementations");
            let node = implementations.and_then(|all| all.get_ref().get(self.name)?.get_ref().get("node"));
            node.map(|node| T::deserialize(ValueDeserializer::from(node.clone()))).transpose()
        };
        read().map_err(|mut error| {
            error.set_input(Some(self.config_text));
            format!("has a wrong `node` table: {}", error.to_string().trim_end())
        })
    }
}
