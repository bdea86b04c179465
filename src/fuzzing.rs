//! The readers of untrusted text, as the targets in `.fuzz/` call them. Each panics only on a bug.

use std::sync::LazyLock;

use crate::{
    compare,
    config::Config,
    implementation::{Outcome, protocol},
    json::Raw,
    judge,
    layout::Layout,
    plan::{Hashing, VectorFile},
    project::{Overrides, Project, REFERENCE},
    report::text,
    runner::{Detail, Runner},
    subject::Subject,
};

static PROJECT: LazyLock<Project> = LazyLock::new(|| Project::open(Overrides::default()).unwrap());

/// Loads, resolves, evaluates and judges a vector file.
pub fn vector_file(bytes: &[u8]) {
    run(&PROJECT, bytes);
}

/// Reads `runner.toml`, and then a vector file with its layouts. A NUL stands between the two.
pub fn layout(text: &str) {
    thread_local! {
        static OWN: std::cell::RefCell<Project> = Project::open(Overrides::default()).unwrap().into();
    }
    let (config, file) = text.split_once('\0').unwrap_or((text, ""));
    let Ok(config) = toml::from_str::<Config>(config) else { return };
    OWN.with_borrow_mut(|project| {
        let layouts =
            config.layouts.into_iter().filter_map(|(name, layout)| Layout::compile(name, layout).ok());
        project.own_layouts = layouts.collect();
        run(project, file.as_bytes());
    });
}

/// Reads an adapter's reply, and holds what the engine makes of its output against serde_json.
pub fn reply(line: &str) {
    let Ok((_, Outcome::Output(output))) = protocol::parse_reply(line) else { return };
    let Ok(output) = judge::checked(&output) else { return };
    assert_eq!(output.checked_children().unwrap(), output.children().collect::<Vec<_>>());
    let meaning = |text: &str| serde_json::from_str::<serde_json::Value>(text).ok();
    for form in [output.compact(), output.pretty("\t")] {
        assert_eq!(meaning(&form), meaning(output.text()));
        let form = Raw::parse(&form).unwrap();
        assert!(compare::equal(form, output));
        assert_eq!(form.canonical(), output.canonical());
    }
}

/// Evaluates an input, given as JSON text, with a built-in evaluator.
pub fn evaluate(operation: &str, input: &str) {
    if let Ok(output) = PROJECT.reference.get(operation).unwrap().evaluate(input) {
        Raw::parse(&output).unwrap();
    }
}

fn run(project: &Project, bytes: &[u8]) {
    let file =
        &VectorFile::from_bytes(project, "v.json".into(), "v.json".into(), bytes.into(), Hashing::Skip);
    let entries: Vec<_> = file.entries().collect();
    let names: std::collections::HashSet<_> = entries.iter().map(|entry| entry.name()).collect();
    assert!(!names.is_empty() && names.len() == entries.len());
    for resolved in entries.iter().filter_map(|entry| entry.resolve().ok()) {
        Raw::parse(&resolved.request.input).unwrap();
    }
    let subject = &Subject::named(project, REFERENCE, &[]).unwrap();
    let runner = Runner { project, subject, detail: Detail::Full, most_workers: Some(1), rerun: &|_| None };
    runner.run(&entries, |result| assert!(!text::explain(&result).concat().contains(char::is_control)));
}
