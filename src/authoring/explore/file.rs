//! Findings as a vector file that needs no configuration.

use super::{Findings, change::list};
use crate::{
    json::{Raw, quote},
    model::Strictness,
};

/// The file has one `name` for all its vectors if that can hold the findings, and vecrun's own layout if not.
pub(crate) fn vector_file(findings: &Findings, description: &str) -> String {
    let first = findings.groups.keys().next().map(|group| group.operation.as_str());
    let only_operation = first.filter(|first| {
        findings
            .examples()
            .all(|(_, group, example)| group.operation == *first && example.strictness == Strictness::Subset)
    });
    let vectors = |strictness| {
        let alike = findings.examples().filter(|(_, _, example)| example.strictness == strictness);
        let vectors = alike.map(|(id, group, example)| {
            let operation =
                only_operation.is_none().then(|| format!(r#""operation":{},"#, quote(&group.operation)));
            format!(
                r#"{{"id":"{id}","description":{},{}"input":{},"expected":{}}}"#,
                quote(&example.description),
                operation.unwrap_or_default(),
                example.input,
                example.expected
            )
        });
        list(vectors.collect::<Vec<_>>().iter().map(String::as_str))
    };
    let (description, exact, subset) =
        (quote(description), vectors(Strictness::Exact), vectors(Strictness::Subset));
    let text = match only_operation {
        Some(name) => format!(r#"{{"name":{},"description":{description},"vectors":{subset}}}"#, quote(name)),
        None => format!(
            r#"{{"layout":"vecrun","description":{description},"vectors":{exact},"subset_vectors":{subset}}}"#
        ),
    };
    Raw::trusted(&text).pretty("  ") + "\n"
}
