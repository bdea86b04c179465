//! The `vecrun` command: arguments in, library calls, text out.

mod accept;
mod arguments;
mod complaints;
mod context;
mod diff;
mod explore;
mod fill;
mod grow;
mod init;
mod lint;
mod list;
pub mod output;
mod publish;
mod report;
mod requests;
mod run;
mod schema;
mod search;
mod show;
mod terminal;

use std::{io, process::ExitCode};

pub use clap;
use clap::{ArgMatches, Args, FromArgMatches, Subcommand};

use self::complaints::{complain, complain_of};
pub use self::{
    arguments::Format,
    context::{Context, OpenProject},
};
use crate::{
    base::SetupError,
    run::{Suite, run_subprogram},
};

const ABOUT: &str = "Runs conformance vectors against any implementation of a protocol";
const EXIT_STATUS: &str = "Exit status: 0 when nothing failed and something was checked of each implementation; 1 otherwise; 2 for a wrong command line or runner.toml.";

#[derive(Subcommand)]
enum Command {
    /// Run vectors and report each verdict
    Run(run::Arguments),
    /// Record a run's failures, errors and skips as known
    Accept(accept::Arguments),
    /// Print the name of each case
    List(list::Arguments),
    /// Print one case with its references resolved, and its answer
    Show(show::Arguments),
    /// Print the requests as JSON lines, for answering elsewhere
    Requests(requests::Arguments),
    /// Merge the JSON reports of shards and implementations into one
    Report(report::Arguments),
    /// Say what regressed, was fixed, came and went between two JSON reports; exit 1 for a regression
    Diff(diff::Arguments),
    /// Start a project, or add an adapter to one
    Init(init::Arguments),
    /// Print the JSON Schema of a file format or an operation
    Schema(schema::Arguments),
    /// Find faults in vector files, without running them
    Lint(lint::Arguments),
    /// Write the missing expectations of a vector file
    Fill(fill::Arguments),
    /// Vary the vectors' inputs to find those on which implementations differ
    Explore(search::Arguments),
    /// Write the vectors that a set lacks, from one trusted implementation
    Grow(grow::Arguments),
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Why a command could not do its job.
#[derive(Debug)]
pub enum Failure {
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

type Action = Box<dyn Fn(&ArgMatches, &Context) -> Result<ExitCode, Failure>>;

/// A command line with all of vecrun's commands, for the suites that it is handed.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     vecrun::cli::Program::new("toy").suite(vecrun::Suite::new("toy")).main()
/// }
/// ```
#[must_use]
pub struct Program {
    context: Context,
    commands: Vec<(clap::Command, Action)>,
}

impl Program {
    /// A program with this name, which knows no suite yet.
    pub fn new(name: &'static str) -> Self {
        Self { context: Context { program: name, suites: Vec::new() }, commands: Vec::new() }
    }

    /// Adds a suite.
    pub fn suite(mut self, suite: Suite) -> Self {
        self.context.suites.push(suite);
        self
    }

    /// Adds a command of a suite's own.
    pub fn command<A: Args + 'static>(
        mut self,
        name: &'static str,
        about: &'static str,
        run: fn(&A, &Context) -> Result<ExitCode, Failure>,
    ) -> Self {
        let action = move |matches: &ArgMatches, context: &Context| {
            run(&A::from_arg_matches(matches).unwrap_or_else(|error| error.exit()), context)
        };
        self.commands.push((A::augment_args(clap::Command::new(name)).about(about), Box::new(action)));
        self
    }

    /// Reads the process's arguments and does what they say.
    #[must_use = "return this from `main`, or a failing run will look green"]
    pub fn main(self) -> ExitCode {
        if let Some(status) = run_subprogram(&self.context.suites) {
            return status;
        }
        self.dispatch(&self.parser().get_matches()).unwrap_or_else(|failure| {
            let (status, message) = match failure {
                Failure::Usage(message) => (2, message),
                Failure::Failed(message) => (1, message),
            };
            complain(&message);
            ExitCode::from(status)
        })
    }

    fn parser(&self) -> clap::Command {
        let subprograms = self.context.suites.iter().flat_map(|suite| &suite.subprograms);
        Command::augment_subcommands(clap::Command::new(self.context.program))
            .version(env!("CARGO_PKG_VERSION"))
            .about(ABOUT)
            .after_help(EXIT_STATUS)
            .subcommand_required(true)
            .arg_required_else_help(true)
            .subcommands(self.commands.iter().map(|(command, _)| command.clone()))
            .subcommands(subprograms.map(|program| clap::Command::new(program.name).about(program.about)))
    }

    fn dispatch(&self, matches: &ArgMatches) -> Result<ExitCode, Failure> {
        let context = &self.context;
        for (command, action) in &self.commands {
            if let Some(matches) = matches.subcommand_matches(command.get_name()) {
                return action(matches, context);
            }
        }
        match Command::from_arg_matches(matches).unwrap_or_else(|error| error.exit()) {
            Command::Run(arguments) => run::run(&arguments, context),
            Command::Accept(arguments) => accept::run(&arguments, context),
            Command::List(arguments) => list::run(&arguments, context),
            Command::Show(arguments) => show::run(&arguments, context),
            Command::Requests(arguments) => requests::run(&arguments, context),
            Command::Report(arguments) => report::run(&arguments),
            Command::Diff(arguments) => diff::run(&arguments),
            Command::Init(arguments) => init::run(&arguments, context),
            Command::Schema(arguments) => schema::run(&arguments, context),
            Command::Lint(arguments) => lint::run(&arguments, context),
            Command::Fill(arguments) => fill::run(&arguments, context),
            Command::Explore(arguments) => explore::run(&arguments, context),
            Command::Grow(arguments) => grow::run(&arguments, context),
            Command::Completions { shell } => self.completions(shell),
        }
    }

    fn completions(&self, shell: clap_complete::Shell) -> Result<ExitCode, Failure> {
        use clap_complete::Generator;

        let mut command = self.parser().bin_name(self.context.program);
        command.build();
        output::write(None, |out| shell.try_generate(&command, out))?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Exit status 0 or 1.
pub fn exit_status(success: bool) -> ExitCode {
    if success { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
