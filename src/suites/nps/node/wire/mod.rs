//! What the player and the reference node both put on the wire, as `docs/protocols/node-l2-binding.md`
//! states it.

pub(crate) mod frame;
pub(crate) mod grpc;
pub(crate) mod http;
