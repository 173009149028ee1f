//! The arguments that `undo` and `diff` share: which turn, session or period, and which paths.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::here::Here;
use super::invocation::Invocation;
use super::when;
use crate::host::{env, os, path};
use crate::model::path::{FOLDS_CASE, FilePath, folded, printable, resolve, shell_word};
use crate::model::record::Record;
use crate::report::scope::{Edge, local};
use crate::report::turns::short_id;
use crate::store::history::History;
use crate::undo::checkouts::NetCheckout;
use crate::undo::scope::{self, Scope, Span, is_of_turn};
use crate::undo::selection::{Selection, is_named_by};
use crate::worktree::repository::CommitHistory;

#[derive(clap::Args, Debug)]
pub struct ScopeArgs {
    /// Only these files, or the files under these folders
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A whole session: its id (a unique start or end will do), or `last`
    #[arg(long, value_name = "ID", conflicts_with_all = ["since", "turn"])]
    session: Option<String>,
    /// One turn, by the id that `hookguard sessions` gives
    #[arg(long, value_name = "ID", conflicts_with = "since")]
    turn: Option<String>,
    /// All since this time: a while ago (90m, 8h), a time of day, a date, `today`, `yesterday`, or the start of the turn with this id
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
}

/// A path that the user gave, as the log has it. It may be a symlink that a call replaced.
pub fn given(cwd: &FilePath, path: &Path) -> FilePath {
    as_logged(path::unfollowed(&resolve(&cwd.to_path(), path::typed(path))))
}

/// The disk cannot tell the case of a name that is gone, so the latest records do.
pub fn as_logged(path: FilePath) -> FilePath {
    const MOST_SEARCHED: usize = 50_000;
    let is_gone = |path: &FilePath| os::stat(&path.to_path()).is_err();
    if !FOLDS_CASE || !is_gone(&path) {
        return path;
    }
    let Some(state) = env::state_dir() else { return path };
    let wanted = folded(&path);
    let depth = path.ancestors().count();
    let spelling = |record: Record<'_>| {
        let file = record.file();
        let part = file.ancestors().nth(file.ancestors().count().checked_sub(depth)?)?;
        (folded(part) == wanted).then(|| FilePath::from_text(part))
    };
    let found = History::local(&state).backwards("", |records| records.take(MOST_SEARCHED).find_map(spelling));
    // If that one is there, this volume tells the two apart.
    found.ok().flatten().filter(is_gone).unwrap_or(path)
}

impl ScopeArgs {
    pub fn paths(&self, cwd: &FilePath) -> Vec<FilePath> {
        self.paths.iter().map(|path| given(cwd, path)).collect()
    }

    /// These arguments as they would be typed, each after a space. `turn` is given as `--turn`.
    pub fn words(&self, turn: Option<&str>) -> String {
        let options = [("turn", turn), ("session", self.session.as_deref()), ("since", self.since.as_deref())];
        let options = options.iter().filter_map(|(name, value)| Some(format!(" --{name} {}", shell_word((*value)?))));
        let paths = self.paths.iter().map(|path| {
            let path = if path.to_string_lossy().starts_with('-') { Path::new(".").join(path) } else { path.clone() };
            format!(" {}", shell_word(&FilePath::of(&path)))
        });
        options.chain(paths).collect()
    }

    pub fn span(&self, history: &History) -> Result<Span> {
        Ok(match (&self.session, &self.turn, &self.since) {
            (Some(last), ..) if last == "last" => Span::Session(None),
            (Some(part), ..) => Span::Session(Some(history.session_id(part)?)),
            (_, Some(part), _) => Span::Turn(history.turn_id(part)?),
            (.., Some(when)) => Span::Since(when::point("--since", when, Edge::Start, history)?.time),
            _ => {
                self.paths.iter().try_for_each(|path| refuse_id(history, path))?;
                Span::LatestTurn
            }
        })
    }
}

/// What to say if the latest turn changed nothing at the paths. `command` is the one that was run, without its scope.
pub fn not_in_latest_turn(invocation: &Invocation, args: &ScopeArgs, paths: &[FilePath], command: &str) -> String {
    let is_there = |record: &Record<'_>| {
        record.turn_at.is_some()
            && record.is_link()
            && is_of_turn(record)
            && paths.iter().any(|path| is_named_by(&record.file(), path))
    };
    let last = History::local(&invocation.state).backwards("", |mut records| (&mut records).find(is_there));
    let advice = match last.ok().flatten() {
        Some(last) => {
            format!("for the last one that did: hookguard {command}{}", args.words(Some(short_id(&last.turn))))
        }
        None => "`hookguard log PATH` lists a file's changes".to_owned(),
    };
    format!("the latest turn changed nothing there; {advice}")
}

/// An id that another command has printed is easily given in place of a path.
fn refuse_id(history: &History, path: &Path) -> Result<()> {
    let word = path.to_string_lossy();
    let looks_like_id = word.len() >= 8 && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    if looks_like_id && path.symlink_metadata().is_err() {
        ensure!(history.turn_id(&word).is_err(), "{word} is a turn, and no path; write `--turn {word}`");
        ensure!(history.session_id(&word).is_err(), "{word} is a session, and no path; write `--session {word}`");
        let is_call = history.call_id(&word).is_ok_and(|id| id.is_some());
        ensure!(!is_call, "{word} is a call, and no path; write `hookguard show {word}` or `hookguard restore {word}`");
    }
    Ok(())
}

/// The scope in words.
pub fn describe(span: &Span, selection: &Selection) -> String {
    let zone = TimeZone::system();
    match (span, selection.chosen.last().map(|marked| &marked.record)) {
        (Span::Since(time), _) => format!("all since {}", local(*time, &zone)),
        (Span::Session(_), Some(last)) => format!("the session {:.8}", printable(&last.session)),
        (_, Some(last)) => {
            format!("the turn {} of {}", printable(short_id(&last.turn)), local(last.turn_at.unwrap_or(last.at), &zone))
        }
        (_, None) => "nothing".to_owned(),
    }
}

/// `None` if there is no such turn or session.
pub fn select(invocation: &Invocation, cwd: &FilePath, scope: &Scope<'_>) -> Result<Option<Selection>> {
    let here = Here::new(cwd.clone());
    // A turn whose copies have all expired is not looked for.
    let oldest = match scope.span {
        Span::LatestTurn => {
            Timestamp::now().checked_sub(invocation.policy.keep_for.saturating_mul(2)).unwrap_or_default()
        }
        _ => Timestamp::MIN,
    };

    let differs = |NetCheckout { root, from, to, files }: &NetCheckout<'_>| {
        let history = CommitHistory::of(&invocation.state, root);
        files.iter().any(|file| history.node(from, file) != history.node(to, file))
    };
    let select = |records: &mut _| {
        let recent = Iterator::take_while(records, |record: &Record<'_>| record.at >= oldest);
        scope::select(recent, scope, &|record| here.holds(record), &differs)
    };
    History::local(&invocation.state).backwards("", select).context("cannot find the changes")
}
