//! Whether the hook really runs. Files can look right and still be ignored, so this compares the client's transcripts
//! with what the hook has seen.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::check::Check;
use super::survey::Survey;
use crate::agent::account;
use crate::agent::sessions::Session;
use crate::agent::settings::Registration;
use crate::model::path::{printable, show};
use crate::report::scope::local;
use crate::report::terminal::count;
use crate::store::installs::{self, ForeignPayloads};
use crate::store::state;

pub fn last_ran(at: Option<Timestamp>) -> Check {
    let name = "last ran";
    let Some(at) = at else {
        return Check::ok(name, "never; it starts with the next session");
    };
    let age = match Timestamp::now().duration_since(at).as_secs().max(0).unsigned_abs() {
        seconds @ ..120 => count(seconds, "second"),
        seconds @ ..7200 => count(seconds / 60, "minute"),
        seconds @ ..172_800 => count(seconds / 3600, "hour"),
        seconds => count(seconds / 86_400, "day"),
    };
    Check::ok(name, format!("{age} ago, at {}", local(at, &TimeZone::system())))
}

/// A note if the hook was sent something that it could do nothing with.
pub fn foreign_payloads() -> Option<Check> {
    let ForeignPayloads { count: payloads, latest } = installs::foreign_payloads()?;
    let detail = format!(
        "the hook did not understand {}, most recently at {}. Any such call was not guarded.\n\
         An agent that hookguard does not know may be starting it. `hookguard install` starts this count anew.",
        count(payloads, "payload"),
        local(latest, &TimeZone::system()),
    );
    Some(Check::note("payloads", detail))
}

/// Whether the hook saw the latest session that it should have seen.
pub fn latest_session(survey: &Survey, state: &Path, binary: &str) -> Check {
    let name = "session";
    if has_other_state(survey) {
        return Check::note(name, "not checked, since the settings give the hook another XDG_STATE_HOME");
    }
    let remembered = Timestamp::try_from(state::remembers_since(state)).unwrap_or(Timestamp::MAX);
    let Some(format) = account::format_of(survey.agent.client()) else {
        return Check::ok(name, format!("not checked, since {} keeps its sessions in a database", survey.agent));
    };
    let latest = format
        .sessions()
        .take_while(|session| session.last_written >= remembered)
        .filter(|session| session.started >= remembered || state::has_seen(state, &session.id))
        .filter(|session| is_covered(session, survey, binary))
        .find(|session| format.has_tool_calls(session));
    let Some(session) = latest else {
        return Check::ok(name, "none to check yet; start one, have it use a tool, and run this again");
    };
    let which =
        format!("the latest session, of {} in {}", local(session.started, &TimeZone::system()), show(&session.cwd));
    if state::has_seen(state, &session.id) {
        return Check::ok(name, format!("the hook saw {which}"));
    }
    let mut detail = format!("{which}, made tool calls, and the hook saw none. Its id is {}.", printable(&session.id));
    detail += "\nLikely causes:";
    for cause in super::hidden_causes(survey.agent) {
        detail += &format!("\n- {cause}");
    }
    Check::fail(name, detail, "correct the cause, have a new session use a tool, and run this again")
}

fn has_other_state(survey: &Survey) -> bool {
    let mut variables = survey.entries().into_iter().flat_map(|entry| entry.handler.variables());
    survey.moves_state || variables.any(|variable| variable.starts_with("XDG_STATE_HOME="))
}

/// Whether a registration that applies here also applied to the session, from its start.
fn is_covered(session: &Session, here: &Survey, binary: &str) -> bool {
    // One whose folder is missing may be a container's, or another machine's.
    if !session.cwd.is_dir() {
        return false;
    }
    let there = super::survey_of(here.agent, &session.cwd, binary);
    if !there.switches.is_empty() || has_other_state(&there) {
        return false;
    }
    let applies_here = |registration: &&Registration| here.registrations.iter().any(|it| it.path == registration.path);
    there.registrations.iter().filter(applies_here).any(|registration| {
        let mut files = there.also_depends_on.clone();
        files.push(registration.path.clone());
        files.extend(registration.plugin.as_ref().map(|plugin| plugin.hooks.clone()));
        last_change(&files).is_some_and(|changed| changed <= session.started)
    })
}

/// A copy can bring an old time of writing along, so the time of creation counts too.
fn last_change(files: &[PathBuf]) -> Option<Timestamp> {
    let found = files.iter().filter_map(|file| file.metadata().ok());
    let times = found.flat_map(|file| [file.modified(), file.created()]).flatten();
    times.max()?.try_into().ok()
}
