//! What `vecrun explore` and `vecrun grow` share: their bounds, their progress and the end of their reports.

use std::{
    cell::Cell,
    io::{self, IsTerminal, Write},
    path::PathBuf,
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use clap::Args;
use indicatif::ProgressBar;

use super::{
    Context, Failure,
    arguments::{Implementations, Selection},
    complain, complain_of, output,
};
use crate::{
    authoring::search::{Panel, Settings, Totals, Vector, vector_file},
    base::{
        Seconds, interrupt,
        text::{counted, excerpt, printable},
    },
    cases::{Case, Hashing},
    run::{ImplementationUnderTest, Project},
};

const DEFAULT_TIME: Duration = Duration::from_secs(10);
/// How long after the time is up an adapter may still be waited for.
const GRACE: Duration = Duration::from_secs(2);
/// The time between two lines of progress, where standard error is no terminal.
const LOG_INTERVAL: Duration = Duration::from_secs(2);
/// Lines of one kind that are printed.
pub(super) const MOST_SHOWN: usize = 10;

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
    pub seed: u64,
    /// Write the new vectors to this file
    #[arg(long, value_name = "NEW")]
    out: Option<PathBuf>,
    #[command(flatten)]
    overwrite: output::Overwrite,
    #[command(flatten)]
    implementations: Implementations,
}

/// All that a search needs.
pub(super) struct Setup<'a> {
    pub project: &'a Project,
    pub cases: &'a [Case<'a>],
    pub panel: Panel,
    pub settings: Settings,
    /// Shows a line of progress, which is made only if it is to be shown.
    pub progress: &'a dyn Fn(&dyn Fn() -> String),
}

/// Makes the panel from the implementations that the user chose.
type Seat = fn(Vec<ImplementationUnderTest>, &Project) -> Result<Vec<ImplementationUnderTest>, Failure>;

impl Arguments {
    /// Runs a search, showing its progress, and interrupts it if it outlasts its time.
    pub fn search<T>(
        &self,
        context: &Context,
        seat: Seat,
        work: impl FnOnce(Setup<'_>) -> T,
    ) -> Result<T, Failure> {
        let mut project = self.selection.project.open(context)?;
        let chosen: Vec<_> =
            self.implementations.choose(&mut project)?.into_iter().map(|chosen| chosen.tested).collect();
        if chosen.iter().any(|tested| tested.recorded.is_some()) {
            return Err(Failure::Usage("recorded answers cannot answer new inputs; give an adapter".into()));
        }
        let panel = Panel::new(seat(chosen, &project)?);
        let plan = self.selection.load(&project, Hashing::Skip)?;
        let cases = self.selection.cases(&plan)?;
        if let Some(out) = &self.out {
            self.overwrite.check(out, &[], None)?;
        }
        let time = self.seconds.map(|seconds| seconds.0).or(self.tries.is_none().then_some(DEFAULT_TIME));
        let (bar, started) = (ProgressBar::new_spinner(), Instant::now());
        let logged = Cell::new(started);
        let progress = |line: &dyn Fn() -> String| {
            let line = || format!("{}s: {}", started.elapsed().as_secs(), line());
            if io::stderr().is_terminal() {
                bar.set_message(line());
                bar.tick();
            } else if logged.get().elapsed() >= LOG_INTERVAL {
                logged.set(Instant::now());
                writeln!(io::stderr(), "{}", line()).ok();
            }
        };
        let _running = interrupt_after(time.map(|time| time.saturating_add(GRACE)));
        let result = work(Setup {
            project: &project,
            cases: &cases,
            panel,
            settings: Settings {
                seed: self.seed,
                most_tries: self.tries,
                deadline: time.and_then(|time| started.checked_add(time)),
            },
            progress: &progress,
        });
        bar.finish_and_clear();
        Ok(result)
    }

    /// Writes `vectors` to `--out`, if there are any and it is given.
    pub fn write(&self, description: &str, vectors: &[&Vector]) -> Result<(), Failure> {
        let Some(path) = self.out.as_deref().filter(|_| !vectors.is_empty()) else { return Ok(()) };
        output::write(Some(path), |out| {
            out.write_all(vector_file(description, vectors.iter().copied()).as_bytes())
        })?;
        print(&[format!("wrote {} to {}", counted(vectors.len(), "vector"), path.display())])
    }
}

/// Ends the wait for an adapter that hangs, unless the result is dropped first.
fn interrupt_after(time: Option<Duration>) -> mpsc::Sender<()> {
    interrupt::listen();
    let (running, finished) = mpsc::channel();
    thread::spawn(move || {
        if time.is_some_and(|time| finished.recv_timeout(time) == Err(mpsc::RecvTimeoutError::Timeout)) {
            interrupt::request();
        }
    });
    running
}

pub(super) fn print(lines: &[String]) -> Result<(), Failure> {
    output::write(None, |out| lines.iter().try_for_each(|line| writeln!(out, "{}", printable(line))))
}

/// Writes the faults of seeds and adapters to standard error, and says whether there were none.
pub(super) fn is_sound(totals: &Totals) -> bool {
    complain_of(&totals.faults);
    totals.misconduct.iter().take(MOST_SHOWN).for_each(|what| complain(what));
    totals.faults.is_empty() && totals.misconduct.is_empty()
}

/// What was left out, and why the search ended if it was not for its bounds.
pub(super) fn remarks(totals: &Totals, baseline: &str) -> Vec<String> {
    let unused = totals.unused_seeds.iter().take(MOST_SHOWN);
    let mut lines: Vec<_> = unused
        .map(|(why, count)| format!("{} not used: {}", counted(*count, "vector"), excerpt(why)))
        .collect();
    if let Some([input, what]) = &totals.first_crash {
        lines.push(format!(
            "`{baseline}` crashed or timed out on {}: {}",
            counted(totals.crashes, "input"),
            excerpt(what)
        ));
        lines.push(format!("  first: {input}"));
    }
    if totals.is_exhausted && totals.seeds > 0 {
        lines.push("stopped early: every variation of these seeds has been tried".to_owned());
    }
    lines
}

pub(super) fn tally(Totals { tries, seeds, dropped, .. }: &Totals) -> String {
    format!("{} from {}: {dropped} dropped", counted(*tries, "input"), counted(*seeds, "seed"))
}
