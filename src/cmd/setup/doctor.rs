//! `hookguard doctor`

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::ValueEnum;
use jiff::Timestamp;
use serde::Serialize;

use super::agent::Agent;
use super::check::Check;
use super::self_test::Trial;
use super::survey::Survey;
use super::{activity, claude, location};
use crate::agent::settings::{Handler, Registration, Scope};
use crate::cmd;
use crate::cmd::observe::space;
use crate::host::{env, file};
use crate::model::path::show;
use crate::report::terminal::Tone;
use crate::store::config::{self, Config};
use crate::store::state::{self, Refusal};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  hookguard doctor")]
pub struct Args {
    /// Check only this client; by default Claude Code, and each other one that hookguard is registered with
    #[arg(long, value_name = "NAME")]
    agent: Option<Agent>,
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
    let project = cmd::project()?;
    let binary = super::binary()?;
    let config = config::load(&project);
    let last_ran = env::state_dir().and_then(|folder| state::last_activity(&folder)?.try_into().ok());

    let mut checks = Vec::new();
    for survey in surveys(args.agent, &project, &binary) {
        checks.extend(client_checks(&survey, &config, &binary).into_iter().map(|check| check.of(survey.agent)));
    }
    checks.extend(config_checks(&config));
    checks.push(state_check(config.policy.copies_min_free));
    checks.extend(env::state_dir().map(|state| super::store::check(&state, &config.policy)));
    checks.extend(activity::foreign_payloads());
    checks.push(activity::last_ran(last_ran));

    let health = Health { ok: checks.iter().all(|check| check.ok), last_ran, checks };
    let text = if args.json { serde_json::to_string_pretty(&health)? + "\n" } else { render(&health.checks) };
    let written = anstream::stdout().write_all(text.as_bytes());
    // The status tells, even to a reader that has left.
    if !health.ok {
        return Ok(ExitCode::FAILURE);
    }
    written?;
    Ok(ExitCode::SUCCESS)
}

fn surveys(chosen: Option<Agent>, project: &Path, binary: &str) -> Vec<Survey> {
    if let Some(agent) = chosen {
        return vec![super::survey_of(agent, project, binary)];
    }
    let all = Agent::value_variants().iter().map(|agent| super::survey_of(*agent, project, binary));
    let mut surveys: Vec<_> = all.collect();
    let has_none = surveys.iter().all(|survey| survey.registrations.is_empty());
    let expects_claude = has_none || env::claude_dir().is_some_and(|folder| folder.exists());
    surveys.retain(|survey| !survey.registrations.is_empty() || (survey.agent == Agent::Claude && expects_claude));
    surveys
}

fn client_checks(survey: &Survey, config: &Config, binary: &str) -> Vec<Check> {
    let mut checks = survey.checks();
    // While a known cause stands, a list of likely ones would only mislead.
    if checks.iter().all(|check| check.ok) {
        checks.extend(env::state_dir().map(|state| activity::latest_session(survey, &state, binary)));
    }
    if survey.agent == Agent::Claude {
        checks.push(claude::temp_space(&survey.project, config.policy.min_free));
    }
    checks.push(self_test(survey, binary));
    checks
}

fn config_checks(config: &Config) -> Vec<Check> {
    let name = "config";
    let mut checks = Vec::new();
    for problem in &config.problems {
        checks.push(Check::fail(name, problem.to_string(), "correct the file, or remove it"));
    }
    checks.extend(config.lowered.as_ref().map(|lowered| Check::note(name, lowered.to_string())));
    if checks.is_empty() { vec![Check::ok(name, "valid")] } else { checks }
}

fn state_check(min_free: u64) -> Check {
    let name = "state";
    let folder = match cmd::state_dir() {
        Ok(folder) => folder,
        Err(error) => return Check::fail(name, error.to_string(), "set HOME"),
    };
    if let Some(Refusal { path, cause }) = state::refusal(&folder) {
        let fix = "make it writable or free space there, or point XDG_STATE_HOME to another folder";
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

/// Tests each registered command, or this binary if there is none to test.
fn self_test(survey: &Survey, binary: &str) -> Check {
    let name = "self-test";
    let mut commands: Vec<(Handler, Option<PathBuf>)> = Vec::new();
    for registration in &survey.registrations {
        for handler in
            registration.entries.iter().filter_map(|entry| runnable(survey, registration, &entry.handler, binary))
        {
            if !commands.iter().any(|(known, _)| known.starts_like(&handler)) {
                commands.push((handler, registration.plugin.as_ref().map(|plugin| plugin.root.clone())));
            }
        }
    }
    let through = if commands.is_empty() { "this binary" } else { "the registered command" };
    if commands.is_empty() {
        commands.push((Handler::direct(binary), None));
    }
    for (handler, plugin_root) in commands {
        let trial = Trial { agent: survey.agent, handler, plugin_root, binary: binary.into() };
        if let Err(error) = trial.run() {
            let fix = format!("get hookguard afresh, then run `hookguard install{}`", survey.agent.flag());
            return Check::fail(name, format!("{error:#}"), fix);
        }
    }
    Check::ok(name, format!("through {through}, a good edit passed and a lost one was caught"))
}

/// The handler in a form that is safe to test, if there is one.
fn runnable(survey: &Survey, registration: &Registration, handler: &Handler, binary: &str) -> Option<Handler> {
    let path = location::locate(handler, &survey.project)?;
    // A project's settings may have come with a clone, and a health check must not run what they name.
    if registration.scope.is_in_project() && registration.plugin.is_none() {
        let is_this_binary = file::real_path(&path) == file::real_path(Path::new(binary));
        let starts_only_that = handler.starts_like(&survey.agent.handler(Scope::User, path.to_str()?));
        let is_shared_form = handler.starts_like(&survey.agent.handler(Scope::Project, binary));
        let is_harmless = is_shared_form || (is_this_binary && starts_only_that);
        return is_harmless.then(|| handler.clone());
    }
    // A command's own variables would win over those that keep the test away from the real state, and the test has a
    // project of its own.
    if !handler.variables().is_empty() || handler.command.contains("CLAUDE_PROJECT_DIR") {
        return path.to_str().map(Handler::direct);
    }
    Some(handler.clone())
}

/// Under headings, unless Claude Code is the only client.
fn render(checks: &[Check]) -> String {
    let has_headings = checks.iter().any(|check| check.agent.is_some_and(|agent| agent != Agent::Claude));
    let mut text = String::new();
    for section in checks.chunk_by(|a, b| a.agent == b.agent) {
        if has_headings {
            let heading = section[0].agent.map_or_else(|| "hookguard".to_owned(), |agent| agent.to_string());
            text += &format!("{}{}\n", if text.is_empty() { "" } else { "\n" }, Tone::Strong.paint(heading));
        }
        text.extend(section.iter().map(Check::render));
    }
    text
}
