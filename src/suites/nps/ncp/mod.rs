//! NCP, the framing layer: headers, encodings, the handshake and the life of a connection.

use crate::Operation;

mod anchor;
mod binary_vector;
mod encoding_policy;
pub(crate) mod errors;
pub(crate) mod frame;
pub(crate) mod handshake;
mod header;
mod hello_caps;
pub(crate) mod negotiation;
mod runtime;
mod version;

pub(super) fn operations() -> Vec<Operation> {
    vec![
        Operation::documented("ncp-native-server-handshake", handshake::evaluate),
        Operation::documented("ncp-hello-caps", hello_caps::evaluate),
        Operation::documented("ncp-frame-header", header::evaluate),
        Operation::documented("ncp-encoding-policy", encoding_policy::evaluate),
        Operation::documented("ncp-binary-vector-payload", binary_vector::evaluate),
        Operation::documented("ncp-anchor-id", anchor::evaluate),
        Operation::documented("ncp-alpha19-runtime-hardening", runtime::evaluate),
    ]
}
