//! A thread for each pipe of a child, so that none can block the run and each buffer has a bound.

use std::{
    io::{BufRead, BufReader, Read, Write},
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        mpsc::{self, Receiver, Sender},
    },
    thread,
    time::Duration,
};

use super::NoLine;
use crate::base::{limits, text::excerpt};

const PIPE_BYTES: usize = 1 << 16;
const QUEUED_LINES: usize = 64;
const TAIL_BYTES: usize = 8192;
const TAIL_LINES: usize = 10;

/// Writes what is sent, and closes the pipe when the sender is dropped.
pub(super) fn writer(mut pipe: impl Write + Send + 'static) -> Sender<String> {
    let (sender, texts) = mpsc::channel::<String>();
    thread::spawn(move || texts.iter().try_for_each(|text| pipe.write_all(text.as_bytes())));
    sender
}

/// The lines that are not blank, up to the end or the first that cannot be read.
pub(super) fn line_reader(pipe: impl Read + Send + 'static) -> Receiver<Result<String, NoLine>> {
    let (sender, lines) = mpsc::sync_channel(QUEUED_LINES);
    thread::spawn(move || {
        let mut pipe = BufReader::with_capacity(PIPE_BYTES, pipe);
        while let Some(line) = read_line(&mut pipe) {
            let (is_blank, is_fault) = (line.as_ref().is_ok_and(String::is_empty), line.is_err());
            if !is_blank && (sender.send(line).is_err() || is_fault) {
                break;
            }
        }
    });
    lines
}

fn read_line(pipe: &mut impl BufRead) -> Option<Result<String, NoLine>> {
    let mut bytes = Vec::new();
    let length = pipe.take(limits::REPLY_BYTES as u64 + 1).read_until(b'\n', &mut bytes).ok()?;
    match length {
        0 => None,
        _ if length > limits::REPLY_BYTES => Some(Err(NoLine::Oversized)),
        // .NET writers start their output with a byte order mark.
        _ => Some(str::from_utf8(&bytes).map_or(Err(NoLine::NotText), |line| {
            Ok(line.trim_start_matches('\u{feff}').trim_ascii().to_owned())
        })),
    }
}

/// The end of a stream that is read only to explain faults.
pub(super) struct StderrTail {
    shared: Arc<Mutex<Tail>>,
    ended: Receiver<()>,
}

#[derive(Default)]
struct Tail {
    bytes: Vec<u8>,
    count: usize,
}

impl StderrTail {
    pub fn drain(mut pipe: impl Read + Send + 'static) -> Self {
        let shared = Arc::<Mutex<Tail>>::default();
        let (end, ended) = mpsc::channel();
        let tail = Arc::clone(&shared);
        thread::spawn(move || {
            let mut chunk = vec![0; PIPE_BYTES];
            while let Ok(length @ 1..) = pipe.read(&mut chunk) {
                let mut tail = tail.lock().unwrap_or_else(PoisonError::into_inner);
                tail.count = tail.count.saturating_add(length);
                tail.bytes.extend_from_slice(&chunk[..length]);
                let excess = tail.bytes.len().saturating_sub(TAIL_BYTES);
                tail.bytes.drain(..excess);
            }
            end.send(())
        });
        Self { shared, ended }
    }

    /// Bytes since [`StderrTail::reset_count`].
    pub fn count(&self) -> usize {
        self.tail().count
    }

    pub fn reset_count(&self) {
        self.tail().count = 0;
    }

    pub fn await_end(&self, longest: Duration) {
        self.ended.recv_timeout(longest).ok();
    }

    pub fn lines(&self) -> Vec<String> {
        let text = String::from_utf8_lossy(&self.tail().bytes).into_owned();
        let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
        lines[lines.len().saturating_sub(TAIL_LINES)..].iter().map(|line| excerpt(line)).collect()
    }

    fn tail(&self) -> MutexGuard<'_, Tail> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
