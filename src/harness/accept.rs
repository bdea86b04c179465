//! `vecrun accept` for closures, which only their test target can run.

use std::{env, path::PathBuf, process::ExitCode};

use super::{ACCEPT_VARIABLE, arguments::Arguments, libtest::test_name};
use crate::{
    base::{SetupError, text::printable},
    cases::Hashing,
    run::{
        ImplementationUnderTest, Project,
        accept::{Settings, accept},
    },
};

/// `value` is that of the variable: `1`, `prune`, or the reason for new entries.
pub(super) fn run(
    value: &str,
    arguments: &Arguments,
    project: &Project,
    paths: &[PathBuf],
    under_test: &[ImplementationUnderTest],
) -> Result<ExitCode, SetupError> {
    if env::var_os("NEXTEST").is_some() {
        return Err(SetupError::new(format!(
            "{ACCEPT_VARIABLE} needs one process for all cases; use `cargo test`"
        )));
    }
    let plan = project.load(paths, Hashing::Skip);
    project.refuse_foreign(&plan)?;
    let settings = Settings {
        reason: Some(value).filter(|value| !matches!(*value, "1" | "true" | "prune")),
        only_prunes: value == "prune",
        paths,
        selects: &|tested, case| arguments.selects(&test_name(tested, case)),
        is_whole: arguments.selects_all() && paths == project.configured_paths(),
    };
    let outcome = accept(project, &plan, &Vec::from_iter(under_test), &settings)?;
    outcome.lines.iter().for_each(|line| println!("{}", printable(line)));
    Ok(if outcome.is_green { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
