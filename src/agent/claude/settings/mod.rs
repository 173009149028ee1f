//! Claude Code's settings: where they are, the events that hookguard needs, and how the client starts a hook.

mod layers;
mod plugin;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;

pub use self::layers::{Layers, Switch};
pub use self::plugin::is_in_plugin_cache;
use crate::agent::settings::file::{self, Checkout};
use crate::agent::settings::{Event, Handler, NAME, Scope, Subject, lines_for_copilot};
use crate::host::env;
use crate::host::program::{self, Shell};

pub const EVENTS: [Event; 10] = [
    Event::new("PreToolUse", Subject::EveryTool),
    Event::new("PostToolUse", Subject::EveryTool),
    Event::new("PostToolUseFailure", Subject::EveryTool),
    Event::new("PreSkillShellCommand", Subject::Nothing),
    Event::new("Stop", Subject::Nothing),
    Event::new("StopFailure", Subject::Nothing),
    Event::new("Interrupt", Subject::Nothing),
    Event::new("SubagentStop", Subject::Nothing),
    Event::new("SessionStart", Subject::Source("compact")),
    Event::new("SessionEnd", Subject::Nothing),
];

/// Old clients pass over these events in settings, but refuse a whole plugin that names one.
pub const NOT_FOR_PLUGINS: [&str; 2] = ["PreSkillShellCommand", "Interrupt"];

const MANAGED_FOLDER: &str = if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else {
    "/etc/claude-code"
};

pub fn path(scope: Scope, project: &Path) -> anyhow::Result<PathBuf> {
    Ok(match scope {
        Scope::Managed => Path::new(MANAGED_FOLDER).join("managed-settings.json"),
        Scope::Local => local_file(project),
        Scope::Project => project.join(".claude").join("settings.json"),
        Scope::User => env::claude_dir()
            .context("neither HOME nor CLAUDE_CONFIG_DIR is set, so there are no user settings")?
            .join("settings.json"),
    })
}

fn local_file(folder: &Path) -> PathBuf {
    folder.join(".claude").join("settings.local.json")
}

/// Every settings file that applies in the project, and why the others could not be used.
pub fn layers(project: &Path) -> (Layers, Vec<anyhow::Error>) {
    let mut files: Vec<_> = managed_fragments().into_iter().rev().map(|path| (Scope::Managed, path)).collect();
    let mut errors = Vec::new();
    for scope in [Scope::Managed, Scope::Local, Scope::Project, Scope::User] {
        if scope == Scope::Local {
            files.extend(Checkout::around(project).map(|checkout| (scope, local_file(&checkout.main_root))));
        }
        match path(scope, project) {
            Ok(path) => files.push((scope, path)),
            Err(error) => errors.push(error),
        }
    }
    let (layers, unusable) = file::load_all(files, &EVENTS);
    errors.extend(unusable);
    (Layers(layers), errors)
}

/// Each overrides those before it.
fn managed_fragments() -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(MANAGED_FOLDER).join("managed-settings.d")).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    paths.sort();
    paths
}

/// Starts the binary at that path, or for a project's shared file the one on PATH.
///
/// Old clients and other agents drop `args` and give `command` to a shell. A bare `hookguard` then still serves the hook,
/// but a path must need no quotes. Windows has no one shell to quote for.
pub fn handler(scope: Scope, binary: &str) -> Handler {
    let program = if scope == Scope::Project { NAME } else { binary };
    let is_direct = cfg!(windows) || Handler::needs_no_quotes(program);
    let handler = if is_direct { Handler::direct(program) } else { Handler::through_shell(program) };
    // Copilot CLI reads a project's files too.
    if scope.is_in_project() { Handler { fields: lines_for_copilot(program), ..handler } } else { handler }
}

/// What the client gives a command without `args` to.
pub fn shell() -> Shell {
    if cfg!(windows) { git_bash().map_or(Shell::PowerShell, Shell::Posix) } else { Shell::Posix("/bin/sh".into()) }
}

fn git_bash() -> Option<PathBuf> {
    if let Some(named) = env::variable("CLAUDE_CODE_GIT_BASH_PATH") {
        return program::find(Path::new(&named));
    }
    let git = program::find(Path::new("git"))?;
    program::find(&git.parent()?.with_file_name("bin").join("bash"))
}
