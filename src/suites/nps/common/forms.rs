//! Inputs that come in several forms, told apart by the members that they hold.
//!
//! `#[serde(untagged)]` would do the same, but could not say what is wrong with a bad input.

use serde::{
    Deserialize, Deserializer,
    de::{DeserializeOwned, Error},
};
use serde_json::Value;

use crate::Invalid;

/// The member that marks a form, and how to read that form.
pub(crate) type Form<T> = (&'static str, fn(&Value) -> Result<T, Invalid>);

/// Reads the first of `forms` whose member is present.
pub(crate) fn by_member<'de, D: Deserializer<'de>, T>(input: D, forms: &[Form<T>]) -> Result<T, D::Error> {
    let value = Value::deserialize(input)?;
    let Some((_, read)) = forms.iter().find(|(member, _)| value.get(member).is_some()) else {
        let members: Vec<_> = forms.iter().map(|(member, _)| *member).collect();
        return Err(Error::custom(format_args!("expected an object with one of `{}`", members.join("`, `"))));
    };
    read(&value).map_err(Error::custom)
}

/// Reads `value` as a `T`. An error names the member at fault.
pub(crate) fn read<T: DeserializeOwned>(value: &Value) -> Result<T, Invalid> {
    Ok(serde_path_to_error::deserialize(value)?)
}
