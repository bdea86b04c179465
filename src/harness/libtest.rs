//! Cases as libtest's tests: their names, their selection and their results.

use std::{
    env,
    path::PathBuf,
    process::ExitCode,
    sync::{Arc, Mutex, PoisonError, mpsc},
    thread,
};

use libtest_mimic::{Arguments, Completion, Conclusion, Failed, Trial};

use super::{
    PATH_VARIABLE,
    listing::{self, Listing},
};
use crate::{
    base::{
        interrupt,
        text::{printable, shell_word},
    },
    cases::{Case, Hashing},
    model::{Status, Summary},
    report::{CaseResult, text},
    run::{Detail, ImplementationUnderTest, Options, Project, Run},
};

type TestResult = Result<Completion, Failed>;

pub(super) fn run(
    arguments: &Arguments,
    project: &Project,
    paths: &[PathBuf],
    under_test: &[ImplementationUnderTest],
) -> ExitCode {
    let exact = exact_name(arguments);
    let wanted = exact.map(|name| {
        let prefixes = under_test.iter().filter(|tested| !tested.is_reference()).map(prefix);
        prefixes.filter_map(|prefix| name.strip_prefix(&prefix)).min_by_key(|rest| rest.len()).unwrap_or(name)
    });
    let listing = Listing::of_this_run(project, paths);
    let record = listing.as_ref().zip(wanted).and_then(|(listing, name)| listing.record(name));
    let plan = match &listing {
        Some(listing) if arguments.list && !arguments.ignored => Some(listing.load_and_save(project, paths)),
        _ => record.as_deref().and_then(listing::plan),
    };
    let plan = plan.unwrap_or_else(|| project.load_for(paths, wanted.as_slice(), Hashing::Skip));
    let is_one_vector = wanted.is_some_and(|name| plan.cases().any(|case| case.name() == name));
    let run = Run::new(project, &plan, under_test);
    let (conclusion, summary) =
        run_beside_libtest(arguments, &if is_one_vector { run } else { run.with_unused_entries() });

    if summary.partial > 0 {
        eprintln!(
            "note: {} of the passes are partial; `vecrun run` lists what could not be checked",
            summary.partial
        );
    }
    // Under nextest this process is one case of a run, which must go on if that case is skipped.
    let is_under_nextest = env::var_os("NEXTEST").is_some();
    if !is_under_nextest && summary.skip > 0 && summary.checked_nothing() {
        eprintln!("error: nothing was checked: every selected case was skipped");
        return ExitCode::FAILURE;
    }
    if is_under_nextest && exact.is_some() && !arguments.list && summary.total() == 0 {
        eprintln!("error: nothing was checked: this case has gone since it was listed");
        return ExitCode::FAILURE;
    }
    conclusion.exit_code()
}

/// The runner works ahead in the background, so that adapters are pipelined; each libtest case only
/// collects its result.
fn run_beside_libtest(arguments: &Arguments, run: &Run<'_>) -> (Conclusion, Summary) {
    let (sender, receiver) = mpsc::channel::<TestResult>();
    let receiver = Arc::new(Mutex::new(receiver));
    let trial = |tested: &ImplementationUnderTest, case: Case<'_>| {
        let receiver = Arc::clone(&receiver);
        let collect = move || receiver.lock().unwrap_or_else(PoisonError::into_inner).recv()?;
        // In a plain run the case itself says that it is ignored, and why.
        let is_ignored = (arguments.list || arguments.ignored) && is_known_to_skip(tested, case);
        Trial::ignorable_test(test_name(tested, case), collect).with_ignored_flag(is_ignored)
    };
    let runs_all =
        arguments.filter.is_none() && arguments.skip.is_empty() && !arguments.ignored && !arguments.bench;
    let runs = |trial: Trial| !arguments.is_filtered_out(&trial) && !arguments.is_ignored(&trial);

    let mut summary = Summary::default();
    let conclusion = thread::scope(|scope| {
        let judge_all = || {
            let sender = sender;
            let options = Options {
                selects: &|tested, case| !arguments.list && (runs_all || runs(trial(tested, case))),
                most_workers: arguments.test_threads,
                rerun: &|tested, case| Some(rerun_command(&test_name(tested, case))),
                ..Options::all(Detail::Brief)
            };
            run.execute(&options, |result| {
                summary.add(result.status);
                sender.send(test_result(&result)).ok();
            });
        };
        // Threads would cost more than one case does, and it has no results to save from Ctrl-C.
        if exact_name(arguments).is_some() {
            judge_all();
        } else {
            interrupt::listen();
            scope.spawn(judge_all);
        }
        let trials = run.cases().map(|(tested, case)| trial(tested, case));
        // One thread takes the results in the order in which they are sent.
        libtest_mimic::run(&Arguments { test_threads: Some(1), ..arguments.clone() }, trials.collect())
    });
    (conclusion, summary)
}

fn exact_name(arguments: &Arguments) -> Option<&str> {
    arguments.filter.as_deref().filter(|_| arguments.exact)
}

fn test_name(tested: &ImplementationUnderTest, case: Case<'_>) -> String {
    prefix(tested) + case.name()
}

/// What stands before a case's name in the name of its test.
fn prefix(tested: &ImplementationUnderTest) -> String {
    if tested.is_reference() { String::new() } else { format!("{}::", printable(&tested.name)) }
}

fn is_known_to_skip(tested: &ImplementationUnderTest, case: Case<'_>) -> bool {
    !tested.is_reference()
        && case.operation().is_some_and(|operation| tested.route(operation).is_none())
        && tested.known_failures.get(case.name()).is_none()
        && case.resolve().is_ok_and(|resolved| resolved.expectation.is_ok())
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
