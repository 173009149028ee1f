//! Carrying out an undo, a redo or a restore: plan every file, keep what will be replaced, write, log, and tell.

mod current;
mod git;
mod log;
mod order;
mod tell;
mod visit;
mod write;

use std::io;
use std::mem::take;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};
use foldhash::HashSet;

use self::current::{CurrentFiles, Purpose};
pub use self::git::{GitWish, files_moved};
pub use self::order::Order;
use self::tell::Account;
pub use self::visit::Visit;
use super::catch_up;
use super::invocation::{Invocation, now};
use crate::model::call::Caller;
use crate::model::file::FileType;
use crate::model::path::{FilePath, show};
use crate::model::record::Record;
use crate::store::undoing::{Intention, Undoing};
use crate::undo::goal::{Goal, Source};
use crate::undo::merge::OnConflict;
use crate::undo::plan::{self, Breadth, Planned, Wishes};
use crate::worktree::Sweeps;

#[derive(clap::Args, Clone, Copy)]
pub struct Flags {
    /// Show what would be done, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Where later changes conflict, give those lines their earlier text. What that replaces is kept.
    /// With `undo`, also take a turn that is still running, or was made on another branch or in another repository
    #[arg(long)]
    pub force: bool,
}

impl Flags {
    pub fn wishes(self, breadth: Breadth) -> Wishes {
        Wishes { breadth, on_conflict: OnConflict::forced(self.force) }
    }
}

pub struct Operation {
    pub invocation: Invocation,
    cwd: FilePath,
    verb: &'static str,
    request: String,
    flags: Flags,
    /// `None` for a dry run that cannot write the state directory.
    undoing: Option<Undoing>,
    /// What an earlier run of this very request meant to do, if it was cut short.
    resumed: Option<Intention<'static>>,
    /// No hook sweeps the trees meanwhile.
    sweeps: Option<Sweeps>,
}

/// An order, with what is to become of each file.
pub struct Prepared {
    pub order: Order,
    pub plan: Vec<Planned>,
    files: CurrentFiles,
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
            if let Some(mut unfinished) = undoing.unfinished()? {
                log::finish(&invocation, &mut unfinished, undoing)?;
                resumed = (unfinished.request == request).then_some(unfinished);
            }
            sweeps = Some(catch_up::sweep(&invocation, paths).map_err(|error| unwritable(&invocation, verb, &error))?);
            paths.iter().try_for_each(|path| catch_up::look_where_unwatched(&invocation, path))?;
        }
        Ok(Self { invocation, cwd: cwd.clone(), verb, request, flags, undoing, resumed, sweeps })
    }

    /// What the same command had chosen, if it was cut short.
    pub fn unfinished_subject(&self) -> Option<&str> {
        self.resumed.as_ref().map(|resumed| resumed.subject.as_str())
    }

    /// Unless this is a dry run, each file that may be replaced is kept on the way.
    pub fn prepare(&mut self, mut order: Order) -> Prepared {
        self.resumed = self.resumed.take().filter(|resumed| resumed.subject == order.subject);
        if let Some(resumed) = &self.resumed {
            resume_folders(&mut order.goals, resumed);
        }
        let purpose = if self.flags.dry_run { Purpose::Looking } else { Purpose::Replacing };
        let mut files = CurrentFiles::read(&self.invocation, &order.project, &order.goals, purpose);
        files.going_stores = order.git.going_stores();
        let plan = plan::plan(take(&mut order.goals), &files.with(&self.invocation), &order.wishes);
        self.invocation.copies.settle_tally();
        Prepared { order, plan, files }
    }

    fn account<'a>(&'a self, prepared: &'a Prepared) -> Account<'a> {
        let Prepared { order, plan, .. } = prepared;
        Account { verb: self.verb, flags: self.flags, order, invocation: &self.invocation, cwd: &self.cwd, plan }
    }

    /// All that it would write and leave, if it would write anything.
    pub fn preview(&self, prepared: &Prepared) -> Option<String> {
        let account = self.account(prepared);
        (account.has_writes() && !account.is_stopped()).then(|| account.preview())
    }

    fn carry_out(&mut self, prepared: &Prepared) -> Result<ExitCode> {
        let account = self.account(prepared);
        let Prepared { order, plan, files } = prepared;
        if !account.is_stopped() {
            order.git.check().context(account.nothing_changed())?;
        }
        if self.flags.dry_run || account.is_stopped() {
            return account.not_done();
        }

        let caller = Caller {
            id: self
                .resumed
                .as_ref()
                .map_or_else(|| format!("{}-{}", self.verb, now().as_microsecond()), |it| it.caller.id.clone()),
            tool: self.verb.to_owned(),
            session: order.records.last().map(|last| last.session.to_string()).unwrap_or_default(),
            project: order.project.clone(),
            ..Caller::default()
        };
        let records = plan.iter().map(|planned| log::record(&caller, order, planned, files)).collect();
        let (request, subject) = (self.request.clone(), order.subject.clone());
        let intention = Intention { caller, request, subject, rewinds: order.git.steps(), records };
        let replaced = plan.iter().filter(|planned| planned.is_put()).filter_map(|planned| planned.now?.hash);
        let is_begun = self.invocation.copies.sync(replaced).and_then(|()| self.undoing()?.begin(&intention));
        is_begun.map_err(|error| unwritable(&self.invocation, self.verb, &error))?;

        let message = format!("hookguard {}: {}", self.verb, order.what);
        order.git.apply(&message).context("no file was changed; run the same command again to finish")?;
        let results = write::all(&self.invocation, &intention.caller.id, plan, files);
        let logged = self.log(prepared, &intention, &results);
        let account = self.account(prepared);
        let status = account.done(&intention.caller.id, &results)?;
        logged.context("the files were written, but the log was not; run the same command again")?;
        account.tell_sessions(&results);
        if results.iter().all(Result::is_ok) {
            self.undoing()?.end()?;
        }
        Ok(status)
    }

    /// Carries the plan out as the last act of the process. From the end of the intention on, the same command is a new
    /// one, so nothing that takes time may come between that and the exit.
    pub fn carry_out_and_exit(&mut self, prepared: &Prepared) -> Result<ExitCode> {
        let status = self.carry_out(prepared)?;
        std::process::exit(i32::from(status != ExitCode::SUCCESS))
    }

    fn undoing(&self) -> io::Result<&Undoing> {
        self.undoing.as_ref().ok_or(io::ErrorKind::PermissionDenied.into())
    }

    fn log(
        &mut self,
        prepared: &Prepared,
        intention: &Intention<'static>,
        results: &[io::Result<()>],
    ) -> io::Result<()> {
        let Prepared { order, plan, .. } = prepared;
        let caller = &intention.caller;
        let mut records = Vec::new();
        let mut marks = Vec::new();
        for ((planned, record), _) in
            plan.iter().zip(&intention.records).zip(results).filter(|(_, result)| result.is_ok())
        {
            if planned.is_put() || (!record.undoes.is_empty() && !planned.goal.was_undone) {
                records.push(record.clone());
            }
            marks.extend(log::further_marks(caller, order, planned));
        }
        // The log is read from its end, where what was left has to be met first.
        records.append(&mut marks);
        log::append(&self.invocation, records)?;
        if !intention.rewinds.is_empty() {
            self.sweeps = None;
            self.sweeps =
                Some(catch_up::sweep_after_rewind(&self.invocation, &log::roots(&intention.rewinds), caller)?);
        } else if plan.iter().any(|planned| planned.is_put() && planned.now.is_none()) {
            // If a file went again before its tree's index had it, no sweep would miss it.
            self.sweeps = None;
            self.sweeps = Some(catch_up::sweep(&self.invocation, std::slice::from_ref(&order.project))?);
        }
        log::append(&self.invocation, order.git.marks(caller))?;
        log::sync(&self.invocation)
    }
}

/// A folder gets its mode last. One that lacks it after a kill must not pass for one that somebody has changed.
fn resume_folders(goals: &mut Vec<Goal>, resumed: &Intention<'_>) {
    let is_folder_put = |record: &&Record<'_>| record.after_type == FileType::Folder && record.replaced_something();
    let goal = |record: &Record<'_>| {
        let sources = record.undoes.iter().map(|cause| Source::sure(record.file(), cause));
        Goal { sources: sources.collect(), ..Goal::exactly(record.file(), record.after_version()) }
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
