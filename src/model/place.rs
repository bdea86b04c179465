//! Places in an output, and the patterns with which rules name them.

use std::{borrow::Cow, fmt};

use serde::{Deserialize, Serialize};

use crate::json::{self, Raw, Tree};

/// A place in an output: the way to it, and what is expected around it. It lives on the stack of a walk.
#[derive(Clone, Copy, Default)]
pub(crate) struct Place<'p>(Option<Step<'p>>);

#[derive(Clone, Copy)]
struct Step<'p> {
    above: &'p Place<'p>,
    /// The array or object that is expected at `above`.
    container: &'p Tree<'p>,
    token: Token<'p>,
}

#[derive(Clone, Copy)]
pub(crate) enum Token<'p> {
    Position(usize),
    Name(&'p str),
}

impl<'p> Token<'p> {
    fn text(self) -> Cow<'p, str> {
        match self {
            Self::Position(position) => position.to_string().into(),
            Self::Name(name) => name.into(),
        }
    }
}

impl<'p> Place<'p> {
    /// The place of one child of `container`, which is what is expected here.
    pub fn below(&'p self, container: &'p Tree<'p>, token: Token<'p>) -> Self {
        Self(Some(Step { above: self, container, token }))
    }

    pub fn is_root(&self) -> bool {
        self.0.is_none()
    }

    pub fn pointer(&self) -> String {
        let Some(step) = self.0 else { return String::new() };
        let mut pointer = step.above.pointer();
        json::push_token(&mut pointer, &step.token.text());
        pointer
    }

    /// The expected value of a member or item beside this one.
    pub(super) fn sibling(&self, name: &str) -> Option<Raw<'p>> {
        let sibling = match self.0?.container {
            Tree::Text(container) => return container.get(name),
            Tree::Object(members) => members.get(name)?,
            Tree::Array(items) => items.get(name.parse::<usize>().ok()?)?,
            Tree::AnyOf(_) => return None,
        };
        if let Tree::Text(value) = sibling { Some(*value) } else { None }
    }
}

/// A JSON Pointer with wildcards.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Pattern {
    text: String,
    segments: Vec<Segment>,
}

#[derive(Debug, Clone, PartialEq)]
enum Segment {
    Name(String),
    /// `*`
    One,
    /// `**`
    Many,
}

impl Pattern {
    pub fn matches(&self, place: &Place<'_>) -> bool {
        matches(&self.segments, place)
    }

    /// The member of the output that all the places lie in, if they do.
    pub fn first_name(&self) -> Option<&str> {
        if let Segment::Name(name) = self.segments.first()? { Some(name) } else { None }
    }
}

fn matches(segments: &[Segment], place: &Place<'_>) -> bool {
    match (segments.split_last(), place.0) {
        (None, step) => step.is_none(),
        (Some((Segment::Many, before)), step) => {
            matches(before, place) || step.is_some_and(|step| matches(segments, step.above))
        }
        (Some(_), None) => false,
        (Some((Segment::One, before)), Some(step)) => matches(before, step.above),
        (Some((Segment::Name(name), before)), Some(step)) => {
            *name == step.token.text() && matches(before, step.above)
        }
    }
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if !text.is_empty() && !text.starts_with('/') {
            return Err(format!("`{text}` must be a pointer into the output; did you mean `/{text}`?"));
        }
        let parse = |segment: &str| match segment {
            "*" => Ok(Segment::One),
            "**" => Ok(Segment::Many),
            _ => match jsonptr::Token::from_encoded(segment.replace("~2", "*")) {
                Ok(token) => Ok(Segment::Name(token.decoded().into_owned())),
                Err(_) => Err(format!("`{text}` has a `~` that is not `~0`, `~1` or `~2`")),
            },
        };
        let segments: Vec<_> = text.split('/').skip(1).map(parse).collect::<Result<_, _>>()?;
        // Each one multiplies the work of matching by the depth of the output.
        if segments.iter().filter(|segment| **segment == Segment::Many).count() > 2 {
            return Err(format!("`{text}` holds `**` more than twice"));
        }
        Ok(Self { text, segments })
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.text
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}
