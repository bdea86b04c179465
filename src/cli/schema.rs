//! `vecrun schema`.

use std::process::ExitCode;

use clap::Args;
use schemars::{JsonSchema, SchemaGenerator, schema_for};
use serde_json::{Value, json};

use super::{Context, Failure, output};
use crate::{
    base::text::did_you_mean,
    judge::{errata::ErrataFile, known_failures},
    model::Operation,
    report::Report,
    run::{Suite, config::Config},
};

#[derive(Args)]
pub(super) struct Arguments {
    /// A file format, or an operation for its input and output [default: list the names]
    name: Option<String>,
}

/// The schema of each file format: its name, what it describes, and its text.
fn formats(suites: &[Suite]) -> Vec<(&'static str, &'static str, String)> {
    let own = [
        ("runner", "runner.toml, with the layout language", of_config(suites)),
        (
            "adapter",
            "the lines of the adapter protocol",
            include_str!("../../schemas/adapter.schema.json").into(),
        ),
        ("report", "the JSON report", of_type::<Report>()),
        ("known-failures", "files of known failures", of_type::<known_failures::File>()),
        ("errata", "errata files", of_type::<ErrataFile>()),
    ];
    let of_suites = suites.iter().flat_map(|suite| &suite.schemas);
    own.into_iter()
        .chain(of_suites.map(|(name, describes, text)| (*name, *describes, (*text).into())))
        .collect()
}

fn of_type<T: JsonSchema>() -> String {
    format!("{:#}\n", schema_for!(T).as_value())
}

/// What a `node` table holds is for the suites' players to say.
fn of_config(suites: &[Suite]) -> String {
    let mut generator = SchemaGenerator::default();
    let players = suites.iter().filter_map(|suite| suite.player.as_ref());
    let nodes: Vec<Value> = players.map(|player| player.node_schema(&mut generator).to_value()).collect();
    let mut schema = generator.into_root_schema_for::<Config>().to_value();
    if !nodes.is_empty() {
        schema["$defs"]["ImplementationConfig"]["properties"]["node"]["anyOf"] = nodes.into();
    }
    format!("{schema:#}\n")
}

pub(super) fn run(arguments: &Arguments, context: &Context) -> Result<ExitCode, Failure> {
    let formats = formats(&context.suites);
    let operations = context.suites.iter().flat_map(|suite| &suite.operations);
    let text = match &arguments.name {
        None => {
            let formats = formats.iter().map(|(name, purpose, _)| format!("{name:<16}{purpose}\n"));
            let operations = operations.map(|operation| format!("{}\n", operation.name()));
            formats.chain(["\nOperations:\n".to_owned()]).chain(operations).collect()
        }
        Some(wanted) => {
            let stem = wanted.trim_end_matches(".toml").trim_end_matches(".schema.json");
            let format = formats.iter().find(|(name, ..)| *name == stem).map(|(.., text)| text.clone());
            let of_operation = || {
                let schemas = operations.clone().find(|operation| operation.name() == wanted)?.schemas()?;
                Some(format!("{:#}\n", json!({"input": schemas.input, "output": schemas.output})))
            };
            format.or_else(of_operation).ok_or_else(|| {
                let names = formats.iter().map(|(name, ..)| *name).chain(operations.map(Operation::name));
                let (advice, program) = (did_you_mean(wanted, names), context.program);
                Failure::Usage(format!(
                    "no schema is named `{wanted}`{advice}\n`{program} schema` lists the names"
                ))
            })?
        }
    };
    output::write(None, |out| out.write_all(text.as_bytes()))?;
    Ok(ExitCode::SUCCESS)
}
