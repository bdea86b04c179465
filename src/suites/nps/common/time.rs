//! Instants written in RFC 3339.

use std::{borrow::Cow, fmt, str::FromStr, sync::LazyLock};

use jiff::{Timestamp, tz::Offset};
use regex::Regex;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use crate::Invalid;

/// jiff also reads the rest of ISO 8601, such as `20260410T00Z`, which a conforming peer need not.
static RFC_3339: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)^\d{4}-\d\d-\d\d[Tt]\d\d:\d\d:\d\d(\.\d+)?([Zz]|[+-]\d\d:\d\d)$")
        .expect("the pattern is valid")
});

/// An instant. It is read with any offset and written in UTC.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Time(pub(crate) Timestamp);

impl Time {
    /// Reads an expiry that is compared and never written. jiff's instants end on 9999-12-30, before the
    /// `9999-12-31T23:59:59Z` that stands for "never" (RFC 5280 §4.1.2.5), so a later one is read as the last.
    pub(crate) fn expiry<'de, D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let text = String::deserialize(input)?;
        let is_valid_a_year_earlier =
            || text.strip_prefix("9999").is_some_and(|rest| format!("9998{rest}").parse::<Self>().is_ok());
        match text.parse::<Self>() {
            Err(_) if is_valid_a_year_earlier() => Ok(Self(Timestamp::MAX)),
            parsed => parsed.map_err(Error::custom),
        }
    }
}

impl FromStr for Time {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        if !RFC_3339.is_match(text) {
            return Err(Invalid::new(format_args!("{text:?} is not a time like \"2026-04-10T00:00:00Z\"")));
        }
        let instant = text.parse()?;
        // jiff reads second 60 of any minute as second 59.
        if text.contains(":60") && !precedes_leap_second(instant) {
            return Err(Invalid::new(format_args!("{text:?} has second 60 where no leap second can be")));
        }
        Ok(Self(instant))
    }
}

/// RFC 3339 §5.7: a leap second can only end a month in UTC.
fn precedes_leap_second(instant: Timestamp) -> bool {
    let utc = Offset::UTC.to_datetime(instant);
    (utc.day(), utc.hour(), utc.minute()) == (utc.days_in_month(), 23, 59)
}

impl TryFrom<String> for Time {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        text.parse()
    }
}

impl fmt::Display for Time {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl JsonSchema for Time {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Time".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "format": "date-time" })
    }
}
