//! `vecrun certify`: play a node suite, and write its results manifest.

use std::{collections::BTreeMap, env::consts, path::PathBuf, process::ExitCode};

use clap::Args;

use super::manifest::Families;
use crate::{
    Launch, Node, REFERENCE,
    cli::{Context, Failure, OpenProject, output},
    report::{self, CaveatKind, Status},
    suites::nps::{
        common::Nid,
        node::{
            L1_NAME, L2_NAME,
            manifest::{self, Case, CaseResult, Family, Iut, Level, Manifest, Method, Outcome, Peer, Run},
            player::{Profile, REFERENCE_NODE, Role},
        },
    },
    support::parallel,
};

const VERSION: &str = env!("CARGO_PKG_VERSION");

const MANIFEST: output::Replaceable = output::Replaceable {
    name: "a manifest",
    recognises: |start, _| serde_json::from_str(start).is_ok_and(|old: Manifest| old.peer.name == "vecrun"),
};

#[derive(Args)]
pub(super) struct Arguments {
    /// Where to write the manifest, whatever the results
    #[arg(long, value_name = "OUT.json")]
    manifest: PathBuf,
    /// The suite to play
    #[arg(long, value_enum, default_value = "l2", ignore_case = true)]
    profile: Level,
    #[command(flatten)]
    families: Families,
    #[command(flatten)]
    overwrite: output::Overwrite,
    /// Play this implementation of runner.toml, or `reference` [default: the one live node, or the
    /// reference node if there is no implementation]
    #[arg(long = "impl", value_name = "NAME")]
    name: Option<String>,
    /// Use this configuration instead of the nearest runner.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub(super) fn run(arguments: &Arguments, context: &Context) -> Result<ExitCode, Failure> {
    let (level, families) = (arguments.profile, &arguments.families);
    if level == Level::L1 && !families.only.is_empty() {
        return Err(Failure::Usage("L1 allows no partial claim, so --family is only for L2".into()));
    }
    let project = context.open(arguments.config.as_deref())?;
    let name = &arguments.name.as_deref().map_or_else(|| only_node(&project), Ok)?.to_owned();
    project.check(name)?;
    arguments.overwrite.check(&arguments.manifest, &[], Some(&MANIFEST))?;
    let (profile, iut) = claim(&project, name, level)
        .map_err(|why| Failure::Usage(format!("implementation `{name}` {why}")))?;
    let mut method = method(level, project.node(name).filter(|_| name != REFERENCE), &profile);

    let mut results: Vec<_> =
        level.cases().iter().filter_map(|case| not_applicable(case, &profile)).collect();
    let is_wanted = |case: &Case| {
        results.iter().all(|excused| excused.id != case.id)
            && (families.only.is_empty() || families.only.contains(&case.family))
    };
    let played =
        project.run_suite(suite_name(level), name, |case| level.case(id(case)).is_some_and(is_wanted))?;
    results.extend(played.iter().map(for_manifest));
    let with_caveats = played.into_iter().filter(|result| !result.caveats.is_empty());
    method.caveats = with_caveats.map(|result| (id(&result.name).to_owned(), result.caveats)).collect();

    let peer = Peer { name: "vecrun".into(), version: VERSION.into() };
    // The multiplier is repeated in `environment`, for readers that ignore the member `vecrun`.
    let stretched = match profile.time_multiplier.get() {
        1 => String::new(),
        times => format!(", deadlines {times} times as long"),
    };
    let run = Run {
        date: format!("{:.0}", jiff::Timestamp::now()),
        environment: format!("{}-{} / {} CPU{stretched}", consts::OS, consts::ARCH, parallel::cores()),
    };
    let manifest = Manifest { method: Some(method), ..Manifest::new(level, iut, peer, run, &results) };
    output::write(Some(&arguments.manifest), |out| {
        writeln!(out, "{}", serde_json::to_string_pretty(&manifest)?)
    })?;
    let assessment = manifest::check(&serde_json::to_value(&manifest).map_err(std::io::Error::from)?);
    output::write(None, |out| writeln!(out).and_then(|()| families.conclude(&assessment, out)))?;
    Ok(families.status(&assessment))
}

fn suite_name(level: Level) -> &'static str {
    if level == Level::L1 { L1_NAME } else { L2_NAME }
}

/// The reference is never played unasked beside a configured implementation: its pass would be taken for theirs.
pub(super) fn only_node(project: &OpenProject) -> Result<&str, Failure> {
    match project.implementations().filter(|name| project.node(name).is_some()).collect::<Vec<_>>()[..] {
        [] if project.implementations().all(|name| name == REFERENCE) => Ok(REFERENCE),
        [] => Err(Failure::Usage(
            "no implementation in runner.toml has a `launcher` or `node.endpoints`; to certify the built-in \
             node, give `--impl reference`"
                .into(),
        )),
        [name] => Ok(name),
        ref names => Err(Failure::Usage(format!("choose one with --impl: {}", names.join(", ")))),
    }
}

/// The manifest's record of how the cases are played. `node` is `None` for the reference.
fn method(level: Level, node: Option<Node<'_>>, profile: &Profile) -> Method {
    let mut declared = BTreeMap::new();
    declared.extend(profile.max_depth.map(|depth| ("max_depth".into(), depth.to_string())));
    if let Some(node) = &node {
        for (name, command) in
            [("reset", &profile.reset), ("restart", &profile.restart), ("control", &profile.control)]
        {
            let written = command.as_ref().and_then(|command| as_written(&command.launch(&node.launch)));
            declared.extend(written.map(|written| (name.into(), written)));
        }
        if node.launch.timeout != Launch::program(Vec::new()).timeout {
            declared.insert("timeout".into(), format!("{} s", node.launch.timeout.as_secs_f64()));
        }
    }
    if !profile.settings.is_empty() {
        declared.insert("settings".into(), serde_json::json!(profile.settings).to_string());
    }
    if !profile.configurable.is_empty() {
        declared.insert("configurable".into(), Vec::from_iter(profile.configurable.clone()).join(", "));
    }
    Method {
        launcher: node.map_or(Some(format!("vecrun {REFERENCE_NODE}")), |node| as_written(&node.launch)),
        binding: format!("docs/protocols/{}-binding.md of vecrun {VERSION}", suite_name(level)),
        time_multiplier: profile.time_multiplier,
        declared,
        caveats: BTreeMap::new(),
    }
}

/// The command as `runner.toml` has it. Its environment is left out, since secrets belong there.
fn as_written(launch: &Launch) -> Option<String> {
    let (last, words) = (launch.arguments.last()?, launch.arguments.iter().map(String::as_str));
    if Launch::shell(last).arguments == launch.arguments {
        return Some(last.clone());
    }
    Some(shlex::try_join(words).unwrap_or_else(|_| launch.arguments.join(" ")))
}

/// What the implementation declares, if a manifest can be made of it.
fn claim(project: &OpenProject, name: &str, level: Level) -> Result<(Profile, Iut), String> {
    let profile = if name == REFERENCE {
        let mut profile = Profile::reference();
        // A manifest is of one shape of Anchor, and this one has more cases.
        profile.roles.remove(&Role::SingleAnchor);
        profile
    } else {
        project.node(name).map(|node| node.table()).transpose()?.flatten().ok_or("has no `launcher`")?
    };
    if level == Level::L1 && !profile.roles.contains(&Role::Host) {
        return Err("does not have `host` among its `roles`, and L1 needs it".into());
    } else if level == Level::L2 && profile.roles.is_superset(&[Role::SingleAnchor, Role::MultiAnchor].into())
    {
        return Err("declares both single-anchor and multi-anchor, and a manifest is of one of them".into());
    }
    for (id, reason) in &profile.exceptions {
        if Level::L2.case(id).is_none_or(|case| case.family != Family::AaasRecommended)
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
        // Only playing a case of L1 shows that the node declines it.
        Family::Ncp | Family::Nip | Family::Ndp | Family::Nwp | Family::Observability => None,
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
        Status::Skip if result.caveats.iter().any(|caveat| caveat.kind == CaveatKind::Declined) => {
            Outcome::Na
        }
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
