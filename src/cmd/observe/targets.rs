//! The files for which a call says what they are to become: keeping them before it, and reading them back after it.

use crate::host::os::{self, Stat};
use crate::host::{file, path};
use crate::model::call::{Pending, Prediction, Snapshot};
use crate::model::change::{Change, Request};
use crate::model::event::Ending;
use crate::model::file::{
    Content, FileChange, FileState, FileType, MAX_FILE, NoCopy, OnDisk, Unreadable, Version, is_same,
};
use crate::model::hash::Hash;
use crate::model::latest::Latest;
use crate::model::path::{FOLDS_CASE, FilePath, folded};
use crate::model::text::Text;
use crate::rules::facts::Target;
use crate::worktree::{Watcher, single};

/// A larger file may take longer than an ordinary call.
const SLOW_TO_READ: u64 = 8 << 20;

pub fn path_of(request: &Request<'_>) -> FilePath {
    if request.change == Change::Remove { path::unfollowed(&request.path) } else { path::followed(&request.path) }
}

/// The file, read whole if it can be, and kept in any case.
fn look(watcher: &Watcher<'_>, path: &FilePath) -> (OnDisk, Snapshot) {
    let location = path.to_path();
    let stat = os::stat(&location).ok().filter(Stat::is_file_or_link);
    if stat.is_some_and(|stat| stat.size > SLOW_TO_READ) {
        watcher.allow_time();
    }
    let disk = file::look(&location);
    let snapshot = match (&disk, stat) {
        (OnDisk::Unreadable(Unreadable::TooLarge | Unreadable::NotRegular), Some(stat)) => {
            single::snapshot(watcher, path, &stat)
        }
        (OnDisk::File(content), _) => Snapshot {
            no_copy: single::keep_content(watcher, path, content),
            ..Snapshot::new(path.clone(), Some(content.state))
        },
        _ => Snapshot::new(path.clone(), None),
    };
    (disk, Snapshot { changed_at: stat.map(|stat| stat.changed_at()).unwrap_or_default(), ..snapshot })
}

/// The target, and what is to be noted of it.
pub fn before<'a>(watcher: &Watcher<'_>, request: Request<'a>) -> (Target<'a>, Snapshot) {
    let path = path_of(&request);
    let (disk, snapshot) = look(watcher, &path);
    let base = request.source.as_ref().map(|source| file::read(source, MAX_FILE).unwrap_or_default());
    let prediction = prediction(&request, base.as_deref().or(disk.bytes()).unwrap_or_default());
    let target = Target { path, request, disk, base, before: None, no_copy: None, after: None, is_disposable: false };
    (target, Snapshot { prediction: Some(prediction), ..snapshot })
}

fn prediction(request: &Request<'_>, base: &[u8]) -> Prediction {
    if request.change == Change::Remove {
        return Prediction::Removed;
    }
    let text = Text::decode(base);
    match ((request.apply)(&text, &request.change), &request.change) {
        (Some(expected), _) => Prediction::Text(Hash::of(expected.text().as_bytes())),
        (None, Change::Patch(_)) => Prediction::Misfit,
        (None, _) => Prediction::Unknown,
    }
}

/// The folders that a write to the path would have to make.
pub fn missing_folders(path: &FilePath) -> impl Iterator<Item = Snapshot> {
    let missing =
        path.ancestors().skip(1).map(FilePath::from_text).take_while(|folder| os::stat(&folder.to_path()).is_err());
    missing.map(|path| Snapshot::new(path, None))
}

pub fn after<'a>(watcher: &Watcher<'_>, call: &Pending, ending: &Ending<'_>, request: Request<'a>) -> Target<'a> {
    let path = path_of(&request);
    let (disk, now) = look(watcher, &path);
    let former = former_spelling(call, &path);
    // Under its new spelling, such a file counts as new.
    let absence = former.map(|former| Snapshot { prediction: former.prediction, ..Snapshot::new(path.clone(), None) });
    let earlier = call.snapshot(&path).or(absence.as_ref());
    let source = match &request.source {
        Some(source) => call.snapshot(&path::unfollowed(source)),
        None => former.or(earlier),
    };
    let mut target = Target {
        base: source.and_then(|source| kept_content(watcher, source)),
        before: earlier.and_then(|earlier| earlier.state),
        no_copy: earlier.map_or(Some(NoCopy::Unknown), |earlier| single::why_gone(watcher, earlier)),
        after: now.state,
        is_disposable: false,
        path,
        request,
        disk,
    };
    // The payload's account of the earlier text is decoded only when what was noted does not explain the disk.
    let is_explained =
        target.base.is_some() && earlier.is_some_and(|earlier| has_predicted_text(&target.disk, earlier));
    if !is_explained && let Some(original) = ending.original.and_then(|text| (text.decode)(text.encoded)) {
        reconcile(watcher, &mut target, &Text::of(&original).body);
    }
    target
}

/// Empty for a file that did not exist.
fn kept_content(watcher: &Watcher<'_>, snapshot: &Snapshot) -> Option<Vec<u8>> {
    match snapshot.state {
        Some(state) if state.version.kind != FileType::File => None,
        Some(state) => watcher.copies.load(state.hash()?, MAX_FILE).ok(),
        None => Some(Vec::new()),
    }
}

fn has_predicted_text(disk: &OnDisk, earlier: &Snapshot) -> bool {
    let (Some(Prediction::Text(hash)), Some(bytes)) = (earlier.prediction, disk.bytes()) else { return false };
    disk.hash() == Some(hash) || Hash::of(Text::decode(bytes).body.as_bytes()) == hash
}

/// The file under its earlier name, if the call has changed the case of that. A write by rename can, unasked.
fn former_spelling<'a>(call: &'a Pending, path: &FilePath) -> Option<&'a Snapshot> {
    if !FOLDS_CASE || call.snapshot(path).is_some() {
        return None;
    }
    call.snapshots.iter().find(|snapshot| snapshot.state.is_some() && folded(&snapshot.path) == folded(path))
}

/// A call that changes the case of a name has moved the file, so the earlier name is a target too.
pub fn vacated<'a>(watcher: &Watcher<'_>, call: &Pending, target: &Target<'a>) -> Option<Target<'a>> {
    let former = former_spelling(call, &target.path)?;
    let request =
        Request { path: former.path.to_path().into(), source: None, change: Change::Remove, ..target.request };
    Some(Target {
        path: former.path.clone(),
        request,
        disk: OnDisk::Missing,
        base: target.base.clone(),
        before: former.state,
        no_copy: single::why_gone(watcher, former),
        after: None,
        is_disposable: false,
    })
}

/// Corrects the earlier content by the text that the client says it found: the file can change during the permission prompt.
fn reconcile(watcher: &Watcher<'_>, target: &mut Target<'_>, original: &str) {
    let stored = Text::decode(target.base.as_deref().or(target.disk.bytes()).unwrap_or_default());
    if target.base.is_some() && stored.body == original {
        return;
    }
    let bytes = stored.encode(original);
    // With no copy to compare, the hash that was taken stands, and the text serves only to judge.
    let has_hash_alone = target.before.is_some() && target.base.is_none();
    if !has_hash_alone && let Some(like) = target.before.or(target.after) {
        let version = Version { hash: Some(Hash::of(&bytes)), ..like.version };
        let state = FileState { version, size: bytes.len() as u64, stamp: like.stamp.distrusted(), ..like };
        target.no_copy = single::keep_content(watcher, &target.path, &Content { bytes: bytes.clone(), state });
        target.before = Some(state);
    }
    target.base = Some(bytes);
}

/// What happened to a target between the last that was known of it and the call's own change.
pub fn earlier_change(
    watcher: &Watcher<'_>,
    call: &Pending,
    target: &Target<'_>,
    latest: Option<&Latest>,
) -> Option<FileChange> {
    let snapshot = call.snapshot(&target.path)?;
    let (known, since) = match latest.filter(|latest| !latest.is_moved_by_git) {
        // Another look came between the call's two, so the calls may merely have overlapped.
        Some(latest) if latest.at > call.at => return None,
        Some(latest) => (Snapshot { state: latest.state, no_copy: None, ..snapshot.clone() }, latest.at),
        None => (snapshot.clone(), call.at),
    };
    if is_same(known.state, target.before) {
        return None;
    }
    let change = FileChange::new(target.path.clone(), known.state, target.before, snapshot.changed_at);
    Some(FileChange { since, no_copy: single::why_gone(watcher, &known), ..change })
}
