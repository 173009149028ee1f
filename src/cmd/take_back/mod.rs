//! Carrying out an undo, a redo or a restore: plan every file, keep what will be replaced, write, log, and tell.

mod present;
mod tell;
mod write;

use std::io;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};
use foldhash::HashSet;

pub use self::present::Presents;
use super::catch_up;
use super::invocation::{Invocation, now};
use super::observe::Disk;
use crate::host::{os, parallel};
use crate::model::call::Caller;
use crate::model::decision::Decision;
use crate::model::file::{FileChange, FileState, FileType, Version};
use crate::model::path::{FilePath, show};
use crate::model::record::{Kind, Record};
use crate::rules::book::{self, Effect};
use crate::rules::case::Case;
use crate::rules::facts::Facts;
use crate::store::history::History;
use crate::store::tracked;
use crate::store::undoing::{Intention, Undoing};
use crate::undo::goal::{Goal, Reversal};
use crate::undo::plan::{self, Action, Manner, Planned};
use crate::undo::subject;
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
    /// Those of the changes, for the log.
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
                finish_logging(&invocation, &unfinished)?;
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
        let presents = Presents::of(&self.invocation, &order.project, &order.goals, !self.flags.dry_run);
        let plan = plan::plan(std::mem::take(&mut order.goals), &presents, order.manner, self.flags.force);
        let telling =
            tell::Telling { verb: self.verb, order: &order, invocation: &self.invocation, cwd: &self.cwd, plan: &plan };
        let has_conflict = plan.iter().any(|planned| matches!(planned.action, Action::Conflict(_)));
        let Some(undoing) = self.undoing.as_mut().filter(|_| !self.flags.dry_run && !has_conflict) else {
            self.invocation.copies.settle_tally();
            return telling.not_done(self.flags.dry_run);
        };

        let id = self
            .resumed
            .as_ref()
            .map_or_else(|| format!("{}-{}", self.verb, now().as_microsecond()), |resumed| resumed.id.clone());
        let caller = Caller {
            id,
            tool: self.verb.to_owned(),
            session: order.session.clone(),
            project: order.project.clone(),
            ..Caller::default()
        };
        let records = plan.iter().map(|planned| record(&caller, order.reason, planned, &presents)).collect();
        let intention =
            Intention { id: caller.id.clone(), request: self.request.clone(), subject: order.subject.clone(), records };
        undoing.begin(&intention).map_err(|error| unwritable(&self.invocation, self.verb, &error))?;

        let results = write::all(&self.invocation, &caller.id, &plan);
        let is_news = |planned: &Planned| !planned.goal.was_undone || matches!(planned.action, Action::Put(..));
        let done = intention
            .records
            .iter()
            .zip(&plan)
            .zip(&results)
            .filter(|((_, planned), result)| result.is_ok() && is_news(planned));
        let logged = log(&self.invocation, done.map(|((record, _), _)| record).collect());
        let status = telling.done(&results)?;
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
        let reversal = Reversal { from: record.before_version(), to: record.after_version(), no_copy: String::new() };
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

/// A file that is not written gets a record too, which marks its change as dealt with.
fn record(caller: &Caller, reason: &'static str, planned: &Planned, presents: &Presents<'_>) -> Record<'static> {
    let (after, no_copy) = match planned.action {
        Action::Put(to, _) => (to, presents.no_copy(&planned.goal.path)),
        _ => (planned.now, None),
    };
    Record {
        kind: Kind::Restore,
        undoes: planned.goal.calls.clone(),
        reason: reason.into(),
        no_copy: no_copy.map_or("", <&str>::from).into(),
        ..caller.record(&planned.goal.path, now()).with_versions(planned.now, after)
    }
}

/// Logs what was done, and tracks the files as they now are, so that no sweep takes them for a call's.
fn log(invocation: &Invocation, records: Vec<&Record<'static>>) -> io::Result<()> {
    let paths: Vec<FilePath> = records.iter().map(|record| record.file()).collect();
    let stats = parallel::map(&paths, paths.len() * 2, |path| os::stat(&path.to_path()).ok());
    let facts = Facts { now: now(), tracked: tracked::load(&invocation.state, &paths), ..Facts::default() };
    let case = Case { facts: &facts, lookup: &Disk::new(invocation, None), policy: &invocation.policy };
    let mut decision = Decision::default();
    for ((record, path), stat) in records.into_iter().zip(paths).zip(stats) {
        let record = Record { at: facts.now, ..record.clone() };
        if record.before_version() == record.after_version() {
            decision.records.push(record);
            continue;
        }
        let before = record.before_version().map(FileState::of);
        let state = |(version, stat): (Version, os::Stat)| FileState { version, ..stat.state(None, facts.now) };
        let change = FileChange::new(path, before, record.after_version().zip(stat).map(state), facts.now);
        book::enter(&case, &mut decision, None, &change, record, Effect::Restores);
    }
    invocation.copies.settle_tally();
    catch_up::commit(invocation, decision)
}

/// Clears up after an operation that was cut short, and logs what it had done.
fn finish_logging(invocation: &Invocation, unfinished: &Intention<'static>) -> Result<()> {
    let Some(first) = unfinished.records.first() else { return Ok(()) };
    let history = History::local(&invocation.state);
    let logged =
        history.backwards(&unfinished.id, |records| subject::of_id(records, &unfinished.id, subject::began(first)))?;
    let key = |record: &Record<'_>| (record.file(), record.after_version());
    let logged: HashSet<_> = logged.iter().map(|marked| key(&marked.record)).collect();
    let goals: Vec<Goal> =
        unfinished.records.iter().map(|record| Goal { path: record.file(), ..Goal::default() }).collect();
    for (position, goal) in goals.iter().enumerate() {
        // Most never had one.
        let _ = std::fs::remove_file(write::temp_path(&goal.path, &unfinished.id, position));
    }
    let presents = Presents::of(invocation, &invocation.project, &goals, false);
    let was_done =
        |record: &&Record<'static>| plan::Files::current(&presents, &record.file()).version == record.after_version();
    let unlogged = unfinished
        .records
        .iter()
        .filter(|record| record.before_version() != record.after_version() && !logged.contains(&key(record)));
    Ok(log(invocation, unlogged.filter(was_done).collect())?)
}
