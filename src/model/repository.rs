//! How a repository changed between two looks.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::hash::Hash;
use super::path::{FilePath, printable};

/// The names of the parts of a repository's state that are no refs. A ref goes by its full name.
pub mod part {
    /// `ref: NAME` on a branch, and else the commit.
    pub const HEAD: &str = "HEAD";
    /// The entries' commits, oldest first, with spaces between them.
    pub const STASH: &str = "stash";
    /// A name for the staged entries.
    pub const INDEX: &str = "index";
    /// The kind of a merge, a rebase or the like that is under way, a space, and a name for its state.
    pub const OPERATION: &str = "operation";
    /// A name for the repository as it was kept. It has a step only when it comes, goes, or gives way to another.
    pub const REPOSITORY: &str = "repository";
}

pub const BRANCHES: &str = "refs/heads/";

/// One part of a repository's state going from one value to another. An empty value says that it was not there.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub part: String,
    pub before: String,
    pub after: String,
}

impl Step {
    /// A few words for people, on one line.
    pub fn describe(&self) -> String {
        let (name, before, after) = (self.part.as_str(), short(&self.before), short(&self.after));
        let words = match (name, before, after) {
            (part::INDEX, ..) => "staging changed".to_owned(),
            (part::STASH, ..) => self.describe_stash(),
            (part::REPOSITORY, "", _) => "created the repository".to_owned(),
            (part::REPOSITORY, _, "") => "removed the repository".to_owned(),
            (part::REPOSITORY, ..) => "replaced the repository".to_owned(),
            (part::OPERATION, "", kind) => format!("began a {kind}"),
            (part::OPERATION, kind, "") => format!("ended a {kind}"),
            (part::OPERATION, _, kind) => format!("went on with a {kind}"),
            (part::HEAD, "", _) => format!("HEAD is at {after}"),
            (part::HEAD, _, "") => format!("HEAD was at {before}"),
            (_, "", _) => format!("created {} ({after})", title(name)),
            (_, _, "") => format!("deleted {} ({before})", title(name)),
            _ => format!("{} {before} -> {after}", name.strip_prefix(BRANCHES).unwrap_or(name)),
        };
        printable(&words).into_owned()
    }

    fn describe_stash(&self) -> String {
        let only_in = |verb: &str, one: &str, other: &str| {
            let entries = one.split_whitespace().filter(|entry| !other.contains(entry));
            let entries: Vec<&str> = entries.map(short).collect();
            let noun = if entries.len() == 1 { "entry" } else { "entries" };
            (!entries.is_empty()).then(|| format!("{verb} the stash {noun} {}", entries.join(", ")))
        };
        let changes = [only_in("dropped", &self.before, &self.after), only_in("added", &self.after, &self.before)];
        let changes: Vec<String> = changes.into_iter().flatten().collect();
        if changes.is_empty() { "reordered the stash list".to_owned() } else { changes.join(" and ") }
    }
}

/// A part's name within a sentence.
pub fn title(name: &str) -> String {
    let kinds = [(BRANCHES, "the branch"), ("refs/tags/", "the tag"), ("refs/remotes/", "the remote branch")];
    let of_ref = kinds.iter().find_map(|(prefix, kind)| Some(format!("{kind} {}", name.strip_prefix(prefix)?)));
    match name {
        part::HEAD => name.to_owned(),
        part::STASH => "the stash list".to_owned(),
        part::INDEX => "the staging".to_owned(),
        part::OPERATION => "the operation under way".to_owned(),
        part::REPOSITORY => "the repository".to_owned(),
        _ => of_ref.unwrap_or_else(|| format!("the ref {name}")),
    }
}

/// What people call a value: a branch's name, a commit's first digits, or an operation's kind.
pub fn short(value: &str) -> &str {
    match value.split_once(' ') {
        Some(("ref:", name)) => name.strip_prefix(BRANCHES).unwrap_or(name),
        Some((kind, _)) => kind,
        None => value.get(..7).unwrap_or(value),
    }
}

/// All that happened to one work tree's repository between two looks.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GitChange {
    pub root: FilePath,
    /// The commits that were checked out at the two looks; empty where there was none.
    pub from: String,
    pub to: String,
    /// The branch that is checked out now; empty for none.
    pub branch: String,
    /// Remote-tracking refs have none, and neither has a branch that another worktree has checked out.
    pub steps: Vec<Step>,
    /// The files that went from exactly `from`'s version to exactly `to`'s. They have no `FileChange`.
    pub files: Vec<FilePath>,
    /// The permission bits of those files on both sides. An executable one may also be run by whoever may read it.
    pub mode: u32,
    /// When the latest of git's files changed, by its own clock.
    pub at: Timestamp,
    pub losses: Vec<CommitLoss>,
    /// The work tree has gone, and was made only during the turn at hand.
    pub is_transient: bool,
}

impl GitChange {
    /// The path that stands for the repository in the work tree.
    pub fn store(&self) -> FilePath {
        self.root.join(".git")
    }
}

/// Work that was in commits, and is now in neither the tree nor a commit that git leads to.
#[derive(Clone, Debug, PartialEq)]
pub struct CommitLoss {
    /// What led to the commits: a ref's full name, or one of `part`'s. A remote-tracking ref loses work by a push.
    pub part: String,
    /// The latest few, abbreviated as git would, latest first.
    pub commits: Vec<String>,
    /// How many there are in all.
    pub count: usize,
    /// When the latest was made, in seconds since 1970.
    pub made_at: i64,
    /// The first few files that lost work, each with the content that it had there.
    pub files: Vec<(FilePath, Hash)>,
    /// Whether `files` has all of them.
    pub is_complete: bool,
}

impl CommitLoss {
    pub fn is_by_push(&self) -> bool {
        self.part.starts_with("refs/remotes/")
    }
}

/// What git had to do with a file's new content, where that is in no commit or replaced content that was in none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Brought {
    /// A merge, a rebase, a pull or a checkout brought it from other commits.
    Commits,
    /// One of those, or a stash entry, left it in conflict.
    Conflict,
    /// It came from a stash entry, which may still be there.
    Stash,
}

/// The net step of each part, for steps that come oldest first. A part that ended as it began has none.
pub fn net<'a>(steps: impl IntoIterator<Item = &'a Step>) -> Vec<Step> {
    let mut by_part: indexmap::IndexMap<&str, Step> = indexmap::IndexMap::new();
    for step in steps {
        by_part.entry(&step.part).and_modify(|net| net.after.clone_from(&step.after)).or_insert_with(|| step.clone());
    }
    by_part.into_values().filter(|step| step.before != step.after).collect()
}
