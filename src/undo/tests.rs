//! One file's way back, for each thing that may have happened to it since.

use super::goal::{Claim, Goal, Stretch};
use super::merge::{OnConflict, without_change};
use super::plan::{Action, Breadth, Conflict, Current, Files, Leave, Wishes, plan};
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

    fn ignored_folder(&self, _: &FilePath, _: bool) -> Option<FilePath> {
        None
    }

    fn is_open(&self, _: &FilePath) -> bool {
        false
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
    let stretches = vec![Stretch::new(version(before), version(after))];
    Goal { path: FilePath::from_text("/project/a.txt"), stretches, ..Goal::default() }
}

fn put(text: Option<&str>) -> Action {
    Action::Put(version(text), None)
}

const UNDO: Breadth = Breadth::Sure(Vec::new());

fn action(goal: Goal, now: Option<&'static str>, breadth: Breadth, is_forced: bool) -> Action {
    plan(vec![goal], &Disk(now), &Wishes { breadth, on_conflict: OnConflict::forced(is_forced) }).remove(0).action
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
        (Some(OLD), Some(PRUNED), Some(PRUNED), cannot_keep.clone(), cannot_keep),
    ];
    for (before, after, now, unforced, forced) in rows {
        let actions = [false, true].map(|force| action(goal(before, after), now, UNDO, force));
        assert_eq!(actions, [unforced, forced], "{before:?} to {after:?}, now {now:?}");
    }
}

#[test]
fn a_restore_does_what_it_is_told_where_an_undo_holds_back() {
    let edit = || goal(Some(OLD), Some(NEW));
    let unsure = Stretch { claim: Claim::Unsure, ..Stretch::new(version(Some(OLD)), version(Some(NEW))) };
    let rows = [
        (edit(), None, Action::Conflict(Conflict::RemovedSince)),
        (Goal { stretches: vec![unsure], ..edit() }, Some(NEW), Action::Leave(Leave::Unsure)),
        (Goal { is_ignored: true, ..edit() }, Some(NEW), Action::Leave(Leave::Data)),
    ];
    for (goal, now, by_undo) in rows {
        let actions = [UNDO, Breadth::Named].map(|breadth| action(goal.clone(), now, breadth, false));
        assert_eq!(actions, [by_undo, put(Some(OLD))], "{goal:?}");
    }
}

#[test]
fn changes_merge_unless_they_share_a_line_or_are_inserted_at_one_point() {
    // One letter is one line: before the change, after it, now; then the result without force and with it.
    let rows = [
        ("ax", "abx", "abcx", Some("acx"), "acx"),
        ("ax", "abx", "acbx", Some("acx"), "acx"),
        ("abc", "aBc", "aBC", Some("abC"), "abC"),
        ("abc", "ac", "Ac", Some("Abc"), "Abc"),
        ("abc", "ac", "aC", Some("abC"), "abC"),
        ("abc", "ac", "abcd", Some("abcd"), "abcd"),
        ("abc", "ac", "axc", None, "abc"),
        ("abcde", "aBcde", "aXcdE", None, "abcdE"),
        ("abcde", "aBCde", "aBxCdE", None, "abcdE"),
    ];
    let text = |letters: &str| letters.bytes().flat_map(|letter| [letter, b'\n']).collect::<Vec<u8>>();
    for (earlier, base, now, unforced, forced) in rows {
        let merged = |on_conflict| without_change(&text(earlier), &text(base), &text(now), on_conflict);
        assert_eq!(merged(OnConflict::GiveUp), unforced.map(text), "{earlier} {base} {now}");
        assert_eq!(merged(OnConflict::TakeEarlier), Some(text(forced)), "{earlier} {base} {now}");
    }
}
