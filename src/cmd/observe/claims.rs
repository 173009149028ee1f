//! The evidence on what a closing message or a subagent's report says of files.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::PathBuf;

use jiff::Timestamp;

use super::lookup::Disk;
use crate::agent;
use crate::cmd::invocation::Invocation;
use crate::host::{file, os, path};
use crate::model::decision::{WriteFate, Written};
use crate::model::event::{Action, Event};
use crate::model::file::MAX_FILE;
use crate::model::finding::{Level, Rule};
use crate::model::path::{FilePath, file_name, resolve};
use crate::rules::claims::{self, Candidate, Evidence, Statement};
use crate::worktree::search;

/// The session's mark for a turn whose calls may have written files on another machine.
pub fn remote_mark(invocation: &Invocation) -> String {
    format!("remote {}", invocation.progress.turn.id)
}

pub fn may_write_elsewhere(action: &Action<'_>) -> bool {
    match action {
        Action::Shell(command, _) => {
            ["ssh ", "scp ", "docker ", "podman ", "kubectl "].iter().any(|program| command.contains(program))
        }
        action => matches!(action, Action::Unknown(_)),
    }
}

/// The message's statements that no landed write bears out, each with what else is known of its file.
pub fn gather<'a>(
    invocation: &Invocation,
    event: &Event<'_>,
    message: impl FnOnce() -> Cow<'a, str>,
) -> Vec<(Statement, Evidence)> {
    if invocation.policy.level(Rule::FalseClaim) == Level::Off {
        return Vec::new();
    }
    let mut statements = claims::statements(&message());
    if statements.is_empty() {
        return Vec::new();
    }
    let writes = invocation.session.writes();
    // Where the statement's name may be meant from.
    let places = |statement: &Statement| {
        let name = path::written(&statement.name);
        [resolve(&event.cwd, &name), resolve(&invocation.project.to_path(), &name)]
    };
    let needs_no_check = |place: &PathBuf| invocation.ignores(place) || has_landed(&writes, &path::followed(place));
    statements.retain(|statement| !places(statement).iter().any(needs_no_check));
    if statements.is_empty() {
        return Vec::new();
    }

    let progress = &invocation.progress;
    let names: Vec<&str> = statements.iter().map(|statement| file_name(&statement.name)).collect();
    let (on_disk, searched_all) = search::namesakes(&invocation.project.to_path(), &names);
    let is_complete = searched_all && !invocation.session.has_mark(&remote_mark(invocation));
    let turn_changed_something =
        writes.iter().any(|write| write.turn == progress.turn.id && write.fate == WriteFate::Landed);
    let session_start = agent::session_start(event).unwrap_or(progress.began).min(progress.began);
    let disk = Disk::new(invocation, Some(event));
    let with_evidence = |statement: Statement| {
        let name = file_name(&statement.name);
        let known = on_disk.iter().chain(writes.iter().map(|write| &write.path));
        let mut paths: BTreeSet<FilePath> =
            known.filter(|path| file_name(path).eq_ignore_ascii_case(name)).cloned().collect();
        paths.extend(places(&statement).iter().filter(|place| place.exists()).map(|place| path::followed(place)));
        let candidates = paths.iter().map(|path| candidate(&disk, &writes, path, session_start)).collect();
        (statement, Evidence { candidates, is_complete, turn_changed_something })
    };
    statements.into_iter().map(with_evidence).collect()
}

fn has_landed(writes: &[Written], path: &FilePath) -> bool {
    writes.iter().any(|write| write.fate == WriteFate::Landed && write.path == *path) && path.to_path().exists()
}

fn candidate(disk: &Disk<'_>, writes: &[Written], path: &FilePath, session_start: Timestamp) -> Candidate {
    let stat = os::stat(&path.to_path()).ok();
    Candidate {
        path: path.as_str().to_owned(),
        exists: stat.is_some(),
        write: writes.iter().find(|write| write.path == *path).map(|write| write.fate),
        has_recent_work: stat.is_some_and(|stat| stat.changed_at() > session_start || is_recent_in_git(disk, path)),
    }
}

/// Whether the file has uncommitted changes, or the checked-out commit changes it.
fn is_recent_in_git(disk: &Disk<'_>, path: &FilePath) -> bool {
    let answer = disk.ask_git(path, |git, inside| {
        let bytes = file::read(&path.to_path(), MAX_FILE).ok()?;
        let is_committed = git.committed(inside).is_some_and(|blob| blob.names_either_way(&bytes));
        let has_uncommitted_changes = git.head().is_some() && !is_committed;
        Some(has_uncommitted_changes || git.is_changed_by_head(inside))
    });
    answer.unwrap_or(false)
}
