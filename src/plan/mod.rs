//! The cases that there are to run: files found, read, recognised and indexed.

mod cases;
mod detached;
pub(crate) mod files;
mod names;
mod recognise;

use std::{path::PathBuf, sync::Arc};

use sha2::{Digest, Sha256};

pub(crate) use self::detached::Detached;
use self::files::Source;
use crate::{
    document::{Document, Span},
    json,
    layout::{Claims, Section},
    parallel,
    problem::{Location, Problem},
    project::Project,
    resolve::{self, Resolved, Scope, Unresolved},
};

/// Whether to take each file's SHA-256, which only reports need.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Hashing {
    Skip,
    Record,
}

/// Files, sorted by label, with their cases.
pub(crate) struct Plan<'p> {
    pub files: Vec<VectorFile<'p>>,
}

pub(crate) struct VectorFile<'p> {
    /// The file's part in case names.
    pub label: String,
    pub path: PathBuf,
    pub sha256: Option<String>,
    /// Absent if the file could not be read as JSON.
    pub document: Option<Document>,
    pub cases: Vec<Case<'p>>,
}

pub(crate) struct Case<'p> {
    pub name: String,
    pub body: Body<'p>,
}

pub(crate) enum Body<'p> {
    Vector(Vector<'p>),
    Detached(Box<Detached<'p>>),
    /// A fault that stands in for whatever it hides.
    Broken(Box<Fault>),
}

/// Where a case is and how to read it. It is parsed only when it runs.
pub(crate) struct Vector<'p> {
    pub section: &'p Section,
    pub operation: Arc<str>,
    pub span: Span,
    claims: &'p Claims,
    ancestors: Arc<[Span]>,
}

/// A [`Problem`] that has been placed in its file.
#[derive(Debug, Clone)]
pub(crate) struct Fault {
    pub location: Option<Location>,
    pub message: String,
}

impl Fault {
    pub fn of(problem: &Problem<'_>, document: &Document) -> Self {
        Self { location: document.location(problem.at), message: problem.message.clone() }
    }
}

impl<'p> Plan<'p> {
    pub fn load(project: &'p Project, paths: &[PathBuf], hashing: Hashing) -> Self {
        Self::from_sources(project, &files::find(project, paths), hashing)
    }

    /// Loads only the files that can hold a case with one of these names; failing that, all.
    pub fn load_for(project: &'p Project, paths: &[PathBuf], names: &[&str], hashing: Hashing) -> Self {
        let mut sources = files::find(project, paths);
        let holds = |source: &Source, name: &str| {
            name.strip_prefix(&source.label).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
        };
        if !names.is_empty() && names.iter().all(|name| sources.iter().any(|source| holds(source, name))) {
            sources.iter().for_each(|source| json::note_input(&source.path));
            sources.retain(|source| names.iter().any(|name| holds(source, name)));
        }
        Self::from_sources(project, &sources, hashing)
    }

    /// One file for each source, in their order.
    pub fn from_sources(project: &'p Project, sources: &[Source], hashing: Hashing) -> Self {
        let mut files = Vec::with_capacity(sources.len());
        parallel::each_in_order(
            sources,
            |source| VectorFile::read(project, source, hashing),
            |file| files.push(file),
        );
        Self { files }
    }

    /// Every case, in order.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> + Clone {
        self.files.iter().flat_map(VectorFile::entries)
    }
}

impl<'p> VectorFile<'p> {
    fn read(project: &'p Project, source: &Source, hashing: Hashing) -> Self {
        let (label, path) = (source.label.clone(), source.path.clone());
        match source.read() {
            Ok(bytes) => Self::from_bytes(project, label, path, bytes, hashing),
            Err(message) => Self::empty(label, path).with_fault(Fault { location: None, message }),
        }
    }

    /// A file that is already in memory.
    pub fn from_bytes(
        project: &'p Project,
        label: String,
        path: PathBuf,
        bytes: Vec<u8>,
        hashing: Hashing,
    ) -> Self {
        let sha256 = (hashing == Hashing::Record).then(|| hex::encode(Sha256::digest(&bytes)));
        let file = Self { sha256, ..Self::empty(label, path) };
        let text = match json::decode(bytes) {
            Ok(text) => text,
            Err(error) => return file.with_fault(Fault { location: None, message: error.to_string() }),
        };
        let find_cases = |document: &Document| {
            recognise::layout_of(project, &file.label, document)
                .and_then(|layout| cases::find(&file.label, document, layout))
        };
        match Document::parse(file.path.display().to_string(), text, find_cases) {
            Ok((document, Ok(cases))) => Self { cases, document: Some(document), ..file },
            Ok((document, Err(message))) => {
                file.with_fault(Fault { location: document.location(document.root()), message })
            }
            Err((location, message)) => file.with_fault(Fault { location: Some(location), message }),
        }
    }

    /// A file with no cases yet.
    pub fn empty(label: String, path: PathBuf) -> Self {
        Self { label, path, sha256: None, document: None, cases: Vec::new() }
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> + Clone {
        self.cases.iter().map(|case| Entry { file: self, case })
    }

    fn with_fault(mut self, fault: Fault) -> Self {
        self.cases.push(Case { name: self.label.clone(), body: Body::Broken(Box::new(fault)) });
        self
    }
}

/// One case, with its file.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub file: &'a VectorFile<'a>,
    pub case: &'a Case<'a>,
}

/// Why an [`Entry`] has no request.
#[derive(Debug)]
pub(crate) enum NoRequest {
    Disabled(String),
    /// At least one fault.
    Broken(Vec<Fault>),
}

impl<'a> Entry<'a> {
    pub fn name(self) -> &'a str {
        &self.case.name
    }

    pub fn operation(self) -> Option<&'a str> {
        match &self.case.body {
            Body::Vector(vector) => Some(&vector.operation),
            Body::Detached(detached) => Some(&detached.operation),
            Body::Broken(_) => None,
        }
    }

    /// Whether this stands for a whole file, whose cases are therefore unknown.
    pub fn is_broken_file(self) -> bool {
        matches!(self.case.body, Body::Broken(_)) && self.case.name == self.file.label
    }

    /// Whether this is a whole file or an unread part of one, and so may stand for any cases.
    pub fn may_hide_cases(self) -> bool {
        let own = self.case.name.strip_prefix(&self.file.label).unwrap_or_default();
        matches!(self.case.body, Body::Broken(_)) && (own.is_empty() || own.starts_with("::/"))
    }

    /// The case and its view of the file, unless it is broken or detached.
    pub fn vector(self) -> Option<(&'a Vector<'a>, Scope<'a>)> {
        let (Body::Vector(vector), Some(document)) = (&self.case.body, &self.file.document) else {
            return None;
        };
        Some((vector, Scope::new(document, &vector.ancestors, document.value(vector.span))))
    }

    pub fn resolve(self) -> Result<Resolved<'a>, NoRequest> {
        let (vector, scope) = match &self.case.body {
            Body::Vector(_) => self.vector().expect("a file with vectors has a document"),
            Body::Detached(detached) => return Ok(detached.resolved()),
            Body::Broken(fault) => return Err(NoRequest::Broken(vec![Fault::clone(fault)])),
        };
        resolve::resolve(&scope, vector.section, vector.claims, &vector.operation).map_err(
            |cause| match cause {
                Unresolved::Disabled(reason) => NoRequest::Disabled(reason),
                Unresolved::Broken(problems) => {
                    NoRequest::Broken(problems.iter().map(|problem| self.fault(problem)).collect())
                }
            },
        )
    }

    /// Places a problem that resolving this case found.
    pub fn fault(self, problem: &Problem<'_>) -> Fault {
        let location = self.file.document.as_ref().and_then(|document| document.location(problem.at));
        Fault { location: location.or_else(|| self.location()), message: problem.message.clone() }
    }

    pub fn location(self) -> Option<Location> {
        match &self.case.body {
            Body::Broken(fault) => fault.location.clone(),
            Body::Detached(detached) => detached.location.clone(),
            Body::Vector(_) => self.vector().and_then(|(_, scope)| scope.document.location(scope.case)),
        }
    }

    pub fn description(self) -> Option<String> {
        if let Body::Detached(detached) = &self.case.body {
            return detached.description.clone();
        }
        let (vector, scope) = self.vector()?;
        Some(scope.value(vector.section.description.as_ref()?).ok()??.label().into_owned())
    }
}
