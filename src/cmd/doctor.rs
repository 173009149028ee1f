//! `hookguard doctor`

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::hook::space::{self, Reading};
use super::self_test;
use super::setup::{self, Check};
use crate::agent::claude::settings::files as settings;
use crate::agent::claude::settings::{Handler, Layers, Registration};
use crate::host::{env, file, os};
use crate::model::file::size;
use crate::model::path::show;
use crate::report::scope::local;
use crate::report::terminal::{Tone, count};
use crate::rules::before::space::{Low, Place};
use crate::store::{config, state};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  hookguard doctor")]
pub struct Args {
    /// Print the checks as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Health {
    ok: bool,
    last_ran: Option<Timestamp>,
    checks: Vec<Check>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (project, binary) = (super::project()?, super::binary()?);
    let (layers, unusable) = settings::layers(&project);
    let config::Config { policy, problems, lowered } = config::load(&project);
    let last_ran = env::state_dir().and_then(|folder| state::last_activity(&folder)?.try_into().ok());

    let mut checks: Vec<_> =
        unusable.iter().map(|error| Check::fail("settings", format!("{error:#}"), "correct that first")).collect();
    // What seems to be missing may be in the file that could not be read.
    let is_certain = |check: &Check| check.ok || check.name != setup::REGISTERED || unusable.is_empty();
    checks.extend(setup::checks(&layers, &binary).into_iter().filter(is_certain));
    checks.extend(
        problems.iter().map(|problem| Check::fail("config", problem.to_string(), "correct the file, or remove it")),
    );
    checks.extend(problems.is_empty().then(|| Check::ok("config", "valid")));
    checks.extend(lowered.map(|lowered| Check::ok("config", lowered.to_string())));
    checks.extend([
        writable(policy.copies_min_free),
        temp_space(&layers, policy.min_free),
        activity(last_ran),
        trial(&layers, &binary),
    ]);

    let health = Health { ok: checks.iter().all(|check| check.ok), last_ran, checks };
    let text = if args.json { serde_json::to_string_pretty(&health)? + "\n" } else { render(&health.checks) };
    match anstream::stdout().write_all(text.as_bytes()) {
        // The status tells, even to a reader that has left.
        _ if !health.ok => Ok(ExitCode::FAILURE),
        written => Ok(written.map(|()| ExitCode::SUCCESS)?),
    }
}

fn writable(min_free: u64) -> Check {
    let name = "state";
    let folder = match super::state_dir() {
        Ok(folder) => folder,
        Err(error) => return Check::fail(name, error.to_string(), "set HOME"),
    };
    if let Some(state::Refusal { path, cause }) = state::refusal(&folder) {
        let fix = "make it writable, or point XDG_STATE_HOME to another folder";
        return Check::fail(name, format!("{} does not take a write ({cause})", show(&path)), fix);
    }
    match space::read(&folder, min_free, false).shortage {
        Some(shortage) => {
            let detail = format!("{} is {}, so no copy is written", show(&folder), shortage.reason());
            Check::fail(name, detail, "free space there, or point XDG_STATE_HOME to another volume")
        }
        None => Check::ok(name, format!("{} is writable", show(&folder))),
    }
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
        registered.retain(|handler| is_trusted(&registration, handler));
        handlers.extend(registered.into_iter().filter_map(without_variables));
    }
    let through = if handlers.is_empty() { "this binary" } else { "the registered command" };
    handlers.extend(handlers.is_empty().then(|| Handler::at(binary)));
    match handlers.iter().try_for_each(|handler| self_test::run(handler, Path::new(binary)).map(drop)) {
        Ok(()) => Check::ok(name, format!("through {through}, a good edit passed and a lost one was caught")),
        Err(error) => Check::fail(name, format!("{error:#}"), "build hookguard again, then run `hookguard install`"),
    }
}

/// A command's own variables would win over those that keep the test away from the real log and config.
fn without_variables(handler: Handler) -> Option<Handler> {
    if handler.variables().is_empty() { Some(handler) } else { setup::locate(&handler)?.to_str().map(Handler::at) }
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
