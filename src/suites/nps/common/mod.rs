//! What the NPS protocols share: canonical JSON, signatures, times, identifiers, statuses and limits.

mod canonical;
mod forms;
mod limits;
mod nid;
mod scheme;
mod signature;
mod status;
mod time;

pub(crate) use canonical::{canonical_json, canonical_json_without};
pub(crate) use forms::{by_member, read};
pub(crate) use limits::{Copies, Halt, at_most, check_product, json_bytes};
pub(crate) use nid::{Entity, Nid};
pub(crate) use scheme::strip_nwp_scheme;
pub(crate) use signature::{BASE64URL, verifies};
pub(crate) use status::{MaybeRejection, Rejection, Status};
pub(crate) use time::Time;
