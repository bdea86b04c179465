//! Paths into upstream results, and the input mappings made of them (NOP §3.1.3).

use std::{collections::BTreeMap, slice, sync::LazyLock};

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// NOP §9.2.
const MAX_STEPS: usize = 8;
const RESULT: &str = "result";

static STEP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^(?:\.([\w-]+)|\['([^']*)'\]|\["([^"]*)"\]|\[([0-9]+)\])"#).expect("the pattern is valid")
});

/// The results of a node's completed ancestors, by node id: the `$` of a path.
pub(super) type Results<'a> = BTreeMap<&'a str, &'a Value>;

/// A JSONPath that names one value: `$`, a node, and then members and positions.
///
/// §3.1.3 puts `result` after the node, and §3.1.5 and the published transcripts do not. So a `result`
/// there is the node's result, unless that has a member of the name.
pub(super) struct Path<'a>(Vec<Step<'a>>);

enum Step<'a> {
    Member(&'a str),
    Position(usize),
}

impl<'a> Path<'a> {
    pub(super) fn parse(text: &'a str) -> Option<Self> {
        Self::parse_prefix(text).filter(|(_, rest)| rest.is_empty()).map(|(path, _)| path)
    }

    /// The path with which `text` begins, and the text after it.
    pub(super) fn parse_prefix(text: &'a str) -> Option<(Self, &'a str)> {
        let mut rest = text.strip_prefix('$')?;
        let mut steps = Vec::new();
        while let Some(captures) = STEP.captures(rest) {
            let (whole, [name]) = captures.extract();
            let is_position = captures.get(4).is_some();
            steps.push(if is_position { Step::Position(name.parse().ok()?) } else { Step::Member(name) });
            rest = &rest[whole.len()..];
        }
        Some((Self(steps), rest))
    }

    pub(super) fn is_within_limit(&self) -> bool {
        self.0.len() <= MAX_STEPS
    }

    pub(super) fn resolve<'v>(&self, results: &Results<'v>) -> Option<&'v Value> {
        let (Step::Member(node), steps) = self.0.split_first()? else { return None };
        let result = *results.get(node)?;
        let steps = match steps {
            [Step::Member(RESULT), rest @ ..] if result.get(RESULT).is_none() => rest,
            _ => steps,
        };
        steps.iter().try_fold(result, |value, step| match step {
            Step::Member(name) => value.get(name),
            Step::Position(position) => value.get(position),
        })
    }
}

/// Parameter names, each with the source of its value.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Mapping(BTreeMap<String, OneOrList<String>>);

/// One item, or a list of them.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
pub(super) enum OneOrList<T> {
    One(T),
    List(Vec<T>),
}

impl<T> OneOrList<T> {
    pub(super) fn items(&self) -> &[T] {
        match self {
            Self::One(item) => slice::from_ref(item),
            Self::List(items) => items,
        }
    }
}

/// Parameter names with their values.
pub(super) type Params<'a> = BTreeMap<&'a str, OneOrList<&'a Value>>;

impl Mapping {
    pub(super) fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.values().flat_map(OneOrList::items).map(String::as_str)
    }

    /// The parameters, or `None` if a path is malformed or leads nowhere.
    pub(super) fn resolve<'a>(&'a self, results: &Results<'a>) -> Option<Params<'a>> {
        let resolve = |path: &String| Path::parse(path)?.resolve(results);
        let params = self.0.iter().map(|(name, source)| {
            let value = match source {
                OneOrList::One(path) => OneOrList::One(resolve(path)?),
                OneOrList::List(paths) => OneOrList::List(paths.iter().map(resolve).collect::<Option<_>>()?),
            };
            Some((name.as_str(), value))
        });
        params.collect()
    }
}
