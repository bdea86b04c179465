//! The rules of each suite's §4.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value;

use super::assessment::{Assessment, FamilyVerdict, Problem, Rule, Verdict, all_malformed};
use super::catalogue::{Case, Family, Level};
use super::document::{Method, Outcome};
use crate::suites::nps::common::{Nid, Time};
use crate::support::text::{excerpt, printable};

/// Applies every rule of the suite that a manifest names. Members that it does not define are allowed.
pub fn check(manifest: &Value) -> Assessment {
    check_as(Level::of(manifest), manifest)
}

pub(super) fn check_as(level: Level, manifest: &Value) -> Assessment {
    let mut checker = Checker { level, manifest, problems: Vec::new() };
    let mut families = all_malformed(level);
    if manifest.is_object() {
        checker.heading();
        checker.own_peer();
        checker.method();
        if level == Level::L2 {
            checker.scope();
        }
        let entries = checker.entries();
        checker.summary();
        if let Some(entries) = entries {
            families =
                level.families().iter().map(|family| (*family, checker.family(*family, &entries))).collect();
            checker.anchor_shape(&mut families);
        }
    } else {
        checker.expected(Rule::Profile, "", "an object");
    }
    let Checker { problems, .. } = checker;
    let verdict = if problems.is_empty() {
        Verdict::Certified
    } else if problems.iter().all(|problem| problem.rule == Rule::CasePasses) {
        Verdict::NotCertified
    } else {
        Verdict::Malformed
    };
    Assessment { verdict, families, problems }
}

/// A case's one, readable entry in `cases`.
struct Entry<'a> {
    pointer: String,
    outcome: Outcome,
    message: Option<&'a str>,
}

type Entries<'a> = BTreeMap<&'static str, Entry<'a>>;

struct Checker<'a> {
    level: Level,
    manifest: &'a Value,
    problems: Vec<Problem>,
}

impl<'a> Checker<'a> {
    fn report(&mut self, rule: Rule, pointer: &str, message: String) {
        self.problems.push(Problem { rule, pointer: pointer.to_owned(), message });
    }

    fn expected(&mut self, rule: Rule, pointer: &str, wanted: &str) {
        let found = match self.manifest.pointer(pointer) {
            None => "nothing".to_owned(),
            Some(Value::String(text)) => format!("{:?}", excerpt(text)),
            Some(Value::Array(_)) => "an array".to_owned(),
            Some(Value::Object(_)) => "an object".to_owned(),
            Some(scalar) => scalar.to_string(),
        };
        self.report(rule, pointer, format!("expected {wanted}, found {found}"));
    }

    fn text(&mut self, rule: Rule, pointer: &str, wanted: &str, holds: impl Fn(&str) -> bool) {
        if !self.manifest.pointer(pointer).and_then(Value::as_str).is_some_and(holds) {
            self.expected(rule, pointer, wanted);
        }
    }

    fn array(&mut self, rule: Rule, pointer: &str) -> Option<&'a Vec<Value>> {
        let items = self.manifest.pointer(pointer).and_then(Value::as_array);
        if items.is_none() {
            self.expected(rule, pointer, "an array");
        }
        items
    }

    fn heading(&mut self) {
        for (pointer, wanted) in
            [("/profile", self.level.profile()), ("/profile_version", self.level.version())]
        {
            self.text(Rule::Profile, pointer, &format!("{wanted:?}"), |text| text == wanted);
        }
        for pointer in ["/iut/name", "/iut/version", "/peer/name", "/peer/version"] {
            self.text(Rule::Identity, pointer, "some text", has_text);
        }
        self.text(Rule::Identity, "/iut/nid", "a NID such as urn:nps:node:example.com:anchor-01", is_nid);
        self.text(Rule::Run, "/run/date", "a time in UTC such as 2026-04-27T00:00:00Z", is_utc_time);
        self.text(Rule::Run, "/run/environment", "some text", has_text);
    }

    /// Another version of the implementation is no other implementation.
    fn own_peer(&mut self) {
        let spelling = |party: &str, member: &str| {
            let text = self.manifest[party][member].as_str().filter(|text| has_text(text));
            text.map(|text| text.trim().to_lowercase())
        };
        let is_shared =
            |member: &&str| spelling("iut", member).is_some_and(|own| Some(own) == spelling("peer", member));
        if let Some(member) = ["name", "nid"].into_iter().find(is_shared) {
            self.report(
                Rule::OwnPeer,
                &format!("/peer/{member}"),
                "an implementation cannot be its own peer".into(),
            );
        }
    }

    fn method(&mut self) {
        if let Err(error) = Option::<Method>::deserialize(&self.manifest["vecrun"]) {
            self.report(Rule::Method, "/vecrun", printable(&error.to_string()).into());
        }
    }

    /// §4 forbids taking the AaaS cases out of scope, yet its example omits the two recommendations.
    /// So those may be listed or not, whatever their results.
    fn scope(&mut self) {
        let Some(items) = self.array(Rule::Scope, "/scope") else { return };
        let known: BTreeSet<_> = self.level.cases().iter().filter_map(Case::requirement).collect();
        let mut listed = BTreeSet::new();
        for (index, item) in items.iter().enumerate() {
            let pointer = format!("/scope/{index}");
            match item.as_str().and_then(|name| known.get(name)) {
                None => self.expected(Rule::Scope, &pointer, "one of L2-01..L2-08"),
                Some(name) if listed.insert(name.clone()) => {}
                Some(name) => self.report(Rule::Scope, &pointer, format!("{name} is listed twice")),
            }
        }
        let mandatory: BTreeSet<_> = self
            .level
            .cases()
            .iter()
            .filter(|case| case.family.is_mandatory())
            .filter_map(Case::requirement)
            .collect();
        for name in mandatory.difference(&listed) {
            self.report(Rule::Scope, "/scope", format!("{name} is mandatory and may not be left out"));
        }
    }

    fn entries(&mut self) -> Option<Entries<'a>> {
        let mut entries = Entries::new();
        let mut seen = BTreeSet::new();
        for (index, item) in self.array(Rule::CaseIds, "/cases")?.iter().enumerate() {
            let pointer = format!("/cases/{index}");
            let entry = self.entry(item, &pointer);
            match item["id"].as_str().and_then(|id| self.level.case(id)) {
                None => {
                    let wanted = format!("the id of one of the {} cases", self.level.cases().len());
                    self.expected(Rule::CaseIds, &format!("{pointer}/id"), &wanted);
                }
                Some(case) if seen.insert(case.id) => entries.extend(entry.map(|entry| (case.id, entry))),
                Some(case) => {
                    entries.remove(case.id);
                    self.report(Rule::CaseIds, &pointer, format!("{} is listed twice", case.id));
                }
            }
        }
        for case in self.level.cases().iter().filter(|case| !seen.contains(case.id)) {
            self.report(Rule::CaseIds, "/cases", format!("{} is missing", case.id));
        }
        Some(entries)
    }

    fn entry(&mut self, item: &'a Value, pointer: &str) -> Option<Entry<'a>> {
        let outcome = Outcome::ALL.into_iter().find(|outcome| item["result"] == outcome.word());
        if outcome.is_none() {
            self.expected(Rule::CaseResult, &format!("{pointer}/result"), "pass, fail, skip or na");
        }
        let message = &item["message"];
        if !(message.is_string() || message.is_null()) {
            self.expected(Rule::CaseResult, &format!("{pointer}/message"), "text");
            return None;
        }
        Some(Entry { pointer: pointer.to_owned(), outcome: outcome?, message: message.as_str() })
    }

    fn summary(&mut self) {
        let Some(cases) = self.manifest["cases"].as_array() else { return };
        for word in Outcome::ALL.map(Outcome::word) {
            let count = cases.iter().filter(|case| case["result"] == word).count();
            // RFC 8785 reads 22 and 22.0 as one number.
            if self.manifest["summary"][word].as_f64() != Some(count as f64) {
                let wanted = format!("{count}, the number of cases that are {word}");
                self.expected(Rule::Summary, &format!("/summary/{word}"), &wanted);
            }
        }
    }

    fn family(&mut self, family: Family, entries: &Entries<'_>) -> FamilyVerdict {
        let listed: Vec<_> =
            family.cases().filter_map(|case| Some((case.id, entries.get(case.id)?))).collect();
        let (excused, applicable): (Vec<_>, Vec<_>) =
            listed.iter().copied().partition(|(_, entry)| entry.outcome == Outcome::Na);

        let earlier_problems = self.problems.len();
        self.excuses(family, &excused, !applicable.is_empty());
        let malformed = self.problems.len() > earlier_problems || listed.len() < family.cases().count();

        let mut passed = true;
        for (id, entry) in applicable.iter().filter(|(_, entry)| entry.outcome != Outcome::Pass) {
            let what = if entry.outcome == Outcome::Fail { "failed" } else { "was skipped" };
            let why = entry.message.map(|message| format!(": {:?}", excerpt(message))).unwrap_or_default();
            self.report(Rule::CasePasses, &entry.pointer, format!("{id} {what}{why}"));
            passed = false;
        }

        if malformed {
            FamilyVerdict::Malformed
        } else if applicable.is_empty() {
            FamilyVerdict::NotApplicable
        } else if passed {
            FamilyVerdict::Certified
        } else {
            FamilyVerdict::NotCertified
        }
    }

    /// Whether a family's `na` results are allowed.
    fn excuses(&mut self, family: Family, excused: &[(&str, &Entry<'_>)], others_apply: bool) {
        for (id, entry) in excused {
            let (rule, why) = if self.level.case(id).is_some_and(|case| case.optional) {
                continue;
            } else if family.is_mandatory() {
                (Rule::Mandatory, "but it is mandatory")
            } else if family == Family::AaasRecommended {
                if entry.message.is_some_and(has_text) {
                    continue;
                }
                (Rule::ReasonedException, "so it needs a message that explains the exception")
            } else if others_apply {
                (Rule::AllOrNothing, "but a family is na in full or not at all")
            } else {
                continue;
            };
            self.report(rule, &entry.pointer, format!("{id} is na, {why}"));
        }
    }

    fn anchor_shape(&mut self, families: &mut BTreeMap<Family, FamilyVerdict>) {
        use FamilyVerdict::{Certified, Malformed, NotApplicable, NotCertified};
        let how_many = match (families.get(&Family::MultiAnchor), families.get(&Family::SingleAnchor)) {
            (Some(NotApplicable), Some(NotApplicable)) => "both are",
            (Some(Certified | NotCertified), Some(Certified | NotCertified)) => "neither is",
            _ => return,
        };
        let message = format!("exactly one of TC-N2-HA-01..06 and TC-N2-HA-09 must be na, but {how_many}");
        self.report(Rule::AnchorShape, "/cases", message);
        families.extend([(Family::MultiAnchor, Malformed), (Family::SingleAnchor, Malformed)]);
    }
}

fn has_text(text: &str) -> bool {
    !text.trim().is_empty()
}

fn is_nid(text: &str) -> bool {
    Nid::parse(text).is_some()
}

fn is_utc_time(text: &str) -> bool {
    text.parse::<Time>().is_ok() && (text.ends_with(['Z', 'z']) || text.ends_with("+00:00"))
}
