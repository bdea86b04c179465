//! What a protocol adds to the player.

use std::{io, path::Path, pin::Pin, sync::Arc};

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use tokio::net::TcpStream;

use super::{
    Mock, Play, Scope, Stop, Try,
    http::{Bodies, JsonBodies},
    play, scenario,
};

/// A kind of step that reaches the implementation in a protocol's own way. The step's members are read
/// into this type.
pub trait Transport {
    /// Takes the step, whose `as` is `name`.
    fn take(&self, play: &mut Play<'_>, name: Option<&str>) -> Try;

    /// Whether the step fails by what the implementation does. One that only opens a channel does not.
    fn judges(&self) -> bool {
        false
    }
}

/// The value of the template `{"$NAME": ARGUMENT}`, from its expanded argument.
pub type Function = fn(&Scope, Value) -> Try<Value>;

/// Serves one connection to a mock.
pub type Serve = fn(TcpStream, Arc<Mock>) -> Pin<Box<dyn Future<Output = io::Result<()>> + Send>>;

type ParseStep = fn(Map<String, Value>) -> Result<Box<dyn Transport>, String>;

/// A kind of step that a [`Transport`] takes, known by its member `name`.
pub(super) struct Verb {
    pub name: &'static str,
    pub parse: ParseStep,
    pub schema: fn(&mut SchemaGenerator) -> Schema,
}

/// A role and its shapes, or a control operation and the members that it needs.
type Named = (&'static str, &'static [&'static str]);

/// A protocol's roles, control operations, transports and template functions.
#[must_use]
pub struct Binding {
    roles: Vec<Named>,
    controls: Vec<Named>,
    pub(super) verbs: Vec<Verb>,
    mocks: Vec<(&'static str, Serve)>,
    functions: Vec<(&'static str, Function)>,
    pub(super) prepare: fn(&mut Scope, &Path) -> Try,
    pub(super) bodies: Arc<dyn Bodies>,
}

impl Default for Binding {
    /// A binding with no role yet, whose HTTP bodies are JSON.
    fn default() -> Self {
        Self {
            roles: Vec::new(),
            controls: Vec::new(),
            verbs: Vec::new(),
            mocks: Vec::new(),
            functions: super::functions::ALL.into(),
            prepare: |_, _| Ok(()),
            bodies: Arc::new(JsonBodies),
        }
        .transport::<play::Let>("let")
        .transport::<play::Decline>("decline")
        .transport::<play::Pace>("pace")
        .transport::<play::Follow>("follow")
        .transport::<play::ReservePort>("reserve_port")
    }
}

impl Binding {
    /// Adds a role for `start`. An implementation declares it by its name, or as one of its `shapes`.
    pub fn role(mut self, name: &'static str, shapes: &'static [&'static str]) -> Self {
        self.roles.push((name, shapes));
        self
    }

    /// Adds an operation for `control`, with the members that it needs.
    pub fn control(mut self, operation: &'static str, members: &'static [&'static str]) -> Self {
        self.controls.push((operation, members));
        self
    }

    /// Adds a kind of step, which is known by its member `verb`.
    pub fn transport<T: Transport + DeserializeOwned + JsonSchema + 'static>(
        mut self,
        verb: &'static str,
    ) -> Self {
        self.verbs.push(Verb {
            name: verb,
            parse: |step| Ok(Box::new(scenario::parse::<T>(step)?)),
            schema: SchemaGenerator::subschema_for::<T>,
        });
        self
    }

    /// Adds a `protocol` for `listen`.
    pub fn mock(mut self, protocol: &'static str, serve: Serve) -> Self {
        self.mocks.push((protocol, serve));
        self
    }

    /// Adds a template function. Its name begins with `$`.
    pub fn function(mut self, name: &'static str, function: Function) -> Self {
        self.functions.push((name, function));
        self
    }

    /// Has `prepare` set variables before each play. It may write to the folder, which lasts for the play.
    pub fn prepare(self, prepare: fn(&mut Scope, &Path) -> Try) -> Self {
        Self { prepare, ..self }
    }

    /// Sets how HTTP bodies are written and read.
    pub fn bodies(self, bodies: impl Bodies + 'static) -> Self {
        Self { bodies: Arc::new(bodies), ..self }
    }

    /// The JSON Schema of a scenario file whose `scenarios` is `marker`.
    pub fn schema(&self, marker: &str) -> Schema {
        super::schema::of_file(self, marker)
    }

    pub(super) fn role_names(&self) -> impl Iterator<Item = &'static str> {
        self.roles.iter().map(|(role, _)| *role)
    }

    /// All that a mock's `protocol` can be.
    pub(super) fn mock_protocols(&self) -> impl Iterator<Item = &'static str> {
        ["http"].into_iter().chain(self.mocks.iter().map(|(protocol, _)| *protocol))
    }

    /// All that a case's `requires` can be.
    pub(super) fn requirements(&self) -> impl Iterator<Item = &'static str> {
        self.roles.iter().flat_map(|(role, shapes)| [*role].into_iter().chain(shapes.iter().copied()))
    }

    /// The declarations, any one of which meets `requirement`.
    pub(super) fn declarations<'a>(&self, requirement: &'a str) -> Vec<&'a str> {
        match find(&self.roles, requirement) {
            Some(shapes) if !shapes.is_empty() => shapes.to_vec(),
            _ => vec![requirement],
        }
    }

    pub(super) fn check_control(&self, operation: &str, members: &Map<String, Value>) -> Try {
        one_of("control operation", operation, self.controls.iter().map(|(name, _)| *name))
            .map_err(Stop::Error)?;
        let needed = find(&self.controls, operation).unwrap_or_default();
        match needed.iter().find(|name| !members.contains_key(**name)) {
            Some(name) => Err(Stop::error(format_args!("the operation `{operation}` needs `{name}`"))),
            None => Ok(()),
        }
    }

    pub(super) fn find_function(&self, name: &str) -> Option<Function> {
        find(&self.functions, name)
    }

    pub(super) fn find_mock(&self, protocol: &str) -> Option<Serve> {
        find(&self.mocks, protocol)
    }
}

fn find<T: Copy>(all: &[(&str, T)], name: &str) -> Option<T> {
    all.iter().find(|(known, _)| *known == name).map(|(_, value)| *value)
}

/// Refuses a `name` that is not among the `known` ones of its `kind`.
pub(super) fn one_of(
    kind: &str,
    name: &str,
    known: impl Iterator<Item = &'static str>,
) -> Result<(), String> {
    let known: Vec<_> = known.collect();
    if known.contains(&name) {
        return Ok(());
    }
    Err(format!("there is no {kind} `{name}` (known: {})", known.join(", ")))
}
