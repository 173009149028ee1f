//! The files that register the hook: keeping them before a command, and seeing whether a call has unregistered it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::observer::Observer;
use crate::agent;
use crate::agent::settings::{NAME, Settings};
use crate::host::{file, os, path, program};
use crate::model::call::Snapshot;
use crate::model::file::FileState;
use crate::model::path::FilePath;
use crate::rules::facts::Facts;
use crate::worktree::{Sweeps, single};

const MAX_SETTINGS: u64 = 1 << 20;

/// What one file does for the hook.
#[derive(Clone, Copy, PartialEq)]
enum Effect {
    None,
    Registers,
    DisablesAllHooks,
}

fn files(observer: &Observer<'_>) -> Vec<PathBuf> {
    agent::registering_files(observer.event.client, &observer.invocation.project.to_path())
}

/// Takes snapshots of the registering files that no sweep covers, and that are not among those `taken`.
pub fn snapshots(observer: &Observer<'_>, sweeps: &Sweeps, taken: &[Snapshot]) -> Vec<Snapshot> {
    let snapshot = |file: PathBuf| {
        if sweeps.covers(&FilePath::of(&file)) || observer.invocation.ignores(&file) {
            return None;
        }
        let stat = os::stat(&file).ok()?;
        let path = path::followed(&file);
        let stat = if path.to_path() == file { stat } else { os::stat(&path.to_path()).ok()? };
        let is_new = !sweeps.covers(&path) && !taken.iter().any(|snapshot| snapshot.path == path);
        (is_new && stat.is_file_or_link()).then(|| single::snapshot(&observer.watcher, &path, &stat))
    };
    let mut snapshots: Vec<Snapshot> = files(observer).into_iter().filter_map(snapshot).collect();
    // In the home folder, the project's file is the user's.
    snapshots.dedup_by(|one, other| one.path == other.path);
    snapshots
}

/// The file whose change has left the hook unregistered, among those that have changed by now.
pub fn unregistered(observer: &Observer<'_>, facts: &Facts<'_>) -> Option<FilePath> {
    let changes = facts.changes.iter().filter(|change| !change.is_idle()).map(|change| (&change.path, change.before));
    let targets = facts.targets.iter().map(|target| (&target.path, target.before));
    let mut changed: Vec<_> = changes.chain(targets).collect();
    if changed.is_empty() {
        return None;
    }
    // Resolving the files' paths would slow every change, so the names are compared first.
    let files = files(observer);
    let is_named_alike =
        |file: &PathBuf| changed.iter().any(|(path, _)| file.file_name() == path.to_path().file_name());
    if !files.iter().any(|file| is_named_alike(file) || file.is_symlink()) {
        return None;
    }
    let files: Vec<FilePath> = files.iter().map(|file| path::followed(file)).collect();
    changed.retain(|(path, _)| files.contains(path));
    let now =
        |path: &FilePath| file::read(&path.to_path(), MAX_SETTINGS).map_or(Effect::None, |bytes| effect(path, &bytes));
    let has_ended_it =
        |(path, before): &(&FilePath, Option<FileState>)| match (earlier(observer, path, *before), now(path)) {
            (Effect::DisablesAllHooks, _) => false,
            (_, Effect::DisablesAllHooks) => true,
            (was, _) => was == Effect::Registers && !files.iter().any(|file| now(file) == Effect::Registers),
        };
    changed.into_iter().find(has_ended_it).map(|(path, _)| path.clone())
}

/// A file that was too private to copy is taken to have registered the hook, which is running after all.
fn earlier(observer: &Observer<'_>, path: &FilePath, before: Option<FileState>) -> Effect {
    let Some(before) = before else { return Effect::None };
    let bytes = before.hash().and_then(|hash| observer.watcher.copies.load(hash, MAX_SETTINGS).ok());
    bytes.map_or(Effect::Registers, |bytes| effect(path, &bytes))
}

fn effect(path: &FilePath, bytes: &[u8]) -> Effect {
    let is_own_file = Path::new(path.as_str()).file_stem().is_some_and(|stem| stem == NAME);
    if is_own_file {
        return if String::from_utf8_lossy(bytes).contains(NAME) { Effect::Registers } else { Effect::None };
    }
    let settings = Settings::parse(bytes, &[]).unwrap_or_default();
    let plugins: BTreeMap<String, serde_json::Value> = settings.value(&["enabledPlugins"]).unwrap_or_default();
    let has_plugin = plugins.iter().any(|(id, enabled)| id.split('@').next() == Some(NAME) && *enabled != false);
    let binary = program::invoked().unwrap_or_default();
    let has_entry = settings.own_entries(&binary.to_string_lossy()).iter().any(|entry| entry.event == "PreToolUse");
    match settings.value(&["disableAllHooks"]) {
        Some(true) => Effect::DisablesAllHooks,
        _ if has_plugin || has_entry => Effect::Registers,
        _ => Effect::None,
    }
}
