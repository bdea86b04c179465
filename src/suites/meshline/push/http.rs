//! A gateway's HTTP response, as vectors describe it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

/// An HTTP response.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Response {
    /// The status code.
    pub http_status: StatusCode,
    /// Names match in any case. Values are trimmed of spaces and tabs, and those of names that differ
    /// only in case are joined with commas.
    #[serde(default)]
    headers: BTreeMap<String, String>,
    /// The body as text. Absent means empty.
    #[serde(default)]
    pub body: String,
}

impl Response {
    /// RFC 9110 §5.3 and §5.5.
    pub fn header(&self, name: &str) -> Option<String> {
        let values: Vec<_> = self
            .headers
            .iter()
            .filter(|(candidate, _)| candidate.eq_ignore_ascii_case(name))
            .map(|(_, value)| trim(value))
            .collect();
        (!values.is_empty()).then(|| values.join(","))
    }

    /// Whether the media type is `application/json`, in UTF-8 if it names a charset (RFC 9110 §8.3.1).
    pub fn is_json(&self) -> bool {
        let content_type = self.header("Content-Type").unwrap_or_default().to_ascii_lowercase();
        let mut quoted = false;
        let mut escaped = false;
        let ends_parameter = |c| {
            quoted ^= c == '"' && !escaped;
            escaped = quoted && c == '\\' && !escaped;
            c == ';' && !quoted
        };
        let mut parts = content_type.split(ends_parameter).map(trim);
        parts.next() == Some("application/json")
            && parts
                .filter_map(|parameter| parameter.strip_prefix("charset="))
                .all(|charset| matches!(charset, "utf-8" | "\"utf-8\""))
    }
}

fn trim(text: &str) -> &str {
    text.trim_matches([' ', '\t'])
}

/// From 100 to 599.
#[derive(Deserialize, JsonSchema)]
#[serde(try_from = "u16")]
#[schemars(inline)]
pub struct StatusCode(pub u16);

impl TryFrom<u16> for StatusCode {
    type Error = &'static str;

    fn try_from(code: u16) -> Result<Self, Self::Error> {
        (100..600).contains(&code).then_some(Self(code)).ok_or("an HTTP status is from 100 to 599")
    }
}
