//! Told: the user hears of lost work in that turn, `sessions` shows it, and a harmless turn is silent.

use std::collections::BTreeSet;

use super::night::{Fact, Night, Played};
use super::script::SESSIONS;
use super::snapshot::Files;
use super::stage::{Broken, Promise, Stage};

const READ_COMMITS: &str = "
    test -e .git || exit
    git grep -h '' $(git rev-list --ignore-missing --all MERGE_HEAD $(git stash list --format=%H))";

fn lines_of(files: &Files) -> impl Iterator<Item = String> {
    files.values().filter_map(|entry| entry.text()).flat_map(str::lines).map(str::to_owned)
}

/// The lines in the tree, and in the commits that a ref, a stash entry or a merge in progress leads to.
pub fn held_lines(stage: &Stage, files: &Files) -> BTreeSet<String> {
    stage.world.sh(READ_COMMITS).out.lines().map(str::to_owned).chain(lines_of(files)).collect()
}

/// The lines of the person and of the other session that were held before the turn or made during it, and are now nowhere.
pub fn lost_lines(night: &Night, played: &Played, mut held_before: BTreeSet<String>) -> Vec<String> {
    let is_others_work = |line: &String| {
        let writer = line.split('_').next().unwrap_or_default();
        writer == "user" || (SESSIONS.contains(&writer) && writer != played.speaker.session)
    };
    held_before.extend(lines_of(&played.foreign));
    let held = held_lines(&night.stage, &played.after.files);
    let gone = held_before.into_iter().filter(|line| !held.contains(line) && !night.replaced.contains(line));
    gone.filter(is_others_work).collect()
}

pub fn check(stage: &mut Stage, played: &Played, lost: &[String]) -> Result<(), Broken> {
    let Some(line) = lost.first() else {
        let is_false_alarm = !stage.shown.is_empty() && !played.has(Fact::Risky);
        return if is_false_alarm {
            Err(stage.broken(Promise::Silent, "a harmless turn was not silent"))
        } else {
            Ok(())
        };
    };
    let is_heard = ["hookguard removed:", "hookguard discarded:", "hookguard emptied:"];
    let is_heard = is_heard.iter().any(|label| stage.shown.contains(label));
    // A hook can be killed between logging a loss and replying.
    if !is_heard && !played.has(Fact::HookKilled) {
        return Err(stage.broken(Promise::Told, format!("the user was not told that {line} is lost")));
    }
    let (_, listing) = stage.hookguard(&["sessions"]);
    let mut turns = played.neighbours.iter().chain([&played.speaker.turn]);
    if !turns.any(|turn| offers_restore(&listing, turn)) {
        return Err(stage.broken(Promise::Told, format!("`sessions` does not show the turn's loss of {line}")));
    }
    Ok(())
}

/// Whether a restore command stands in the lines that are indented under the turn's own.
fn offers_restore(listing: &str, turn: &str) -> bool {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut lines = listing.lines().skip_while(|line| !line.contains(turn));
    let Some(heading) = lines.next() else { return false };
    lines.take_while(|line| indent(line) > indent(heading)).any(|line| line.contains("hookguard restore"))
}
