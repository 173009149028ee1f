//! What is kept for one work tree: its latest snapshot, and those of repositories that it no longer has.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;

use super::notes::Notes;
use super::place;
use crate::host::{file, os};
use crate::model::path::FilePath;
use crate::store::{self, entries};
use crate::worktree::git::{Commits, Objects};
use crate::worktree::locate::Checkout;
use crate::worktree::repository::snapshot::{Content, Snapshot, link_name};

/// A snapshot of another layout is passed over.
const LAYOUT: u32 = 2;
pub(super) const RETIRED: &str = "retired-";

pub struct Shelf {
    pub(super) state: PathBuf,
    pub(super) folder: PathBuf,
}

impl Shelf {
    pub fn of(state: &Path, root: &FilePath) -> Self {
        Self::at(state, place::stem(state, root).with_extension("tree"))
    }

    pub(super) fn at(state: &Path, folder: PathBuf) -> Self {
        Self { state: state.to_owned(), folder }
    }

    pub fn exists(&self) -> bool {
        self.folder.is_dir()
    }

    pub fn notes(&self) -> Notes {
        Notes::of(&self.folder)
    }

    pub(super) fn links(&self) -> PathBuf {
        self.folder.join("links")
    }

    /// Snapshots take turns in two files, so that the earlier stays until the tree's index names the later.
    fn slot(&self, serial: u64) -> PathBuf {
        self.folder.join(format!("snapshot-{}", serial % 2))
    }

    pub fn load(&self, serial: u64) -> Option<Snapshot> {
        read(&self.slot(serial), self.links()).filter(|(found, _)| *found == serial).map(|(_, snapshot)| snapshot)
    }

    pub fn latest(&self) -> Option<Snapshot> {
        let both = (0..2).filter_map(|slot| read(&self.slot(slot), self.links()));
        both.max_by_key(|(serial, _)| *serial).map(|(_, snapshot)| snapshot)
    }

    pub fn save(&self, serial: u64, snapshot: &Snapshot) -> io::Result<()> {
        write(&self.slot(serial), serial, snapshot).map(drop)
    }

    /// The files that are of no use once the tree's index names this snapshot.
    pub fn superseded(&self, serial: u64, snapshot: &Snapshot) -> Vec<PathBuf> {
        let needed: HashSet<String> = link_names(snapshot).collect();
        let is_needed = |link: &fs::DirEntry| link.file_name().to_str().is_some_and(|name| needed.contains(name));
        let links = entries(&self.links()).filter(|link| !is_needed(link)).map(|link| link.path());
        links.chain([self.slot(serial + 1)]).collect()
    }

    /// Keeps the snapshot under its name, for as long as copies are kept.
    pub fn retire(&self, snapshot: &Snapshot) -> io::Result<()> {
        let folder = self.folder.join(format!("{RETIRED}{}", snapshot.name()));
        os::create_private_dirs(&folder)?;
        for name in link_names(snapshot).filter(|name| !folder.join(name).exists()) {
            let (link, retired) = (snapshot.links.join(&name), folder.join(name));
            fs::hard_link(&link, &retired).or_else(|_| fs::copy(&link, &retired).map(drop))?;
        }
        os::sync(&write(&folder.join("snapshot"), 0, snapshot)?)
    }

    pub fn retired(&self, name: &str) -> Option<Snapshot> {
        let is_plain = name.bytes().all(|byte| byte.is_ascii_hexdigit());
        let folder = is_plain.then(|| self.folder.join(format!("{RETIRED}{name}")))?;
        read(&folder.join("snapshot"), folder).map(|(_, snapshot)| snapshot)
    }

    /// The latest snapshot, and the retired ones.
    pub fn snapshots(&self) -> Vec<Snapshot> {
        let retired = |entry: fs::DirEntry| self.retired(entry.file_name().to_str()?.strip_prefix(RETIRED)?);
        self.latest().into_iter().chain(entries(&self.folder).filter_map(retired)).collect()
    }

    /// The commits of the first checkout's repository, and the kept ones of them all.
    pub fn commits<'a>(&self, present: &'a Checkout, earlier: impl IntoIterator<Item = &'a Checkout>) -> Commits {
        let checkouts = [present].into_iter().chain(earlier);
        let mut kept: Vec<PathBuf> = checkouts.map(|checkout| place::stem(&self.state, &checkout.repository)).collect();
        kept.dedup();
        Commits::new(Arc::new(Objects::new(&present.repository.to_path(), kept)))
    }
}

fn link_names(snapshot: &Snapshot) -> impl Iterator<Item = String> {
    snapshot.items.values().filter_map(|item| match item.content {
        Content::Linked { key, .. } => Some(link_name(key)),
        _ => None,
    })
}

fn read(path: &Path, links: PathBuf) -> Option<(u64, Snapshot)> {
    let bytes = file::read(path, u64::MAX).ok()?;
    let ((layout, serial), rest): ((u32, u64), _) = postcard::take_from_bytes(&bytes).ok()?;
    let snapshot = (layout == LAYOUT).then(|| postcard::from_bytes(rest).ok())??;
    Some((serial, Snapshot { links, ..snapshot }))
}

fn write(path: &Path, serial: u64, snapshot: &Snapshot) -> io::Result<fs::File> {
    let bytes = postcard::to_stdvec(&(LAYOUT, serial, snapshot)).map_err(io::Error::other)?;
    let mut file = store::create(path, os::options().write(true).truncate(true))?;
    file.write_all(&bytes)?;
    Ok(file)
}
