//! `vecrun init`. The files that it writes are in `init/`.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use clap::{Args, ValueEnum};

use super::{Failure, output};
use crate::{base::text::shell_word, run::config};

#[derive(Args)]
pub(super) struct Arguments {
    /// The adapter's language
    #[arg(long, value_enum, default_value_t = Language::Python)]
    language: Language,
    /// The project's folder, which is made if need be
    #[arg(default_value = ".")]
    folder: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum Language {
    Python,
    Javascript,
    Rust,
}

/// A file's path within the project, and its content.
type NewFile<'a> = (&'a str, &'a str);

/// An adapter to start from.
struct Starter {
    name: &'static str,
    /// Its table's keys in `runner.toml`.
    settings: &'static str,
    /// The file with the operations.
    source: NewFile<'static>,
    support: &'static [NewFile<'static>],
}

const FIRST_VECTORS: NewFile<'_> = ("vectors/parse-port.json", include_str!("init/parse-port.json"));

impl Language {
    fn starter(self) -> Starter {
        match self {
            Self::Python => Starter {
                name: "python",
                settings: if cfg!(windows) {
                    r#"command = "python adapter.py""#
                } else {
                    r#"command = "python3 adapter.py""#
                },
                source: ("adapter.py", include_str!("init/adapter.py")),
                support: &[],
            },
            Self::Javascript => Starter {
                name: "javascript",
                settings: r#"command = "node adapter.mjs""#,
                source: ("adapter.mjs", include_str!("init/adapter.mjs")),
                support: &[],
            },
            Self::Rust => Starter {
                name: "rust",
                settings: "command = \"cargo run --quiet --manifest-path adapter/Cargo.toml\"\n\
                           # Seconds to wait for a reply. The first one waits for the build.\n\
                           timeout = 300",
                source: ("adapter/src/main.rs", include_str!("init/adapter.rs")),
                support: &[
                    ("adapter/Cargo.toml", include_str!("init/adapter.cargo.toml")),
                    ("adapter/.gitignore", "/target\n"),
                ],
            },
        }
    }
}

pub(super) fn run(Arguments { language, folder }: &Arguments) -> Result<ExitCode, Failure> {
    let Starter { name, settings, source, support } = language.starter();
    let table = format!("[implementations.{name}]\n{settings}\n");
    let configuration = format!("# Place files, and folders of them.\npaths = [\"vectors\"]\n\n{table}");
    let is_new_project = !exists(&folder.join(config::FILE_NAME));

    let mut files =
        if is_new_project { vec![(config::FILE_NAME, &*configuration), FIRST_VECTORS] } else { Vec::new() };
    files.push(source);
    files.extend(support);
    create_all(folder, &files)?;

    let (source, _) = source;
    let enter = if folder == Path::new(".") {
        String::new()
    } else {
        format!("cd {} && ", shell_word(&folder.to_string_lossy()))
    };
    output::write(None, |out| {
        files.iter().try_for_each(|(path, _)| writeln!(out, "wrote {}", within(folder, path).display()))?;
        if is_new_project {
            writeln!(out, "\nRun the example:\n\n    {enter}vecrun run\n")?;
            writeln!(out, "Then put your own vectors in vectors/, and their operations in {source}.")
        } else {
            writeln!(out, "\n{} is unchanged. Add these lines to it:\n\n{table}", config::FILE_NAME)?;
            writeln!(out, "Put the operations that `vecrun requests` asks for in {source}, then:\n")?;
            writeln!(out, "    {enter}vecrun run --impl {name}")
        }
    })?;
    Ok(ExitCode::SUCCESS)
}

/// Writes nothing if any of the files is there already.
fn create_all(folder: &Path, files: &[NewFile<'_>]) -> Result<(), Failure> {
    if let Some(taken) = files.iter().map(|(path, _)| within(folder, path)).find(|path| exists(path)) {
        return Err(Failure::Usage(format!("{} already exists, so nothing was written", taken.display())));
    }
    files.iter().try_for_each(|(path, content)| {
        let path = within(folder, path);
        create(&path, content)
            .map_err(|error| Failure::Failed(format!("cannot write {}: {error}", path.display())))
    })
}

fn create(path: &Path, content: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::create_new(path)?.write_all(content.as_bytes())
}

fn within(folder: &Path, path: &str) -> PathBuf {
    folder.strip_prefix(".").unwrap_or(folder).join(path)
}

/// A link counts, wherever it leads.
fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}
