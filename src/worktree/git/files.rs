//! What git's index, ignore rules and attributes say of the files on disk.

use std::cell::{OnceCell, RefCell};

use gix::attrs::StateRef;
use gix::attrs::search::Outcome;
use gix::bstr::ByteSlice;
use gix::index::entry::{Mode, stat::Time};
use gix::worktree::Stack;
use gix::worktree::stack::state::{attributes, ignore};
use gix::{Repository, index};

use super::id::ObjectId;
use crate::host::os::{FileTime, Stat};

/// These can turn a file's bytes into anything.
const FILTERS: [&str; 2] = ["filter", "working-tree-encoding"];

#[derive(Default)]
pub struct Files {
    index: OnceCell<Option<index::File>>,
    excludes: OnceCell<Option<RefCell<Stack>>>,
    attributes: OnceCell<Option<RefCell<Attributes>>>,
}

struct Attributes {
    stack: Stack,
    outcome: Outcome,
}

impl Files {
    pub fn is_excluded(&self, repository: &Repository, path: &[u8]) -> bool {
        let load = || {
            let no_index = index::State::new(repository.object_hash());
            let stack = repository.excludes(&no_index, None, ignore::Source::WorktreeThenIdMappingIfNotSkipped);
            Some(RefCell::new(stack.ok()?.detach()))
        };
        let Some(stack) = self.excludes.get_or_init(load) else { return false };
        stack.borrow_mut().at_entry(path, Some(Mode::FILE), &repository.objects).is_ok_and(|found| found.is_excluded())
    }

    fn index(&self, repository: &Repository) -> Option<&index::File> {
        // Its checksum would take longer than all the rest.
        let load = || index::File::at(repository.index_path(), repository.object_hash(), true, Default::default()).ok();
        self.index.get_or_init(load).as_ref()
    }

    pub fn entry(&self, repository: &Repository, path: &[u8]) -> Option<&index::Entry> {
        self.index(repository)?.entry_by_path_and_stage(path.as_bstr(), index::entry::Stage::Unconflicted)
    }

    pub fn staged(&self, repository: &Repository, path: &[u8], stat: &Stat) -> Option<ObjectId> {
        let entry = self.entry(repository, path)?;
        let is_same = |noted: Time, found: FileTime| (i64::from(noted.secs), i64::from(noted.nsecs)) == found;
        // Git for Windows notes the time of creation there.
        let has_same_ctime = cfg!(windows) || is_same(entry.stat.ctime, stat.changed);
        let is_as_noted =
            entry.stat.size == stat.size as u32 && is_same(entry.stat.mtime, stat.modified) && has_same_ctime;
        // A write in the instant in which the index was saved could have left the same times.
        let saved = self.index(repository)?.timestamp();
        let is_older = stat.modified < (saved.unix_seconds(), saved.nanoseconds().into());
        (is_as_noted && is_older).then_some(ObjectId(entry.id))
    }

    /// Whether a filter may stand between the file and its blob.
    pub fn is_filtered(&self, repository: &Repository, path: &[u8]) -> bool {
        let Some(attributes) = self.attributes.get_or_init(|| load_attributes(repository).map(RefCell::new)) else {
            return true;
        };
        let Attributes { stack, outcome } = &mut *attributes.borrow_mut();
        let Ok(found) = stack.at_entry(path, Some(Mode::FILE), &repository.objects) else { return true };
        let applies = |state: StateRef<'_>| !state.is_unspecified() && !state.is_unset();
        found.matching_attributes(outcome) && outcome.iter_selected().any(|found| applies(found.assignment.state))
    }
}

fn load_attributes(repository: &Repository) -> Option<Attributes> {
    let no_index = index::State::new(repository.object_hash());
    let stack = repository.attributes_only(&no_index, attributes::Source::WorktreeThenIdMapping).ok()?.detach();
    let outcome = stack.selected_attribute_matches(FILTERS);
    Some(Attributes { stack, outcome })
}
