//! The turns that `bisect` searches, and the goals that give the tree as it was between them.

use anyhow::{Result, bail};
use foldhash::HashSet;
use jiff::tz::TimeZone;

use crate::cmd::invocation::Invocation;
use crate::cmd::review::Accounts;
use crate::cmd::scope::{self, ScopeArgs};
use crate::cmd::secrecy::Secrecy;
use crate::cmd::take_back::files_moved;
use crate::model::path::{FilePath, printable};
use crate::model::record::{Kind, Record};
use crate::report::patch::FileDiff;
use crate::report::scope::local;
use crate::report::terminal::opening;
use crate::report::turns::short_id;
use crate::store::history::History;
use crate::undo::goal::Goal;
use crate::undo::scope::{Scope, Span};
use crate::undo::selection::{GitReach, IfUndone, Selection};

const PROMPT_START: usize = 48;

pub struct Turns<'a> {
    invocation: &'a Invocation,
    cwd: &'a FilePath,
    /// If there are any, only the files at and under these move.
    paths: Vec<FilePath>,
    selection: Selection,
    /// The last record of each turn that changed files, oldest first. There is at least one.
    last_records: Vec<Record<'static>>,
    /// The scope in words.
    pub what: String,
}

impl<'a> Turns<'a> {
    pub fn of(invocation: &'a Invocation, cwd: &'a FilePath, args: &ScopeArgs) -> Result<Self> {
        let paths = args.paths(cwd);
        let span = match args.span(&History::local(&invocation.state))? {
            Span::LatestTurn => Span::Session(None),
            span => span,
        };
        let all = scope::select(invocation, cwd, &Scope::new(&span, &paths))?.unwrap_or_default();
        let has_files = |record: &Record<'_>| record.kind != Kind::Git || !record.files.is_empty();
        let selection = all.only(|record| has_files(record) && record.file().is_within(&invocation.project));
        let last_records: Vec<Record<'_>> = selection.turns().into_iter().cloned().collect();
        if last_records.is_empty() {
            bail!(
                "nothing to search: no turn of that time has changes here that are not undone; see `hookguard sessions`"
            );
        }
        Ok(Self { invocation, cwd, paths, what: scope::describe(&span, &selection), selection, last_records })
    }

    pub fn count(&self) -> usize {
        self.last_records.len()
    }

    pub fn id(&self, position: usize) -> &str {
        short_id(&self.last_records[position].turn)
    }

    /// The goals that leave only the first so many turns. What git brought during the others goes too, though git stays.
    pub fn goals(&self, kept: usize) -> Vec<Goal> {
        let later: HashSet<&str> = self.last_records[kept..].iter().map(|record| &*record.turn).collect();
        let is_wanted =
            |link: &Record<'_>| self.paths.is_empty() || self.paths.iter().any(|it| link.file().is_within(it));
        let moved = |record: &Record<'_>| {
            let links = if record.unsure { Vec::new() } else { files_moved(self.invocation, record) };
            links.into_iter().filter(is_wanted).collect()
        };
        let selection = self.selection.only(|record| later.contains(&*record.turn));
        selection.goals_with(&|_| GitReach { has_head: true, has_stash: true }, &moved, IfUndone::Skip)
    }

    /// The state that has the first so many turns, in words.
    pub fn state(&self, kept: usize) -> String {
        match kept {
            _ if kept == self.count() => "as it is now".to_owned(),
            0 => format!("before the turn {}", printable(self.id(0))),
            _ => format!("after the turn {}", printable(self.id(kept - 1))),
        }
    }

    /// A line for each of the turns at these positions: its id, its time and the start of its prompt.
    pub fn lines(&self, positions: std::ops::Range<usize>) -> Result<Vec<String>> {
        let secrecy = Secrecy::new(self.cwd, &self.invocation.project)
            .informed(self.invocation, self.selection.chosen.iter().map(|it| &it.record))?;
        let mut accounts = Accounts::new(&self.invocation.state);
        let line = |last: &Record<'_>| {
            let changes = self.selection.live().filter(|record| record.turn == last.turn).map(FileDiff::of_record);
            let prompt = accounts.prompt(last).unwrap_or_default();
            let prompt = opening(secrecy.quote(&prompt, changes, &self.invocation.project), PROMPT_START);
            let time = local(last.turn_at.unwrap_or(last.at), &TimeZone::system());
            format!("{}  {time}  {prompt}", printable(short_id(&last.turn))).trim_end().to_owned()
        };
        Ok(self.last_records[positions].iter().map(line).collect())
    }
}
