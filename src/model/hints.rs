//! What a command's text says that it means to do. What it did is for the disk to say.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Posix,
    PowerShell,
}

/// The default is a command of which nothing is known. Every path is absolute, and need not exist.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hints {
    /// Every part of it is known to leave all files as they are.
    pub only_reads: bool,
    /// The files and folders that it names as targets, each once. A folder stands for all that is in it.
    pub named: Vec<Named>,
    /// The folders that it enters by `cd` or `git -C`.
    pub entered: Vec<PathBuf>,
    /// The files that it reads, and whose lines it may therefore print.
    pub shown: Vec<PathBuf>,
    /// It edits files in place whose names only the run gives, as `xargs sed -i` does.
    pub edits_unnamed: bool,
    /// It hands a script of its own to an interpreter, as `python -c` and `node - <<EOF` do.
    pub has_inline_script: bool,
    /// Some part of it may still be running when the call ends.
    pub outlives: bool,
    pub heredocs: Vec<Heredoc>,
    pub backticks: Vec<Backticks>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Named {
    pub path: PathBuf,
    pub intent: Intent,
    /// The place in the text that names it. All matches of a glob, and all rounds of a loop, share one.
    pub step: u32,
    /// An empty file may be the right result: lines are deleted from it, or it gets what a search finds.
    pub may_leave_nothing: bool,
    /// A redirect empties it while the same pipeline is to read it: `sort a > a`.
    pub is_read_too: bool,
}

impl Named {
    pub fn new(path: PathBuf, intent: Intent) -> Self {
        Self { path, intent, step: 0, may_leave_nothing: false, is_read_too: false }
    }
}

/// What a command may destroy, by the widest reading of its text: with its traps, searches and scripts, and with each
/// variable that nothing sets taken as empty. It serves for keeping and asking, and says nothing of what the command did.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hazards {
    /// What any step removes counts as removed, whatever a later one puts in its place.
    pub named: Vec<Named>,
    /// The folders that lose most of what is in them to `*`, a search or a mirror.
    pub cleared: Vec<PathBuf>,
    /// It has git force a push with no lease.
    pub forces_push: bool,
}

/// What the command means to do to a file, all its steps taken together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Intent {
    /// Edit it in place, which ought to change it: `sed -i`, or a filter to a temp file that is moved back.
    Edit,
    /// Build on its content, perhaps rightly to no effect: `>>`, a clean-up of blanks, an edit that may be taken back.
    Amend,
    /// Replace it by a program's output.
    Generate,
    /// Replace it by a copy, a link, literal text or a log.
    Overwrite,
    /// Empty it on purpose: `: > a`, `truncate`.
    Empty,
    Remove,
    /// Remove it so that no copy remains: `shred`.
    Shred,
    /// Move it elsewhere.
    Move,
    /// It is given to git to put back: `git restore a`, `git worktree remove a`.
    Git,
    /// It is an argument of some other program, or a quoted name in an inline script.
    Mention,
}

impl Intent {
    /// Whether the command says in so many words that it changes the file.
    pub fn names_file(self) -> bool {
        !matches!(self, Self::Git | Self::Mention)
    }

    pub fn removes(self) -> bool {
        matches!(self, Self::Remove | Self::Shred)
    }

    /// Whether the file gets new content that does not build on the old.
    pub fn replaces(self) -> bool {
        matches!(self, Self::Generate | Self::Overwrite | Self::Empty)
    }
}

/// A file whose new content is in the command's text.
#[derive(Clone, Debug, PartialEq)]
pub struct Heredoc {
    pub path: PathBuf,
    pub content: String,
    /// The content goes after what the file has.
    pub appends: bool,
    /// No earlier step may have changed or moved the file, so the disk shows what the heredoc finds.
    pub is_first: bool,
    /// It surely runs if the command succeeds, and no later step may change the file.
    pub is_final: bool,
}

/// An unquoted heredoc, sent to a file, whose backticks the shell runs as commands.
#[derive(Clone, Debug, PartialEq)]
pub struct Backticks {
    pub path: PathBuf,
    /// The first word of each.
    pub programs: Vec<String>,
}

/// Whether the path is the device of a whole disk or of a partition.
pub fn is_disk_device(path: &Path) -> bool {
    let name = path.to_str().and_then(|path| path.strip_prefix("/dev/")).unwrap_or_default();
    ["sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "mapper/"].iter().any(|start| name.starts_with(start))
}
