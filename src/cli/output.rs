//! Where a command's output goes: standard output, or a file that is replaced whole or not at all.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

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

/// Refuses an output path that the command has read, or is `yet_to_read`.
pub fn protect(output: &Path, yet_to_read: &[PathBuf]) -> Result<(), Failure> {
    let Ok(target) = output.canonicalize() else { return Ok(()) };
    let is_target = |input: &PathBuf| input.canonicalize().is_ok_and(|input| input == target);
    if crate::base::files::inputs().iter().chain(yet_to_read).any(is_target) {
        return Err(Failure::Usage(format!("{} is an input, and would be overwritten", output.display())));
    }
    Ok(())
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
    // `/dev/stdout` may lead to a log that the shell appends to.
    let is_open_as = |stream: io::Result<Handle>| {
        stream.is_ok_and(|stream| Handle::from_path(path).is_ok_and(|file| file == stream))
    };
    if is_open_as(Handle::stdout()) {
        return buffered(Stdout, produce);
    } else if is_open_as(Handle::stderr()) {
        return buffered(io::stderr(), produce);
    }
    // Writing through a link keeps the link.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    // Made as any file is, so that it gets the usual permissions and not a temporary file's.
    let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Some(metadata) = existing {
        draft.as_file().set_permissions(metadata.permissions())?;
    }
    buffered(draft.as_file_mut(), produce)?;
    draft.as_file().sync_all()?;
    draft.persist(&path).map(drop).map_err(|error| error.error)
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
