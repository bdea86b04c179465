//! Writing the attestation as Markdown.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Details, Family, Level, Manifest, Method, Outcome, Prerequisite};
use crate::{report::CaveatKind, support::text::printable};

pub(super) const NOT_STATED: &str = "not stated";

/// The values that signing adds to the page.
pub(super) struct Seal {
    pub public_key: String,
    pub digest: String,
    pub signature: String,
    pub signed_at: String,
}

/// The page, up to its page signature.
pub(super) fn page(manifest: &Value, claim: &Manifest, details: &Details, seal: &Seal) -> String {
    let stated = |detail: &Option<String>| detail.as_deref().map_or(NOT_STATED.to_owned(), escape);
    let level = Level::of(manifest);
    let is_claimed = |family: &&Family| details.families.is_empty() || details.families.contains(family);
    let families: Vec<_> = level.families().iter().filter(is_claimed).copied().collect();
    let outcomes: Vec<_> = families.iter().map(|family| outcome_list(claim, *family)).collect();
    let environment = &claim.run.environment;
    let (platform, hardware) = environment.split_once(" / ").unwrap_or((environment, NOT_STATED));
    format!(
        include_str!("page.md"),
        opening = opening(level, claim, (!details.families.is_empty()).then_some(&families)),
        name = text(&claim.iut.name),
        version = text(&claim.iut.version),
        repository = stated(&details.repository),
        license = stated(&details.license),
        nid = claim.iut.nid,
        public_key = seal.public_key,
        l1 = details.l1.as_ref().map(prerequisite_row).unwrap_or_default(),
        peer_name = text(&claim.peer.name),
        peer_version = text(&claim.peer.version),
        peer_source = stated(&details.peer_source),
        peer_rule = peer_rule(level, claim),
        date = claim.run.date,
        platform = text(platform),
        hardware = text(hardware),
        profile = if level == Level::L1 { "NPS-Node Profile" } else { "NPS-AaaS Profile" },
        suite_version = claim.profile_version,
        method = claim.method.as_ref().map_or("The manifest does not record this.".into(), method),
        outcomes = outcomes.join("\n\n"),
        manifest = embedded(manifest),
        digest = seal.digest,
        signature = seal.signature,
        signed_at = seal.signed_at,
        notes = stated(&details.notes),
    )
}

/// The title, the statement and its scope.
fn opening(level: Level, claim: &Manifest, only: Option<&Vec<Family>>) -> String {
    const HOLDER: &str = "The holder of the root key below states that this implementation passed";
    const SELF_ISSUED: &str = "The statement is self-issued: no third party has examined it.";
    const SCOPE: &str = "## Scope of This Attestation";
    let whole =
        format!("{HOLDER} the {} conformance\nsuite, as this page records. {SELF_ISSUED}", level.profile());
    match (level, only) {
        (Level::L1, _) => format!("# NPS-Node Profile L1 — Certified\n\n{whole}"),
        (Level::L2, None) => format!(
            "# NPS-AaaS Profile L2 — Certified\n\n{whole}\n\n{SCOPE}\n\n\
             | Requirement | Subject | Covered |\n|---|---|---|\n{}",
            scope_rows(claim)
        ),
        (Level::L2, Some(families)) => {
            let titles: Vec<_> = families.iter().map(|family| family.title()).collect();
            format!(
                "# NPS-Node-L2 — {} only\n\n{HOLDER} the cases of the\nfamilies named here. \
                 **This is not a claim of L2 compliance**, nor of any other family.\n{SELF_ISSUED}\n\n{SCOPE}\n\n\
                 | Field | Value |\n|---|---|\n| **Families claimed** | `{}` |",
                titles.join(", "),
                Family::join(families, ", ")
            )
        }
    }
}

fn prerequisite_row(l1: &Prerequisite) -> String {
    let shown = match l1 {
        Prerequisite::Date(date) => format!("{date} (the signer's word)"),
        Prerequisite::Address(address) => format!("{} (not fetched)", escape(address.as_str())),
        Prerequisite::Attestation(attested) => format!(
            "Passed on {}, by a verified attestation with the same key, whose manifest has the SHA-256 {}",
            attested.manifest.run.date, attested.digest
        ),
    };
    format!("\n| **L1 prerequisite** | {shown} |")
}

fn peer_rule(level: Level, claim: &Manifest) -> String {
    let rule = format!(
        "The suite's §1 asks for a peer that itself passes {}, or the .NET reference SDK.",
        level.profile()
    );
    if claim.peer.name != "vecrun" && claim.method.is_none() {
        return format!("{rule}\nThat this peer is one of those is the signer's word.");
    }
    format!(
        "{rule}\n**vecrun is neither.** It is a test tool that plays the peer's side from scripts. A reader who \
         holds to the\nletter of §1 should take this page as evidence, and not as a run with a paired peer."
    )
}

fn method(method: &Method) -> String {
    let launcher = method.launcher.as_deref().map_or("None: the node was already running".into(), text);
    let multiplier = match method.time_multiplier.get() {
        1 => "1".into(),
        times => format!("**{times}: every deadline was {times} times as long as the suite's**"),
    };
    let mut section = format!(
        "| Field | Value |\n|---|---|\n| **Launcher** | {launcher} |\n| **Binding** | {} |\n\
         | **Time multiplier** | {multiplier} |",
        text(&method.binding)
    );
    for (name, value) in &method.declared {
        section += &format!("\n| **Declared {}** | {} |", text(name), text(value));
    }
    for (kind, heading) in [
        (CaveatKind::Warning, "Warnings"),
        (CaveatKind::LeftOut, "Steps left out"),
        (CaveatKind::SelfReported, "Taken on the word of the launcher or the operator"),
        (CaveatKind::Binding, "Resting on the binding"),
    ] {
        let mut cases = BTreeMap::<&str, Vec<_>>::new();
        for (id, caveats) in &method.caveats {
            for caveat in caveats.iter().filter(|caveat| caveat.kind == kind) {
                cases.entry(&caveat.text).or_default().push(text(id));
            }
        }
        let items: Vec<_> =
            cases.iter().map(|(what, ids)| format!("- In {}: {}", ids.join(", "), text(what))).collect();
        section += &format!(
            "\n\n### {heading}\n\n{}",
            if items.is_empty() { "None.".into() } else { items.join("\n") }
        );
    }
    section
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
pub(super) fn text(value: &str) -> String {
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
