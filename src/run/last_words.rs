//! A line that is printed only if this process dies.
//!
//! A stack overflow or an abort leaves no chance to run code. So the lines are kept in a nameless file, and a
//! shell prints the one at the file's offset when the pipe from this process closes. Choosing a line is then a
//! seek, which costs far less than a write.

use std::{
    fs::File,
    io::{Seek, SeekFrom, Write},
    process::Child,
    sync::{Mutex, PoisonError},
};

/// An offset at which there is nothing to print.
const SILENCE: u64 = 1 << 30;

#[cfg_attr(not(unix), expect(dead_code, reason = "it is made only on Unix"))]
pub(super) struct LastWords {
    file: File,
    shell: Mutex<Child>,
}

impl LastWords {
    /// None if it cannot be set up, or is not needed: nextest names the one case of a process itself.
    #[cfg(unix)]
    pub fn start() -> Option<Self> {
        use std::{
            env, fs,
            hash::BuildHasher,
            os::unix::process::CommandExt,
            process::{Command, Stdio},
        };

        if env::var_os("NEXTEST").is_some() {
            return None;
        }
        let path = env::temp_dir().join(format!("vecrun-{:x}", std::hash::RandomState::new().hash_one(0)));
        let file = File::create_new(&path).ok()?;
        fs::remove_file(&path).ok();
        let mut shell = Command::new("/bin/sh");
        shell
            .args(["-c", r#"read -r _; read -r line <&1 && printf '%s\n' "$line" >&2"#])
            .stdin(Stdio::piped())
            .stdout(file.try_clone().ok()?);
        Some(Self { file, shell: shell.process_group(0).spawn().ok()?.into() })
    }

    #[cfg(not(unix))]
    pub fn start() -> Option<Self> {
        None
    }

    /// Replaces the lines to choose from.
    pub fn offer(&self, lines: &str) {
        self.choose(Some(0));
        (&self.file).write_all(lines.as_bytes()).ok();
    }

    /// Chooses the line at an offset of those on offer, or none.
    pub fn choose(&self, offset: Option<usize>) {
        (&self.file).seek(SeekFrom::Start(offset.map_or(SILENCE, |offset| offset as u64))).ok();
    }

    /// Nothing is printed after this.
    pub fn withdraw(&self) {
        let mut shell = self.shell.lock().unwrap_or_else(PoisonError::into_inner);
        shell.kill().ok();
        shell.wait().ok();
    }
}
