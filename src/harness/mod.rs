//! The entry point for another crate's tests: one libtest case a vector and implementation.

mod libtest;
mod listing;

use std::{env, path::PathBuf, process::ExitCode, sync::Arc};

use libtest_mimic::Arguments;

use crate::{
    Implementation, Operation, SetupError,
    plan::{Hashing, Plan},
    project::{Overrides, Project},
    report::Report,
    runner::{Detail, Runner},
    strays,
    subject::Subject,
};

/// Replaces the configured paths; several are joined as in `PATH`.
const PATH_VARIABLE: &str = "VECRUN_PATH";

/// Runs a project's vectors from Rust.
///
/// It reads the nearest `runner.toml`, if there is one. It judges the implementations that are
/// registered here or named there; with none, the reference.
#[derive(Default)]
#[must_use]
pub struct Harness {
    overrides: Overrides,
    paths: Vec<PathBuf>,
    implementations: Vec<Arc<dyn Implementation>>,
}

impl Harness {
    /// A harness for the configured paths, by default the folder `vectors`.
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses this configuration instead of the nearest `runner.toml`.
    pub fn config(mut self, path: impl Into<PathBuf>) -> Self {
        self.overrides.config = Some(path.into());
        self
    }

    /// Runs this file or folder, and any other given here, instead of the configured paths.
    pub fn path(mut self, path: impl Into<PathBuf>) -> Self {
        self.paths.push(path.into());
        self
    }

    /// Adds an evaluator to the reference, for which a vector of an unknown operation is an error.
    pub fn operation(mut self, operation: Operation) -> Self {
        self.overrides.operations.push(operation);
        self
    }

    /// Judges an implementation. `[implementations.NAME]` in `runner.toml` may list its known failures.
    pub fn implementation(mut self, implementation: impl Implementation + 'static) -> Self {
        self.implementations.push(Arc::new(implementation));
        self
    }

    /// Runs every case and returns the results. It reads no arguments and prints nothing.
    ///
    /// Live scenarios need an implementation with a `launcher` here: the reference node starts by
    /// running this program again, which only [`Harness::run`] answers.
    pub fn report(self) -> Result<Report, SetupError> {
        let (project, paths, subjects) = self.open()?;
        let plan = Plan::load(&project, &paths, Hashing::Record);
        let mut report = Report::new(&plan, subjects.iter().map(|subject| subject.name.clone()).collect());
        for subject in &subjects {
            let strays = strays::find(&project, &plan, subject);
            let entries: Vec<_> = plan.entries().chain(strays.entries()).collect();
            let runner = Runner {
                project: &project,
                subject,
                detail: Detail::Full,
                most_workers: None,
                rerun: &|_| None,
            };
            runner.run(&entries, |result| report.add(result));
        }
        Ok(report)
    }

    /// Acts as the `main` of a test target with `harness = false`.
    #[must_use = "return this from `main`, or a failing run will look green"]
    pub fn run(mut self) -> ExitCode {
        // The player starts the reference node by running this same program.
        #[cfg(feature = "live")]
        if env::args_os()
            .nth(1)
            .is_some_and(|first| first == crate::suites::nps::node::player::REFERENCE_NODE)
        {
            return crate::suites::nps::node::reference::main(env::args().skip(2));
        }
        let arguments = Arguments::from_args();
        if let Some(paths) = env::var_os(PATH_VARIABLE).filter(|paths| !paths.is_empty()) {
            self.paths = env::split_paths(&paths).collect();
        }
        match self.open() {
            Ok((project, paths, subjects)) => libtest::run(&arguments, &project, &paths, &subjects),
            Err(error) => {
                eprintln!("error: {error}");
                ExitCode::from(2)
            }
        }
    }

    fn open(self) -> Result<(Project, Vec<PathBuf>, Vec<Subject>), SetupError> {
        let project = Project::open(self.overrides)?;
        let paths = if self.paths.is_empty() { project.configured_paths() } else { self.paths };
        let names = Subject::default_names(&project, &self.implementations);
        let subjects = names.iter().map(|name| Subject::named(&project, name, &self.implementations));
        let subjects = subjects.collect::<Result<_, _>>()?;
        Ok((project, paths, subjects))
    }
}
