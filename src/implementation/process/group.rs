//! Keeps a child's own children from outliving the run.

use std::{
    io,
    process::{Child, Command},
};

/// A process group, led by a shell that kills the group when its input ends.
///
/// The input also ends when vecrun itself is killed, which no signal handler could act on.
pub(super) struct Group(Option<Child>);

impl Group {
    /// A new group, which `command` will join.
    #[cfg(unix)]
    pub fn for_command(command: &mut Command) -> io::Result<Self> {
        use std::{os::unix::process::CommandExt, process::Stdio};

        let leader = Command::new("/bin/sh")
            .args(["-c", "read -r _; kill -s KILL 0"])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        command.process_group(leader.id().cast_signed());
        Ok(Self(Some(leader)))
    }

    /// Elsewhere, only the child itself is killed.
    #[cfg(not(unix))]
    pub fn for_command(_: &mut Command) -> io::Result<Self> {
        Ok(Self(None))
    }

    pub fn kill(&mut self) {
        if let Some(mut leader) = self.0.take() {
            // Waiting closes the leader's input first.
            leader.wait().ok();
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.kill();
    }
}
