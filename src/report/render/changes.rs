//! The changes between two reports, as text, Markdown or JSON.

use std::io::{self, Write};

use indexmap::IndexMap;
use serde_json::value::RawValue;

use super::{
    json::{before_item, write_after},
    markdown::{Section, cell, header, row},
};
use crate::{
    base::text::printable,
    report::{
        FORMAT, Status, common_folder,
        diff::{Change, Diff, Kind, Seen},
        sides, text,
    },
};

/// The changes of one kind that the text lists.
const MOST_LISTED: usize = 100;
const VALUE_CHARS: usize = 60;

pub(crate) fn text(diff: &Diff<'_>, out: &mut dyn Write) -> io::Result<()> {
    let folder = folder(diff);
    for (kind, changes) in occurring(diff) {
        writeln!(out, "{kind}: {}", changes.len())?;
        for change in changes.iter().take(MOST_LISTED) {
            let [case, statuses, detail] = describe(diff, change, &folder);
            let separator = if detail.is_empty() { "" } else { "; " };
            writeln!(out, "    {}", printable(&format!("{case}: {statuses}{separator}{detail}")))?;
        }
        if let left_out @ 1.. = changes.len().saturating_sub(MOST_LISTED) {
            writeln!(out, "    and {left_out} more, which `--format json` lists")?;
        }
        writeln!(out)?;
    }
    let counts: Vec<_> = counts(diff).map(|(label, count)| format!("{count} {label}")).collect();
    writeln!(out, "{}", counts.join(", "))
}

pub(crate) fn markdown(diff: &Diff<'_>, out: &mut dyn Write) -> io::Result<()> {
    let title =
        if diff.has_regressions() { "❌ vecrun diff: regressed" } else { "✅ vecrun diff: no regression" };
    let (labels, counts): (Vec<_>, Vec<_>) =
        counts(diff).map(|(label, count)| (label, count.to_string())).unzip();
    writeln!(out, "## {title}\n\n{}{}", header(labels), row(counts))?;
    let folder = folder(diff);
    for (kind, changes) in occurring(diff) {
        write!(
            out,
            "### {} {kind}\n\n{}",
            changes.len(),
            header(["Case", "Status", "Detail"].map(String::from))
        )?;
        let mut table = Section::default();
        for change in changes {
            table.add(|| {
                let [case, statuses, detail] = describe(diff, change, &folder);
                row([cell(&case), statuses, if detail.is_empty() { detail } else { cell(&detail) }])
            });
        }
        table.write(out, "`--format json` lists")?;
    }
    Ok(())
}

pub(crate) fn json(diff: &Diff<'_>, out: &mut dyn Write) -> io::Result<()> {
    let summary: IndexMap<_, _> =
        counts(diff).map(|(label, count)| (label.replace(' ', "_"), count)).collect();
    write_after("{\n  \"format\": ", &FORMAT, out)?;
    write_after(",\n  \"vecrun\": ", &env!("CARGO_PKG_VERSION"), out)?;
    write_after(",\n  \"summary\": ", &summary, out)?;
    write!(out, ",\n  \"changes\": [")?;
    for (position, change) in diff.changes.iter().enumerate() {
        write_after(before_item(position > 0), change, out)?;
    }
    writeln!(out, "\n  ]\n}}")
}

fn occurring<'d, 'a>(diff: &'d Diff<'a>) -> impl Iterator<Item = (Kind, &'d [Change<'a>])> {
    Kind::ALL.into_iter().map(|kind| (kind, diff.of_kind(kind))).filter(|(_, changes)| !changes.is_empty())
}

fn counts(diff: &Diff<'_>) -> impl Iterator<Item = (String, usize)> {
    let changed = Kind::ALL.map(|kind| (kind.to_string(), diff.of_kind(kind).len()));
    changed
        .into_iter()
        .chain([("unchanged".to_owned(), diff.unchanged), ("renamed".to_owned(), diff.renamed)])
}

fn folder(diff: &Diff<'_>) -> String {
    common_folder(diff.changes.iter().flat_map(|change| change.new.or(change.old)).map(|seen| &*seen.file))
}

/// The case, its statuses, and what is wrong with it.
fn describe(diff: &Diff<'_>, change: &Change<'_>, folder: &str) -> [String; 3] {
    let short = |seen: &Seen<'_>| seen.name.strip_prefix(folder).unwrap_or(&seen.name).to_owned();
    let latest = change.new.or(change.old).expect("a change has a side");
    let mut case = short(latest);
    if diff.has_several_implementations {
        case += &format!(" [{}]", latest.implementation);
    }
    if let Some(old) = change.old.filter(|old| old.name != latest.name) {
        case += &format!(" (was {})", short(old));
    }
    let statuses: Vec<_> =
        change.old.into_iter().chain(change.new).map(|seen| seen.status.to_string()).collect();
    let fault = match (change.kind, change.old, change.new) {
        (Kind::Fixed, _, Some(new)) if new.status == Status::Fail => {
            Some("update the known failures".to_owned())
        }
        (Kind::ChangedAnswer, Some(old), Some(new)) => Some(other_answer(old, new)),
        (Kind::Regressed | Kind::Added, _, Some(new)) if new.status != Status::Pass => Some(fault(new)),
        _ => None,
    };
    let detail: Vec<_> =
        change.vector_changed.then(|| "the vector changed".to_owned()).into_iter().chain(fault).collect();
    [case, statuses.join(" → "), detail.join("; ")]
}

/// The first difference, or else the reason.
fn fault(seen: &Seen<'_>) -> String {
    let Some(first) = seen.differences.first() else {
        return text::window(seen.first_line(), 0, VALUE_CHARS * 2);
    };
    let [expected, actual] = sides::brief(text::values(first), VALUE_CHARS);
    let more = match seen.differences.len() - 1 {
        0 => String::new(),
        more => format!(" (and {more} more)"),
    };
    format!("{} is {actual}, not {expected}{more}", text::place(first))
}

fn other_answer(old: &Seen<'_>, new: &Seen<'_>) -> String {
    let mut places = old.differences.iter().zip(&new.differences).take_while(|(a, b)| a.pointer == b.pointer);
    let changed = places.find_map(|(old, new)| {
        let values = [old, new].map(|difference| text::values(difference)[1]);
        (values[0] != values[1]).then(|| (text::place(new), values))
    });
    let outputs = [old.output, new.output].map(|output| output.map(RawValue::get));
    match changed.or_else(|| outputs[0].and(outputs[1]).map(|_| ("the answer".to_owned(), outputs))) {
        Some((place, values)) => {
            let [before, after] = sides::brief(values, VALUE_CHARS);
            format!("{place} was {before}, is {after}")
        }
        None => format!("before: {}; now: {}", fault(old), fault(new)),
    }
}
