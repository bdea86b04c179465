//! A child process that speaks in lines: an adapter or a launcher.

mod group;
mod streams;

use std::{
    collections::BTreeMap,
    fmt, io,
    path::PathBuf,
    process::{Child, Command, ExitStatus, Stdio},
    sync::{
        Arc,
        atomic::{AtomicIsize, Ordering},
        mpsc::{Receiver, RecvTimeoutError, Sender},
    },
    thread,
    time::{Duration, Instant},
};

use self::{group::Group, streams::StderrTail};
use crate::base::{interrupt, limits};

/// How often a wait looks up to see whether it should go on.
const GLANCE: Duration = Duration::from_millis(50);
/// How long a process gets to leave by itself once its input has ended.
const GRACE: Duration = Duration::from_secs(1);

/// How to start a process.
#[derive(Debug, Clone)]
pub struct Launch {
    /// The program and its arguments.
    pub arguments: Vec<String>,
    /// The working folder, if not the current one.
    pub folder: Option<PathBuf>,
    /// Variables added to the environment.
    pub environment: BTreeMap<String, String>,
    /// The longest wait for a reply.
    pub timeout: Duration,
    /// How much longer the first reply may take.
    pub start_timeout: Duration,
}

impl Launch {
    /// The longest wait for a reply, unless the user sets another.
    pub const TIMEOUT: Duration = Duration::from_secs(10);

    /// Runs a program with arguments, and no shell.
    pub fn program(arguments: Vec<String>) -> Self {
        Self {
            arguments,
            folder: None,
            environment: BTreeMap::new(),
            timeout: Self::TIMEOUT,
            start_timeout: Duration::from_secs(30),
        }
    }

    /// Runs a command line in the system's shell.
    pub fn shell(command: &str) -> Self {
        let (shell, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("/bin/sh", "-c") };
        Self::program([shell, flag, command].map(String::from).into())
    }
}

/// Why no line came.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum NoLine {
    /// The deadline passed.
    Silence,
    /// The output ended; with the exit status, if the process did too.
    Closed(Option<ExitStatus>),
    /// The line was longer than the limit.
    Oversized,
    /// The line was not UTF-8.
    NotText,
    /// Standard error grew past its limit.
    Flood,
    /// The run was interrupted.
    Interrupted,
}

impl fmt::Display for NoLine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Silence => write!(formatter, "timed out without a reply"),
            Self::Closed(Some(status)) => write!(formatter, "exited without a reply ({status})"),
            Self::Closed(None) => write!(formatter, "closed its standard output without a reply"),
            Self::Oversized => {
                write!(
                    formatter,
                    "wrote a line longer than the limit of {}",
                    limits::mebibytes(limits::REPLY_BYTES)
                )
            }
            Self::NotText => write!(formatter, "wrote a line that is not UTF-8"),
            Self::Flood => write!(
                formatter,
                "wrote more than {} to standard error without a reply",
                limits::mebibytes(limits::STDERR_BYTES)
            ),
            Self::Interrupted => write!(formatter, "was interrupted"),
        }
    }
}

/// A running process. It and all that it started are killed when this is dropped.
pub struct Process {
    child: Child,
    group: Group,
    input: Option<Sender<String>>,
    lines: Receiver<Result<String, NoLine>>,
    awaited: Arc<AtomicIsize>,
    stderr: StderrTail,
}

impl Process {
    /// Starts the process, in a group of its own.
    pub fn spawn(launch: &Launch) -> io::Result<Self> {
        let (program, arguments) =
            launch.arguments.split_first().ok_or(io::Error::other("the command is empty"))?;
        let mut command = Command::new(program);
        command.args(arguments).envs(&launch.environment);
        let (stderr, stderr_input) = io::pipe()?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr_input.try_clone()?);
        if let Some(folder) = &launch.folder {
            command.current_dir(folder);
        }
        let group = Group::for_command(&mut command)?;
        let mut child = command.spawn()?;
        let (stdin, stdout) = child.stdin.take().zip(child.stdout.take()).expect("both streams are piped");
        let awaited = Arc::default();
        let (input, lines) =
            (Some(streams::writer(stdin)), streams::line_reader(stdout, Arc::clone(&awaited)));
        Ok(Self { child, group, input, lines, awaited, stderr: StderrTail::drain(stderr, stderr_input) })
    }

    /// Queues a line, or several, and adds the last line break. It never blocks; a process that does
    /// not read shows as a fault in [`Process::receive`].
    pub fn send(&self, line: impl Into<String>) {
        if let Some(input) = &self.input {
            let lines = line.into() + "\n";
            self.awaited.store(bytecount::count(lines.as_bytes(), b'\n').cast_signed(), Ordering::Relaxed);
            input.send(lines).ok();
        }
    }

    /// The next line that is not blank.
    pub fn receive(&mut self, deadline: Instant) -> Result<String, NoLine> {
        let mut exited = None;
        loop {
            match self.lines.recv_timeout(GLANCE.min(deadline.saturating_duration_since(Instant::now()))) {
                Ok(line) => {
                    self.stderr.reset_count();
                    return line;
                }
                Err(RecvTimeoutError::Disconnected) => return Err(NoLine::Closed(self.wait(GRACE))),
                Err(RecvTimeoutError::Timeout) => {}
            }
            if interrupt::is_requested() {
                return Err(NoLine::Interrupted);
            } else if self.stderr.count() > limits::STDERR_BYTES {
                return Err(NoLine::Flood);
            } else if Instant::now() >= deadline {
                return Err(exited.map_or(NoLine::Silence, |status| NoLine::Closed(Some(status))));
            } else if exited.is_none() {
                exited = self.child.try_wait().ok().flatten();
                if exited.is_some() {
                    // Whatever it left behind may hold the pipe open, and hide that it has gone.
                    self.group.kill();
                }
            }
        }
    }

    /// Ends the input, which asks the process to stop.
    pub fn close_input(&mut self) {
        self.input = None;
    }

    /// The last lines of all that the process has written to standard error.
    pub fn stderr_tail(&self) -> Vec<String> {
        self.stderr.lines()
    }

    /// Like [`Process::stderr_tail`], and those lines are not given again.
    pub(crate) fn take_stderr(&self) -> Vec<String> {
        let lines = self.stderr.lines();
        self.stderr.clear();
        lines
    }

    /// Ends the input, and waits at most `longest` for the process to exit. Its output so far must have been received.
    pub(crate) fn finish(&mut self, longest: Duration) -> Result<String, NoLine> {
        self.close_input();
        let deadline = Instant::now() + longest;
        match self.receive(deadline) {
            Err(NoLine::Closed(None)) => {
                Err(NoLine::Closed(self.wait(deadline.saturating_duration_since(Instant::now()))))
            }
            other => other,
        }
    }

    /// Asks the process to stop and gives it a moment, before it is killed. Returns the first line of
    /// its output that nobody has received, or what was wrong with it, if there is one.
    pub fn stop(mut self) -> Option<Result<String, NoLine>> {
        self.close_input();
        Some(self.receive(Instant::now() + GRACE))
            .filter(|line| matches!(line, Ok(_) | Err(NoLine::NotText | NoLine::Oversized)))
    }

    /// Kills the process, and returns all that it said last on standard error.
    pub fn kill(mut self) -> Vec<String> {
        self.terminate();
        self.stderr_tail()
    }

    fn wait(&mut self, longest: Duration) -> Option<ExitStatus> {
        let started = Instant::now();
        loop {
            let status = self.child.try_wait().ok()?;
            if status.is_some() || started.elapsed() >= longest {
                return status;
            }
            thread::sleep(Duration::from_millis(1));
        }
    }

    fn terminate(&mut self) {
        self.group.kill();
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.terminate();
    }
}
