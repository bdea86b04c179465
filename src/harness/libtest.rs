//! Cases as libtest's tests: their names, their selection and their results.

use std::{
    env,
    path::PathBuf,
    process::ExitCode,
    sync::{Arc, Mutex, PoisonError, mpsc},
    thread,
};

use libtest_mimic::{Completion, Conclusion, Failed, Trial};

use super::{
    PATH_VARIABLE,
    arguments::Arguments,
    listing::{self, Listing},
};
use crate::{
    base::{
        SetupError, interrupt,
        text::{printable, shell_word},
    },
    cases::{Case, Hashing},
    model::{Status, Summary},
    report::{CaseResult, text},
    run::{self, Detail, ImplementationUnderTest, Options, Project, Run},
};

type TestResult = Result<Completion, Failed>;

pub(super) fn run(
    arguments: &Arguments,
    project: &Project,
    paths: &[PathBuf],
    under_test: &[ImplementationUnderTest],
) -> Result<ExitCode, SetupError> {
    let exact = arguments.exact_name();
    let wanted = exact.map(|name| {
        let prefixes = under_test.iter().filter(|tested| !tested.is_reference()).map(prefix);
        prefixes.filter_map(|prefix| name.strip_prefix(&prefix)).min_by_key(|rest| rest.len()).unwrap_or(name)
    });
    let listing = Listing::of_this_run(project, paths);
    let record = listing.as_ref().zip(wanted).and_then(|(listing, name)| listing.record(name));
    let plan = match &listing {
        Some(listing) if arguments.libtest.list && !arguments.libtest.ignored => {
            Some(listing.load_and_save(project, paths))
        }
        _ => record.as_deref().and_then(listing::plan),
    };
    let plan = plan.unwrap_or_else(|| project.load_for(paths, wanted.as_slice(), Hashing::Skip));
    let is_one_vector = wanted.is_some_and(|name| plan.cases().any(|case| case.name() == name));
    if !is_one_vector {
        project.refuse_foreign(&plan)?;
    }
    let run = Run::new(project, &plan, under_test);
    let run = if is_one_vector { run } else { run.with_unused_entries(paths) };
    let (conclusion, summaries) = run_beside_libtest(arguments, project, &run);

    let partial: usize = summaries.iter().map(|(_, summary)| summary.partial).sum();
    if partial > 0 {
        eprintln!("note: {partial} of the passes are partial; `vecrun run` lists what could not be checked");
    }
    // Under nextest this process is one case of a run, which must go on if that case is skipped.
    let is_under_nextest = env::var_os("NEXTEST").is_some();
    let idle = summaries.iter().find(|(_, summary)| summary.total() == summary.skip);
    if let Some((name, _)) = idle.filter(|_| !is_under_nextest) {
        eprintln!("error: nothing was checked: `{}` skipped every selected case", printable(name));
        return Ok(ExitCode::FAILURE);
    }
    if is_under_nextest && exact.is_some() && !arguments.libtest.list && summaries.is_empty() {
        eprintln!("error: nothing was checked: this case has gone since it was listed");
        return Ok(ExitCode::FAILURE);
    }
    Ok(conclusion.exit_code())
}

/// The runner works ahead in the background, so that adapters are pipelined; each libtest case only
/// collects its result. Returns the counts of each implementation that has results.
fn run_beside_libtest(
    arguments: &Arguments,
    project: &Project,
    run: &Run<'_>,
) -> (Conclusion, Vec<(String, Summary)>) {
    let libtest = &arguments.libtest;
    // In a plain run the case itself says that it is ignored, and why.
    let is_ignored = |tested: &_, case: Case<'_>| {
        (libtest.list || libtest.ignored) && is_known_to_skip(project, tested, case)
    };
    let runs = |tested: &_, case: Case<'_>| {
        !(libtest.list || libtest.bench)
            && (arguments.selects_all() || arguments.selects(&test_name(tested, case)))
            && (!libtest.ignored || is_ignored(tested, case))
    };
    let (sender, receiver) = mpsc::channel::<TestResult>();
    let receiver = Arc::new(Mutex::new(receiver));
    let trial = |(tested, case): (&ImplementationUnderTest, Case<'_>)| {
        let receiver = Arc::clone(&receiver);
        let collect = move || receiver.lock().unwrap_or_else(PoisonError::into_inner).recv()?;
        let name = Some(test_name(tested, case)).filter(|name| arguments.selects(name));
        Trial::ignorable_test(name.unwrap_or_default(), collect).with_ignored_flag(is_ignored(tested, case))
    };
    // libtest-mimic takes one filter only, so it is told to leave out the trials that were given no name.
    // Its one thread takes the results in the order in which they are sent.
    let skip = if arguments.selects_all() { Vec::new() } else { vec![String::new()] };
    let for_mimic = libtest_mimic::Arguments { exact: true, skip, test_threads: Some(1), ..libtest.clone() };

    let mut summaries = Vec::<(String, Summary)>::new();
    let conclusion = thread::scope(|scope| {
        let judge_all = || {
            let sender = sender;
            let options = Options {
                selects: &runs,
                most_workers: libtest.test_threads,
                rerun: &|tested, case| Some(rerun_command(&test_name(tested, case))),
                ..Options::all(Detail::Brief)
            };
            run.execute(&options, |result| {
                if summaries.last().is_none_or(|(name, _)| *name != result.implementation) {
                    summaries.push((result.implementation.clone(), Summary::default()));
                }
                summaries.last_mut().into_iter().for_each(|(_, summary)| summary.add(result.status));
                sender.send(test_result(&result)).ok();
            });
        };
        // Threads would cost more than one case does, and it has no results to save from Ctrl-C.
        if arguments.exact_name().is_some() {
            judge_all();
        } else {
            interrupt::listen();
            scope.spawn(judge_all);
        }
        libtest_mimic::run(&for_mimic, run.cases().map(trial).collect())
    });
    (conclusion, summaries)
}

pub(super) fn test_name(tested: &ImplementationUnderTest, case: Case<'_>) -> String {
    prefix(tested) + case.name()
}

/// What stands before a case's name in the name of its test.
fn prefix(tested: &ImplementationUnderTest) -> String {
    if tested.is_reference() { String::new() } else { format!("{}::", printable(&tested.name)) }
}

/// nextest does not run what is listed as ignored, so this holds only where running could not fail.
fn is_known_to_skip(project: &Project, tested: &ImplementationUnderTest, case: Case<'_>) -> bool {
    let is_left_out = |operation| tested.route(operation).is_none() || tested.excludes(case);
    !tested.is_reference()
        && case.operation().is_some_and(is_left_out)
        && run::prepare(project, tested, case)
            .is_err_and(|verdict| run::listed(tested, case, verdict, None).status == Status::Skip)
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
