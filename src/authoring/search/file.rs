//! New vectors as a file of vecrun's own layout, which needs no configuration and no suite.

use crate::{
    authoring::vary::change::list,
    json::{Raw, quote},
    model::Comparison,
};

pub(crate) struct Vector {
    pub id: String,
    pub description: String,
    pub operation: String,
    pub input: String,
    pub expected: String,
    /// That of the seed that it comes from.
    pub comparison: Comparison,
}

pub(crate) fn vector_file<'v>(description: &str, vectors: impl IntoIterator<Item = &'v Vector>) -> String {
    let write = |Vector { id, description, operation, input, expected, comparison }: &Vector| {
        let [id, description, operation] = [id, description, operation].map(|text| quote(text));
        let comparison =
            serde_json::to_string(comparison).ok().filter(|_| *comparison != Comparison::default());
        let comparison = comparison.map(|text| format!(r#","comparison":{text}"#)).unwrap_or_default();
        format!(
            r#"{{"id":{id},"description":{description},"operation":{operation},"input":{input},"expected":{expected}{comparison}}}"#
        )
    };
    let vectors: Vec<_> = vectors.into_iter().map(write).collect();
    let (description, vectors) = (quote(description), list(vectors.iter().map(String::as_str)));
    Raw::trusted(&format!(r#"{{"layout":"vecrun","description":{description},"vectors":{vectors}}}"#))
        .pretty("  ")
        + "\n"
}
