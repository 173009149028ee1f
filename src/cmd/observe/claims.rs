//! The evidence on what a closing message or a subagent's report says of files.

use std::path::PathBuf;

use super::lookup::Disk;
use crate::agent;
use crate::cmd::invocation::Invocation;
use crate::host::{file, os, path};
use crate::model::decision::{WriteFate, Written};
use crate::model::event::{Action, Event};
use crate::model::file::MAX_FILE;
use crate::model::finding::{Level, Rule};
use crate::model::path::{FilePath, file_name, resolve};
use crate::model::text::Text;
use crate::rules::claims::{self, Candidate, Evidence, Statement};
use crate::rules::end::conflict;
use crate::worktree::search;

const MOST_CONFLICTED: usize = 200;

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

pub fn gather(invocation: &Invocation, event: &Event<'_>, message: &str) -> Vec<(Statement, Evidence)> {
    let mut statements =
        if invocation.policy.level(Rule::FalseClaim) == Level::Off { Vec::new() } else { claims::statements(message) };
    if statements.is_empty() {
        return Vec::new();
    }
    let writes = invocation.session.writes(u64::MAX);
    let places = |statement: &Statement| {
        let name = path::written(&statement.name);
        [resolve(&event.cwd, &name), resolve(&invocation.project.to_path(), &name)]
    };
    let has_landed = |place: &PathBuf| {
        let place = path::followed(place);
        writes.iter().any(|write| write.fate == WriteFate::Landed && write.path == place && place.to_path().exists())
    };
    statements
        .retain(|statement| !places(statement).iter().any(|place| invocation.ignores(place) || has_landed(place)));
    if statements.is_empty() {
        return Vec::new();
    }

    let names: Vec<&str> = statements.iter().map(|statement| file_name(&statement.name)).collect();
    let (on_disk, searched_all) = search::namesakes(&invocation.project.to_path(), &names);
    let is_complete = searched_all && !invocation.session.has_mark(&remote_mark(invocation));
    let turn_changed_something =
        writes.iter().any(|write| write.turn == invocation.progress.turn.id && write.fate == WriteFate::Landed);
    let session_start =
        agent::session_start(event).map_or(invocation.progress.began, |start| start.min(invocation.progress.began));
    let disk = Disk::new(invocation, Some(event));
    let weigh = |statement: Statement| {
        let is_namesake = |path: &&FilePath| file_name(path).eq_ignore_ascii_case(file_name(&statement.name));
        let named = places(&statement).into_iter().filter(|place| place.exists()).map(|place| path::followed(&place));
        let mut paths: Vec<FilePath> = on_disk
            .iter()
            .chain(writes.iter().map(|write| &write.path))
            .filter(is_namesake)
            .cloned()
            .chain(named)
            .collect();
        paths.sort();
        paths.dedup();
        let candidates = paths.iter().map(|path| candidate(&disk, &writes, path, session_start)).collect();
        (statement, Evidence { candidates, is_complete, turn_changed_something })
    };
    statements.into_iter().map(weigh).collect()
}

fn candidate(disk: &Disk<'_>, writes: &[Written], path: &FilePath, session_start: jiff::Timestamp) -> Candidate {
    let stat = os::stat(&path.to_path()).ok();
    let is_work_in_git = || {
        let differs = |git: &crate::worktree::git::Git, inside: &[u8]| {
            let bytes = file::read(&path.to_path(), MAX_FILE).ok()?;
            let is_clean = git.committed(inside).is_some_and(|blob| blob.names(&bytes) || blob.names_with_lf(&bytes));
            Some(git.head().is_some() && !is_clean || git.is_changed_by_head(inside))
        };
        disk.ask_git(path, differs).unwrap_or(false)
    };
    Candidate {
        path: path.as_str().to_owned(),
        exists: stat.is_some(),
        write: writes.iter().find(|write| write.path == *path).map(|write| write.fate),
        has_recent_work: stat.is_some_and(|stat| stat.changed_at() > session_start || is_work_in_git()),
    }
}

/// The files that the turn has changed and that have conflict markers, if it has changed any that had some.
pub fn conflicted(invocation: &Invocation) -> Vec<(FilePath, String)> {
    let turn = &invocation.progress.turn.id;
    if !invocation.session.has_mark(&conflict::mark(turn)) {
        return Vec::new();
    }
    let of_turn =
        invocation.session.writes(u64::MAX).into_iter().filter(|write| write.turn == *turn && write.stamp.is_some());
    let with_text = |write: Written| {
        let text = Text::decode(&file::read(&write.path.to_path(), MAX_FILE).ok()?).body.into_owned();
        Some((write.path, text))
    };
    of_turn.take(MOST_CONFLICTED).filter_map(with_text).collect()
}
