//! The layouts of a project, and which of them a file has.

use std::{collections::BTreeMap, sync::OnceLock};

use serde::Deserialize;

use super::layout::{Layout, OperationName, values_at, written};
use crate::{
    base::files::glob_matches,
    json::{self, Document, Raw},
};

/// The layout of the files that vecrun writes itself.
const OWN_FORMAT: &str = include_str!("layout/vecrun.toml");

pub(crate) struct Layouts {
    /// Those of `runner.toml`, which are tried first.
    pub configured: Vec<Layout>,
    /// Each TOML document of the suites, compiled when a file first gets as far as it.
    of_suites: Vec<(&'static str, OnceLock<Compiled>)>,
}

type Compiled = Result<Vec<Layout>, String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SuiteDocument {
    layouts: BTreeMap<String, written::Layout>,
}

impl Layouts {
    pub fn new(
        configured: BTreeMap<String, written::Layout>,
        of_suites: impl Iterator<Item = &'static str>,
    ) -> Result<Self, String> {
        let of_suites = std::iter::once(OWN_FORMAT).chain(of_suites).map(|text| (text, OnceLock::new()));
        Ok(Self { configured: compile(configured)?, of_suites: of_suites.collect() })
    }

    /// Whether a section of a suite's layout names `operation`.
    pub fn suites_name(&self, operation: &str) -> bool {
        let names = |layouts: &Vec<Layout>| {
            let mut sections = layouts.iter().flat_map(|layout| &layout.sections);
            sections
                .any(|section| matches!(&section.operation, OperationName::Fixed(name) if name == operation))
        };
        self.of_each_suite().flatten().any(names)
    }

    fn of_each_suite(&self) -> impl Iterator<Item = &Compiled> {
        self.of_suites.iter().map(|(text, compiled)| {
            let read = || toml::from_str::<SuiteDocument>(text).map_err(|error| error.to_string());
            compiled.get_or_init(|| compile(read()?.layouts))
        })
    }

    /// The one layout that claims a file, or why there is none.
    pub(super) fn of(&self, label: &str, document: &Document) -> Result<&Layout, String> {
        let claims = |layout: &&Layout| {
            layout.files.as_ref().is_none_or(|globs| glob_matches(globs, label))
                && layout.conditions.iter().all(|(steps, wanted)| {
                    values_at(document, document.root(), steps).any(|value| holds(value, wanted.as_deref()))
                })
        };
        let mut configured = self.configured.iter().filter(claims);
        match (configured.next(), configured.next()) {
            (Some(first), Some(second)) => {
                return Err(format!(
                    "the layouts `{}` and `{}` both claim this file; narrow one with `has`, `equals` or `files`",
                    first.name, second.name
                ));
            }
            (Some(layout), None) => return Ok(layout),
            (None, _) => {}
        }
        let mut tried: Vec<_> = self.configured.iter().map(|layout| layout.name.as_str()).collect();
        for layouts in self.of_each_suite() {
            let layouts = layouts.as_ref().map_err(|cause| format!("a suite's layout is wrong: {cause}"))?;
            if let Some(layout) = layouts.iter().find(claims) {
                return Ok(layout);
            }
            tried.extend(layouts.iter().map(|layout| layout.name.as_str()));
        }
        Err(format!(
            "no layout claims this file (tried: {}); add a layout for it to runner.toml, or leave it out with \
             `exclude` there or `--exclude`",
            tried.join(", ")
        ))
    }
}

/// Whether `value` is what the JSON text `wanted` says, if anything.
pub(super) fn holds(value: Raw<'_>, wanted: Option<&str>) -> bool {
    wanted.is_none_or(|wanted| value.check().is_ok() && json::equal(Raw::trusted(wanted), value))
}

fn compile(layouts: BTreeMap<String, written::Layout>) -> Compiled {
    let compile = |(name, layout): (String, _)| {
        Layout::compile(name.clone(), layout).map_err(|error| format!("layout `{name}`: {error}"))
    };
    layouts.into_iter().map(compile).collect()
}
