//! One entry of a reflog, and what its message says that git did.

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::refs::file::log::LineRef;

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct LogEntry {
    pub from: ObjectId,
    pub to: ObjectId,
    /// In seconds since 1970.
    pub time: i64,
    pub message: Vec<u8>,
}

/// What took HEAD to a commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deed {
    /// It made the commit, as a change of its own.
    Commit,
    /// A merge or a rebase made the commit out of others.
    Combination,
    /// The commit was there before.
    Jump,
}

impl LogEntry {
    /// Reads a line of a reflog's file.
    pub fn parse(line: &[u8]) -> Option<Self> {
        let line = LineRef::from_bytes(line).ok()?;
        let time = line.signature.seconds();
        Some(Self { from: line.previous_oid(), to: line.new_oid(), time, message: line.message.to_vec() })
    }

    pub fn deed(&self) -> Deed {
        let (action, remark) = self.message.split_once_str(": ").unwrap_or((&self.message, b""));
        let is_jump = [&b"(start)"[..], b"(finish)", b"(abort)", b"(reset)"].iter().any(|end| action.ends_with(end))
            || remark.trim().eq_ignore_ascii_case(b"fast-forward");
        match action.fields().next().unwrap_or_default() {
            _ if action == b"commit (merge)" => Deed::Combination,
            b"commit" => Deed::Commit,
            b"cherry-pick" | b"revert" | b"am" if !is_jump => Deed::Commit,
            b"merge" | b"pull" | b"rebase" if !is_jump => Deed::Combination,
            _ => Deed::Jump,
        }
    }

    /// Whether the commit was made of what was staged, rather than by git alone.
    pub fn takes_staged(&self) -> bool {
        let action = self.message.split_str(": ").next().unwrap_or_default();
        action.starts_with(b"commit") || action.ends_with(b"(continue)")
    }

    /// Whether a push wrote this entry of a remote-tracking ref.
    pub fn is_push(&self) -> bool {
        self.message.starts_with(b"update by push")
    }
}
