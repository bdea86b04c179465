//! `vecrun fill`.

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use clap::Args;

use super::{
    Context, Failure,
    arguments::{Implementations, ProjectArguments},
    complain, exit_status, output,
};
use crate::{
    authoring::fill::{Filled, Options, fill},
    base::{
        interrupt, parallel,
        text::{counted, printable},
    },
    cases::{Hashing, VectorFile},
    run::{ImplementationUnderTest, Project, REFERENCE},
};

/// A file whose every case has the same fault would bury the terminal.
const MOST_FAULTS_SHOWN: usize = 50;
/// Files written at once. Each waits for the disk, not for a core.
const WRITERS: usize = 16;

#[derive(Args)]
#[command(group = clap::ArgGroup::new("destination").required(true))]
pub(super) struct Arguments {
    /// The vector file; with --in-place, any files and folders
    #[arg(value_name = "FILE", required = true)]
    paths: Vec<PathBuf>,
    /// Write the filled file here
    #[arg(long, value_name = "NEW", group = "destination")]
    out: Option<PathBuf>,
    /// Write over each file that lacks something
    #[arg(long, group = "destination")]
    in_place: bool,
    /// Also correct the expectations that differ from the answer
    #[arg(long)]
    replace: bool,
    /// Also add the values that subset comparison lets a case leave out
    #[arg(long)]
    complete: bool,
    #[command(flatten)]
    overwrite: output::Overwrite,
    #[command(flatten)]
    project: ProjectArguments,
    #[command(flatten)]
    implementations: Implementations,
}

pub(super) fn run(arguments: &Arguments, context: &Context) -> Result<ExitCode, Failure> {
    let Arguments { paths, out, replace, complete, implementations, .. } = arguments;
    let mut project = arguments.project.open(context)?;
    let tested = answerer(implementations, &mut project)?;
    if let Some(missing) = paths.iter().find(|path| !path.exists()) {
        return Err(Failure::Usage(format!("{}: no such file or folder", missing.display())));
    }
    if let Some(out) = out {
        if paths.len() > 1 || paths.iter().any(|path| path.is_dir()) {
            return Err(Failure::Usage("--out takes one FILE; fill several with --in-place".into()));
        }
        arguments.overwrite.check(out, paths, None)?;
    }

    interrupt::listen();
    let (mut finished, mut faults) = (Vec::new(), Vec::new());
    for source in project.find(paths) {
        let contents = source
            .read()
            .map_err(|cause| Failure::Failed(format!("{}: {cause}", source.file.path.display())))?;
        let bytes = contents[0].clone().unwrap_or_default();
        let file = VectorFile::from_contents(&project.layouts, &source, contents, Hashing::Skip);
        match fill(&project, &tested, &file, bytes, Options { replace: *replace, complete: *complete }) {
            Ok(filled) if filled.cases == 0 && out.is_none() => {}
            Ok(filled) => finished.push((out.clone().unwrap_or(file.path), filled)),
            Err(found) => faults.extend(found),
        }
    }
    if !faults.is_empty() {
        faults.iter().take(MOST_FAULTS_SHOWN).for_each(|fault| complain(&fault.to_string()));
        return Err(Failure::Failed(format!("{}; nothing was written", counted(faults.len(), "fault"))));
    }

    tested.finish().map_err(|fault| Failure::Failed(format!("{fault}\nnothing was written")))?;

    // Standard error, since the file may be going to standard output.
    let say = |line: &str| drop(writeln!(io::stderr(), "{}", printable(line)));
    if finished.is_empty() {
        say("nothing is missing");
    }
    let mut is_whole = true;
    let write = |(path, filled): &(PathBuf, Filled)| {
        output::write(Some(path), |out| out.write_all(&filled.bytes))?;
        Ok(format!("{}: filled {}", path.display(), counted(filled.cases, "case")))
    };
    parallel::in_order(&finished, WRITERS, write, |written| match written {
        Ok(line) => say(&line),
        Err(Failure::Failed(message) | Failure::Usage(message)) => {
            complain(&message);
            is_whole = false;
        }
    });
    Ok(exit_status(is_whole))
}

/// The one implementation chosen, or else the reference.
fn answerer(
    implementations: &Implementations,
    project: &mut Project,
) -> Result<ImplementationUnderTest, Failure> {
    if implementations.is_empty() {
        return Ok(ImplementationUnderTest::named(project, REFERENCE)?);
    }
    match <[_; 1]>::try_from(implementations.choose(project)?) {
        Ok([chosen]) => Ok(chosen.tested),
        Err(_) => Err(Failure::Usage("fill takes its answers from one implementation; choose one".into())),
    }
}
