//! `vecrun fill`.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::ExitCode,
    sync::{Mutex, PoisonError},
};

use clap::Args;
use sha2::{Digest, Sha256};

use super::{
    Context, Failure,
    arguments::{Implementations, ProjectArguments},
    complain, complain_of, exit_status, output,
};
use crate::{
    authoring::fill::{self, Content, Options, fill},
    base::{
        interrupt, parallel,
        text::{counted, printable},
    },
    cases::{Hashing, VectorFile},
    run::{ImplementationUnderTest, Project, REFERENCE},
};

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
    let options = Options { replace: *replace, complete: *complete };
    let (mut finished, mut faults) = (Vec::new(), Vec::new());
    for source in project.find(paths) {
        let contents = source
            .read()
            .map_err(|cause| Failure::Failed(format!("{}: {cause}", source.file.path.display())))?;
        let mut content = Content::like(contents[0].as_deref().unwrap_or_default());
        let mut file = VectorFile::from_contents(&project.layouts, &source, contents, Hashing::Record);
        match (fill(&project, &tested, &file, options, &mut content), out) {
            (Ok(0), None) => {}
            (Ok(cases), Some(out)) => {
                if cases == 0 {
                    let refuse = |why| Failure::Failed(format!("{}: {why}", file.path.display()));
                    fill::copy(&file, &mut content).map_err(refuse)?;
                }
                finished.push(Filled { path: out.clone(), replaces: None, content: content.into(), cases });
            }
            (Ok(cases), None) => {
                let replaces = Some(file.hashes.swap_remove(0).sha256);
                finished.push(Filled { path: file.path, replaces, content: content.into(), cases });
            }
            (Err(found), _) => faults.extend(found),
        }
    }
    if !faults.is_empty() {
        complain_of(&faults);
        return Err(Failure::Failed(format!("{}; nothing was written", counted(faults.len(), "fault"))));
    }

    tested.finish().map_err(|fault| Failure::Failed(format!("{fault}\nnothing was written")))?;
    let obstacles: Vec<_> = finished.iter().filter_map(|filled| filled.obstacle()).collect();
    if !obstacles.is_empty() {
        return Err(Failure::Failed(format!("{}\nnothing was written", obstacles.join("\n"))));
    }

    // Standard error, since the file may be going to standard output.
    let say = |line: &str| drop(writeln!(io::stderr(), "{}", printable(line)));
    if finished.is_empty() {
        say("nothing is missing");
    }
    let mut is_whole = true;
    parallel::in_order(&finished, WRITERS, Filled::write, |written| match written {
        Ok(line) => say(&line),
        Err(Failure::Failed(message) | Failure::Usage(message)) => {
            complain(&message);
            is_whole = false;
        }
    });
    Ok(exit_status(is_whole))
}

/// A file that is ready to be written.
struct Filled {
    path: PathBuf,
    /// The SHA-256 of the file that was filled, if that is the one to be replaced.
    replaces: Option<String>,
    content: Mutex<Content>,
    cases: usize,
}

impl Filled {
    /// Why writing would lose something, if it would.
    fn obstacle(&self) -> Option<String> {
        let (read, path) = (self.replaces.as_ref()?, &self.path);
        // Replacing a file needs no right to write to it, so that right is tried here.
        let may_write = || File::options().append(true).open(path).is_ok();
        let why = match path.metadata() {
            Ok(metadata) if !metadata.is_file() => "is not a regular file; give --out",
            Ok(metadata) if metadata.permissions().readonly() || !may_write() => {
                "is read-only; make it writable, or give --out"
            }
            Ok(_) if sha256(path).is_ok_and(|now| now == *read) => return None,
            _ => "was changed or removed while it was being filled; run `fill` again",
        };
        Some(format!("{} {why}", path.display()))
    }

    /// Returns the line that says so.
    fn write(&self) -> Result<String, Failure> {
        output::write(Some(&self.path), |out| {
            self.content.lock().unwrap_or_else(PoisonError::into_inner).copy_to(out)?;
            // Once more, as writing this and the other files took time.
            self.obstacle().map_or(Ok(()), |obstacle| Err(io::Error::other(obstacle)))
        })?;
        Ok(format!("{}: filled {}", self.path.display(), counted(self.cases, "case")))
    }
}

fn sha256(path: &Path) -> io::Result<String> {
    let (mut file, mut digest) = (BufReader::with_capacity(1 << 16, File::open(path)?), Sha256::new());
    while let chunk @ [_, ..] = file.fill_buf()? {
        digest.update(chunk);
        let length = chunk.len();
        file.consume(length);
    }
    Ok(hex::encode(digest.finalize()))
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
