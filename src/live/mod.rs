//! The scenario player: the peer of a live implementation. It knows steps, patterns, mocks and HTTP, and
//! a [`Binding`] adds a protocol's roles, control operations and transports. `examples/toy` is a small one.
//!
//! A scenario is a request like any other. Its output maps each criterion to `"met"`, or to what went
//! wrong, and the engine compares that with the file's expectation.

mod binding;
mod evidence;
mod functions;
mod host;
pub mod http;
mod inbox;
mod lock;
pub mod loopback;
mod mock;
mod pattern;
mod play;
mod player;
mod running;
mod scenario;
mod schema;
mod scope;
mod stop;

pub use self::{
    binding::{Binding, Function, Serve, Transport},
    functions::{bytes, file},
    host::{Host, Reply},
    inbox::Inbox,
    mock::Mock,
    play::{Encode, Outgoing, Play, runtime},
    player::ScenarioPlayer,
    running::RunningNode,
    scope::Scope,
    stop::{Stop, Try},
};

/// The most bytes that are read as one body, event or frame.
pub const MESSAGE_BYTES: usize = 1 << 20;
