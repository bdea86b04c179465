//! The entry point for another crate's tests: one libtest case a vector and implementation.

#[cfg(feature = "accept")]
mod accept;
mod arguments;
mod libtest;
mod listing;

use std::{env, path::PathBuf, process::ExitCode, sync::Arc};

use crate::{
    base::SetupError,
    cases::Hashing,
    implementation::Implementation,
    model::Operation,
    report::Report,
    run::{self, Detail, ImplementationUnderTest, Options, Overrides, Project, Run, Suite},
};

/// Replaces the configured paths; several are joined as in `PATH`.
const PATH_VARIABLE: &str = "VECRUN_PATH";
/// Has the test target do as `vecrun accept` does: `1`, `prune`, or the reason.
const ACCEPT_VARIABLE: &str = "VECRUN_ACCEPT";

/// Runs a project's vectors from Rust.
///
/// It reads the nearest `runner.toml`, if there is one. It judges the implementations that are
/// registered here or named there; with none, the reference.
#[must_use]
pub struct Harness {
    suites: Vec<Suite>,
    overrides: Overrides,
    paths: Vec<PathBuf>,
    implementations: Vec<Arc<dyn Implementation>>,
}

impl Harness {
    /// A harness that knows just these suites, and none of the built-in ones.
    pub fn with_suites(suites: Vec<Suite>) -> Self {
        Self { suites, overrides: Overrides::default(), paths: Vec::new(), implementations: Vec::new() }
    }

    /// Adds a suite.
    pub fn suite(mut self, suite: Suite) -> Self {
        self.suites.push(suite);
        self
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
        self.overrides.wants_reference = true;
        self.suite(Suite::default().operations([operation]))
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
        let (project, paths, under_test) = self.open()?;
        let plan = project.load(&paths, Hashing::Record);
        project.refuse_foreign(&plan)?;
        let mut report = Report::new(&plan, under_test.iter().map(|tested| tested.name.clone()).collect());
        let run = Run::new(&project, &plan, &under_test).with_unused_entries(&paths);
        run.execute(&Options::all(Detail::Full), |result| report.add(result));
        Ok(report)
    }

    /// Acts as the `main` of a test target with `harness = false`.
    #[must_use = "return this from `main`, or a failing run will look green"]
    pub fn run(mut self) -> ExitCode {
        if let Some(status) = run::run_subprogram(&self.suites) {
            return status;
        }
        let arguments = arguments::Arguments::from_process();
        if let Some(paths) = env::var_os(PATH_VARIABLE).filter(|paths| !paths.is_empty()) {
            self.paths = env::split_paths(&paths).collect();
        }
        let acceptance =
            env::var(ACCEPT_VARIABLE).ok().filter(|value| !value.is_empty() && !arguments.libtest.list);
        self.overrides.is_accepting = acceptance.is_some();
        let outcome = self.open().and_then(|(project, paths, under_test)| match acceptance {
            None => libtest::run(&arguments, &project, &paths, &under_test),
            #[cfg(feature = "accept")]
            Some(value) => accept::run(&value, &arguments, &project, &paths, &under_test),
            #[cfg(not(feature = "accept"))]
            Some(_) => Err(SetupError::new(format!("{ACCEPT_VARIABLE} needs vecrun's feature `accept`"))),
        });
        outcome.unwrap_or_else(|error| {
            eprintln!("error: {error}");
            ExitCode::from(2)
        })
    }

    pub(crate) fn open(self) -> Result<(Project, Vec<PathBuf>, Vec<ImplementationUnderTest>), SetupError> {
        let mut project = Project::open(self.suites, self.overrides)?;
        project.registered = self.implementations;
        let paths = if self.paths.is_empty() { project.configured_paths() } else { self.paths };
        let names = ImplementationUnderTest::default_names(&project);
        let under_test = names.iter().map(|name| ImplementationUnderTest::named(&project, name));
        let under_test = under_test.collect::<Result<_, _>>()?;
        Ok((project, paths, under_test))
    }
}
