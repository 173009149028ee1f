//! Before a call: keeping what it may destroy, and noting what its closing event will need.

use super::observer::Observer;
use super::recheck::Extent;
use super::{claims, command, registration, space, stakes, targets, unlogged};
use crate::cmd::invocation::now;
use crate::model::call::{Pending, Reach};
use crate::model::change::{Change, Request};
use crate::model::event::{Action, Call};
use crate::model::file_types::is_scratch;
use crate::model::hints::Hints;
use crate::model::path::FilePath;
use crate::rules::facts::Facts;
use crate::store::latest;
use crate::worktree::{Sweeps, Watcher, locate, named};

/// A call's first change to a file.
struct FirstChange<'a> {
    request: Request<'a>,
    /// The call does nothing more to the file, which can therefore be compared with the request afterwards.
    is_final: bool,
    appends: bool,
}

pub fn observe<'a>(observer: &Observer<'a>, call: &'a Call<'a>, facts: &mut Facts<'a>) -> Sweeps {
    let Observer { invocation, event, watcher, on_stakes } = observer;
    facts.space = space::before(invocation, event, &call.action);
    facts.config_problems = invocation.problems.iter().map(ToString::to_string).collect();
    if !event.is_of_subagent() {
        facts.notes = invocation.session.notes();
    }
    let mut search = observer.blank_search();
    if facts.is_after_pause {
        search.recheck = Some(Extent::All);
        search.settles = true;
    }

    let hints = command::hints(&call.action, &event.cwd);
    let mut pending = match (&hints, &call.action) {
        (Some(hints), _) => {
            // Each name is looked up on the disk, which on Windows takes several opens.
            if hints.named.len() > 1 {
                watcher.allow_time();
            }
            command::describe(invocation, hints, observer.blank_call(Reach::Anything))
        }
        (None, Action::Edit(requests)) => {
            let behind = |request: &Request<'_>| unlogged::tree_to_sweep(invocation, &targets::path_of(request));
            search.known_roots.extend(requests.iter().filter_map(behind));
            observer.blank_call(Reach::Targets)
        }
        (None, _) => return observer.gather_changes(&search, facts),
    };
    search.settles = true;
    let writer = hints.as_ref().filter(|hints| !hints.only_reads);
    let mut names = Vec::new();
    if let Some(hints) = writer {
        watcher.allow_time();
        search.roots = command::trees(invocation, hints, &pending.cwd);
        search.recheck.get_or_insert(Extent::Recent);
        (pending.stakes, names) = stakes::gather(invocation, &call.action, &event.cwd, hints, &pending, &search.roots);
        on_stakes(&pending.stakes);
    }
    search.names = &names;
    let sweeps = observer.gather_changes(&search, facts);

    if writer.is_some() {
        let kept = named::keep(watcher, &sweeps, &names);
        pending.snapshots = kept.snapshots;
        pending.snapshots.extend(registration::snapshots(observer, &sweeps, &pending.snapshots));
        pending.listed = kept.listed;
        facts.unkept.extend(kept.unkept);
    }
    add_targets(observer, &sweeps, first_changes(call, hints.as_ref()), &mut pending, facts);
    if claims::may_write_elsewhere(&call.action) {
        facts.marks.push(claims::remote_mark(invocation));
    }
    facts.call = Some(Pending {
        at: now(),
        temp_free: facts.space.temp_free,
        trees: sweeps.trees.clone(),
        may_run_hookguard: matches!(&call.action, Action::Shell(command, _) if command.contains("hookguard")),
        ..pending
    });
    sweeps
}

/// A file tool's requests, or a command's heredocs.
fn first_changes<'a>(call: &Call<'a>, hints: Option<&Hints>) -> Vec<FirstChange<'a>> {
    if let Action::Edit(requests) = &call.action {
        return requests
            .iter()
            .map(|request| FirstChange { request: request.clone(), is_final: true, appends: false })
            .collect();
    }
    let heredocs = hints.iter().flat_map(|hints| &hints.heredocs).filter(|heredoc| heredoc.is_first);
    heredocs
        .map(|heredoc| FirstChange {
            request: command::request(heredoc),
            is_final: heredoc.is_final,
            appends: heredoc.appends,
        })
        .collect()
}

fn add_targets<'a>(
    observer: &Observer<'_>,
    sweeps: &Sweeps,
    changes: Vec<FirstChange<'a>>,
    pending: &mut Pending,
    facts: &mut Facts<'a>,
) {
    let Observer { invocation, watcher, .. } = observer;
    if changes.len() > 1 {
        watcher.allow_time();
    }
    for FirstChange { request, is_final, appends } in changes {
        if invocation.ignores(&request.path) {
            continue;
        }
        let (mut target, snapshot) = targets::before(watcher, request);
        // An append keeps bytes that are no text, which the guards would take for lost.
        if appends && target.disk.bytes().is_some_and(|bytes| str::from_utf8(bytes).is_err()) {
            continue;
        }
        let exists = snapshot.state.is_some();
        if exists && matches!(target.request.change, Change::Write(_)) {
            facts.latest.extend(latest::load(&invocation.state, [&target.path]));
        }
        if pending.reach == Reach::Anything {
            target.is_disposable = is_disposable(watcher, sweeps, &target.path);
        } else if !exists {
            pending.snapshots.extend(targets::missing_folders(&target.path));
        }
        if is_final {
            pending.snapshots.retain(|other| other.path != snapshot.path);
            pending.snapshots.push(snapshot);
        }
        facts.targets.push(target);
    }
}

fn is_disposable(watcher: &Watcher<'_>, sweeps: &Sweeps, path: &FilePath) -> bool {
    if is_scratch(path) {
        return true;
    }
    sweeps.root_of(path).is_none() && locate::is_temporary(path, watcher.temp)
}
