//! Undo does what it shows: it takes the turn that it names, writes only what it lists, and names all that it leaves.

use std::collections::BTreeSet;
use std::time::Duration;

use super::deeds;
use super::night::{Fact, Night, Played};
use super::script::Morning;
use super::snapshot::{Entry, Files, Snapshot, differing, differing_files};
use super::stage::{Broken, Promise, Stage};
use crate::deeds::killed;

const LATER_FILE: &str = "later.md";
const LATER_LINE: &str = "user_later\n";

/// What a command that writes has said and done.
pub struct Outcome {
    command: String,
    pub status: i32,
    said: String,
    pub end: Snapshot,
}

impl Outcome {
    pub fn must_give(&self, stage: &Stage, promise: Promise, wanted: &Snapshot) -> Result<(), Broken> {
        match self.end.difference(wanted) {
            Some(difference) => Err(stage.broken(promise, format!("after `{}`, {difference}", self.command))),
            None if self.status != 0 => Err(stage.broken(promise, format!("`{}` worked, but failed", self.command))),
            None => Ok(()),
        }
    }
}

pub fn check(night: &mut Night, morning: Morning) -> Result<(), Broken> {
    let Night { stage, turns, .. } = night;
    let Some(turn) = turns.last().filter(|turn| has_changed_something(turn)) else { return Ok(()) };
    stage.tell(format!("person: saves {LATER_FILE}"));
    stage.world.put(LATER_FILE, "user_later_file\n");
    let later = Files::from_iter(stage.files().remove_entry(LATER_FILE));
    let mut wanted = without(turn, &later);
    match morning {
        Morning::Undo { choice, redoes_first } => {
            edit_later(stage, turn, choice, &mut wanted.files);
            undo_latest(stage, turn, &wanted, redoes_first)
        }
        Morning::Unwind => unwind(stage, turns, later),
        Morning::KilledUndo(delay) => undo_with_kills(stage, turn, &wanted, delay),
    }
}

/// Whether the turn is surely one that a bare `undo` could mean.
fn has_changed_something(turn: &Played) -> bool {
    let undone = without(turn, &Files::new());
    undone.git != turn.after.git || !differing_files(&undone.files, &turn.after.files).is_empty()
}

/// The project as if the turn had never been, with what others made during it and later.
fn without(turn: &Played, later: &Files) -> Snapshot {
    let mut snapshot = turn.before.clone();
    snapshot.files.extend(turn.foreign.clone().into_iter().chain(later.clone()));
    snapshot
}

/// The person adds a line to a file whose end the turn never touched, so there is only one right way to merge.
fn edit_later(stage: &mut Stage, turn: &Played, choice: usize, wanted: &mut Files) {
    let tail = |files: &Files, name: &str| -> Option<Vec<String>> {
        Some(files.get(name)?.text()?.lines().rev().take(2).map(str::to_owned).collect())
    };
    let has_kept_its_end = |name: &&str| {
        stage.states[turn.states.clone()].iter().all(|files| tail(files, name) == tail(&turn.before.files, name))
    };
    let mut names = deeds::texts(&turn.before.files);
    names.retain(|name| !deeds::is_ignored(name) && has_kept_its_end(name));
    let changed: Vec<&str> =
        names.iter().copied().filter(|name| turn.before.files[*name] != turn.after.files[*name]).collect();
    let Some(name) = deeds::chosen(&changed, choice).or(deeds::chosen(&names, choice)) else { return };
    stage.tell(format!("person: adds a line to the end of {name}"));
    stage.world.put(name, stage.world.text(name) + LATER_LINE);
    if let Some(Entry::File { text, .. }) = wanted.get_mut(name) {
        *text += LATER_LINE;
    }
}

fn undo_latest(stage: &mut Stage, turn: &Played, wanted: &Snapshot, redoes_first: bool) -> Result<(), Broken> {
    let mut start = stage.snapshot();
    // Where two turns wrote side by side, either may count as the latest.
    if !turn.has(Fact::NeighbourWrote) {
        let outcome = run_as_shown(stage, &["undo"], &start)?;
        let may_leave_some = [Fact::WroteData, Fact::CallLeftOpen, Fact::Overlapped].iter().any(|it| turn.has(*it));
        if !may_leave_some || outcome.end == *wanted {
            outcome.must_give(stage, Promise::Undo, wanted)?;
            return check_way_back(stage, &start);
        }
        check_partial(stage, turn, &start, wanted, &outcome)?;
        if redoes_first && outcome.end != start {
            check_redo(stage, &start)?;
        }
        start = stage.snapshot();
    }
    let outcome = run_as_shown(stage, &["undo", "--turn", &turn.speaker.turn, "--all"], &start)?;
    outcome.must_give(stage, Promise::Undo, wanted)?;
    check_way_back(stage, &start)
}

/// An undo that leaves some of a turn must touch nothing of an earlier one, and must name what it leaves.
fn check_partial(
    stage: &Stage,
    turn: &Played,
    start: &Snapshot,
    wanted: &Snapshot,
    outcome: &Outcome,
) -> Result<(), Broken> {
    let states = &stage.states[turn.states.clone()];
    let touched: BTreeSet<String> = states.iter().flat_map(|files| differing(files, &turn.before.files)).collect();
    if let Some(name) = differing(&start.files, &outcome.end.files).difference(&touched).next() {
        return Err(stage.broken(Promise::Undo, format!("`undo` changed {name}, which the latest turn did not")));
    }
    if start.git == wanted.git && outcome.end.git != start.git {
        return Err(stage.broken(Promise::Undo, "`undo` changed the repository, which the latest turn did not"));
    }
    if outcome.end == *start && outcome.status == 0 {
        return Err(stage.broken(Promise::Undo, "`undo` took nothing back, but exited 0"));
    }
    // The files that git moved stay with the move, and need no names of their own.
    if outcome.end.git != wanted.git {
        return Ok(());
    }
    let is_named = |name: &String| {
        let folders = name.match_indices('/').map(|(at, _)| &name[..at]);
        folders.chain([name.as_str()]).any(|path| mentions(&outcome.said, path))
    };
    match differing_files(&outcome.end.files, &wanted.files).into_iter().find(|name| !is_named(name)) {
        Some(name) => Err(stage.broken(Promise::Undo, format!("`undo` left {name} without a word"))),
        None => Ok(()),
    }
}

/// Goes back for as long as nobody but the turns themselves has changed anything in between.
fn unwind(stage: &mut Stage, turns: &[Played], mut later: Files) -> Result<(), Broken> {
    for turn in turns.iter().rev().take_while(|turn| has_changed_something(turn) && !turn.has(Fact::NeighbourWrote)) {
        let start = stage.snapshot();
        run_as_shown(stage, &["undo", "--all"], &start)?.must_give(stage, Promise::Undo, &without(turn, &later))?;
        later.extend(turn.foreign.clone());
        if turn.has(Fact::FollowsHandWork) {
            break;
        }
    }
    Ok(())
}

fn undo_with_kills(stage: &mut Stage, turn: &Played, wanted: &Snapshot, delay: Duration) -> Result<(), Broken> {
    let (start, args) = (stage.snapshot(), ["undo", "--turn", &turn.speaker.turn, "--all"]);
    stage.has_killed = true;
    for attempt in 1.. {
        let status = killed(&stage.world, &args, "", delay * attempt);
        let end = status.map_or(format!("killed after {:?}", delay * attempt), |status| format!("exit {status}"));
        stage.tell(format!("$ hookguard {}  ({end})", args.join(" ")));
        stage.files();
        if status.is_some() {
            break;
        }
    }
    stage.must_be(Promise::Undo, wanted, "after an undo that was killed and run again")?;
    check_redo(stage, &start)
}

fn check_way_back(stage: &mut Stage, start: &Snapshot) -> Result<(), Broken> {
    let check = stage.world.sh("test ! -e .git || git fsck --no-dangling --no-reflogs");
    if check.status != 0 {
        return Err(stage.broken(Promise::Undo, format!("after the undo, `git fsck` says {}{}", check.out, check.err)));
    }
    check_redo(stage, start)
}

/// `wanted` is the project as it was before the latest undo or restore.
pub fn check_redo(stage: &mut Stage, wanted: &Snapshot) -> Result<(), Broken> {
    let start = stage.snapshot();
    let mut outcome = run(stage, &["redo"], &start)?;
    // A redo need not remove a repository that the undo gave back.
    if wanted.git.is_empty() {
        outcome.end.git.clear();
    }
    outcome.must_give(stage, Promise::Undo, wanted)
}

/// Runs a command after its dry run, which must change nothing and list the same files.
pub fn run_as_shown(stage: &mut Stage, args: &[&str], start: &Snapshot) -> Result<Outcome, Broken> {
    let (_, plan) = stage.hookguard(&[args, &["--dry-run"]].concat());
    stage.must_be(Promise::Undo, start, "after a dry run")?;
    let outcome = run(stage, args, start)?;

    let ever_there = stage.states.iter().flatten().filter(|(_, entry)| !entry.is_folder());
    let names: BTreeSet<&String> = ever_there.map(|(name, _)| name).collect();
    let is_wrong = |name: &&String| match (mentions(&plan, name), mentions(&outcome.said, name)) {
        (false, true) => true,
        // The dry run of a restore also shows content, where a link's target is a file's name.
        (true, false) => args[0] == "undo" && outcome.status == 0,
        (true, true) | (false, false) => false,
    };
    match names.into_iter().find(is_wrong) {
        Some(name) => Err(stage.broken(Promise::Undo, format!("only one of the run and its dry run lists {name}"))),
        None => Ok(outcome),
    }
}

/// Runs a command, which must list each file that it writes.
fn run(stage: &mut Stage, args: &[&str], start: &Snapshot) -> Result<Outcome, Broken> {
    let (command, (status, said)) = (args.join(" "), stage.hookguard(args));
    let end = stage.snapshot();
    match differing_files(&start.files, &end.files).into_iter().find(|name| !mentions(&said, name)) {
        Some(name) => Err(stage.broken(Promise::Undo, format!("`{command}` changed {name} without listing it"))),
        None => Ok(Outcome { command, status, said, end }),
    }
}

/// Whether the text has this very path, and not just a longer one with it inside.
fn mentions(text: &str, path: &str) -> bool {
    let is_of_a_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    text.match_indices(path).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + path.len()..]);
        let goes_on = after.strip_prefix(['/', '.']).unwrap_or(after).starts_with(is_of_a_name);
        !goes_on && !before.ends_with(is_of_a_name) && !before.ends_with('/')
    })
}
