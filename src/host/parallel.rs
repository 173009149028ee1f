//! Work on a few threads. Starting a pool would cost as much as the rest of a hook call.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

/// About as long as it takes to start a thread, several times over, in units of one `stat`.
const WORTH_A_THREAD: usize = 300;
/// That of reading a small file and keeping or writing it.
pub const EFFORT_OF_A_FILE: usize = 30;
const MOST_THREADS: usize = 8;

/// For work that reads, keeps or writes a file for each item.
pub fn map_files<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    map(items, items.len() * EFFORT_OF_A_FILE, work)
}

/// The result for each item, in order. `effort` is that of all the work, in `stat`s.
pub fn map<T: Sync, R: Send>(items: &[T], effort: usize, work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let threads = threads(effort).min(items.len());
    if threads <= 1 {
        return items.iter().map(work).collect();
    }
    let next = AtomicUsize::new(0);
    let worker = || {
        let mut results = Vec::new();
        loop {
            let position = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(position) else { return results };
            results.push((position, work(item)));
        }
    };
    let mut results = thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, worker).ok();
        let helpers: Vec<_> = (1..threads).filter_map(spawn).collect();
        let mut results = worker();
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_unstable_by_key(|(position, _)| *position);
    results.into_iter().map(|(_, result)| result).collect()
}

fn threads(effort: usize) -> usize {
    match effort / WORTH_A_THREAD {
        0 => 1,
        // Asking how many cores there are reads several files.
        1..16 => 2,
        _ => thread::available_parallelism().map_or(2, NonZero::get).min(MOST_THREADS),
    }
}
