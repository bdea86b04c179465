//! One case: its name, where it is, and the way to its request and expectation.

use std::sync::{Arc, OnceLock};

use super::{
    SavedCase, VectorFile,
    layout::{Claims, Section},
    resolve::{self, Resolved, Scope, Unresolved},
};
use crate::{
    base::{FileError, Location, text::did_you_mean},
    json::{Problem, Raw, Span},
    model::endings,
};

/// One case of a file. It is cheap to copy.
#[derive(Clone, Copy)]
pub(crate) struct Case<'a> {
    pub file: &'a VectorFile<'a>,
    pub slot: &'a Slot<'a>,
}

/// What a file keeps in memory for each case.
pub(crate) struct Slot<'p> {
    pub name: String,
    pub content: Content<'p>,
    /// Filled by the first who needs it, as it costs more than judging the case does.
    pub digest: OnceLock<Option<Box<str>>>,
}

impl<'p> Slot<'p> {
    pub fn new(name: String, content: Content<'p>) -> Self {
        Self { name, content, digest: OnceLock::new() }
    }
}

pub(crate) enum Content<'p> {
    InFile(Place<'p>),
    Saved(Box<SavedCase<'p>>),
    /// The case at a place, with this text instead of the file's.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only `fill` revises cases"))]
    Revised(Box<(Place<'p>, String)>),
    /// An error, which is reported as a case so that it fails the run.
    Broken(Box<FileError>, Extent),
}

impl Content<'_> {
    pub fn broken(error: FileError, extent: Extent) -> Self {
        Self::Broken(Box::new(error), extent)
    }
}

/// How much an error keeps from being read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    Case,
    /// A part of a file, which may hold any cases.
    Section,
    /// The same, where the layout does not account for that part.
    Unclaimed,
    File,
}

/// Where a case is and how to read it. It is parsed only when it runs.
#[derive(Clone)]
pub(crate) struct Place<'p> {
    pub section: &'p Section,
    pub operation: Arc<str>,
    pub span: Span,
    pub(super) claims: &'p Claims,
    pub(super) ancestors: Arc<[Span]>,
}

/// Why a case has no request.
#[derive(Debug)]
pub(crate) enum NoRequest {
    Disabled(String),
    /// At least one error.
    Broken(Vec<FileError>),
}

impl<'a> Case<'a> {
    pub fn name(self) -> &'a str {
        &self.slot.name
    }

    pub fn operation(self) -> Option<&'a str> {
        match &self.slot.content {
            Content::InFile(place) => Some(&place.operation),
            Content::Revised(revised) => Some(&revised.0.operation),
            Content::Saved(saved) => Some(&saved.operation),
            Content::Broken(..) => None,
        }
    }

    /// Whether this stands for a whole file, whose cases are therefore unknown.
    pub fn is_broken_file(self) -> bool {
        matches!(self.slot.content, Content::Broken(_, Extent::File))
    }

    /// Whether this is a whole file or an unread part of one, and so may stand for any cases.
    #[cfg(feature = "cli")]
    pub fn may_hide_cases(self) -> bool {
        matches!(self.slot.content, Content::Broken(_, Extent::File | Extent::Section | Extent::Unclaimed))
    }

    /// Where the case is, and its view of the file, unless it is broken or saved.
    pub fn place(self) -> Option<(&'a Place<'a>, Scope<'a>)> {
        let document = self.file.document.as_ref()?;
        let (place, text) = match &self.slot.content {
            Content::InFile(place) => (place, document.value(place.span)),
            Content::Revised(revised) => (&revised.0, Raw::trusted(&revised.1)),
            Content::Saved(_) | Content::Broken(..) => return None,
        };
        Some((place, Scope::new(document, &place.ancestors, text)))
    }

    pub fn resolve(self) -> Result<Resolved<'a>, NoRequest> {
        let (place, scope) = match &self.slot.content {
            Content::InFile(_) | Content::Revised(_) => {
                self.place().expect("a file with cases has a document")
            }
            Content::Saved(saved) => return Ok(saved.resolved()),
            Content::Broken(error, _) => return Err(NoRequest::Broken(vec![FileError::clone(error)])),
        };
        resolve::resolve(&scope, place.section, place.claims, &place.operation).map_err(|cause| match cause {
            Unresolved::Disabled(reason) => NoRequest::Disabled(reason),
            Unresolved::Broken(problems) => {
                NoRequest::Broken(problems.iter().map(|problem| self.error_at(problem)).collect())
            }
        })
    }

    /// Those of the case's errors that are values which its layout does not account for.
    pub fn unclaimed(self) -> Vec<FileError> {
        if let Content::Broken(error, Extent::Unclaimed) = &self.slot.content {
            return vec![FileError::clone(error)];
        }
        match self.place().map(|(place, scope)| resolve::check(&scope, place.section, place.claims)) {
            Some(Err(Unresolved::Broken(problems))) => problems
                .iter()
                .filter(|problem| problem.is_unclaimed)
                .map(|problem| self.error_at(problem))
                .collect(),
            _ => Vec::new(),
        }
    }

    /// A problem of this case with its position, which is the case's own if it has no other.
    pub fn error_at(self, problem: &Problem<'_>) -> FileError {
        let location = self.file.document.as_ref().and_then(|document| document.location(problem.at?));
        FileError { location: location.or_else(|| self.location()), message: problem.message.clone() }
    }

    pub fn location(self) -> Option<Location> {
        match &self.slot.content {
            Content::Broken(error, _) => error.location.clone(),
            Content::Saved(saved) => saved.location.clone(),
            Content::InFile(_) | Content::Revised(_) => {
                self.place().and_then(|(_, scope)| scope.document.location(scope.case))
            }
        }
    }

    pub fn tags(self) -> Vec<String> {
        if let Content::Saved(saved) = &self.slot.content {
            return saved.tags.clone();
        }
        let place = self
            .place()
            .filter(|(place, scope)| !place.section.tags.is_empty() && scope.checked_fields().is_ok());
        place.and_then(|(place, scope)| resolve::tags(&scope, place.section).ok()).unwrap_or_default()
    }

    pub fn description(self) -> Option<String> {
        if let Content::Saved(saved) = &self.slot.content {
            return saved.description.clone();
        }
        let (place, scope) = self.place()?;
        Some(scope.value(place.section.description.as_ref()?).ok()??.label().into_owned())
    }
}

/// A "did you mean" for a name that none of `cases` has.
pub(crate) fn nearest_case<'a>(name: &str, cases: impl Iterator<Item = Case<'a>>) -> String {
    // Advice is not worth a long wait in a large plan.
    did_you_mean(name, cases.take(1000).flat_map(|case| endings(case.name())))
}
