//! `vecrun schema`.

use std::process::ExitCode;

use clap::Args;
use schemars::{JsonSchema, schema_for};
use serde_json::json;

use super::{Failure, output};
use crate::{
    Operation, config::Config, errata::ErrataFile, known_failures, problem::did_you_mean, report::Report,
    suites,
};

#[derive(Args)]
pub(super) struct Arguments {
    /// A file format, or an operation for its input and output [default: list the names]
    name: Option<String>,
}

/// A schema's name, what it describes, and its text.
type Format = (&'static str, &'static str, fn() -> String);

const FORMATS: &[Format] = &[
    ("runner", "runner.toml, with the layout language", of_type::<Config>),
    ("nps", "vector files of the NPS layout", || include_str!("../../schemas/nps.schema.json").into()),
    ("meshline", "vector files of the Meshline layout", || {
        include_str!("../../schemas/meshline.schema.json").into()
    }),
    ("adapter", "the lines of the adapter protocol", || {
        include_str!("../../schemas/adapter.schema.json").into()
    }),
    ("report", "the JSON report", of_type::<Report>),
    ("known-failures", "files of known failures", of_type::<known_failures::File>),
    ("errata", "errata files", of_type::<ErrataFile>),
    ("scenario", "files of live scenarios", || include_str!("../../schemas/scenario.schema.json").into()),
    ("manifest", "the NPS-Node-L2 manifest", || include_str!("../../schemas/manifest.schema.json").into()),
];

fn of_type<T: JsonSchema>() -> String {
    format!("{:#}\n", schema_for!(T).as_value())
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let operations: Vec<_> = suites::BUILT_IN.iter().flat_map(|suite| (suite.operations)()).collect();
    let text = match &arguments.name {
        Some(name) => schema(name, &operations)?,
        None => {
            let formats = FORMATS.iter().map(|(name, purpose, _)| format!("{name:<16}{purpose}\n"));
            let operations = operations.iter().map(|operation| format!("{}\n", operation.name()));
            formats.chain(["\nOperations:\n".to_owned()]).chain(operations).collect()
        }
    };
    output::write(None, |out| out.write_all(text.as_bytes()))?;
    Ok(ExitCode::SUCCESS)
}

fn schema(wanted: &str, operations: &[Operation]) -> Result<String, Failure> {
    let stem = wanted.trim_end_matches(".toml").trim_end_matches(".schema.json");
    if let Some((_, _, text)) = FORMATS.iter().find(|(name, ..)| *name == stem) {
        return Ok(text());
    }
    match operations.iter().find(|operation| operation.name() == wanted).and_then(Operation::schemas) {
        Some(schemas) => Ok(format!("{:#}\n", json!({"input": schemas.input, "output": schemas.output}))),
        None => {
            let names = FORMATS.iter().map(|(name, ..)| *name).chain(operations.iter().map(Operation::name));
            let advice = did_you_mean(wanted, names);
            Err(Failure::Usage(format!(
                "no schema is named `{wanted}`{advice}\n`vecrun schema` lists the names"
            )))
        }
    }
}
