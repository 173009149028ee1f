//! Faults as events. One wipe is one event, however many files and earlier calls it hit.

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use jiff::Timestamp;
use serde::Serialize;

use super::terminal::{number, relative};
use crate::model::hash::Hash;
use crate::model::path::{FilePath, file_name, printable, shell_word, suggest};
use crate::model::record::{Kind, Record, Verdict};
use crate::undo::marks::is_partial_undo;

/// What a change replaced.
#[derive(Clone, Copy, PartialEq)]
pub enum Replaced {
    /// It left the file as it was.
    Nothing,
    NotKept,
    /// `None` for commits, and for no file.
    Kept(Option<Hash>),
}

impl Replaced {
    pub fn by(record: &Record<'_>) -> Self {
        if !record.no_copy.is_empty() {
            Self::NotKept
        } else if record.replaced_something() || !record.commits.is_empty() {
            Self::Kept(record.before)
        } else {
            Self::Nothing
        }
    }
}

/// Whether any of these versions, which were replaced at that time, can still be had.
pub type IsKept<'a> = &'a dyn Fn(Timestamp, &[Option<Hash>]) -> bool;

/// One change whose latest verdict is a fault.
pub struct Faulted<'a> {
    pub at: Timestamp,
    pub id: &'a str,
    /// The id of what took its work away; else its own.
    pub cause: &'a str,
    pub session: &'a str,
    pub tool: &'a str,
    pub path: &'a str,
    pub verdict: Verdict,
    pub reason: &'a str,
    pub replaced: Replaced,
}

#[derive(Clone, Serialize)]
pub struct Fault {
    pub verdict: Verdict,
    pub reason: String,
    pub at: Timestamp,
    /// This and the next three are of one of its changes: the cause's own, if that is a fault.
    pub id: String,
    pub session: String,
    pub tool: String,
    pub path: String,
    /// The call or outside change that did the harm.
    pub cause: String,
    pub changes: u64,
    pub files: u64,
    pub show: String,
    /// Absent where it could do nothing.
    pub restore: Option<String>,
    pub restored: bool,
    pub no_copy: bool,
    /// What `restore` would bring back.
    #[serde(skip)]
    versions: Vec<Option<Hash>>,
}

/// The latest `most` events. `faulted` come latest first. `logs` are the `--log` arguments, which `show` must repeat.
pub fn events<'a>(
    faulted: impl Iterator<Item = Faulted<'a>>,
    most: usize,
    restores: &Restores,
    logs: &[String],
) -> Vec<Fault> {
    let mut by_cause: IndexMap<&str, Vec<Faulted<'a>>, foldhash::fast::RandomState> = IndexMap::default();
    for change in faulted {
        if by_cause.len() < most || by_cause.contains_key(change.cause) {
            by_cause.entry(change.cause).or_default().push(change);
        }
    }
    by_cause.values().filter_map(|changes| event(changes, restores, logs)).collect()
}

fn event(changes: &[Faulted<'_>], restores: &Restores, logs: &[String]) -> Option<Fault> {
    // The cause's own change stands for the event, if it has one.
    let first = changes.iter().min_by_key(|change| (change.id != change.cause, change.path))?;
    let was_kept = changes.iter().any(|change| matches!(change.replaced, Replaced::Kept(_)));
    let version = |change: &Faulted<'_>| match change.replaced {
        Replaced::Kept(version) if !restores.have_mended(change) => Some(version),
        _ => None,
    };
    let versions: Vec<Option<Hash>> = changes.iter().filter_map(version).collect();
    let is_open = !versions.is_empty();
    let no_copy = changes.iter().any(|change| change.replaced == Replaced::NotKept);
    Some(Fault {
        verdict: first.verdict,
        reason: first.reason.to_owned(),
        at: first.at,
        id: first.id.to_owned(),
        session: first.session.to_owned(),
        tool: first.tool.to_owned(),
        path: first.path.to_owned(),
        cause: first.cause.to_owned(),
        changes: changes.len() as u64,
        files: changes.iter().map(|change| change.path).collect::<HashSet<_>>().len() as u64,
        show: show_command(first.cause, logs),
        restore: is_open.then(|| suggest("restore", first.cause)),
        restored: !is_open && was_kept,
        no_copy,
        versions,
    })
}

pub fn show_command(id: &str, logs: &[String]) -> String {
    let options: String = logs.iter().map(|log| format!(" --log {}", shell_word(log))).collect();
    suggest(&format!("show{options}"), id)
}

pub fn because(verdict: Verdict, reason: &str) -> String {
    if reason.is_empty() { verdict.to_string() } else { format!("{verdict} ({})", printable(reason)) }
}

impl Fault {
    pub fn withdraw_expired_offer(&mut self, is_kept: IsKept<'_>) {
        if self.restore.is_some() && !is_kept(self.at, &self.versions) {
            self.restore = None;
            self.no_copy = true;
        }
    }

    pub fn title(&self) -> String {
        because(self.verdict, &self.reason)
    }

    /// One of its files, from `root` if it is there, and how many more it has.
    pub fn places(&self, root: &FilePath) -> String {
        let path = FilePath::from_text(&self.path);
        let path = if path == *root { "commits".to_owned() } else { relative(&path, root) };
        if self.files > 1 { format!("{path} and {} more", number(self.files - 1)) } else { path }
    }

    /// What stands in for a restore command.
    pub fn no_restore(&self) -> &'static str {
        match (self.restored, self.no_copy) {
            (true, false) => "already restored",
            (true, true) => "restored, but for what had no copy",
            (false, true) => "no copy to restore",
            (false, false) => "nothing to restore",
        }
    }
}

/// What `undo`, `redo` and `restore` have written, by path. The records may come in any order.
#[derive(Default)]
pub struct Restores(HashMap<String, Vec<Restored>>);

struct Restored {
    at: Timestamp,
    id: String,
    /// The version that it gave the file. A mark for a repository has none.
    version: Option<Replaced>,
    undoes: Vec<String>,
}

impl Restores {
    pub fn add(&mut self, record: &Record<'_>) {
        if record.kind == Kind::Restore {
            // The loss of commits is noted under the work tree, and its mending under the repository's store.
            let file = record.file();
            let root = file.folder().filter(|_| file_name(&file) == ".git" && record.reason.is_empty());
            let is_of_git = root.is_some();
            let restored = Restored {
                at: record.at,
                id: record.id.to_string(),
                version: (!is_of_git).then_some(Replaced::Kept(record.after)),
                // A file that it could not write is marked as dealt with too.
                undoes: if (record.replaced_something() && !is_partial_undo(record)) || is_of_git {
                    record.undoes.clone()
                } else {
                    Vec::new()
                },
            };
            let of_path = self.0.entry(root.unwrap_or(&record.path).to_owned()).or_default();
            of_path.insert(of_path.partition_point(|earlier| earlier.at <= record.at), restored);
        }
    }

    fn have_mended(&self, change: &Faulted<'_>) -> bool {
        let mut mender = None;
        for restored in self.0.get(change.path).into_iter().flatten().filter(|restored| restored.at >= change.at) {
            let undoes = |id: &str| restored.undoes.iter().any(|undone| undone == id);
            if undoes(change.cause) || restored.version == Some(change.replaced) {
                mender = Some(restored.id.as_str());
            } else if mender.is_some_and(undoes) {
                mender = None;
            }
        }
        mender.is_some()
    }
}
