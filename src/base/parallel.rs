//! Work spread over threads, with results in order.

use std::{
    collections::BTreeMap,
    sync::{
        LazyLock,
        atomic::{AtomicUsize, Ordering},
        mpsc,
    },
    thread,
};

/// How many threads can run at once.
pub fn cores() -> usize {
    // Finding out takes some twenty system calls.
    static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    *CORES
}

/// Like [`in_order`] on every core, for quick work: each thread takes many items at a time.
pub fn each_in_order<'a, T: Sync, R: Send>(
    items: &'a [T],
    work: impl Fn(&'a T) -> R + Sync,
    mut deliver: impl FnMut(R),
) {
    let chunks: Vec<_> = items.chunks((items.len() / 64).clamp(1, 256)).collect();
    let work_on_chunk = |chunk: &&'a [T]| chunk.iter().map(&work).collect::<Vec<_>>();
    in_order(&chunks, cores(), work_on_chunk, |results| results.into_iter().for_each(&mut deliver));
}

/// Runs `work` on each item, and gives `deliver` each result as soon as those before it are done.
pub fn in_order<'a, T: Sync, R: Send>(
    items: &'a [T],
    workers: usize,
    work: impl Fn(&'a T) -> R + Sync,
    mut deliver: impl FnMut(R),
) {
    let workers = workers.min(items.len());
    if workers <= 1 {
        return items.iter().map(work).for_each(deliver);
    }
    let next = AtomicUsize::new(0);
    let (sender, results) = mpsc::sync_channel(workers * 16);
    thread::scope(|scope| {
        for sender in vec![sender; workers] {
            let (next, work) = (&next, &work);
            scope.spawn(move || {
                loop {
                    let position = next.fetch_add(1, Ordering::Relaxed);
                    let Some(item) = items.get(position) else { break };
                    if sender.send((position, work(item))).is_err() {
                        break;
                    }
                }
            });
        }
        let mut early = BTreeMap::new();
        let mut due = 0;
        for (position, result) in results {
            early.insert(position, result);
            while let Some(result) = early.remove(&due) {
                deliver(result);
                due += 1;
            }
        }
    });
}
