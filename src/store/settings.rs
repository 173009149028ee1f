//! Loading and saving the client's settings files, and remembering what was empty in each.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::claude::settings::{Settings, Vacancies};
use crate::host::{env, file, os};
use crate::model::hash::Hash;
use crate::model::path::printable;

const MAX_SETTINGS: u64 = 16 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    User,
    Project,
    Local,
}

impl Scope {
    /// The one that takes precedence comes first.
    pub const ALL: [Self; 3] = [Self::Local, Self::Project, Self::User];

    pub fn path(self, project: &Path) -> anyhow::Result<PathBuf> {
        Ok(match self {
            Self::User => env::claude_dir()
                .context("neither HOME nor CLAUDE_CONFIG_DIR is set, so there are no user settings")?
                .join("settings.json"),
            Self::Project => project.join(".claude/settings.json"),
            Self::Local => project.join(".claude/settings.local.json"),
        })
    }

    /// What selects the scope on a command line, with a space before it.
    pub fn flag(self) -> &'static str {
        match self {
            Self::User => "",
            Self::Project => " --project",
            Self::Local => " --local",
        }
    }
}

pub fn show(path: &Path) -> String {
    printable(&path.to_string_lossy()).into_owned()
}

pub fn load(path: &Path) -> anyhow::Result<Settings> {
    let parsed = match file::read(path, MAX_SETTINGS) {
        Ok(bytes) => Settings::parse(Some(&bytes)),
        Err(error) if file::is_absent(&error) => Settings::parse(None),
        Err(error) => Err(error.into()),
    };
    parsed.with_context(|| show(path))
}

/// Writes the file, or removes it if the settings have none. `vacancies` are those of the entries put in or taken out.
pub fn save(path: &Path, scope: Scope, settings: &Settings, vacancies: &Vacancies) -> anyhow::Result<()> {
    let real = file::real_path(path);
    let saved = match settings.bytes() {
        Some(bytes) => file::replace(path, bytes, (scope == Scope::Project && !real.exists()).then_some(0o644)),
        None => fs::remove_file(&real),
    };
    if let (None, true, Some(folder)) = (settings.bytes(), vacancies.no_folder, real.parent()) {
        // This fails, as it should, once the folder holds anything else.
        let _ = fs::remove_dir(folder);
    }
    saved.with_context(|| format!("cannot write {}", show(path)))
}

fn note_path(path: &Path) -> Option<PathBuf> {
    let name = Hash::of(file::real_path(path).as_os_str().as_encoded_bytes());
    Some(env::state_dir()?.join(format!("installs/{name}.json")))
}

pub fn recall(path: &Path) -> Vacancies {
    let note = note_path(path).and_then(|note| file::read(&note, MAX_SETTINGS).ok());
    note.and_then(|note| serde_json::from_slice(&note).ok()).unwrap_or_default()
}

/// A lost note costs only some empty brackets at removal, so a failure is no error.
pub fn remember(path: &Path, vacancies: &Vacancies) {
    let Some(note) = note_path(path) else { return };
    if *vacancies == Vacancies::default() {
        let _ = fs::remove_file(note);
    } else if let Ok(bytes) = serde_json::to_vec(vacancies) {
        let _ =
            super::create(&note, os::options().write(true).truncate(true)).and_then(|mut file| file.write_all(&bytes));
    }
}
