//! What the rules decide by.

use foldhash::HashMap;
use jiff::Timestamp;

use super::claims::{Evidence, Statement};
use super::space::Low;
use crate::model::call::{Caller, Pending, Stage};
use crate::model::change::Request;
use crate::model::coverage::{Gap, Unkept};
use crate::model::decision::{Message, Written};
use crate::model::file::{FileChange, FileState, NoCopy, OnDisk};
use crate::model::hash::Hash;
use crate::model::hints::Backticks;
use crate::model::latest::{Latest, Position};
use crate::model::path::FilePath;
use crate::model::record::Record;
use crate::model::repository::GitChange;
use crate::model::turn::Progress;

/// What was observed for one event, or for one of hookguard's own commands.
#[derive(Default)]
pub struct Facts<'a> {
    /// Taken after the disk was looked at.
    pub now: Timestamp,
    /// Whose event it is. The id is empty at a stop, and the session too for a command.
    pub caller: Caller,
    pub progress: Progress,
    /// The user has had the files until this event.
    pub is_after_pause: bool,
    /// The event's own call.
    pub call: Option<Pending>,
    /// The other calls that are awaited, of any session.
    pub others: Vec<Awaited>,
    pub targets: Vec<Target<'a>>,
    /// All that has changed apart from the targets, and the files that were only written again.
    pub changes: Vec<FileChange>,
    pub git_changes: Vec<GitChange>,
    /// The latest versions of the changed files and the targets, from before this look.
    pub latest: HashMap<FilePath, Latest>,
    /// The folders that the sweeps did not enter.
    pub left_out: Vec<FilePath>,
    /// The session and turn that this event shows to have ended without an answer.
    pub interrupted: Option<Caller>,
    /// Those of the session's writes that were rechecked.
    pub writes: Vec<Written>,
    pub unkept: Vec<Unkept>,
    pub gaps: Vec<Gap>,
    pub backticks: Vec<Backticks>,
    pub space: Space,
    /// What is wrong with the config files.
    pub config_problems: Vec<String>,
    /// What others have left to be said.
    pub notes: Vec<Message>,
    /// What is to be remembered for the rest of the session.
    pub marks: Vec<String>,
    /// The file that a Read showed, and its text.
    pub read: Option<(FilePath, String)>,
    pub claims: Vec<(Statement, Evidence)>,
    /// The present text of the files that had conflict markers when the agent changed them.
    pub conflicted: Vec<(FilePath, String)>,
}

impl Facts<'_> {
    /// Whether a sweep found more changes than it could log. The next look goes on with them.
    pub fn is_unfinished(&self) -> bool {
        self.gaps.iter().any(|gap| matches!(gap, Gap::Unfinished(_)))
    }
}

/// A call whose closing event has not been served.
pub struct Awaited {
    pub call: Pending,
    /// The stage that it is in after this look.
    pub next: Stage,
}

impl Awaited {
    /// Whether it is in the foreground, and may be changing files right now.
    pub fn is_running(&self) -> bool {
        matches!(self.next, Stage::Open | Stage::Closing)
    }
}

/// A file for which a call says what it is to become.
pub struct Target<'a> {
    pub path: FilePath,
    pub request: Request<'a>,
    pub disk: OnDisk,
    /// The content that the change is applied to, if that is not the disk's: the earlier one, or a moved file's.
    /// Empty for a file that did not exist.
    pub base: Option<Vec<u8>>,
    /// After the call: the file as it was, and why that cannot be put back.
    pub before: Option<FileState>,
    pub no_copy: Option<NoCopy>,
    /// After the call: the file as it is, even if it cannot be checked.
    pub after: Option<FileState>,
    /// It is a scratch file, or lies in a temp directory, so that nothing is lost with it.
    pub is_disposable: bool,
}

impl Target<'_> {
    /// Whether the call moves this file to the other target's path.
    pub fn is_moved_to(&self, other: &Target<'_>) -> bool {
        other.request.source.as_ref() == Some(&self.request.path)
    }

    /// What the call, which has ended, did to the file.
    pub fn change(&self, call: &Pending, now: Timestamp) -> FileChange {
        let change = FileChange::new(self.path.clone(), self.before, self.after, now);
        FileChange { no_copy: self.no_copy, since: call.at, ..change }
    }
}

#[derive(Default)]
pub struct Space {
    /// Bytes free in the client's temp directory.
    pub temp_free: Option<u64>,
    pub lows: Vec<Low>,
    /// The marks of places that were low and no longer are.
    pub recovered: Vec<String>,
    /// The temp directory, if the client called it full and it takes a write.
    pub not_full: Option<FilePath>,
}

/// Whether something was marked earlier in the session.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recall {
    Known,
    New,
    /// It is not known, and a mark could not be stored either.
    Impossible,
}

/// Where a work tree's repository stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Repository {
    #[default]
    None,
    Unreadable,
    AtRest,
    /// A merge, a rebase or the like is under way.
    InOperation,
}

/// Facts that cost too much to gather unless a rule needs them. Asking changes nothing.
pub trait Lookup {
    /// The bytes of a copy that is small enough to judge.
    fn content(&self, hash: Hash) -> Option<Vec<u8>>;
    /// The first few kilobytes of a copy of any size.
    fn opening(&self, hash: Hash) -> Vec<u8>;
    /// At most so many links of a file's chain, from its `end` back.
    fn chain(&self, path: &FilePath, end: Position, most: usize) -> Vec<Record<'static>>;
    /// Whether a commit of a ref, a stash entry or an operation in progress has this content at the path.
    fn is_held_by_git(&self, path: &FilePath, hash: Hash) -> bool;
    /// The contents that those have at the path.
    fn held_by_git(&self, path: &FilePath) -> Vec<Vec<u8>>;
    /// What the commit that was checked out before these changes has at the path.
    fn committed(&self, path: &FilePath, changes: &[GitChange]) -> Option<Vec<u8>>;
    /// The topmost folder above the path that git ignores as a whole.
    fn ignored_folder(&self, path: &FilePath) -> Option<FilePath>;
    /// Whether the path lies in a temp directory, and in no tree.
    fn is_temporary(&self, path: &FilePath) -> bool;
    fn repository(&self, path: &FilePath) -> Repository;
    fn branch(&self, path: &FilePath) -> Option<String>;
    /// The repository's main work tree, if the project is another of its worktrees.
    fn main_tree(&self) -> Option<FilePath>;
    /// If `cwd` is in a linked worktree and the path in another checkout of that repository: the roots of the two.
    /// A folder that git ignores belongs to no branch, so all worktrees may share it.
    fn other_checkout(&self, cwd: &FilePath, path: &FilePath) -> Option<(FilePath, FilePath)>;
    /// Whether the client's settings have a hook that could be a formatter or a fixer.
    fn has_fixer(&self) -> bool;
    fn recall(&self, mark: &str) -> Recall;
    /// Whether a new mark could be stored.
    fn can_mark(&self) -> bool;
    /// The marks of the lines of the file that the agent has seen through a tool.
    fn seen(&self, path: &FilePath) -> Vec<u32>;
    /// Visits each text that the agent's transcript shows to be in its context.
    fn visit_context(&self, visit: &mut dyn FnMut(&str));
    /// Where the session stands, if it is in a turn.
    fn turn_under_way(&self, session: &str) -> Option<Progress>;
    /// Whether the agent whose file tool made the link has had no event between that and this look.
    fn is_latest_event(&self, edit: &Record<'_>) -> bool;
}
