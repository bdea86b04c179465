//! Blocks of `key = value` under `[headers]`, as in NIST's response files.

use std::mem;

use super::{Syntax, offset_in, scalar};
use crate::{
    json::Builder,
    source::{Reading, reading::Type},
};

/// The key of a header that is only a title, such as `[ENCRYPT]`. Further titles are numbered from 2.
const TITLE: &str = "title";
/// Headers are written again for each group, so their number must not grow with the file.
const MOST_HEADERS: usize = 256;

/// One line. All of it is slices of the file.
#[derive(Clone, Copy)]
struct Entry<'t> {
    key: &'t str,
    /// None for a word by itself, such as `FAIL`.
    value: Option<&'t str>,
}

struct Writer<'a> {
    text: &'a str,
    reading: &'a Reading,
    out: &'a mut Builder,
    headers: Vec<Entry<'a>>,
    block: Vec<Entry<'a>>,
    /// Whether the headers have been written, and their `cases` are open.
    is_in_group: bool,
}

pub(super) fn write(text: &str, reading: &Reading, out: &mut Builder) -> Result<(), Syntax> {
    let (delimiter, comment) = (reading.delimiter.unwrap_or('='), reading.comment.unwrap_or('#'));
    let entry = |line| match str::split_once(line, delimiter) {
        Some((key, value)) => Entry { key: key.trim_ascii_end(), value: Some(value.trim_ascii_start()) },
        None => Entry { key: line, value: None },
    };
    if !text.contains('\n') && text.trim_end().contains('\r') {
        return Err((0, "the lines end in CR alone; save the file with LF or CRLF".to_owned()));
    }
    out.push("[");
    let mut writer =
        Writer { text, reading, out, headers: Vec::new(), block: Vec::new(), is_in_group: false };
    for line in text.split('\n').map(str::trim_ascii).filter(|line| !line.starts_with(comment)) {
        if line.is_empty() {
            writer.end_block();
        } else if let Some(header) = line.strip_prefix('[') {
            let unclosed = || (offset_in(text, line), "this header does not end in `]`".to_owned());
            writer.add_header(entry(header.strip_suffix(']').ok_or_else(unclosed)?.trim_ascii()));
        } else {
            writer.block.push(entry(line));
        }
        if writer.headers.len() > MOST_HEADERS {
            return Err((offset_in(text, line), format!("more than {MOST_HEADERS} headers in a row")));
        }
        if writer.out.is_full() {
            break;
        }
    }
    writer.end_block();
    writer.end_group();
    out.push("]");
    Ok(())
}

impl<'a> Writer<'a> {
    fn add_header(&mut self, header: Entry<'a>) {
        self.end_block();
        if self.end_group() {
            self.headers.clear();
        }
        self.set_header(header);
    }

    fn set_header(&mut self, header: Entry<'a>) {
        self.headers.retain(|earlier| earlier.key != header.key);
        self.headers.push(header);
    }

    /// Whether there was a group to end.
    fn end_group(&mut self) -> bool {
        self.out.push(if self.is_in_group { "]}" } else { "" });
        mem::take(&mut self.is_in_group)
    }

    fn end_block(&mut self) {
        let mut block = mem::take(&mut self.block);
        let Some(first) = block.first() else { return };
        if block.iter().all(|entry| has(&self.reading.shared, entry.key)) {
            self.end_group();
            return block.into_iter().for_each(|entry| self.set_header(entry));
        }
        let start = offset_in(self.text, first.key);
        if !mem::replace(&mut self.is_in_group, true) {
            self.start_group(start);
        }
        self.out.at(start).push("{");
        for entry in block.iter().filter(|entry| !has(&self.reading.repeated, entry.key)) {
            self.write_member(*entry);
        }
        for key in &self.reading.repeated {
            let mut entries = block.iter().filter(|entry| entry.key == key).peekable();
            let Some(first) = entries.peek() else { continue };
            self.out.at(offset_in(self.text, first.key)).name(key).push("[");
            entries.for_each(|entry| self.write_value(*entry));
            self.out.push("]");
        }
        self.out.push("}");
        block.clear();
        self.block = block;
    }

    fn start_group(&mut self, first_case: usize) {
        let start = self.headers.first().map_or(first_case, |header| offset_in(self.text, header.key));
        self.out.at(start).push("{\"headers\":{");
        let mut titles = 0;
        for header in self.headers.clone() {
            if header.value.is_some() {
                self.write_member(header);
                continue;
            }
            titles += 1;
            let name = if titles == 1 { TITLE.to_owned() } else { format!("{TITLE}{titles}") };
            self.out.at(offset_in(self.text, header.key)).name(&name).string(header.key);
        }
        self.out.push("}").at(first_case).push("\"cases\":[");
    }

    fn write_member(&mut self, entry: Entry<'a>) {
        if !(entry.value == Some("") && has(&self.reading.optional, entry.key)) {
            self.out.at(offset_in(self.text, entry.key)).name(entry.key);
            self.write_value(entry);
        }
    }

    fn write_value(&mut self, Entry { key, value }: Entry<'a>) {
        self.out.at(offset_in(self.text, value.unwrap_or(key)));
        match value {
            Some(value) => {
                scalar::write(value, self.reading.types.get(key).copied().unwrap_or(Type::Text), self.out)
            }
            None => _ = self.out.push("true"),
        }
    }
}

fn has(keys: &[String], key: &str) -> bool {
    keys.iter().any(|listed| listed == key)
}
