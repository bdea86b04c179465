//! A layout's `read` table: how its files become JSON. docs/reference/formats.md is its manual.

use std::{
    collections::{BTreeMap, HashSet},
    path::Path,
};

use schemars::JsonSchema;
use serde::Deserialize;

use super::Format;
use crate::base::files::glob_set;

/// In the `file` of a part, this stands for what the files of one case have in common.
pub(crate) const NAME: &str = "{name}";

/// How a layout's files become JSON.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Reading {
    /// The files' format. The default goes by the extension, and is `json` for any other.
    pub format: Option<Format>,
    /// Columns, keys and YAML members that are not to be left as they are, and what they hold.
    pub types: BTreeMap<String, Type>,
    /// Columns and keys that count as absent where they are empty.
    pub optional: Vec<String>,
    /// The columns of a table that has no header row.
    pub columns: Vec<String>,
    /// What stands between two cells, or between a key and its value.
    pub delimiter: Option<char>,
    /// What starts a line of comment. Tables have none by default, and blocks have `#`.
    pub comment: Option<char>,
    /// Keys that a block may have several times. Each becomes a list.
    pub repeated: Vec<String>,
    /// Keys that stand in a block of their own, and hold for the blocks after it as headers do.
    pub shared: Vec<String>,
    /// The files that make one document together. The first names it.
    pub parts: Vec<Part>,
    /// The members that identify an item, by which the other parts are joined to the first.
    pub join: Vec<String>,
    /// Paths that the suite's folder holds. The layout applies in no other folder.
    pub marker: Vec<String>,
    /// A file in the suite's folder that names the files to use, one a line.
    pub list: Option<String>,
    /// Globs of the files in the suite's folder that hold no vectors.
    pub ignore: Vec<String>,
}

/// One of the files that belong together.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Part {
    /// Its path from the suite's folder, in which `{name}` is the same for all parts.
    pub file: String,
    /// The member that holds its content.
    #[serde(rename = "as")]
    pub member: String,
    /// Its format. The default goes by the extension, and is `text` for any other.
    pub format: Option<Format>,
    /// Whether it may be missing.
    #[serde(default)]
    pub optional: bool,
}

/// What a text stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Type {
    /// Itself.
    Text,
    /// A decimal number, or a hexadecimal one after `0x`.
    Number,
    /// `true`, `yes`, `on`, `t`, `y` or `1`, or their opposites, in either case.
    Boolean,
    /// Any JSON value.
    Json,
}

impl Reading {
    /// The format in which a file that is no part is read.
    pub fn format_of(&self, path: &Path) -> Format {
        self.format.or_else(|| Format::of(path)).unwrap_or(Format::Json)
    }

    /// Refuses what makes no sense.
    pub fn check(&self) -> Result<(), String> {
        glob_set(&self.ignore)?;
        if self.delimiter.iter().chain(&self.comment).any(|sign| !sign.is_ascii() || "\"\r\n".contains(*sign))
        {
            return Err("`delimiter` and `comment` must be ASCII, and no quote or line break".to_owned());
        }
        let mut typed = self.types.keys().chain(&self.optional);
        if let Some(unknown) = typed.find(|name| !self.columns.is_empty() && !self.columns.contains(name)) {
            return Err(format!("`{unknown}` is not one of the `columns`"));
        }
        if !self.join.is_empty() && self.parts.len() < 2 {
            return Err("`join` needs two or more `parts`".to_owned());
        }
        let Some(first) = self.parts.first() else { return Ok(()) };
        if self.format.is_some() {
            return Err("with `parts`, each part has its own `format`".to_owned());
        }
        if first.optional {
            return Err("the first of the `parts` names the case, so it cannot be `optional`".to_owned());
        }
        let mut members = HashSet::new();
        for Part { file, member, .. } in &self.parts {
            let names = file.matches(NAME).count();
            if names > 1 || names != first.file.matches(NAME).count() {
                return Err(format!("`{file}`: either every part has `{NAME}` once, or none has it"));
            }
            if file.replace(NAME, "x").contains(['*', '{'])
                || file.split('/').any(|step| matches!(step, "" | "." | ".."))
            {
                return Err(format!(
                    "`{file}` must be a plain path from the suite's folder, such as `in/{NAME}.txt`"
                ));
            }
            if !members.insert(member) {
                return Err(format!("two parts are read as `{member}`"));
            }
        }
        Ok(())
    }
}
