//! The third step of a sweep: read one file, keep what needs keeping, and say how it changed.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use jiff::Timestamp;

use super::demands::Demand;
use super::git::Objects;
use super::index::{Advance, Entry, Place};
use super::setting::Setting;
use crate::host::file;
use crate::host::os::Stat;
use crate::model::file::{FileChange, FileState, GitView, Holder, MAX_FILE, NoCopy};
use crate::model::hash::Hash;
use crate::model::path::FilePath;
use crate::store::copies::{IN_MEMORY, footprint};

/// An ignored file above this size is copied again only once in a turn.
const LARGE: u64 = 4 << 20;
/// Up to here, a sweep adds copies without asking what the other trees take.
const TRIFLE: u64 = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum News {
    /// The file is as it was, or is seen for the first time.
    None,
    /// Its stamp differs, or it is new or gone.
    Differs,
}

pub struct Job {
    pub path: FilePath,
    /// Its path in the tree.
    pub inside: Vec<u8>,
    pub old: Option<Entry>,
    pub new: Option<(Stat, Entry)>,
    pub news: News,
    pub demand: Option<Demand>,
    /// Its draft, and its place in that.
    pub slot: Option<(usize, usize)>,
    pub since: Timestamp,
    pub at: Timestamp,
    /// For a file that is gone: whether the checked-out commit has it.
    pub is_in_head: bool,
    pub saved_in: Option<Holder>,
}

pub enum Outcome {
    Same,
    /// It went from the old commit's version to the new one's.
    MovedByGit,
    Changed(Box<FileChange>),
}

pub struct Reader<'a> {
    pub setting: &'a Setting<'a>,
    pub objects: Option<&'a Objects>,
    pub has_head_moved: bool,
    pub may_copy: bool,
    pub room: Room<'a>,
    pub now: Timestamp,
}

/// The budget for copies in advance, which all trees share.
pub struct Room<'a> {
    own: Advance,
    others: OnceLock<Advance>,
    find_others: &'a (dyn Fn() -> Advance + Sync),
    added: AtomicU64,
}

impl<'a> Room<'a> {
    pub fn new(own: Advance, find_others: &'a (dyn Fn() -> Advance + Sync)) -> Self {
        Self { own, others: OnceLock::new(), find_others, added: AtomicU64::new(0) }
    }

    /// Work may take the room of ignored files, whose copies are then pruned. They leave an eighth free for it.
    fn take(&self, entry: &Entry, budget: u64) -> Result<(), NoCopy> {
        let size = footprint(entry.size);
        let added = self.added.fetch_add(size, Ordering::Relaxed) + size;
        let others = if added > TRIFLE { *self.others.get_or_init(self.find_others) } else { Advance::default() };
        let work = self.own.work + others.work + added;
        let ignored = self.own.ignored + others.ignored;
        let fits = match (entry.is_ignored, entry.is_dispensable()) {
            (_, true) => work + ignored <= budget / 8 * 7,
            (true, _) => work + ignored <= budget,
            _ => work <= budget,
        };
        if !fits {
            self.added.fetch_sub(size, Ordering::Relaxed);
            return Err(NoCopy::NoRoom);
        }
        Ok(())
    }
}

impl Job {
    pub fn new(
        path: FilePath,
        inside: Vec<u8>,
        old: Option<Entry>,
        new: Option<(Stat, Entry)>,
        news: News,
        at: Timestamp,
    ) -> Self {
        Self {
            path,
            inside,
            old,
            new,
            news,
            demand: None,
            slot: None,
            since: at,
            at,
            is_in_head: false,
            saved_in: None,
        }
    }

    /// Named files go first, then work, then ignored files; the small before the large.
    pub fn rank(&self) -> (bool, bool, u64) {
        (self.demand.is_none(), self.entry().is_some_and(|entry| entry.is_ignored), self.size())
    }

    pub fn size(&self) -> u64 {
        self.entry().map_or(0, |entry| entry.size)
    }

    fn entry(&self) -> Option<Entry> {
        self.new.map(|(_, entry)| entry).or(self.old)
    }

    fn git_view(&self, new: Option<&Entry>) -> GitView {
        GitView {
            is_ignored: self.old.as_ref().or(new).is_some_and(|entry| entry.is_ignored),
            was_committed: self.old.is_some_and(|old| old.is_clean) && self.saved_in != Some(Holder::FormerHead),
            has_new_base: self.old.zip(new).is_some_and(|(old, new)| old.committed != new.committed),
            was_stashed: false,
            is_committed: new.map_or(!self.is_in_head, |new| new.is_clean),
            saved_in: self.saved_in,
        }
    }
}

impl Reader<'_> {
    /// The file's final entry, and what became of it.
    pub fn run(&self, job: &Job) -> (Option<Entry>, Outcome) {
        let new = job.new.map(|(stat, entry)| self.read(job, &stat, entry));
        if job.news == News::None {
            return (new, Outcome::Same);
        }
        if self.is_git_move(job, new.as_ref()) {
            return (new, Outcome::MovedByGit);
        }
        if let (Some(old), Some(new)) = (job.old, new) {
            let has_same_blob = old.place == Place::Git && new.place == Place::Git && old.committed == new.committed;
            let is_same = old.state().is_same_as(new.state()) || has_same_blob && old.version.mode == new.version.mode;
            if is_same && !old.stamp.differs_from(new.stamp) {
                return (Some(new), Outcome::Same);
            } else if is_same {
                let before = FileState { stamp: old.stamp, ..new.state() };
                let rewritten = FileChange::new(job.path.clone(), Some(before), Some(new.state()), job.at);
                return (
                    Some(new),
                    Outcome::Changed(Box::new(FileChange { git: job.git_view(Some(&new)), ..rewritten })),
                );
            }
        }
        let old = job.old.map(|old| self.keep_earlier(old));
        let is_unknown =
            |entry: Option<Entry>| entry.is_some_and(|entry| entry.is_ignored && entry.version.hash.is_none());
        if is_unknown(old) && is_unknown(new) || old.is_none() && new.is_none() {
            return (new, Outcome::Same);
        }
        let change = FileChange {
            path: job.path.clone(),
            before: old.map(|old| old.state()),
            after: new.map(|new| new.state()),
            no_copy: old.and_then(|old| if let Place::Nowhere(why) = old.place { Some(why) } else { None }),
            since: job.since,
            at: job.at,
            git: job.git_view(new.as_ref()),
        };
        (new, Outcome::Changed(Box::new(change)))
    }

    fn is_git_move(&self, job: &Job, new: Option<&Entry>) -> bool {
        let git = job.git_view(new);
        let is_new_version = job.old.is_none_or(|old| {
            new.is_none_or(|new| old.committed != new.committed || old.version.mode != new.version.mode)
        });
        let was_as_committed = git.was_committed || job.old.is_none();
        let is_own_commit = git.saved_in == Some(Holder::Commit);
        self.has_head_moved && was_as_committed && git.is_committed && is_new_version && !is_own_commit
    }

    /// Puts what a file held into the store, so that a restore never depends on git.
    fn keep_earlier(&self, mut old: Entry) -> Entry {
        let copies = self.setting.copies;
        let kept = match (old.place, old.version.hash) {
            (Place::Nowhere(why), _) => Err(why),
            (_, Some(hash)) if copies.renew(hash, old.size) => Ok(()),
            _ => {
                let blob = old.committed.filter(|_| old.is_clean).and_then(|blob| self.objects?.blob(blob));
                let blob = blob.map(|bytes| (Hash::of(&bytes), bytes));
                match blob.filter(|(hash, bytes)| {
                    bytes.len() as u64 == old.size && old.version.hash.is_none_or(|known| known == *hash)
                }) {
                    Some((hash, bytes)) => {
                        old.version.hash = Some(hash);
                        if self.may_copy { copies.keep(hash, &bytes) } else { Err(NoCopy::Private) }
                    }
                    None if old.place == Place::Git => Err(NoCopy::GoneFromGit),
                    None => Err(NoCopy::Gone),
                }
            }
        };
        Entry { place: kept.map_or_else(Place::Nowhere, |()| Place::Copy), ..old }
    }

    fn read(&self, job: &Job, stat: &Stat, mut entry: Entry) -> Entry {
        let is_settled_by_git = entry.place == Place::Git && job.demand.is_none();
        if is_settled_by_git && self.is_git_move(job, Some(&entry)) {
            return entry;
        }
        let path = job.path.to_path();
        let mut bytes = None;
        if let Some(blob) = entry.committed.filter(|_| stat.size <= MAX_FILE) {
            let Ok(content) = file::content(&path, stat, MAX_FILE) else {
                return Entry { place: Place::Nowhere(NoCopy::Unreadable), ..entry };
            };
            if entry.place == Place::Git || blob.names(&content) {
                (entry.is_clean, entry.place) = (true, Place::Git);
            } else {
                entry.is_clean |= blob.names_with_lf(&content);
            }
            entry.version.hash = Some(Hash::of(&content));
            bytes = Some(content);
        }
        if entry.place == Place::Git && !self.needs_copy_of_committed(job, &entry) {
            return entry;
        }

        let is_held_by_git = entry.place == Place::Git;
        let kept = self.admit(job, &mut entry).and_then(|()| match (bytes, entry.version.hash) {
            (Some(bytes), Some(hash)) => self.setting.copies.keep(hash, &bytes).map(|()| hash),
            _ => self.setting.copies.keep_file(&path, stat, entry.version.hash),
        });
        match kept {
            Ok(hash) => {
                (entry.version.hash, entry.place) = (Some(hash), if is_held_by_git { Place::Git } else { Place::Copy })
            }
            Err(_) if is_held_by_git => {}
            Err(why) => {
                entry.place = Place::Nowhere(why);
                // The log can still tell one version from the next.
                if job.news == News::Differs && entry.version.hash.is_none() && why != NoCopy::KeepsChanging {
                    entry.version.hash = file::content(&path, stat, IN_MEMORY).ok().map(|bytes| Hash::of(&bytes));
                }
            }
        }
        entry
    }

    /// A named file needs one, and so does what a change left, for its diff.
    fn needs_copy_of_committed(&self, job: &Job, entry: &Entry) -> bool {
        let is_as_before = job.old.is_some_and(|old| old.is_clean && old.committed == entry.committed);
        let is_change = job.news == News::Differs && !is_as_before && !self.is_git_move(job, Some(entry));
        is_change || job.demand == Some(Demand::OwnCopy)
    }

    fn admit(&self, job: &Job, entry: &mut Entry) -> Result<(), NoCopy> {
        let copies = self.setting.copies;
        if !self.may_copy {
            return Err(NoCopy::Private);
        }
        let was_kept = job.old.is_some_and(|old| old.place == Place::Copy && !old.stamp.differs_from(entry.stamp));
        if was_kept && entry.place != Place::Nowhere(NoCopy::NoRoom) {
            return Ok(());
        }
        copies.admit(entry.size)?;
        if job.demand.is_some() || entry.place == Place::Git {
            return Ok(());
        }
        if entry.is_ignored && entry.size > LARGE && job.news == News::Differs && job.old.is_some() {
            if entry.recopied_at >= self.setting.turn_at.as_microsecond() {
                return Err(NoCopy::KeepsChanging);
            }
            entry.recopied_at = self.now.as_microsecond();
        }
        self.room.take(entry, copies.advance_budget())
    }
}
