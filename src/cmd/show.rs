//! `hookguard show`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use indexmap::IndexMap;
use jiff::tz::TimeZone;

use super::filter::Logs;
use super::invocation::Invocation;
use super::review::{self, Accounts, Contents};
use super::secrecy::Secrecy;
use super::{pager, scope};
use crate::host::path;
use crate::model::path::{FilePath, file_name, show};
use crate::model::record::{Kind, Record};
use crate::report::patch::{FileDiff, net};
use crate::report::story::call::Story;
use crate::report::story::turn::TurnStory;
use crate::report::story::{Length, history, is_of_call};
use crate::report::turns::Turn;
use crate::store::history::History;

#[derive(clap::Args)]
#[command(after_help = "Example:
  hookguard show toolu_01Xq7
  hookguard show e006bb8b
  hookguard show src/main.rs
  hookguard show 9fKd2 src/api")]
pub struct Args {
    /// The id of a call or a turn (a unique start or end will do); or a file or folder, for its latest change
    #[arg(value_name = "ID|PATH")]
    subject: PathBuf,
    /// Only these of its files, or those under these folders
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Give the whole diff of every file, however many there are, and the whole prompt and command
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    logs: Logs,
}

/// What a story is told from.
struct Teller {
    cwd: FilePath,
    invocation: Invocation,
    history: History,
    paths: Vec<FilePath>,
    length: Length,
    are_logs_gathered: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (cwd, invocation) = args.logs.here()?;
    let subject = scope::given(&cwd, &args.subject);
    args.logs.catch_up(&invocation, subject.clone());
    let mut teller = Teller {
        history: args.logs.history()?,
        paths: args.paths.iter().map(|path| scope::given(&cwd, path)).collect(),
        length: if args.all { Length::Full } else { Length::Short },
        are_logs_gathered: args.logs.are_gathered(),
        cwd,
        invocation,
    };
    let word = args.subject.to_string_lossy();
    // What is on the disk, or has a folder in it, is a path.
    let may_be_id = args.subject.components().count() == 1 && args.subject.symlink_metadata().is_err();
    if let Some((id, path)) = latest_change(&teller.history, &subject)? {
        teller.paths.push(path);
        teller.call(&id)?;
    } else if may_be_id && let Some(id) = teller.history.call_id(&word)? {
        teller.call(&id)?;
    } else if may_be_id && let Some(id) = teller.history.turn_id_if_any(&word)? {
        teller.turn(&id)?;
    } else {
        bail!(
            "no call in the log has an id like `{}` or changed such a file, and no turn has that id; see `hookguard log`",
            show(&args.subject)
        );
    }
    Ok(ExitCode::SUCCESS)
}

impl Teller {
    fn call(&self, id: &str) -> Result<()> {
        let all = self.history.select(id, |record| record.id == id || record.by == id)?;
        let (records, caused): (Vec<Record<'_>>, Vec<Record<'_>>) = all.into_iter().partition(|it| it.id == id);
        let first = records.first().context("the log no longer has that call")?;
        let project = FilePath::from_text(&first.project);
        let secrecy = self.secrecy(&records)?;
        let mut accounts = Accounts::new(&self.invocation.state);
        let prompt = accounts.prompt(first).filter(|_| is_of_call(first));
        let of_turn = if prompt.is_some() { self.records_of_turn(&first.turn)? } else { Vec::new() };
        let command = if is_of_call(first) { accounts.command(first) } else { None };
        let story = Story {
            records: &records,
            caused: &caused,
            prompt: prompt
                .as_deref()
                .map(|text| secrecy.quote(text, of_turn.iter().map(FileDiff::of_record), &project)),
            command: command.map(|text| secrecy.quote(text, records.iter().map(FileDiff::of_record), &project)),
            paths: &self.paths,
            length: self.length,
            zone: &TimeZone::system(),
        };
        let contents = self.contents(&secrecy, &project);
        Ok(pager::page(|out| story.tell(&contents, |text| out.write_all(text.as_bytes())))?)
    }

    fn turn(&self, id: &str) -> Result<()> {
        let records = self.records_of_turn(id)?;
        let first = records.first().context("the log no longer has that turn")?;
        let project = FilePath::from_text(&first.project);
        let secrecy = self.secrecy(&records)?;
        let mut accounts = Accounts::new(&self.invocation.state);
        let mut turns = review::turns_since(&self.invocation, &self.history, first.turn_at.unwrap_or(first.at))?;
        let mut turn = turns.remove(id).unwrap_or_else(|| Turn::idle(first));
        let changes = records.iter().map(FileDiff::of_record);
        turn.prompt = accounts.prompt(first).map(|text| secrecy.quote(&text, changes, &project).to_owned());

        let mut by_call: IndexMap<&str, Vec<&Record<'_>>> = IndexMap::new();
        for record in &records {
            by_call.entry(&record.id).or_default().push(record);
        }
        let command = |(id, of_call): (_, Vec<&Record<'_>>)| {
            let changes = of_call.iter().map(|record| FileDiff::of_record(record));
            Some((id, secrecy.quote(accounts.command(of_call[0])?, changes, &project).to_owned()))
        };
        let contents = self.contents(&secrecy, &project);
        let mut diffs = net::diffs(&turn.goals, &project, &contents);
        diffs.retain(|diff| self.paths.is_empty() || self.paths.iter().any(|path| diff.path.is_within(path)));
        let story = TurnStory {
            turn: &turn,
            records: &records,
            commands: &by_call.into_iter().filter_map(command).collect(),
            diffs: &diffs,
            length: self.length,
            zone: &TimeZone::system(),
        };
        Ok(pager::page(|out| story.tell(&contents, |text| out.write_all(text.as_bytes())))?)
    }

    fn records_of_turn(&self, id: &str) -> Result<Vec<Record<'static>>> {
        self.history.select(id, |record| record.turn == id)
    }

    fn secrecy(&self, shown: &[Record<'static>]) -> Result<Secrecy> {
        Secrecy::new(&self.cwd, &self.invocation.project).informed(&self.invocation, shown.iter())
    }

    fn contents<'a>(&'a self, secrecy: &'a Secrecy, project: &FilePath) -> Contents<'a> {
        let mut contents = Contents::new(&self.invocation, secrecy, [project.as_str()]);
        contents.are_gathered = self.are_logs_gathered;
        contents
    }
}

/// Its id, and the path as the log has it. A symlink stands for itself if it changed, and else for what it leads to.
fn latest_change(history: &History, given: &FilePath) -> Result<Option<(String, FilePath)>> {
    for path in [given.clone(), path::followed(&given.to_path())] {
        let is_change = |record: &Record<'_>| {
            record.kind != Kind::Git && history::is_listed(record) && record.file().is_within(&path)
        };
        if let Some(record) = history.backwards(file_name(&path), |mut records| (&mut records).find(is_change))? {
            return Ok(Some((record.id.into_owned(), path)));
        }
    }
    Ok(None)
}
