//! From a file's bytes to JSON, in each format.

#[cfg(feature = "formats")]
mod blocks;
#[cfg(feature = "formats")]
mod jsonc;
pub(crate) mod lines;
#[cfg(feature = "formats")]
mod scalar;
#[cfg(feature = "formats")]
mod table;
#[cfg(feature = "formats")]
mod toml;
#[cfg(feature = "formats")]
mod yaml;

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Reading;
use crate::{
    base::{FileError, files},
    json::{Builder, Document, Text},
};

/// A way of writing data.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Format {
    /// JSON.
    Json,
    /// JSON Lines: a list of each line's value.
    Jsonl,
    /// JSON with comments and trailing commas, or JSON5.
    Jsonc,
    /// One YAML document.
    Yaml,
    /// A list of YAML documents.
    YamlDocuments,
    /// TOML.
    Toml,
    /// Comma-separated values: a list of rows.
    Csv,
    /// Tab-separated values, without quoting: a list of rows.
    Tsv,
    /// Blocks of `key = value` under `[headers]`: a list of groups, each with `headers` and `cases`.
    Blocks,
    /// The whole file as one string, exactly.
    Text,
    /// The whole file as one string of lower-case hex.
    Bytes,
}

/// An offset in the original, and what is wrong there.
type Syntax = (usize, String);

impl Format {
    /// The format that a file's extension stands for.
    pub fn of(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "json" => Self::Json,
            "jsonl" | "ndjson" => Self::Jsonl,
            "jsonc" | "json5" => Self::Jsonc,
            "yaml" | "yml" => Self::Yaml,
            "toml" => Self::Toml,
            "csv" => Self::Csv,
            "tsv" => Self::Tsv,
            "rsp" => Self::Blocks,
            _ => return None,
        })
    }

    /// Whether files of this format are commonly given the extension of `other`.
    pub fn passes_for(self, other: Self) -> bool {
        self == other
            || matches!(
                (self, other),
                (Self::Jsonc | Self::Jsonl, Self::Json)
                    | (Self::YamlDocuments, Self::Yaml)
                    | (Self::Csv, Self::Tsv)
            )
    }

    /// The JSON that the file at `path` stands for.
    pub fn read(self, path: &Path, bytes: Vec<u8>, reading: &Reading) -> Result<Document, FileError> {
        let path = path.display().to_string();
        if matches!(self, Self::Text | Self::Bytes) {
            return self.read_whole(path, &bytes);
        }
        let text = files::decode(bytes).map_err(|error| FileError::new(error.to_string()))?;
        if self == Self::Json {
            return Document::parse(path, text);
        }
        // The parser would keep the CRs of a Windows checkout in a string of several lines.
        let text = if self == Self::Toml && text.contains('\r') { text.replace("\r\n", "\n") } else { text };
        let mut out = Builder::with_capacity(text.len() + text.len() / 4);
        let original = Text::new(path, text);
        self.write(original.as_str(), reading, &mut out).map_err(|(offset, message)| FileError {
            location: Some(original.location_at(offset)),
            message,
        })?;
        out.finish(vec![original]).map_err(FileError::new)
    }

    /// A byte order mark and line endings stay, since such a file is often there to test them.
    fn read_whole(self, path: String, bytes: &[u8]) -> Result<Document, FileError> {
        let mut out = Builder::with_capacity(bytes.len() + 2);
        match (self, str::from_utf8(bytes)) {
            (Self::Bytes, _) => out.string(&hex::encode(bytes)),
            (_, Ok(text)) => out.string(text),
            (_, Err(error)) => {
                let good =
                    Text::new(path, String::from_utf8_lossy(&bytes[..error.valid_up_to()]).into_owned());
                let message =
                    "not valid UTF-8; save it as UTF-8, or have the layout read it as `bytes`".to_owned();
                return Err(FileError { location: Some(good.location_at(error.valid_up_to())), message });
            }
        };
        out.finish(vec![Text::new(path, String::new())]).map_err(FileError::new)
    }

    #[cfg_attr(not(feature = "formats"), expect(unused_variables, reason = "only the formats have settings"))]
    fn write(self, text: &str, reading: &Reading, out: &mut Builder) -> Result<(), Syntax> {
        if let Some(offset) = text.bytes().take(2).position(|byte| byte == 0) {
            return Err((
                offset,
                "this looks like UTF-16 without a byte order mark; save it as UTF-8".to_owned(),
            ));
        }
        match self {
            Self::Jsonl => lines::write(text, out),
            #[cfg(feature = "formats")]
            Self::Jsonc => jsonc::write(text, out),
            #[cfg(feature = "formats")]
            Self::Yaml | Self::YamlDocuments => yaml::write(text, self == Self::YamlDocuments, reading, out),
            #[cfg(feature = "formats")]
            Self::Toml => toml::write(text, out),
            #[cfg(feature = "formats")]
            Self::Csv | Self::Tsv => table::write(text, self == Self::Tsv, reading, out),
            #[cfg(feature = "formats")]
            Self::Blocks => blocks::write(text, reading, out),
            _ => Err((0, "reading this format needs vecrun's feature `formats`".to_owned())),
        }
    }
}

/// Where `part`, which is a slice of `text`, starts in it.
fn offset_in(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}
