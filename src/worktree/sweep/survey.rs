//! The second step of a sweep: list the folders that differ, and find the files that have to be read.

mod subtrees;

use std::collections::BTreeMap;
use std::io;
use std::mem::take;
use std::path::Path;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde_bytes::ByteBuf;

use super::contents::{Contents, Treatment, role_unopened};
use super::context::Context;
use super::examine::{Arrival, ListedFile, VisitedFolder, examine};
use super::job::{Job, Slot};
use super::slow::{Halt, Pace};
use super::stamps::{Difference, OutOfTime};
use crate::host::file;
use crate::host::os::{self, OpenFolder, Stat};
use crate::model::coverage::{Gap, Unentered};
use crate::model::file::{FileChange, FileState};
use crate::model::path::FilePath;
use crate::worktree::index::{Entry, Folder, Listing, Role};
use crate::worktree::locate::Checkout;
use crate::worktree::names::{absolute, is_within, join};

const REST_OF_A_SLOW_FOLDER: Duration = Duration::from_secs(6 * 3600);

/// The index as it is being brought up to date. Paths as bytes are from the tree's root.
pub struct Survey<'a> {
    context: &'a Context<'a>,
    pub folders: BTreeMap<Vec<u8>, Folder<'a>>,
    pub jobs: Vec<Job>,
    pub folder_changes: Vec<FileChange>,
    /// The roots of nested trees that are gone.
    pub vanished: Vec<FilePath>,
    /// The roots of nested trees that are new.
    pub arrived: Vec<FilePath>,
    pub gaps: Vec<Gap>,
    /// Whether the index has to be saved even if there is no job.
    pub is_altered: bool,
    /// The listings that wait for the results of jobs.
    drafts: Vec<(Vec<u8>, Listing)>,
    /// The next comes last. A folder is visited before those in it, which it may find to be gone.
    to_visit: Vec<Visit>,
    /// The watched folders that have become repositories. What changed in them on the way is still this tree's to find.
    new_repositories: Vec<Vec<u8>>,
    /// The folders that this sweep has found too slow.
    slow_folders: Vec<Vec<u8>>,
    pace: Pace,
}

struct Visit {
    path: Vec<u8>,
    arrival: Arrival,
    difference: Difference,
}

impl Visit {
    fn first(path: Vec<u8>, arrival: Arrival) -> Self {
        Self { path, arrival, difference: Difference::of_listing() }
    }
}

impl<'a> Survey<'a> {
    /// `due` has the known folders that need a visit. With no folders at all, the tree is seen for the first time.
    pub fn run(
        context: &'a Context<'a>,
        known: Vec<Folder<'a>>,
        mut due: BTreeMap<usize, Difference>,
    ) -> Result<Self, OutOfTime> {
        add_outputs_around(&known, &mut due);
        let is_slow =
            |(position, difference): (&usize, &Difference)| difference.is_slow.then(|| known[*position].path.to_vec());
        let mut slow_folders: Vec<Vec<u8>> = due.iter().filter_map(is_slow).collect();
        loop {
            let mut survey = Self::new(context, &known, &due, slow_folders.clone());
            match survey.visit_all() {
                Ok(()) => return Ok(survey),
                Err(Halt::Slow(folder)) => slow_folders.push(folder),
                Err(Halt::OutOfTime) => return Err(OutOfTime),
            }
        }
    }

    fn new(
        context: &'a Context<'a>,
        known: &[Folder<'a>],
        due: &BTreeMap<usize, Difference>,
        slow_folders: Vec<Vec<u8>>,
    ) -> Self {
        let mut to_visit = Vec::new();
        for (position, difference) in due.iter().rev() {
            let path = known[*position].path.to_vec();
            to_visit.push(Visit { path, arrival: Arrival::Known, difference: difference.clone() });
        }
        if known.is_empty() {
            let arrival = if context.has_arrived { Arrival::Created } else { Arrival::Adopted };
            to_visit.push(Visit::first(Vec::new(), arrival));
        }
        let is_known = |path: &&Vec<u8>| known.iter().any(|folder| *folder.path == **path);
        let known_and_slow = slow_folders.iter().filter(is_known);
        to_visit.extend(known_and_slow.map(|path| Visit::first(path.clone(), Arrival::Known)));
        Self {
            context,
            folders: known.iter().map(|folder| (folder.path.to_vec(), folder.clone())).collect(),
            jobs: Vec::new(),
            folder_changes: Vec::new(),
            vanished: Vec::new(),
            arrived: Vec::new(),
            gaps: Vec::new(),
            is_altered: context.is_review,
            drafts: Vec::new(),
            to_visit,
            new_repositories: Vec::new(),
            slow_folders,
            pace: Pace::new(&context.watcher.limits),
        }
    }

    fn visit_all(&mut self) -> Result<(), Halt> {
        while let Some(visit) = self.to_visit.pop() {
            self.pace.check()?;
            let was_found_gone = visit.arrival == Arrival::Known && !self.folders.contains_key(&visit.path);
            if !was_found_gone {
                self.visit(visit)?;
            }
        }
        for path in take(&mut self.new_repositories) {
            self.stop_watching(path, Role::Nested);
        }
        Ok(())
    }

    pub fn set_entry(&mut self, slot: Slot, entry: Entry) {
        let (_, listing) = &mut self.drafts[slot.draft];
        listing.files[slot.file].1 = entry;
    }

    pub fn finish_drafts(&mut self) {
        for (path, listing) in self.drafts.drain(..) {
            if let Some(folder) = self.folders.get_mut(&path).filter(|folder| folder.role == Role::Watched) {
                folder.set_listing(&listing);
            }
        }
    }

    fn visit(&mut self, Visit { path, arrival, difference }: Visit) -> Result<(), Halt> {
        let context = self.context;
        let location = absolute(context.root, &path);
        let indexed = self.folders.get(&path).cloned();
        let needs_listing = difference.needs_listing || context.is_review;
        if indexed.as_ref().is_some_and(|folder| folder.role == Role::Nested || is_resting(context, folder)) {
            return Ok(());
        }
        if self.slow_folders.contains(&path) {
            self.stop_watching(path, Role::Unentered(Unentered::Slow));
            return Ok(());
        }
        if needs_listing && let Some(role) = role_unopened(context, &path, &location) {
            self.stop_watching(path, role);
            return Ok(());
        }
        let began = Instant::now();
        let mut folder = indexed.clone().unwrap_or_else(|| Folder::new(path.clone(), Role::Watched));
        let known = folder.listing();
        let (open, stat, contents) = match open(&location, &known, needs_listing) {
            Ok(opened) => opened,
            Err(error) => {
                // Usually the folder above it has found already that it is gone.
                if file::is_absent(&error) {
                    self.remove_subtree(&path)
                } else {
                    self.visit_unreadable(path, &location)
                }
                return Ok(());
            }
        };

        let was_watched = arrival == Arrival::Known && folder.role == Role::Watched;
        if needs_listing {
            if folder.role == Role::Unentered(Unentered::LargeOutput) && contents.is_empty() {
                self.gaps.push(Gap::Vanished(FilePath::of(&location), Unentered::LargeOutput));
            }
            match contents.treatment(context, &path, &location, indexed.as_ref()) {
                Treatment::Leave(Role::Nested) if was_watched && contents.has_git => {
                    self.new_repositories.push(path.clone())
                }
                Treatment::Leave(role) => {
                    if role == Role::Nested && arrival == Arrival::Created && is_of_project(context, &path, &location) {
                        self.arrived.push(FilePath::of(&location));
                    }
                    self.leave(path, role, &stat);
                    return Ok(());
                }
                treatment => folder.may_be_output = treatment == Treatment::WatchWhileSmall,
            }
        }
        let arrival = if folder.role == Role::Watched { arrival } else { Arrival::Adopted };
        // A folder that is mostly known is never given up here, since its changes would go with it.
        let is_mostly_new = indexed.is_none() || contents.files.len() > 2 * known.files.len();
        self.pace.enter(is_mostly_new.then_some(&path), began);

        let before = folder.state();
        folder.role = Role::Watched;
        folder.stamp = stat.stamp_at(context.now);
        folder.mode = stat.mode;
        self.is_altered |= folder.stamp != before.stamp;
        if arrival == Arrival::Created {
            self.note_folder(&location, None, Some(folder.state()), stat.changed_at());
        } else if was_watched && before.version.mode != stat.mode {
            self.note_folder(&location, Some(before), Some(folder.state()), stat.changed_at());
        }

        let visited =
            VisitedFolder { inside: &path, location: &location, open: &open, changed_at: stat.changed_at(), arrival };
        self.visit_subfolders(&visited, &known.folders, &contents.folders);
        let earlier_jobs = self.jobs.len();
        let files = self.visit_files(&visited, known.files, contents.files, &difference.files)?;
        let listing = Listing { files, folders: contents.folders };
        if self.jobs.len() == earlier_jobs {
            folder.set_listing(&listing);
        } else {
            self.drafts.push((path.clone(), listing));
        }
        self.folders.insert(path, folder);
        self.pace.leave();
        Ok(())
    }

    /// What is in a folder that cannot be listed stays as it was last seen. Its mode may be why.
    fn visit_unreadable(&mut self, path: Vec<u8>, location: &Path) {
        let folder = self.folders.entry(path.clone()).or_insert(Folder::new(path, Role::LeftOut));
        let Ok(stat) = os::stat(location) else { return };
        if folder.role == Role::Watched && folder.mode != stat.mode {
            let before = folder.state();
            folder.mode = stat.mode;
            let after = folder.state();
            self.is_altered = true;
            self.note_folder(location, Some(before), Some(after), stat.changed_at());
        }
    }

    /// Removes those that are gone, and queues those that are new.
    fn visit_subfolders(&mut self, folder: &VisitedFolder<'_>, known: &[ByteBuf], names: &[ByteBuf]) {
        for name in known.iter().filter(|name| names.binary_search(name).is_err()) {
            self.remove_subtree(&join(folder.inside, name));
        }
        let arrival = if folder.arrival == Arrival::Adopted { Arrival::Adopted } else { Arrival::Created };
        for name in names.iter().rev().filter(|name| known.binary_search(name).is_err()) {
            self.to_visit.push(Visit::first(join(folder.inside, name), arrival));
        }
    }

    /// The folder's entries, with a job for each that is not final yet. `differing` has positions in `known`.
    fn visit_files(
        &mut self,
        folder: &VisitedFolder<'_>,
        known: Vec<(ByteBuf, Entry)>,
        names: Vec<ByteBuf>,
        differing: &[usize],
    ) -> Result<Vec<(ByteBuf, Entry)>, Halt> {
        let demands = self.context.demands.in_folder(folder.location);
        let mut is_still_there = vec![false; known.len()];
        let mut files = Vec::with_capacity(names.len());
        for name in names {
            self.pace.check()?;
            let position = known.binary_search_by(|(known, _)| known.cmp(&name)).ok();
            let file = ListedFile {
                folder,
                name: &name,
                old: position.map(|position| known[position].1),
                has_same_stamp: position.is_some_and(|position| differing.binary_search(&position).is_err()),
                demand: demands.of(&name),
            };
            let Some((entry, job)) = examine(self.context, &file) else { continue };
            if let Some(job) = job {
                self.jobs.push(Job { slot: Some(Slot { draft: self.drafts.len(), file: files.len() }), ..job });
            }
            if let Some(position) = position {
                is_still_there[position] = true;
            }
            files.push((name, entry));
        }
        for (position, (name, entry)) in known.into_iter().enumerate() {
            if !is_still_there[position] {
                self.note_removed(join(folder.inside, &name), entry, folder.changed_at);
            }
        }
        Ok(files)
    }

    fn note_removed(&mut self, inside: Vec<u8>, entry: Entry, at: Timestamp) {
        let location = absolute(self.context.root, &inside);
        self.is_altered = true;
        if !self.context.watcher.leaves_out(&location) {
            let path = FilePath::of(&location);
            self.jobs.push(Job { path, inside, old: Some(entry), differs: true, at, ..Job::default() });
        }
    }

    fn note_folder(&mut self, location: &Path, before: Option<FileState>, after: Option<FileState>, at: Timestamp) {
        self.folder_changes.push(FileChange::new(FilePath::of(location), before, after, at));
    }
}

/// Whether a nested work tree comes and goes with a turn. Tools fetch into ignored folders, and clients make linked
/// worktrees for other sessions.
fn is_of_project(context: &Context<'_>, inside: &[u8], location: &Path) -> bool {
    let is_ignored = context.git.is_some_and(|git| git.ignores_all_in(inside));
    !is_ignored && Checkout::at(location).is_some_and(|checkout| !checkout.is_linked_worktree())
}

/// Whether the folder was found too slow so lately that it is not tried again. Only the hook could tell if it still is.
fn is_resting(context: &Context<'_>, folder: &Folder<'_>) -> bool {
    let has_rested = context.now.as_second().abs_diff(folder.left_at) > REST_OF_A_SLOW_FOLDER.as_secs();
    let is_tried = context.has_other_globs || (has_rested && context.watcher.limits.may_give_up);
    folder.role == Role::Unentered(Unentered::Slow) && !is_tried
}

/// A folder that is watched only while it is small has to be measured again whenever anything in it has changed.
fn add_outputs_around(known: &[Folder<'_>], due: &mut BTreeMap<usize, Difference>) {
    for (position, output) in known.iter().enumerate().filter(|(_, folder)| folder.may_be_output) {
        if due.keys().any(|changed| is_within(&known[*changed].path, &output.path)) {
            due.entry(position).or_default().needs_listing = true;
        }
    }
}

fn open(location: &Path, known: &Listing, needs_listing: bool) -> io::Result<(OpenFolder, Stat, Contents)> {
    let open = OpenFolder::open(location)?;
    let stat = open.own_stat()?;
    let contents = if needs_listing { Contents::read(location)? } else { Contents::as_indexed(known) };
    Ok((open, stat, contents))
}
