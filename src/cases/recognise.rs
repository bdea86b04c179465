//! The layouts of a project, and which of them a file has.

use std::{
    cmp::Reverse,
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use serde::Deserialize;

use super::layout::{Layout, OperationName, compile_all, values_at, written};
use crate::{
    base::{FileError, files::glob_matches},
    json::{self, Document, Raw},
    source::{Contents, Format, Origin, Reader, Readers, Reading, Source},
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
        let of_suites: Vec<_> = of_suites.collect();
        let built_in = || of_suites.iter().rev().flat_map(|(text, _)| written_in(text)).flatten().collect();
        Ok(Self { configured: compile_all(&configured, built_in)?, of_suites })
    }

    /// Whether a section of a suite's layout names `operation`.
    pub fn suites_name(&self, operation: &str) -> bool {
        let names = |layouts: &Vec<Layout>| {
            let mut sections = layouts.iter().flat_map(|layout| &layout.sections);
            sections
                .any(|section| matches!(&section.operation, OperationName::Fixed(name) if name == operation))
        };
        self.of_suites.iter().flat_map(compiled).any(names)
    }

    /// Whether every layout that could claim the source takes it for plain JSON.
    pub(super) fn is_json(&self, source: &Source) -> bool {
        let mut layouts = self.configured.iter().filter(|layout| may_claim(layout, source));
        !matches!(source.origin, Origin::Parts(..))
            && Format::of(&source.file.path) == Some(Format::Json)
            && layouts.all(|layout| source.format(&layout.reading) == Format::Json)
    }

    /// The one layout that claims a JSON file, or why there is none.
    pub(super) fn of_json(&self, source: &Source, document: &Document) -> Result<&Layout, String> {
        let claims =
            |layout: &Layout| source.format(&layout.reading) == Format::Json && meets(layout, document);
        self.choose(source, claims)?.ok_or_else(|| self.none_claims())
    }

    /// The one layout that claims a source, and the JSON that it makes of it. Layouts may read one file
    /// in different ways, so the conditions of each are tried on its own reading.
    pub(super) fn read(
        &self,
        source: &Source,
        contents: &Contents,
    ) -> Result<(&Layout, Document), FileError> {
        let mut readings: Vec<(Arc<Reading>, Result<Document, FileError>)> = Vec::new();
        let mut named_in_vain = None;
        let layout = self.choose(source, |layout| {
            let known = readings.iter().position(|(reading, _)| *reading == layout.reading);
            let position = known.unwrap_or_else(|| {
                readings.push((Arc::clone(&layout.reading), source.document(contents, &layout.reading)));
                readings.len() - 1
            });
            match &readings[position].1 {
                // Another layout must not take over a file that is broken for the one that names it.
                Ok(document) => named_in_vain.is_none() && meets(layout, document),
                Err(error) => {
                    if layout.files.is_some() && layout.conditions.is_empty() {
                        named_in_vain.get_or_insert_with(|| error.clone());
                    }
                    false
                }
            }
        });
        if let Some(layout) = layout.map_err(FileError::new)? {
            let mut readings = readings.into_iter();
            let (_, document) =
                readings.find(|(reading, _)| *reading == layout.reading).expect("it was read");
            return Ok((layout, document?));
        }
        let first = readings.into_iter().next().map(|(_, document)| document);
        let document = named_in_vain.map(Err).or(first).transpose()?;
        let location = document.and_then(|document| document.location(document.root()));
        Err(FileError { location, message: self.none_claims() })
    }

    fn choose(
        &self,
        source: &Source,
        mut claims: impl FnMut(&Layout) -> bool,
    ) -> Result<Option<&Layout>, String> {
        let mut claims = |layout: &&Layout| may_claim(layout, source) && claims(layout);
        let claimants: Vec<_> = self.configured.iter().filter(&mut claims).collect();
        let is_extended = |layout: &Layout| claimants.iter().any(|other| other.bases.contains(&layout.name));
        let mut configured = claimants.iter().copied().filter(|layout| !is_extended(layout));
        match (configured.next(), configured.next()) {
            (Some(first), Some(second)) => {
                return Err(format!(
                    "the layouts `{}` and `{}` both claim this file; narrow one with `has`, `equals` or `files`",
                    first.name, second.name
                ));
            }
            (Some(layout), None) => return Ok(Some(layout)),
            (None, _) => {}
        }
        for document in &self.of_suites {
            let layouts =
                compiled(document).as_ref().map_err(|cause| format!("a suite's layout is wrong: {cause}"))?;
            if let Some(layout) = layouts.iter().find(&mut claims) {
                return Ok(Some(layout));
            }
        }
        Ok(None)
    }

    fn none_claims(&self) -> String {
        let own: Vec<_> = self.configured.iter().map(|layout| layout.name.as_str()).collect();
        format!(
            "no layout claims this file (tried: {}the built-in ones); add a layout for it to runner.toml, as \
             `vecrun init --from` drafts one, or leave it out with `exclude` there or `--exclude`",
            if own.is_empty() { String::new() } else { own.join(", ") + " and " }
        )
    }

    /// The project's layouts, and those of the suites' documents whose text `is_wanted`.
    fn readers(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<Reader<'_>> {
        let of_suites =
            self.of_suites.iter().filter(|(text, _)| is_wanted(text)).flat_map(compiled).flatten();
        let mut own: Vec<_> = self.configured.iter().collect();
        // As in claiming a file, a layout comes before those that it extends.
        own.sort_by_key(|layout| Reverse(layout.bases.len()));
        let layouts =
            own.into_iter().map(|layout| (layout, true)).chain(of_suites.map(|layout| (layout, false)));
        layouts
            .map(|(layout, is_own)| Reader { files: layout.files.as_ref(), reading: &layout.reading, is_own })
            .collect()
    }
}

impl Readers for Layouts {
    fn foremost(&self) -> Vec<Reader<'_>> {
        self.readers(|text| text.contains("parts"))
    }

    fn all(&self) -> Vec<Reader<'_>> {
        self.readers(|_| true)
    }
}

fn compiled<'a>((text, compiled): &'a (&'static str, OnceLock<Compiled>)) -> &'a Compiled {
    compiled.get_or_init(|| compile_all(&written_in(text)?, BTreeMap::new))
}

fn written_in(text: &str) -> Result<BTreeMap<String, written::Layout>, String> {
    toml::from_str(text).map(|SuiteDocument { layouts }| layouts).map_err(|error| error.to_string())
}

/// Whether the names of a source's files suit a layout.
fn may_claim(layout: &Layout, source: &Source) -> bool {
    source.suits(&layout.reading, layout.files.is_some())
        && layout.files.as_ref().is_none_or(|globs| glob_matches(globs, &source.file.label))
}

fn meets(layout: &Layout, document: &Document) -> bool {
    layout.conditions.iter().all(|(steps, wanted)| {
        values_at(document, document.root(), steps).any(|value| holds(value, wanted.as_deref()))
    })
}

/// Whether `value` is what the JSON text `wanted` says, if anything.
pub(super) fn holds(value: Raw<'_>, wanted: Option<&str>) -> bool {
    wanted.is_none_or(|wanted| value.check().is_ok() && json::equal(Raw::trusted(wanted), value))
}
