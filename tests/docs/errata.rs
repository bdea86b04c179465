//! Keeps the generated part of docs/protocols/nps-errata.md in step with the NPS errata.
//! `VECRUN_BLESS=1` rewrites it.

use std::{collections::BTreeMap, fs};

use serde::Deserialize;
use serde_json::Value;

use crate::common::{assert_generated, repository};

const START: &str = "<!-- Generated from the errata.json files by tests/docs/errata.rs. -->\n";
const END: &str = "<!-- End of the generated part. -->\n";

#[derive(Deserialize)]
struct Errata {
    errata: Vec<Erratum>,
}

#[derive(Deserialize)]
struct Erratum {
    case: String,
    reason: String,
    #[serde(default)]
    unchecked: Vec<String>,
    corrected: Option<Value>,
    input_patch: Option<Value>,
    #[serde(default)]
    partial: bool,
}

#[test]
fn the_page_lists_every_erratum() {
    let path = repository("docs/protocols/nps-errata.md");
    let page = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let (before, rest) = page.split_once(START).expect("the page marks where the lists start");
    let (_, after) = rest.split_once(END).expect("the page marks where the lists end");
    assert_generated("docs/protocols/nps-errata.md", &[before, START, &lists(), END, after].concat());
}

fn lists() -> String {
    let suite = vecrun::suites::built_in().into_iter().find(|suite| suite.name == "nps").unwrap();
    let mut errata: Vec<_> =
        suite.errata.iter().flat_map(|text| serde_json::from_str::<Errata>(text).unwrap().errata).collect();
    errata.sort_by(|a, b| a.case.cmp(&b.case));
    let (wrong, rest): (Vec<_>, Vec<_>) = errata.iter().partition(|erratum| erratum.corrected.is_some());
    let (patched, unchecked): (Vec<_>, Vec<_>) =
        rest.iter().partition(|erratum| erratum.input_patch.is_some());
    section("Vectors at odds with the specification", &wrong)
        + &section("Inputs that are completed", &patched)
        + &section("Expectations that cannot be checked", &unchecked)
        + "\n"
}

fn section(title: &str, errata: &[&Erratum]) -> String {
    let mut text = format!("\n## {title}\n\n{} vectors.\n", errata.len());
    for of_protocol in errata.chunk_by(|a, b| a.protocol() == b.protocol()) {
        text += &format!("\n### {}\n\n", of_protocol[0].protocol().to_uppercase());

        // Vectors with the same fault share an item, which stands where the first of them would.
        let mut cases_by_fault: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        for erratum in of_protocol {
            cases_by_fault.entry(erratum.fault()).or_default().push(&erratum.case);
        }
        let mut items: Vec<_> = cases_by_fault
            .iter()
            .map(|(fault, cases)| format!("- **{}**: {fault}\n", code_list(cases)))
            .collect();
        items.sort();
        text += &items.concat();
    }
    text
}

impl Erratum {
    fn protocol(&self) -> &str {
        self.case.split_once('.').map_or(&self.case, |(protocol, _)| protocol)
    }

    fn fault(&self) -> String {
        let mut text = self.reason.clone();
        if let Some(corrected) = &self.corrected {
            text += &format!("\n  - Also accepted: `{corrected}`");
        }
        if self.partial {
            text += "\n  - At best `partial`";
        }
        if self.unchecked == [""] {
            text += "\n  - Not checked: the whole expectation";
        } else if !self.unchecked.is_empty() {
            text += &format!("\n  - Not checked: {}", code_list(&self.unchecked));
        }
        text
    }
}

fn code_list(names: &[impl AsRef<str>]) -> String {
    names.iter().map(|name| format!("`{}`", name.as_ref())).collect::<Vec<_>>().join(", ")
}
