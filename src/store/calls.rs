//! Calls between their two events. Those of all sessions are in one folder, since any of them may explain a change.
//!
//! A call's file is renamed as it goes from stage to stage. Creating and renaming are atomic, so when the hook is
//! registered twice, exactly one process gets each event.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::session::Session;
use super::{create, entries, file_name};
use crate::host::{file, os};
use crate::model::call::{Caller, Pending, Stage};
use crate::model::file::FileChange;

const CLOSING: &str = "closing";
const BACKGROUND: &str = "background";
const HANDED: &str = "handed";

pub struct CallFile {
    open: PathBuf,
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
        let stage = match path.extension().and_then(|extension| extension.to_str()) {
            None => Stage::Open,
            Some(CLOSING) if is_locked(&path) => Stage::Closing,
            Some(CLOSING) => Stage::Unfinished(file::changed_at(&path)),
            Some(BACKGROUND) => Stage::Background,
            Some(_) => return None,
        };
        Some(Pending { stage, ..read(&path)? })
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

fn is_locked(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| matches!(os::try_lock_shared(&file), Err(TryLockError::WouldBlock)))
}

fn read(path: &Path) -> Option<Pending> {
    serde_json::from_slice(&file::read(path, u64::MAX).ok()?).ok()
}

impl CallFile {
    pub fn of(state: &Path, caller: &Caller) -> Self {
        let session = file_name(&caller.session);
        let id = file_name(&caller.id);
        let settled = Session::new(state, &caller.session).calls_folder().join(&*id);
        Self { open: state.join(format!("calls/{session}+{id}")), settled }
    }

    fn done(&self) -> PathBuf {
        self.settled.with_extension("done")
    }

    pub fn open(&self) -> Result<Opening, Twin> {
        match create(&self.open, os::options().write(true).create_new(true)) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists && self.open.is_file() => Err(Twin),
            created => Ok(Opening(created.ok())),
        }
    }

    /// What was noted before the call, if anything was. Until it is finished, other sweeps still know of it.
    pub fn close(&self) -> Result<Option<Closing>, Twin> {
        let closing = self.open.with_extension(CLOSING);
        for path in [&self.open, &self.settled] {
            let Ok(file) = File::open(path) else { continue };
            // On Windows, two renames of one file can both succeed.
            if matches!(os::try_lock(&file), Err(TryLockError::WouldBlock)) {
                return Err(Twin);
            }
            if fs::rename(path, &closing).is_ok() {
                return Ok(read(&closing).map(|pending| Closing { pending, _lock: file }));
            }
        }
        if closing.exists() || self.open.with_extension(BACKGROUND).exists() {
            return Err(Twin);
        }
        match create(&self.done(), os::options().write(true).create_new(true)) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists && self.done().is_file() => Err(Twin),
            _ => Ok(None),
        }
    }

    /// The call has been judged.
    pub fn finish(&self) -> io::Result<()> {
        self.retire(&self.open.with_extension(CLOSING), &self.done())
    }

    /// The call's closing event is no longer awaited. If it comes after all, it is still judged.
    pub fn settle(&self) -> io::Result<()> {
        self.retire(&self.open, &self.settled)?;
        self.retire(&self.open.with_extension(BACKGROUND), &self.done())?;
        self.finish()
    }

    fn retire(&self, from: &Path, to: &Path) -> io::Result<()> {
        let _ = fs::remove_file(self.open.with_extension(HANDED));
        match fs::rename(from, to) {
            Err(error) if error.kind() == ErrorKind::NotFound && from.exists() => {
                os::create_private_dirs(to.parent().ok_or(error)?)?;
                fs::rename(from, to)
            }
            Err(error) if file::is_absent(&error) => Ok(()),
            renamed => renamed,
        }
    }

    /// The command goes on, and so stays pending.
    pub fn send_to_background(&self, pending: &Pending) -> io::Result<()> {
        let mut file = create(&self.open.with_extension(BACKGROUND), os::options().write(true).truncate(true))?;
        file.write_all(&serde_json::to_vec(pending)?)
    }

    pub fn hand_over<'a>(&self, changes: impl IntoIterator<Item = &'a FileChange>) -> io::Result<()> {
        let mut lines = Vec::new();
        for change in changes {
            lines.push(b'\n');
            serde_json::to_writer(&mut lines, change)?;
        }
        create(&self.open.with_extension(HANDED), os::options().append(true))?.write_all(&lines)
    }

    /// What other sweeps found while the call ran, oldest first.
    pub fn handed(&self) -> Vec<FileChange> {
        let lines = file::read(&self.open.with_extension(HANDED), u64::MAX).unwrap_or_default();
        lines.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect()
    }
}
