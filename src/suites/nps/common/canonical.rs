//! Canonical JSON (RFC 8785), the form in which NPS hashes and signs objects.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Map, Value};

use crate::Invalid;

/// The canonical text of `value`.
pub(crate) fn canonical_json(value: &impl Serialize) -> Result<String, Invalid> {
    Ok(serde_jcs::to_string(value)?)
}

/// The canonical text of `object` less its `unsigned` members. Unknown members stay in.
pub(crate) fn canonical_json_without(
    object: &Map<String, Value>,
    unsigned: &[&str],
) -> Result<String, Invalid> {
    let signed: BTreeMap<_, _> =
        object.iter().filter(|(name, _)| !unsigned.contains(&name.as_str())).collect();
    canonical_json(&signed)
}
