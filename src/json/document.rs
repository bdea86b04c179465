//! The text of one JSON file, with quick ways to its values and their positions.
//!
//! A value is a slice of the text, and only this module turns a slice into a position. A file of another
//! format is written as JSON by a [`Builder`], with a source map that leads back to it.

mod builder;
mod text;

use std::{
    collections::{HashMap, hash_map::Entry},
    sync::{Arc, PoisonError, RwLock},
    thread,
};

pub(crate) use self::{builder::Builder, text::Text};
use super::{
    Child, Key, Kind, Problem, Raw, Tree,
    outline::Outline,
    syntax::{mix, mix_name},
};
use crate::base::{FileError, Location};

/// Arrays and objects longer than this are indexed, so that many look-ups do not each scan them.
const INDEXED_BYTES: usize = 2048;

/// Where a value lies in its document.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    start: u32,
    end: u32,
}

impl Span {
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A text that is valid JSON.
#[derive(Debug)]
pub(crate) struct Document {
    text: Text,
    outline: Outline,
    /// What was wrong with single values of the original, by offset.
    faults: Vec<(usize, String)>,
    indexes: RwLock<HashMap<IndexKey, Arc<Index>>>,
}

/// An array or object, and the member that labels its children if they are not found by name.
type IndexKey = (Span, Option<String>);

/// The children of one array or object.
#[derive(Debug, Default)]
struct Index {
    /// Each child's name, if it has one, and value.
    children: Vec<(Option<Span>, Span)>,
    /// For each name or label, its first position and any second one.
    positions: HashMap<String, (usize, Option<usize>)>,
}

impl Document {
    /// The document, or the first syntax error.
    pub fn parse(path: String, text: String) -> Result<Self, FileError> {
        Self::parse_beside(path, text, None::<fn(&str)>)
    }

    /// Like [`Document::parse`], while another thread does `work` on the text.
    pub fn parse_beside(
        path: String,
        text: String,
        work: Option<impl FnOnce(&str) + Send>,
    ) -> Result<Self, FileError> {
        let outline = thread::scope(|scope| {
            work.map(|work| scope.spawn(|| work(&text)));
            Outline::of(&text)
        });
        let text = Text::new(path, text);
        let outline = outline.map_or_else(|| Raw::parse(text.as_str()).map(|_| Outline::default()), Ok);
        match outline {
            Ok(outline) => Ok(Self { text, outline, faults: Vec::new(), indexes: RwLock::default() }),
            Err(error) => {
                let (offset, message) = Self::syntax_error(text.as_str(), &error);
                Err(FileError { location: Some(text.location_at(offset)), message })
            }
        }
    }

    /// The offset in `text` of an error from parsing it, and its cause.
    pub fn syntax_error(text: &str, error: &serde_json::Error) -> (usize, String) {
        let line_start: usize =
            text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let offset = text.floor_char_boundary(line_start + error.column().saturating_sub(1));
        let (before, after) = text.split_at(offset);
        let hint = match after.chars().next() {
            _ if text.trim().is_empty() => " (the file is empty)",
            Some('/' | '#') => " (JSON has no comments)",
            Some('}' | ']') if before.trim_end().ends_with(',') => " (remove the comma before it)",
            Some('\'' | '“' | '”' | '‘' | '’') => " (JSON strings need straight double quotes)",
            Some('\u{a0}') => " (this is a no-break space)",
            Some('\0') => " (this looks like UTF-16 without a byte order mark; save it as UTF-8)",
            _ => "",
        };
        (offset, format!("not valid JSON: {}{hint}", super::without_position(error)))
    }

    /// The text as the file has it, which for another format is not JSON.
    #[cfg(feature = "cli")]
    pub fn written(&self) -> &str {
        self.text.originals.first().unwrap_or(&self.text).as_str()
    }

    /// The text, to be an original of another document.
    pub fn into_text(self) -> Text {
        self.text
    }

    /// The values that could not be read as the layout says, in order: each one's offset and error.
    pub fn faults(&self) -> impl Iterator<Item = (usize, FileError)> {
        self.faults.iter().map(|(offset, message)| {
            (*offset, FileError { location: Some(self.text.location_at(*offset)), message: message.clone() })
        })
    }

    pub fn text(&self) -> &str {
        &self.text.content
    }

    pub fn root(&self) -> Raw<'_> {
        Raw::trusted(self.text().trim_ascii())
    }

    pub fn value(&self, span: Span) -> Raw<'_> {
        Raw::trusted(&self.text()[span.range()])
    }

    /// Where a value lies, unless it is from another text.
    fn find(&self, value: Raw<'_>) -> Option<Span> {
        let start = value.text().as_ptr().addr().checked_sub(self.text().as_ptr().addr())?;
        let end = Some(start + value.text().len()).filter(|end| *end <= self.text().len())?;
        Some(Span { start: start.try_into().ok()?, end: end.try_into().ok()? })
    }

    /// Where one of this document's own values lies.
    pub fn span(&self, value: Raw<'_>) -> Span {
        self.find(value).expect("the value is a slice of this document")
    }

    pub fn location(&self, value: Raw<'_>) -> Option<Location> {
        self.find(value).map(|span| self.text.location_at(span.range().start))
    }

    /// A problem with its position, if its value is one of this document's.
    pub fn error(&self, problem: &Problem<'_>) -> FileError {
        FileError { location: problem.at.and_then(|at| self.location(at)), message: problem.message.clone() }
    }

    /// Whether two values are at one place, and not merely alike.
    pub fn is_same(&self, left: Raw<'_>, right: Raw<'_>) -> bool {
        self.find(left).is_some_and(|span| Some(span) == self.find(right))
    }

    /// Whether `inner` is, or is a part of, `outer`.
    pub fn is_inside(&self, inner: Raw<'_>, outer: Raw<'_>) -> bool {
        self.find(inner)
            .zip(self.find(outer))
            .is_some_and(|(inner, outer)| outer.start <= inner.start && inner.end <= outer.end)
    }

    /// [`Raw::check`], unless the value was checked with the whole text.
    pub fn check<'a>(&self, value: Raw<'a>) -> Result<(), Problem<'a>> {
        if self.outline.is_sound && self.find(value).is_some() { Ok(()) } else { value.check() }
    }

    /// Like [`Raw::shape`], for a value that is made of this document's.
    pub fn shape(&self, value: &Tree<'_>) -> u64 {
        match value {
            Tree::Text(text) | Tree::AnyOf(text) => {
                let known = self.find(*text).and_then(|span| self.outline.at(span.range().start));
                known.map_or_else(|| text.shape(), |known| mix(0, known.shape))
            }
            Tree::Array(items) => items.iter().fold(1, |shape, item| mix(mix(shape, 0), self.shape(item))),
            Tree::Object(members) => members
                .iter()
                .fold(2, |shape, (name, member)| mix(mix_name(shape, name.as_bytes()), self.shape(member))),
        }
    }

    /// The children of a value. A large one is scanned only once.
    pub fn children<'a>(&'a self, parent: Raw<'a>) -> Vec<Child<'a>> {
        match self.index(parent, None) {
            Some(index) => (0..index.children.len()).map(|position| self.indexed(&index, position)).collect(),
            None => self.scan(parent).collect(),
        }
    }

    /// Like [`Document::children`] for a single visit, at which an array's millions of items are not kept.
    pub fn each_child<'a>(&'a self, parent: Raw<'a>) -> Box<dyn Iterator<Item = Child<'a>> + 'a> {
        match parent.kind() {
            Kind::Array => Box::new(self.scan(parent)),
            _ => Box::new(self.children(parent).into_iter()),
        }
    }

    /// The children of a value, without going through those whose ends are known.
    pub fn scan<'a>(&'a self, parent: Raw<'a>) -> impl Iterator<Item = Child<'a>> {
        let base = self.find(parent).map(|span| span.range().start);
        parent.split(move |start| Some(self.outline.at(base? + start)?.end as usize - base?))
    }

    /// The member or item with this name or position. A name that is there twice is a problem.
    pub fn child<'a>(&'a self, parent: Raw<'a>, token: &str) -> Result<Option<Raw<'a>>, Problem<'a>> {
        let index = self.index(parent, None);
        let (first, second) = match (&index, parent.kind()) {
            (Some(index), Kind::Array) => {
                let position = token.parse::<jsonptr::index::Index>().ok();
                let position = position.and_then(|position| position.for_len(index.children.len()).ok());
                (position.map(|position| self.indexed(index, position)), None)
            }
            (Some(index), _) => self.first_two(index, token),
            (None, _) => first_two(self.scan(parent).filter(|child| child.key.is(token))),
        };
        second
            .map_or(Ok(first.map(|child| child.value)), |second| Err(Problem::duplicate_key(second.start())))
    }

    /// The child of `parent` whose member `by` is `label`. A label that is there twice is a problem.
    pub fn labelled<'a>(
        &'a self,
        parent: Raw<'a>,
        by: &str,
        label: &str,
    ) -> Result<Option<Raw<'a>>, Problem<'a>> {
        let (first, second) = match self.index(parent, Some(by)) {
            Some(index) => self.first_two(&index, label),
            None => first_two(
                parent.children().filter(|child| child.value.get(by).is_some_and(|l| l.label() == label)),
            ),
        };
        second.map_or(Ok(first.map(|child| child.value)), |second| {
            Err(Problem::new(second.value, format!("`{by}` is `{label}` here and in an earlier entry")))
        })
    }

    /// The name of `member` in the object `parent`.
    pub fn name_of<'a>(&'a self, member: Raw<'a>, parent: Raw<'a>) -> Option<Raw<'a>> {
        let span = self.span(member);
        let child = match self.index(parent, None) {
            Some(index) => {
                self.indexed(&index, index.children.partition_point(|(_, value)| value.start < span.start))
            }
            None => parent.children().find(|child| self.span(child.value) == span)?,
        };
        matches!(child.key, Key::Name(_)).then(|| child.start())
    }

    fn first_two(&self, index: &Index, name: &str) -> (Option<Child<'_>>, Option<Child<'_>>) {
        let positions =
            index.positions.get(name).into_iter().flat_map(|(first, second)| [Some(*first), *second]);
        first_two(positions.flatten().map(|position| self.indexed(index, position)))
    }

    fn indexed(&self, index: &Index, position: usize) -> Child<'_> {
        let (name, value) = index.children[position];
        Child {
            key: name.map_or(Key::Position(position), |name| Key::Name(self.value(name))),
            value: self.value(value),
        }
    }

    /// The index of a large value: by member name, or by the member `by` of each child.
    fn index(&self, parent: Raw<'_>, by: Option<&str>) -> Option<Arc<Index>> {
        let key =
            (self.find(parent).filter(|span| span.range().len() > INDEXED_BYTES)?, by.map(String::from));
        if let Some(index) = self.indexes.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return Some(Arc::clone(index));
        }
        let mut index = Index::default();
        for (position, child) in self.scan(parent).enumerate() {
            let name = matches!(child.key, Key::Name(_)).then(|| child.start());
            index.children.push((name.map(|name| self.span(name)), self.span(child.value)));
            let Some(label) = by.map_or(name, |by| child.value.get(by)) else { continue };
            match index.positions.entry(label.label().into_owned()) {
                Entry::Vacant(entry) => drop(entry.insert((position, None))),
                Entry::Occupied(mut entry) => drop(entry.get_mut().1.get_or_insert(position)),
            }
        }
        let mut indexes = self.indexes.write().unwrap_or_else(PoisonError::into_inner);
        Some(Arc::clone(indexes.entry(key).or_insert(Arc::new(index))))
    }
}

fn first_two<T>(mut items: impl Iterator<Item = T>) -> (Option<T>, Option<T>) {
    (items.next(), items.next())
}
