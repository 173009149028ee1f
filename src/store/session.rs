//! One session's working state, in small files, so that a call reads only what concerns it.
//!
//! All of it is expendable: a failed write or a damaged file costs a check, never a copy.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::journal::Journal;
use super::state::SESSIONS;
use super::{age, create, entries, file_name, latest, lock};
use crate::host::{file, os, volume};
use crate::model::decision::{Message, Written};
use crate::model::file::MAX_FILE;
use crate::model::hash::Hash;
use crate::model::path::FilePath;
use crate::model::turn::Progress;

/// A second process for the same event may still be at work.
const DONE_CALLS_KEPT: Duration = Duration::from_secs(2);
/// The closing event may yet come.
const SETTLED_CALLS_KEPT: Duration = Duration::from_secs(3600);

pub struct Session {
    folder: PathBuf,
}

fn digest(text: &str) -> String {
    format!("{:.32}", Hash::of(text.as_bytes()))
}

impl Session {
    pub fn new(state: &Path, id: &str) -> Self {
        Self { folder: state.join(SESSIONS).join(&*file_name(id)) }
    }

    pub fn all(state: &Path) -> impl Iterator<Item = Self> {
        entries(&state.join(SESSIONS)).map(|entry| Self { folder: entry.path() })
    }

    /// Removes the sessions in which no turn has begun or ended for that long.
    pub fn remove_idle(state: &Path, idle: Duration) {
        for entry in entries(&state.join(SESSIONS)) {
            let progress = fs::metadata(entry.path().join("progress")).or_else(|_| entry.metadata());
            let Ok(changed_at) = progress.and_then(|found| found.modified()) else { continue };
            if changed_at.elapsed().is_ok_and(|age| age > idle) {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
    }

    pub(super) fn calls_folder(&self) -> PathBuf {
        self.folder.join("calls")
    }

    /// Notes the id of the latest call of that likeness. All such ids have one length.
    pub fn note_call(&self, likeness: Hash, id: &str) -> io::Result<()> {
        create(&self.calls_folder().join(likeness.to_string()), os::options().write(true))?.write_all(id.as_bytes())
    }

    /// With the time since it was noted.
    pub fn latest_call(&self, likeness: Hash) -> Option<(String, Duration)> {
        let path = self.calls_folder().join(likeness.to_string());
        let id = String::from_utf8(file::read(&path, 256).ok()?).ok().filter(|id| !id.is_empty())?;
        Some((id, path.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default()))
    }

    /// Forgets the calls that have ended.
    pub fn forget_calls(&self) {
        let is_old = |entry: &fs::DirEntry| {
            let is_done = entry.path().extension().is_some();
            let kept_for = if is_done { DONE_CALLS_KEPT } else { SETTLED_CALLS_KEPT };
            age(entry).is_some_and(|age| age >= kept_for)
        };
        for entry in entries(&self.calls_folder()).filter(is_old) {
            let _ = fs::remove_file(entry.path());
        }
    }

    /// Keeps a second hook on the same event waiting until the file is closed.
    pub fn lock(&self) -> Option<File> {
        let file = create(&self.folder.join("lock"), os::options().write(true)).ok()?;
        lock(&file, Duration::from_millis(500));
        Some(file)
    }

    pub fn progress(&self) -> Option<Progress> {
        // It is overwritten in place, so the end of a longer one may follow it.
        let bytes = file::read(&self.folder.join("progress"), MAX_FILE).ok()?;
        serde_json::Deserializer::from_slice(&bytes).into_iter().next()?.ok()
    }

    /// When one of its calls last ended, or its turn began.
    pub fn last_active(&self) -> Option<SystemTime> {
        let modified = |path: PathBuf| path.metadata().ok()?.modified().ok();
        modified(self.calls_folder()).max(modified(self.folder.join("progress")))
    }

    pub fn set_progress(&self, progress: &Progress) -> io::Result<()> {
        create(&self.folder.join("progress"), os::options().write(true))?.write_all(&serde_json::to_vec(progress)?)
    }

    /// The latest write to each file, latest first.
    pub fn writes(&self) -> Vec<Written> {
        self.writes_in_last(u64::MAX)
    }

    /// The same for the latest few dozen files.
    pub fn recent_writes(&self) -> Vec<Written> {
        self.writes_in_last(6 << 10)
    }

    fn writes_in_last(&self, bytes: u64) -> Vec<Written> {
        Journal::read(&self.folder.join("writes"), bytes).lines().filter_map(|line| line.value()).collect()
    }

    pub fn note_writes(&self, writes: &[Written]) -> io::Result<()> {
        Journal::append(&self.folder.join("writes"), writes.iter().map(|write| (latest::key(&write.path), write)))
    }

    fn edited_file(&self, agent: &str) -> PathBuf {
        self.folder.join(if agent.is_empty() { "edited".into() } else { format!("edited-{}", file_name(agent)) })
    }

    /// The files that the agent's latest event wrote, if that was the end of a file tool.
    pub fn edited(&self, agent: &str) -> Vec<Written> {
        let mut bytes = Vec::with_capacity(512);
        let read = File::open(self.edited_file(agent)).and_then(|file| file.take(MAX_FILE).read_to_end(&mut bytes));
        // It is overwritten in place, so the end of a longer one may follow it.
        let first = read.ok().and_then(|_| serde_json::Deserializer::from_slice(&bytes).into_iter().next()?.ok());
        first.unwrap_or_default()
    }

    pub fn set_edited(&self, agent: &str, edited: &[Written]) -> io::Result<()> {
        create(&self.edited_file(agent), os::options().write(true))?.write_all(&serde_json::to_vec(edited)?)
    }

    fn mark_file(&self, mark: &str) -> PathBuf {
        self.folder.join("marks").join(digest(mark))
    }

    pub fn has_mark(&self, mark: &str) -> bool {
        self.mark_file(mark).exists()
    }

    pub fn can_mark(&self) -> bool {
        let folder = self.folder.join("marks");
        os::create_private_dirs(&folder).is_ok() && volume::refusal(&folder).is_none()
    }

    pub fn mark(&self, mark: &str) -> io::Result<()> {
        create(&self.mark_file(mark), os::options().write(true)).map(drop)
    }

    pub fn unmark(&self, mark: &str) -> io::Result<()> {
        super::remove(&self.mark_file(mark))
    }

    fn note_file(&self, message: &Message) -> PathBuf {
        self.folder.join("notes").join(digest(&format!("{message:?}")))
    }

    /// Leaves a message for the main agent's next event.
    pub fn leave_note(&self, message: &Message) -> io::Result<()> {
        create(&self.note_file(message), os::options().write(true))?.write_all(&serde_json::to_vec(message)?)
    }

    /// Oldest first, since a later one may take back what an earlier one says.
    pub fn notes(&self) -> Vec<Message> {
        let read = |entry: fs::DirEntry| serde_json::from_slice(&file::read(&entry.path(), MAX_FILE).ok()?).ok();
        let mut files: Vec<fs::DirEntry> = entries(&self.folder.join("notes")).collect();
        files.sort_by_cached_key(|file| file.metadata().and_then(|metadata| metadata.modified()).ok());
        files.into_iter().filter_map(read).collect()
    }

    pub fn remove_note(&self, message: &Message) -> io::Result<()> {
        super::remove(&self.note_file(message))
    }

    fn seen_folder(&self, agent: &str) -> PathBuf {
        self.folder.join(if agent.is_empty() { "seen".into() } else { format!("seen-{}", file_name(agent)) })
    }

    /// The marks of the lines of a file that the agent has seen.
    pub fn seen(&self, agent: &str, path: &FilePath) -> Vec<u32> {
        let bytes = file::read(&self.seen_folder(agent).join(digest(path)), MAX_FILE).unwrap_or_default();
        bytes.as_chunks().0.iter().map(|mark| u32::from_le_bytes(*mark)).collect()
    }

    pub fn see(&self, agent: &str, path: &FilePath, marks: &[u32]) -> io::Result<()> {
        let bytes: Vec<u8> = marks.iter().flat_map(|mark| mark.to_le_bytes()).collect();
        create(&self.seen_folder(agent).join(digest(path)), os::options().append(true))?.write_all(&bytes)
    }

    pub fn forget_seen(&self, agent: &str) -> io::Result<()> {
        fs::remove_dir_all(self.seen_folder(agent))
    }
}
