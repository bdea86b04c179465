//! What a suite's own commands can use.

use std::path::Path;

use super::{
    Failure,
    arguments::{ProjectArguments, from_here, option},
    terminal::Terminal,
};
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
        let project = arguments.open(self)?;
        let config = config.map(|path| option("config", &from_here(path, &project)));
        Ok(OpenProject { project, program: self.program, config })
    }
}

/// A project whose `runner.toml` has been read.
pub struct OpenProject {
    project: Project,
    program: &'static str,
    /// The option that named the file, if one did.
    config: Option<String>,
}

impl OpenProject {
    /// The names of the implementations in `runner.toml`.
    pub fn implementations(&self) -> impl Iterator<Item = &str> {
        self.project.config.implementations.keys().map(String::as_str)
    }

    /// What `runner.toml` says of this implementation, if it is a live node.
    pub fn node<'a>(&'a self, name: &'a str) -> Option<Node<'a>> {
        run::node(&self.project, name, self.project.config.implementations.get(name)?)
    }

    /// Fails unless the implementation exists and is well configured.
    pub fn check(&self, name: &str) -> Result<(), Failure> {
        Ok(ImplementationUnderTest::named(&self.project, name).map(drop)?)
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
        self.project.keep_only_suites()?;
        let tested = ImplementationUnderTest::named(&self.project, implementation)?;
        let plan = self.project.load(&[format!("suite:{suite}").into()], Hashing::Skip);
        let count = plan.cases().filter(|case| selects(case.name())).count();
        let mut report = Report::new(&plan, vec![tested.name.clone()]);
        let mut terminal = Terminal::new(count).with_text(&report, true);
        interrupt::listen();
        let options = Options {
            selects: &|_, case| selects(case.name()),
            allows_skips: true,
            rerun: &|tested, case| {
                let choices = [option("impl", &tested.name), option("filter", case.name())];
                let options: Vec<_> = self.config.iter().cloned().chain(choices).collect();
                Some(format!("{} run suite:{suite} {}", self.program, options.join(" ")))
            },
            ..Options::all(Detail::Brief)
        };
        Run::new(&self.project, &plan, [&tested]).execute(&options, |result| {
            // The user has no file to look the place up in.
            let result = CaseResult { location: None, quote: None, ..result };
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
