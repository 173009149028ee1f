//! Taking a snapshot. What has the same stamp as in the one before is not read again.

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};

use foldhash::quality::FixedState;
use jiff::Timestamp;
use serde_bytes::ByteBuf;

use super::kept::Keeper;
use super::parts::{self, Parts};
use super::snapshot::{self, Content, Item, Snapshot};
use super::staged::Staged;
use crate::host::file;
use crate::host::os::{self, Stat};
use crate::model::file::{FileType, MAX_FILE};
use crate::store::entries;
use crate::worktree::git::Commits;
use crate::worktree::locate::Checkout;
use crate::worktree::names;

/// Objects are kept apart, and each submodule by its own tree. The rest is of use only to a running program.
const PASSED_OVER: [&str; 6] = ["objects", "modules", "gc.pid", "fsmonitor--daemon", "lfs/tmp", "lfs/cache"];
/// The folders that git itself writes. Any other may be huge, so most looks leave it as it was last seen.
const GITS_FOLDERS: [&str; 9] =
    ["refs", "logs", "reftable", "hooks", "info", "worktrees", "rebase-merge", "rebase-apply", "sequencer"];
/// The sizes up to which the snapshot itself holds a file: as it is, and compressed.
const LARGEST_PLAIN: u64 = 8 << 10;
const LARGEST_COMPRESSED: u64 = 4 << 20;

/// Why the repository is looked at.
#[derive(Clone, Copy, PartialEq)]
pub enum Occasion {
    /// The tree has no index, and all in it was there before.
    FirstSight,
    /// All that is kept is checked, and brought up to date.
    Review,
    /// Files in the tree have changed, and whatever changed them may have reached into the repository.
    Change,
    Ordinary,
}

impl Occasion {
    pub fn is_thorough(self) -> bool {
        matches!(self, Self::FirstSight | Self::Review)
    }
}

/// How one of git's files is kept.
enum Way {
    Plain,
    Compressed,
    Copy,
    Link,
}

pub struct Capture<'a> {
    earlier: Option<&'a Snapshot>,
    /// `None` for a snapshot that is only to be read now.
    keeper: Option<&'a Keeper<'a>>,
    occasion: Occasion,
    now: Timestamp,
    snapshot: Snapshot,
}

/// The repository as it is now, with nothing kept and nothing said of its staged entries.
pub fn glance(checkout: &Checkout) -> Snapshot {
    Capture::new(checkout, None, None, Occasion::Ordinary).run()
}

/// The repository as it is now, with its staged entries.
pub fn glance_with_staged(checkout: &Checkout, commits: &Commits) -> Snapshot {
    let mut snapshot = glance(checkout);
    let index = snapshot.location(&snapshot.own("index"));
    let head = Parts::of(&snapshot).head_commit();
    snapshot.staged = Staged::read(&index, snapshot.hash_kind(), commits, head).unwrap_or_default();
    snapshot
}

/// Follows a symlink, as git does for its own files.
pub fn stat_through(path: &Path) -> Option<Stat> {
    let stat = os::stat(path).ok()?;
    if stat.kind == Some(FileType::Link) { os::stat(&file::real_path(path)).ok() } else { Some(stat) }
}

impl<'a> Capture<'a> {
    pub fn new(
        checkout: &Checkout,
        earlier: Option<&'a Snapshot>,
        keeper: Option<&'a Keeper<'a>>,
        occasion: Occasion,
    ) -> Self {
        let now = Timestamp::now();
        let links = keeper.map(Keeper::links).unwrap_or_default();
        let snapshot = Snapshot { taken_at: now.as_second(), links, ..Snapshot::empty(checkout.clone()) };
        Self { earlier, keeper, occasion, now, snapshot }
    }

    pub fn run(mut self) -> Snapshot {
        let checkout = self.snapshot.checkout.clone();
        let folder = checkout.repository.to_path();
        if !folder.join("HEAD").is_file() {
            return self.snapshot;
        }
        self.snapshot.identity = identity(&folder);
        self.visit_folder("", &folder);
        for name in ["objects/info/alternates", "objects/info/http-alternates"] {
            let path = self.snapshot.location(name);
            if let Ok(stat) = os::stat(&path) {
                self.visit(name.to_owned(), &path, &stat);
            }
        }

        let mut snapshot = self.snapshot;
        snapshot.is_attached = snapshot.items.contains_key(&snapshot.own("HEAD"))
            && Checkout::of_tree(&checkout.root.to_path()).is_some_and(|present| present == checkout);
        snapshot.pointer = file::read(&checkout.root.to_path().join(".git"), LARGEST_PLAIN).ok().map(ByteBuf::from);
        snapshot
    }

    /// `prefix` is empty, or ends in a slash.
    fn visit_folder(&mut self, prefix: &str, folder: &Path) {
        let mut found: Vec<(bool, String, PathBuf)> = Vec::new();
        for entry in entries(folder) {
            let name = format!("{prefix}{}", names::text(entry.file_name().as_encoded_bytes()));
            if !name.ends_with(".lock") && !PASSED_OVER.contains(&in_own_folder(&name)) {
                found.push((entry.file_type().is_ok_and(|kind| kind.is_file()), name, entry.path()));
            }
        }
        // Folders come first, since git writes a ref into `packed-refs` before it removes the ref's file.
        found.sort_unstable_by_key(|(is_file, ..)| *is_file);
        for (_, name, path) in found {
            let is_followed = matches!(name.as_str(), "refs" | "logs" | "packed-refs" | "config" | "reftable");
            let stat = if is_followed { stat_through(&path) } else { os::stat(&path).ok() };
            if let Some(stat) = stat {
                self.visit(name, &path, &stat);
            }
        }
    }

    fn visit(&mut self, name: String, path: &Path, stat: &Stat) {
        let earlier = self.earlier.and_then(|earlier| earlier.items.get(&name));
        let unchanged = earlier.filter(|item| item.stamp.proves(snapshot::stamp(stat)));
        let content = match (stat.kind, unchanged) {
            (None, _) => return,
            (Some(FileType::Folder), _) => {
                self.enter(&name, path, unchanged.is_some());
                Content::Folder
            }
            (_, Some(item)) if self.is_still_kept(&item.content) => item.content.clone(),
            (Some(FileType::Link), _) => match file::content(path, stat, MAX_FILE) {
                Ok(target) => Content::Symlink(target.into()),
                Err(_) => return,
            },
            (Some(FileType::File), _) => self.keep(&name, path, stat),
        };
        let item =
            Item { stamp: snapshot::stamp_at(stat, self.now), mode: stat.mode, modified: stat.modified, content };
        self.snapshot.items.insert(name, item);
    }

    fn enter(&mut self, name: &str, path: &Path, is_unchanged: bool) {
        let prefix = format!("{name}/");
        if name.contains('/') || GITS_FOLDERS.contains(&name) {
            return self.visit_folder(&prefix, path);
        }
        match (self.keeper, self.earlier) {
            (None, _) => {}
            (_, Some(earlier)) if is_unchanged && !self.occasion.is_thorough() => {
                self.snapshot.items.extend(earlier.under(&prefix).map(|(name, item)| (name.clone(), item.clone())));
            }
            _ => self.visit_folder(&prefix, path),
        }
    }

    fn is_still_kept(&self, content: &Content) -> bool {
        match content {
            Content::Linked { key, .. } if self.occasion.is_thorough() => {
                self.snapshot.links.join(snapshot::link_name(*key)).exists()
            }
            Content::Folder | Content::Unkept => false,
            _ => true,
        }
    }

    fn keep(&self, name: &str, path: &Path, stat: &Stat) -> Content {
        let read = || file::read(path, u64::MAX).map_or(Content::Unkept, |bytes| Content::Bytes(bytes.into()));
        let way = self.way_to_keep(name, stat.size);
        let name = in_own_folder(name);
        let is_needed = parts::is_read_from(name);
        let Some(keeper) = self.keeper.filter(|keeper| keeper.may_keep) else {
            let is_read_now = self.keeper.is_none() && parts::is_of_operation(name);
            return if is_needed || is_read_now { read() } else { Content::Unkept };
        };
        let key = FixedState::default().hash_one((path, snapshot::stamp(stat).0));
        let link = self.snapshot.links.join(snapshot::link_name(key));
        let kept = match way {
            Way::Plain => return read(),
            Way::Compressed => {
                let frame = file::read(path, u64::MAX).and_then(|bytes| zstd::bulk::compress(&bytes, 1));
                return frame.map_or(Content::Unkept, |frame| Content::Compressed(frame.into()));
            }
            Way::Copy => keeper.copy(path, &link).or_else(|_| keeper.link(path, &link)),
            Way::Link => keeper.link(&file::real_path(path), &link),
        };
        match kept {
            Ok(()) => Content::Linked { key, size: stat.size },
            Err(_) if is_needed => read(),
            Err(why) => {
                keeper.note_unkept(stat.size, why);
                Content::Unkept
            }
        }
    }

    /// A hard link would change with a file that is overwritten in place, so git's own mutable files get none.
    fn way_to_keep(&self, name: &str, size: u64) -> Way {
        let is_of_other_tool = name.contains('/') && !GITS_FOLDERS.contains(&names::top(name));
        // Another work tree's index is kept with that tree, and a shared one is named by its content.
        let is_other_index = in_own_folder(name) == "index" || in_own_folder(name).starts_with("sharedindex.");
        // The work tree's own index changes too often to be compressed each time.
        let is_plain = size <= LARGEST_PLAIN || name == self.snapshot.own("index");
        if name.ends_with(".sample") {
            Way::Link
        } else if is_plain {
            Way::Plain
        } else if is_of_other_tool || is_other_index {
            Way::Link
        } else if size <= LARGEST_COMPRESSED {
            Way::Compressed
        } else {
            Way::Copy
        }
    }
}

/// The name as it would be in the first work tree, for a file of a linked one.
fn in_own_folder(name: &str) -> &str {
    name.strip_prefix("worktrees/").and_then(|rest| rest.split_once('/')).map_or(name, |(_, own)| own)
}

/// Unix uses the numbers of inodes again at once, but not their times of birth. NTFS gives each file a new id.
fn identity(repository: &Path) -> u64 {
    let of = |path: PathBuf| {
        let born = if cfg!(unix) { path.metadata().and_then(|metadata| metadata.created()).ok() } else { None };
        (stat_through(&path).map(|stat| stat.inode), born)
    };
    FixedState::default().hash_one(["objects", "refs"].map(|name| of(repository.join(name))))
}
