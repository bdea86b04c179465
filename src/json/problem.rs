//! What is wrong with one value.

use super::Raw;
use crate::base::text::excerpt;

/// An error at a value. [`Document::error`](super::Document::error) gives it a file, line and column.
#[derive(Debug, Clone)]
pub(crate) struct Problem<'a> {
    /// None if it is about the case as a whole.
    pub at: Option<Raw<'a>>,
    pub message: String,
    /// Whether it is a value that the layout does not account for.
    pub is_unclaimed: bool,
}

impl<'a> Problem<'a> {
    pub fn new(at: impl Into<Option<Raw<'a>>>, message: impl Into<String>) -> Self {
        Self { at: at.into(), message: message.into(), is_unclaimed: false }
    }

    pub fn duplicate_key(name: Raw<'a>) -> Self {
        Self::new(name, format!("duplicate key `{}`; keep one of the two", excerpt(&name.label())))
    }
}
