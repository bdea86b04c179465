//! `vecrun explore`.

use std::{
    io::{self, IsTerminal, Write},
    path::PathBuf,
    process::ExitCode,
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use clap::Args;
use indicatif::ProgressBar;

use super::{
    Context, Failure,
    arguments::{Implementations, Selection},
    complain, exit_status, output,
};
use crate::{
    authoring::explore::{Exploration, Settings, explore, vector_file},
    base::{
        Seconds, interrupt,
        text::{counted, excerpt, printable},
    },
    cases::Hashing,
    report::text,
    run::{ImplementationUnderTest, Project, REFERENCE},
};

const DEFAULT_TIME: Duration = Duration::from_secs(10);
/// The time between two lines of progress, where standard error is no terminal.
const LOG_INTERVAL: Duration = Duration::from_secs(2);
/// Differences of one example, and reasons or errors of one kind, that are printed.
const MOST_SHOWN: usize = 10;
/// Characters that are shown of a value.
const VALUE_CHARS: usize = 160;

#[derive(Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// Stop after this long [default: 10, or no limit with --tries]
    #[arg(long, value_name = "N")]
    seconds: Option<Seconds>,
    /// Stop after this many inputs; with --seed, the result is the same on any machine
    #[arg(long, value_name = "N")]
    tries: Option<usize>,
    /// The seed of the random choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Write the disagreements here, as a vector file
    #[arg(long, value_name = "NEW")]
    out: Option<PathBuf>,
    #[command(flatten)]
    overwrite: output::Overwrite,
    #[command(flatten)]
    implementations: Implementations,
}

pub(super) fn run(arguments: Arguments, context: &Context) -> Result<ExitCode, Failure> {
    let Arguments { selection, seconds, tries, seed, out, overwrite, mut implementations } = arguments;
    let project = selection.project.open(context)?;
    // Choosing changes a project, and goes on while the plan borrows one.
    let mut workshop = selection.project.open(context)?;
    let under_test = pair(&implementations, &mut workshop)?;
    let names = under_test.each_ref().map(|tested| tested.name.clone());
    let plan = selection.load(&project, Hashing::Skip)?;
    let cases = selection.cases(&plan)?;
    if let Some(out) = &out {
        overwrite.check(out, &[], None)?;
    }

    let chosen_timeout = implementations.timeout;
    let mut renew = |timeout| {
        implementations.timeout = chosen_timeout.or(Some(Seconds(timeout)));
        pair(&implementations, &mut workshop).ok()
    };
    let time = seconds.map(|seconds| seconds.0).or(tries.is_none().then_some(DEFAULT_TIME));
    let exploration = with_progress(time, |progress| {
        explore(&project, &cases, (under_test, &mut renew), &Settings { seed, most_tries: tries }, progress)
    });

    exploration.faults.iter().for_each(|fault| complain(&fault.to_string()));
    output::write(None, |out| report(&exploration, &names, out))?;
    let found = exploration.findings.examples().count();
    if let Some(path) = out.as_deref().filter(|_| found > 0) {
        let description =
            format!("Inputs on which two implementations differ, from `vecrun explore --seed {seed}`.");
        output::write(Some(path), |out| {
            out.write_all(vector_file(&exploration.findings, &description).as_bytes())
        })?;
        let path = path.to_string_lossy();
        output::write(None, |out| {
            writeln!(out, "wrote {} to {}", counted(found, "vector"), printable(&path))
        })?;
    }
    if exploration.seeds == 0 {
        return Err(Failure::Failed(
            "nothing was compared: no vector was answered by both implementations".into(),
        ));
    }
    Ok(exit_status(found == 0 && exploration.faults.is_empty()))
}

/// The baseline and the other implementation.
fn pair(
    implementations: &Implementations,
    project: &mut Project,
) -> Result<[ImplementationUnderTest; 2], Failure> {
    let mut under_test: Vec<_> =
        implementations.choose(project)?.into_iter().map(|chosen| chosen.tested).collect();
    if under_test.iter().any(|tested| tested.recorded.is_some()) {
        return Err(Failure::Usage("recorded answers cannot answer new inputs; give an adapter".into()));
    }
    if matches!(&under_test[..], [only] if !only.is_reference()) {
        under_test.insert(0, ImplementationUnderTest::named(project, REFERENCE)?);
    }
    let message =
        "choose one implementation to hold against the reference, or two, with --impl or --impl-cmd";
    under_test.try_into().map_err(|_| Failure::Usage(message.into()))
}

/// Runs `work`, showing what it reports, and interrupts it once `time` is up.
fn with_progress(
    time: Option<Duration>,
    work: impl FnOnce(&dyn Fn(&Exploration)) -> Exploration,
) -> Exploration {
    interrupt::listen();
    let (running, finished) = mpsc::channel::<()>();
    // Unlike a deadline between batches, this also ends the wait for an adapter that hangs.
    thread::spawn(move || {
        if time.is_some_and(|time| finished.recv_timeout(time) == Err(mpsc::RecvTimeoutError::Timeout)) {
            interrupt::request();
        }
    });
    let (bar, started) = (ProgressBar::new_spinner(), Instant::now());
    let logged = std::cell::Cell::new(started);
    let exploration = work(&|so_far| {
        let line = format!("{}s: {}", started.elapsed().as_secs(), totals(so_far));
        if io::stderr().is_terminal() {
            bar.set_message(line);
            bar.tick();
        } else if logged.get().elapsed() >= LOG_INTERVAL {
            logged.set(Instant::now());
            writeln!(io::stderr(), "{line}").ok();
        }
    });
    bar.finish_and_clear();
    drop(running);
    exploration
}

fn totals(exploration: &Exploration) -> String {
    let Exploration { seeds, tries, dropped, findings, .. } = exploration;
    format!(
        "{} from {}: {dropped} dropped, {}, {} of disagreements",
        counted(*tries, "input"),
        counted(*seeds, "seed"),
        counted(findings.errors.values().map(|errors| errors.count).sum(), "error"),
        counted(findings.groups.len(), "group")
    )
}

fn report(exploration: &Exploration, [baseline, other]: &[String; 2], out: &mut dyn Write) -> io::Result<()> {
    let Exploration { findings, unused_seeds, differing_seeds, .. } = exploration;
    let mut lines = vec![format!("baseline: {baseline}"), format!("   other: {other}")];
    let mut latest = None;
    for (id, group, example) in findings.examples() {
        if latest.replace(group) != Some(group) {
            let fields: Vec<_> = group
                .fields
                .iter()
                .map(|field| if field.is_empty() { "the output" } else { field })
                .collect();
            lines.extend([String::new(), format!("{} differs in {}", group.operation, fields.join(", "))]);
        }
        lines.push(format!("  {id}: {}", example.description));
        for difference in example.differences.iter().take(MOST_SHOWN) {
            let [expected, actual] = text::sides(difference, VALUE_CHARS);
            lines.push(format!("    {}: baseline {expected}, other {actual}", difference.pointer));
        }
    }
    if !findings.errors.is_empty() {
        lines.extend([
            String::new(),
            "errors of the other, which are not counted as disagreements".to_owned(),
        ]);
    }
    for errors in findings.errors.values().take(MOST_SHOWN) {
        lines.push(format!("  {}: {}", counted(errors.count, "input"), excerpt(&errors.message)));
        lines.push(format!("    first: {}", errors.description));
    }
    lines.push(String::new());
    for (why, count) in unused_seeds.iter().take(MOST_SHOWN) {
        lines.push(format!("{} not used: {}", counted(*count, "vector"), excerpt(why)));
    }
    if *differing_seeds > 0 {
        lines.push(format!("the two already differ on {}", counted(*differing_seeds, "seed")));
    }
    lines.push(totals(exploration));
    lines.iter().try_for_each(|line| writeln!(out, "{}", printable(line)))
}
