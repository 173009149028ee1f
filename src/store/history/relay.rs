//! Work on blocks in parallel, with a last step that each block takes in order.
//!
//! A parallel iterator would hand the results to another thread, but records borrow from their block, and are
//! quickest to use on the core that parsed them.

use std::mem;
use std::ops::{ControlFlow, Range};
use std::sync::{Mutex, mpsc};

use anyhow::Result;

/// The last step is serial, so more threads than this would only wait.
const MAX_THREADS: usize = 6;

/// A block's place in line. The state passes from each to the next, and whoever drops it stops all that follow.
pub struct Ticket<S> {
    from: mpsc::Receiver<S>,
    to: mpsc::Sender<S>,
}

impl<S> Ticket<S> {
    /// Waits until all earlier blocks have taken their step.
    pub fn step(self, step: impl FnOnce(&mut S) -> Result<ControlFlow<()>>) -> Result<ControlFlow<()>> {
        let Ok(mut state) = self.from.recv() else { return Ok(ControlFlow::Break(())) };
        let flow = step(&mut state)?;
        if flow.is_continue() {
            let _ = self.to.send(state);
        }
        Ok(flow)
    }
}

/// Runs `work` on each block that `next` reads into a buffer, until one of them breaks off or fails.
pub fn run<S: Send>(
    next: impl FnMut(&mut Vec<u8>) -> Result<Option<Range<usize>>> + Send,
    state: S,
    work: impl Fn(&[u8], Ticket<S>) -> Result<ControlFlow<()>> + Sync,
) -> Result<()> {
    let (start, first) = mpsc::channel();
    let _ = start.send(state);
    // What reads the blocks, and where the next block is to get the state from.
    let queue = Mutex::new((next, first));
    let worker = || {
        let mut buffer = Vec::new();
        loop {
            let (to, following) = mpsc::channel();
            let Ok(mut queue) = queue.lock() else { return Ok(()) };
            let (next, last) = &mut *queue;
            let from = mem::replace(last, following);
            let Some(block) = next(&mut buffer)? else { return Ok(()) };
            drop(queue);
            if work(&buffer[block], Ticket { from, to })?.is_break() {
                return Ok(());
            }
        }
    };
    rayon::broadcast(|thread| if thread.index() < MAX_THREADS { worker() } else { Ok(()) }).into_iter().collect()
}
