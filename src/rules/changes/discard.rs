//! Whether a call threw away work that git does not hold.

use crate::model::call::{Name, Pending};
use crate::model::file::{FileChange, Holder, NoCopy};
use crate::model::file_types::{is_scratch, is_secret};
use crate::model::hash::Hash;
use crate::model::hints::{GitUse, Intent};
use crate::model::tracked::{Author, Layer, Tracked};
use crate::rules::case::Case;
use crate::rules::compare::{self, Comparison};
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
pub fn taken(
    case: &Case<'_>,
    call: &Pending,
    name: Option<&Name>,
    tracked: &Tracked,
    change: &FileChange,
) -> Option<Taken> {
    let is_reverted_by_name = name.is_some_and(|name| name.intent == Intent::Revert);
    // A file that the command only mentions may still be one that git resets.
    let is_asked_for = name.is_some_and(|name| name.intent != Intent::Mention || call.git < GitUse::Discards);
    let took_repository = change.no_copy == Some(NoCopy::GoneFromGit) && call.git >= GitUse::Discards;
    let is_in_git = change.git.was_committed && !took_repository;
    if change.is_creation() || is_in_git || is_asked_for && !is_reverted_by_name {
        return None;
    }
    let is_by_git = call.git != GitUse::None;
    let is_cleaned = call.git == GitUse::DiscardsIgnored && change.is_removal();
    let is_lost_secret = is_secret(&change.path) && (change.is_removal() || change.git.is_committed);
    if change.git.is_ignored && !is_cleaned && !is_lost_secret {
        return None;
    }
    let first = first_undone(case, call, tracked, change)?;

    let holder = || change.before_hash().and_then(|hash| case.lookup.holder(&change.path, hash));
    let saved_in = change.git.saved_in.filter(|holder| call.git < GitUse::Discards && *holder != Holder::FormerHead);
    match saved_in.or_else(holder) {
        Some(Holder::Stash) if call.git < GitUse::Discards || change.git.saved_in.is_some() => {
            return Some(Taken::Stashed);
        }
        Some(Holder::Head | Holder::Commit | Holder::Stash) => return Some(Taken::Harmlessly),
        Some(Holder::FormerHead) | None => {}
    }
    if call.git == GitUse::Moves && case.lookup.repository(&change.path) == Repository::Unreadable {
        return Some(Taken::Harmlessly);
    }

    if case.text(change.before_hash()).is_some_and(|text| conflict::has_markers(&text)) && is_by_git {
        return Some(Taken::Harmlessly);
    }

    let first = first.max(after_last_held(case, tracked, change));
    let is_work = |layer: &&Layer| match layer.author {
        Author::Git => false,
        Author::Program => is_by_git,
        Author::Person => is_by_git || !is_scratch(&change.path) && !is_executable(case, change),
        Author::FileTool | Author::NamedEdit => true,
    };
    let whose = |layer: &Layer| match layer.caller() {
        None if layer.author == Author::Person => Whose::Users,
        Some(caller) if caller.session != call.caller.session => Whose::EarlierSessions,
        _ if name.is_some_and(|name| name.path == change.path) => Whose::OwnByName,
        _ => Whose::Own,
    };
    let whose = tracked.layers[first..].iter().filter(is_work).map(whose).max();
    Some(whose.map_or(Taken::Harmlessly, |whose| Taken::Discarded(first, whose)))
}

/// If the file was removed or put back to an earlier version: the position of the first layer that may have gone.
fn first_undone(case: &Case<'_>, call: &Pending, tracked: &Tracked, change: &FileChange) -> Option<usize> {
    if change.is_removal() {
        return Some(0);
    }
    let after = change.after_hash().filter(|after| Some(*after) != change.before_hash())?;
    let discards = call.git >= GitUse::Discards;
    let earlier = tracked.layers.iter().rposition(|layer| layer.before == Some(after));
    let is_gits = change.git.is_committed || discards && case.lookup.is_staged(&change.path, after);
    let texts = || case.text(change.before_hash()).zip(case.text(Some(after)));
    if earlier.is_some() || is_gits {
        let is_formatting = || texts().is_some_and(|(old, new)| compare::is_formatting(&change.path, &old, &new));
        let is_saved_by_this_call = change.git.saved_in == Some(Holder::Commit) && !discards;
        let put_back = earlier.and_then(|position| tracked.layers[..position].last());
        let is_output_again = !is_gits && put_back.is_some_and(|layer| layer.author == Author::Program);
        let is_edit = is_saved_by_this_call || call.git == GitUse::None && (is_output_again || is_formatting());
        return (!is_edit).then_some(earlier.unwrap_or(0));
    }
    if let Fate::Lost(_, first) = work::fate(case, tracked, change, || !discards) {
        return Some(first);
    }
    // The command may have gone on to edit what git put back.
    let committed = discards.then(|| case.lookup.committed(&change.path)).flatten()?;
    let (old, new) = texts()?;
    let committed = crate::model::text::Text::decode(&committed).body;
    (compare::with_disk(&change.path, &committed, &old, &new) == Comparison::Absent).then_some(0)
}

/// The position of the first layer that was laid on a version which git has.
pub fn after_last_held(case: &Case<'_>, tracked: &Tracked, change: &FileChange) -> usize {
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
