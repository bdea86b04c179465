//! The line of a file at which an error points.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CaseResult, mark};
use crate::base::{Location, files::read_text};

/// What is quoted on each side of the place: a file may be one line.
const CONTEXT_CHARS: usize = 50;
const CHECKPOINT_CHARS: usize = 1024;

/// The text around a place in a file.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Quote {
    /// The end of what stands before the place on its line.
    pub before: String,
    /// The line from the place on, or the start of that.
    pub after: String,
}

impl Quote {
    /// The line, and a caret below the place.
    pub(crate) fn lines(&self) -> [String; 2] {
        let [before, after] = [&self.before, &self.after].map(|text| mark::visible(&text.replace('\t', " ")));
        [format!("| {before}{after}"), format!("| {}^", " ".repeat(mark::width(&before)))]
    }
}

/// Quotes from files of any format by reading them again. It keeps the latest, as errors come file by file.
#[derive(Default)]
pub(crate) struct Quoter {
    path: String,
    text: String,
    /// The line and column at some offsets, so that many errors do not each scan the text.
    checkpoints: Vec<((usize, usize), usize)>,
}

impl Quoter {
    /// Fills in the quote of a result that has an empty one.
    pub fn complete(&mut self, mut result: CaseResult) -> CaseResult {
        result.quote = result.quote.and_then(|_| self.quote(result.location.as_ref()?));
        result
    }

    /// The quote for a place as indented lines, or nothing.
    #[cfg(feature = "cli")]
    pub fn lines(&mut self, location: &Location) -> String {
        self.quote(location).iter().flat_map(Quote::lines).map(|line| format!("    {line}\n")).collect()
    }

    fn quote(&mut self, location: &Location) -> Option<Quote> {
        if self.path != location.path {
            self.read(&location.path);
        }
        let wanted = (location.line, location.column);
        let nearest = self.checkpoints.partition_point(|(place, _)| *place <= wanted).checked_sub(1)?;
        let (place, start) = self.checkpoints[nearest];
        let (_, offset) = places(&self.text, place, start).find(|(place, _)| *place >= wanted)?;
        let (before, after) = self.text.split_at(offset);
        let before: String = near(before.chars().rev()).chars().rev().collect();
        let quote = Quote { before: before.trim_start().to_owned(), after: near(after.chars()) };
        Some(quote).filter(|quote| !(quote.before.is_empty() && quote.after.is_empty()))
    }

    fn read(&mut self, path: &str) {
        *self = Self { path: path.to_owned(), ..Self::default() };
        // A pipe cannot be read twice.
        if std::path::Path::new(path).is_file() {
            self.text = read_text(path.as_ref()).unwrap_or_default();
            self.checkpoints = places(&self.text, (1, 1), 0).step_by(CHECKPOINT_CHARS).collect();
        }
    }
}

/// The line, column and offset of each character from `start` on, and of the text's end.
fn places(text: &str, first: (usize, usize), start: usize) -> impl Iterator<Item = ((usize, usize), usize)> {
    let characters = text[start..].char_indices().chain([(text.len() - start, '\n')]);
    characters.scan(first, move |next, (at, character)| {
        let after = if character == '\n' { (next.0 + 1, 1) } else { (next.0, next.1 + 1) };
        Some((std::mem::replace(next, after), start + at))
    })
}

/// The first characters up to a line's end, and `…` if there are more.
fn near(characters: impl Iterator<Item = char>) -> String {
    let mut line = characters.take_while(|character| !matches!(character, '\n' | '\r'));
    let shown: String = line.by_ref().take(CONTEXT_CHARS).collect();
    shown + line.next().map_or("", |_| "…")
}
