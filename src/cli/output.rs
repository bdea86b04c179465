//! Where a command's output goes: standard output, or a file that is replaced whole or not at all.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use clap::Args;
use same_file::Handle;

use super::Failure;

const BUFFER_BYTES: usize = 1 << 16;

/// Gives `produce` the file at `path`, or standard output if there is none.
pub fn write(
    path: Option<&Path>,
    produce: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Failure> {
    match path {
        None => buffered(Stdout, produce)
            .map_err(|error| Failure::Failed(format!("cannot write the output: {error}"))),
        Some(path) => replace(path, produce)
            .map_err(|error| Failure::Failed(format!("cannot write {}: {error}", path.display()))),
    }
}

/// The `--force` option of a command that writes a file.
#[derive(Args, Clone, Copy)]
pub struct Overwrite {
    /// Write over a file that is not an earlier output of the same kind
    #[arg(long)]
    force: bool,
}

/// A kind of file that a command can make again, and so may replace unasked.
pub struct Replaceable {
    /// What messages call it, with its article.
    pub name: &'static str,
    /// Whether a file is one, given the text of its first and its last 64 KiB.
    pub recognises: fn(start: &str, end: &str) -> bool,
}

impl Overwrite {
    /// Refuses to write to `output` if that would lose something. Call it before the work begins.
    ///
    /// A file that the command has read, or is `yet_to_read`, is always refused. Any other needs
    /// `--force`, unless it is empty or `replaceable`.
    pub fn check(
        &self,
        output: &Path,
        yet_to_read: &[PathBuf],
        replaceable: Option<&Replaceable>,
    ) -> Result<(), Failure> {
        let Ok(target) = output.canonicalize() else { return Ok(()) };
        let refuse = |why: &str| Err(Failure::Usage(format!("{} {why}", output.display())));
        let is_target = |input: &PathBuf| input.canonicalize().is_ok_and(|input| input == target);
        if crate::base::files::inputs().iter().chain(yet_to_read).any(is_target) {
            return refuse("is an input, and would be overwritten");
        }
        let metadata = fs::metadata(&target)?;
        let is_stream = is_open_as(output, Handle::stdout()) || is_open_as(output, Handle::stderr());
        if self.force || is_stream || !metadata.is_file() || metadata.len() == 0 {
            return Ok(());
        }
        let obstacle = match replaceable {
            _ if metadata.permissions().readonly() => "is read-only".to_owned(),
            None => "exists".to_owned(),
            Some(kind) if ends(&target).is_ok_and(|[start, end]| (kind.recognises)(&start, &end)) => {
                return Ok(());
            }
            Some(kind) => format!("is not {} from vecrun", kind.name),
        };
        refuse(&format!("{obstacle}, and would be overwritten; choose another name, or give --force"))
    }
}

/// The start and the end of a file, as text.
fn ends(path: &Path) -> io::Result<[String; 2]> {
    let mut file = File::open(path)?;
    let (mut start, mut end) = (Vec::new(), Vec::new());
    (&file).take(BUFFER_BYTES as u64).read_to_end(&mut start)?;
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(BUFFER_BYTES as u64)))?;
    file.read_to_end(&mut end)?;
    let (start, encoding, _) = encoding_rs::UTF_8.decode(&start);
    Ok([start.into_owned(), encoding.decode(&end).0.into_owned()])
}

/// `/dev/stdout` may lead to a log that the shell appends to.
fn is_open_as(path: &Path, stream: io::Result<Handle>) -> bool {
    stream.is_ok_and(|stream| Handle::from_path(path).is_ok_and(|file| file == stream))
}

fn buffered(sink: impl Write, produce: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, sink);
    produce(&mut out)?;
    out.flush()
}

fn replace(path: &Path, produce: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    // A device or pipe must be written to, not replaced.
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return buffered(File::create(path)?, produce);
    }
    if is_open_as(path, Handle::stdout()) {
        return buffered(Stdout, produce);
    } else if is_open_as(path, Handle::stderr()) {
        return buffered(io::stderr(), produce);
    }
    crate::base::files::replace(path, |file| buffered(file, produce))
}

/// Standard output, on which a reader that has seen enough (`| head`) is no fault.
pub(super) struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(io::stdout().write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(io::stdout().flush())
    }
}

fn unless_closed(outcome: io::Result<()>) -> io::Result<()> {
    outcome.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}
