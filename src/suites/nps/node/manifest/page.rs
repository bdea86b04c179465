//! The attestation as Markdown: writing it, and reading its fields back.
//!
//! Headings and labels are those of the suite's template, so that either can be read the same way.

use std::fmt;

use serde_json::Value;

use super::attestation::Details;
use super::catalogue::Family;
use super::document::{Manifest, Outcome};
use crate::support::text::printable;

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
const PAGE_SIGNATURE: &str = "Page signature: ";

/// The values that signing adds to the page.
pub(super) struct Seal {
    pub public_key: String,
    pub digest: String,
    pub signature: String,
    pub signed_at: String,
}

/// The page, up to its page signature.
pub(super) fn render(manifest: &Value, claim: &Manifest, details: &Details, seal: &Seal) -> String {
    let stated = |detail: &Option<String>| detail.as_deref().map_or("not stated".to_owned(), escape);
    let environment = &claim.run.environment;
    let (platform, hardware) = environment.split_once(" / ").unwrap_or((environment, "not stated"));
    format!(
        include_str!("page.md"),
        scope = scope_rows(claim),
        name = text(&claim.iut.name),
        version = text(&claim.iut.version),
        repository = stated(&details.repository),
        license = stated(&details.license),
        nid = claim.iut.nid,
        public_key = seal.public_key,
        l1 = stated(&details.l1),
        peer_name = text(&claim.peer.name),
        peer_version = text(&claim.peer.version),
        peer_source = stated(&details.peer_source),
        date = claim.run.date,
        platform = text(platform),
        hardware = text(hardware),
        suite_version = claim.profile_version,
        outcomes = Family::ALL.map(|family| outcome_list(claim, family)).join("\n\n"),
        manifest = embedded(manifest),
        digest = seal.digest,
        signature = seal.signature,
        signed_at = seal.signed_at,
        notes = stated(&details.notes),
    )
}

/// The whole page.
pub(super) fn close(body: &str, signature: &str) -> String {
    format!("{}\n\n{PAGE_SIGNATURE}`{signature}`\n", body.trim_end())
}

/// One row for each AaaS Profile requirement. In a full claim, a requirement's cases all have one result.
fn scope_rows(claim: &Manifest) -> String {
    let cases =
        Family::AaasMandatory.cases().chain(Family::AaasRecommended.cases()).map(|case| (case, case.title));
    let topology = Family::Topology.cases().take(1).map(|case| (case, Family::Topology.title()));
    let rows = cases.chain(topology).filter_map(|(case, subject)| {
        let passed = claim.cases.iter().any(|result| result.id == case.id && result.result == Outcome::Pass);
        let covered = if passed { "Yes" } else { "No, by a reasoned exception" };
        Some(format!("| {} | {subject} | {covered} |", case.requirement()?))
    });
    rows.collect::<Vec<_>>().join("\n")
}

fn outcome_list(claim: &Manifest, family: Family) -> String {
    let items = family.cases().filter_map(|case| {
        let result = claim.cases.iter().find(|result| result.id == case.id)?;
        let (tick, remark) =
            if result.result == Outcome::Pass { ('x', "") } else { (' ', " (not applicable)") };
        let message = result.message.as_deref().map(|message| format!(": {}", text(message)));
        Some(format!("- [{tick}] `{}` {}{remark}{}", case.id, case.title, message.unwrap_or_default()))
    });
    format!("### {}\n\n{}", family.title(), items.collect::<Vec<_>>().join("\n"))
}

/// The manifest as JSON in which no string can pass for markup. The characters in question occur only
/// in strings, where an escape means the same.
fn embedded(manifest: &Value) -> String {
    let mut json = String::new();
    for character in format!("{manifest:#}").chars() {
        let alone = character.to_string();
        if matches!(character, '`' | '<' | '>') || (character != '\n' && printable(&alone) != alone) {
            json += &format!("\\u{:04x}", u32::from(character));
        } else {
            json.push(character);
        }
    }
    json
}

/// Text from the manifest, which must not turn into a link either.
fn text(value: &str) -> String {
    escape(value).replace("://", "\\://").replace("www.", "www\\.")
}

/// Text on one line that Markdown shows as it is.
fn escape(value: &str) -> String {
    let mut escaped = String::new();
    for character in value.trim().chars() {
        match character {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '@' => escaped.extend(['\\', character]),
            _ => escaped.push(character),
        }
    }
    printable(&escaped).into_owned()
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
        let mut section = "";
        let values = self.lines.iter().filter_map(|line| {
            section = line.strip_prefix("## ").unwrap_or(section);
            let (label, value) = line.strip_prefix('|')?.strip_suffix('|')?.split_once('|')?;
            let value = value.trim();
            let plain = value.strip_prefix('`').and_then(|code| code.strip_suffix('`')).unwrap_or(value);
            (section == field.section && label.trim().trim_matches('*') == field.label).then_some(plain)
        });
        only(values, field)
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
