//! Looking at the disk for the rules. Nothing is decided here, and nothing is stored but copies.

mod changes;
mod claim;
mod claims;
mod command;
mod lookup;
mod recheck;
pub mod space;
mod targets;

use std::time::Duration;

use self::changes::Outlook;
pub use self::claim::Claim;
pub use self::lookup::Disk;
use self::recheck::Extent;
use super::invocation::{Invocation, now};
use crate::host::{file, path};
use crate::model::call::{Pending, Reach};
use crate::model::change::{Change, Request};
use crate::model::coverage::Gap;
use crate::model::decision::Voice;
use crate::model::event::{Action, Call, Ending, Event, Moment};
use crate::model::file::{MAX_FILE, NoCopy};
use crate::model::file_types::is_scratch;
use crate::model::path::FilePath;
use crate::model::text::Text;
use crate::rules::facts::Facts;
use crate::store::tracked;
use crate::worktree::{Limits, Sweeps, Watcher, locate, named};

/// About the longest between the end of a tool and the start of its hook.
const HOOK_DELAY: Duration = Duration::from_millis(100);

pub struct Observed<'a> {
    pub facts: Facts<'a>,
    pub sweeps: Sweeps,
    /// Keeps a second hook on the same event from finding the same changes.
    _session_lock: Option<std::fs::File>,
}

/// What the steps of one look share.
struct Look<'a> {
    invocation: &'a Invocation,
    event: &'a Event<'a>,
    watcher: Watcher<'a>,
}

pub fn event<'a>(invocation: &'a Invocation, event: &'a Event<'a>, claim: &Claim, allow_time: fn()) -> Observed<'a> {
    let look = Look { invocation, event, watcher: invocation.watcher(Limits::of_hook(allow_time)) };
    let mut facts = Facts {
        caller: invocation.caller.clone(),
        progress: invocation.progress.clone(),
        is_after_pause: invocation.is_after_pause(),
        ..Facts::default()
    };
    let is_at_edge = facts.is_after_pause || matches!(event.moment, Moment::Stop(_) | Moment::SessionEnd);
    let session_lock = is_at_edge.then(|| invocation.session.lock()).flatten();
    let sweeps = match &event.moment {
        Moment::Before(call) => before(&look, call, &mut facts),
        Moment::After(call, ending) => after(&look, call, ending, claim.pending(), &mut facts),
        Moment::Stop(_) | Moment::SessionEnd => end(&look, &mut facts),
        Moment::Compacted => Sweeps::default(),
    };
    let snapshot = facts.call.iter().flat_map(|call| &call.snapshots).filter_map(|snapshot| snapshot.no_copy);
    if let Some(why) = snapshot.into_iter().find(|why| matches!(why, NoCopy::LowSpace | NoCopy::Unwritable)) {
        facts.gaps.push(Gap::Store(FilePath::of(&invocation.state), why.to_string()));
    }
    facts.now = now();
    Observed { facts, sweeps, _session_lock: session_lock }
}

/// For one of hookguard's own commands: all that has changed in these trees, and in what any pending call holds.
pub fn catching_up<'a>(invocation: &Invocation, known_roots: Vec<FilePath>) -> Observed<'a> {
    let mut facts = Facts { caller: invocation.caller.clone(), ..Facts::default() };
    let outlook = Outlook { known_roots, settles: true, ..Outlook::default() };
    let sweeps = changes::gather(invocation, &invocation.watcher(Limits::none()), outlook, &mut facts);
    facts.now = now();
    Observed { facts, sweeps, _session_lock: None }
}

fn blank_call(look: &Look<'_>, reach: Reach) -> Pending {
    Pending {
        caller: look.invocation.caller.clone(),
        at: look.invocation.began,
        cwd: path::followed(&look.event.cwd),
        reach,
        may_overlap: look.event.call().is_some_and(|call| call.may_overlap),
        ..Pending::default()
    }
}

fn before<'a>(look: &Look<'a>, call: &'a Call<'a>, facts: &mut Facts<'a>) -> Sweeps {
    let Look { invocation, event, watcher } = look;
    facts.space = space::before(invocation, event, &call.action);
    facts.config_problems = invocation.problems.iter().map(ToString::to_string).collect();
    if !event.is_of_subagent() {
        facts.notes = invocation.session.notes(|_| true);
    }
    let hints = command::hints(&call.action, &event.cwd);
    // Each name is looked up on the disk, which on Windows takes several opens.
    if hints.as_ref().is_some_and(|hints| hints.named.len() > 1) {
        watcher.allow_time();
    }
    let mut pending = match (&hints, &call.action) {
        (Some(hints), _) => Some(command::describe(invocation, hints, blank_call(look, Reach::Anything))),
        (None, Action::Edit(_)) => Some(blank_call(look, Reach::Targets)),
        (None, _) => None,
    };

    let writer = hints.as_ref().zip(pending.as_ref()).filter(|(hints, _)| !hints.only_reads);
    let outlook = Outlook {
        moment: Some(&event.moment),
        roots: writer.map(|(hints, pending)| command::trees(invocation, hints, &pending.cwd)).unwrap_or_default(),
        names: writer.map_or(&[], |(_, pending)| &pending.names),
        recheck: if facts.is_after_pause { Some(Extent::All) } else { writer.map(|_| Extent::Recent) },
        settles: facts.is_after_pause || pending.is_some(),
        ..Outlook::default()
    };
    let sweeps = changes::gather(invocation, watcher, outlook, facts);
    let Some(pending) = pending.as_mut() else { return sweeps };

    if !pending.names.is_empty() {
        watcher.allow_time();
        let kept = named::keep(watcher, &sweeps, &pending.names);
        (pending.snapshots, pending.listed) = (kept.snapshots, kept.listed);
        facts.unkept.extend(kept.unkept);
    }
    // With each request comes whether the file is compared with it afterwards.
    let requests: Vec<(Request<'a>, bool)> = match &call.action {
        Action::Edit(requests) => requests.iter().map(|request| (request.clone(), true)).collect(),
        _ => {
            let heredocs = hints.iter().flat_map(|hints| &hints.heredocs).filter(|heredoc| heredoc.is_first);
            heredocs.map(|heredoc| (command::request(heredoc), heredoc.is_final)).collect()
        }
    };
    if requests.len() > 1 {
        watcher.allow_time();
    }
    for (request, is_final) in requests.into_iter().filter(|(request, _)| !invocation.ignores(&request.path)) {
        let (mut target, snapshot) = targets::before(watcher, request);
        if matches!(target.request.change, Change::Write(_)) && snapshot.state.is_some() {
            facts.tracked.extend(tracked::load(&invocation.state, [&target.path]));
        }
        if pending.reach == Reach::Anything {
            let is_temporary =
                || sweeps.root_of(&target.path).is_none() && locate::is_temporary(&target.path, watcher.temp);
            let is_output = facts.tracked.get(&target.path).is_some_and(|tracked| tracked.is_own_output());
            target.is_disposable = is_output || is_scratch(&target.path) || is_temporary();
        } else if snapshot.state.is_none() {
            pending.snapshots.extend(targets::missing_folders(&target.path));
        }
        if is_final {
            pending.snapshots.retain(|other| other.path != snapshot.path);
            pending.snapshots.push(snapshot);
        }
        facts.targets.push(target);
    }
    facts.marks.extend(claims::may_write_elsewhere(&call.action).then(|| claims::remote_mark(invocation)));
    pending.may_run_hookguard = matches!(&call.action, Action::Shell(command, _) if command.contains("hookguard"));
    facts.call = Some(Pending {
        at: now(),
        temp_free: facts.space.temp_free,
        trees: sweeps.trees.clone(),
        ..std::mem::take(pending)
    });
    sweeps
}

fn after<'a>(
    look: &Look<'a>,
    call: &'a Call<'a>,
    ending: &'a Ending<'a>,
    pending: Option<Pending>,
    facts: &mut Facts<'a>,
) -> Sweeps {
    let Look { invocation, event, watcher } = look;
    let mut outlook = Outlook { moment: Some(&event.moment), ..Outlook::default() };
    let (pending, requests): (Pending, Vec<Request<'a>>) = match (&call.action, pending) {
        (Action::Edit(requests), pending) => {
            (pending.unwrap_or_else(|| blank_call(look, Reach::Targets)), requests.clone())
        }
        // All that has changed since may be the user's work, which the turn's first call will find.
        (Action::Shell(..), Some(pending)) if is_of_earlier_turn(&pending, event) => return Sweeps::default(),
        (Action::Shell(..) | Action::Unknown(_), pending) => {
            if let Some(temp) = event.temp.as_ref().filter(|_| ending.says_temp_is_full) {
                facts.space = space::dispute(invocation, temp);
            }
            let pending = pending.unwrap_or_else(|| unopened_call(look, call, ending, &mut outlook, facts));
            outlook.recheck = Some(Extent::Recent);
            outlook.roots = pending.trees.iter().map(|tree| tree.root.clone()).collect();
            let hints = pending
                .has_heredoc
                .then(|| command::hints(&call.action, &pending.cwd.to_path()))
                .flatten()
                .unwrap_or_default();
            let has_run = !ending.failed && !ending.is_status_unknown && ending.task.is_none();
            let is_held =
                |request: &Request<'_>| pending.targets().any(|snapshot| snapshot.path == targets::path_of(request));
            let requests = hints.heredocs.iter().filter(|_| has_run).map(command::request).filter(is_held).collect();
            facts.backticks = hints.backticks;
            (pending, requests)
        }
        (Action::Read(path), _) => {
            // The disk rather than the response, which cuts long lines and shows a notebook as cells.
            let bytes = ending.lines_read.as_ref().and_then(|_| file::read(path, MAX_FILE).ok());
            facts.read = bytes.map(|bytes| (path::followed(path), Text::decode(&bytes).body.into_owned()));
            return Sweeps::default();
        }
        (Action::Delegate, _) => {
            facts.notes = invocation.session.notes(|_| !event.is_of_subagent());
            facts.claims = claims::gather(invocation, event, &ending.output);
            return Sweeps::default();
        }
        (Action::Inert | Action::Garbled(_), _) => return Sweeps::default(),
    };

    if requests.len() > 1 {
        watcher.allow_time();
    }
    for request in requests.into_iter().filter(|request| !invocation.ignores(&request.path)) {
        let target = targets::after(watcher, &pending, ending, request);
        facts.targets.extend(targets::vacated(watcher, &pending, &target));
        facts.targets.push(target);
    }
    facts.tracked = tracked::load(&invocation.state, facts.targets.iter().map(|target| &target.path));
    for target in facts.targets.iter().filter(|_| pending.reach == Reach::Targets) {
        facts.changes.extend(targets::change_ahead(watcher, &pending, target, facts.tracked.get(&target.path)));
    }
    let is_as_asked = |target: &crate::rules::facts::Target<'_>| {
        pending.snapshot(&target.path).and_then(|snapshot| snapshot.prediction)
            == target.disk.hash().map(crate::model::call::Prediction::Text)
    };
    // Another call may be what has come between the write and this look.
    outlook.settles = !facts.targets.iter().all(is_as_asked);
    facts.call = Some(pending);
    changes::gather(invocation, watcher, outlook, facts)
}

/// Stands in for what was to be noted before a command. It owns what changed while it ran, in trees that are known.
fn unopened_call(
    look: &Look<'_>,
    call: &Call<'_>,
    ending: &Ending<'_>,
    outlook: &mut Outlook<'_>,
    facts: &mut Facts<'_>,
) -> Pending {
    let Look { invocation, event, .. } = look;
    let hints = command::hints(&call.action, &event.cwd).unwrap_or_default();
    let mut pending = command::describe(invocation, &hints, blank_call(look, Reach::Anything));
    if !hints.only_reads {
        let ran_for = ending.duration.map(|duration| duration + HOOK_DELAY).unwrap_or_default();
        pending.at = pending.at.checked_sub(ran_for).unwrap_or(pending.at);
        outlook.known_roots = command::trees(invocation, &hints, &pending.cwd);
        let unknown = outlook.known_roots.iter().filter(|root| !Sweeps::is_known(&invocation.state, root));
        facts.gaps.extend(unknown.cloned().map(Gap::Unseen));
    }
    pending
}

/// A subagent's prompts are no turns.
fn is_of_earlier_turn(call: &Pending, event: &Event<'_>) -> bool {
    call.may_overlap && !event.is_of_subagent() && call.caller.turn.id != event.prompt
}

fn end<'a>(look: &Look<'a>, facts: &mut Facts<'a>) -> Sweeps {
    let Look { invocation, event, watcher } = look;
    let mut outlook = Outlook { moment: Some(&event.moment), settles: true, ..Outlook::default() };
    // A session's end right after its last turn's has nothing new to find.
    if invocation.progress.is_in_turn() && !event.is_of_subagent() {
        outlook.recheck = Some(Extent::All);
        outlook.known_roots.extend(locate::tree_for(&path::followed(&event.cwd), &invocation.project));
    }
    let sweeps = changes::gather(invocation, watcher, outlook, facts);
    if let Moment::Stop(closing) = &event.moment {
        facts.claims = claims::gather(invocation, event, &closing.message);
        if !event.is_of_subagent() {
            facts.conflicted = claims::conflicted(invocation);
            facts.notes = invocation.session.notes(|note| note.voice != Voice::Model);
        }
    }
    sweeps
}
