//! `vecrun node-keys`: write what a running node must be configured to trust.

use std::{collections::BTreeSet, path::PathBuf, process::ExitCode};

use clap::Args;
use serde_json::Value;

use crate::{
    cli::{Context, Failure, output},
    suites::nps::node::player::{self, L1_FILES, Profile, SUITE_FILES},
    support::text::printable,
};

#[derive(Args)]
pub(super) struct Arguments {
    /// The running node of runner.toml [default: the one live node]
    #[arg(long = "impl", value_name = "NAME")]
    name: Option<String>,
    /// Use this configuration instead of the nearest runner.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub(super) fn run(arguments: &Arguments, context: &Context) -> Result<ExitCode, Failure> {
    let project = context.open(arguments.config.as_deref())?;
    let name = arguments.name.as_deref().or_else(|| super::certify::only_node(&project).ok());
    let advice = || {
        Failure::Usage("name with --impl an implementation of runner.toml that has `node.endpoints`".into())
    };
    let node = name.and_then(|name| project.node(name)).ok_or_else(advice)?;
    let profile = node
        .table::<Profile>()
        .map_err(|why| Failure::Usage(format!("implementation `{}` {why}", node.name)))?;
    let folder = player::keys_folder(
        &node,
        &profile.filter(|profile| !profile.endpoints.is_empty()).ok_or_else(advice)?,
    );
    let shown = folder.display().to_string();
    player::write_keys(&folder, members()).map_err(|error| Failure::Failed(format!("{shown}: {error}")))?;
    output::write(None, |out| {
        writeln!(out, "wrote to {}:", printable(&shown))?;
        writeln!(out, "  keys.json         the public keys to trust: `member_keys` and `trusted_issuers`")?;
        writeln!(out, "  trust_anchor.pem  the authority of the TLS clients")?;
        writeln!(out, "  certificate.pem   the TLS server's certificate, with private_key.pem")?;
        writeln!(out, "  seed              the secret from which vecrun derives its keys")
    })?;
    Ok(ExitCode::SUCCESS)
}

/// Every NID whose key a scenario hands to the node.
fn members() -> BTreeSet<String> {
    let mut nids = BTreeSet::new();
    for (_, text) in SUITE_FILES.into_iter().chain(L1_FILES) {
        let file: Value = serde_json::from_str(text).expect("the suites' files are JSON");
        collect(&file, &file["names"], &mut nids);
    }
    nids
}

fn collect(value: &Value, names: &Value, nids: &mut BTreeSet<String>) {
    // A NID is written as one of the file's names, and perhaps a suffix.
    let expand = |template: &Value| {
        let (name, suffix) = template.as_str()?.strip_prefix("${")?.split_once('}')?;
        Some(format!("{}{suffix}", names[name].as_str()?))
    };
    nids.extend(value["member_keys"]["$keys"].as_array().into_iter().flatten().filter_map(expand));
    let members = value.as_object().into_iter().flat_map(|members| members.values());
    members.chain(value.as_array().into_iter().flatten()).for_each(|inner| collect(inner, names, nids));
}
