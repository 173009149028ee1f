//! What a shell command may do to files, as far as its text tells.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plan {
    /// Files that the command may write or remove, each once. They need not exist.
    pub targets: Vec<Target>,
    /// Files whose lines the command may print: `cat`, `head`, `sed -n`.
    pub shown: Vec<PathBuf>,
    pub reach: Reach,
    /// Set when a limit was passed or the text did not parse, so that `targets` is not the whole list.
    pub incomplete: Option<&'static str>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    /// Absolute, and never a folder.
    pub path: PathBuf,
    pub intent: Intent,
    /// The place in the command's text that writes it. All rounds of a loop share one.
    pub step: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Intent {
    /// Plainly meant to change the content in place, with nothing later in the command that could put it back:
    /// `sed -i`, a script that reads, replaces and writes, or a filter to a temp file that is then moved over it.
    Edit,
    /// Changed in place, but perhaps rightly to no effect: a formatter, or an edit that is undone or runs in the background.
    Touch,
    /// Truncated by a redirect while the same pipeline reads it: `sed ... a > a`.
    Clobber,
    /// Replaced by a program's standard output, or by what a script computes.
    Generate,
    /// Emptied, removed, moved, appended to, replaced by a copy or by literal text, or a mere candidate.
    Other,
}

/// What the command can do to files that it does not name. A later variant outweighs an earlier one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reach {
    /// Nothing: every program in it is known to write at most its targets.
    Named,
    /// It runs a program whose effects are unknown.
    #[default]
    Unknown,
    /// It changes the working tree and keeps the work: `git switch`, `pull`, `rebase`, `revert`.
    Moves,
    /// It throws uncommitted work away: `git reset --hard`, `checkout --`, `restore`, `stash`, `clean`.
    Discards,
}
