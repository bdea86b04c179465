//! Network contexts, and inputs bound to them (general.md, "Network context" and "Network-bound JSON
//! inputs").

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Invalid;
use crate::suites::meshline::protocol::{
    identity::DeviceIdentity,
    json::{Object, Unchecked},
    network::{Bound, CONTEXT, Network, SigningInput},
};

/// Checks the form of a network context, exactly as it is written.
#[derive(Deserialize, JsonSchema)]
pub struct Candidate {
    /// Any JSON value. Only a string can be accepted.
    input: Unchecked,
}

/// The verdict on the context.
#[derive(Serialize, JsonSchema)]
pub struct Acceptance {
    /// Whether it is `neo:`, a 32-bit decimal without leading zeros, `:0x` and 40 lower-case hex digits.
    accepted: bool,
}

pub fn check_context(candidate: Candidate) -> Result<Acceptance, Invalid> {
    Ok(Acceptance { accepted: candidate.input.text().is_some_and(|text| Network::parse(&text).is_some()) })
}

/// Builds the network-bound input of an object.
#[derive(Deserialize, JsonSchema)]
pub struct Unbound {
    /// The trusted network context.
    network_context: Network,
    /// What the input is for.
    operation: Purpose,
    /// The object's exact text.
    input_json: String,
    /// The names and positions that lead to each nested protocol object, which may not have a
    /// `$context` either.
    #[serde(default)]
    nested_protocol_object_paths: Vec<Vec<Segment>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
enum Purpose {
    /// A transmitted object, less its root `device_signature`.
    DeviceSignature,
    /// A transmitted object, less its root `account_signature`.
    AccountSignature,
    /// A local input, which must already hold the trusted `$context`.
    LocalInput,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
enum Segment {
    Name(String),
    Position(usize),
}

/// The input, or why there is none.
#[derive(Serialize, JsonSchema)]
#[serde(tag = "result", rename_all = "snake_case")]
pub enum Binding {
    /// The input was built.
    Accepted {
        /// Its Canonical JSON.
        canonical_json: String,
        /// Its UTF-8 bytes in lower-case hex.
        utf8_hex: String,
        /// Their SHA-256 in lower-case hex.
        sha256_hex: String,
    },
    /// A transmitted object has a `$context`, whatever its value.
    ForbiddenWireContext,
    /// A local input has another `$context`, or none.
    ContextMismatch,
    /// The text is not a Meshline object.
    Reject,
}

impl From<Bound> for Binding {
    fn from(bound: Bound) -> Self {
        Self::Accepted {
            utf8_hex: hex::encode(bound.bytes()),
            sha256_hex: hex::encode(bound.sha256()),
            canonical_json: bound.into(),
        }
    }
}

pub fn bind(input: Unbound) -> Result<Binding, Invalid> {
    let network = input.network_context;
    let Some(object) = Object::parse(&input.input_json) else {
        return Ok(Binding::Reject);
    };
    let root = Value::Object(object.clone());
    for path in &input.nested_protocol_object_paths {
        if has_context(&root, path)? {
            return Ok(Binding::ForbiddenWireContext);
        }
    }
    let left_out = match input.operation {
        Purpose::LocalInput if object.text(CONTEXT) == Some(network.context()) => CONTEXT,
        Purpose::LocalInput => return Ok(Binding::ContextMismatch),
        _ if object.contains_key(CONTEXT) => return Ok(Binding::ForbiddenWireContext),
        Purpose::DeviceSignature => "device_signature",
        Purpose::AccountSignature => "account_signature",
    };
    network.bind(&object, &[left_out]).map(Binding::from)
}

fn has_context(root: &Value, path: &[Segment]) -> Result<bool, Invalid> {
    let nested = path.iter().try_fold(root, |value, segment| match segment {
        Segment::Name(name) => value.get(name),
        Segment::Position(position) => value.get(position),
    });
    match nested {
        Some(Value::Object(members)) => Ok(members.contains_key(CONTEXT)),
        _ => Err(Invalid::new("a path in `nested_protocol_object_paths` leads to no object")),
    }
}

/// Derives a device id: `dev_` and the first 16 bytes of the SHA-256 of the network-bound identity.
#[derive(Deserialize, JsonSchema)]
pub struct Device {
    /// The trusted network context.
    network_context: Network,
    /// The device's identity.
    identity: DeviceIdentity,
}

/// The derivation.
#[derive(Serialize, JsonSchema)]
pub struct Derivation {
    #[serde(flatten)]
    input: SigningInput,
    /// The device id.
    device_id: String,
}

pub fn derive_device_id(device: Device) -> Result<Derivation, Invalid> {
    let Device { network_context: network, identity } = device;
    Ok(Derivation { input: network.bind_local(&identity)?.into(), device_id: identity.id(&network)? })
}
