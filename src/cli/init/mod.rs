//! `vecrun init`.

mod language;
mod suite;

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use clap::Args;

use self::{language::Language, suite::Survey};
use super::{Context, Failure, output};
use crate::{
    base::text::{printable, shell_word},
    run::config,
};

#[derive(Args)]
pub(super) struct Arguments {
    /// Set the project up for this suite, a file or a folder, which stays where and as it is
    #[arg(long, value_name = "PATH")]
    from: Option<PathBuf>,
    /// The adapter's language
    #[arg(long, value_enum, default_value_t = Language::Python)]
    language: Language,
    /// The project's folder, which is made if need be
    #[arg(default_value = ".")]
    folder: PathBuf,
}

/// A file's path within the project, and its content.
type NewFile<'a> = (&'a str, &'a str);

const FIRST_VECTORS: NewFile<'_> = ("vectors/parse-port.json", include_str!("starters/parse-port.json"));

pub(super) fn run(
    Arguments { from, language, folder }: &Arguments,
    context: &Context,
) -> Result<ExitCode, Failure> {
    let starter = language.starter();
    let (name, (source, example)) = (starter.name, starter.source);
    let survey = from.as_ref().map(|from| Survey::of(from, folder, &starter, &context.suites)).transpose()?;
    let adapter =
        survey.as_ref().map_or_else(|| example.to_owned(), |survey| starter.with_stubs(&survey.operations));
    let table = format!("[implementations.{name}]\n{}\n", starter.settings);
    let is_new_project = !exists(&folder.join(config::FILE_NAME));
    let configuration = match &survey {
        Some(survey) => format!("{}\n{table}{}", survey.settings, survey.layouts),
        None if is_new_project => {
            format!("# Vector files, folders of them, and globs.\npaths = [\"vectors\"]\n\n{table}")
        }
        None => table,
    };

    let mut files = Vec::new();
    if is_new_project {
        files.push((config::FILE_NAME, &*configuration));
        files.extend(survey.is_none().then_some(FIRST_VECTORS));
    }
    files.push((source, &adapter));
    files.extend(starter.support);
    create_all(folder, &files)?;

    let enter = if folder == Path::new(".") {
        String::new()
    } else {
        format!("cd {} && ", shell_word(&folder.to_string_lossy()))
    };
    output::write(None, |out| {
        files.iter().try_for_each(|(path, _)| writeln!(out, "wrote {}", within(folder, path).display()))?;
        let mut run = format!("    {enter}vecrun run");
        if !is_new_project {
            writeln!(out, "\n{} is unchanged. Add this to it:\n", config::FILE_NAME)?;
            configuration.lines().try_for_each(|line| writeln!(out, "{}", printable(line)))?;
            run = format!("{run} --impl {name}");
        }
        match &survey {
            Some(survey) => writeln!(out, "\n{}\n\n{run}", survey.advice(source)),
            None if is_new_project => {
                writeln!(out, "\nRun the example:\n\n{run}\n")?;
                writeln!(out, "Then put your own vectors in vectors/, and their operations in {source}.")
            }
            None => writeln!(
                out,
                "\nPut the operations that `vecrun requests` asks for in {source}, then:\n\n{run}"
            ),
        }
    })?;
    Ok(ExitCode::SUCCESS)
}

/// Writes all of the files or none.
fn create_all(folder: &Path, files: &[NewFile<'_>]) -> Result<(), Failure> {
    if let Some(taken) = files.iter().map(|(path, _)| within(folder, path)).find(|path| exists(path)) {
        return Err(Failure::Usage(format!("{} already exists, so nothing was written", taken.display())));
    }
    let mut made = Vec::new();
    for (path, content) in files {
        let path = within(folder, path);
        if let Err(error) = create(&path, content, &mut made) {
            let is_gone = |path: &&PathBuf| fs::remove_file(path).or_else(|_| fs::remove_dir(path)).is_ok();
            let left = made.iter().rev().filter(is_gone).count() < made.len();
            let outcome = if left { "some new files could not be removed" } else { "nothing was written" };
            return Err(Failure::Failed(format!("cannot write {}: {error}; {outcome}", path.display())));
        }
    }
    Ok(())
}

/// Adds each folder and file that it makes to `made`.
fn create(path: &Path, content: &str, made: &mut Vec<PathBuf>) -> io::Result<()> {
    let folders: Vec<_> = path.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty()).collect();
    for folder in folders.into_iter().rev() {
        if !folder.is_dir() {
            fs::create_dir(folder)?;
            made.push(folder.to_owned());
        }
    }
    let mut file = File::create_new(path)?;
    made.push(path.to_owned());
    file.write_all(content.as_bytes())
}

fn within(folder: &Path, path: &str) -> PathBuf {
    folder.strip_prefix(".").unwrap_or(folder).join(path)
}

/// A link counts, wherever it leads.
fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}
