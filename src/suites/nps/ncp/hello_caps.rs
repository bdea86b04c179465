//! The frame with which a server answers a HelloFrame (NCP §4.4, §4.6).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    frame::{self, Byte},
    negotiation::{Offer, Session, intersection, negotiate},
};
use crate::{Invalid, suites::nps::common::Rejection};

/// Negotiates a session, and answers with the CapsFrame envelope of NCP §4.4 or with an ErrorFrame.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {
    /// The client's HelloFrame.
    client_hello: Offer,
    /// What the server supports.
    server_caps: Offer,
}

/// The server's one reply.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Output {
    /// The session is established.
    CapsFrame {
        /// The frame type, `"0x04"`.
        frame: Byte,
        /// Always `nps:system:caps`.
        anchor_ref: &'static str,
        /// The length of `data`.
        count: usize,
        /// The session's terms.
        data: [Terms; 1],
    },
    /// The peers cannot agree.
    ErrorFrame {
        /// The frame type, `"0xFE"`.
        frame: Byte,
        #[serde(flatten)]
        rejection: Rejection,
    },
}

/// The one record of a handshake CapsFrame.
#[derive(Serialize, JsonSchema)]
pub(super) struct Terms {
    /// The same as `session_version`.
    nps_version: String,
    #[serde(flatten)]
    session: Session,
    /// The encryption algorithms that both peers have, in the client's order, if both list any.
    #[serde(skip_serializing_if = "Option::is_none")]
    e2e_enc_algorithms: Option<Vec<String>>,
}

pub(super) fn evaluate(Input { client_hello, server_caps }: Input) -> Result<Output, Invalid> {
    let session = match negotiate(&server_caps, &client_hello) {
        Ok(session) => session,
        Err(rejection) => return Ok(Output::ErrorFrame { frame: frame::ERROR, rejection }),
    };
    // §7.4
    let e2e_enc_algorithms = (client_hello.e2e_enc_algorithms.zip(server_caps.e2e_enc_algorithms))
        .map(|(client, server)| intersection(&client, &server).into_iter().map(String::from).collect());
    let data = [Terms { nps_version: session.session_version.clone(), session, e2e_enc_algorithms }];
    Ok(Output::CapsFrame { frame: frame::CAPS, anchor_ref: "nps:system:caps", count: data.len(), data })
}
