//! HEAD, the refs, the stash list and the operation in progress, as a snapshot has them.

use std::collections::{BTreeMap, BTreeSet};

use gix::bstr::ByteSlice;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::snapshot::{Content, Snapshot};
use crate::model::hash::Hash;
pub use crate::model::repository::BRANCHES;
use crate::model::repository::part;
use crate::worktree::git::{AUTOSTASHES, OPERATION_HEADS, ObjectId, STASH};
use crate::worktree::names;
use crate::worktree::reflog::LogEntry;
use crate::worktree::reftable::Target;

/// The file or folder that shows each operation to be under way. A rebase may have the later ones too.
pub const OPERATION_MARKS: [(&str, &str); 7] = [
    ("rebase-merge", "rebase"),
    ("rebase-apply", "rebase"),
    ("MERGE_HEAD", "merge"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
    ("sequencer", "cherry-pick"),
    ("BISECT_START", "bisection"),
];
/// Files of an operation that git may also leave behind.
const OPERATION_FILES: [&str; 5] = ["MERGE_MSG", "MERGE_MODE", "MERGE_AUTOSTASH", "REBASE_HEAD", "BISECT_HEAD"];
/// Each work tree has its own of these refs.
const OWN_REFS: [&str; 3] = ["refs/bisect/", "refs/rewritten/", "refs/worktree/"];

#[derive(Default)]
pub struct Parts {
    pub head: Option<Target>,
    /// All refs but the stash's.
    pub refs: BTreeMap<String, Target>,
    /// The stash's entries, oldest first.
    pub stash: Vec<LogEntry>,
    pub operation: Operation,
    /// The branches that other worktrees have checked out.
    pub elsewhere: BTreeSet<String>,
    /// The commits that other worktrees need, and the one that the stash's ref names.
    pub also_held: Vec<ObjectId>,
}

/// The files of a merge, a rebase or the like, by their names in the work tree's own folder.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Operation(pub BTreeMap<String, ByteBuf>);

pub fn is_of_operation(name: &str) -> bool {
    let top = names::top(name);
    OPERATION_MARKS.iter().any(|(mark, _)| *mark == top) || OPERATION_FILES.contains(&top) || top.starts_with("BISECT_")
}

/// Whether the parts cannot be told without the file. Such a file holds none of the project's content.
pub fn is_read_from(name: &str) -> bool {
    matches!(names::top(name), "HEAD" | "refs" | "packed-refs" | "reftable" | "BISECT_START")
        || name == "logs/refs/stash"
        || name.ends_with("/head-name")
        || OPERATION_HEADS.contains(&name)
        || AUTOSTASHES.contains(&name)
}

/// Whether the ref only mirrors what is on a remote.
pub fn is_remote(name: &str) -> bool {
    name.starts_with("refs/remotes/") || name.starts_with("refs/prefetch/")
}

/// Whether a change to the ref is the repository's. With jj's refs, its operation log would lose its commits.
pub fn has_steps(name: &str) -> bool {
    !is_remote(name) && !name.starts_with("refs/jj/")
}

/// Whether all worktrees have the part in common.
pub fn is_shared(name: &str) -> bool {
    name == part::STASH || (name.starts_with("refs/") && !OWN_REFS.iter().any(|own| name.starts_with(own)))
}

/// A ref's value in a step.
pub fn value(target: Option<&Target>) -> String {
    match target {
        Some(Target::Object(id)) => id.to_string(),
        Some(Target::Symbolic(name)) => format!("ref: {name}"),
        None => String::new(),
    }
}

/// Reads a ref's file, or its value in a step.
pub fn target(text: &[u8]) -> Option<Target> {
    match text.strip_prefix(b"ref:") {
        Some(name) => Some(Target::Symbolic(names::text(name.trim()))),
        None => ObjectId::parse(text).map(|id| Target::Object(id.0)),
    }
}

/// The objects that a ref's or the stash list's value names.
pub fn ids(value: &str) -> Vec<ObjectId> {
    value.split(' ').filter_map(ObjectId::parse).collect()
}

impl Operation {
    pub fn name(&self) -> String {
        let is_there = |mark: &str| self.0.keys().any(|name| names::top(name) == mark);
        let Some((_, kind)) = OPERATION_MARKS.iter().find(|(mark, _)| is_there(mark)) else { return String::new() };
        format!("{kind} {:.16}", Hash::of(&postcard::to_stdvec(self).unwrap_or_default()))
    }

    pub fn commits(&self) -> Vec<ObjectId> {
        self.named_by(&OPERATION_HEADS)
    }

    pub fn autostashes(&self) -> Vec<ObjectId> {
        self.named_by(&AUTOSTASHES)
    }

    fn named_by(&self, files: &[&str]) -> Vec<ObjectId> {
        let contents = files.iter().filter_map(|name| self.0.get(*name));
        contents.flat_map(|content| content.lines()).filter_map(ObjectId::parse).collect()
    }

    /// The branch that a rebase will move at its end.
    fn rebased_branch(&self) -> Option<String> {
        let name = self.0.get("rebase-merge/head-name").or(self.0.get("rebase-apply/head-name"))?;
        Some(names::text(name.trim()))
    }
}

impl Parts {
    pub fn of(snapshot: &Snapshot) -> Self {
        let own = snapshot.own("");
        let mut refs = refs_in(snapshot, "");
        if !own.is_empty() {
            refs.retain(|name, _| is_shared(name));
            refs.extend(refs_in(snapshot, &own));
        }
        let mut parts = Self { head: refs.get("HEAD").cloned(), ..Self::default() };
        parts.operation = operation_in(snapshot, &own, &refs);
        refs.retain(|name, _| name.starts_with("refs/"));
        if let Some(Target::Object(latest)) = refs.remove(STASH) {
            parts.stash = snapshot.log_while(STASH, |_| true);
            parts.stash.retain(|entry| !entry.to.is_null());
            // The ref outlasts a list that has expired.
            parts.also_held.push(ObjectId(latest));
        }
        parts.refs = refs;
        parts.add_other_worktrees(snapshot, &own);
        parts
    }

    fn add_other_worktrees(&mut self, snapshot: &Snapshot, own: &str) {
        let linked = snapshot.under("worktrees/").filter_map(|(name, _)| name.strip_suffix("commondir"));
        // A bare repository has a HEAD, but nothing checked out.
        let first = (!own.is_empty() && !snapshot.is_set("config", "bare")).then_some("");
        for prefix in linked.chain(first).filter(|prefix| *prefix != own) {
            let refs = special_refs_in(snapshot, prefix);
            match refs.get("HEAD") {
                Some(Target::Symbolic(branch)) => drop(self.elsewhere.insert(branch.clone())),
                Some(Target::Object(id)) => self.also_held.push(ObjectId(*id)),
                None => {}
            }
            let operation = operation_in(snapshot, prefix, &refs);
            self.elsewhere.extend(operation.rebased_branch());
            self.also_held.extend(operation.commits().into_iter().chain(operation.autostashes()));
        }
        if let Some(Target::Symbolic(branch)) = &self.head {
            self.elsewhere.remove(branch);
        }
    }

    /// The full name of the branch that is checked out.
    pub fn branch(&self) -> Option<&str> {
        match self.head.as_ref()? {
            Target::Symbolic(name) => Some(name),
            Target::Object(_) => None,
        }
    }

    pub fn head_commit(&self) -> Option<ObjectId> {
        self.resolve(self.head.as_ref()?)
    }

    pub fn resolve<'a>(&'a self, mut target: &'a Target) -> Option<ObjectId> {
        // Git follows as many.
        for _ in 0..5 {
            match target {
                Target::Object(id) => return Some(ObjectId(*id)),
                Target::Symbolic(name) => target = self.refs.get(name)?,
            }
        }
        None
    }

    pub fn stashed(&self) -> Vec<ObjectId> {
        self.stash.iter().map(|entry| ObjectId(entry.to)).collect()
    }

    /// What the refs whose names pass the test name.
    pub fn tips(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<ObjectId> {
        self.refs.iter().filter(|(name, _)| is_wanted(name)).filter_map(|(_, target)| self.resolve(target)).collect()
    }

    /// The commits from which git can reach all that it holds. Those that are closest to the user come first.
    pub fn holders(&self) -> Vec<ObjectId> {
        let mut holders = Vec::from_iter(self.head_commit());
        holders.extend(self.operation.autostashes().into_iter().chain(self.stashed().into_iter().rev()));
        holders.extend(self.operation.commits().into_iter().chain(self.also_held.iter().copied()));
        holders.extend(self.tips(|_| true));
        holders
    }

    /// The value of any part but the index and the repository itself.
    pub fn value(&self, name: &str) -> String {
        match name {
            part::HEAD => value(self.head.as_ref()),
            part::STASH => self.stash.iter().map(|entry| entry.to.to_string()).collect::<Vec<_>>().join(" "),
            part::OPERATION => self.operation.name(),
            _ => value(self.refs.get(name)),
        }
    }
}

/// HEAD and, where there are reftables, all else that they have for the folder with this prefix.
fn special_refs_in(snapshot: &Snapshot, prefix: &str) -> BTreeMap<String, Target> {
    if snapshot.has_reftable() {
        return snapshot.tables(prefix).refs().into_iter().map(|(name, to)| (names::text(&name), to)).collect();
    }
    let head = snapshot.content(&format!("{prefix}HEAD")).and_then(|text| target(&text));
    head.map(|head| ("HEAD".to_owned(), head)).into_iter().collect()
}

fn refs_in(snapshot: &Snapshot, prefix: &str) -> BTreeMap<String, Target> {
    let special = special_refs_in(snapshot, prefix);
    if snapshot.has_reftable() {
        return special;
    }
    let packed = snapshot.content(&format!("{prefix}packed-refs")).unwrap_or_default();
    let packed = packed.lines().filter_map(|line| {
        let (id, name) = line.split_once_str(" ")?;
        Some((names::text(name), target(id)?))
    });
    let loose = snapshot.under(&format!("{prefix}refs/"));
    let loose =
        loose.filter_map(|(name, _)| Some((name[prefix.len()..].to_owned(), target(&snapshot.content(name)?)?)));
    // Of two with one name, the later counts.
    special.into_iter().chain(packed).chain(loose).collect()
}

/// `refs` may have some of its files' names, if there are reftables.
fn operation_in(snapshot: &Snapshot, prefix: &str, refs: &BTreeMap<String, Target>) -> Operation {
    let mut files = BTreeMap::new();
    let tops = OPERATION_MARKS.iter().map(|(mark, _)| *mark).chain(OPERATION_FILES).chain(["BISECT_"]);
    for top in tops {
        for (name, item) in snapshot.under(&format!("{prefix}{top}")) {
            if is_of_operation(&name[prefix.len()..]) && item.content != Content::Unkept {
                let content = snapshot.content(name).map(|content| ByteBuf::from(content.into_owned()));
                files.extend(content.map(|content| (name[prefix.len()..].to_owned(), content)));
            }
        }
        if let Some(Target::Object(id)) = refs.get(top) {
            files.insert(top.to_owned(), ByteBuf::from(format!("{id}\n")));
        }
    }
    let operation = Operation(files);
    if operation.name().is_empty() { Operation::default() } else { operation }
}
