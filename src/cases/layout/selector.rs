//! The paths with which a layout names values.

use crate::json::{Child, Document, Raw};

/// One segment of a path.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Step {
    /// A member or item.
    Name(String),
    /// A member for which one with `_ref` after its name may stand.
    Reference(String),
    /// Every member or item.
    Each,
}

/// What `x` is called when it is given as a reference.
pub(crate) const REFERENCE_SUFFIX: &str = "_ref";

impl Step {
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Name(name) | Self::Reference(name) => Some(name),
            Self::Each => None,
        }
    }
}

/// A path from the case, from a value around it, or from the root.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Selector {
    /// How many levels above the case the path starts.
    pub up: usize,
    pub steps: Vec<Step>,
}

impl Selector {
    /// Parses a selector for cases that lie `depth` levels below the root.
    pub fn parse(text: &str, depth: usize) -> Result<Self, String> {
        if let Some(path) = text.strip_prefix('/') {
            return Ok(Self { up: depth, steps: parse_steps(path)? });
        }
        let up = text.split('/').take_while(|segment| *segment == "..").count();
        if up > depth {
            return Err(format!("`{text}` climbs above the root of the file"));
        }
        let rest = text.get(3 * up..).unwrap_or_default();
        Ok(Self { up, steps: if rest == "." { Vec::new() } else { parse_steps(rest)? } })
    }

    /// The same path from the root, given the path of the cases.
    pub fn absolute(&self, cases: &[Step]) -> Vec<Step> {
        [&cases[..cases.len() - self.up], &self.steps].concat()
    }

    /// The steps that lead on from this selector to `inner`, if `inner` is or lies within it.
    pub fn path_to<'a>(&self, inner: &'a Self) -> Option<&'a [Step]> {
        let (shared, rest) = inner.steps.split_at_checked(self.steps.len())?;
        let same = self.up == inner.up && self.steps.iter().zip(shared).all(|(a, b)| a.name() == b.name());
        same.then_some(rest)
    }
}

/// Parses a JSON Pointer in which `*` may stand for each member or item.
pub(super) fn parse_pointer(text: &str) -> Result<Vec<Step>, String> {
    match text.strip_prefix('/') {
        Some(path) => parse_steps(path),
        None if text.is_empty() => Ok(Vec::new()),
        None => Err(format!("`{text}` must be a pointer from the root; did you mean `/{text}`?")),
    }
}

/// Parses segments joined by `/`.
pub(super) fn parse_steps(path: &str) -> Result<Vec<Step>, String> {
    if path.is_empty() {
        return Ok(Vec::new());
    }
    let parse = |segment: &str| match segment {
        "*" => Ok(Step::Each),
        _ => match jsonptr::Token::from_encoded(segment.replace("~2", "*")) {
            Ok(token) => Ok(Step::Name(token.decoded().into_owned())),
            Err(_) => Err(format!("`{path}` has a `~` that is not `~0`, `~1` or `~2`")),
        },
    };
    path.split('/').map(parse).collect()
}

pub(crate) fn wildcards(steps: &[Step]) -> usize {
    steps.iter().filter(|step| **step == Step::Each).count()
}

/// Every value at `steps` below `start`, with no reference followed.
pub(crate) fn values_at<'a>(
    document: &'a Document,
    start: Raw<'a>,
    steps: &'a [Step],
) -> Box<dyn Iterator<Item = Raw<'a>> + 'a> {
    let Some((step, rest)) = steps.split_first() else { return Box::new(std::iter::once(start)) };
    // Duplicate keys are reported by whoever reads the file, so they must not hide it from its layout.
    let is_on_path = move |child: &Child<'_>| step.name().is_none_or(|name| child.key.token() == name);
    Box::new(
        document
            .each_child(start)
            .filter(is_on_path)
            .flat_map(move |child| values_at(document, child.value, rest)),
    )
}
