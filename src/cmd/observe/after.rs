//! After a call: reading its targets back, and finding what else it changed.

use std::time::Duration;

use super::changes::Search;
use super::observer::Observer;
use super::recheck::Extent;
use super::{claims, command, registration, space, targets};
use crate::host::{file, path};
use crate::model::call::{Pending, Prediction, Reach};
use crate::model::change::Request;
use crate::model::coverage::Gap;
use crate::model::event::{Action, Call, Ending, Event, Overlap};
use crate::model::file::MAX_FILE;
use crate::model::hints::{Heredoc, Hints};
use crate::model::text::Text;
use crate::rules::facts::{Facts, Target};
use crate::store::latest;
use crate::worktree::Sweeps;

/// About the longest between the end of a tool and the start of its hook.
const HOOK_DELAY: Duration = Duration::from_millis(100);

/// `pending` is what was noted before the call, if anything was.
pub fn observe<'a>(
    observer: &Observer<'a>,
    call: &'a Call<'a>,
    ending: &Ending<'_>,
    pending: Option<Pending>,
    facts: &mut Facts<'a>,
) -> Sweeps {
    let Observer { invocation, event, .. } = observer;
    match &call.action {
        Action::Edit(requests) => {
            let pending = pending.unwrap_or_else(|| observer.blank_call(Reach::Targets));
            add_targets(observer, &pending, ending, requests.clone(), facts);
            return gather_changes(observer, observer.blank_search(), pending, facts);
        }
        // All that has changed since may be the user's work, which the turn's first call will find.
        Action::Shell(..) if pending.as_ref().is_some_and(|pending| is_of_earlier_turn(pending, event)) => {}
        Action::Shell(..) | Action::Unknown(_) => return observe_command(observer, call, ending, pending, facts),
        Action::Read(path) => {
            // The disk rather than the response, which cuts long lines and shows a notebook as cells.
            if ending.lines_read.is_some()
                && let Ok(bytes) = file::read(path, MAX_FILE)
            {
                facts.read = Some((path::followed(path), Text::decode(&bytes).body.into_owned()));
            }
        }
        Action::Delegate => {
            if !event.is_of_subagent() {
                facts.notes = invocation.session.notes();
            }
            facts.claims = claims::gather(invocation, event, || ending.output.as_str().into());
        }
        Action::Inert | Action::Garbled(_) => {}
    }
    Sweeps::default()
}

/// A subagent's prompts are no turns.
fn is_of_earlier_turn(call: &Pending, event: &Event<'_>) -> bool {
    call.overlap != Overlap::Never
        && !event.is_of_subagent()
        && !event.prompt.is_empty()
        && call.caller.turn.id != event.prompt
}

fn observe_command(
    observer: &Observer<'_>,
    call: &Call<'_>,
    ending: &Ending<'_>,
    pending: Option<Pending>,
    facts: &mut Facts<'_>,
) -> Sweeps {
    if let Some(temp) = &observer.event.temp
        && ending.says_temp_is_full
    {
        facts.space = space::dispute(observer.invocation, temp);
    }
    let mut search = Search { recheck: Some(Extent::Recent), ..observer.blank_search() };
    let pending = pending.unwrap_or_else(|| unopened_call(observer, call, ending, &mut search, facts));
    search.roots = pending.trees.iter().map(|tree| tree.root.clone()).collect();
    if pending.has_heredoc
        && let Some(hints) = command::hints(&call.action, &pending.cwd.to_path())
    {
        add_targets(observer, &pending, ending, written_heredocs(&hints, &pending, ending), facts);
        facts.backticks = hints.backticks;
    }
    gather_changes(observer, search, pending, facts)
}

/// Stands in for what was to be noted before a command. It owns what changed while it ran, in trees that are known.
fn unopened_call(
    observer: &Observer<'_>,
    call: &Call<'_>,
    ending: &Ending<'_>,
    search: &mut Search<'_>,
    facts: &mut Facts<'_>,
) -> Pending {
    let Observer { invocation, event, .. } = observer;
    let hints = command::hints(&call.action, &event.cwd).unwrap_or_default();
    let mut pending = command::describe(invocation, &hints, observer.blank_call(Reach::Anything));
    if !hints.only_reads {
        let ran_for = ending.duration.map(|duration| duration + HOOK_DELAY).unwrap_or_default();
        pending.at = pending.at.checked_sub(ran_for).unwrap_or(pending.at);
        search.known_roots = command::trees(invocation, &hints, &pending.cwd);
        let unknown = search.known_roots.iter().filter(|root| !Sweeps::is_known(&invocation.state, root));
        facts.gaps.extend(unknown.cloned().map(Gap::Unseen));
    }
    pending
}

/// The heredocs that their files should now hold. Unless the command has succeeded, it may not have come to them.
fn written_heredocs(hints: &Hints, pending: &Pending, ending: &Ending<'_>) -> Vec<Request<'static>> {
    if ending.failed || ending.is_status_unknown || ending.task.is_some() {
        return Vec::new();
    }
    let comparable = |heredoc: &Heredoc| {
        let request = command::request(heredoc);
        let target = pending.targets().find(|target| target.path == targets::path_of(&request))?;
        // What an append should leave is not known without a copy of what it found.
        (!heredoc.appends || target.no_copy.is_none()).then_some(request)
    };
    hints.heredocs.iter().filter_map(comparable).collect()
}

fn add_targets<'a>(
    observer: &Observer<'_>,
    pending: &Pending,
    ending: &Ending<'_>,
    requests: Vec<Request<'a>>,
    facts: &mut Facts<'a>,
) {
    let Observer { invocation, watcher, .. } = observer;
    if requests.len() > 1 {
        watcher.allow_time();
    }
    for request in requests.into_iter().filter(|request| !invocation.ignores(&request.path)) {
        let target = targets::after(watcher, pending, ending, request);
        facts.targets.extend(targets::vacated(watcher, pending, &target));
        facts.targets.push(target);
    }
    facts.latest = latest::load(&invocation.state, facts.targets.iter().map(|target| &target.path));
    if pending.reach == Reach::Targets {
        for target in &facts.targets {
            facts.changes.extend(targets::earlier_change(watcher, pending, target, facts.latest.get(&target.path)));
        }
    }
}

fn gather_changes(observer: &Observer<'_>, mut search: Search<'_>, pending: Pending, facts: &mut Facts<'_>) -> Sweeps {
    let is_as_predicted = |target: &Target<'_>| {
        let prediction = pending.snapshot(&target.path).and_then(|snapshot| snapshot.prediction);
        prediction == target.disk.hash().map(Prediction::Text)
    };
    // Another call may be what has come between the write and this look.
    search.settles = !facts.targets.iter().all(is_as_predicted);
    facts.call = Some(pending);
    let sweeps = observer.gather_changes(&search, facts);
    let unregistered = registration::unregistered(observer, facts);
    if let Some(call) = &mut facts.call {
        call.stakes.unregistered = unregistered;
    }
    sweeps
}
