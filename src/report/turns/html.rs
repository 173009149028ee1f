//! The timeline in a page. A page gets passed around, so it has no prompts.

use jiff::tz::TimeZone;
use maud::{Markup, html};

use super::{Session, Timeline, Turn, client_name, short_id};
use crate::model::path::{FilePath, printable};
use crate::report::patch::FileDiff;
use crate::report::scope::local;
use crate::report::terminal::{count, number, relative};

const FILES: usize = 30;
const FAULTS: usize = 5;
/// Earlier sessions are folded away.
const OPEN_SESSIONS: usize = 5;

pub fn render(timeline: &Timeline, zone: &TimeZone) -> Markup {
    let (open, folded) = timeline.sessions.split_at(timeline.sessions.len().min(OPEN_SESSIONS));
    html! { div #timeline {
        @for it in open { (session(it, zone)) }
        @if !folded.is_empty() {
            details {
                summary { "Show " (count(folded.len() as u64, "earlier session")) }
                @for it in folded { (session(it, zone)) }
            }
        }
        @if timeline.has_more { p.faint { "Earlier turns are left out; " code { "hookguard sessions" } " lists them." } }
    } }
}

fn session(session: &Session, zone: &TimeZone) -> Markup {
    html! {
        h3 { (client_name(session.client)) " in " (session.project) " " code.faint { (printable(&session.id)) } }
        ol.turns { @for it in &session.turns { (turn(it, &session.project, zone)) } }
    }
}

fn turn(turn: &Turn, project: &FilePath, zone: &TimeZone) -> Markup {
    html! { li.faulty[!turn.faults.is_empty()] {
        div.commands {
            time { (local(turn.at, zone)) }
            span.faint { "turn " (printable(short_id(&turn.id))) }
            @if let Some(branch) = &turn.branch { span.faint { "on " (printable(branch)) } }
            @if !turn.remark().is_empty() { b { (turn.remark()) } }
        }
        @for fault in turn.faults.iter().take(FAULTS) {
            div.commands {
                span { b.bad { (fault.title()) } " " (fault.places(project)) }
                @match &fault.restore {
                    Some(restore) => code { (restore) },
                    None => span.faint { (fault.no_restore()) },
                }
            }
        }
        @if turn.faults.len() > FAULTS { div.faint { "and " (number((turn.faults.len() - FAULTS) as u64)) " more" } }
        @if turn.files > 0 { (files(turn, project)) }
    } }
}

fn files(turn: &Turn, project: &FilePath) -> Markup {
    html! { details {
        summary { (count(turn.files, "file")) }
        ul.files {
            @for goal in turn.goals.iter().take(FILES) {
                @let deed = FileDiff::new(goal.path.clone(), goal.before(), goal.after()).deed();
                li { span.faint { (deed) } " " (relative(&goal.path, project)) }
            }
            @if turn.goals.len() > FILES { li.faint { "and " (number((turn.goals.len() - FILES) as u64)) " more" } }
        }
    } }
}
