//! The clients that load every file in a folder, where hookguard therefore has a file of its own.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use jsonc_parser::{JsonValue, ParseOptions};

use super::settings::Scope;
use crate::host::file;
use crate::model::path::{resolve, show};
use crate::model::record::Client;
use crate::model::text::Text;

const MAX_TEXT: u64 = 1 << 20;

pub struct OwnFile {
    pub client: Client,
    /// The client's folder for the user.
    pub folder: fn() -> Option<PathBuf>,
    /// The variable that moves that folder.
    pub variable: &'static str,
    /// The client's folder in a project.
    pub project_folder: &'static str,
    /// The file's path below either folder.
    pub name: &'static str,
    /// What the file holds in order to start a program.
    pub text: fn(&str) -> String,
    /// The program that a text starts, if hookguard wrote it.
    pub program_in: fn(&str) -> Option<String>,
    /// Whether the client skips a project's file until the user trusts the project.
    pub needs_trust: bool,
    /// The client's own files of settings.
    pub settings: &'static [&'static str],
    /// The settings by which something else may rewrite a file after an edit.
    pub fixer_keys: &'static [&'static str],
}

/// hookguard's file, as it was found.
pub struct Found {
    /// With LF endings, since git may have changed those of a project's file.
    pub text: String,
    pub program: String,
}

impl OwnFile {
    pub fn path(&self, scope: Scope, project: &Path) -> anyhow::Result<PathBuf> {
        let client = self.client.name();
        let folder = match scope {
            Scope::User => (self.folder)()
                .with_context(|| format!("neither HOME nor {} is set, so {client} has no folder", self.variable))?,
            Scope::Project => project.join(self.project_folder),
            Scope::Local | Scope::Managed => {
                bail!("{client} has no hooks for you in one project alone; leave out --local")
            }
        };
        Ok(resolve(&folder, self.name))
    }

    /// The user's and the project's, whether or not they exist.
    pub fn paths(&self, project: &Path) -> Vec<PathBuf> {
        [Scope::User, Scope::Project].into_iter().filter_map(|scope| self.path(scope, project).ok()).collect()
    }

    /// `None` if there is no such file, or it is blank. It is an error if it holds something that hookguard did not write.
    pub fn load(&self, path: &Path) -> anyhow::Result<Option<Found>> {
        let bytes = match file::read(path, MAX_TEXT) {
            Err(error) if file::is_absent(&error) => return Ok(None),
            read => read.with_context(|| show(path))?,
        };
        let text = Text::decode(&bytes).body.into_owned();
        if text.trim().is_empty() {
            return Ok(None);
        }
        let program = (self.program_in)(&text)
            .with_context(|| format!("{} holds something that hookguard did not write", show(path)))?;
        Ok(Some(Found { text, program }))
    }

    /// Whether the client has a formatter, or loads anything besides hookguard, which could be one.
    pub fn may_have_fixer(&self, project: &Path) -> bool {
        let has_neighbour = |own: &PathBuf| {
            let mut entries = own.with_file_name("").read_dir().into_iter().flatten().flatten();
            entries.any(|entry| Some(&*entry.file_name()) != own.file_name())
        };
        let folders = (self.folder)().into_iter().chain([project.join(self.project_folder), project.to_owned()]);
        let mut settings = folders.flat_map(|folder| self.settings.iter().map(move |name| folder.join(name)));
        self.paths(project).iter().any(has_neighbour) || settings.any(|path| self.names_fixer(&path))
    }

    fn names_fixer(&self, settings: &Path) -> bool {
        let bytes = file::read(settings, MAX_TEXT).unwrap_or_default();
        let text = Text::decode(&bytes).body;
        let Ok(Some(JsonValue::Object(members))) = jsonc_parser::parse_to_value(&text, &ParseOptions::default()) else {
            return false;
        };
        self.fixer_keys.iter().filter_map(|key| members.get(key)).any(|value| match value {
            JsonValue::Boolean(is_on) => *is_on,
            JsonValue::Array(items) => !items.is_empty(),
            _ => true,
        })
    }
}
