//! Whether a call threw away work that git does not hold.

use super::item::Item;
use crate::model::file::{FileChange, Holder, NoCopy};
use crate::model::file_types::{is_scratch, is_secret};
use crate::model::hash::Hash;
use crate::model::hints::{GitUse, Intent};
use crate::model::text::Text;
use crate::model::tracked::{Author, Layer};
use crate::rules::case::Case;
use crate::rules::compare;
use crate::rules::end::conflict;
use crate::rules::facts::Repository;
use crate::rules::work::{self, Fate};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Taken {
    /// The work is in a commit, or it was none.
    Harmlessly,
    Stashed,
    /// With the position of the first layer that went.
    Discarded(usize, Whose),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Whose {
    /// The agent's own edit, which it discarded by the file's name.
    OwnByName,
    Own,
    EarlierSessions,
    Users,
}

/// `None` if the change takes nothing back: it is an edit, or was asked for by name.
pub fn taken(case: &Case<'_>, item: &Item<'_>) -> Option<Taken> {
    if !may_take_work(item) {
        return None;
    }
    let first = first_undone(case, item)?;
    if let Some(taken) = kept_by_git(case, item) {
        return Some(taken);
    }
    let Item { call, change, tracked, .. } = item;
    let cannot_tell = call.git == GitUse::Moves && case.lookup.repository(&change.path) == Repository::Unreadable;
    let had_markers = || case.text(change.before_hash()).is_some_and(|text| conflict::has_markers(&text));
    let clears_a_conflict = || call.git != GitUse::None && had_markers();
    if cannot_tell || clears_a_conflict() {
        return Some(Taken::Harmlessly);
    }

    let first = first.max(after_last_held(case, item));
    let lost_work = tracked.layers[first..].iter().filter(|layer| is_work(case, item, layer));
    match lost_work.map(|layer| whose(item, layer)).max() {
        Some(whose) => Some(Taken::Discarded(first, whose)),
        None => Some(Taken::Harmlessly),
    }
}

/// Whether the file may have held work that git lacks, and the command did not ask by name for what happened to it.
fn may_take_work(item: &Item<'_>) -> bool {
    let Item { call, change, .. } = item;
    let discards = call.git >= GitUse::Discards;
    let is_asked_for = match item.intent() {
        None | Some(Intent::Git) => false,
        // A file that the command only mentions may still be one that git resets.
        Some(Intent::Mention) => !discards,
        Some(_) => true,
    };
    let took_repository = discards && change.no_copy == Some(NoCopy::GoneFromGit);
    let is_in_git = change.git.was_committed && !took_repository;
    if change.is_creation() || is_in_git || is_asked_for {
        return false;
    }
    let is_cleaned = call.git == GitUse::DiscardsIgnored && change.is_removal();
    let is_lost_secret = is_secret(&change.path) && (change.is_removal() || change.git.is_committed);
    let is_overwritten = call.git != GitUse::None && change.is_ignored_file_overwritten() && !is_scratch(&change.path);
    !change.git.is_ignored || is_cleaned || is_lost_secret || is_overwritten
}

/// `None` if git does not hold what the change replaced.
fn kept_by_git(case: &Case<'_>, Item { call, change, .. }: &Item<'_>) -> Option<Taken> {
    let discards = call.git >= GitUse::Discards;
    let holder = match change.git.saved_in {
        Some(holder) if !discards && holder != Holder::FormerHead => holder,
        _ => case.lookup.holder(&change.path, change.before_hash()?)?,
    };
    match holder {
        Holder::Stash if !discards || change.git.saved_in.is_some() => Some(Taken::Stashed),
        Holder::Head | Holder::Commit | Holder::Stash => Some(Taken::Harmlessly),
        Holder::FormerHead => None,
    }
}

fn is_work(case: &Case<'_>, Item { call, change, .. }: &Item<'_>, layer: &Layer) -> bool {
    let is_by_git = call.git != GitUse::None;
    let is_output = || is_scratch(&change.path) || is_executable(case, change);
    match layer.author {
        Author::Git => false,
        Author::Program => is_by_git,
        Author::Person => is_by_git || !is_output(),
        Author::FileTool | Author::NamedEdit => true,
    }
}

fn whose(Item { call, change, name, .. }: &Item<'_>, layer: &Layer) -> Whose {
    match layer.caller() {
        None if layer.author == Author::Person => Whose::Users,
        Some(caller) if caller.session != call.caller.session => Whose::EarlierSessions,
        _ if name.is_some_and(|name| name.path == change.path) => Whose::OwnByName,
        _ => Whose::Own,
    }
}

/// If the file was removed or put back to an earlier version: the position of the first layer that may have gone.
fn first_undone(case: &Case<'_>, Item { call, change, tracked, .. }: &Item<'_>) -> Option<usize> {
    if change.is_removal() {
        return Some(0);
    }
    let after = change.after_hash().filter(|after| Some(*after) != change.before_hash())?;
    let discards = call.git >= GitUse::Discards;
    let earlier = tracked.layers.iter().rposition(|layer| layer.before == Some(after));
    let is_gits = change.git.is_committed || (discards && case.lookup.is_staged(&change.path, after));
    if earlier.is_some() || is_gits {
        let is_saved_by_this_call = change.git.saved_in == Some(Holder::Commit) && !discards;
        let put_back = earlier.and_then(|position| tracked.layers[..position].last());
        let is_output_again = !is_gits && put_back.is_some_and(|layer| layer.author == Author::Program);
        let is_formatting = || case.texts(change).is_some_and(|(old, new)| compare::is_layout_only(&old, &new));
        let is_tools_work = || call.git == GitUse::None && (is_output_again || is_formatting());
        return if is_saved_by_this_call || is_tools_work() { None } else { Some(earlier.unwrap_or(0)) };
    }
    if let Fate::Lost(_, first) = work::fate(case, tracked, change, || false) {
        return Some(first);
    }
    if !discards {
        return None;
    }
    // The command may have gone on to edit what git put back.
    let committed = case.lookup.committed(&change.path)?;
    let (old, new) = case.texts(change)?;
    compare::lacks_change(&Text::decode(&committed).body, &old, &new).then_some(0)
}

/// The position of the first layer that was laid on a version which git has.
pub fn after_last_held(case: &Case<'_>, Item { change, tracked, .. }: &Item<'_>) -> usize {
    let is_held = |hash: Hash| case.lookup.holder(&change.path, hash).is_some();
    tracked.layers.iter().rposition(|layer| layer.before.is_some_and(is_held)).unwrap_or(0)
}

/// A compiled program is a build's output, whoever ran the build.
fn is_executable(case: &Case<'_>, change: &FileChange) -> bool {
    const MAGIC: [&[u8]; 3] = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];
    let can_run = change.before.is_some_and(|state| state.version.mode & 0o111 != 0);
    let content = || change.before_hash().and_then(|hash| case.lookup.content(hash));
    can_run && content().is_some_and(|bytes| MAGIC.iter().any(|magic| bytes.starts_with(magic)))
}
