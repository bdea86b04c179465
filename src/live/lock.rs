//! Taking turns with other plays, also those of other processes.

use std::{
    env,
    fs::{File, TryLockError},
    thread,
    time::Duration,
};

use super::{Stop, Try};
use crate::base::interrupt;

/// Waits until nobody on this machine holds the lock `name`. Dropping the file lets it go.
pub(super) fn lock(name: &str) -> Try<File> {
    let path = env::temp_dir().join(format!("vecrun-{name}.lock"));
    let failed = |error| Stop::error(format_args!("{}: {error}", path.display()));
    // Reading is enough to lock a file that another user made, and nothing that exists is written to.
    let file = File::create_new(&path).or_else(|_| File::open(&path)).map_err(failed)?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(failed(error)),
            Err(TryLockError::WouldBlock) if interrupt::is_requested() => {
                return Err(Stop::error(interrupt::REASON));
            }
            Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(20)),
        }
    }
}
