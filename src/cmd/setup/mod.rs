//! `install`, `uninstall` and `doctor`: registering the hook with a client, and finding out whether it runs.

mod activity;
mod agent;
mod check;
mod claude;
mod codex;
pub mod doctor;
pub mod install;
mod location;
mod own_file;
mod sample;
mod self_test;
mod store;
mod survey;
mod target;
pub mod uninstall;

use std::path::Path;

use anyhow::Context;

use self::agent::Agent;
use self::survey::Survey;
use crate::host::program;
use crate::model::path::show;

/// This binary's path, as settings name it.
fn binary() -> anyhow::Result<String> {
    let path = program::invoked().context("cannot find hookguard's own path")?;
    let text = path.to_str().with_context(|| format!("{} is not UTF-8, so no settings can name it", show(&path)))?;
    Ok(text.to_owned())
}

fn survey_of(agent: Agent, project: &Path, binary: &str) -> Survey {
    match agent.own_file() {
        Some(file) => own_file::survey(agent, file, project),
        None if agent == Agent::Codex => codex::survey(project, binary),
        None => claude::survey(project, binary),
    }
}

/// Why a session may have run without the hook, although the files look right.
fn hidden_causes(agent: Agent) -> &'static [&'static str] {
    match agent {
        Agent::Claude => &claude::HIDDEN_CAUSES,
        Agent::Codex => &codex::HIDDEN_CAUSES,
        Agent::Copilot | Agent::OpenCode | Agent::Pi => &own_file::HIDDEN_CAUSES,
    }
}
