//! One session's working state, in small files, so that a call reads only what concerns it.
//!
//! All of it is expendable: a failed write or a damaged file costs a check, never the call.

pub mod calls;
pub mod files;

use std::borrow::Cow;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::host::{file, os};
use crate::model::hash::Hash;

pub struct Session {
    folder: PathBuf,
}

/// Who is first to do something that must happen once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    First,
    Later,
    /// The state directory does not take writes.
    Unknown,
}

/// An id from a payload as a file name with no dot in it.
fn name(id: &str) -> Cow<'_, str> {
    let is_plain =
        (1..=64).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    if is_plain { id.into() } else { key(&[id]).into() }
}

fn key(parts: &[&str]) -> String {
    format!("{:.32}", Hash::of_parts(parts.iter().copied()))
}

fn first_to_create(path: &Path) -> Turn {
    match super::create(path, os::options().write(true).create_new(true)) {
        Ok(_) => Turn::First,
        Err(error) if error.kind() == ErrorKind::AlreadyExists && path.is_file() => Turn::Later,
        Err(_) => Turn::Unknown,
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

impl Session {
    pub fn new(state: &Path, id: &str) -> Self {
        Self { folder: state.join("sessions").join(&*name(id)) }
    }

    /// Every session, with the time since its last turn began or ended.
    pub fn all(state: &Path) -> impl Iterator<Item = (Self, Duration)> + use<> {
        let idle = |entry: &fs::DirEntry| entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        entries(&state.join("sessions")).filter_map(move |entry| Some((Self { folder: entry.path() }, idle(&entry)?)))
    }

    pub fn remove(self) {
        let _ = fs::remove_dir_all(self.folder);
    }

    /// When the hook first saw a call of this session.
    pub fn started(&self) -> Option<SystemTime> {
        fs::metadata(self.folder.join("started")).ok()?.modified().ok()
    }

    fn turn(&self, prompt: &str) -> PathBuf {
        self.folder.join(format!("turn-{}", if prompt.is_empty() { "".into() } else { name(prompt) }))
    }

    /// True for the first call since a stop, or under a new prompt: an interrupted turn has no stop.
    pub fn begin_turn(&self, prompt: &str) -> bool {
        let is_new = first_to_create(&self.turn(prompt)) == Turn::First;
        if is_new {
            first_to_create(&self.folder.join("started"));
        }
        is_new
    }

    pub fn is_in_turn(&self, prompt: &str) -> bool {
        self.turn(prompt).exists()
    }

    pub fn end_turn(&self) {
        for entry in entries(&self.folder).filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"turn-")) {
            let _ = fs::remove_file(entry.path());
        }
    }

    /// For what is said once in a session.
    pub fn once(&self, what: &[&str]) -> Turn {
        first_to_create(&self.mark(what).0)
    }

    pub fn mark(&self, what: &[&str]) -> Flag {
        Flag(self.folder.join("marks").join(key(what)))
    }

    /// Which call was the first to be blocked for this: `id`, unless there was an earlier one.
    pub fn first_blocked(&self, what: &[&str], id: &str) -> io::Result<String> {
        let (folder, name) = (self.folder.join("marks"), key(what));
        let read = || file::read(&folder.join(&name), 4096).map(|id| String::from_utf8_lossy(&id).into_owned());
        read().or_else(|_| {
            os::create_private_dirs(&folder)?;
            let mut mark = tempfile::NamedTempFile::new_in(&folder)?;
            mark.write_all(id.as_bytes())?;
            let _ = mark.persist_noclobber(folder.join(&name));
            read()
        })
    }

    /// Marks that an agent has had the full warning about a place.
    pub fn low_space(&self, agent: &str, place: &str) -> Flag {
        Flag(self.folder.join(format!("low-{place}-{}", if agent.is_empty() { "".into() } else { name(agent) })))
    }

    /// Marks that a tool whose effects on files are unknown has run since the last recheck.
    pub fn unwatched_tool(&self) -> Flag {
        Flag(self.folder.join("unwatched"))
    }

    /// Leaves a text about a subagent for its parent.
    pub fn leave_note(&self, agent: &str, text: &str) {
        let path = self.folder.join("notes").join(&*name(agent));
        let _ = super::create(&path, os::options().append(true))
            .and_then(|mut note| note.write_all(format!("{text}\n").as_bytes()));
    }

    /// The lines left about one subagent, or about all. Taken, they go to nobody else.
    pub fn notes(&self, agent: Option<&str>, take: bool) -> Vec<String> {
        let chosen = entries(&self.folder.join("notes"))
            .filter(|entry| agent.is_none_or(|agent| entry.file_name() == *name(agent)));
        let read = |entry: fs::DirEntry| {
            file::read(&entry.path(), 1 << 20).ok().filter(|_| !take || fs::remove_file(entry.path()).is_ok())
        };
        chosen
            .filter_map(read)
            .flat_map(|text| String::from_utf8_lossy(&text).lines().map(str::to_owned).collect::<Vec<_>>())
            .collect()
    }
}

pub struct Flag(PathBuf);

impl Flag {
    pub fn is_set(&self) -> bool {
        self.0.exists()
    }

    pub fn set(&self) {
        first_to_create(&self.0);
    }

    /// True if it was set.
    pub fn clear(&self) -> bool {
        fs::remove_file(&self.0).is_ok()
    }
}
