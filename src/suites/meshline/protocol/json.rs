//! Protocol JSON (general.md, "JSON and field representations" and "Canonical JSON").
//!
//! `serde_json::Value` keeps the last of two equal names and `serde_jcs` rounds numbers, so whatever
//! is signed or hashed is read here, where the profile's refusals come first.

use std::{borrow::Cow, fmt, ops::Deref};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{
    Deserialize, Deserializer, Serialize,
    de::{DeserializeSeed, Error, MapAccess, SeqAccess, Visitor},
};
use serde_json::{Map, Value, value::RawValue};

use crate::Invalid;

pub const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;
const MAX_DEPTH: usize = 16;

/// Reads a whole text, or `None` if the profile refuses it.
pub fn parse(text: &str) -> Option<Value> {
    let mut deserializer = serde_json::Deserializer::from_str(text);
    let value = Node::ROOT.deserialize(&mut deserializer).ok()?;
    deserializer.end().ok().map(|()| value)
}

/// The Canonical JSON of values that were read by this module, for which it is that of RFC 8785.
pub fn canonical(value: &impl Serialize) -> Result<String, Invalid> {
    Ok(serde_jcs::to_string(value)?)
}

/// Whether `value` is or holds a `null`, which is invalid unless an object's rules permit it. That is a
/// rule for fields, unknown ones included: such an object still has a canonical form, and its signature
/// still verifies (test-vectors/contacts.md, "Grant Selection and Merging").
pub fn holds_null(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(holds_null),
        Value::Object(members) => members.values().any(holds_null),
        scalar => scalar.is_null(),
    }
}

/// An object that the profile accepts, with its unknown members.
#[derive(Serialize)]
pub struct Object(Map<String, Value>);

impl Object {
    pub fn parse(text: &str) -> Option<Self> {
        serde_json::from_str(text).ok()
    }

    /// An object that is built locally, held to the same profile.
    pub fn of(input: &impl Serialize) -> Result<Self, Invalid> {
        Ok(serde_json::from_value(serde_json::to_value(input)?)?)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.as_str()
    }

    /// A string member without which the operation has no answer.
    pub fn required_text(&self, name: &str) -> Result<&str, Invalid> {
        self.text(name).ok_or_else(|| Invalid::new(format_args!("`{name}` must be a string")))
    }

    /// The size of its Canonical JSON. serde_json escapes strings the same way and, for lack of
    /// sorting, is much faster.
    pub fn canonical_size(&self) -> Result<usize, Invalid> {
        Ok(serde_json::to_vec(self)?.len())
    }

    pub fn set_text(&mut self, name: &str, text: &str) {
        self.0.insert(name.to_owned(), text.into());
    }
}

impl From<Object> for Map<String, Value> {
    fn from(object: Object) -> Self {
        object.0
    }
}

impl Deref for Object {
    type Target = Map<String, Value>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<'de> Deserialize<'de> for Object {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Node::ROOT.deserialize(deserializer)? {
            Value::Object(members) => Ok(Self(members)),
            _ => Err(Error::custom("expected an object")),
        }
    }
}

impl JsonSchema for Object {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Object".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "object" })
    }
}

/// Any JSON as it was written, for operations in which the profile's refusal is an answer.
#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Unchecked(#[schemars(with = "Value")] Box<RawValue>);

impl Unchecked {
    pub fn value(&self) -> Option<Value> {
        parse(self.0.get())
    }

    pub fn object(&self) -> Option<Object> {
        Object::parse(self.0.get())
    }

    pub fn text(&self) -> Option<String> {
        serde_json::from_str(self.0.get()).ok()
    }
}

/// A member that may be `null` but not absent.
#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Nullable<T>(pub Option<T>);

/// Reads a member that may be absent but not `null`, which would silently turn a check off.
pub(crate) use crate::support::json::present as not_null;

/// The reader of one value.
#[derive(Clone, Copy)]
struct Node {
    depth: usize,
}

impl Node {
    const ROOT: Self = Self { depth: 0 };

    fn child(self) -> Self {
        Self { depth: self.depth + 1 }
    }
}

fn unsafe_number<E: Error>() -> E {
    E::custom("Meshline numbers are integers within ±(2^53−1), without fraction, exponent or negative zero")
}

impl<'de> DeserializeSeed<'de> for Node {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        if self.depth > MAX_DEPTH {
            return Err(Error::custom(format_args!("Meshline JSON is at most {MAX_DEPTH} levels deep")));
        }
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Node {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Meshline JSON")
    }

    fn visit_unit<E: Error>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<Value, E> {
        if value <= MAX_SAFE_INTEGER { Ok(value.into()) } else { Err(unsafe_number()) }
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<Value, E> {
        if value.unsigned_abs() <= MAX_SAFE_INTEGER { Ok(value.into()) } else { Err(unsafe_number()) }
    }

    // serde_json reports `1.0`, `1e3` and `-0` as floats, whatever their value.
    fn visit_f64<E: Error>(self, _: f64) -> Result<Value, E> {
        Err(unsafe_number())
    }

    fn visit_str<E: Error>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = access.next_element_seed(self.child())? {
            items.push(item);
        }
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut members = Map::new();
        while let Some(name) = access.next_key::<String>()? {
            if members.contains_key(&name) {
                return Err(Error::custom(format_args!("the member {name:?} is repeated")));
            }
            members.insert(name, access.next_value_seed(self.child())?);
        }
        Ok(members.into())
    }
}
