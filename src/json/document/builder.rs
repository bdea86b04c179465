//! Writes the JSON that files of other formats stand for, and notes where each value comes from.
#![cfg_attr(not(feature = "formats"), allow(dead_code, reason = "the formats use the rest"))]

use std::sync::RwLock;

use super::{
    Document,
    text::{Mark, Text},
};
use crate::{
    base::limits,
    json::{Raw, quote},
};

/// A [`Document`] being written. The caller sees to it that the result is one JSON value.
pub(crate) struct Builder {
    json: String,
    marks: Vec<Mark>,
    faults: Vec<(usize, String)>,
}

impl Builder {
    pub fn with_capacity(bytes: usize) -> Self {
        let start = Mark { at: 0, from: 0, original: 0, is_copy: false };
        Self { json: String::with_capacity(bytes), marks: vec![start], faults: Vec::new() }
    }

    pub fn json(&self) -> &str {
        &self.json
    }

    /// Whether there is more than a file may hold. A reader that can write much more than it reads stops here.
    pub fn is_full(&self) -> bool {
        self.json.len() > limits::FILE_BYTES
    }

    /// Starts an item or a member's name or value, which lies at `offset` of the first original.
    #[inline]
    pub fn at(&mut self, offset: usize) -> &mut Self {
        self.start(0, offset, false)
    }

    /// Like [`Builder::at`] for any original.
    pub fn within(&mut self, original: usize, offset: usize) -> &mut Self {
        self.start(original, offset, false)
    }

    /// Writes JSON text that lies, byte for byte, at `offset` of an original.
    pub fn copy(&mut self, original: usize, offset: usize, json: &str) -> &mut Self {
        self.start(original, offset, true).push(json)
    }

    #[inline]
    fn start(&mut self, original: usize, offset: usize, is_copy: bool) -> &mut Self {
        if !matches!(self.json.as_bytes().last(), None | Some(b'[' | b'{' | b':' | b'\n')) {
            self.json.push(',');
        }
        self.marks.push(Mark {
            at: self.json.len() as u32,
            from: offset as u32,
            original: original as u16,
            is_copy,
        });
        self
    }

    #[inline]
    pub fn push(&mut self, json: &str) -> &mut Self {
        self.json.push_str(json);
        self
    }

    #[inline]
    pub fn string(&mut self, text: &str) -> &mut Self {
        // With no early exit, this looks at many bytes at once.
        if text.bytes().fold(false, |found, byte| found | (byte < b' ') | (byte == b'"') | (byte == b'\\')) {
            return self.push(&quote(text));
        }
        self.push("\"").push(text).push("\"")
    }

    pub fn name(&mut self, name: &str) -> &mut Self {
        self.string(name).push(":")
    }

    /// Notes something wrong with the value that has just been started. It costs only the case that holds it.
    pub fn fault(&mut self, message: String) -> &mut Self {
        self.faults.push((self.marks[self.marks.len() - 1].at as usize, message));
        self
    }

    /// Takes back the JSON from `start` on.
    pub fn cut(&mut self, start: usize) -> String {
        self.marks.truncate(self.marks.partition_point(|mark| (mark.at as usize) < start).max(1));
        self.faults.iter_mut().rev().take_while(|(at, _)| *at > start).for_each(|(at, _)| *at = start);
        self.json.split_off(start)
    }

    /// The document, unless it is past the limit of a file.
    pub fn finish(self, originals: Vec<Text>) -> Result<Document, String> {
        if self.is_full() {
            return Err(format!(
                "as JSON, larger than the limit of {}",
                limits::mebibytes(limits::FILE_BYTES)
            ));
        }
        debug_assert!(Raw::parse(&self.json).is_ok(), "{}", self.json);
        let text = Text::mapped(self.json, originals, self.marks);
        Ok(Document { text, outline: Default::default(), faults: self.faults, indexes: RwLock::default() })
    }
}
