//! `vecrun diff`.

use std::{path::PathBuf, process::ExitCode};

use clap::{Args, ValueEnum};

use super::{Failure, exit_status, output, publish};
use crate::report::{diff, render::changes};

#[derive(Args)]
pub(super) struct Arguments {
    /// The earlier report, from `vecrun run --format json`
    #[arg(value_name = "OLD.json")]
    old: PathBuf,
    /// The later report
    #[arg(value_name = "NEW.json")]
    new: PathBuf,
    /// The output's format [default: by the extension of --output, or else text]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write the changes to this file; the text still goes to standard output
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    overwrite: output::Overwrite,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// For a terminal
    Text,
    /// For a pull request or a CI job summary (.md)
    Markdown,
    /// Every change, for scripts (.json)
    Json,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let Arguments { old, new, format, output: file, overwrite } = arguments;
    if let Some(file) = file {
        overwrite.check(file, &[old.clone(), new.clone()], Some(&publish::REPORT))?;
    }
    let write = match (format, file.as_deref().and_then(publish::Format::of_file)) {
        (Some(Format::Json), _) | (None, Some(publish::Format::Json)) => changes::json,
        (Some(Format::Markdown), _) | (None, Some(publish::Format::Markdown)) => changes::markdown,
        (Some(Format::Text), _) | (None, _) => changes::text,
    };
    diff::read([old, new], |old, new| {
        let diff = diff::compare(old, new)?;
        output::write(file.as_deref(), |out| write(&diff, out))?;
        if file.is_some() {
            output::write(None, |out| changes::text(&diff, out))?;
        }
        Ok(exit_status(!diff.has_regressions()))
    })?
}
