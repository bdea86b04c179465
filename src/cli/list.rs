//! `vecrun list`.

use std::process::ExitCode;

use clap::Args;
use serde_json::json;

use super::{
    Failure,
    arguments::{Format, Selection},
    complain_of, exit_status, output,
};
use crate::plan::{Body, Hashing};

#[derive(Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// Names alone, or an array of each case's name, file and operation
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let project = arguments.selection.project.open()?;
    let plan = arguments.selection.load(&project, Hashing::Skip)?;
    let entries = arguments.selection.entries(&plan)?;
    output::write(None, |out| match arguments.format {
        Format::Text => entries.iter().try_for_each(|entry| writeln!(out, "{}", entry.name())),
        Format::Json => {
            let cases = entries
                .iter()
                .map(|entry| json!({"name": entry.name(), "file": entry.file.label, "operation": entry.operation()}));
            serde::Serializer::collect_seq(&mut serde_json::Serializer::new(&mut *out), cases)?;
            writeln!(out)
        }
    })?;
    let mut is_whole = true;
    for entry in entries {
        if let Body::Broken(fault) = &entry.case.body {
            complain_of(entry, fault);
            is_whole = false;
        }
    }
    Ok(exit_status(is_whole))
}
