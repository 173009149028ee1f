//! The third step of a sweep: read one file, keep what needs keeping, and say how it changed.

use memchr::memmem;

use super::budget::Budget;
use super::demands::Demand;
use super::job::Job;
use crate::host::file;
use crate::host::os::Stat;
use crate::model::file::{FileChange, FileState, MAX_FILE, NoCopy};
use crate::model::hash::Hash;
use crate::store::copies::IN_MEMORY;
use crate::worktree::git::Objects;
use crate::worktree::index::{Entry, Place};
use crate::worktree::single;
use crate::worktree::watcher::Watcher;

pub enum Fate {
    Same,
    /// It went from the old commit's version to the new one's.
    MovedByGit,
    Changed(Box<FileChange>),
}

pub struct Reader<'a> {
    pub watcher: &'a Watcher<'a>,
    pub objects: Option<&'a Objects>,
    pub may_copy: bool,
    pub budget: Budget<'a>,
}

impl Reader<'_> {
    /// The file's final entry, and what became of it.
    pub fn run(&self, job: &Job) -> (Option<Entry>, Fate) {
        let new = job.new.map(|(stat, entry)| self.read(job, &stat, entry));
        let fate = if !job.differs {
            Fate::Same
        } else if job.is_git_move(new.as_ref()) {
            Fate::MovedByGit
        } else {
            self.change(job, new).map_or(Fate::Same, |change| Fate::Changed(Box::new(change)))
        };
        (new, fate)
    }

    /// A file that was written again with the same bytes gives an idle change.
    fn change(&self, job: &Job, new: Option<Entry>) -> Option<FileChange> {
        let git = job.git_view(new.as_ref());
        let after = new.map(|new| new.state());
        if let (Some(old), Some(new)) = (job.old, new)
            && is_same_version(&old, &new)
        {
            if !old.stamp.differs_from(new.stamp) {
                return None;
            }
            let before = FileState { stamp: old.stamp, ..new.state() };
            return Some(FileChange { git, ..FileChange::new(job.path.clone(), Some(before), after, job.at) });
        }

        let old = job.old.map(|old| self.keep_earlier(old));
        let is_ignored_and_unread = |entry: Entry| entry.is_ignored && entry.version.hash.is_none();
        match (old, new) {
            (None, None) => None,
            (Some(old), Some(new)) if is_ignored_and_unread(old) && is_ignored_and_unread(new) => None,
            _ => Some(FileChange {
                path: job.path.clone(),
                before: old.map(|old| old.state()),
                after,
                no_copy: old.and_then(|old| old.no_copy()),
                since: job.since,
                at: job.at,
                git,
            }),
        }
    }

    /// Puts the file's earlier content among the copies, so that a restore never depends on git.
    fn keep_earlier(&self, mut old: Entry) -> Entry {
        if old.no_copy().is_some() {
            return old;
        }
        let copies = self.watcher.copies;
        let kept = if old.version.hash.is_some_and(|hash| copies.renew(hash, old.size)) {
            Ok(())
        } else if let Some((hash, bytes)) = self.committed_content(&old) {
            old.version.hash = Some(hash);
            if self.may_copy { copies.keep(hash, &bytes) } else { Err(NoCopy::Private) }
        } else if old.place == Place::Git {
            Err(NoCopy::GoneFromGit)
        } else {
            Err(NoCopy::Gone)
        };
        old.place = match kept {
            Ok(()) => Place::Copy,
            Err(why) => Place::Nowhere(why),
        };
        old
    }

    /// A clean file's blob, if that has the very bytes that the file had.
    fn committed_content(&self, entry: &Entry) -> Option<(Hash, Vec<u8>)> {
        if !entry.is_clean {
            return None;
        }
        let bytes = self.objects?.blob(entry.committed?)?;
        let hash = Hash::of(&bytes);
        let is_exact = bytes.len() as u64 == entry.size && entry.version.hash.is_none_or(|known| known == hash);
        is_exact.then_some((hash, bytes))
    }

    /// Completes the entry of a file that is there.
    fn read(&self, job: &Job, stat: &Stat, mut entry: Entry) -> Entry {
        let is_settled_by_git = entry.place == Place::Git && job.demand.is_none();
        if is_settled_by_git && job.is_git_move(Some(&entry)) {
            return entry;
        }
        if stat.is_online_only {
            return Entry { place: Place::Nowhere(NoCopy::OnlineOnly), ..entry };
        }
        if stat.size > IN_MEMORY && entry.version.hash.is_none() {
            // With a stamp that proves nothing, the next sweep would read all of it again.
            entry.stamp = stat.stamp_after_pause();
        }
        let path = job.path.to_path();
        let mut content = None;
        if let Some(blob) = entry.committed
            && stat.size <= MAX_FILE
        {
            let Ok(bytes) = file::content(&path, stat, MAX_FILE) else {
                return Entry { place: Place::Nowhere(NoCopy::Unreadable), ..entry };
            };
            // For a large file, the blob's size is had sooner than the file's id.
            let blob_size = if stat.size > IN_MEMORY { self.objects.and_then(|it| it.size(blob)) } else { None };
            let may_have = |size: usize| blob_size.is_none_or(|known| known == size as u64);
            if may_have(bytes.len()) && blob.names(&bytes) {
                entry.is_clean = true;
                entry.place = Place::Git;
            } else {
                let size_with_lf = bytes.len() - memmem::find_iter(&bytes, b"\r\n").count();
                entry.is_clean |= may_have(size_with_lf) && blob.names_with_lf(&bytes);
                if entry.place == Place::Git {
                    entry.place = Place::Nowhere(NoCopy::GoneFromGit);
                }
            }
            entry.version.hash = Some(Hash::of(&bytes));
            content = Some(bytes);
        }
        let is_held_by_git = entry.place == Place::Git;
        if is_held_by_git && !self.needs_copy_of_committed(job, &entry) {
            return entry;
        }

        let copies = self.watcher.copies;
        let kept = self.admit(job, &entry).and_then(|()| match (content, entry.version.hash) {
            (Some(bytes), Some(hash)) => copies.keep(hash, &bytes).map(|()| hash),
            _ => copies.keep_file(&path, stat, entry.version.hash),
        });
        match kept {
            Ok(hash) => {
                entry.version.hash = Some(hash);
                entry.place = if is_held_by_git { Place::Git } else { Place::Copy };
            }
            Err(_) if is_held_by_git => {}
            Err(why) => {
                entry.place = Place::Nowhere(why);
                if job.differs && entry.version.hash.is_none() {
                    entry.version.hash = single::hash_without_copy(&path, stat);
                }
            }
        }
        entry
    }

    /// Whether a file that git holds is copied anyway: a named one is, and so is what a change left, for its diff.
    fn needs_copy_of_committed(&self, job: &Job, entry: &Entry) -> bool {
        let is_as_before = job.old.is_some_and(|old| old.is_clean && old.committed == entry.committed);
        let is_change = job.differs && !is_as_before && !job.is_git_move(Some(entry));
        is_change || job.demand == Some(Demand::OwnCopy)
    }

    /// Whether the file may be copied now.
    fn admit(&self, job: &Job, entry: &Entry) -> Result<(), NoCopy> {
        if !self.may_copy {
            return Err(NoCopy::Private);
        }
        let was_kept = job.old.is_some_and(|old| old.place == Place::Copy && !old.stamp.differs_from(entry.stamp));
        if was_kept && entry.place != Place::Nowhere(NoCopy::NoRoom) {
            return Ok(());
        }
        self.watcher.copies.admit(entry.size)?;
        let is_in_advance = job.demand.is_none() && entry.place != Place::Git;
        if is_in_advance { self.budget.take(entry, &job.path) } else { Ok(()) }
    }
}

/// A clean file may never have been hashed, and then its blob stands for its content.
fn is_same_version(old: &Entry, new: &Entry) -> bool {
    let has_same_blob = old.place == Place::Git && new.place == Place::Git && old.committed == new.committed;
    let has_same_mode = old.version.mode == new.version.mode;
    (has_same_blob && has_same_mode) || old.state().is_same_as(new.state())
}
