//! Saying what an undo, a redo or a restore did, or why it did nothing.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use jiff::Timestamp;

use super::Order;
use crate::cmd::invocation::Invocation;
use crate::cmd::review::Contents;
use crate::cmd::secrecy::Secrecy;
use crate::model::call::Caller;
use crate::model::lines::plural;
use crate::model::path::{FilePath, folded, printable, suggest};
use crate::model::record::{Kind, Record, tool};
use crate::report::patch::{FileDiff, readable};
use crate::report::terminal::relative;
use crate::undo::plan::{Action, Conflict, Leave, Manner, Planned};

/// Of more files than this in one list, the rest are counted.
const MOST_LISTED: usize = 20;

pub struct Account<'a> {
    pub verb: &'static str,
    pub order: &'a Order,
    pub invocation: &'a Invocation,
    pub cwd: &'a FilePath,
    pub plan: &'a [Planned],
}

impl Account<'_> {
    /// For a dry run, and for a plan with conflicts.
    pub fn not_done(&self, is_dry_run: bool) -> Result<ExitCode> {
        let conflicts: Vec<String> = self.plan.iter().filter_map(|planned| self.conflict(planned)).collect();
        let mut problems = String::new();
        if is_dry_run {
            let puts: Vec<&Planned> = self.plan.iter().filter(|planned| planned.is_put()).collect();
            print(&self.changes(&puts, "Would take back"))?;
            print(&self.differences(&puts)?)?;
            problems += &self.not_put_back();
        }
        if !conflicts.is_empty() {
            let can_force = self.plan.iter().filter_map(Planned::conflict).all(Conflict::yields_to_force);
            let advice = if can_force {
                "With --force it goes ahead; what that replaces is kept, and `hookguard redo` brings it back.\n"
            } else {
                ""
            };
            let outcome = if is_dry_run { "nothing would be changed" } else { "nothing was changed" };
            problems += &format!("hookguard: {outcome}, since something is in the way:\n{}{advice}", listed(conflicts));
        }
        fail_with(&problems)
    }

    pub fn done(&self, results: &[io::Result<()>]) -> Result<ExitCode> {
        let mut written = Vec::new();
        let mut failures = Vec::new();
        for (planned, result) in self.plan.iter().zip(results).filter(|(planned, _)| planned.is_put()) {
            match result {
                Ok(()) => written.push(planned),
                Err(error) => failures.push(format!("{}: {error}", self.name(planned))),
            }
        }
        let mut problems = self.not_put_back();
        if !failures.is_empty() {
            let count = plural(failures.len(), "file");
            problems += &format!(
                "hookguard: {count} could not be written:\n{}Run the same command again to finish.\n",
                listed(failures)
            );
        }

        let mut text = String::new();
        if !written.is_empty() || problems.is_empty() {
            text += &self.changes(&written, "Took back");
        }
        if !written.is_empty() && self.verb != tool::REDO {
            text += "To have it all again as it just was: hookguard redo\n";
        }
        print(&text)?;
        fail_with(&problems)
    }

    /// Relative to the current folder where it can be.
    fn name(&self, planned: &Planned) -> String {
        relative(&planned.goal.path, self.cwd)
    }

    /// What a dry run would write. An undo has a command of its own for that.
    fn differences(&self, puts: &[&Planned]) -> Result<String> {
        let files = without_folders(puts);
        if self.order.manner == Manner::Undo && !files.is_empty() {
            return Ok("To see the changes, run `hookguard diff` with the same paths and scope.\n".to_owned());
        }
        let records: Vec<Record<'_>> = self.plan.iter().map(|planned| self.as_record(planned)).collect();
        let secrecy = Secrecy::new(self.cwd, &self.invocation.project).informed(self.invocation, records.iter())?;
        let contents = Contents::new(self.invocation, &secrecy, [self.order.project.as_str()]);
        let mut text = String::new();
        for planned in files.iter().take(MOST_LISTED) {
            if let Action::Put(to, merged) = &planned.action {
                let diff =
                    FileDiff { merged: merged.clone(), ..FileDiff::new(planned.goal.path.clone(), planned.now, *to) };
                text += &format!("\n{}", readable::section(&diff, self.cwd, &contents));
            }
        }
        if files.len() > MOST_LISTED {
            text += &format!("\nThe diffs of {} are left out.\n", plural(files.len() - MOST_LISTED, "more file"));
        }
        Ok(text)
    }

    /// The change that is to be taken back, which may be older than the records that are searched for secrets.
    fn as_record(&self, Planned { goal, .. }: &Planned) -> Record<'static> {
        let caller = Caller { project: self.order.project.clone(), ..Caller::default() };
        Record {
            kind: Kind::Discard,
            ..caller.record(&goal.path, Timestamp::MIN).with_versions(goal.before(), goal.after())
        }
    }

    fn changes(&self, puts: &[&Planned], lead: &str) -> String {
        let files = without_folders(puts);
        let popped: Vec<String> =
            self.plan.iter().filter(|planned| planned.goal.keeps_popped).map(|it| self.name(it)).collect();
        let with_gits: Vec<String> =
            files.iter().filter(|planned| planned.goal.takes_out_gits).map(|it| self.name(it)).collect();
        let mut text = match (files.len(), puts.len()) {
            (0, 0) if !popped.is_empty() => format!("Nothing to take back of {}.\n", self.order.what),
            (0, 0) => format!("Nothing to do: all is already as it was before {}.\n", self.order.what),
            (0, folders) => format!("{lead} {}: {}.\n", self.order.what, plural(folders, "folder")),
            _ => format!("{lead} {}: {}.\n", self.order.what, sum(&files)),
        };
        let is_apart = |planned: &&Planned| self.order.manner == Manner::Undo && planned.goal.is_unnamed;
        let (unnamed, named): (Vec<&Planned>, Vec<&Planned>) = files.into_iter().partition(is_apart);
        let line = |planned: &Planned| format!("{:8}  {}", deed(planned), self.name(planned));
        text += &listed(named.into_iter().map(line).collect());
        if !unnamed.is_empty() {
            text += "No call named these, so check that none was your own change at the time:\n";
            text += &listed(unnamed.into_iter().map(line).collect());
        }
        let live: Vec<String> = self
            .plan
            .iter()
            .filter(|planned| planned.action == Action::Leave(Leave::LiveData))
            .map(|planned| self.name(planned))
            .collect();
        if !live.is_empty() {
            text += &format!(
                "Left alone, as a program's own data (`hookguard restore PATH` puts one back):\n{}",
                listed(live)
            );
        }
        if !popped.is_empty() {
            text += "What was popped from an older stash stays, since that stash is gone:\n";
            text += &listed(popped);
        }
        if !with_gits.is_empty() {
            text += "These also lose what git brought from other commits or a stash, which was mixed with the agent's changes:\n";
            text += &listed(with_gits);
        }
        text.extend(self.order.remark.iter().map(|remark| format!("{remark}\n")));
        text
    }

    fn not_put_back(&self) -> String {
        let describe = |planned: &Planned| {
            let name = self.name(planned);
            match &planned.action {
                Action::Leave(Leave::NoCopy(why)) => Some(format!("{name}: there is no copy ({})", printable(why))),
                Action::Leave(Leave::OnlyCopy) => {
                    Some(format!("{name}: it is all that is left of a file that cannot go back"))
                }
                Action::Leave(Leave::CannotKeep(why)) => {
                    let anyway = suggest("restore --force", &planned.goal.path);
                    Some(format!("{name}: what it holds now cannot be kept ({why}); to go ahead anyway: {anyway}"))
                }
                _ => None,
            }
        };
        let left: Vec<String> = self.plan.iter().filter_map(describe).collect();
        if left.is_empty() {
            String::new()
        } else {
            format!("hookguard: {} cannot be put back:\n{}", plural(left.len(), "file"), listed(left))
        }
    }

    fn conflict(&self, planned: &Planned) -> Option<String> {
        let why = match planned.conflict()? {
            Conflict::ChangedSince => "it has changed since, and the two changes cannot be merged".to_owned(),
            Conflict::RemovedSince => "it has been removed since".to_owned(),
            Conflict::Occupied(staying) => format!("it is now a folder that holds {staying}; move that away first"),
            Conflict::InUse => "another program has it open; close it there and run the same command again".to_owned(),
            Conflict::Shared => "another call, or a person, may have made this change".to_owned(),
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

fn without_folders<'a>(puts: &[&'a Planned]) -> Vec<&'a Planned> {
    puts.iter().copied().filter(|planned| !planned.goal.is_of_folder()).collect()
}

fn deed(planned: &Planned) -> &'static str {
    match &planned.action {
        Action::Put(_, Some(_)) => "merged",
        Action::Put(Some(to), _) if !to.is_folder() => "restored",
        _ => "removed",
    }
}

/// As in "3 files restored, 1 removed".
fn sum(files: &[&Planned]) -> String {
    let mut parts = Vec::new();
    for wanted in ["restored", "merged", "removed"] {
        match files.iter().filter(|planned| deed(planned) == wanted).count() {
            0 => {}
            count if parts.is_empty() => parts.push(format!("{} {wanted}", plural(count, "file"))),
            count => parts.push(format!("{count} {wanted}")),
        }
    }
    parts.join(", ")
}

fn listed(lines: Vec<String>) -> String {
    let more = lines.len().saturating_sub(MOST_LISTED);
    let rest = (more > 0).then(|| format!("and {more} more"));
    lines.into_iter().take(MOST_LISTED).chain(rest).map(|line| format!("  {line}\n")).collect()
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
