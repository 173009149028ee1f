//! Calls between their two events. Those of all sessions are in one folder, since any of them may explain a change.
//!
//! A call's file keeps its name for as long as the call counts, so that no listing misses it. Its first line describes
//! the call, and each later one is a piece of news. Creating and locking are atomic, so when the hook is registered
//! twice, exactly one process gets each event.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::session::Session;
use super::{create, entries, file_name};
use crate::host::{file, os};
use crate::model::call::{Caller, News, Pending, Stage};

pub struct CallFile {
    awaited: PathBuf,
    /// In the session's own folder, where no sweep has to list it.
    settled: PathBuf,
}

/// Another process is serving the same event.
pub struct Twin;

/// The right to describe a call. It is empty if the state directory does not take writes.
pub struct Opening(Option<File>);

/// A call whose closing event is being served.
pub struct Closing {
    pub pending: Pending,
    /// Shows other processes that this one is still at it.
    _lock: File,
}

impl Opening {
    pub fn describe(self, pending: &Pending) -> io::Result<()> {
        self.0.ok_or(ErrorKind::PermissionDenied)?.write_all(&serde_json::to_vec(pending)?)
    }
}

/// Every call that is awaited, of any session.
pub fn all(state: &Path) -> Vec<Pending> {
    let with_stage = |entry: fs::DirEntry| {
        let path = entry.path();
        let mut file = os::options().read(true).open(&path).ok()?;
        let mut pending = read(&mut file)?;
        if pending.stage == Stage::Closing && !matches!(os::try_lock_shared(&file), Err(TryLockError::WouldBlock)) {
            pending.stage = Stage::Unfinished(pending.ended_at?);
        }
        Some(pending)
    };
    entries(&state.join("calls")).filter_map(with_stage).collect()
}

/// Removes the files that are older than that, and those of blocked calls, which are empty.
pub fn tidy(state: &Path, age: Duration) {
    for entry in entries(&state.join("calls")) {
        let is_empty = entry.metadata().is_ok_and(|found| found.len() == 0);
        let limit = if is_empty { Duration::from_secs(60) } else { age };
        if super::age(&entry).is_some_and(|age| age > limit) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn read(file: &mut File) -> Option<Pending> {
    let mut bytes = Vec::with_capacity(2 << 10);
    // Reading through `take` spares the two system calls that ask for the file's size.
    file.take(u64::MAX).read_to_end(&mut bytes).ok()?;
    let mut lines = bytes.split(|byte| *byte == b'\n');
    let mut pending: Pending = serde_json::from_slice(lines.next()?).ok()?;
    for news in lines.filter_map(|line| serde_json::from_slice(line).ok()) {
        pending.learn(news);
    }
    Some(pending)
}

fn write_news(mut file: &File, news: &News) -> io::Result<()> {
    let mut line = vec![b'\n'];
    serde_json::to_writer(&mut line, news)?;
    file.write_all(&line)
}

impl CallFile {
    pub fn of(state: &Path, caller: &Caller) -> Self {
        let session = file_name(&caller.session);
        let id = file_name(&caller.id);
        let settled = Session::new(state, &caller.session).calls_folder().join(&*id);
        Self { awaited: state.join(format!("calls/{session}+{id}")), settled }
    }

    fn done(&self) -> PathBuf {
        self.settled.with_extension("done")
    }

    pub fn open(&self) -> Result<Opening, Twin> {
        match create(&self.awaited, os::options().write(true).create_new(true)) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists && self.awaited.is_file() => Err(Twin),
            created => Ok(Opening(created.ok())),
        }
    }

    /// What was noted before the call, if anything was. Until it is finished, other sweeps still know of it.
    pub fn close(&self, now: jiff::Timestamp) -> Result<Option<Closing>, Twin> {
        let open = || os::options().read(true).append(true).open(&self.awaited);
        let reopen = |_| fs::rename(&self.settled, &self.awaited).and_then(|()| open());
        let Ok(mut file) = open().or_else(reopen) else { return self.close_unknown().map(|()| None) };
        if matches!(os::try_lock(&file), Err(TryLockError::WouldBlock)) {
            return Err(Twin);
        }
        match read(&mut file) {
            Some(pending) if pending.ended_at.is_some() => Err(Twin),
            Some(pending) => {
                // On a full disk the call is judged all the same.
                let _ = write_news(&file, &News::Ended(now));
                Ok(Some(Closing { pending, _lock: file }))
            }
            None => Ok(None),
        }
    }

    fn close_unknown(&self) -> Result<(), Twin> {
        match create(&self.done(), os::options().write(true).create_new(true)) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists && self.done().is_file() => Err(Twin),
            _ => Ok(()),
        }
    }

    /// The call as its file has it now.
    pub fn reread(&self) -> Option<Pending> {
        read(&mut os::options().read(true).open(&self.awaited).ok()?)
    }

    /// A call that has been finished meanwhile needs no news.
    pub fn tell(&self, news: &News) -> io::Result<()> {
        match os::options().read(true).append(true).open(&self.awaited) {
            Ok(file) => write_news(&file, news)?,
            Err(error) if file::is_absent(&error) => return Ok(()),
            Err(error) => return Err(error),
        }
        if *news == News::Became(Stage::Over) { self.settle() } else { Ok(()) }
    }

    /// The call has been judged.
    pub fn finish(&self) -> io::Result<()> {
        self.retire(&self.done())
    }

    /// The call's closing event is no longer awaited. If it comes after all, it is still judged.
    pub fn settle(&self) -> io::Result<()> {
        self.retire(&self.settled)
    }

    fn retire(&self, to: &Path) -> io::Result<()> {
        match fs::rename(&self.awaited, to) {
            Err(error) if error.kind() == ErrorKind::NotFound && self.awaited.exists() => {
                os::create_private_dirs(to.parent().ok_or(error)?)?;
                fs::rename(&self.awaited, to)
            }
            Err(error) if file::is_absent(&error) => Ok(()),
            renamed => renamed,
        }
    }
}
