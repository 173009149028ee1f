//! Dropping what is kept in vain or for too long. What fails or finds no time is tried again at the next occasion.

use std::cmp::Reverse;
use std::fs;
use std::io;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use gix::objs::Find;
use gix::odb::pack::index::File as PackIndex;
use indexmap::IndexSet;
use jiff::Timestamp;

use super::notes::NOTES;
use super::objects::{KeptFile, KeptObjects};
use super::place;
use super::room::unshared_bytes;
use super::shelf::{RETIRED, Shelf};
use crate::host::{file, os};
use crate::model::path::FilePath;
use crate::model::repository::part;
use crate::store::{self, entries};
use crate::worktree::git::ObjectId;
use crate::worktree::git::objects::open_database;

const DAY: Duration = Duration::from_secs(86_400);
/// A pack of which git lacks more objects than these stays whole. A loose object takes a block of the disk.
const MOST_UNPACKED: usize = 1000;
const BLOCK: u64 = 4096;

/// Drops at once the files whose objects git still has, as after `git gc`, and the others `keep_for` after it let go.
pub fn tidy(state: &Path, keep_for: Duration, deadline: Instant) {
    // A look renews what is in use only once an hour.
    let idle_limit = if keep_for.is_zero() { keep_for } else { keep_for.max(DAY) };
    for entry in entries(&place::all(state)).take_while(|_| Instant::now() < deadline) {
        let folder = entry.path();
        match KeptObjects::at(folder.clone()) {
            Some(objects) if since_written(&objects.origin()).is_some_and(|idle| idle <= idle_limit) => {
                objects.tidy(keep_for, deadline);
            }
            None if since_written(&folder).is_some_and(|idle| idle <= idle_limit) => {
                expire_on_shelf(&folder, keep_for);
                let _ = Shelf::at(state, folder).sync_copies();
            }
            _ => drop(fs::remove_dir_all(folder)),
        }
    }
}

/// Drops all that git has let go of in the repository of this work tree.
pub fn forget(state: &Path, root: &FilePath) -> io::Result<()> {
    let shelf = Shelf::of(state, root);
    let_go(&shelf).iter().try_for_each(remove)?;
    for entry in entries(&shelf.folder).filter(|entry| entry.file_name().to_string_lossy().starts_with(RETIRED)) {
        fs::remove_dir_all(entry.path())?;
    }
    // The files of a rebase may hold patches.
    shelf.notes().forget(part::OPERATION)
}

/// Whether a repository of this work tree is kept.
pub fn is_kept(state: &Path, root: &FilePath) -> bool {
    Shelf::of(state, root).exists()
}

/// Whether objects are kept that the repository of this work tree no longer has.
pub fn has_let_go(state: &Path, root: &FilePath) -> bool {
    !let_go(&Shelf::of(state, root)).is_empty()
}

fn let_go(shelf: &Shelf) -> IndexSet<KeptFile> {
    let kept = shelf.snapshots().into_iter().flat_map(|snapshot| KeptObjects::of(&shelf.state, &snapshot).all());
    kept.filter(|file| !file.original.exists()).collect()
}

/// Drops what git has let go of for longer than `grace`, in the largest repository first, until that much is freed.
/// Returns the repositories.
pub fn make_room(state: &Path, mut wanted: u64, grace: Duration) -> Vec<FilePath> {
    let all = entries(&place::all(state)).filter_map(|entry| KeptObjects::at(entry.path()));
    let mut sized: Vec<(u64, KeptObjects)> = all.map(|objects| (unshared_bytes(&objects.folder), objects)).collect();
    sized.sort_by_key(|(size, _)| Reverse(*size));
    let may_go = |file: &KeptFile| !file.original.exists() && since_let_go(file) > grace;
    let mut dropped = Vec::new();
    for (size, objects) in sized {
        if wanted == 0 {
            break;
        }
        if objects.all().into_iter().filter(may_go).filter(|file| remove(file).is_ok()).count() > 0 {
            wanted = wanted.saturating_sub(size.saturating_sub(unshared_bytes(&objects.folder)));
            dropped.extend(objects.original.parent().map(FilePath::of));
        }
    }
    dropped
}

fn expire_on_shelf(folder: &Path, keep_for: Duration) {
    for entry in entries(folder) {
        let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
        let is_old = |path: &Path| since_written(path).is_some_and(|age| age > keep_for);
        if name.starts_with(NOTES) && is_old(&path) {
            let _ = fs::remove_file(path);
        } else if name.starts_with(RETIRED) && is_old(&path.join("snapshot")) {
            let _ = fs::remove_dir_all(path);
        }
    }
}

fn since_written(path: &Path) -> Option<Duration> {
    Some(path.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default())
}

/// Removing git's name for a linked file counts as a change to it.
fn since_let_go(file: &KeptFile) -> Duration {
    let since = os::stat(&file.kept).map(|stat| Timestamp::now().duration_since(stat.changed_at()));
    since.ok().and_then(|since| since.try_into().ok()).unwrap_or_default()
}

fn remove(file: &KeptFile) -> io::Result<()> {
    file.with_companions().iter().rev().try_for_each(|file| os::remove_file(&file.kept))
}

impl KeptObjects {
    fn tidy(&self, keep_for: Duration, deadline: Instant) {
        let mark = self.folder.join("tidied");
        let tidied = since_written(&mark).unwrap_or(Duration::MAX);
        let has_new_packs = since_written(&self.folder.join("pack")).is_some_and(|age| age <= tidied);
        if tidied < DAY.min(keep_for) && !has_new_packs {
            return;
        }
        // Git's packs count only once they are kept themselves.
        let (shared, let_go): (Vec<_>, Vec<_>) = self.packs().into_iter().partition(|pack| pack.original.exists());
        shared.iter().for_each(renew_copy);
        let indexes: Vec<_> = shared.iter().filter_map(|pack| PackIndex::at(&pack.kept, self.hash).ok()).collect();
        let is_packed = |id: ObjectId| indexes.iter().any(|index| index.lookup(id.0).is_some());

        for pack in let_go {
            if Instant::now() > deadline {
                return;
            }
            if since_let_go(&pack) > keep_for || self.unpack_the_rest(&pack, &is_packed).is_some() {
                let _ = remove(&pack);
            }
        }
        for id in self.loose_ids() {
            let file = self.loose(id);
            if Instant::now() > deadline {
                return;
            } else if file.original.exists() {
                renew_copy(&file);
            } else if is_packed(id) || since_let_go(&file) > keep_for {
                let _ = remove(&file);
            }
        }
        let _ = store::create(&mark, os::options().write(true)).and_then(|mark| mark.set_modified(SystemTime::now()));
    }

    /// Keeps as loose objects those of the pack that git no longer has in another. `None` if the pack has to stay.
    fn unpack_the_rest(&self, pack: &KeptFile, is_packed: &impl Fn(ObjectId) -> bool) -> Option<()> {
        let index = PackIndex::at(&pack.kept, self.hash).ok()?;
        let ids = (0..index.num_objects()).map(|position| ObjectId(index.oid_at_index(position).into()));
        let rest: Vec<ObjectId> = ids.filter(|id| !is_packed(*id)).take(MOST_UNPACKED + 1).collect();
        let size = pack.kept.with_extension("pack").metadata().ok()?.len();
        if rest.len() > MOST_UNPACKED || rest.len() as u64 * BLOCK > size / 4 {
            return None;
        }
        let database = open_database(&self.folder, self.hash)?;
        let mut left = size;
        let mut buffer = Vec::new();
        let mut unpacked = Vec::new();
        for id in rest {
            let object = database.try_find(&id.0, &mut buffer).ok()??;
            let plain = [&gix::objs::encode::loose_header(object.kind, object.data.len() as u64), object.data].concat();
            let mut room = vec![0; zlib_rs::compress_bound(plain.len())];
            let (deflated, _) = zlib_rs::compress_slice(&mut room, &plain, zlib_rs::DeflateConfig::best_speed());
            left = left.checked_sub(deflated.len() as u64)?;
            unpacked.push((self.loose(id).kept, deflated.to_vec()));
        }
        for (path, deflated) in unpacked {
            os::create_private_dirs(path.parent()?).ok()?;
            file::replace(&path, &deflated, Some(0o600)).ok()?;
        }
        Some(())
    }
}

/// Nothing tells when git lets go of a file that was copied, so its copy counts as new for as long as git has it.
fn renew_copy(file: &KeptFile) {
    if os::stat(&file.kept).is_ok_and(|stat| stat.links == 1) && since_let_go(file) > DAY / 2 {
        let _ = os::set_path_mode(&file.kept, 0o600);
    }
}
