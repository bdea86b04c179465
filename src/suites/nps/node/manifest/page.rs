//! Reading an attestation's fields back.
//!
//! Headings and labels are those of the suite's template, so that either can be read the same way.

use std::fmt;

use super::{Family, Manifest, render::text};

/// A row of one of the page's tables.
#[derive(Clone, Copy)]
pub(super) struct Field {
    section: &'static str,
    label: &'static str,
}

impl fmt::Display for Field {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?} under {:?}", self.label, self.section)
    }
}

const IMPLEMENTATION: &str = "Implementation";
const PEER: &str = "Peer Used for Certification";
const RUN: &str = "Run Environment";
const ATTESTATION: &str = "Attestation";
pub(super) const PUBLIC_KEY: Field = Field { section: IMPLEMENTATION, label: "Root public key (hex)" };
pub(super) const DIGEST: Field = Field { section: ATTESTATION, label: "Manifest SHA-256" };
pub(super) const ALGORITHM: Field = Field { section: ATTESTATION, label: "Signature algorithm" };
pub(super) const SIGNATURE: Field = Field { section: ATTESTATION, label: "Signature" };
pub(super) const L1: Field = Field { section: IMPLEMENTATION, label: "L1 prerequisite" };
const FAMILIES: Field = Field { section: "Scope of This Attestation", label: "Families claimed" };
const PAGE_SIGNATURE: &str = "Page signature: ";

/// `body`, and the page signature as the last line.
pub(super) fn with_signature(body: &str, signature: &str) -> String {
    format!("{}\n\n{PAGE_SIGNATURE}`{signature}`\n", body.trim_end())
}

/// An attestation's lines, less what editors change unasked: line endings and trailing white space.
pub(super) struct Page<'a> {
    lines: Vec<&'a str>,
}

impl<'a> Page<'a> {
    pub fn read(text: &'a str) -> Self {
        Self { lines: text.trim_end().lines().map(str::trim_end).collect() }
    }

    /// The page signature, which counts only as the last line.
    pub fn signature(&self) -> Option<&'a str> {
        self.lines.last()?.strip_prefix(PAGE_SIGNATURE)?.strip_prefix('`')?.strip_suffix('`')
    }

    /// All that comes before the page signature.
    pub fn signed_text(&self) -> String {
        let end = self.lines.len() - usize::from(self.signature().is_some());
        self.lines[..end].join("\n").trim_end().to_owned()
    }

    /// The text of the embedded manifest.
    pub fn manifest(&self) -> Result<String, String> {
        let blocks = self.lines.split(|line| *line == "```json").skip(1);
        let block = only(blocks, "a ```json block with the manifest")?;
        Ok(block.iter().copied().take_while(|line| *line != "```").collect::<Vec<_>>().join("\n"))
    }

    /// A field's value, still escaped.
    pub fn field(&self, field: Field) -> Result<&'a str, String> {
        only(self.values(field), field)
    }

    /// The families that the page claims alone. It has none if its claim is full.
    pub fn families(&self) -> Result<Vec<Family>, String> {
        let names = self.values(FAMILIES).flat_map(|names| names.split(", "));
        names
            .map(|name| Family::named(name).map_err(|known| format!("{FAMILIES} has {name:?}, but {known}")))
            .collect()
    }

    fn values(&self, field: Field) -> impl Iterator<Item = &'a str> {
        let mut section = "";
        self.lines.iter().filter_map(move |line| {
            section = line.strip_prefix("## ").unwrap_or(section);
            let (label, value) = line.strip_prefix('|')?.strip_suffix('|')?.split_once('|')?;
            let value = value.trim();
            let plain = value.strip_prefix('`').and_then(|code| code.strip_suffix('`')).unwrap_or(value);
            (section == field.section && label.trim().trim_matches('*') == field.label).then_some(plain)
        })
    }

    /// Where the tables name another implementation, peer or run than the manifest does.
    pub fn disagreements(&self, claim: &Manifest) -> Vec<String> {
        let repeated = [
            (IMPLEMENTATION, "Name", &claim.iut.name),
            (IMPLEMENTATION, "Version", &claim.iut.version),
            (IMPLEMENTATION, "Root NID", &claim.iut.nid),
            (PEER, "Name", &claim.peer.name),
            (PEER, "Version", &claim.peer.version),
            (RUN, "Date", &claim.run.date),
        ];
        let disagreement = |(section, label, value): (_, _, &String)| {
            let field = Field { section, label };
            match self.field(field) {
                Ok(shown) if shown == value || shown == text(value) => None,
                Ok(shown) => Some(format!("{field} shows {shown:?}, but the manifest says {value:?}")),
                Err(reason) => Some(reason),
            }
        };
        repeated.into_iter().filter_map(disagreement).collect()
    }
}

fn only<T>(mut found: impl Iterator<Item = T>, what: impl fmt::Display) -> Result<T, String> {
    match (found.next(), found.next()) {
        (Some(one), None) => Ok(one),
        (None, _) => Err(format!("the page lacks {what}")),
        (Some(_), Some(_)) => Err(format!("the page has {what} more than once")),
    }
}
