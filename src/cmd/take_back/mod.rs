//! Carrying out an undo, a redo or a restore: plan every file, keep what will be replaced, write, log, and tell.

mod current;
mod log;
mod tell;
mod write;

use std::io;
use std::mem::take;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};
use foldhash::HashSet;

use self::current::CurrentFiles;
use self::tell::Account;
use super::catch_up;
use super::invocation::{Invocation, now};
use crate::model::call::Caller;
use crate::model::file::FileType;
use crate::model::path::{FilePath, show};
use crate::model::record::Record;
use crate::store::undoing::{Intention, Undoing};
use crate::undo::goal::{Goal, Reversal};
use crate::undo::plan::{self, Manner};
use crate::worktree::Sweeps;

#[derive(clap::Args, Clone, Copy)]
pub struct Flags {
    /// Show what would be done, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Go ahead even where later changes are in the way. They are kept, and `hookguard redo` brings them back
    #[arg(long)]
    pub force: bool,
}

/// What a command has chosen to take back.
pub struct Order {
    pub goals: Vec<Goal>,
    pub manner: Manner,
    /// What the same command is to choose again if this one is cut short.
    pub subject: String,
    /// The session and the project that made the changes, for the log.
    pub session: String,
    pub project: FilePath,
    pub reason: &'static str,
    /// The changes, in words.
    pub what: String,
    pub remark: Option<String>,
}

pub struct Operation {
    pub invocation: Invocation,
    cwd: FilePath,
    verb: &'static str,
    request: String,
    flags: Flags,
    /// `None` for a dry run that cannot write the state directory.
    undoing: Option<Undoing>,
    /// The same request, if that was cut short.
    resumed: Option<Intention<'static>>,
    /// No hook sweeps the trees meanwhile.
    _sweeps: Option<Sweeps>,
}

impl Operation {
    /// `request` tells this use of the command from others, and `paths` are those that the user gave.
    pub fn begin(
        verb: &'static str,
        request: String,
        cwd: &FilePath,
        paths: &[FilePath],
        flags: Flags,
    ) -> Result<Self> {
        let invocation = catch_up::invocation(cwd)?;
        let request = format!("{verb} {cwd} {request}");
        let mut undoing = match Undoing::lock(&invocation.state) {
            Ok(undoing) => Some(undoing),
            Err(_) if flags.dry_run => None,
            Err(error) => return Err(unwritable(&invocation, verb, &error)),
        };
        let mut resumed = None;
        let mut sweeps = None;
        if let Some(undoing) = &mut undoing {
            if let Some(unfinished) = undoing.unfinished()? {
                log::finish(&invocation, &unfinished)?;
                resumed = (unfinished.request == request).then_some(unfinished);
            }
            sweeps = Some(catch_up::sweep(&invocation, paths).map_err(|error| unwritable(&invocation, verb, &error))?);
            paths.iter().try_for_each(|path| catch_up::note_missing(&invocation, path))?;
        }
        Ok(Self { invocation, cwd: cwd.clone(), verb, request, flags, undoing, resumed, _sweeps: sweeps })
    }

    pub fn unfinished_subject(&self) -> Option<&str> {
        self.resumed.as_ref().map(|resumed| resumed.subject.as_str())
    }

    pub fn carry_out(&mut self, mut order: Order) -> Result<ExitCode> {
        if let Some(resumed) = &self.resumed {
            resume_folders(&mut order.goals, resumed);
        }
        let files = CurrentFiles::read(&self.invocation, &order.project, &order.goals, !self.flags.dry_run);
        let plan = plan::plan(take(&mut order.goals), &files, order.manner, self.flags.force);
        let account =
            Account { verb: self.verb, order: &order, invocation: &self.invocation, cwd: &self.cwd, plan: &plan };
        let may_write = !self.flags.dry_run && plan.iter().all(|planned| planned.conflict().is_none());
        let (true, Some(undoing)) = (may_write, &mut self.undoing) else {
            self.invocation.copies.settle_tally();
            return account.not_done(self.flags.dry_run);
        };

        let id = match &self.resumed {
            Some(resumed) => resumed.id.clone(),
            None => format!("{}-{}", self.verb, now().as_microsecond()),
        };
        let caller = Caller {
            id,
            tool: self.verb.to_owned(),
            session: order.session.clone(),
            project: order.project.clone(),
            ..Caller::default()
        };
        let records = plan.iter().map(|planned| log::record(&caller, order.reason, planned, &files)).collect();
        let intention =
            Intention { id: caller.id.clone(), request: self.request.clone(), subject: order.subject.clone(), records };
        undoing.begin(&intention).map_err(|error| unwritable(&self.invocation, self.verb, &error))?;

        let results = write::all(&self.invocation, &caller.id, &plan);
        let mut done = Vec::new();
        for (position, planned) in plan.iter().enumerate() {
            let is_news = planned.is_put() || !planned.goal.was_undone;
            if is_news && results[position].is_ok() {
                done.push(&intention.records[position]);
            }
        }
        let logged = log::append(&self.invocation, &done);
        let status = account.done(&results)?;
        logged.context("the files were written, but the log was not; run the same command again")?;
        if results.iter().any(Result::is_err) {
            return Ok(status);
        }
        // From here on the same command is a new one, so nothing may come between this and the exit.
        undoing.end()?;
        std::process::exit(i32::from(status != ExitCode::SUCCESS))
    }
}

/// A folder gets its mode last. One that lacks it after a kill must not pass for one that somebody has changed.
fn resume_folders(goals: &mut Vec<Goal>, resumed: &Intention<'_>) {
    let is_folder_put = |record: &&Record<'_>| record.after_type == FileType::Folder && record.replaced_something();
    let goal = |record: &Record<'_>| {
        let reversal = Reversal { from: record.before_version(), to: record.after_version(), no_copy: None };
        Goal { calls: record.undoes.clone(), ..Goal::exactly(record.file(), reversal) }
    };
    let folders: Vec<Goal> = resumed.records.iter().filter(is_folder_put).map(goal).collect();
    let paths: HashSet<&FilePath> = folders.iter().map(|goal| &goal.path).collect();
    goals.retain(|goal| !paths.contains(&goal.path));
    goals.extend(folders);
}

fn unwritable(invocation: &Invocation, verb: &str, error: &io::Error) -> anyhow::Error {
    let state = show(&invocation.state);
    match error.kind() {
        io::ErrorKind::ReadOnlyFilesystem | io::ErrorKind::PermissionDenied => anyhow!(
            "nothing was changed: {state} cannot be written ({}). Inside an agent's sandbox it never can, so this has to run \
             outside: run `hookguard {verb}` with the same arguments in a terminal of your own, or let the agent run it \
             without the sandbox",
            error.kind()
        ),
        kind => anyhow!("nothing was changed: {state} cannot be written ({kind}); see `hookguard doctor`"),
    }
}
