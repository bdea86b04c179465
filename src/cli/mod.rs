//! The `vecrun` command: arguments in, library calls, text out.

mod arguments;
#[cfg(feature = "live")]
mod certify;
mod explore;
mod fill;
mod init;
mod lint;
mod list;
#[cfg(feature = "nps")]
mod manifest;
mod output;
mod publish;
mod report;
mod requests;
mod run;
mod schema;
mod show;
mod terminal;

use std::{io, process::ExitCode};

use clap::{CommandFactory, Parser, Subcommand};

use crate::{
    SetupError,
    plan::{Entry, Fault},
    problem::printable,
};

/// Runs JSON conformance vectors against any implementation of a protocol.
#[derive(Parser)]
#[command(
    name = "vecrun",
    version,
    after_help = "Exit status: 0 when nothing failed and something was checked; 1 when a case failed or erred, or nothing was checked; 2 for a wrong command line or runner.toml."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run vectors and report each verdict
    Run(run::Arguments),
    /// Print the name of each case
    List(list::Arguments),
    /// Print one case with its references resolved, and its answer
    Show(show::Arguments),
    /// Print the requests as JSON lines, for answering elsewhere
    Requests(requests::Arguments),
    /// Merge the JSON reports of shards and implementations into one
    Report(report::Arguments),
    /// Start a project, or add an adapter to one
    Init(init::Arguments),
    /// Print the JSON Schema of a file format or an operation
    Schema(schema::Arguments),
    /// Find faults in vector files, without running them
    Lint(lint::Arguments),
    /// Write the missing expectations of a vector file
    Fill(fill::Arguments),
    /// Vary the vectors' inputs to find those on which two implementations differ
    Explore(explore::Arguments),
    /// Play the NPS-Node-L2 suite and write its manifest; exit 0 only for a full claim
    #[cfg(feature = "live")]
    Certify(certify::Arguments),
    /// Check, sign or verify the results of the NPS-Node-L2 suite
    #[cfg(feature = "nps")]
    Manifest(manifest::Arguments),
    /// Be the launcher of the built-in NPS node
    #[cfg(feature = "live")]
    ReferenceNode {
        /// Misbehave in this way; repeat for several
        #[arg(long, value_name = "NAME")]
        fault: Vec<String>,
        /// Print the faults, and stop
        #[arg(long)]
        list_faults: bool,
    },
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Why a command could not do its job.
#[derive(Debug)]
enum Failure {
    /// A wrong command line or configuration: exit status 2.
    Usage(String),
    /// Anything else: exit status 1.
    Failed(String),
}

impl From<SetupError> for Failure {
    fn from(error: SetupError) -> Self {
        Self::Usage(error.to_string())
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Failed(error.to_string())
    }
}

/// The whole of the `vecrun` program.
pub fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Run(arguments) => run::run(&arguments),
        Command::List(arguments) => list::run(&arguments),
        Command::Show(arguments) => show::run(&arguments),
        Command::Requests(arguments) => requests::run(&arguments),
        Command::Report(arguments) => report::run(&arguments),
        Command::Init(arguments) => init::run(&arguments),
        Command::Schema(arguments) => schema::run(&arguments),
        Command::Lint(arguments) => lint::run(&arguments),
        Command::Fill(arguments) => fill::run(&arguments),
        Command::Explore(arguments) => explore::run(arguments),
        #[cfg(feature = "live")]
        Command::Certify(arguments) => certify::run(&arguments),
        #[cfg(feature = "nps")]
        Command::Manifest(arguments) => manifest::run(&arguments),
        // The node reads its own options, since test harnesses run it too.
        #[cfg(feature = "live")]
        Command::ReferenceNode { .. } => {
            Ok(crate::suites::nps::node::reference::main(std::env::args().skip(2)))
        }
        Command::Completions { shell } => completions(shell),
    };
    outcome.unwrap_or_else(|failure| {
        let (status, message) = match failure {
            Failure::Usage(message) => (2, message),
            Failure::Failed(message) => (1, message),
        };
        complain(&message);
        ExitCode::from(status)
    })
}

fn completions(shell: clap_complete::Shell) -> Result<ExitCode, Failure> {
    use clap_complete::Generator;

    let mut command = Cli::command().bin_name("vecrun");
    command.build();
    output::write(None, |out| shell.try_generate(&command, out))?;
    Ok(ExitCode::SUCCESS)
}

/// Writes an error to standard error.
fn complain(message: &str) {
    use io::Write;

    let style = crate::report::render::BAD;
    let lines: Vec<_> = message.lines().map(printable).collect();
    writeln!(anstream::stderr(), "{style}error{style:#}: {}", lines.join("\n")).ok();
}

/// Writes a fault of a case or file to standard error.
fn complain_of(entry: Entry<'_>, fault: &Fault) {
    let place = fault.location.as_ref().map_or_else(|| entry.name().to_owned(), ToString::to_string);
    complain(&format!("{place}: {}", printable(&fault.message)));
}

/// Exit status 0 or 1.
fn exit_status(success: bool) -> ExitCode {
    if success { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
