//! Work on a few threads. Starting a pool would cost as much as the rest of a hook call.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// About as long as it takes to start a thread, several times over, in units of one `stat`.
const WORTH_A_THREAD: usize = 300;
/// That of reading a small file and keeping or writing it.
pub const EFFORT_OF_A_FILE: usize = 30;
const MOST_THREADS: usize = 8;

/// The results that are `Some`, each with its item's position, in order. `effort` is that of all the work, in `stat`s.
pub fn filter_map<T: Sync, R: Send>(
    items: &[T],
    effort: usize,
    work: impl Fn(&T) -> Option<R> + Sync,
) -> Vec<(usize, R)> {
    let next = AtomicUsize::new(0);
    let worker = || {
        let mut results = Vec::new();
        loop {
            let position = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(position) else { return results };
            results.extend(work(item).map(|result| (position, result)));
        }
    };
    let mut results = thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, worker).ok();
        let helpers: Vec<_> = (1..threads(effort).min(items.len())).filter_map(spawn).collect();
        let mut results = worker();
        results.extend(helpers.into_iter().flat_map(|helper| helper.join()).flatten());
        results
    });
    results.sort_unstable_by_key(|(position, _)| *position);
    results
}

fn threads(effort: usize) -> usize {
    match effort / WORTH_A_THREAD {
        0 => 1,
        // Asking how many cores there are reads several files.
        1..16 => 2,
        _ => thread::available_parallelism().map_or(2, NonZero::get).min(MOST_THREADS),
    }
}
