//! `hookguard doctor`

pub mod setup;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::hook::space::{self, Reading};
use super::{install, self_test};
use crate::claude::settings::{Handler, Layers, Registration};
use crate::host::{env, file, os, volume};
use crate::model::file::size;
use crate::report::scope::local;
use crate::report::terminal::{Tone, count};
use crate::rules::space::{Low, Place};
use crate::store::session::Session;
use crate::store::settings::{self, show};
use crate::store::{config, log};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  hookguard doctor")]
pub struct Args {
    /// Print the checks as JSON
    #[arg(long)]
    json: bool,
}

#[derive(PartialEq, Serialize)]
pub struct Check {
    name: &'static str,
    ok: bool,
    pub detail: String,
    /// Every failure has one.
    pub fix: Option<String>,
}

impl Check {
    fn ok(name: &'static str, detail: impl Into<String>) -> Self {
        Self { name, ok: true, detail: detail.into(), fix: None }
    }

    fn fail(name: &'static str, detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { name, ok: false, detail: detail.into(), fix: Some(fix.into()) }
    }
}

#[derive(Serialize)]
struct Health {
    ok: bool,
    last_ran: Option<Timestamp>,
    checks: Vec<Check>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (project, binary) = (install::project()?, install::binary()?);
    let (layers, unusable) = settings::layers(&project);
    let (policy, problems) = config::load(&project);
    let last_ran = env::state_dir().and_then(|state| last_ran(&state));

    let mut checks: Vec<_> =
        unusable.iter().map(|error| Check::fail("settings", format!("{error:#}"), "correct that first")).collect();
    checks.extend(setup::checks(&layers, &binary));
    checks.extend(problems.iter().map(|problem| Check::fail("config", problem, "correct the file, or remove it")));
    checks.extend(problems.is_empty().then(|| Check::ok("config", "valid")));
    checks.extend([state(), temp_space(&layers, policy.min_free), activity(last_ran), trial(&layers, &binary)]);

    let health = Health { ok: checks.iter().all(|check| check.ok), last_ran, checks };
    let text = if args.json { serde_json::to_string_pretty(&health)? + "\n" } else { render(&health.checks) };
    match anstream::stdout().write_all(text.as_bytes()) {
        // The status tells, even to a reader that has left.
        _ if !health.ok => Ok(ExitCode::FAILURE),
        written => Ok(written.map(|()| ExitCode::SUCCESS)?),
    }
}

fn state() -> Check {
    let name = "state";
    let fix = "make it writable, or point XDG_STATE_HOME to a folder that is";
    let state = match super::state_dir() {
        Ok(state) => state,
        Err(error) => return Check::fail(name, error.to_string(), "set HOME"),
    };
    for folder in [state.clone(), log::folder(&state), state.join("sessions")] {
        let known = folder.ancestors().find(|known| known.symlink_metadata().is_ok()).unwrap_or(&folder);
        if let Some(why) = if known.is_dir() { volume::refusal(known) } else { Some("not a directory") } {
            return Check::fail(name, format!("{} does not take a write ({why})", show(known)), fix);
        }
    }
    Check::ok(name, format!("{} is writable", show(&state)))
}

fn temp_space(layers: &Layers, min_free: u64) -> Check {
    let name = "temp space";
    let temp = layers.temp_base().map_or_else(env::client_temp, |base| Path::new(&base).join(os::client_temp_name()));
    let Reading { free, shortage } = space::read(&temp, min_free, true);
    match shortage.map(|shortage| Low { place: Place::Temp, folder: &temp, free, min_free, shortage }) {
        Some(low) => Check::fail(name, low.briefly(), low.remedy()),
        None => Check::ok(name, format!("{} free in {}", free.map_or("an unknown amount".into(), size), show(&temp))),
    }
}

/// The log would not do: `restore` writes to it too, and a turn without an edit does not.
fn last_ran(state: &Path) -> Option<Timestamp> {
    Timestamp::now().checked_sub(Session::all(state).map(|(_, idle)| idle).min()?).ok()
}

fn activity(last_ran: Option<Timestamp>) -> Check {
    let name = "last ran";
    let Some(at) = last_ran else {
        return Check::ok(name, "never; it starts with the next Claude Code session");
    };
    let age = match Timestamp::now().duration_since(at).as_secs().max(0).unsigned_abs() {
        seconds @ ..120 => count(seconds, "second"),
        seconds @ ..7200 => count(seconds / 60, "minute"),
        seconds @ ..172_800 => count(seconds / 3600, "hour"),
        seconds => count(seconds / 86_400, "day"),
    };
    Check::ok(name, format!("{age} ago, at {}", local(at, &TimeZone::system())))
}

/// Tests each registered command, or this binary if there is none to test.
fn trial(layers: &Layers, binary: &str) -> Check {
    let name = "self-test";
    // A project's settings may have come with a clone, and a health check must not run what they name.
    let is_trusted = |registration: &Registration<'_>, handler: &Handler| {
        let is_this = |path: &Path| file::real_path(path) == file::real_path(Path::new(binary));
        let is_plain = |path: &Path| path.to_str().is_some_and(|path| handler.starts_like(&Handler::at(path)));
        setup::locate(handler).is_some_and(|path| {
            !registration.layer.scope.is_in_project() || handler.is_portable() || is_this(&path) && is_plain(&path)
        })
    };
    let mut handlers = Vec::new();
    for registration in layers.registrations(binary) {
        let mut registered: Vec<_> = registration.entries.iter().map(|entry| entry.handler.clone()).collect();
        registered.dedup();
        handlers.extend(registered.into_iter().filter(|handler| is_trusted(&registration, handler)));
    }
    let through = if handlers.is_empty() { "this binary" } else { "the registered command" };
    handlers.extend(handlers.is_empty().then(|| Handler::at(binary)));
    match handlers.iter().try_for_each(|handler| self_test::run(handler, Path::new(binary)).map(drop)) {
        Ok(()) => Check::ok(name, format!("through {through}, a good edit passed and a lost one was caught")),
        Err(error) => Check::fail(name, format!("{error:#}"), "build hookguard again, then run `hookguard install`"),
    }
}

fn render(checks: &[Check]) -> String {
    let mut text = String::new();
    for check in checks {
        let mark = if check.ok { Tone::Good.paint("ok  ") } else { Tone::Bad.paint("FAIL") };
        text += &format!("{mark}  {:<10}  {}\n", check.name, check.detail);
        if let Some(fix) = &check.fix {
            text += &format!("{:18}{} {fix}\n", "", Tone::Strong.paint("Fix:"));
        }
    }
    text
}
