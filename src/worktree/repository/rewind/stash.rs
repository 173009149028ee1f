//! Taking a step of the stash list back, while the entries that have come or gone since stay so.

use anyhow::Result;
use serde_bytes::ByteBuf;

use super::program::{self, Program};
use crate::model::repository::part;
use crate::worktree::git::{ObjectId, STASH};
use crate::worktree::reflog::LogEntry;
use crate::worktree::repository::kept::Notes;

pub struct StashMove {
    pub coming: Vec<ObjectId>,
    pub going: Vec<ObjectId>,
    /// The list before the step, oldest first.
    earlier: Vec<LogEntry>,
}

impl StashMove {
    pub fn plan(notes: &Notes, earlier: &[ObjectId], left: &[ObjectId], present: &[ObjectId]) -> Self {
        let is_coming = |id: &&ObjectId| !left.contains(id) && !present.contains(id);
        let is_going = |id: &&ObjectId| !earlier.contains(id) && present.contains(id);
        let coming: Vec<ObjectId> = earlier.iter().filter(is_coming).copied().collect();
        let entry = |id: &ObjectId| {
            let note = coming.contains(id).then(|| notes.find::<(i64, ByteBuf)>(part::STASH, &id.to_string()));
            let (time, message) = note.flatten().unwrap_or_default();
            LogEntry { from: id.0, to: id.0, time, message: message.into_vec() }
        };
        let earlier = earlier.iter().map(entry).collect();
        Self { going: left.iter().filter(is_going).copied().collect(), coming, earlier }
    }

    pub fn is_empty(&self) -> bool {
        self.coming.is_empty() && self.going.is_empty()
    }

    /// The list as it is to be. An entry comes back after the one that it followed.
    fn wanted<'a>(&'a self, present: &'a [LogEntry]) -> Vec<&'a LogEntry> {
        let mut wanted: Vec<&LogEntry> = Vec::new();
        for entry in present {
            let id = ObjectId(entry.to);
            if !self.going.contains(&id) && !self.coming.contains(&id) && wanted.iter().all(|it| it.to != entry.to) {
                wanted.push(entry);
            }
        }
        let mut next = 0;
        for entry in &self.earlier {
            if self.coming.contains(&ObjectId(entry.to)) {
                wanted.insert(next, entry);
            }
            next = wanted.iter().position(|it| it.to == entry.to).map_or(next, |position| position + 1);
        }
        wanted
    }

    /// Git adds only to the end of the list. So the later entries are added again, and only then removed where they were.
    pub fn apply(&self, git: &Program<'_>, present: &[LogEntry]) -> Result<()> {
        let wanted = self.wanted(present);
        if wanted.is_empty() || present.is_empty() {
            // Git would add no entry for a commit that the ref still names.
            git.run(&["update-ref", "-d", STASH], b"")?;
        }
        if wanted.is_empty() {
            return Ok(());
        }
        let mut in_place = 0;
        let mut misplaced = Vec::new();
        for (position, entry) in present.iter().enumerate() {
            if wanted.get(in_place).is_some_and(|wanted| wanted.to == entry.to) {
                in_place += 1;
            } else {
                misplaced.push(position);
            }
        }
        for entry in &wanted[in_place..] {
            let message = String::from_utf8_lossy(&entry.message);
            let message = if message.trim().is_empty() { "put back by hookguard" } else { message.trim_end() };
            let mut store =
                git.command(&["update-ref", "--create-reflog", "-m", message, STASH, &entry.to.to_string()]);
            if entry.time > 0 {
                store.env("GIT_COMMITTER_DATE", format!("@{} +0000", entry.time));
            }
            program::run(&mut store, b"")?;
        }
        // The entries are numbered from the latest, so removing the oldest first renumbers none of the others.
        let count = present.len() + wanted.len() - in_place;
        for position in misplaced {
            let entry = format!("{STASH}@{{{}}}", count - 1 - position);
            git.run(&["reflog", "delete", "--updateref", "--rewrite", &entry], b"")?;
        }
        Ok(())
    }
}
