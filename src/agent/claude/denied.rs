//! The files that a `permissions.deny` rule keeps the agent from reading.
//!
//! Where the client's versions could differ on what a rule covers, this takes the wider reading.

use std::io;
use std::path::{Path, PathBuf};

use gix_glob::wildmatch::Mode;
use serde_json::Value;

use super::settings;
use crate::agent::settings::Settings;
use crate::host::{env, path};
use crate::model::path::{FilePath, resolve};

pub struct Denied(Vec<Glob>);

struct Glob {
    /// The part without wildcards, with its symlinks resolved as the log's paths are.
    start: FilePath,
    /// Empty for all that is there.
    rest: String,
}

impl Denied {
    /// `None` if one of the project's settings files cannot be read, so that its rules are unknown.
    pub fn in_project(project: &Path) -> Option<Self> {
        let (layers, unusable) = settings::layers(project);
        // With no home, the user's file is among the unusable ones, and has no rules to miss.
        if unusable.iter().filter(|error| !is_placeholder(error)).count() > usize::from(env::claude_dir().is_none()) {
            return None;
        }
        let globs = layers.0.iter().flat_map(|layer| globs(&layer.settings, &layer.path, project));
        Some(Self(globs.collect()))
    }

    /// The rules of a settings file that had these bytes. `None` if they are no settings.
    pub fn in_file(path: &Path, bytes: &[u8], project: &Path) -> Option<Self> {
        Some(Self(globs(&Settings::parse(bytes, &[]).ok()?, path, project)))
    }

    pub fn covers(&self, file: &FilePath) -> bool {
        self.0.iter().any(|glob| glob.covers(file))
    }
}

/// Whether it has the name of a user's or a project's settings file.
pub fn is_settings_file(path: &str) -> bool {
    [".claude/settings.json", ".claude/settings.local.json"].iter().any(|end| Path::new(path).ends_with(end))
}

/// `path` is that of the settings file.
fn globs(settings: &Settings, path: &Path, project: &Path) -> Vec<Glob> {
    let rules: Vec<Value> = settings.value(&["permissions", "deny"]).unwrap_or_default();
    let patterns = rules.iter().filter_map(Value::as_str).filter_map(read_pattern);
    let readings = patterns.flat_map(|pattern| readings(pattern, project, path.parent().unwrap_or(project)));
    readings.map(|(base, pattern)| Glob::new(&base, &pattern)).collect()
}

/// The client's sandbox puts a device in the place of each settings file that does not exist.
fn is_placeholder(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::InvalidInput)
}

/// The pattern of a rule for the Read tool.
fn read_pattern(rule: &str) -> Option<&str> {
    match rule.trim() {
        "Read" | "Read()" | "Read(*)" => Some("//**"),
        rule => rule.strip_prefix("Read(")?.strip_suffix(')').map(str::trim),
    }
}

/// Each folder that the pattern may start from, with the pattern from there.
fn readings(pattern: &str, project: &Path, settings_folder: &Path) -> Vec<(PathBuf, String)> {
    let from = |base: &Path, rest: &str| (base.to_owned(), rest.to_owned());
    if let Some(rest) = pattern.strip_prefix("//") {
        vec![from_the_top(project, rest)]
    } else if let Some(rest) = pattern.strip_prefix("~/") {
        env::home().iter().map(|home| from(home, rest)).collect()
    } else if let Some(rest) = pattern.strip_prefix('/') {
        vec![from(project, rest), from(settings_folder, rest)]
    } else {
        let rest = pattern.trim_start_matches("./");
        vec![from(project, rest), from(project, &format!("**/{rest}"))]
    }
}

/// On Windows, `c/Users` stands for `C:\Users`.
fn from_the_top(project: &Path, pattern: &str) -> (PathBuf, String) {
    match pattern.split_once('/') {
        Some((drive, rest)) if cfg!(windows) && drive.len() == 1 => (format!("{drive}:\\").into(), rest.to_owned()),
        _ => (project.ancestors().last().unwrap_or(project).to_owned(), pattern.to_owned()),
    }
}

impl Glob {
    fn new(base: &Path, pattern: &str) -> Self {
        let parts: Vec<&str> = pattern.split('/').filter(|part| !part.is_empty()).collect();
        let plain = parts.iter().take_while(|part| !part.contains(['*', '?', '[', '\\'])).count();
        Self { start: path::followed(&resolve(base, parts[..plain].join("/"))), rest: parts[plain..].join("/") }
    }

    /// As in `.gitignore`, a folder that matches covers all that is in it. Case does not count.
    fn covers(&self, file: &FilePath) -> bool {
        let folded = |path: &FilePath| FilePath::from_text(&path.to_lowercase());
        let file = folded(file);
        let Some(inside) = file.below(&folded(&self.start)) else { return false };
        let inside = inside.replace(std::path::MAIN_SEPARATOR, "/");
        let pattern = self.rest.to_lowercase();
        let matches =
            |path: &str| gix_glob::wildmatch(pattern.as_str().into(), path.into(), Mode::NO_MATCH_SLASH_LITERAL);
        let mut folders = inside.match_indices('/').map(|(end, _)| &inside[..end]);
        pattern.is_empty() || matches(&inside) || folders.any(matches)
    }
}
