//! The files of a run, each read and indexed.

use std::path::PathBuf;

use sha2::{Digest, Sha256};

use super::{Case, Content, Extent, Layouts, Slot, find, layout::Layout, names};
use crate::{
    base::{FileError, files, parallel},
    json::Document,
    source::{Contents, Origin, Source},
};

/// A file is worth a second thread from this size on.
const THREAD_BYTES: usize = 1 << 20;

/// Whether to take each file's SHA-256, which only reports need.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Hashing {
    Skip,
    Record,
}

/// Files, sorted by label, with their cases.
#[derive(Default)]
pub(crate) struct Plan<'p> {
    pub files: Vec<VectorFile<'p>>,
}

pub(crate) struct VectorFile<'p> {
    /// The file's part in case names.
    pub label: String,
    pub path: PathBuf,
    /// The hash of the file, and of each that belongs to it.
    pub hashes: Vec<FileHash>,
    #[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only authoring needs it"))]
    pub layout: Option<&'p Layout>,
    /// Absent if the file could not be read as JSON.
    pub document: Option<Document>,
    pub slots: Vec<Slot<'p>>,
}

pub(crate) struct FileHash {
    pub label: String,
    pub sha256: String,
    /// What it would be with LF in place of each CRLF, if the file has any.
    pub lf_sha256: Option<String>,
}

impl<'p> Plan<'p> {
    /// One file for each source, in their order.
    pub fn load(layouts: &'p Layouts, sources: &[Source], hashing: Hashing) -> Self {
        let mut files = Vec::with_capacity(sources.len());
        parallel::each_in_order(
            sources,
            |source| VectorFile::read(layouts, source, hashing),
            |file| files.push(file),
        );
        Self { files }
    }

    /// Every case, in order.
    pub fn cases(&self) -> impl Iterator<Item = Case<'_>> + Clone {
        self.files.iter().flat_map(VectorFile::cases)
    }
}

impl<'p> VectorFile<'p> {
    fn read(layouts: &'p Layouts, source: &Source, hashing: Hashing) -> Self {
        match source.read() {
            Ok(contents) => Self::from_contents(layouts, source, contents, hashing),
            Err(message) => Self::empty(source.file.label.clone(), source.file.path.clone())
                .broken(FileError::new(message)),
        }
    }

    /// A single file that is already in memory.
    #[cfg(any(feature = "cli", test, fuzzing))]
    pub fn from_bytes(
        layouts: &'p Layouts,
        label: String,
        path: PathBuf,
        bytes: Vec<u8>,
        hashing: Hashing,
    ) -> Self {
        Self::from_contents(layouts, &Source::new(label, path, Origin::Disk), vec![Some(bytes)], hashing)
    }

    /// A source whose files are already in memory.
    pub fn from_contents(
        layouts: &'p Layouts,
        source: &Source,
        mut contents: Contents,
        hashing: Hashing,
    ) -> Self {
        let is_json = !matches!(source.origin, Origin::List) && layouts.is_json(source);
        // Hashing takes as long as parsing. Only UTF-8 with no mark has a text that is its very bytes.
        let is_plain =
            |bytes: &[u8]| bytes.len() > THREAD_BYTES && bytes[0].is_ascii() && str::from_utf8(bytes).is_ok();
        let hashes_beside =
            hashing == Hashing::Record && is_json && contents[0].as_deref().is_some_and(is_plain);
        let hashed = source.files().zip(&contents).filter(|_| hashing == Hashing::Record && !hashes_beside);
        let hashes = hashed.filter_map(|(file, bytes)| Some(FileHash::of(&file.label, bytes.as_ref()?)));
        let mut file = Self {
            hashes: hashes.collect(),
            ..Self::empty(source.file.label.clone(), source.file.path.clone())
        };
        if let Origin::List = source.origin {
            let missing = source.missing_from_list(contents.swap_remove(0).unwrap_or_default());
            let slot = |(name, error): (String, _)| {
                Slot::new(
                    names::join(&file.label, std::iter::once(name.as_str())),
                    Content::broken(error, Extent::Section),
                )
            };
            file.slots = missing.into_iter().map(slot).collect();
            return file;
        }
        let found = if is_json {
            let hash = |text: &str| file.hashes.push(FileHash::of(&file.label, text.as_bytes()));
            read_json(
                layouts,
                source,
                contents.swap_remove(0).unwrap_or_default(),
                hashes_beside.then_some(hash),
            )
        } else {
            layouts.read(source, &contents).map(|(layout, document)| {
                let slots = find::find(&file.label, &document, layout).map(|slots| (layout, slots));
                (document, slots)
            })
        };
        match found {
            Ok((document, Ok((layout, mut slots)))) => match break_faulty(&mut slots, &document) {
                Ok(()) => Self { slots, layout: Some(layout), document: Some(document), ..file },
                Err(error) => file.broken(error),
            },
            Ok((document, Err(message))) => {
                file.broken(FileError { location: document.location(document.root()), message })
            }
            Err(error) => file.broken(error),
        }
    }

    /// The file's text, if its JSON were changed to `json`. Only some formats can be written.
    #[cfg(feature = "cli")]
    pub fn text_for(&self, json: String) -> Result<String, &'static str> {
        use crate::source::{Format, format::lines};

        let reading = self.layout.map(|layout| &layout.reading).filter(|reading| reading.parts.is_empty());
        match (reading.map(|reading| reading.format_of(&self.path)), &self.document) {
            (Some(Format::Json), _) => Ok(json),
            (Some(Format::Jsonl), Some(document)) => Ok(lines::rewrite(document.written(), &json)),
            (Some(_), _) => Err("`fill` writes only JSON and JSON Lines, so it cannot change this file"),
            (None, _) => Err("`fill` writes only JSON and JSON Lines, and no case that spans files"),
        }
    }

    /// A file with no cases yet.
    pub fn empty(label: String, path: PathBuf) -> Self {
        Self { label, path, hashes: Vec::new(), layout: None, document: None, slots: Vec::new() }
    }

    pub fn cases(&self) -> impl Iterator<Item = Case<'_>> + Clone {
        self.slots.iter().map(|slot| Case { file: self, slot })
    }

    fn broken(mut self, error: FileError) -> Self {
        self.slots.push(Slot::new(self.label.clone(), Content::broken(error, Extent::File)));
        self
    }
}

impl FileHash {
    fn of(label: &str, bytes: &[u8]) -> Self {
        Self {
            label: label.to_owned(),
            sha256: hex::encode(Sha256::digest(bytes)),
            lf_sha256: lf_sha256(bytes),
        }
    }
}

/// The SHA-256 of a text with LF in place of each CRLF, if it has any.
fn lf_sha256(text: &[u8]) -> Option<String> {
    let mut returns = memchr::memmem::find_iter(text, b"\r\n").peekable();
    // Git leaves the line ends of other files alone.
    returns.peek().filter(|_| str::from_utf8(text).is_ok())?;
    let (mut hash, mut start) = (Sha256::new(), 0);
    for at in returns {
        hash.update(&text[start..at]);
        start = at + 1;
    }
    Some(hex::encode(hash.chain_update(&text[start..]).finalize()))
}

/// A document's layout and cases, or why it has none.
type Found<'p> = Result<(&'p Layout, Vec<Slot<'p>>), String>;

/// A JSON file and its cases. Unlike other formats, it is read in one way only, and so is never copied.
fn read_json<'p>(
    layouts: &'p Layouts,
    source: &Source,
    bytes: Vec<u8>,
    beside: Option<impl FnOnce(&str) + Send>,
) -> Result<(Document, Found<'p>), FileError> {
    let text = files::decode(bytes).map_err(|error| FileError::new(error.to_string()))?;
    let document = Document::parse_beside(source.file.path.display().to_string(), text, beside)?;
    let find_cases = |layout| Ok((layout, find::find(&source.file.label, &document, layout)?));
    let found = layouts.of_json(source, &document).and_then(find_cases);
    Ok((document, found))
}

/// Breaks each case that holds a value which could not be read. One outside the cases breaks the file.
fn break_faulty(slots: &mut [Slot<'_>], document: &Document) -> Result<(), FileError> {
    let faults: Vec<_> = document.faults().collect();
    let mut is_in_a_case = vec![false; faults.len()];
    for slot in slots.iter_mut().take_while(|_| !faults.is_empty()) {
        let Content::InFile(place) = &slot.content else { continue };
        let range = place.span.range();
        let [first, end] =
            [range.start, range.end].map(|offset| faults.partition_point(|(at, _)| *at < offset));
        if first < end {
            is_in_a_case[first..end].fill(true);
            slot.content = Content::broken(faults[first].1.clone(), Extent::Case);
        }
    }
    faults
        .into_iter()
        .zip(is_in_a_case)
        .find(|(_, is_in)| !is_in)
        .map_or(Ok(()), |((_, error), _)| Err(error))
}
