//! Lines that are printed only if this process dies.
//!
//! A stack overflow or an abort leaves no chance to run code. So the lines are kept in a nameless file,
//! which a shell prints when the pipe from this process closes.

use std::{fs::File, process::Child};

/// The room for each line. A longer one is cut.
#[cfg(unix)]
const LINE_BYTES: usize = 512;

#[cfg_attr(not(unix), expect(dead_code, reason = "it is made only on Unix"))]
pub(super) struct LastWords {
    file: File,
    shell: Child,
}

#[cfg(unix)]
impl LastWords {
    /// None if it cannot be set up, or is not needed: nextest names the one case of a process itself.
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
            .args(["-c", r#"read -r _; exec tr -d '\000' <&1 >&2"#])
            .stdin(Stdio::piped())
            .stdout(file.try_clone().ok()?);
        Some(Self { file, shell: shell.process_group(0).spawn().ok()? })
    }

    /// Replaces line `number`. An empty text removes it.
    pub fn set(&self, number: usize, text: &str) {
        let mut line = [0; LINE_BYTES];
        let length = text.floor_char_boundary(LINE_BYTES - 1);
        line[..length].copy_from_slice(&text.as_bytes()[..length]);
        line[length] = if length > 0 { b'\n' } else { 0 };
        std::os::unix::fs::FileExt::write_all_at(&self.file, &line, (number * LINE_BYTES) as u64).ok();
    }
}

#[cfg(not(unix))]
impl LastWords {
    pub fn start() -> Option<Self> {
        None
    }

    pub fn set(&self, _: usize, _: &str) {}
}

impl Drop for LastWords {
    fn drop(&mut self) {
        self.shell.kill().ok();
        self.shell.wait().ok();
    }
}
