//! `hookguard hook`: decode the payload, observe the disk, decide, commit, reply.

mod identity;
mod inner_calls;
mod safety;
mod ticket;
mod tidy;
mod trace;
mod wait;

use std::io::{self, Read};
use std::time::Instant;

use self::ticket::Ticket;
use super::invocation::Invocation;
use super::observe::{self, Disk, Observed};
use crate::agent::{self, Decoded, Unusable};
use crate::host::env;
use crate::model::call::Stakes;
use crate::model::coverage::Gap;
use crate::model::decision::{Decision, Message, Voice};
use crate::model::event::{Event, Moment};
use crate::model::finding::Level;
use crate::rules::case::Case;
use crate::rules::{self, beyond, coverage};
use crate::store::{commit, config, installs};

/// Room for a Write of the largest file that is checked.
const MAX_PAYLOAD: usize = 160 << 20;
/// Once so many bytes were parsed in vain, the end of the input is awaited. Else a text full of braces would be parsed
/// again after every read.
const MAX_PARSED_IN_VAIN: usize = 1 << 20;

/// Returns the exit status.
pub fn run() -> u8 {
    safety::arm();
    let mut input = vec![0; 2 << 10];
    let mut filled = 0;
    let mut parsed_in_vain = 0;
    // The pipe may never be closed, so a payload is served as soon as it is whole.
    loop {
        let count = match io::stdin().read(&mut input[filled..]) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            read => read.unwrap_or(0),
        };
        filled += count;
        let may_be_whole = parsed_in_vain < MAX_PARSED_IN_VAIN && input[..filled].trim_ascii_end().ends_with(b"}");
        if count == 0 || may_be_whole {
            match agent::decode(&input[..filled]) {
                Err(Unusable::Incomplete) if count > 0 => parsed_in_vain += filled,
                _ if env::is_switched_off() || filled == 0 => return 0,
                Ok(mut decoded) => {
                    identity::settle(&mut decoded);
                    return serve(&decoded);
                }
                Err(Unusable::Needless) => return 0,
                Err(Unusable::Foreign | Unusable::Incomplete) => {
                    installs::count_foreign_payload();
                    return 0;
                }
            }
        }
        if filled == input.len() && filled < MAX_PAYLOAD {
            // Each page that is touched costs as much as ten system calls.
            input.resize(filled + filled.min(256 << 10), 0);
        }
    }
}

fn serve(decoded: &Decoded<'_>) -> u8 {
    let inner = inner_calls::endings(decoded);
    let said_of_inner = inner.iter().filter_map(|event| judge(decoded, event));
    let said_of_inner: Vec<Message> = said_of_inner.flat_map(|(_, decision)| decision.messages).collect();
    let Some((invocation, mut decision)) = judge(decoded, &decoded.event) else { return 0 };
    decision.messages.extend(said_of_inner);

    let output = decoded.reply(&decision);
    safety::reply(&output);
    tidy::run(&invocation, &decoded.event);
    output.status
}

/// Observes, decides and commits. `None` if the hook is registered twice, and the event is the other process's.
fn judge(decoded: &Decoded<'_>, event: &Event<'_>) -> Option<(Invocation, Decision)> {
    let invocation = Invocation::of_event(event);
    let ticket = Ticket::take(&invocation, event).ok()?;
    safety::identify(&invocation, event);
    tidy::resume(&invocation);

    let on_stakes = |stakes: &Stakes| prepare_question(decoded, &invocation, stakes);
    let wait_until = Instant::now() + wait::FOR_A_WRITER;
    let (observed, mut decision) = loop {
        let observed = observe::event(&invocation, event, ticket.pending(), safety::allow_time, &on_stakes);
        let lookup = Disk::new(&invocation, Some(event));
        let case = Case { facts: &observed.facts, lookup: &lookup, policy: &invocation.policy };
        let decision = rules::decide(&case, &event.moment);
        if !wait::until_one_changes(&decision.doubted, wait_until) {
            break (observed, decision);
        }
    };
    decoded.refuse_if_nobody_can_answer(&mut decision);
    decoded.hold_what_would_not_be_shown(&mut decision);
    trace::write(&invocation, event, &observed.facts, &decision);

    let stored = store(&invocation, event, ticket, observed, &decision);
    if matches!(event.moment, Moment::Before(_)) {
        tell_of_lowered_config(&invocation, &mut decision);
    }
    if let Err(error) = stored {
        tell_of_failed_store(&invocation, &mut decision, &error);
    }
    Some((invocation, decision))
}

/// A question is asked even if the hook must give up on a stuck disk while it makes copies.
fn prepare_question(decoded: &Decoded<'_>, invocation: &Invocation, stakes: &Stakes) {
    let Some(question) = beyond::question(&invocation.policy, stakes) else { return };
    let mut decision = Decision { messages: vec![question], ..Decision::default() };
    decoded.refuse_if_nobody_can_answer(&mut decision);
    safety::reply_on_giving_up(decoded.reply(&decision));
}

/// Goes on past a failure as far as that is safe, and returns the first.
fn store(
    invocation: &Invocation,
    event: &Event<'_>,
    ticket: Ticket,
    observed: Observed<'_>,
    decision: &Decision,
) -> io::Result<()> {
    let Observed { facts, sweeps, .. } = observed;
    if !decision.lost.is_empty() || !decision.shredded.is_empty() {
        // Syncing lost work and dropping what was shredded both wait for the disk.
        safety::allow_time();
    }
    let of_changes = commit::changes(&invocation.state, &invocation.copies, decision);
    let of_call = ticket.commit(event, &facts, decision.blocks());
    let of_trees = if of_changes.is_ok() { sweeps.finish() } else { Ok(()) };
    let of_session = commit::session(&invocation.session, &event.agent, decision);
    let of_notes = facts.notes.iter().try_for_each(|note| invocation.session.remove_note(note));
    let of_progress =
        invocation.commit_progress(event, decision.blocks()).and(invocation.commit_edited(&decision.edited));
    if matches!(event.moment, Moment::Compacted) {
        // It is missing if the agent had read nothing.
        let _ = invocation.session.forget_seen(&event.agent);
    }
    of_changes.and(of_call).and(of_trees).and(of_session).and(of_notes).and(of_progress)
}

fn tell_of_lowered_config(invocation: &Invocation, decision: &mut Decision) {
    let lowered = invocation.lowered.as_ref();
    let is_news = config::is_news(&invocation.state, &invocation.project.to_path(), lowered);
    if is_news && let Some(lowered) = lowered {
        decision.messages.push(Message { voice: Voice::User, text: format!("hookguard config: {lowered}") });
    }
}

/// Tells the user that the state directory takes no write: once in a session, if even that can be remembered.
fn tell_of_failed_store(invocation: &Invocation, decision: &mut Decision, error: &io::Error) {
    let gap = Gap::of_store(&invocation.state, error);
    let mark = coverage::mark(&gap);
    let finding = coverage::describe(&gap);
    let is_on = invocation.policy.level(finding.rule) != Level::Off;
    let is_said = decision.marks.contains(&mark);
    if is_on && !is_said && !invocation.has_mark(&mark) {
        decision.messages.push(Message { voice: Voice::User, text: finding.to_string() });
    }
    invocation.mark_anywhere(&mark);
}
