//! Work spread over threads, with results in order.

use std::{
    sync::{LazyLock, Mutex, mpsc},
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
///
/// An item is taken only when a worker is free, and workers wait rather than run far ahead of `deliver`.
pub fn in_order<T: Send, R: Send>(
    items: impl IntoIterator<Item = T, IntoIter: Send>,
    workers: usize,
    work: impl Fn(T) -> R + Sync,
    mut deliver: impl FnMut(R),
) {
    let items = items.into_iter();
    let workers = workers.min(items.size_hint().1.unwrap_or(usize::MAX));
    if workers <= 1 {
        return items.map(work).for_each(deliver);
    }
    let items = Mutex::new(items);
    let (queue, promised) = mpsc::sync_channel(workers * 16);
    thread::scope(|scope| {
        for queue in vec![queue; workers] {
            let (items, work) = (&items, &work);
            let take = move || {
                // Holding the lock keeps the queue in the order of the items.
                let mut items = items.lock().ok()?;
                let (item, (sender, result)) = (items.next()?, mpsc::sync_channel(1));
                queue.send(result).ok().map(|()| (item, sender))
            };
            scope.spawn(move || {
                while let Some((item, sender)) = take() {
                    sender.send(work(item)).ok();
                }
            });
        }
        promised.into_iter().map_while(|result| result.recv().ok()).for_each(&mut deliver);
    });
}
