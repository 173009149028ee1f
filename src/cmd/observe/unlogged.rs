//! Whether a file tool's target has changed since the last look, in a way that only its tree's index can tell.

use jiff::SignedDuration;

use crate::cmd::invocation::Invocation;
use crate::host::{file, os};
use crate::model::path::FilePath;
use crate::store::latest;
use crate::worktree::{self, locate};

/// File times lag the clock.
const CLOCK_LAG: SignedDuration = SignedDuration::from_millis(10);

/// The tree that has to be swept first, so that the version which its index has of the file gets into the chain.
pub fn tree_to_sweep(invocation: &Invocation, path: &FilePath) -> Option<FilePath> {
    let state = &invocation.state;
    let root = locate::tree_of(path, &invocation.project)?;
    let last_swept = worktree::last_swept(state, &root)?;
    let stat = os::stat(&path.to_path()).ok();
    let changed_at = stat.map_or_else(|| file::changed_at(&path.to_path()), |stat| stat.changed_at());
    if last_swept.duration_since(changed_at) > CLOCK_LAG {
        return None;
    }
    let is_in_chain = latest::load(state, [path]).values().any(|latest| !latest.is_moved_by_git);
    let differs_from_index = || !worktree::is_as_indexed(state, &root, path, stat.map(|stat| stat.stamp()));
    (!is_in_chain && differs_from_index()).then_some(root)
}
