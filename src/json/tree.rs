//! A value put together from slices of a file.

use std::borrow::Cow;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Kind, Raw, quote};

/// A private copy that costs only as much as is changed: the rest stays text.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Tree<'a> {
    Text(#[serde(borrow)] Raw<'a>),
    Array(Vec<Tree<'a>>),
    Object(IndexMap<Cow<'a, str>, Tree<'a>>),
    /// In an expectation: any one of this array's items.
    AnyOf(Raw<'a>),
}

impl Default for Tree<'_> {
    fn default() -> Self {
        Self::Object(IndexMap::new())
    }
}

impl<'a> Tree<'a> {
    /// Splits the text of an array or object into its children, so that they can be changed.
    pub fn open(&mut self) -> &mut Self {
        if let Self::Text(text) = *self {
            let children = text.children();
            match text.kind() {
                Kind::Array => *self = Self::Array(children.map(|item| Self::Text(item.value)).collect()),
                Kind::Object => {
                    *self = Self::Object(
                        children.map(|member| (member.key.token(), Self::Text(member.value))).collect(),
                    );
                }
                _ => {}
            }
        }
        self
    }

    /// Whether this is still the [default](Tree::default): an object to which nothing has been written.
    pub fn is_vacant(&self) -> bool {
        matches!(self, Self::Object(members) if members.is_empty())
    }

    /// The member or item with this name or position.
    pub fn child(&mut self, token: &str) -> Option<&mut Self> {
        match self.open() {
            Self::Object(members) => members.get_mut(token),
            Self::Array(items) => items.get_mut(token.parse::<usize>().ok()?),
            _ => None,
        }
    }

    /// Like [`Tree::child`], but an absent member, or the item after the last, is made an empty object.
    pub fn child_or_new(&mut self, token: Cow<'a, str>) -> Option<&mut Self> {
        match self.open() {
            Self::Object(members) => Some(members.entry(token).or_default()),
            Self::Array(items) => {
                let position: usize = token.parse().ok()?;
                if position == items.len() {
                    items.push(Self::default());
                }
                items.get_mut(position)
            }
            _ => None,
        }
    }

    /// Every member or item.
    pub fn children(&mut self) -> Vec<&mut Self> {
        match self.open() {
            Self::Object(members) => members.values_mut().collect(),
            Self::Array(items) => items.iter_mut().collect(),
            _ => Vec::new(),
        }
    }

    /// Drops a member or item, and says whether there was one.
    pub fn remove(&mut self, token: &str) -> bool {
        match self.open() {
            Self::Object(members) => members.shift_remove(token).is_some(),
            Self::Array(items) => token
                .parse()
                .ok()
                .filter(|position| *position < items.len())
                .map(|at| items.remove(at))
                .is_some(),
            _ => false,
        }
    }

    /// The value as [compact](Raw::compact) text. Acceptable values are written `{"any_of": […]}`.
    pub fn compact(&self) -> String {
        if let Self::Text(text) = self {
            return text.compact();
        }
        let mut out = String::new();
        self.write(&mut out);
        out
    }

    fn write(&self, out: &mut String) {
        match self {
            Self::Text(text) => text.write_compact(out),
            Self::AnyOf(values) => {
                out.push_str("{\"any_of\":");
                values.write_compact(out);
                out.push('}');
            }
            Self::Array(items) => {
                out.push('[');
                for (position, item) in items.iter().enumerate() {
                    out.push_str(if position == 0 { "" } else { "," });
                    item.write(out);
                }
                out.push(']');
            }
            Self::Object(members) => {
                out.push('{');
                for (position, (name, value)) in members.iter().enumerate() {
                    out.push_str(if position == 0 { "" } else { "," });
                    out.push_str(&quote(name));
                    out.push(':');
                    value.write(out);
                }
                out.push('}');
            }
        }
    }
}
