//! Ctrl-C ends a run in good order, with its results so far.

use std::sync::atomic::{AtomicBool, Ordering};

/// What a case that the interruption cut off says.
pub const REASON: &str = "not answered: the run was interrupted";

static REQUESTED: AtomicBool = AtomicBool::new(false);

/// From now on the first Ctrl-C (or SIGTERM) asks the run to stop, and the second ends the program.
pub fn listen() {
    let on_signal = || {
        if REQUESTED.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
    };
    // A program that already has a handler keeps its own.
    ctrlc::set_handler(on_signal).ok();
}

/// Asks the run to stop, as Ctrl-C does.
#[cfg(feature = "cli")]
pub fn request() {
    REQUESTED.store(true, Ordering::Relaxed);
}

/// Whether the run has been asked to stop.
pub fn is_requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}
