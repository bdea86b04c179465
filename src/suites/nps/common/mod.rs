//! What the NPS protocols share: canonical JSON, signatures, times, identifiers, statuses and limits.

mod canonical;
mod forms;
mod limits;
mod location;
mod nid;
mod order;
mod signature;
mod status;
mod time;

pub(crate) use canonical::{canonical_json, canonical_json_without};
pub(crate) use forms::{by_member, read};
pub(crate) use limits::{Copies, Halt, at_most, check_product, json_bytes};
pub(crate) use location::{is_localhost, strip_scheme};
pub(crate) use nid::{Entity, Nid};
pub(crate) use order::{Ordered, compare_numbers};
pub(crate) use signature::{BASE64URL, sign, verifies};
pub(crate) use status::{MaybeRejection, Rejection, Status};
pub(crate) use time::Time;
