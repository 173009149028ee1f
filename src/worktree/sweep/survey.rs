//! The second step of a sweep: list the folders that differ, and find the files that have to be read.

use std::collections::BTreeMap;
use std::io;
use std::mem::take;
use std::path::Path;

use jiff::Timestamp;
use serde_bytes::ByteBuf;

use super::contents::Contents;
use super::context::Context;
use super::examine::{Arrival, ListedFile, VisitedFolder, examine};
use super::job::{Job, Slot};
use super::stamps::{Difference, OutOfTime};
use crate::host::file;
use crate::host::os::{self, OpenFolder, Stat};
use crate::model::file::{FileChange, FileState};
use crate::model::path::FilePath;
use crate::worktree::index::{Entry, Folder, Listing, Role, absolute, join};

/// The index as it is being brought up to date. Paths as bytes are from the tree's root.
pub struct Survey<'a> {
    context: &'a Context<'a>,
    pub folders: BTreeMap<Vec<u8>, Folder<'a>>,
    pub jobs: Vec<Job>,
    pub folder_changes: Vec<FileChange>,
    /// The roots of nested trees that are gone.
    pub vanished: Vec<FilePath>,
    /// Whether the index has to be saved even if there is no job.
    pub is_altered: bool,
    /// The listings that wait for the results of jobs.
    drafts: Vec<(Vec<u8>, Listing)>,
    /// The next comes last. A folder is visited before those in it, which it may find to be gone.
    to_visit: Vec<Visit>,
    /// The watched folders that have become repositories. What changed in them on the way is still this tree's to find.
    new_repositories: Vec<Vec<u8>>,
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
        due: BTreeMap<usize, Difference>,
    ) -> Result<Self, OutOfTime> {
        let mut to_visit = Vec::new();
        for (position, difference) in due.into_iter().rev() {
            to_visit.push(Visit { path: known[position].path.to_vec(), arrival: Arrival::Known, difference });
        }
        if known.is_empty() {
            to_visit.push(Visit::first(Vec::new(), Arrival::Adopted));
        }
        let mut survey = Self {
            context,
            folders: known.into_iter().map(|folder| (folder.path.to_vec(), folder)).collect(),
            jobs: Vec::new(),
            folder_changes: Vec::new(),
            vanished: Vec::new(),
            is_altered: context.is_review,
            drafts: Vec::new(),
            to_visit,
            new_repositories: Vec::new(),
        };
        while let Some(visit) = survey.to_visit.pop() {
            if context.watcher.is_out_of_time() {
                return Err(OutOfTime);
            }
            let was_found_gone = visit.arrival == Arrival::Known && !survey.folders.contains_key(&visit.path);
            if !was_found_gone {
                survey.visit(visit);
            }
        }
        for path in take(&mut survey.new_repositories) {
            survey.stop_watching(path, Role::Nested);
        }
        Ok(survey)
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

    fn visit(&mut self, Visit { path, arrival, difference }: Visit) {
        let context = self.context;
        let location = absolute(context.root, &path);
        let mut folder = self.folders.get(&path).cloned().unwrap_or_else(|| Folder::new(path.clone(), Role::Watched));
        if folder.role == Role::Nested {
            return;
        }
        let known = folder.listing();
        let needs_listing = difference.needs_listing || context.is_review;
        let (open, stat, contents) = match open(&location, &known, needs_listing) {
            Ok(opened) => opened,
            // Usually the folder above it has found that already.
            Err(error) if file::is_absent(&error) => return self.remove_subtree(&path),
            Err(_) => return self.visit_unreadable(path, &location),
        };

        let was_watched = arrival == Arrival::Known && folder.role == Role::Watched;
        let role = if needs_listing { contents.role(context, &path, &location, was_watched) } else { folder.role };
        match role {
            Role::Watched => {}
            Role::Nested if was_watched => self.new_repositories.push(path.clone()),
            Role::Nested | Role::LeftOut => return self.stop_watching(path, role),
        }
        let arrival = if folder.role == Role::LeftOut { Arrival::Adopted } else { arrival };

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
        let files = self.visit_files(&visited, known.files, contents.files, &difference.files);
        let listing = Listing { files, folders: contents.folders };
        if self.jobs.len() == earlier_jobs {
            folder.set_listing(&listing);
        } else {
            self.drafts.push((path.clone(), listing));
        }
        self.folders.insert(path, folder);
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
    ) -> Vec<(ByteBuf, Entry)> {
        let demands = self.context.demands.in_folder(folder.location);
        let mut is_still_there = vec![false; known.len()];
        let mut files = Vec::with_capacity(names.len());
        for name in names {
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
        files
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

    fn remove_subtree(&mut self, path: &[u8]) {
        let at = file::changed_at(&absolute(self.context.root, path));
        for folder in self.take_subtree(path) {
            let location = absolute(self.context.root, &folder.path);
            match folder.role {
                Role::Watched => self.note_folder(&location, Some(folder.state()), None, at),
                Role::Nested => self.vanished.push(FilePath::of(&location)),
                Role::LeftOut => {}
            }
            for (name, entry) in folder.listing().files {
                self.note_removed(join(&folder.path, &name), entry, at);
            }
        }
    }

    fn stop_watching(&mut self, path: Vec<u8>, role: Role) {
        self.take_subtree(&path);
        self.folders.insert(path.clone(), Folder::new(path, role));
    }

    /// Takes a folder and all below it out of the index.
    fn take_subtree(&mut self, path: &[u8]) -> Vec<Folder<'a>> {
        self.is_altered = true;
        let prefix = join(path, b"");
        let from_prefix = self.folders.range(prefix.clone()..).map(|(later, _)| later);
        let mut paths: Vec<Vec<u8>> = from_prefix.take_while(|later| later.starts_with(&prefix)).cloned().collect();
        paths.push(path.to_vec());
        paths.iter().filter_map(|path| self.folders.remove(path)).collect()
    }
}

fn open(location: &Path, known: &Listing, needs_listing: bool) -> io::Result<(OpenFolder, Stat, Contents)> {
    let open = OpenFolder::open(location)?;
    let stat = open.own_stat()?;
    let contents = if needs_listing { Contents::read(location)? } else { Contents::as_indexed(known) };
    Ok((open, stat, contents))
}
