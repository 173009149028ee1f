//! All of a repository's files at one look, apart from its objects.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::path::PathBuf;

use foldhash::quality::FixedState;
use gix::bstr::ByteSlice;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::staged::Staged;
use crate::host::file;
use crate::host::os::{FileTime, Stat};
use crate::model::file::Stamp;
use crate::model::hash::Hash;
use crate::worktree::git::ObjectId;
use crate::worktree::locate::Checkout;
use crate::worktree::names;
use crate::worktree::reflog::LogEntry;
use crate::worktree::reftable::Stack;

#[derive(Clone, Serialize, Deserialize)]
pub struct Snapshot {
    pub checkout: Checkout,
    /// Whether the work tree has this repository. A worktree's or a submodule's may outlast the tie.
    pub is_attached: bool,
    /// What `.git` says, where it is a file.
    pub pointer: Option<ByteBuf>,
    /// Differs once the repository's folders have been made anew.
    pub identity: u64,
    /// Its files and folders, by their names in the folder that all worktrees share.
    pub items: BTreeMap<String, Item>,
    pub staged: Staged,
    pub damage: Option<Damage>,
    /// In seconds since 1970.
    pub taken_at: i64,
    /// Whether all the objects that git had are kept.
    pub has_objects: bool,
    /// The folder of the linked items.
    #[serde(skip)]
    pub links: PathBuf,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Item {
    pub stamp: Stamp,
    pub mode: u32,
    pub modified: FileTime,
    pub content: Content,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Content {
    Folder,
    Symlink(ByteBuf),
    Bytes(ByteBuf),
    /// A zstd frame.
    Compressed(ByteBuf),
    /// The first `size` bytes of a file among the links, which is a hard link or a copy.
    Linked {
        key: u64,
        size: u64,
    },
    Unkept,
}

/// What another program has done to a repository, so that git fails in it.
#[derive(Clone, Serialize, Deserialize)]
pub enum Damage {
    /// Objects are gone or overwritten. It has the first few commits that need those which are gone.
    Objects(Vec<ObjectId>),
    /// HEAD, the refs or the index cannot be read.
    Files,
}

/// A link changes a file's count of links and its time of change, so this stamp leaves those out.
pub fn stamp(stat: &Stat) -> Stamp {
    Stamp::new(FixedState::default().hash_one((stat.size, stat.inode, stat.modified, stat.mode)))
}

/// The stamp to remember of something that is read at `now` or later.
pub fn stamp_at(stat: &Stat, now: Timestamp) -> Stamp {
    let is_settled = Stat { changed: stat.modified, ..*stat }.stamp_at(now).0 & 1 == 0;
    if is_settled { stamp(stat) } else { stamp(stat).distrusted() }
}

pub fn link_name(key: u64) -> String {
    format!("{key:016x}")
}

impl Snapshot {
    /// The snapshot of a repository that is not there.
    pub fn empty(checkout: Checkout) -> Self {
        Self {
            checkout,
            is_attached: false,
            pointer: None,
            identity: 0,
            items: BTreeMap::new(),
            staged: Staged::default(),
            damage: None,
            taken_at: 0,
            has_objects: false,
            links: PathBuf::new(),
        }
    }

    pub fn hash_kind(&self) -> gix::hash::Kind {
        let is_sha256 = self.setting("config", "objectformat").is_some_and(|format| format == "sha256");
        if is_sha256 { gix::hash::Kind::Sha256 } else { gix::hash::Kind::Sha1 }
    }

    /// Whether the repository can be made again from what is kept.
    pub fn is_whole(&self) -> bool {
        self.has_objects && self.items.values().all(|item| item.content != Content::Unkept)
    }

    /// The item's name for one of the work tree's own files, such as `HEAD`.
    pub fn own(&self, name: &str) -> String {
        let Checkout { git_dir, repository, .. } = &self.checkout;
        if git_dir == repository {
            return name.to_owned();
        }
        format!("{}/{name}", names::text(&names::inside(repository, git_dir).unwrap_or_default()))
    }

    pub fn location(&self, name: &str) -> PathBuf {
        names::absolute_of_text(&self.checkout.repository.to_path(), name)
    }

    /// The items whose names start like this.
    pub fn under<'a>(&'a self, prefix: &str) -> impl Iterator<Item = (&'a String, &'a Item)> + use<'a> {
        let prefix = prefix.to_owned();
        self.items.range(prefix.clone()..).take_while(move |(name, _)| name.starts_with(&prefix))
    }

    /// A file that is not kept is read from the repository.
    pub fn content(&self, name: &str) -> Option<Cow<'_, [u8]>> {
        match &self.items.get(name)?.content {
            Content::Bytes(bytes) => Some(bytes.as_slice().into()),
            Content::Compressed(frame) => zstd::stream::decode_all(frame.as_slice()).ok().map(Cow::Owned),
            Content::Linked { key, size } => {
                let mut bytes = file::read(&self.links.join(link_name(*key)), u64::MAX).ok()?;
                bytes.truncate(*size as usize);
                Some(bytes.into())
            }
            Content::Unkept => file::read(&self.location(name), u64::MAX).ok().map(Cow::Owned),
            Content::Folder | Content::Symlink(_) => None,
        }
    }

    /// The value that a config file gives a key in any section, in lower case.
    pub fn setting(&self, file: &str, key: &str) -> Option<String> {
        let config = self.content(file)?.to_str_lossy().to_lowercase();
        let mut settings = config.lines().filter_map(|line| line.split_once('='));
        settings.rfind(|(name, _)| name.trim() == key).map(|(_, value)| value.trim().to_owned())
    }

    pub fn is_set(&self, file: &str, key: &str) -> bool {
        self.setting(file, key).is_some_and(|value| value == "true")
    }

    /// Whether it is a shallow or partial clone, which lacks some objects on purpose.
    pub fn is_partial(&self) -> bool {
        self.items.contains_key("shallow") || self.is_set("config", "promisor")
    }

    pub fn has_reftable(&self) -> bool {
        self.items.contains_key("reftable")
    }

    /// The reftables of the folder that has this prefix.
    pub fn tables(&self, prefix: &str) -> Stack {
        Stack::of(|name| self.content(&format!("{prefix}reftable/{name}")).map(Cow::into_owned))
    }

    /// A ref's log from its end, for as long as `is_wanted` holds. The oldest entry comes first.
    pub fn log_while(&self, name: &str, is_wanted: impl FnMut(&LogEntry) -> bool) -> Vec<LogEntry> {
        let prefix = if name == "HEAD" { self.own("") } else { String::new() };
        let mut entries: Vec<LogEntry> = if self.has_reftable() {
            let all = self.tables(&prefix).log(name).into_iter().rev();
            // An entry from nothing to nothing only marks that there is a log.
            all.filter(|entry| !entry.from.is_null() || !entry.to.is_null()).take_while(is_wanted).collect()
        } else {
            let bytes = self.content(&format!("{prefix}logs/{name}")).unwrap_or_default();
            bytes.rsplit_str("\n").filter_map(LogEntry::parse).take_while(is_wanted).collect()
        };
        entries.reverse();
        entries
    }

    /// The whole logs of shared refs. Reftables are read only once for them all.
    pub fn logs<'a>(&self, names: impl Iterator<Item = &'a str>) -> Vec<(&'a str, Vec<LogEntry>)> {
        if !self.has_reftable() {
            return names.map(|name| (name, self.log_while(name, |_| true))).collect();
        }
        let mut logs = self.tables("").logs();
        names.map(|name| (name, logs.remove(name.as_bytes()).unwrap_or_default())).collect()
    }

    /// The entries that a ref's log has gained since an earlier snapshot.
    pub fn log_since(&self, earlier: &Self, name: &str) -> Vec<LogEntry> {
        let mut is_first = true;
        let last_known = earlier.log_while(name, |_| std::mem::take(&mut is_first)).pop();
        let mut has_met_it = false;
        let mut entries = self.log_while(name, |entry| {
            has_met_it = Some(entry) == last_known.as_ref();
            !has_met_it
        });
        let is_earlier_log_kept =
            earlier.items.get(&earlier.log_item(name)).is_none_or(|item| item.content != Content::Unkept);
        if !is_earlier_log_kept {
            return self.log_while(name, |entry| entry.time >= earlier.taken_at);
        }
        // Where the log has been rewritten, or has come with its repository, only the clock can tell.
        if !has_met_it && (last_known.is_some() || !earlier.is_attached) {
            entries.retain(|entry| entry.time >= earlier.taken_at);
        }
        entries
    }

    /// The name of the file with a ref's log, unless there are reftables.
    pub fn log_item(&self, name: &str) -> String {
        if name == "HEAD" { self.own("logs/HEAD") } else { format!("logs/{name}") }
    }

    /// The value of the part `repository`.
    pub fn name(&self) -> String {
        if !self.is_attached {
            return String::new();
        }
        let contents: Vec<_> = self.items.iter().map(|(name, item)| (name, item.mode, &item.content)).collect();
        let encoded = postcard::to_stdvec(&(self.identity, &self.pointer, &self.damage, contents)).unwrap_or_default();
        format!("{:.16}", Hash::of(&encoded))
    }
}
