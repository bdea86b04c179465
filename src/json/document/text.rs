//! From an offset in a text to a line and column, in the file that the user wrote.

use std::sync::OnceLock;

use crate::base::Location;

/// The distance between remembered positions. Lines would not do: a file may be one line.
const CHECKPOINT_BYTES: usize = 1024;

/// A file's text, or JSON that stands for the texts of other files.
#[derive(Debug)]
pub(crate) struct Text {
    /// The file, as messages show it.
    path: String,
    pub(super) content: String,
    checkpoints: OnceLock<Vec<(usize, usize)>>,
    /// The source map: what the content was made from, and marks in the order of the content.
    pub(super) originals: Vec<Text>,
    marks: Vec<Mark>,
}

/// Says where the content from `at` up to the next mark comes from.
#[derive(Debug, Clone, Copy)]
pub(super) struct Mark {
    pub at: u32,
    pub from: u32,
    pub original: u16,
    /// Whether it is the original byte for byte. If not, all of it lies at `from`.
    pub is_copy: bool,
}

impl Text {
    pub fn new(path: String, content: String) -> Self {
        Self { path, ..Self::mapped(content, Vec::new(), Vec::new()) }
    }

    pub(super) fn mapped(content: String, originals: Vec<Self>, marks: Vec<Mark>) -> Self {
        Self { path: String::new(), content, checkpoints: OnceLock::new(), originals, marks }
    }

    pub fn as_str(&self) -> &str {
        &self.content
    }

    pub fn location_at(&self, offset: usize) -> Location {
        let marked = self.marks.partition_point(|mark| mark.at as usize <= offset);
        if let Some(mark) = self.marks[..marked].last() {
            let further = if mark.is_copy { offset - mark.at as usize } else { 0 };
            return self.originals[usize::from(mark.original)].location_at(mark.from as usize + further);
        }
        let checkpoints = self.checkpoints.get_or_init(|| {
            let mut checkpoints = vec![(1, 1)];
            for chunk in self.content.as_bytes().chunks(CHECKPOINT_BYTES) {
                checkpoints.push(advance(checkpoints[checkpoints.len() - 1], chunk));
            }
            checkpoints
        });
        let offset = offset.min(self.content.len());
        let nearest = offset / CHECKPOINT_BYTES;
        let rest = &self.content.as_bytes()[nearest * CHECKPOINT_BYTES..offset];
        let (line, column) = advance(checkpoints[nearest], rest);
        Location { path: self.path.clone(), line, column }
    }
}

/// The line and column after `bytes`, which may begin and end within a character.
fn advance((line, column): (usize, usize), bytes: &[u8]) -> (usize, usize) {
    match memchr::memrchr(b'\n', bytes) {
        Some(last) => (line + bytecount::count(bytes, b'\n'), 1 + bytecount::num_chars(&bytes[last + 1..])),
        None => (line, column + bytecount::num_chars(bytes)),
    }
}
