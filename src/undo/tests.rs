//! One file's way back, for each thing that may have happened to it since.

use super::goal::{Goal, Reversal};
use super::plan::{Action, Conflict, Current, Files, Leave, Manner, plan};
use crate::model::file::{FileType, NoCopy, Version};
use crate::model::hash::Hash;
use crate::model::path::FilePath;

const OLD: &str = "a\nb\nc\nd\ne\n";
const NEW: &str = "A\nb\nc\nd\ne\n";
const NEW_AND_TYPED: &str = "A\nb\nc\nd\nE\n";
const OLD_AND_TYPED: &str = "a\nb\nc\nd\nE\n";
const RETYPED: &str = "Z\nb\nc\nd\ne\n";
/// The one text that has no copy.
const PRUNED: &str = "pruned\n";

/// A disk with this text at every planned path.
struct Disk(Option<&'static str>);

fn version(text: Option<&str>) -> Option<Version> {
    text.map(|text| Version { kind: FileType::File, hash: Some(Hash::of(text.as_bytes())), mode: 0o644 })
}

impl Files for Disk {
    fn current(&self, _: &FilePath) -> Current {
        Current {
            version: version(self.0),
            no_copy: (self.0 == Some(PRUNED)).then_some(NoCopy::NoRoom),
            ..Current::default()
        }
    }

    fn folder_mode(&self, _: &FilePath) -> Option<u32> {
        Some(0o755)
    }

    fn inside(&self, _: &FilePath) -> Vec<FilePath> {
        Vec::new()
    }

    fn has_copy(&self, hash: Hash) -> bool {
        hash != Hash::of(PRUNED.as_bytes())
    }

    fn content(&self, _: &FilePath, hash: Hash) -> Option<Vec<u8>> {
        let texts = [OLD, NEW, NEW_AND_TYPED, OLD_AND_TYPED, RETYPED];
        texts.into_iter().find(|text| Hash::of(text.as_bytes()) == hash).map(Vec::from)
    }
}

fn goal(before: Option<&str>, after: Option<&str>) -> Goal {
    let reversal = Reversal { from: version(after), to: version(before), no_copy: None };
    Goal { path: FilePath::from_text("/project/a.txt"), reversals: vec![reversal], ..Goal::default() }
}

fn put(text: Option<&str>) -> Action {
    Action::Put(version(text), None)
}

fn action(goal: Goal, now: Option<&'static str>, manner: Manner, force: bool) -> Action {
    plan(vec![goal], &Disk(now), manner, force).remove(0).action
}

#[test]
fn an_undo_takes_out_its_own_change_and_no_other() {
    let merged = Action::Put(version(Some(OLD_AND_TYPED)), Some(OLD_AND_TYPED.into()));
    let no_copy = Action::Leave(Leave::NoCopy(NoCopy::Gone.to_string()));
    let changed = || Action::Conflict(Conflict::ChangedSince);
    let cannot_keep = Action::Leave(Leave::CannotKeep(NoCopy::NoRoom));
    // Before the change, after it, now; then the action without force and with it.
    let rows = [
        (Some(OLD), Some(NEW), Some(NEW), put(Some(OLD)), put(Some(OLD))),
        (Some(OLD), Some(NEW), Some(OLD), Action::Done, Action::Done),
        (Some(OLD), Some(NEW), Some(NEW_AND_TYPED), merged.clone(), merged),
        (Some(OLD), Some(NEW), Some(OLD_AND_TYPED), Action::Done, Action::Done),
        (Some(OLD), Some(NEW), Some(RETYPED), changed(), put(Some(OLD))),
        (Some(OLD), Some(NEW), None, Action::Conflict(Conflict::RemovedSince), put(Some(OLD))),
        (None, Some(NEW), Some(NEW), put(None), put(None)),
        (None, Some(NEW), Some(NEW_AND_TYPED), changed(), put(None)),
        (None, Some(NEW), None, Action::Done, Action::Done),
        (Some(OLD), None, None, put(Some(OLD)), put(Some(OLD))),
        (Some(OLD), None, Some(RETYPED), changed(), put(Some(OLD))),
        (Some(PRUNED), Some(NEW), Some(NEW), no_copy.clone(), no_copy),
        (Some(OLD), Some(PRUNED), Some(PRUNED), cannot_keep, put(Some(OLD))),
    ];
    for (before, after, now, unforced, forced) in rows {
        let actions = [false, true].map(|force| action(goal(before, after), now, Manner::Undo, force));
        assert_eq!(actions, [unforced, forced], "{before:?} to {after:?}, now {now:?}");
    }
}

#[test]
fn a_restore_does_what_it_is_told_where_an_undo_holds_back() {
    let edit = || goal(Some(OLD), Some(NEW));
    let rows = [
        (edit(), None, Action::Conflict(Conflict::RemovedSince)),
        (Goal { is_shared: true, ..edit() }, Some(NEW), Action::Conflict(Conflict::Shared)),
        (Goal { is_ignored: true, is_unnamed: true, ..edit() }, Some(NEW), Action::Leave(Leave::LiveData)),
    ];
    for (goal, now, by_undo) in rows {
        let actions = [Manner::Undo, Manner::Restore].map(|manner| action(goal.clone(), now, manner, false));
        assert_eq!(actions, [by_undo, put(Some(OLD))], "{goal:?}");
    }
}
