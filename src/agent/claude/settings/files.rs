//! Loading and saving the client's settings files, and remembering what was empty in each.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::{Layer, Layers, Scope, Settings, Vacancies};
use crate::host::{env, file, os};
use crate::model::hash::Hash;
use crate::model::path::show;

const MAX_SETTINGS: u64 = 16 << 20;

pub fn path(scope: Scope, project: &Path) -> anyhow::Result<PathBuf> {
    Ok(match scope {
        Scope::Managed if cfg!(windows) => r"C:\Program Files\ClaudeCode\managed-settings.json".into(),
        Scope::Managed if cfg!(target_os = "macos") => {
            "/Library/Application Support/ClaudeCode/managed-settings.json".into()
        }
        Scope::Managed => "/etc/claude-code/managed-settings.json".into(),
        Scope::Local => project.join(".claude/settings.local.json"),
        Scope::Project => project.join(".claude/settings.json"),
        Scope::User => env::claude_dir()
            .context("neither HOME nor CLAUDE_CONFIG_DIR is set, so there are no user settings")?
            .join("settings.json"),
    })
}

/// Every settings file that applies in the project, and why the others could not be used.
pub fn layers(project: &Path) -> (Layers, Vec<anyhow::Error>) {
    let (mut layers, mut errors) = (Vec::<Layer>::new(), Vec::new());
    let user = path(Scope::User, project).map(|user| file::real_path(&user)).ok();
    for scope in [Scope::Managed, Scope::Local, Scope::Project, Scope::User] {
        let mut paths = match path(scope, project) {
            // In the home folder, the project's file is the user's.
            Ok(path) if scope != Scope::User && Some(file::real_path(&path)) == user => continue,
            Ok(path) => vec![path],
            Err(error) => {
                errors.push(error);
                continue;
            }
        };
        if scope == Scope::Managed {
            let fragments = fs::read_dir(paths[0].with_extension("d")).into_iter().flatten().flatten();
            paths.extend(fragments.map(|entry| entry.path()).filter(|path| path.extension() == Some("json".as_ref())));
            paths[1..].sort();
        }
        for path in paths.into_iter().rev() {
            match load(&path) {
                Ok(settings) => layers.push(Layer { scope, path, settings }),
                Err(error) => errors.push(error),
            }
        }
    }
    (Layers(layers), errors)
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
    } else if let (Ok(bytes), Some(folder)) = (serde_json::to_vec(vacancies), note.parent()) {
        let _ = os::create_private_dirs(folder).and_then(|()| file::replace(&note, &bytes, None));
    }
}
