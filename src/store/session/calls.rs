//! Calls between their two events.
//!
//! `ID` holds a pending call, `ID.HASH` content that it may replace, and `ID.done` marks it closed. Creating and renaming
//! these is atomic, so when the hook is registered twice, exactly one process gets each event.

use std::fs::{self, File};
use std::io::{ErrorKind, Read, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Session, Turn, entries, first_to_create, name};
use crate::host::{file, os};
use crate::model::file::{Content, MAX_FILE, State};
use crate::model::hash::Hash;
use crate::model::plan::{Intent, Reach};
use crate::store::create;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Pending {
    pub id: String,
    pub session: String,
    pub agent: String,
    pub project: String,
    pub tool: String,
    pub at: Timestamp,
    pub temp_free: Option<u64>,
    /// `None` for a file tool.
    pub reach: Option<Reach>,
    pub shown: Vec<String>,
    pub files: Vec<Held>,
    /// When the call began by the file system's clock, which lags the system's.
    #[serde(skip)]
    pub began: Option<SystemTime>,
}

/// A file as it was before the call.
#[derive(Debug, Serialize, Deserialize)]
pub struct Held {
    pub path: String,
    /// Where the path led, if through a symlink.
    pub real: String,
    /// `None` if it did not exist.
    pub state: Option<State>,
    pub no_copy: String,
    pub intent: Intent,
    pub step: u32,
}

pub struct Call {
    path: PathBuf,
}

/// Another process is serving the same event.
pub struct Twin;

/// The right to describe a call. It is empty if the state directory does not take writes.
pub struct Opening(Option<File>);

impl Opening {
    pub fn describe(self, pending: &Pending) -> bool {
        // Having been asked for a file's times, Linux stamps its next change with the fine clock.
        let write = |mut file: File| file.metadata().and_then(|_| file.write_all(&serde_json::to_vec(pending)?));
        self.0.is_some_and(|file| write(file).is_ok())
    }
}

impl Session {
    pub fn call(&self, id: &str) -> Call {
        Call { path: self.folder.join("calls").join(&*name(id)) }
    }

    pub fn pending(&self) -> Vec<Pending> {
        let open =
            entries(&self.folder.join("calls")).map(|entry| entry.path()).filter(|path| path.extension().is_none());
        open.filter_map(|path| read(&path)).collect()
    }

    /// Removes what no pending call needs. A file from the last seconds may belong to a process that is still at work.
    pub fn sweep_calls(&self) {
        for entry in entries(&self.folder.join("calls")) {
            let is_old = entry
                .metadata()
                .is_ok_and(|metadata| file::changed_at(&metadata).elapsed().is_ok_and(|age| age.as_secs() >= 2));
            let owner = entry.path().with_extension("");
            if is_old && (entry.path().extension().is_some_and(|end| end == "done") || read(&owner).is_none()) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

fn read(path: &std::path::Path) -> Option<Pending> {
    let mut file = os::options().read(true).open(path).ok()?;
    let metadata = file.metadata().ok()?;
    let mut bytes = vec![0; metadata.len().min(MAX_FILE) as usize];
    file.read_exact(&mut bytes).ok()?;
    Some(Pending { began: metadata.modified().ok(), ..serde_json::from_slice(&bytes).ok()? })
}

impl Call {
    pub fn open(&self) -> Result<Opening, Twin> {
        match create(&self.path, os::options().write(true).create_new(true)) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists && self.path.is_file() => Err(Twin),
            created => Ok(Opening(created.ok())),
        }
    }

    /// What was noted before the call, if anything was.
    pub fn close(&self) -> Result<Option<Pending>, Twin> {
        let done = self.path.with_extension("done");
        match fs::rename(&self.path, &done) {
            Ok(()) => Ok(read(&done)),
            Err(_) if first_to_create(&done) == Turn::Later => Err(Twin),
            Err(_) => Ok(None),
        }
    }

    /// Drops a call without closing it, so that a result that comes after all is still judged. False if another process did.
    pub fn abandon(&self) -> bool {
        fs::remove_file(&self.path).is_ok()
    }

    /// Notes that the command outlives its call, which therefore stays pending.
    pub fn detach(&self) {
        first_to_create(&self.path.with_extension("detached"));
    }

    pub fn is_detached(&self) -> bool {
        self.path.with_extension("detached").exists()
    }

    pub fn staged_path(&self, hash: Hash) -> PathBuf {
        self.path.with_extension(hash.to_string())
    }

    pub fn stage(&self, content: &Content) -> bool {
        let path = self.staged_path(content.state.hash);
        let written = create(&path, os::options().write(true)).and_then(|mut file| file.write_all(&content.bytes));
        written.inspect_err(|_| drop(fs::remove_file(&path))).is_ok()
    }

    pub fn staged(&self, hash: Hash) -> Option<Vec<u8>> {
        file::read(&self.staged_path(hash), MAX_FILE).ok()
    }

    /// Drops the content that was not adopted as a copy.
    pub fn unstage(&self, files: &[Held]) {
        for state in files.iter().filter_map(|held| held.state) {
            let _ = fs::remove_file(self.staged_path(state.hash));
        }
    }
}
