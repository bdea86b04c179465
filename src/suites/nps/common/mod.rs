//! What the NPS protocols share: canonical JSON, signatures, times, identifiers and statuses.

mod canonical;
mod nid;
mod signature;
mod status;
mod time;

pub(crate) use canonical::{canonical_json, canonical_json_without};
pub(crate) use nid::{Entity, Nid};
pub(crate) use signature::{BASE64URL, PublicKey, Signature, verifies};
pub(crate) use status::{Rejection, Status};
pub(crate) use time::Time;
