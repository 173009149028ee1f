//! The arguments that `report`, `log`, `show` and `sessions` share: which logs to read, and which records.

use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use jiff::ZonedDateTime;

use super::invocation::Invocation;
use super::when;
use super::{bisect, catch_up, review};
use crate::host::env;
use crate::host::path::{followed, typed};
use crate::model::path::{FilePath, resolve};
use crate::model::record::Record;
use crate::report::scope::{Period, Place, Scope, local};
use crate::report::story::is_of_call;
use crate::store::history::History;
use crate::worktree::locate::Checkout;

#[derive(clap::Args)]
pub struct Logs {
    /// Read the logs in this folder, at any depth, instead of this machine's; repeat it to merge several
    #[arg(long = "log", value_name = "DIR")]
    sources: Vec<PathBuf>,
}

impl Logs {
    pub fn are_gathered(&self) -> bool {
        !self.sources.is_empty()
    }

    pub fn history(&self) -> Result<History> {
        if self.are_gathered() { History::checked(&self.sources) } else { Ok(History::local(&super::state_dir()?)) }
    }

    /// The current folder, and the state and config for it. Gathered logs can be read where there is no state directory.
    pub fn here(&self) -> Result<(FilePath, Invocation)> {
        if self.are_gathered() && env::state_dir().is_none() {
            let cwd = catch_up::cwd()?;
            return Ok((cwd.clone(), Invocation::of_command(PathBuf::new(), cwd)));
        }
        review::here()
    }

    /// Logs what has become of the path unseen, so that its history is whole.
    pub fn catch_up(&self, invocation: &Invocation, path: FilePath) {
        if !self.are_gathered() && bisect::reminder().is_none() {
            review::catch_up(invocation, &[path]);
        }
    }

    /// As they would be given from any folder.
    pub fn absolute(&self) -> Result<Vec<String>> {
        self.sources.iter().map(|source| Ok(path::absolute(source)?.to_string_lossy().into_owned())).collect()
    }
}

#[derive(clap::Args)]
pub struct Filter {
    /// From this time: a while ago (90m, 24h, 7d), a time of day, a date, `today`, `yesterday`, `all`, or a turn's id
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// Up to this time; a date includes that whole day, and a turn's id that turn
    #[arg(long, value_name = "WHEN")]
    until: Option<String>,
    /// Only this session: its id (a unique start or end will do), or `last`
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only this project, by its folder's path or name; a repository's worktrees are one project
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    #[command(flatten)]
    pub logs: Logs,
}

impl Filter {
    /// Without `--since`, the period is `default_length` long, or has no start.
    pub fn scope(
        &self,
        history: &History,
        now: &ZonedDateTime,
        default_length: Option<jiff::SignedDuration>,
    ) -> Result<Scope> {
        let until = self.until.as_deref().map(|text| when::end(text, history, now)).transpose()?;
        let since = match self.since.as_deref() {
            Some(text) => when::start(text, history, now)?,
            None => default_length.and_then(|length| until.unwrap_or(now.timestamp()).checked_sub(length).ok()),
        };
        if let (Some(since), Some(until)) = (since, until) {
            let [from, to] = [since, until].map(|at| local(at, now.time_zone()));
            ensure!(since < until, "--since ({from}) must be earlier than --until ({to})");
        }
        if let Some(since) = since {
            let from = local(since, now.time_zone());
            ensure!(since <= now.timestamp(), "the period would start in the future ({from}); give an earlier --since");
        }
        let project = self.project.as_deref().map(project).transpose()?;
        let mut scope = Scope { period: Period { since, until }, session: None, project };
        scope.session = match self.session.as_deref() {
            Some("last") => Some(last_session(history, &scope)?),
            Some(part) => Some(history.session_id(part)?),
            None => None,
        };
        Ok(scope)
    }
}

fn last_session(history: &History, scope: &Scope) -> Result<String> {
    let is_wanted = |record: &Record<'_>| is_of_call(record) && scope.concerns(record);
    let last = history.backwards("", |mut records| (&mut records).find(is_wanted))?;
    Ok(last.context("there is no last session: the log has no call")?.session.into_owned())
}

/// A worktree stands for its repository's main tree too, which the records of all its worktrees name.
pub fn project(given: &Path) -> Result<Place> {
    let mut project = place(given, true)?;
    if given.is_dir()
        && let Some(checkout) = Checkout::holding(&followed(&path::absolute(given)?))
        && let Some(main_tree) = checkout.main_tree()
    {
        project.roots.push(main_tree.as_str().to_owned());
    }
    Ok(project)
}

/// With `anywhere`, a relative path also stands for all that end in it.
pub fn place(given: &Path, anywhere: bool) -> Result<Place> {
    let given = &typed(given);
    let absolute = resolve(&path::absolute(given).context("cannot find the current folder")?, "");
    let text = |path: &Path| FilePath::of(path).as_str().to_owned();
    let anywhere = anywhere && !given.has_root() && given.file_name().is_some();
    let name = text(if anywhere { given } else { &absolute });
    let logged = super::scope::as_logged(followed(&absolute));
    Ok(Place { name, roots: vec![text(&absolute), logged.as_str().to_owned()], anywhere })
}
