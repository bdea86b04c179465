//! The readers of untrusted text, as the targets in `.fuzz/` call them. Each panics only on a bug.

use std::sync::LazyLock;

use serde_json::value::RawValue;

use crate::{
    Harness,
    cases::{Hashing, Layouts, Plan, VectorFile},
    implementation::protocol,
    json::{self, Document, Raw},
    model::{Answer, Outcome},
    report::text,
    run::{Detail, ImplementationUnderTest, Options, Project, REFERENCE, Run, config::Config},
    source::{Format, Reading},
};

static PROJECT: LazyLock<Project> = LazyLock::new(|| Harness::new().open().unwrap().0);

/// Loads, resolves, evaluates and judges a vector file.
pub fn vector_file(bytes: &[u8]) {
    run(&PROJECT.layouts, bytes);
}

/// Reads `runner.toml`, and then a vector file with its layouts. A NUL stands between the two.
pub fn layout(text: &str) {
    let (config, file) = text.split_once('\0').unwrap_or((text, ""));
    let Ok(config) = toml::from_str::<Config>(config) else { return };
    let Ok(layouts) = Layouts::new(config.layouts, std::iter::empty()) else { return };
    run(&layouts, file.as_bytes());
}

/// Reads a file in the format that its first byte picks. The result must be JSON, with a position for each value.
pub fn format(bytes: &[u8]) {
    use Format::*;

    fn assert_placed(document: &Document, value: Raw<'_>) {
        assert!(document.location(value).is_some());
        value.children().for_each(|child| assert_placed(document, child.value));
    }
    let Some((choice, bytes)) = bytes.split_first() else { return };
    let formats = [Json, Jsonl, Jsonc, Yaml, YamlDocuments, Toml, Csv, Tsv, Blocks];
    let format = formats[usize::from(*choice) % formats.len()];
    let read = format.read("v".as_ref(), bytes.into(), &Reading::default());
    if let Ok(document) = &read {
        serde_json::from_str::<&RawValue>(document.text()).unwrap();
        assert_eq!(document.children(document.root()), document.root().children().collect::<Vec<_>>());
        if document.root().check().is_ok() {
            assert_placed(document, document.root());
        }
    }
}

/// Reads an adapter's reply, and holds what the engine makes of its output against serde_json.
pub fn reply(line: &str) {
    let Ok((_, Answer { outcome: Outcome::Output(output), .. })) = protocol::parse_reply(line) else {
        return;
    };
    let Ok(output) = Raw::checked(&output) else { return };
    let meaning = |text: &str| serde_json::from_str::<serde_json::Value>(text).ok();
    for form in [output.compact(), output.pretty("\t")] {
        assert_eq!(meaning(&form), meaning(output.text()));
        let form = Raw::parse(&form).unwrap();
        assert!(json::equal(form, output));
        assert_eq!(form.canonical(), output.canonical());
    }
}

/// Evaluates an input, given as JSON text, with a built-in evaluator.
pub fn evaluate(operation: &str, input: &str) {
    if let Ok(output) = PROJECT.reference.get(operation).unwrap().evaluate(input) {
        Raw::parse(&output).unwrap();
    }
}

fn run(layouts: &Layouts, bytes: &[u8]) {
    let file = VectorFile::from_bytes(layouts, "v.json".into(), "v.json".into(), bytes.into(), Hashing::Skip);
    let plan = Plan { files: vec![file] };
    let names: std::collections::HashSet<_> = plan.cases().map(|case| case.name()).collect();
    assert!(!names.is_empty() && names.len() == plan.cases().count());
    for resolved in plan.cases().filter_map(|case| case.resolve().ok()) {
        Raw::parse(&resolved.request.input).unwrap();
    }
    let tested = ImplementationUnderTest::named(&PROJECT, REFERENCE).unwrap();
    let options = Options { most_workers: Some(1), ..Options::all(Detail::Full) };
    Run::new(&PROJECT, &plan, [&tested])
        .execute(&options, |result| assert!(!text::explain(&result).concat().contains(char::is_control)));
}
