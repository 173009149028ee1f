//! What was found at a path, and how that changed.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::{Display, IntoStaticStr};

use super::hash::Hash;
use super::path::FilePath;
use super::repository::Brought;

/// The largest file whose text is checked.
pub const MAX_FILE: u64 = 64 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FileType {
    #[default]
    File,
    /// A symlink, whose content is its target.
    Link,
    Folder,
}

/// All that a restore puts back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Version {
    pub kind: FileType,
    /// `None` for a folder, and for content that was not read.
    pub hash: Option<Hash>,
    /// The permission bits.
    pub mode: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileState {
    pub version: Version,
    pub size: u64,
    pub links: u64,
    pub stamp: Stamp,
}

/// A digest of a file's size, inode and times. Its lowest bit marks one that was taken too soon after a write, when
/// another write could still get the same times.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp(pub u64);

impl Stamp {
    pub fn new(digest: u64) -> Self {
        Self(digest & !1)
    }

    pub fn distrusted(self) -> Self {
        Self(self.0 | 1)
    }

    /// Whether a file that has the stamp `now` is surely as it was.
    pub fn proves(self, now: Self) -> bool {
        self == Self::new(now.0)
    }

    /// Whether the file was surely written, moved or touched between the two.
    pub fn differs_from(self, other: Self) -> bool {
        Self::new(self.0) != Self::new(other.0)
    }
}

/// Whether a mode gives group and others no access.
pub fn is_private(mode: u32) -> bool {
    mode & 0o077 == 0
}

impl Version {
    pub fn is_private(self) -> bool {
        is_private(self.mode)
    }

    pub fn is_folder(self) -> bool {
        self.kind == FileType::Folder
    }

    /// Whether both are known to have the same bytes.
    pub fn has_content_of(self, other: Self) -> bool {
        self.kind == other.kind && self.hash.is_some() && self.hash == other.hash
    }

    /// Whether it has content, and that was not read.
    pub fn is_unread(self) -> bool {
        !self.is_folder() && self.hash.is_none()
    }
}

impl FileState {
    /// A version of which only the log knows.
    pub fn of(version: Version) -> Self {
        Self { version, size: 0, links: 1, stamp: Stamp::default() }
    }

    pub fn hash(self) -> Option<Hash> {
        self.version.hash
    }

    pub fn is_folder(self) -> bool {
        self.version.is_folder()
    }

    pub fn is_empty(self) -> bool {
        self.version.kind == FileType::File && self.size == 0
    }

    /// Where either content was not read, only the stamps can tell.
    pub fn is_same_as(self, other: Self) -> bool {
        let (this, that) = (self.version, other.version);
        let has_same_content = match (this.hash, that.hash) {
            (Some(this), Some(that)) => this == that,
            _ => this.is_folder() || !self.stamp.differs_from(other.stamp),
        };
        this.kind == that.kind && this.mode == that.mode && has_same_content
    }
}

/// `None` stands for no file.
pub fn is_same(one: Option<FileState>, other: Option<FileState>) -> bool {
    match (one, other) {
        (Some(one), Some(other)) => one.is_same_as(other),
        (one, other) => one.is_none() && other.is_none(),
    }
}

/// Why some content is not among the copies. The phrases go into the log.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, IntoStaticStr)]
pub enum NoCopy {
    #[strum(serialize = "copies are turned off")]
    Off,
    #[strum(serialize = "it is too large")]
    TooLarge,
    #[strum(serialize = "there is no room among the copies")]
    NoRoom,
    #[strum(serialize = "the state directory's volume is low on space")]
    LowSpace,
    #[strum(serialize = "the state directory cannot be written")]
    Unwritable,
    #[strum(serialize = "it is a private file outside the project")]
    Private,
    #[strum(serialize = "it cannot be read")]
    Unreadable,
    #[strum(serialize = "there was no time to copy it")]
    OutOfTime,
    #[strum(serialize = "git no longer has it")]
    GoneFromGit,
    #[strum(serialize = "it was shredded")]
    Shredded,
    #[strum(serialize = "the copy is no longer kept")]
    Gone,
    #[strum(serialize = "the copy is damaged")]
    Damaged,
    #[strum(serialize = "the earlier content is unknown")]
    Unknown,
    #[strum(serialize = "the copies are not on this machine")]
    Elsewhere,
    #[strum(serialize = "it is online only, and reading it would download it")]
    OnlineOnly,
}

/// One path's step from one state to the next, whoever made it. `None` stands for no file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileChange {
    pub path: FilePath,
    pub before: Option<FileState>,
    pub after: Option<FileState>,
    /// Why `before` cannot be put back.
    pub no_copy: Option<NoCopy>,
    /// The file was still as `before` at this time.
    pub since: Timestamp,
    /// When it last changed, by its own clock; for a removal, by its folder's.
    pub at: Timestamp,
    pub git: GitView,
}

/// What a sweep knows of a changed file's standing in git.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GitView {
    pub is_ignored: bool,
    /// `before` was the checked-out commit's version.
    pub was_committed: bool,
    /// `after` is the checked-out commit's version.
    pub is_committed: bool,
    /// A commit that was made since the last look, or a new stash entry, changes this path.
    pub is_saved: bool,
    pub brought: Option<Brought>,
}

impl FileChange {
    /// A change that is being made just now, of which git knows nothing.
    pub fn new(path: FilePath, before: Option<FileState>, after: Option<FileState>, now: Timestamp) -> Self {
        Self { path, before, after, no_copy: None, since: now, at: now, git: GitView::default() }
    }

    pub fn before_hash(&self) -> Option<Hash> {
        self.before?.hash()
    }

    pub fn after_hash(&self) -> Option<Hash> {
        self.after?.hash()
    }

    /// Whether the file was written again with the bytes that it had.
    pub fn is_idle(&self) -> bool {
        is_same(self.before, self.after)
    }

    /// Whether at most its mode changed.
    pub fn has_same_content(&self) -> bool {
        let with_mode_of = |state: FileState, other: FileState| FileState {
            version: Version { mode: other.version.mode, ..state.version },
            ..state
        };
        self.before.zip(self.after).is_some_and(|(before, after)| before.is_same_as(with_mode_of(after, before)))
    }

    pub fn is_emptied(&self) -> bool {
        self.after.is_some_and(FileState::is_empty) && !self.is_creation() && !self.has_same_content()
    }

    /// Whether an ignored file had to make way for the version that a commit has.
    pub fn is_ignored_file_overwritten(&self) -> bool {
        self.git.is_ignored && self.git.is_committed && !self.is_creation() && !self.is_removal()
    }

    pub fn is_of_folder(&self) -> bool {
        self.is_creation() && self.is_removal()
    }

    /// Whether there was no file or symlink before.
    pub fn is_creation(&self) -> bool {
        self.before.is_none_or(FileState::is_folder)
    }

    /// Whether there is none afterwards.
    pub fn is_removal(&self) -> bool {
        self.after.is_none_or(FileState::is_folder)
    }
}

/// A file tool's target, read whole.
#[derive(Clone, Debug, PartialEq)]
pub enum OnDisk {
    Missing,
    File(Content),
    Unreadable(Unreadable),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Content {
    pub bytes: Vec<u8>,
    pub state: FileState,
}

/// Why something that is there cannot be checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, IntoStaticStr)]
pub enum Unreadable {
    #[strum(serialize = "not a regular file")]
    NotRegular,
    #[strum(serialize = "larger than 64 MB")]
    TooLarge,
    #[strum(serialize = "no permission to read it")]
    Denied,
    #[strum(serialize = "cannot be read")]
    Failed,
}

impl OnDisk {
    pub fn content(&self) -> Option<&Content> {
        match self {
            Self::File(content) => Some(content),
            _ => None,
        }
    }

    pub fn bytes(&self) -> Option<&[u8]> {
        self.content().map(|content| content.bytes.as_slice())
    }

    pub fn state(&self) -> Option<FileState> {
        self.content().map(|content| content.state)
    }

    pub fn hash(&self) -> Option<Hash> {
        self.state()?.hash()
    }
}

/// A size for people, in the units of 1,024 that `df -h` uses.
pub fn size(bytes: u64) -> String {
    match bytes {
        0..1024 => format!("{bytes} B"),
        1024..0x10_0000 => format!("{} KB", bytes >> 10),
        0x10_0000..0x4000_0000 => format!("{} MB", bytes >> 20),
        _ => format!("{:.1} GB", bytes as f64 / f64::from(1 << 30)),
    }
}
