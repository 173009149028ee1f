//! The arguments that `report`, `log` and `show` share: which logs to read, and which records.

use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use jiff::ZonedDateTime;

use crate::host::file;
use crate::model::path::{printable, resolve};
use crate::report::scope::{Edge, Period, Place, Scope, local, moment};
use crate::store::history::History;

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

    /// As they would be given from any folder.
    pub fn absolute(&self) -> Result<Vec<String>> {
        self.sources.iter().map(|source| Ok(path::absolute(source)?.to_string_lossy().into_owned())).collect()
    }
}

#[derive(clap::Args)]
pub struct Filter {
    /// From this time: a while ago (90m, 24h, 7d), a local date or time, `today`, `yesterday`, or `all`
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// Up to this time; a date includes that whole day
    #[arg(long, value_name = "WHEN")]
    until: Option<String>,
    /// Only this session; a unique start or end of its id will do
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only this project, by its folder's path or name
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
        let read = |flag: &str, text: &str, edge| time(flag, text, edge, now);
        let until = self.until.as_deref().map(|text| read("--until", text, Edge::End)).transpose()?;
        let since = match self.since.as_deref() {
            Some("all") => None,
            Some(text) => Some(read("--since", text, Edge::Start)?),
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
        let session = self.session.as_deref().map(|part| history.session_id(part)).transpose()?;
        let project = self.project.as_deref().map(|project| place(project, true)).transpose()?;
        Ok(Scope { period: Period { since, until }, session, project })
    }
}

/// The time that was given for an option.
pub fn time(flag: &str, text: &str, edge: Edge, now: &ZonedDateTime) -> Result<jiff::Timestamp> {
    moment(text, edge, now).with_context(|| {
        let forms = "24h, 7d, today, 2026-03-01, \"2026-03-01 14:30\" or 2026-03-01T14:30:00Z";
        format!("{flag} `{}` is not a time; give one like {forms}", printable(text))
    })
}

/// With `anywhere`, a relative path also stands for all that end in it.
pub fn place(given: &Path, anywhere: bool) -> Result<Place> {
    let absolute = resolve(&path::absolute(given).context("cannot find the current folder")?, "");
    let text = |path: &Path| path.to_string_lossy().into_owned();
    let anywhere = anywhere && !given.has_root() && given.file_name().is_some();
    let name = text(if anywhere { given } else { &absolute });
    Ok(Place { name, roots: vec![text(&absolute), text(&file::real_path(&absolute))], anywhere })
}
