//! One line of the log. `docs/log-format.md` describes it for users.

use std::borrow::Cow;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::{Display, IntoStaticStr, VariantArray};

use super::hash::Hash;

pub const FORMAT: u32 = 1;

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
    Failed,
    Blocked,
    Abandoned,
    Unverified,
}

impl Verdict {
    pub fn is_fault(self) -> bool {
        matches!(self, Self::Lost | Self::Corrupt | Self::Unchanged | Self::Reverted)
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
    /// `hookguard restore` replaced `before` with `after`.
    Restore,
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
    #[serde(borrow, default)]
    pub project: Cow<'a, str>,
    #[serde(borrow)]
    pub tool: Cow<'a, str>,
    #[serde(borrow)]
    pub path: Cow<'a, str>,
    /// Where `path` led before the change, if that was through a symlink.
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub real: Cow<'a, str>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// What this event replaced. For `reverted`, that is the work that was undone.
    #[serde(default)]
    pub before: Option<Hash>,
    #[serde(default)]
    pub after: Option<Hash>,
    /// The permission bits that went with `before`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mode: Option<u32>,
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
    /// Whether there is something to put back.
    pub fn replaced_something(&self) -> bool {
        let ran = |verdict| !matches!(verdict, Verdict::Blocked | Verdict::Abandoned | Verdict::Failed);
        self.before != self.after && (self.kind == Kind::Restore || self.verdict.is_some_and(ran))
    }
}
