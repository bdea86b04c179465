//! Message envelopes (messages-and-content.md, "MessageEnvelope").

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::payload::Payload;
use crate::Invalid;
use crate::suites::meshline::protocol::{
    fields::Fields,
    identity,
    json::{Object, Unchecked},
    network::{CONTEXT, Network},
    signature::{DevicePrivateKey, DevicePublicKey, PrivateKey, PublicKey},
};

const MAX_BYTES: usize = 256 * 1024;
const SIGNATURE: &str = "device_signature";

/// Checks the members of a message envelope, but not its signature.
#[derive(Deserialize, JsonSchema)]
pub struct Candidate {
    /// The trusted network context, to which both accounts must belong.
    network_context: Network,
    /// The envelope.
    envelope: Unchecked,
}

/// The verdict on an envelope's form.
#[derive(Serialize, JsonSchema)]
pub struct Format {
    /// Whether every defined member is well formed, `notify` is a boolean or absent, there is no
    /// `$context` and no `null` at any depth, and the Canonical JSON has at most 256 KiB.
    format_valid: bool,
    /// Whether `notify` is `true`. Only for a valid envelope.
    #[serde(skip_serializing_if = "Option::is_none")]
    allows_push: Option<bool>,
}

impl Format {
    fn of(network: &Network, envelope: Option<&Object>) -> Self {
        let valid = envelope.filter(|envelope| is_well_formed(network, envelope));
        let allows_push = valid.map(|envelope| envelope.get("notify") == Some(&Value::Bool(true)));
        Self { format_valid: valid.is_some(), allows_push }
    }
}

fn is_well_formed(network: &Network, envelope: &Object) -> bool {
    let is_account = |id: &str| identity::is_account_id(network, id);
    let invalid = Fields::of(envelope)
        .text("$type", |kind| kind == "meshline.message.envelope")
        .text("message_id", |id| identity::is_prefixed_id("msg_", id))
        .required("created_at", Value::is_i64)
        .text("from", is_account)
        .text("from_device_id", |id| identity::is_prefixed_id("dev_", id))
        .text("to", is_account)
        .required("payload", Payload::is_well_formed)
        .optional("notify", Value::is_boolean)
        .bytes::<64>(SIGNATURE)
        .invalid();
    invalid.is_empty()
        && !envelope.contains_key(CONTEXT)
        && envelope.canonical_size().is_ok_and(|size| size <= MAX_BYTES)
}

pub fn check_format(candidate: Candidate) -> Result<Format, Invalid> {
    Ok(Format::of(&candidate.network_context, candidate.envelope.object().as_ref()))
}

/// Validates a message envelope, and both verifies and regenerates its device signature. An envelope
/// without a signature is first signed.
#[derive(Deserialize, JsonSchema)]
pub struct Envelope {
    /// The trusted network context.
    network_context: Network,
    /// The sending device's Ed25519 seed, in base64url.
    private_key: DevicePrivateKey,
    /// The envelope, with any unknown members.
    envelope: Object,
}

/// What an envelope yields.
#[derive(Serialize, JsonSchema)]
pub struct Signed {
    #[serde(flatten)]
    format: Format,
    /// The public key of `private_key`.
    public_key: String,
    /// The network-bound envelope without `device_signature`, in lower-case hex.
    signing_input_utf8_hex: String,
    /// The signature that `private_key` makes of it.
    signature: String,
    /// Whether the envelope's own signature verifies under that public key.
    signature_valid: bool,
}

pub fn sign(input: Envelope) -> Result<Signed, Invalid> {
    let Envelope { network_context: network, private_key, mut envelope } = input;
    let input = network.bind(&envelope, &[SIGNATURE])?;
    let signature = private_key.sign(&input);
    if !envelope.contains_key(SIGNATURE) {
        envelope.set_text(SIGNATURE, &signature);
    }
    let public_key = private_key.public_key();
    Ok(Signed {
        format: Format::of(&network, Some(&envelope)),
        public_key: public_key.text(),
        signing_input_utf8_hex: hex::encode(input.bytes()),
        signature,
        signature_valid: public_key.signed(&input, envelope.required_text(SIGNATURE)?),
    })
}

/// Verifies an envelope's original signature over an edited copy. Fields are not validated, but
/// nothing verifies over a copy with a `$context` or with JSON that Meshline refuses.
#[derive(Deserialize, JsonSchema)]
pub struct EditedEnvelope {
    /// The trusted network context.
    network_context: Network,
    /// The sending device's Ed25519 key, in base64url.
    public_key: DevicePublicKey,
    /// The envelope as it was signed.
    original: Object,
    /// The edited copy, from which the signing input is built.
    envelope: Unchecked,
}

/// The verdict on the signature.
#[derive(Serialize, JsonSchema)]
pub struct Verdict {
    /// Whether it verifies.
    signature_valid: bool,
}

pub fn verify_edited(input: EditedEnvelope) -> Result<Verdict, Invalid> {
    let edited =
        input.envelope.object().and_then(|edited| input.network_context.bind(&edited, &[SIGNATURE]).ok());
    Ok(Verdict { signature_valid: input.public_key.covers(edited, &input.original, SIGNATURE)? })
}

/// Submits an envelope to a relay that has already accepted one with the same `from` and `message_id`.
/// The rest of the two requests is the same.
#[derive(Deserialize, JsonSchema)]
pub struct Retry {
    /// The methods to try, which must all give the same answer.
    #[serde(rename = "methods")]
    _methods: Vec<Method>,
    /// The envelope that was accepted.
    accepted_envelope: Object,
    /// The envelope that is submitted now.
    retry_envelope: Object,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
enum Method {
    #[serde(rename = "message.send")]
    Send,
    #[serde(rename = "message.deliver")]
    Deliver,
}

/// What the relay does.
#[derive(Serialize, JsonSchema)]
pub struct RetryOutcome {
    /// `original_result` if the two have the same Canonical JSON, else `state_conflict`.
    result: &'static str,
    /// How many records the retry adds to timelines.
    new_timeline_records: u32,
    /// How many pushes it triggers.
    new_push_triggers: u32,
}

/// message-delivery.md, "Idempotent Message Retries": neither a duplicate nor a conflict has effects.
pub fn retry(retry: Retry) -> Result<RetryOutcome, Invalid> {
    let Retry { accepted_envelope: accepted, retry_envelope: submitted, .. } = retry;
    for name in ["from", "message_id"] {
        if accepted.required_text(name)? != submitted.required_text(name)? {
            return Err(Invalid::new(format_args!("the envelopes differ in `{name}`, so this is no retry")));
        }
    }
    let result = if *accepted == *submitted { "original_result" } else { "state_conflict" };
    Ok(RetryOutcome { result, new_timeline_records: 0, new_push_triggers: 0 })
}
