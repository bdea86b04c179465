//! `vecrun list`.

use std::process::ExitCode;

use clap::Args;
use serde_json::json;

use super::{
    Context, Failure,
    arguments::{Format, Selection},
    complain_of,
    complaints::in_file,
    exit_status, output,
};
use crate::cases::{Content, Extent, Hashing, unclaimed::Unclaimed};

#[derive(Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// Names alone, or an array of each case's name, file and operation
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

pub(super) fn run(arguments: &Arguments, context: &Context) -> Result<ExitCode, Failure> {
    let project = arguments.selection.project.open(context)?;
    let plan = arguments.selection.load(&project, Hashing::Skip)?;
    let cases = arguments.selection.cases(&plan)?;
    output::write(None, |out| match arguments.format {
        Format::Text => cases.iter().try_for_each(|case| writeln!(out, "{}", case.name())),
        Format::Json => {
            let cases = cases.iter().map(
                |case| json!({"name": case.name(), "file": case.file.label, "operation": case.operation()}),
            );
            serde::Serializer::collect_seq(&mut serde_json::Serializer::new(&mut *out), cases)?;
            writeln!(out)
        }
    })?;
    let (mut faults, mut is_whole) = (Vec::new(), true);
    for case in &cases {
        if let Content::Broken(fault, extent) = &case.slot.content {
            faults.extend((*extent != Extent::Unclaimed).then(|| in_file(*case, (**fault).clone())));
            is_whole = false;
        }
    }
    // One inside a case hides no case, so the list is whole all the same.
    faults.extend(Unclaimed::among(&cases).into_iter().map(|found| in_file(found.case, found.error)));
    complain_of(&faults);
    Ok(exit_status(is_whole))
}
