//! Differences between versions of files: as a patch for git, for reading, and in sum.

pub mod exact;
pub mod hunks;
pub mod net;
pub mod readable;
pub mod stat;

use super::terminal::relative;
use crate::model::file::{FileType, NoCopy, Version};
use crate::model::hash::Hash;
use crate::model::path::{FilePath, printable};
use crate::model::record::Record;

/// One file's step from one version to another. `None` stands for no file.
#[derive(Clone, Debug, Default)]
pub struct FileDiff {
    pub path: FilePath,
    /// Where it was before, if it was only moved.
    pub moved_from: Option<FilePath>,
    pub before: Option<Version>,
    pub after: Option<Version>,
    /// The log's word for why `before` was not kept.
    pub no_copy: String,
    /// The bytes of the side that a merge made, which no copy has.
    pub merged: Option<Vec<u8>>,
}

/// The copies, the disk, and what may be printed of them.
pub trait Source {
    fn content(&self, path: &FilePath, hash: Hash) -> Result<Vec<u8>, NoCopy>;
    /// Why the file's content is not to be printed.
    fn secret(&self, diff: &FileDiff) -> Option<Secret>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Secret {
    #[strum(serialize = "it is a secrets file")]
    WellKnown,
    #[strum(serialize = "its content is also that of a secret file, or came from one")]
    Traced,
    #[strum(serialize = "it is a private file")]
    Private,
    #[strum(serialize = "it is among the home folder's settings")]
    Setting,
    #[strum(serialize = "git ignores it")]
    Ignored,
    #[strum(serialize = "it is a repository's own file")]
    OfRepository,
    #[strum(serialize = "a permission rule denies reading it")]
    Denied,
    #[strum(serialize = "a settings file that may deny reading it is damaged (see `hookguard doctor`)")]
    MayBeDenied,
}

/// Why a file's difference is not given.
#[derive(Clone, Debug, PartialEq, Eq, strum::Display)]
pub enum Gap {
    #[strum(to_string = "{0}, so only a terminal shows it")]
    Secret(Secret),
    #[strum(to_string = "no copy was kept ({0})")]
    NotKept(String),
    #[strum(to_string = "{0}")]
    Unavailable(NoCopy),
    #[strum(to_string = "git takes no patch for a file outside the work tree or in `.git`")]
    OutOfReach,
    #[strum(to_string = "only its mode changed, in a way that git has no patch for")]
    OnlyMode,
}

/// The content before and after. A file that is not there has none.
#[derive(Default)]
struct Sides {
    old: Vec<u8>,
    new: Vec<u8>,
}

fn is_binary(content: &[u8]) -> bool {
    content.contains(&0)
}

impl FileDiff {
    /// A folder counts as no file.
    pub fn new(path: FilePath, before: Option<Version>, after: Option<Version>) -> Self {
        let is_file = |version: &Version| version.kind != FileType::Folder;
        Self { path, before: before.filter(is_file), after: after.filter(is_file), ..Self::default() }
    }

    pub fn of_record(record: &Record<'_>) -> Self {
        let diff = Self::new(record.file(), record.before_version(), record.after_version());
        Self { no_copy: record.no_copy.to_string(), ..diff }
    }

    /// Whether there was none before or after, as with a folder.
    pub fn is_of_no_file(&self) -> bool {
        self.before.is_none() && self.after.is_none()
    }

    /// In a word, what happened to the file.
    pub fn deed(&self) -> &'static str {
        match (self.before, self.after) {
            _ if self.moved_from.is_some() => "moved",
            (None, Some(_)) => "created",
            (Some(_), None) => "removed",
            _ if self.has_same_content() => "chmod",
            _ => "changed",
        }
    }

    /// As it is shown, with where it came from.
    pub fn name(&self, root: &FilePath) -> String {
        match &self.moved_from {
            Some(origin) => format!("{} -> {}", relative(origin, root), relative(&self.path, root)),
            None => relative(&self.path, root),
        }
    }

    fn has_same_content(&self) -> bool {
        let (Some(before), Some(after)) = (self.before, self.after) else { return false };
        before.kind == after.kind && before.hash.is_some() && before.hash == after.hash
    }

    /// The only way to content that is to be printed.
    fn printable_sides(&self, source: &impl Source) -> Result<Sides, Gap> {
        match source.secret(self) {
            Some(secret) if !self.has_same_content() => Err(Gap::Secret(secret)),
            _ => self.sides(source),
        }
    }

    /// Where the content is the same, none is needed.
    fn sides(&self, source: &impl Source) -> Result<Sides, Gap> {
        if self.has_same_content() {
            return Ok(Sides::default());
        }
        let content = |version: Option<Version>| {
            let Some(version) = version else { return Ok(Vec::new()) };
            let hash = version.hash.ok_or(NoCopy::Unreadable)?;
            match &self.merged {
                Some(merged) if Hash::of(merged) == hash => Ok(merged.clone()),
                _ => source.content(&self.path, hash),
            }
        };
        let old = match content(self.before) {
            Err(_) if !self.no_copy.is_empty() => return Err(Gap::NotKept(printable(&self.no_copy).into_owned())),
            old => old.map_err(Gap::Unavailable)?,
        };
        Ok(Sides { old, new: content(self.after).map_err(Gap::Unavailable)? })
    }
}
