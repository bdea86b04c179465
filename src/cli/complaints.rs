//! Errors on standard error.

use std::io::Write;

use indexmap::IndexMap;

use crate::{
    authoring::CaseError,
    base::{FileError, text::printable},
    cases::Case,
    report::{Quoter, render::BAD},
};

/// Different faults that are shown. `vecrun lint` lists all.
const MOST_FAULTS: usize = 50;

pub(super) fn complain(message: &str) {
    let lines: Vec<_> = message.lines().map(printable).collect();
    writeln!(anstream::stderr(), "{BAD}error{BAD:#}: {}", lines.join("\n")).ok();
}

/// A fault in a file. Its message may quote the file, whose line breaks must not start lines of ours.
pub(super) fn in_file(case: Case<'_>, fault: FileError) -> CaseError {
    CaseError::new(case, FileError { message: printable(&fault.message).into_owned(), ..fault })
}

/// Writes each different fault once, with its line. A layout that is wrong for one case is wrong for thousands.
pub(super) fn complain_of(faults: &[CaseError]) {
    let mut by_message = IndexMap::new();
    for fault in faults {
        by_message.entry((&fault.location.path, &fault.message)).or_insert((fault, 0)).1 += 1;
    }
    let mut quoter = Quoter::default();
    for (fault, count) in by_message.values().take(MOST_FAULTS) {
        let count = if *count > 1 { format!(" (in {count} cases)") } else { String::new() };
        complain(&format!("{fault}{count}\n{}", quoter.lines(&fault.location)));
    }
    if let Some(more @ 1..) = by_message.len().checked_sub(MOST_FAULTS) {
        complain(&format!("and {more} more"));
    }
}
