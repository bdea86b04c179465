//! The type of a business object.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Invalid, suites::meshline::protocol::json::Object};

/// Selects the rules for a business object by its whole, case-sensitive `$type`.
#[derive(Deserialize, JsonSchema)]
pub struct Content {
    /// The name of the object for each supported `$type`.
    supported_content_types: BTreeMap<String, String>,
    /// The object's exact text.
    input_json: String,
}

/// The selection.
#[derive(Serialize, JsonSchema)]
pub struct Selection {
    /// The object's name; `unsupported_type` for another string; `invalid_type` for text that is not a
    /// Meshline object with a string `$type`.
    result: String,
    /// The members other than `$type`, unchanged. Absent if there are none or the type is invalid.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    preserved_fields: Map<String, Value>,
}

/// general.md, "Object types".
pub fn dispatch(mut content: Content) -> Result<Selection, Invalid> {
    let mut members = Object::parse(&content.input_json).map(Map::from).unwrap_or_default();
    let Some(Value::String(kind)) = members.remove("$type") else {
        return Ok(Selection { result: "invalid_type".into(), preserved_fields: Map::new() });
    };
    let name = content.supported_content_types.remove(&kind);
    Ok(Selection { result: name.unwrap_or_else(|| "unsupported_type".into()), preserved_fields: members })
}
