//! Codex's files of hooks: where they are, the events that hookguard needs, and how the client starts a hook.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};

use crate::agent::settings::file::{self, Checkout};
use crate::agent::settings::{Entry, Event, Handler, Layer, NAME, Scope, Subject};
use crate::host::env;
use crate::host::file::real_path;
use crate::host::program::Shell;

/// Codex allows no more, and warns of an entry that asks for it.
pub(super) const SESSION_END_TIMEOUT: u32 = 3;

pub const EVENTS: [Event; 6] = [
    Event::new("PreToolUse", Subject::EveryTool),
    Event::new("PostToolUse", Subject::EveryTool),
    Event::new("Stop", Subject::Nothing),
    Event::new("SubagentStop", Subject::Nothing),
    Event::new("SessionStart", Subject::Source("compact")),
    Event { name: "SessionEnd", subject: Subject::Nothing, timeout: SESSION_END_TIMEOUT },
];

/// Spelt as Codex spells it in its record of trust: it follows links in `CODEX_HOME`, and none in the default.
pub fn home() -> anyhow::Result<PathBuf> {
    match env::variable("CODEX_HOME").filter(|folder| !folder.is_empty()) {
        Some(folder) => Ok(real_path(Path::new(&folder))),
        None => Ok(env::home().context("neither HOME nor CODEX_HOME is set, so Codex has no folder")?.join(".codex")),
    }
}

pub fn path(scope: Scope, project: &Path) -> anyhow::Result<PathBuf> {
    match scope {
        Scope::User => Ok(home()?.join("hooks.json")),
        Scope::Project => Ok(project_file(project)),
        Scope::Local | Scope::Managed => bail!("Codex has no hooks for you in one project alone; leave out --local"),
    }
}

fn project_file(folder: &Path) -> PathBuf {
    folder.join(".codex").join("hooks.json")
}

/// Every file of hooks that applies in the project, and why the others could not be used.
pub fn layers(project: &Path) -> (Vec<Layer>, Vec<anyhow::Error>) {
    let mut files: Vec<_> =
        project_folders(project).iter().map(|folder| (Scope::Project, project_file(folder))).collect();
    match path(Scope::User, project) {
        Ok(path) => files.push((Scope::User, path)),
        Err(error) => return (Vec::new(), vec![error]),
    }
    file::load_all(files, &EVENTS)
}

/// Codex also takes the names of Claude Code's file tools for its own.
pub fn has_other_hook_after_patches(project: &Path) -> bool {
    let follows_patches = |entry: &Entry| {
        entry.event == "PostToolUse"
            && ["apply_patch", "Edit", "Write"].iter().any(|tool| entry.matcher.may_match(tool))
    };
    let mut entries = layers(project).0.into_iter().flat_map(|layer| layer.settings.entries());
    entries.any(|entry| follows_patches(&entry) && entry.handler.is_another_hook())
}

/// From the project up to its repository's root, each as it is in the main checkout.
fn project_folders(project: &Path) -> Vec<PathBuf> {
    let Some(Checkout { root, main_root }) = Checkout::around(project) else { return vec![project.to_owned()] };
    let inside = project.ancestors().filter_map(|folder| folder.strip_prefix(&root).ok());
    inside.map(|inside| main_root.join(inside)).collect()
}

/// Starts the binary at that path, or for a project's shared file the one on PATH. Codex knows no `args`.
pub fn handler(scope: Scope, binary: &str) -> Handler {
    Handler::through_shell(if scope == Scope::Project { NAME } else { binary })
}

/// Codex gives a hook's command to the user's own shell.
pub fn shell() -> Shell {
    if cfg!(windows) {
        return Shell::PowerShell;
    }
    let named = env::variable("SHELL").map(PathBuf::from).filter(|shell| shell.is_file());
    Shell::Posix(named.unwrap_or_else(|| "/bin/sh".into()))
}
