//! Writing and removing a whole repository, which needs no git.
//!
//! `HEAD` goes first and comes last, so that what a kill leaves is no repository, to git or to the next look.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use foldhash::HashSet;
use gix::bstr::ByteSlice;

use crate::host::{file, os};
use crate::store::{self, entries};
use crate::worktree::locate::Checkout;
use crate::worktree::repository::capture::glance;
use crate::worktree::repository::kept::KeptObjects;
use crate::worktree::repository::snapshot::{Content, Item, Snapshot, link_name};

/// What other work trees need, and what holds content by its hash, stays when one repository replaces another.
const OUTLASTING: [&str; 5] = ["objects", "modules", "worktrees", "lfs", "annex"];

pub fn write_all(state: &Path, snapshot: &Snapshot) -> io::Result<()> {
    let Checkout { root, repository, .. } = &snapshot.checkout;
    let folder = repository.to_path();
    let has_other_hash =
        Checkout::of_tree(&root.to_path()).is_some_and(|present| glance(&present).hash_kind() != snapshot.hash_kind());
    if folder.is_file() {
        os::remove_file(&folder)?;
    }
    clear(&folder, if has_other_hash { &OUTLASTING[1..] } else { &OUTLASTING })?;
    write_objects(state, snapshot)?;
    write_items(snapshot, "")?;
    write_pointer(snapshot)
}

pub fn write_objects(state: &Path, snapshot: &Snapshot) -> io::Result<()> {
    for name in ["objects/info", "objects/pack"] {
        fs::create_dir_all(snapshot.location(name))?;
    }
    remove_caches(snapshot)?;
    let objects = KeptObjects::of(state, snapshot);
    objects.put_back(&objects.all())
}

/// What git derives from its objects is not kept, and may have been damaged with them. The next `git gc` makes it again.
fn remove_caches(snapshot: &Snapshot) -> io::Result<()> {
    let is_cache = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        ["commit-graph", "multi-pack-index"].iter().any(|start| name.starts_with(start))
            || [".rev", ".bitmap"].iter().any(|end| name.ends_with(end))
    };
    let all = ["objects/info", "objects/pack"].into_iter().flat_map(|name| entries(&snapshot.location(name)));
    all.map(|entry| entry.path()).filter(is_cache).try_for_each(|path| store::remove_all(&path))
}

pub fn reattach(snapshot: &Snapshot, has_own_folder: bool) -> io::Result<()> {
    if !has_own_folder {
        store::remove(&snapshot.checkout.git_file("HEAD"))?;
        let own = snapshot.own("");
        fs::create_dir_all(snapshot.checkout.git_dir.to_path())?;
        write_items(snapshot, &own)?;
    }
    write_pointer(snapshot)
}

/// Submodules' repositories are left to their own trees.
pub fn remove(checkout: &Checkout, has_own_folder: bool) -> io::Result<()> {
    let pointer = checkout.root.to_path().join(".git");
    if pointer.symlink_metadata().is_ok_and(|pointer| !pointer.is_dir()) {
        os::remove_file(&pointer)?;
    }
    if has_own_folder {
        let folder = checkout.git_dir.to_path();
        clear(&folder, &["modules"])?;
        // These go only if they are empty.
        let _ = fs::remove_dir(folder.join("modules"));
        let _ = fs::remove_dir(&folder);
        for folder in folder.ancestors().skip(1).take_while(|folder| folder.iter().any(|name| name == ".git")) {
            let _ = fs::remove_dir(folder);
        }
    }
    Ok(())
}

fn clear(folder: &Path, except: &[&str]) -> io::Result<()> {
    store::remove(&folder.join("HEAD"))?;
    for entry in entries(folder).filter(|entry| except.iter().all(|name| entry.file_name() != *name)) {
        store::remove_all(&entry.path())?;
    }
    Ok(())
}

/// Writes the items whose names have the prefix, but none of a worktree that is there.
fn write_items(snapshot: &Snapshot, prefix: &str) -> io::Result<()> {
    let worktrees = snapshot.under("worktrees/").filter_map(|(name, _)| name.strip_suffix("commondir"));
    let present: HashSet<&str> = worktrees.filter(|own| snapshot.location(own).join("HEAD").exists()).collect();
    let is_due = |(name, _): &(&String, &Item)| !present.iter().any(|own| name.starts_with(own));
    let mut items: Vec<(&String, &Item)> = snapshot.under(prefix).filter(is_due).collect();
    items.sort_by_key(|(name, _)| (*name == "HEAD", name.ends_with("/HEAD")));
    items.iter().try_for_each(|(name, item)| write_item(snapshot, &snapshot.location(name), item))?;
    store::sync_files(&items.iter().map(|(name, _)| snapshot.location(name)).collect::<Vec<_>>());
    Ok(())
}

fn write_item(snapshot: &Snapshot, path: &Path, item: &Item) -> io::Result<()> {
    let mut content: Box<dyn Read> = match &item.content {
        Content::Unkept => return Ok(()),
        Content::Folder => return fs::create_dir_all(path).and_then(|()| os::set_path_mode(path, item.mode)),
        Content::Symlink(target) => {
            return store::remove(path).and_then(|()| os::symlink(&target.to_path_lossy(), path));
        }
        Content::Bytes(bytes) => Box::new(bytes.as_slice()),
        Content::Compressed(frame) => Box::new(zstd::Decoder::new(frame.as_slice())?),
        Content::Linked { key, size } => Box::new(fs::File::open(snapshot.links.join(link_name(*key)))?.take(*size)),
    };
    // A file that is still there may share its content with a kept link.
    store::remove(path)?;
    let mut file = os::options().write(true).create_new(true).open(path)?;
    io::copy(&mut content, &mut file)?;
    // By the time of its index, git knows which entries it cannot trust.
    if path.ends_with("index") {
        let (seconds, nanoseconds) = item.modified;
        file.set_modified(SystemTime::UNIX_EPOCH + Duration::new(seconds.max(0) as u64, nanoseconds as u32))?;
    }
    os::set_mode(&file, item.mode)
}

fn write_pointer(snapshot: &Snapshot) -> io::Result<()> {
    let Some(pointer) = &snapshot.pointer else { return Ok(()) };
    let path = snapshot.checkout.root.to_path().join(".git");
    if path.is_dir() {
        fs::remove_dir_all(&path)?;
    }
    file::replace(&path, pointer, Some(0o644))
}
