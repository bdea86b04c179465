//! What the player and the reference node both put on the wire, as `docs/node-l2-binding.md` states it.

pub(crate) mod frame;
pub(crate) mod grpc;
pub(crate) mod http;
