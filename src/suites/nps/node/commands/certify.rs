//! `vecrun certify`: play the NPS-Node-L2 suite, and write its results manifest.

use std::{env::consts, path::PathBuf, process::ExitCode};

use clap::Args;

use crate::{
    REFERENCE,
    cli::{Context, Failure, OpenProject, exit_status, output},
    report::{self, Status},
    suites::nps::{
        common::Nid,
        node::{
            NAME,
            manifest::{self, CASES, Case, CaseResult, Family, Iut, Manifest, Outcome, Peer, Run, Verdict},
            player::{Profile, Role},
        },
    },
    support::parallel,
};

const MANIFEST: output::Replaceable = output::Replaceable {
    name: "a manifest",
    recognises: |start, _| serde_json::from_str(start).is_ok_and(|old: Manifest| old.peer.name == "vecrun"),
};

#[derive(Args)]
pub(super) struct Arguments {
    /// Where to write the manifest, whatever the results
    #[arg(long, value_name = "OUT.json")]
    manifest: PathBuf,
    #[command(flatten)]
    overwrite: output::Overwrite,
    /// Play this implementation of runner.toml, or `reference` [default: the one with a launcher, or
    /// else the reference node]
    #[arg(long = "impl", value_name = "NAME")]
    name: Option<String>,
    /// Use this configuration instead of the nearest runner.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub(super) fn run(arguments: &Arguments, context: &Context) -> Result<ExitCode, Failure> {
    let project = context.open(arguments.config.as_deref())?;
    let name = &arguments.name.as_deref().map_or_else(|| only_launcher(&project), Ok)?.to_owned();
    project.check(name)?;
    arguments.overwrite.check(&arguments.manifest, &[], Some(&MANIFEST))?;
    let (profile, iut) =
        claim(&project, name).map_err(|why| Failure::Usage(format!("implementation `{name}` {why}")))?;

    let mut results: Vec<_> = CASES.iter().filter_map(|case| not_applicable(case, &profile)).collect();
    let played =
        project.run_suite(NAME, name, |case| results.iter().all(|excused| excused.id != id(case)))?;
    results.extend(played.iter().map(for_manifest));
    let peer = Peer { name: "vecrun".into(), version: env!("CARGO_PKG_VERSION").into() };
    let stretched = match profile.time_multiplier.get() {
        1 => String::new(),
        times => format!(", deadlines {times} times as long"),
    };
    let run = Run {
        date: format!("{:.0}", jiff::Timestamp::now()),
        environment: format!("{}-{} / {} CPU{stretched}", consts::OS, consts::ARCH, parallel::cores()),
    };
    let manifest = Manifest::new(iut, peer, run, &results);
    output::write(Some(&arguments.manifest), |out| {
        writeln!(out, "{}", serde_json::to_string_pretty(&manifest)?)
    })?;
    let assessment = manifest::check(&serde_json::to_value(&manifest).map_err(std::io::Error::from)?);
    output::write(None, |out| writeln!(out, "\n{assessment}"))?;
    Ok(exit_status(assessment.verdict == Verdict::Certified))
}

fn only_launcher(project: &OpenProject) -> Result<&str, Failure> {
    match project.implementations().filter(|name| project.node(name).is_some()).collect::<Vec<_>>()[..] {
        [] if project.implementations().all(|name| name == REFERENCE) => Ok(REFERENCE),
        [] => Err(Failure::Usage("no implementation in runner.toml has a `launcher`; to certify the built-in node, give `--impl reference`".into())),
        [name] => Ok(name),
        ref names => Err(Failure::Usage(format!("choose one with --impl: {}", names.join(", ")))),
    }
}

/// What the implementation declares, if a manifest can be made of it.
fn claim(project: &OpenProject, name: &str) -> Result<(Profile, Iut), String> {
    let profile = if name == REFERENCE {
        let mut profile = Profile::reference();
        // A manifest is of one shape of Anchor, and this one has more cases.
        profile.roles.remove(&Role::SingleAnchor);
        profile
    } else {
        project.node(name).map(|node| node.table()).transpose()?.flatten().ok_or("has no `launcher`")?
    };
    if profile.roles.is_superset(&[Role::SingleAnchor, Role::MultiAnchor].into()) {
        return Err("declares both single-anchor and multi-anchor, and a manifest is of one of them".into());
    }
    for (id, reason) in &profile.exceptions {
        if Case::find(id).is_none_or(|case| case.family != Family::AaasRecommended)
            || reason.trim().is_empty()
        {
            return Err(format!(
                "has an exception for `{id}`; only TC-N2-AaaS-06 and TC-N2-AaaS-07 can have one, with a reason"
            ));
        }
    }
    let stated = |field: &Option<String>| field.clone().filter(|text| !text.trim().is_empty());
    let iut = Iut {
        name: stated(&profile.name).unwrap_or_else(|| name.to_owned()),
        version: stated(&profile.version).ok_or("needs a `version` in its `node` table")?,
        nid: stated(&profile.nid)
            .filter(|nid| Nid::parse(nid).is_some())
            .ok_or("needs a `nid` such as \"urn:nps:node:example.com:anchor-01\" in its `node` table")?,
    };
    Ok((profile, iut))
}

/// The `na` of a case that §4 excuses. A mandatory case without its role is played, and so skipped.
fn not_applicable(case: &Case, profile: &Profile) -> Option<CaseResult> {
    let without =
        |role| (!profile.roles.contains(&role)).then(|| format!("The role {role} is not declared."));
    let message = match case.family {
        Family::AaasMandatory | Family::Topology => None,
        Family::AaasRecommended => profile.exceptions.get(case.id).cloned(),
        Family::Tls => without(Role::Ingress),
        Family::BridgeInbound => without(Role::Bridge),
        Family::MultiAnchor => without(Role::MultiAnchor),
        Family::Registry => without(Role::Registry),
        Family::SingleAnchor => profile
            .roles
            .contains(&Role::MultiAnchor)
            .then(|| format!("The role {} is declared.", Role::MultiAnchor)),
    };
    Some(CaseResult { id: case.id.into(), result: Outcome::Na, message: Some(message?) })
}

fn id(case_name: &str) -> &str {
    case_name.rsplit("::").next().unwrap_or(case_name)
}

fn for_manifest(result: &report::CaseResult) -> CaseResult {
    let outcome = match result.status {
        Status::Pass => Outcome::Pass,
        Status::Skip | Status::Partial => Outcome::Skip,
        Status::Fail | Status::KnownFailure | Status::Error => Outcome::Fail,
    };
    let unmet: Vec<_> =
        result.differences.iter().map(|difference| difference.pointer.trim_start_matches('/')).collect();
    // Later lines hold the launcher's log, which is not for a published manifest.
    let reason = result.reason.as_deref().and_then(|reason| reason.lines().next());
    let message = match (unmet.join(", "), reason) {
        (unmet, reason) if unmet.is_empty() => reason.map(String::from),
        (unmet, Some(reason)) if result.status == Status::KnownFailure => {
            Some(format!("Not met: {unmet}. {reason}"))
        }
        (unmet, _) => Some(format!("Not met: {unmet}.")),
    };
    CaseResult { id: id(&result.name).into(), result: outcome, message }
}
