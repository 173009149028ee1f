//! Whatever goes wrong, the hook ends soon, and with exit 0 unless a rule has decided otherwise.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering};
use std::time::Duration;
use std::{panic, process, thread};

use crate::agent::Output;
use crate::cmd::invocation::Invocation;
use crate::host::os;
use crate::model::event::{Action, Event};
use crate::model::path::FilePath;
use crate::model::record::{Record, Verdict};
use crate::store::{LOCK_WAIT, log};

/// An unoptimised build, which the tests run, is several times slower.
const DEADLINE: Duration = Duration::from_millis(if cfg!(debug_assertions) { 4000 } else { 800 });
/// For a call with a tree to sweep or copies to make. The oldest entries that register the hook allow 10 s.
const LONG_DEADLINE: Duration = Duration::from_secs(9);
const TIME_TO_LOG: Duration = Duration::from_millis(50);

/// The state directory, and the record to leave there if the hook has to give up.
static CALL: Mutex<Option<(PathBuf, Record<'static>)>> = Mutex::new(None);
/// What to reply if the hook has to give up.
static LAST_REPLY: Mutex<Option<Output>> = Mutex::new(None);
static HAS_MORE_TIME: AtomicBool = AtomicBool::new(false);
static HAS_REPLIED: AtomicBool = AtomicBool::new(false);
static STATUS: AtomicU8 = AtomicU8::new(0);

pub fn arm() {
    os::hoard_memory();
    os::defuse_signals();
    panic::set_hook(Box::new(|_| give_up("internal error")));
    // A thread rather than a timer signal: no handler runs while a system call is stuck on a dead mount.
    let _ = thread::Builder::new().stack_size(128 << 10).spawn(|| {
        thread::sleep(DEADLINE);
        if HAS_MORE_TIME.load(Ordering::Relaxed) {
            thread::sleep(LONG_DEADLINE - DEADLINE);
        }
        give_up("out of time");
    });
}

pub fn allow_time() {
    HAS_MORE_TIME.store(true, Ordering::Relaxed);
}

/// Notes the call that is logged as unverified if the hook has to give up.
pub fn identify(invocation: &Invocation, event: &Event<'_>) {
    let path = match event.call().map(|call| &call.action) {
        Some(Action::Edit(requests)) => requests.first().map(|request| FilePath::of(&request.path)).unwrap_or_default(),
        Some(Action::Shell(..) | Action::Unknown(_)) => FilePath::default(),
        _ => return,
    };
    swap(&CALL, Some((invocation.state.clone(), invocation.caller.record(&path, invocation.began))));
}

pub fn reply_on_giving_up(output: Output) {
    swap(&LAST_REPLY, Some(output));
}

/// The first reply stands, with its exit status. From here on, the call has its records.
pub fn reply(output: &Output) {
    if HAS_REPLIED.swap(true, Ordering::Relaxed) {
        return;
    }
    STATUS.store(output.status, Ordering::Relaxed);
    swap(&CALL, None);
    let _ = io::stdout().write_all(output.stdout.as_bytes());
    let _ = io::stderr().write_all(output.stderr.as_bytes());
}

fn swap<T>(slot: &Mutex<Option<T>>, value: Option<T>) -> Option<T> {
    slot.lock().ok().and_then(|mut held| std::mem::replace(&mut *held, value))
}

fn give_up(reason: &'static str) -> ! {
    fn leave() -> ! {
        process::exit(STATUS.load(Ordering::Relaxed).into())
    }
    let call = swap(&CALL, None);
    if let Some(output) = swap(&LAST_REPLY, None) {
        reply(&output);
    }
    if let Some((state, record)) = call {
        let record = Record { verdict: Some(Verdict::Unverified), reason: reason.into(), ..record };
        // The log may be the very thing that is stuck.
        let _ = thread::Builder::new().spawn(move || {
            let _ = log::append(&state, &[record]);
            leave()
        });
        thread::sleep(TIME_TO_LOG + LOCK_WAIT);
    }
    leave()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::agent;

    const TROUBLE: &str = "TROUBLE";

    /// No input makes the real binary panic or hang, so this test runs itself again as a hook that does.
    #[test]
    fn a_panic_and_a_deadline_end_in_exit_0_with_a_record_and_the_prepared_reply() {
        if let Ok(trouble) = std::env::var(TROUBLE) {
            let payload = serde_json::json!({
                "hook_event_name": "PostToolUse", "session_id": "s", "tool_use_id": "call", "tool_name": "Write",
                "cwd": std::env::current_dir().unwrap(), "tool_input": { "file_path": "a.txt", "content": "" },
            });
            let payload = payload.to_string();
            let Ok(decoded) = agent::decode(payload.as_bytes()) else { process::exit(3) };
            arm();
            identify(&Invocation::of_event(&decoded.event), &decoded.event);
            reply_on_giving_up(Output { stdout: "a question\n".to_owned(), ..Output::default() });
            assert_eq!(trouble, "out of time");
            thread::sleep(LONG_DEADLINE);
            process::exit(4);
        }
        for trouble in ["internal error", "out of time"] {
            let home = tempfile::tempdir().unwrap();
            let mut hook = process::Command::new(std::env::current_exe().unwrap());
            hook.args(["--exact", thread::current().name().unwrap()]).current_dir(&home).env_clear();
            hook.envs(["HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME"].map(|name| (name, home.path())));
            let output = hook.env(TROUBLE, trouble).output().unwrap();
            assert_eq!(output.status.code(), Some(0));
            assert!(output.stdout.ends_with(b"a question\n"));

            let log = home.path().join("hookguard/log").read_dir().unwrap().next().unwrap().unwrap();
            let line = std::fs::read_to_string(log.path()).unwrap();
            let record: Record<'_> = serde_json::from_str(&line).unwrap();
            assert_eq!((&*record.id, record.verdict, &*record.reason), ("call", Some(Verdict::Unverified), trouble));
            assert!(record.path.ends_with("a.txt"));
        }
    }
}
