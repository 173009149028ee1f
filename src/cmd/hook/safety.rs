//! Whatever goes wrong, the hook ends soon, and with exit 0 unless a rule has decided otherwise.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU8, Ordering};
use std::time::Duration;
use std::{panic, process, thread};

use crate::host::os;
use crate::model::record::{Record, Verdict};
use crate::store::log;

const DEADLINE: Duration = Duration::from_millis(800);
const TIME_TO_LOG: Duration = Duration::from_millis(50);

static CALL: Mutex<Option<(PathBuf, Record<'static>)>> = Mutex::new(None);
static STATUS: AtomicU8 = AtomicU8::new(0);

pub fn arm() {
    os::hoard_memory();
    os::defuse_signals();
    panic::set_hook(Box::new(|_| give_up("internal error")));
    // A thread rather than a timer signal: no handler runs while a system call is stuck on a dead mount.
    let _ = thread::Builder::new().stack_size(128 << 10).spawn(|| {
        thread::sleep(DEADLINE);
        give_up("out of time");
    });
}

/// The call to log as unverified if the hook has to give up.
pub fn identify(state: &Path, record: Record<'static>) {
    set(Some((state.to_owned(), record)));
}

pub fn decided(status: u8) {
    STATUS.store(status, Ordering::Relaxed);
    set(None);
}

fn set(call: Option<(PathBuf, Record<'static>)>) -> Option<(PathBuf, Record<'static>)> {
    CALL.lock().ok().and_then(|mut held| std::mem::replace(&mut *held, call))
}

fn give_up(reason: &'static str) -> ! {
    fn leave() -> ! {
        process::exit(STATUS.load(Ordering::Relaxed).into())
    }
    if let Some((state, record)) = set(None) {
        // The log may be the very thing that is stuck.
        let _ = thread::Builder::new().spawn(move || {
            let _ =
                log::append(&state, &[Record { verdict: Some(Verdict::Unverified), reason: reason.into(), ..record }]);
            leave()
        });
        thread::sleep(TIME_TO_LOG + crate::store::LOCK_WAIT);
    }
    leave()
}
