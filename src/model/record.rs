//! One line of the log. `docs/log-format.md` describes it for users.

use std::borrow::Cow;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use strum::{Display, IntoStaticStr, VariantArray};

use super::actor::Actor;
pub use super::client::Client;
use super::file::{FileType, Version};
use super::hash::Hash;
use super::latest::Position;
use super::path::FilePath;
use super::repository::{Brought, Step};

pub const FORMAT: u32 = 1;
/// In the log, a slow hook's records may stand behind those that are later by so much.
pub const SLOWEST_HOOK: SignedDuration = SignedDuration::from_secs(15);
/// For old records, which lack some modes.
const USUAL_MODE: u32 = 0o644;

/// What a record has as its `tool` where no tool call made the change.
pub mod tool {
    /// A person or another program.
    pub const OUTSIDE: &str = "outside";
    /// The same, and it undid the agent's work.
    pub const REVERT: &str = "revert";
    /// On the note that a turn ended without an answer.
    pub const INTERRUPT: &str = "interrupt";
    pub const UNDO: &str = "undo";
    pub const REDO: &str = "redo";
    pub const RESTORE: &str = "restore";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[derive(Display, IntoStaticStr, VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Verdict {
    Verified,
    Altered,
    Observed,
    Lost,
    Corrupt,
    Unchanged,
    Reverted,
    Discarded,
    /// The agent took it back itself, on purpose.
    Withdrawn,
    Failed,
    Blocked,
    Abandoned,
    Unverified,
}

impl Verdict {
    pub fn is_fault(self) -> bool {
        matches!(self, Self::Lost | Self::Corrupt | Self::Unchanged | Self::Reverted | Self::Discarded)
    }

    pub fn is_on_disk(self) -> bool {
        matches!(self, Self::Verified | Self::Altered | Self::Observed)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    /// A change to a file: requested while `verdict` is absent, judged once it is there.
    /// A shell command has only the judged records. `path` is empty if its files are unknown.
    #[default]
    Change,
    /// A space warning. `path` is the directory, and `reason` says what ran out.
    Space,
    /// A closing message named `path` as created or changed, and it was not.
    Claim,
    /// One of hookguard's own commands replaced `before` with `after`.
    Restore,
    /// A call stashed work, or threw away the agent's own. That is neither a fault nor a survivor, so it has no verdict.
    Discard,
    /// A call made or removed a folder, or changed its mode.
    Folder,
    /// A file or folder changed, and no call did it.
    Outside,
    /// The repository of the work tree at `path` changed.
    Git,
    /// The call was not seen to end, or waited for permission, so its earlier links are unsure unless it named their
    /// files. Or, with the tool `interrupt`, the turn ended without an answer.
    Unended,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record<'a> {
    pub v: u32,
    pub at: Timestamp,
    #[serde(default)]
    pub kind: Kind,
    /// The `tool_use_id`, which joins all of a call's records.
    #[serde(borrow)]
    pub id: Cow<'a, str>,
    #[serde(borrow)]
    pub session: Cow<'a, str>,
    /// The subagent; empty for the main agent.
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub agent: Cow<'a, str>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub client: Client,
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub turn: Cow<'a, str>,
    /// When the turn's first call came. No record of the turn is older.
    #[serde(default, skip_serializing_if = "is_default")]
    pub turn_at: Option<Timestamp>,
    #[serde(borrow, default)]
    pub project: Cow<'a, str>,
    /// The repository's main work tree, if the project is another of its worktrees.
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub main_tree: Cow<'a, str>,
    /// The branch of the file's work tree.
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub branch: Cow<'a, str>,
    #[serde(borrow)]
    pub tool: Cow<'a, str>,
    #[serde(borrow)]
    pub path: Cow<'a, str>,
    /// Only in old records: where `path` led, if that was through a symlink.
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub real: Cow<'a, str>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// What this event replaced. With `by`, that is the work that was undone.
    #[serde(default)]
    pub before: Option<Hash>,
    #[serde(default)]
    pub after: Option<Hash>,
    /// The permission bits that went with `before`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mode: Option<u32>,
    /// Those that go with `after`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub after_mode: Option<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub before_type: FileType,
    #[serde(default, skip_serializing_if = "is_default")]
    pub after_type: FileType,
    /// What kind of call made the change. `Record::actor` has the whole answer.
    #[serde(default, rename = "actor", skip_serializing_if = "is_default")]
    pub made_by: Option<Actor>,
    /// The call did not name the file.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unnamed: bool,
    /// Another call, or a person, may just as well have made the change.
    #[serde(default, alias = "shared", skip_serializing_if = "is_default")]
    pub unsure: bool,
    /// With `unsure`: all the calls that may have made it are this session's, and ran in the foreground.
    #[serde(default, skip_serializing_if = "is_default")]
    pub overlapped: bool,
    /// Git ignores the file.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ignored: bool,
    /// The file is a log, a cache or the like, or lies in a temp directory or a rebuildable folder.
    #[serde(default, skip_serializing_if = "is_default")]
    pub junk: bool,
    /// What git had to do with `after`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub brought: Option<Brought>,
    /// The file or the repository went with a work tree that was made during the same turn.
    #[serde(default, skip_serializing_if = "is_default")]
    pub transient: bool,
    /// On a removal: where the file was moved.
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub moved_to: Cow<'a, str>,
    /// Where the file was moved from, and the content that it had there.
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub moved_from: Cow<'a, str>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub origin: Option<Hash>,
    /// When the change was made, where that may be long before it was found.
    #[serde(default, skip_serializing_if = "is_default")]
    pub changed_at: Option<Timestamp>,
    /// The link that left the content from which this one started.
    #[serde(default, skip_serializing_if = "is_default")]
    pub prev: Option<Position>,
    /// On a later verdict for an earlier call: the id of what took its work away or brought it back.
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub by: Cow<'a, str>,
    /// For `restore`: the calls, or the earlier restores, whose change to the file it takes back.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub undoes: Vec<String>,
    /// For `git`: the two commits.
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub from: Cow<'a, str>,
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub to: Cow<'a, str>,
    /// For `git`: what became of refs, HEAD, the stash list and staging.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step>,
    /// For `git`: the files, below `path`, that went from one commit's version to the other's. `mode` has their bits.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    /// The commits whose work was lost.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub commits: Vec<String>,
    /// A short fixed phrase, fit to group by: the rule behind a block, or the kind of damage.
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub reason: Cow<'a, str>,
    /// Why no copy of `before` was kept.
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub no_copy: Cow<'a, str>,
    /// The rules that spoke.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<String>,
    /// On a request: the rules whose block the agent lifted by repeating the call.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub overridden: Vec<String>,
    /// Bytes free in the client's temp directory when the call was requested.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub temp_free: Option<u64>,
    /// On a call's first verdict: milliseconds since its request.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ms: Option<u64>,
}

impl Record<'_> {
    /// The file that changed.
    pub fn file(&self) -> FilePath {
        FilePath::from_text(if self.real.is_empty() { &self.path } else { &self.real })
    }

    /// What the event replaced; `None` if there was nothing.
    pub fn before_version(&self) -> Option<Version> {
        let was_there = self.before.is_some() || self.mode.is_some() || !self.no_copy.is_empty();
        was_there.then(|| Version { kind: self.before_type, hash: self.before, mode: self.mode.unwrap_or(USUAL_MODE) })
    }

    /// What it left.
    pub fn after_version(&self) -> Option<Version> {
        let mode = self.after_mode.or(self.mode).unwrap_or(USUAL_MODE);
        let is_there = self.after.is_some() || self.after_mode.is_some();
        is_there.then_some(Version { kind: self.after_type, hash: self.after, mode })
    }

    pub fn with_versions(self, before: Option<Version>, after: Option<Version>) -> Self {
        Self {
            before: before.and_then(|version| version.hash),
            after: after.and_then(|version| version.hash),
            mode: before.map(|version| version.mode),
            after_mode: after.map(|version| version.mode),
            before_type: before.map(|version| version.kind).unwrap_or_default(),
            after_type: after.map(|version| version.kind).unwrap_or_default(),
            ..self
        }
    }

    /// Whether there is something to put back.
    pub fn replaced_something(&self) -> bool {
        let has_run = match self.kind {
            Kind::Change => {
                !matches!(self.verdict, None | Some(Verdict::Blocked | Verdict::Abandoned | Verdict::Failed))
            }
            Kind::Restore | Kind::Discard | Kind::Folder | Kind::Outside => true,
            Kind::Space | Kind::Claim | Kind::Git | Kind::Unended => false,
        };
        has_run && (self.before_version() != self.after_version() || !self.no_copy.is_empty())
    }

    pub fn into_owned(self) -> Record<'static> {
        let own = |text: Cow<'_, str>| Cow::Owned(text.into_owned());
        Record {
            id: own(self.id),
            session: own(self.session),
            agent: own(self.agent),
            turn: own(self.turn),
            project: own(self.project),
            main_tree: own(self.main_tree),
            branch: own(self.branch),
            tool: own(self.tool),
            path: own(self.path),
            real: own(self.real),
            moved_to: own(self.moved_to),
            moved_from: own(self.moved_from),
            by: own(self.by),
            from: own(self.from),
            to: own(self.to),
            reason: own(self.reason),
            no_copy: own(self.no_copy),
            v: self.v,
            at: self.at,
            kind: self.kind,
            client: self.client,
            turn_at: self.turn_at,
            verdict: self.verdict,
            before: self.before,
            after: self.after,
            mode: self.mode,
            after_mode: self.after_mode,
            before_type: self.before_type,
            after_type: self.after_type,
            unnamed: self.unnamed,
            made_by: self.made_by,
            unsure: self.unsure,
            overlapped: self.overlapped,
            ignored: self.ignored,
            junk: self.junk,
            brought: self.brought,
            origin: self.origin,
            changed_at: self.changed_at,
            prev: self.prev,
            steps: self.steps,
            files: self.files,
            commits: self.commits,
            transient: self.transient,
            undoes: self.undoes,
            rules: self.rules,
            overridden: self.overridden,
            temp_free: self.temp_free,
            ms: self.ms,
        }
    }
}
