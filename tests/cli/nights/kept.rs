//! Kept: the tree can be had again exactly as it was at any look.

use super::deeds::chosen;
use super::night::Night;
use super::snapshot::Snapshot;
use super::stage::{Broken, Promise};
use super::undone;

pub fn check(night: &mut Night, choices: [usize; 2]) -> Result<(), Broken> {
    let stage = &mut night.stage;
    for (round, choice) in choices.into_iter().enumerate() {
        let start = stage.snapshot();
        let other_looks: Vec<_> = stage.looks.iter().filter(|look| look.files != start.files).collect();
        let Some(look) = chosen(&other_looks, choice).cloned() else { break };
        stage.tell(format!("back to the look after line {}", look.line));
        let outcome = undone::run_as_shown(stage, &["restore", ".", "--at", &look.at.to_string()], &start)?;
        let wanted = Snapshot { files: look.files, git: start.git.clone() };
        outcome.must_give(stage, Promise::Kept, &wanted)?;
        // The first restore stays, so that the second has to reach past it.
        if round > 0 {
            undone::check_redo(stage, &start)?;
        }
    }
    Ok(())
}
