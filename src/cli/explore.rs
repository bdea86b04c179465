//! `vecrun explore`.

use std::process::ExitCode;

use super::{
    Context, Failure, exit_status,
    search::{self, Arguments, MOST_SHOWN, Setup},
};
use crate::{
    authoring::{
        explore::{Exploration, Finding, Group, Objection, explore},
        search::Totals,
    },
    base::text::{counted, excerpt},
    report::text,
    run::{ImplementationUnderTest, Project, REFERENCE},
};

/// Findings of one group that are printed.
const MOST_EXAMPLES: usize = 5;
/// Characters that are shown of a value.
const VALUE_CHARS: usize = 160;

pub(super) fn run(arguments: &Arguments, context: &Context) -> Result<ExitCode, Failure> {
    let (names, (totals, exploration)) = arguments.search(context, seat, |setup| {
        let Setup { project, cases, panel, settings, progress } = setup;
        let names: Vec<_> = panel.members.iter().map(|tested| tested.name.clone()).collect();
        (
            names,
            explore(project, cases, panel, settings, &|totals, so_far| progress(&|| tally(totals, so_far))),
        )
    })?;
    let is_sound = search::is_sound(&totals);
    search::print(&report(&totals, &exploration, &names))?;
    if totals.seeds + exploration.differing_seeds == 0 {
        return Err(Failure::Failed(
            "nothing was compared: no vector was answered by two implementations".into(),
        ));
    }
    let vectors: Vec<_> = exploration.findings.new_ones().map(|finding| &finding.vector).collect();
    let description =
        format!("Inputs on which implementations differ, from `vecrun explore --seed {}`.", arguments.seed);
    arguments.write(&description, &vectors)?;
    Ok(exit_status(vectors.is_empty() && is_sound))
}

/// The baseline, and then the others.
fn seat(
    mut chosen: Vec<ImplementationUnderTest>,
    project: &Project,
) -> Result<Vec<ImplementationUnderTest>, Failure> {
    match &chosen[..] {
        [only] if !only.is_reference() => {
            chosen.insert(0, ImplementationUnderTest::named(project, REFERENCE)?)
        }
        [] | [_] => {
            let message = "choose one implementation to hold against the reference, or several, with --impl or --impl-cmd";
            return Err(Failure::Usage(message.into()));
        }
        _ => {}
    }
    Ok(chosen)
}

fn tally(totals: &Totals, Exploration { findings, .. }: &Exploration) -> String {
    let groups =
        findings.groups.values().filter(|findings| findings.iter().any(|finding| !finding.is_accepted));
    let found = counted(findings.new_ones().count(), "finding");
    format!("{}, {found} in {}", search::tally(totals), counted(groups.count(), "group"))
}

fn report(totals: &Totals, exploration: &Exploration, names: &[String]) -> Vec<String> {
    let Exploration { findings, differing_seeds, unrepeatable, .. } = exploration;
    let mut lines = vec![format!("baseline: {}", names[0])];
    lines.extend(names[1..].iter().map(|name| format!("   other: {name}")));
    for (group, findings) in &findings.groups {
        let mut new: Vec<_> = findings.iter().filter(|finding| !finding.is_accepted).collect();
        let Some(first) = new.first() else { continue };
        lines.extend([String::new(), heading(group, first, names)]);
        new.sort_by_key(|finding| finding.vector.input.len());
        lines.extend(new.iter().take(MOST_EXAMPLES).flat_map(|finding| details(finding, names)));
        lines
            .extend((new.len() > MOST_EXAMPLES).then(|| format!("  and {} more", new.len() - MOST_EXAMPLES)));
    }
    lines.push(String::new());
    for (message, count) in unrepeatable.iter().take(MOST_SHOWN) {
        lines.push(format!(
            "{} failed once, but not when sent again: {}",
            counted(*count, "input"),
            excerpt(message)
        ));
    }
    lines.extend(search::remarks(totals, &names[0]));
    if *differing_seeds > 0 {
        lines.push(format!("the implementations already differ on {}", counted(*differing_seeds, "seed")));
    }
    if findings.overflow > 0 {
        lines.push(format!(
            "{} not looked into, as there are too many findings",
            counted(findings.overflow, "more disagreement")
        ));
    }
    let accepted = findings.groups.values().flatten().filter(|finding| finding.is_accepted).count();
    lines.extend(
        (accepted > 0)
            .then(|| format!("{} met again, and not reported", counted(accepted, "accepted finding"))),
    );
    lines.push(tally(totals, exploration));
    lines
}

fn heading(group: &Group, first: &Finding, names: &[String]) -> String {
    let fields: Vec<_> =
        group.fields.iter().map(|field| if field.is_empty() { "the output" } else { field }).collect();
    let what = if fields.is_empty() {
        "gets no answer".to_owned()
    } else {
        format!("differs in {}", fields.join(", "))
    };
    let sides: Vec<_> = group.sides.iter().map(|side| format!("`{}`", names[*side])).collect();
    match names.len() {
        2 => format!("{} {what}", group.operation),
        _ if first.dispute.is_alone => format!("{} {what}: {} stands alone", group.operation, sides[0]),
        _ => format!("{} {what}: {} against the baseline", group.operation, sides.join(" and ")),
    }
}

fn details(Finding { vector, dispute, .. }: &Finding, names: &[String]) -> Vec<String> {
    let name = |side: usize| if names.len() == 2 { ["baseline", "other"][side] } else { &names[side] };
    let mut lines = vec![format!("  {}: {}", vector.id, vector.description)];
    for (side, objection) in &dispute.objections {
        match objection {
            Objection::NoAnswer(message) => lines.push(format!("    {}: {}", name(*side), excerpt(message))),
            Objection::Differences(differences) => {
                lines.extend(differences.iter().take(MOST_SHOWN).map(|difference| {
                    let [expected, actual] = text::sides(difference, VALUE_CHARS);
                    format!(
                        "    {}: {} {expected}, {} {actual}",
                        difference.pointer,
                        name(dispute.witness),
                        name(*side)
                    )
                }))
            }
        }
    }
    lines
}
