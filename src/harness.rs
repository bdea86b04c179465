//! The entry point for another crate's tests: one libtest case a vector and implementation.

use std::{
    env,
    path::PathBuf,
    process::ExitCode,
    sync::{Arc, Mutex, PoisonError, mpsc},
    thread,
};

use libtest_mimic::{Arguments, Completion, Conclusion, Failed, Trial};

use crate::{
    Implementation, Operation, SetupError,
    plan::{Entry, Hashing, Plan},
    problem::{printable, shell_word},
    process::interrupt,
    project::{Overrides, Project},
    report::{CaseResult, Report, Status, Summary, text},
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
        if env::args_os().nth(1).is_some_and(|first| first == crate::node_l2::player::REFERENCE_NODE) {
            return crate::node_l2::node::main(env::args().skip(2));
        }
        let arguments = Arguments::from_args();
        if let Some(paths) = env::var_os(PATH_VARIABLE).filter(|paths| !paths.is_empty()) {
            self.paths = env::split_paths(&paths).collect();
        }
        match self.open() {
            Ok((project, paths, subjects)) => run_as_tests(&arguments, &project, &paths, &subjects),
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

type TestResult = Result<Completion, Failed>;

fn run_as_tests(
    arguments: &Arguments,
    project: &Project,
    paths: &[PathBuf],
    subjects: &[Subject],
) -> ExitCode {
    // nextest starts a process for each case, which should read no file but that case's.
    let exact = arguments.filter.as_deref().filter(|_| arguments.exact);
    let wanted = exact.map(|name| {
        let prefixes = subjects.iter().filter(|subject| !subject.is_reference()).map(prefix);
        prefixes.filter_map(|prefix| name.strip_prefix(&prefix)).min_by_key(|rest| rest.len()).unwrap_or(name)
    });
    let plan = Plan::load_for(project, paths, wanted.as_slice(), Hashing::Skip);
    let is_one_vector = wanted.is_some_and(|name| plan.entries().any(|entry| entry.name() == name));
    let strays: Vec<_> = subjects
        .iter()
        .map(|subject| (!is_one_vector).then(|| strays::find(project, &plan, subject)))
        .collect();

    let tests = subjects.iter().zip(&strays).map(|(subject, strays)| {
        (subject, plan.entries().chain(strays.iter().flat_map(Plan::entries)).collect())
    });
    let (conclusion, summary) = run_beside_libtest(arguments, project, &tests.collect::<Vec<_>>());
    // The program is about to end, and freeing a large plan piece by piece would only delay that.
    std::mem::forget(plan);

    if summary.partial > 0 {
        eprintln!(
            "note: {} of the passes are partial; `vecrun run` lists what could not be checked",
            summary.partial
        );
    }
    // Under nextest this process is one case of a run, not the run.
    if summary.skip > 0 && summary.skip == summary.total() && env::var_os("NEXTEST").is_none() {
        eprintln!("error: nothing was checked: every selected case was skipped");
        return ExitCode::FAILURE;
    }
    conclusion.exit_code()
}

/// The runner works ahead in the background, so that adapters are pipelined; each libtest case only
/// collects its result.
fn run_beside_libtest(
    arguments: &Arguments,
    project: &Project,
    tests: &[(&Subject, Vec<Entry<'_>>)],
) -> (Conclusion, Summary) {
    let (sender, receiver) = mpsc::channel::<TestResult>();
    let receiver = Arc::new(Mutex::new(receiver));
    let trial = |subject: &Subject, entry: Entry<'_>| {
        let receiver = Arc::clone(&receiver);
        let collect = move || receiver.lock().unwrap_or_else(PoisonError::into_inner).recv()?;
        // In a plain run the case itself says that it is ignored, and why.
        let is_ignored = (arguments.list || arguments.ignored) && is_known_to_skip(subject, entry);
        Trial::ignorable_test(test_name(subject, entry), collect).with_ignored_flag(is_ignored)
    };
    let runs_all =
        arguments.filter.is_none() && arguments.skip.is_empty() && !arguments.ignored && !arguments.bench;
    let runs = |trial: Trial| !arguments.is_filtered_out(&trial) && !arguments.is_ignored(&trial);

    interrupt::listen();
    let mut summary = Summary::default();
    let conclusion = thread::scope(|scope| {
        scope.spawn(|| {
            let sender = sender;
            for (subject, entries) in tests.iter().filter(|_| !arguments.list) {
                let selected: Vec<_> = entries
                    .iter()
                    .copied()
                    .filter(|entry| runs_all || runs(trial(subject, *entry)))
                    .collect();
                let rerun = |entry: Entry<'_>| Some(rerun_command(&test_name(subject, entry)));
                let runner = Runner {
                    project,
                    subject,
                    detail: Detail::Brief,
                    most_workers: arguments.test_threads,
                    rerun: &rerun,
                };
                runner.run(&selected, |result| {
                    summary.add(result.status);
                    sender.send(test_result(&result)).ok();
                });
            }
        });
        let trials =
            tests.iter().flat_map(|(subject, entries)| entries.iter().map(|entry| trial(subject, *entry)));
        // One thread takes the results in the order in which they are sent.
        libtest_mimic::run(&Arguments { test_threads: Some(1), ..arguments.clone() }, trials.collect())
    });
    (conclusion, summary)
}

fn test_name(subject: &Subject, entry: Entry<'_>) -> String {
    prefix(subject) + entry.name()
}

/// What stands before a case's name in the name of its test.
fn prefix(subject: &Subject) -> String {
    if subject.is_reference() { String::new() } else { format!("{}::", printable(&subject.name)) }
}

fn is_known_to_skip(subject: &Subject, entry: Entry<'_>) -> bool {
    !subject.is_reference()
        && entry.operation().is_some_and(|operation| subject.route(operation).is_none())
        && subject.known_failures.get(entry.name()).is_none()
        && entry.resolve().is_ok_and(|resolved| resolved.expectation.is_ok())
}

fn test_result(result: &CaseResult) -> TestResult {
    match result.status {
        Status::Pass | Status::Partial => Ok(Completion::Completed),
        Status::Skip | Status::KnownFailure => {
            let reason = printable(result.reason.as_deref().unwrap_or_default());
            Ok(Completion::ignored_with(format_args!("{}: {reason}", result.status)))
        }
        Status::Fail | Status::Error => {
            Err(format!("{}\n{}", result.status, text::explain(result).join("\n")).into())
        }
    }
}

fn rerun_command(test: &str) -> String {
    let paths = env::var(PATH_VARIABLE).map(|paths| format!("{PATH_VARIABLE}={} ", shell_word(&paths)));
    // Cargo names a test program for its target, with a hash after it.
    let program = env::current_exe().ok();
    let target = program.as_deref().and_then(|path| path.file_stem()?.to_str()?.rsplit_once('-'));
    let target = target.map(|(target, _)| format!(" --test {}", shell_word(target)));
    format!(
        "{}cargo test{} -- --exact {}",
        paths.unwrap_or_default(),
        target.unwrap_or_default(),
        shell_word(test)
    )
}
