//! Saying what an undo, a redo or a restore did, or why it did nothing. Every file that it writes or leaves is named.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use foldhash::HashSet;

use super::Flags;
use super::order::Order;
use crate::cmd::invocation::Invocation;
use crate::cmd::review::Contents;
use crate::cmd::secrecy::Secrecy;
use crate::model::decision::{Message, Voice};
use crate::model::file::Version;
use crate::model::lines::plural;
use crate::model::path::{FilePath, folded, printable, suggest};
use crate::model::record::tool;
use crate::report::patch::{FileDiff, readable};
use crate::report::terminal::relative;
use crate::rules::{self, RECEIPT};
use crate::store::session::Session;
use crate::store::state;
use crate::undo::plan::{Action, Conflict, Leave, Planned};

const MOST_DIFFS: usize = 20;

pub struct Account<'a> {
    pub verb: &'static str,
    pub flags: Flags,
    pub order: &'a Order,
    pub invocation: &'a Invocation,
    pub cwd: &'a FilePath,
    pub plan: &'a [Planned],
}

impl Account<'_> {
    fn puts(&self) -> Vec<&Planned> {
        self.plan.iter().filter(|planned| planned.is_put()).collect()
    }

    pub fn has_writes(&self) -> bool {
        self.plan.iter().any(Planned::is_put) || self.order.git.has_changes()
    }

    fn has_conflict(&self) -> bool {
        self.plan.iter().any(|planned| planned.conflict().is_some())
    }

    /// Whether there is something to take back, and none of it can go.
    fn is_in_vain(&self) -> bool {
        let leaves_on_purpose = !self.order.is_begun && !self.left().is_empty();
        !self.has_writes() && (leaves_on_purpose || !self.failures().is_empty())
    }

    /// Whether nothing is to be written or marked.
    pub fn is_stopped(&self) -> bool {
        self.has_conflict() || self.is_in_vain()
    }

    pub fn preview(&self) -> String {
        self.changes(&self.puts(), "Would take back") + &self.left() + &self.failures()
    }

    pub fn nothing_changed(&self) -> &'static str {
        if self.flags.dry_run { "nothing would be changed" } else { "nothing was changed" }
    }

    /// For a dry run, and for a plan that is stopped.
    pub fn not_done(&self) -> Result<ExitCode> {
        let outcome = self.nothing_changed();
        let mut problems = self.failures();
        if self.has_conflict() {
            let conflicts: Vec<String> = self.plan.iter().filter_map(|planned| self.conflict(planned)).collect();
            problems += &format!("hookguard: {outcome}, since something is in the way:\n{}", listed(conflicts));
            if self.plan.iter().filter_map(Planned::conflict).all(Conflict::yields_to_force) {
                problems += "With --force, what conflicts gets its earlier text, and what that replaces is kept.\n";
            }
        } else if self.is_in_vain() {
            problems += &format!("hookguard: {outcome}, since no part of {} can go back by itself.\n", self.order.what);
        }
        if let Some(command) = self.order.for_the_turn_before.as_ref().filter(|_| self.is_stopped()) {
            problems += &format!("To take back the turn before it instead: {command}\n");
        }

        let mut text = String::new();
        if self.has_writes() || !self.is_stopped() {
            let lead = if self.flags.dry_run && !self.has_conflict() {
                "Would take back"
            } else {
                "But for that, would take back"
            };
            text += &self.changes(&self.puts(), lead);
        }
        text += &self.left();
        text.extend(self.order.advice.as_deref());
        if self.flags.dry_run {
            text += &self.differences()?;
        }
        print(&text)?;
        fail_with(&problems)
    }

    fn written(&self, results: &[io::Result<()>]) -> Vec<&Planned> {
        let done = self.plan.iter().zip(results).filter(|(planned, result)| planned.is_put() && result.is_ok());
        done.map(|(planned, _)| planned).collect()
    }

    /// `id` is the one under which the operation is logged.
    pub fn done(&self, id: &str, results: &[io::Result<()>]) -> Result<ExitCode> {
        let failure = |(planned, result): (&Planned, &io::Result<()>)| {
            Some(format!("{}: {}", self.name(planned), result.as_ref().err()?))
        };
        let failures: Vec<String> = self.plan.iter().zip(results).filter_map(failure).collect();
        let mut problems = self.failures();
        if !failures.is_empty() {
            let count = plural(failures.len(), "file");
            problems += &format!("hookguard: {count} could not be written:\n{}", listed(failures));
            problems += "Once that is mended, run the same command again to finish.\n";
        }

        let written = self.written(results);
        let has_changed = !written.is_empty() || self.order.git.has_changes();
        let mut text = String::new();
        if has_changed || problems.is_empty() {
            text += &self.changes(&written, "Took back");
        }
        text += &self.left();
        text.extend(self.order.advice.as_deref());
        if has_changed && self.verb != tool::REDO {
            text += "To have it all again as it just was: hookguard redo\n";
        } else if !written.is_empty() {
            text += &format!("To have these files again as they just were: {}\n", suggest("restore", id));
        }
        print(&text)?;
        fail_with(&problems)
    }

    /// Leaves a receipt for each session's next call, so that its model does not build on what is gone.
    pub fn tell_sessions(&self, results: &[io::Result<()>]) {
        let written = self.written(results);
        let (removed, restored): (Vec<&Planned>, Vec<&Planned>) =
            shown(&written).into_iter().partition(|planned| deed(planned) == "removed");
        let mut parts = Vec::new();
        for (verb, files) in [("restored", restored), ("removed", removed)] {
            if !files.is_empty() {
                parts.push(format!("{verb} {}", rules::list(files.iter().map(|planned| &planned.goal.path))));
            }
        }
        if self.order.git.has_changes() {
            parts.push("moved git's refs or staging".to_owned());
        }
        let text =
            format!("{RECEIPT}`hookguard {}` took back {}: it {}", self.verb, self.order.what, parts.join(", and "));
        let state = &self.invocation.state;
        for id in self.order.sessions().into_iter().filter(|id| !parts.is_empty() && state::has_seen(state, id)) {
            // The undo stands, whether or not the model hears of it.
            let _ = Session::new(state, id).leave_note(&Message { voice: Voice::Model, text: text.clone() });
        }
    }

    /// Relative to the current folder where it can be.
    fn name(&self, planned: &Planned) -> String {
        let name = relative(&planned.goal.path, self.cwd);
        if is_of_folder(planned) { format!("{name}{}", std::path::MAIN_SEPARATOR) } else { name }
    }

    /// What a dry run would write. An undo has a command of its own for that.
    fn differences(&self) -> Result<String> {
        let files: Vec<&Planned> = self.puts().into_iter().filter(|planned| !is_of_folder(planned)).collect();
        if files.is_empty() {
            return Ok(String::new());
        } else if self.order.wishes.is_of_turns() {
            return Ok("To see the changes, run `hookguard diff` with the same paths and scope.\n".to_owned());
        }
        let secrecy =
            Secrecy::new(self.cwd, &self.invocation.project).informed(self.invocation, self.order.records.iter())?;
        let contents = Contents::new(self.invocation, &secrecy, [self.order.project.as_str()]);
        let mut text = String::new();
        for planned in files.iter().take(MOST_DIFFS) {
            if let Action::Put(to, merged) = &planned.action {
                let diff =
                    FileDiff { merged: merged.clone(), ..FileDiff::new(planned.goal.path.clone(), planned.now, *to) };
                text += &format!("\n{}", readable::section(&diff, self.cwd, &contents));
            }
        }
        if files.len() > MOST_DIFFS {
            text += &format!("\nThe diffs of {} are left out.\n", plural(files.len() - MOST_DIFFS, "more file"));
        }
        Ok(text)
    }

    fn changes(&self, puts: &[&Planned], lead: &str) -> String {
        let what = &self.order.what;
        let files = shown(puts);
        let in_git = self.of_git(self.order.git.going());
        let occupied = self.occupied_folders();
        let leaves_nothing = self.left().is_empty() && occupied.is_empty();
        let mut text = match (files.is_empty(), in_git.is_empty()) {
            (true, true) if leaves_nothing && self.plan.is_empty() && self.order.is_begun => {
                format!("Nothing to do: there has already been an undo of {what}.\n")
            }
            (true, true) if leaves_nothing => format!("Nothing to do: all is already as it was before {what}.\n"),
            (true, true) => format!("Nothing more to take back of {what}.\n"),
            (true, false) => format!("{lead} {what}.\n"),
            (false, _) => format!("{lead} {what}: {}.\n", sum(&files)),
        };
        text += &listed(files.iter().map(|planned| format!("{:8}  {}", deed(planned), self.name(planned))).collect());
        text += &section("In git:", in_git);
        text += &section("Left, as folders that hold other files:", occupied);
        if !files.is_empty() && self.order.wishes.is_of_turns() {
            let line = |root| (root, "What was staged since stays staged; see `git diff --cached`.\n".to_owned());
            text.extend(self.of_git(self.order.git.restaged().iter().map(line).collect()));
        }
        text
    }

    /// The folders that the changes made, and that stay for what else is in them.
    fn occupied_folders(&self) -> Vec<String> {
        let is_occupied = |Planned { goal, now, action, .. }: &&Planned| {
            let was_made = goal.before().is_none() && goal.after().is_some_and(Version::is_folder);
            was_made && !goal.is_for_tools() && *action == Action::Done && now.is_some_and(Version::is_folder)
        };
        let occupied: Vec<&Planned> = self.plan.iter().filter(is_occupied).collect();
        shown(&occupied).into_iter().map(|planned| self.name(planned)).collect()
    }

    /// Each line with its work tree, unless that is the current one.
    fn of_git(&self, lines: Vec<(&FilePath, String)>) -> Vec<String> {
        let with_root = |(root, line): (&FilePath, String)| {
            if *root == self.invocation.project { line } else { format!("{}: {line}", relative(root, self.cwd)) }
        };
        lines.into_iter().map(with_root).collect()
    }

    /// What stays on purpose.
    fn left(&self) -> String {
        let names = |is_wanted: &dyn Fn(&Planned) -> bool| -> Vec<String> {
            let left: Vec<&Planned> = self.plan.iter().filter(|planned| is_wanted(planned)).collect();
            shown(&left).into_iter().map(|planned| self.name(planned)).collect()
        };
        let left_as = |why: Leave| names(&|planned| planned.action == Action::Leave(why.clone()));
        let mut unsure = names(&|planned| planned.has_unsure_left || planned.action == Action::Leave(Leave::Unsure));
        let mut in_git = self.of_git(self.order.git.staying());
        let not_asked_for = self.of_git(self.order.git.left());
        if self.order.git.is_left_by_wish() {
            in_git.extend(not_asked_for);
        } else {
            unsure.extend(not_asked_for.into_iter().map(|line| format!("in git: {line}")));
        }
        let data = left_as(Leave::Data);
        let rest = match (unsure.is_empty(), data.is_empty()) {
            (true, true) => None,
            (false, true) => Some("the unsure changes"),
            (true, false) => Some("the data"),
            (false, false) => Some("the unsure changes and the data"),
        };

        let mut text = section("Left, as unsure changes that you or another call may have made:", unsure);
        text += &section("Left, as ignored data that programs wrote:", data);
        let moved = names(&|planned| matches!(planned.action, Action::Leave(Leave::Moved(_))));
        text += &section("Left, since they were moved from a place to which they do not go back:", moved);
        text += &section("Left in git:", in_git);
        let brought = names(&|planned| planned.action == Action::Leave(Leave::Gits) && !is_of_folder(planned));
        text += &section("Left, as git brought them from other commits or a stash:", brought);
        if let Some((rest, command)) = rest.zip(self.order.for_the_rest.as_ref()) {
            text += &format!("To take back {rest} too: {command}\n");
        }
        text
    }

    /// What was to go back, and cannot.
    fn failures(&self) -> String {
        let describe = |planned: &Planned| {
            let Action::Leave(why) = &planned.action else { return None };
            let why = match why {
                Leave::NoCopy(why) => format!("there is no copy ({})", printable(why)),
                Leave::CannotKeep(why) => format!("what it holds now cannot be kept ({why}); move it away first"),
                Leave::Together(other) => format!("it goes back only with {}", relative(other, self.cwd)),
                Leave::Open => "a program has it open, or a file that belongs with it; stop that program first".into(),
                Leave::Moved(_) | Leave::Data | Leave::Unsure | Leave::Gits => return None,
            };
            Some(format!("{}: {why}", self.name(planned)))
        };
        let left: Vec<String> = self.plan.iter().filter_map(describe).collect();
        section(&format!("hookguard: {} cannot be put back:", plural(left.len(), "file")), left)
    }

    fn conflict(&self, planned: &Planned) -> Option<String> {
        let why = match planned.conflict()? {
            Conflict::ChangedSince => "it has changed since, and the two changes cannot be merged".to_owned(),
            Conflict::RemovedSince => "it has been removed since".to_owned(),
            Conflict::Occupied(staying) => format!("it is now a folder that holds {staying}; move that away first"),
            Conflict::InUse => "another program has it open; close it there and run the same command again".to_owned(),
            Conflict::InTheWay(obstacle) if *obstacle == planned.goal.path => "it is no regular file".to_owned(),
            Conflict::InTheWay(obstacle) if folded(obstacle) == folded(&planned.goal.path) => {
                format!("{obstacle} has the same name on this volume; move that away first")
            }
            Conflict::InTheWay(obstacle) => {
                format!("{obstacle} is now a file or a link, and no folder; move that away first")
            }
        };
        Some(format!("{}: {why}", self.name(planned)))
    }
}

/// Whether no file or symlink is there now, or was or will be.
fn is_of_folder(planned: &Planned) -> bool {
    let is_file = |version: Version| !version.is_folder();
    planned.goal.is_of_folder() && !planned.now.is_some_and(is_file)
}

/// All but the folders that come or go with something in them, whose path names them too.
fn shown<'a>(all: &[&'a Planned]) -> Vec<&'a Planned> {
    let above: HashSet<&str> = all.iter().flat_map(|planned| planned.goal.path.ancestors().skip(1)).collect();
    let is_only_of_mode =
        |planned: &Planned| planned.now.is_some() && matches!(planned.action, Action::Put(Some(_), _));
    let is_implied = |planned: &Planned| {
        is_of_folder(planned) && above.contains(planned.goal.path.as_str()) && !is_only_of_mode(planned)
    };
    all.iter().copied().filter(|planned| !is_implied(planned)).collect()
}

fn deed(planned: &Planned) -> &'static str {
    match &planned.action {
        Action::Put(_, Some(_)) => "merged",
        Action::Put(Some(to), _) if !to.is_folder() || is_of_folder(planned) => "restored",
        _ => "removed",
    }
}

/// As in "3 files restored, 1 removed".
fn sum(puts: &[&Planned]) -> String {
    let (folders, files): (Vec<&Planned>, Vec<&Planned>) = puts.iter().partition(|planned| is_of_folder(planned));
    let mut parts = Vec::new();
    for wanted in ["restored", "merged", "removed"] {
        match files.iter().filter(|planned| deed(planned) == wanted).count() {
            0 => {}
            count if parts.is_empty() => parts.push(format!("{} {wanted}", plural(count, "file"))),
            count => parts.push(format!("{count} {wanted}")),
        }
    }
    for wanted in ["restored", "removed"] {
        let count = folders.iter().filter(|planned| deed(planned) == wanted).count();
        parts.extend((count > 0).then(|| format!("{} {wanted}", plural(count, "folder"))));
    }
    parts.join(", ")
}

fn listed(lines: Vec<String>) -> String {
    lines.into_iter().map(|line| format!("  {line}\n")).collect()
}

/// Nothing, if there are no lines.
fn section(heading: &str, lines: Vec<String>) -> String {
    if lines.is_empty() { String::new() } else { format!("{heading}\n{}", listed(lines)) }
}

/// A reader that has left must not keep the work from being finished.
fn print(text: &str) -> io::Result<()> {
    match anstream::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        printed => printed,
    }
}

fn fail_with(problems: &str) -> Result<ExitCode> {
    let _ = io::stderr().write_all(problems.as_bytes());
    Ok(if problems.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
