//! Taking staged entries back, path by path.

use std::fs;

use anyhow::Result;

use super::program::{self, Program};
use crate::host::os;
use crate::worktree::git::{Commits, ObjectId};
use crate::worktree::names;
use crate::worktree::repository::snapshot::Snapshot;
use crate::worktree::repository::staged::{Stage, Staged};

#[derive(Default)]
pub struct StagingMove {
    /// Each path, with the entries that it is to have.
    pub paths: Vec<(Vec<u8>, Vec<Stage>)>,
    /// The paths that have been staged otherwise since.
    pub staying: Vec<Vec<u8>>,
}

impl StagingMove {
    pub fn plan(commits: &Commits, earlier: &Staged, left: &Staged, present: &Staged) -> Self {
        let mut planned = Self::default();
        for path in earlier.differing(left, commits) {
            let (wanted, found) = (earlier.at(commits, &path), present.at(commits, &path));
            if found == left.at(commits, &path) {
                planned.paths.push((path, wanted));
            } else if found != wanted {
                planned.staying.push(path);
            }
        }
        planned
    }

    pub fn blobs(&self) -> Vec<ObjectId> {
        let stages = self.paths.iter().flat_map(|(_, stages)| stages);
        stages.filter(|stage| !stage.is_submodule() && !stage.is_intended).map(|stage| stage.id).collect()
    }

    pub fn apply(&self, git: &mut Program<'_>, present: &Snapshot) -> Result<()> {
        if self.paths.is_empty() {
            return Ok(());
        }
        git.turn_off_filters()?;
        // A mode of 0 removes all of a path's entries. All go first, since a file may have taken a folder's place.
        let null = present.hash_kind().null();
        let mut input = Vec::new();
        for (path, _) in &self.paths {
            input.extend([format!("0 {null}\t").as_bytes(), path, b"\0"].concat());
        }
        for (path, stages) in &self.paths {
            for Stage { mode, id, number, .. } in stages.iter().filter(|stage| !stage.is_intended) {
                input.extend([format!("{mode:o} {id} {number}\t").as_bytes(), path, b"\0"].concat());
            }
        }
        git.run(&["update-index", "-z", "--index-info"], &input)?;
        self.add_intended(git)?;
        self.mark_sparse(git, present)
    }

    /// `git add -N` wants a file, and the real one may not be back yet.
    fn add_intended(&self, git: &Program<'_>) -> Result<()> {
        let intended = self.paths.iter().filter_map(|(path, stages)| Some((path, stages.first()?)));
        let intended: Vec<_> = intended.filter(|(_, stage)| stage.is_intended).collect();
        if intended.is_empty() {
            return Ok(());
        }
        let stand_ins = tempfile::tempdir()?;
        let mut input = Vec::new();
        for (path, stage) in intended {
            let stand_in = names::absolute(stand_ins.path(), path);
            fs::create_dir_all(stand_in.parent().unwrap_or(stand_ins.path()))?;
            fs::write(&stand_in, "")?;
            os::set_path_mode(&stand_in, stage.mode & 0o100 | 0o600)?;
            input.extend([path.as_slice(), b"\0"].concat());
        }
        let add = ["-c", "core.sparseCheckout=false", "add", "-Nf", "--pathspec-from-file=-", "--pathspec-file-nul"];
        program::run(&mut git.command_in(stand_ins.path(), &add), &input)
    }

    /// In a sparse checkout, a file that is not on disk would count as deleted. Git takes the mark off one that is there.
    fn mark_sparse(&self, git: &Program<'_>, present: &Snapshot) -> Result<()> {
        let is_sparse = |config: &str| present.is_set(config, "sparsecheckout");
        if !is_sparse("config") && !is_sparse(&present.own("config.worktree")) {
            return Ok(());
        }
        let root = present.checkout.root.to_path();
        let is_plain = |stages: &[Stage]| matches!(stages, [stage] if stage.number == 0 && !stage.is_intended);
        let absent =
            self.paths.iter().filter(|(path, stages)| is_plain(stages) && !names::absolute(&root, path).exists());
        let input: Vec<u8> = absent.flat_map(|(path, _)| [path.as_slice(), b"\0"].concat()).collect();
        git.run(&["update-index", "-z", "--skip-worktree", "--stdin"], &input)
    }
}
