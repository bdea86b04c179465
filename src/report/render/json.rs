//! The JSON report, with one file or case a line so that `grep` and `diff` work on it.

use std::io::{self, Write};

use serde::Serialize;

use super::Renderer;
use crate::report::{CaseResult, Report};

/// Writes each case as it comes, which is why the summary is last.
#[derive(Default)]
pub(crate) struct Json {
    has_cases: bool,
}

impl Renderer for Json {
    fn begin(&mut self, report: &Report, out: &mut dyn Write) -> io::Result<()> {
        let Report { format, vecrun, implementations, shard, files, .. } = report;
        write_after("{\n  \"format\": ", format, out)?;
        write_after(",\n  \"vecrun\": ", vecrun, out)?;
        write_after(",\n  \"implementations\": ", implementations, out)?;
        if let Some(shard) = shard {
            write_after(",\n  \"shard\": ", shard, out)?;
        }
        write!(out, ",\n  \"files\": [")?;
        for (position, file) in files.iter().enumerate() {
            write_after(before_item(position > 0), file, out)?;
        }
        write!(out, "\n  ],\n  \"cases\": [")
    }

    fn case(&mut self, result: &CaseResult, out: &mut dyn Write) -> io::Result<()> {
        write_after(before_item(std::mem::replace(&mut self.has_cases, true)), result, out)
    }

    fn end(&mut self, report: &Report, out: &mut dyn Write) -> io::Result<()> {
        write_after("\n  ],\n  \"summary\": ", &report.summary, out)?;
        writeln!(out, "\n}}")
    }
}

pub(super) fn before_item(follows_another: bool) -> &'static str {
    if follows_another { ",\n    " } else { "\n    " }
}

pub(super) fn write_after(prefix: &str, value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    out.write_all(prefix.as_bytes())?;
    // One call of `out` costs less than one for each token.
    out.write_all(&serde_json::to_vec(value)?)
}
