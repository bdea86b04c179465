//! A thread for each pipe of a child, so that none can block the run and each buffer has a bound.

use std::{
    io::{BufRead, BufReader, PipeReader, PipeWriter, Read, Write},
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicIsize, Ordering},
        mpsc::{self, Receiver, Sender},
    },
    thread,
    time::Duration,
};

use super::NoLine;
use crate::base::{limits, text::excerpt};

const PIPE_BYTES: usize = 1 << 16;
const QUEUED_LINES: usize = 32;
const FEW_LINES: isize = 16;
const GATHERING: Duration = Duration::from_micros(400);
const TAIL_BYTES: usize = 8192;
const TAIL_LINES: usize = 20;

/// Writes what is sent, and closes the pipe when the sender is dropped.
pub(super) fn writer(mut pipe: impl Write + Send + 'static) -> Sender<String> {
    let (sender, texts) = mpsc::channel::<String>();
    thread::spawn(move || texts.iter().try_for_each(|text| pipe.write_all(text.as_bytes())));
    sender
}

/// The lines that are not blank, up to the end or the first that cannot be read.
///
/// `awaited` counts the lines that are still to come. While those are many, they are left to gather in the
/// pipe: waking two threads for each would cost more than a quick adapter's answer does.
pub(super) fn line_reader(
    pipe: impl Read + Send + 'static,
    awaited: Arc<AtomicIsize>,
) -> Receiver<Result<String, NoLine>> {
    let (sender, lines) = mpsc::sync_channel(QUEUED_LINES);
    thread::spawn(move || {
        let mut pipe = BufReader::with_capacity(PIPE_BYTES, pipe);
        while let Some(line) = read_line(&mut pipe) {
            let (is_blank, is_fault) = (line.as_ref().is_ok_and(String::is_empty), line.is_err());
            if !is_blank && (sender.send(line).is_err() || is_fault) {
                break;
            }
            if awaited.fetch_sub(1, Ordering::Relaxed) > FEW_LINES && pipe.buffer().is_empty() {
                thread::sleep(GATHERING);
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

/// The end of a stream that is read only to explain failures.
pub(super) struct StderrTail {
    shared: Arc<Mutex<Tail>>,
    /// Our own end of the pipe. Once a mark written here has been read, so has all that came before it.
    input: PipeWriter,
    marks: Receiver<()>,
}

/// A byte that is in no UTF-8 text, after one that is in no log.
const MARK: &[u8] = b"\0\xff";

#[derive(Default)]
struct Tail {
    bytes: Vec<u8>,
    count: usize,
}

impl StderrTail {
    pub fn drain(mut pipe: PipeReader, input: PipeWriter) -> Self {
        let shared = Arc::<Mutex<Tail>>::default();
        let (marked, marks) = mpsc::sync_channel(1);
        let tail = Arc::clone(&shared);
        thread::spawn(move || {
            let mut chunk = vec![0; PIPE_BYTES];
            while let Ok(length @ 1..) = pipe.read(&mut chunk) {
                let mut tail = tail.lock().unwrap_or_else(PoisonError::into_inner);
                tail.count = tail.count.saturating_add(length);
                tail.bytes.extend_from_slice(&chunk[..length]);
                if let Some(at) = memchr::memmem::rfind(&tail.bytes, MARK) {
                    tail.bytes.drain(at..at + MARK.len());
                    marked.try_send(()).ok();
                }
                let excess = tail.bytes.len().saturating_sub(TAIL_BYTES);
                tail.bytes.drain(..excess);
            }
        });
        Self { shared, input, marks }
    }

    /// Bytes since [`StderrTail::reset_count`].
    pub fn count(&self) -> usize {
        self.tail().count
    }

    pub fn reset_count(&self) {
        self.tail().count = 0;
    }

    pub fn clear(&self) {
        self.tail().bytes.clear();
    }

    /// The last lines of what has been written so far.
    pub fn lines(&self) -> Vec<String> {
        self.marks.try_recv().ok();
        if (&self.input).write_all(MARK).is_ok() {
            self.marks.recv_timeout(Duration::from_secs(10)).ok();
        }
        let text = String::from_utf8_lossy(&self.tail().bytes).into_owned();
        let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
        lines[lines.len().saturating_sub(TAIL_LINES)..].iter().map(|line| excerpt(line)).collect()
    }

    fn tail(&self) -> MutexGuard<'_, Tail> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
