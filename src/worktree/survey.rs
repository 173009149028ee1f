//! The second step of a sweep: list the folders that differ, and find the files that have to be read.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::time::Instant;

use jiff::Timestamp;
use serde_bytes::ByteBuf;

use super::examine::{Arrival, Ground, InFile, InFolder, examine};
use super::index::{Entry, Folder, Listing, Role};
use super::read::{Job, News};
use super::rebuildable::is_rebuildable;
use super::stamps::{Difference, OutOfTime, absolute, join};
use crate::host::file;
use crate::host::os::{self, Stat};
use crate::model::file::{FileChange, FileState};
use crate::model::file_types::is_repository;
use crate::model::path::FilePath;

/// The index as it is being brought up to date.
pub struct Survey<'a> {
    pub folders: BTreeMap<Vec<u8>, Folder<'a>>,
    /// The folders that have jobs, which refer to them by position.
    pub drafts: Vec<(Vec<u8>, Listing)>,
    pub jobs: Vec<Job>,
    pub folder_changes: Vec<FileChange>,
    /// The roots of nested trees that are gone.
    pub vanished: Vec<FilePath>,
    /// Whether the index has to be saved even if there is no job.
    pub is_altered: bool,
}

struct Visit {
    path: Vec<u8>,
    arrival: Arrival,
    difference: Difference,
}

/// What is in a folder, sorted.
struct Names {
    files: Vec<ByteBuf>,
    folders: Vec<ByteBuf>,
    has_git: bool,
}

/// `due` has the known folders that need a visit. With no folders at all, the tree is seen for the first time.
pub fn survey<'a>(
    ground: &Ground<'_>,
    known: Vec<Folder<'a>>,
    due: Vec<(usize, Difference)>,
) -> Result<Survey<'a>, OutOfTime> {
    let visit = |(position, difference): (usize, Difference)| Visit {
        path: known[position].path.to_vec(),
        arrival: Arrival::Known,
        difference,
    };
    // A folder is visited before those in it, which it may find to be gone.
    let mut stack: Vec<Visit> = due.into_iter().rev().map(visit).collect();
    if known.is_empty() {
        stack.push(Visit::first(Vec::new(), Arrival::Adopted));
    }
    let mut survey = Survey {
        folders: known.into_iter().map(|folder| (folder.path.to_vec(), folder)).collect(),
        drafts: Vec::new(),
        jobs: Vec::new(),
        folder_changes: Vec::new(),
        vanished: Vec::new(),
        is_altered: ground.is_review,
    };
    let mut handed_over = Vec::new();
    while let Some(visit) = stack.pop() {
        if Instant::now() > ground.deadline {
            return Err(OutOfTime);
        }
        if visit.arrival != Arrival::Known || survey.folders.contains_key(&visit.path) {
            survey.visit(ground, visit, &mut stack, &mut handed_over);
        }
    }
    // These have become repositories. What changed in them on the way was this tree's to find.
    for path in handed_over {
        survey.take_subtree(&path);
        survey.folders.insert(path.clone(), Folder::new(path, Role::Nested));
    }
    Ok(survey)
}

impl Visit {
    fn first(path: Vec<u8>, arrival: Arrival) -> Self {
        Self { path, arrival, difference: Difference { needs_listing: true, files: Vec::new() } }
    }
}

impl<'a> Survey<'a> {
    fn visit(&mut self, ground: &Ground<'_>, visit: Visit, stack: &mut Vec<Visit>, handed_over: &mut Vec<Vec<u8>>) {
        let location = absolute(ground.root, &visit.path);
        let mut folder =
            self.folders.get(&visit.path).cloned().unwrap_or(Folder::new(visit.path.clone(), Role::Watched));
        if folder.role == Role::Nested {
            return;
        }
        let known = folder.listing();
        let needs_listing = visit.difference.needs_listing || ground.is_review;
        let (open, stat, names) = match look_into(&location, &known, needs_listing) {
            Ok(found) => found,
            // A folder that is gone has usually been missed by the one above it already.
            Err(error) if file::is_absent(&error) => return self.remove_subtree(ground, &visit.path),
            Err(_) => return self.visit_shut(ground, visit.path, &location),
        };

        let was_watched = visit.arrival == Arrival::Known && folder.role == Role::Watched;
        let role =
            if needs_listing { role_of(ground, &visit.path, &location, &names, was_watched) } else { folder.role };
        if role == Role::Nested && was_watched {
            handed_over.push(visit.path.clone());
        } else if role != Role::Watched {
            self.take_subtree(&visit.path);
            self.folders.insert(visit.path.clone(), Folder::new(visit.path, role));
            self.is_altered = true;
            return;
        }
        let arrival = if folder.role == Role::LeftOut { Arrival::Adopted } else { visit.arrival };

        let before = was_watched.then(|| folder.state());
        self.is_altered |= folder.stamp != stat.stamp_at(ground.now);
        folder.role = Role::Watched;
        folder.stamp = stat.stamp_at(ground.now);
        folder.mode = stat.mode;
        if arrival == Arrival::Created || was_watched && before.is_some_and(|before| before.version.mode != stat.mode) {
            self.note_folder(ground, &location, before, Some(folder.state()), stat.changed_at());
        }
        for name in known.folders.iter().filter(|name| names.folders.binary_search(name).is_err()) {
            self.remove_subtree(ground, &join(&visit.path, name));
        }
        let inner = if arrival == Arrival::Adopted { Arrival::Adopted } else { Arrival::Created };
        let new_folders = names.folders.iter().rev().filter(|name| known.folders.binary_search(name).is_err());
        stack.extend(new_folders.map(|name| Visit::first(join(&visit.path, name), inner)));

        let place =
            InFolder { path: &visit.path, location: &location, open: &open, changed_at: stat.changed_at(), arrival };
        let first_job = self.jobs.len();
        let files = self.visit_files(ground, &place, known.files, names.files, &visit.difference.files);
        let listing = Listing { files, folders: names.folders };
        if self.jobs.len() == first_job {
            folder.set_listing(&listing);
        } else {
            self.drafts.push((visit.path.clone(), listing));
        }
        self.folders.insert(visit.path, folder);
    }

    /// What is in a folder that cannot be listed stays as it was last seen. Its mode may be why.
    fn visit_shut(&mut self, ground: &Ground<'_>, path: Vec<u8>, location: &Path) {
        let folder = self.folders.entry(path.clone()).or_insert(Folder::new(path, Role::LeftOut));
        let Ok(stat) = os::stat(location) else { return };
        if folder.role == Role::Watched && folder.mode != stat.mode {
            let before = folder.state();
            folder.mode = stat.mode;
            let after = folder.state();
            self.is_altered = true;
            self.note_folder(ground, location, Some(before), Some(after), stat.changed_at());
        }
    }

    /// The folder's entries, with a job for each that is not final yet.
    fn visit_files(
        &mut self,
        ground: &Ground<'_>,
        folder: &InFolder<'_>,
        known: Vec<(ByteBuf, Entry)>,
        names: Vec<ByteBuf>,
        differing: &[usize],
    ) -> Vec<(ByteBuf, Entry)> {
        let demand = ground.demands.in_folder(folder.location);
        let mut is_left = vec![false; known.len()];
        let mut files = Vec::with_capacity(names.len());
        for name in names {
            let position = known.binary_search_by(|(known, _)| known.cmp(&name)).ok();
            let file = InFile {
                folder,
                name: &name,
                old: position.map(|position| known[position].1),
                differs: position.is_none_or(|position| differing.binary_search(&position).is_ok()),
                demand: demand.of(&name),
            };
            let Some((entry, job)) = examine(ground, &file) else { continue };
            self.jobs.extend(job.map(|job| Job { slot: Some((self.drafts.len(), files.len())), ..job }));
            position.into_iter().for_each(|position| is_left[position] = true);
            files.push((name, entry));
        }
        for ((name, entry), _) in known.into_iter().zip(is_left).filter(|(_, is_left)| !is_left) {
            self.note_removed(ground, join(folder.path, &name), entry, folder.changed_at);
        }
        files
    }

    fn note_removed(&mut self, ground: &Ground<'_>, inside: Vec<u8>, entry: Entry, at: Timestamp) {
        let path = absolute(ground.root, &inside);
        self.is_altered = true;
        if !ground.setting.leaves_out(&path) {
            self.jobs.push(Job::new(FilePath::of(&path), inside, Some(entry), None, News::Differs, at));
        }
    }

    fn note_folder(
        &mut self,
        ground: &Ground<'_>,
        path: &Path,
        before: Option<FileState>,
        after: Option<FileState>,
        at: Timestamp,
    ) {
        self.folder_changes.push(FileChange { at, ..FileChange::new(FilePath::of(path), before, after, ground.now) });
    }

    fn remove_subtree(&mut self, ground: &Ground<'_>, path: &[u8]) {
        let at = file::changed_at(&absolute(ground.root, path));
        self.is_altered = true;
        for folder in self.take_subtree(path) {
            let location = absolute(ground.root, &folder.path);
            match folder.role {
                Role::Watched => self.note_folder(ground, &location, Some(folder.state()), None, at),
                Role::Nested => self.vanished.push(FilePath::of(&location)),
                Role::LeftOut => {}
            }
            for (name, entry) in folder.listing().files {
                self.note_removed(ground, join(&folder.path, &name), entry, at);
            }
        }
    }

    /// Takes a folder and all below it out of the index.
    fn take_subtree(&mut self, path: &[u8]) -> Vec<Folder<'a>> {
        let prefix = join(path, b"");
        let below =
            self.folders.range(prefix.clone()..).map(|(below, _)| below).take_while(|below| below.starts_with(&prefix));
        let paths: Vec<Vec<u8>> = below.cloned().chain([path.to_vec()]).collect();
        paths.iter().filter_map(|path| self.folders.remove(path)).collect()
    }
}

fn look_into(location: &Path, known: &Listing, needs_listing: bool) -> io::Result<(os::Folder, Stat, Names)> {
    let open = os::Folder::open(location)?;
    let stat = open.own_stat()?;
    if !needs_listing {
        let files = known.files.iter().map(|(name, _)| name.clone()).collect();
        return Ok((open, stat, Names { files, folders: known.folders.clone(), has_git: false }));
    }
    let mut names = Names { files: Vec::new(), folders: Vec::new(), has_git: false };
    for entry in location.read_dir()? {
        let entry = entry?;
        let name = ByteBuf::from(entry.file_name().into_encoded_bytes());
        match entry.file_type() {
            _ if is_repository(&name) => names.has_git |= name == b".git",
            Ok(kind) if kind.is_dir() => names.folders.push(name),
            _ => names.files.push(name),
        }
    }
    names.files.sort_unstable();
    names.folders.sort_unstable();
    Ok((open, stat, names))
}

fn role_of(ground: &Ground<'_>, inside: &[u8], location: &Path, names: &Names, was_watched: bool) -> Role {
    let has = |name: &str| {
        let is_among =
            |names: &[ByteBuf]| names.binary_search_by(|other| other.as_slice().cmp(name.as_bytes())).is_ok();
        is_among(&names.files) || is_among(&names.folders)
    };
    // A new line in `.gitignore` does not show that somebody's `out` or `build` folder has become a tool's.
    let may_hold_work = was_watched && !is_rebuildable(location, has, None);
    if inside.is_empty() {
        Role::Watched
    } else if ground.setting.leaves_out(location) {
        Role::LeftOut
    } else if names.has_git {
        Role::Nested
    } else if !may_hold_work && is_rebuildable(location, has, ground.git.map(|git| (git, inside))) {
        Role::LeftOut
    } else {
        Role::Watched
    }
}
