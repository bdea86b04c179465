//! What a suite's own commands can use.

use std::path::Path;

use super::{Failure, arguments::ProjectArguments, terminal::Terminal};
use crate::{
    base::interrupt,
    cases::Hashing,
    report::{CaseResult, Report},
    run::{self, Detail, ImplementationUnderTest, Node, Options, Project, Run, Suite},
};

/// The program that a command runs in.
pub struct Context {
    pub(super) program: &'static str,
    pub(super) suites: Vec<Suite>,
}

impl Context {
    /// Reads `config`, or else the nearest `runner.toml`.
    pub fn open(&self, config: Option<&Path>) -> Result<OpenProject, Failure> {
        let arguments = ProjectArguments { config: config.map(Path::to_owned), exclude: Vec::new() };
        arguments.open(self).map(OpenProject)
    }
}

/// A project whose `runner.toml` has been read.
pub struct OpenProject(Project);

impl OpenProject {
    /// The names of the implementations in `runner.toml`.
    pub fn implementations(&self) -> impl Iterator<Item = &str> {
        self.0.config.implementations.keys().map(String::as_str)
    }

    /// What `runner.toml` says of this implementation, if it is a live node.
    pub fn node<'a>(&'a self, name: &'a str) -> Option<Node<'a>> {
        run::node(&self.0, name, self.0.config.implementations.get(name)?)
    }

    /// Fails unless the implementation exists and is well configured.
    pub fn check(&self, name: &str) -> Result<(), Failure> {
        Ok(ImplementationUnderTest::named(&self.0, name).map(drop)?)
    }

    /// Runs the vectors embedded in `suite` whose names `selects` takes, and prints the text report.
    ///
    /// The project's own layouts and errata have no say in it. An interrupted run is a failure.
    pub fn run_suite(
        mut self,
        suite: &str,
        implementation: &str,
        selects: impl Fn(&str) -> bool + Sync,
    ) -> Result<Vec<CaseResult>, Failure> {
        self.0.keep_only_suites()?;
        let tested = ImplementationUnderTest::named(&self.0, implementation)?;
        let plan = self.0.load(&[format!("suite:{suite}").into()], Hashing::Skip);
        let count = plan.cases().filter(|case| selects(case.name())).count();
        let mut report = Report::new(&plan, vec![tested.name.clone()]);
        let mut terminal = Terminal::new(count).with_text(&report, true);
        interrupt::listen();
        let options = Options {
            selects: &|_, case| selects(case.name()),
            allows_skips: true,
            ..Options::all(Detail::Brief)
        };
        Run::new(&self.0, &plan, [&tested]).execute(&options, |result| {
            terminal.add(&result);
            report.add(result);
        });
        terminal.finish(&report)?;
        if interrupt::is_requested() {
            return Err(Failure::Failed("interrupted, so nothing was written".into()));
        }
        Ok(report.cases)
    }
}
