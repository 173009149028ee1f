//! Installed plugins: hookguard's own, which may carry the binary, and the hooks of others.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::agent::settings::{Entry, Plugin, Settings, file};
use crate::host::env;
use crate::host::file::real_path;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Installation {
    install_path: PathBuf,
    /// For one that was installed for a single project.
    project_path: Option<PathBuf>,
}

fn folder() -> Option<PathBuf> {
    let moved = env::variable("CLAUDE_CODE_PLUGIN_CACHE_DIR").filter(|folder| !folder.is_empty());
    moved.map(PathBuf::from).or_else(|| Some(env::claude_dir()?.join("plugins")))
}

/// The client keeps each version of a plugin in a folder of its own, and removes the old ones.
pub fn is_in_plugin_cache(path: &Path) -> bool {
    folder().is_some_and(|folder| real_path(path).starts_with(real_path(&folder.join("cache"))))
}

/// The client's list of what it has installed.
pub struct Installed(Settings);

impl Installed {
    pub fn load() -> Self {
        let list = folder().and_then(|folder| file::load(&folder.join("installed_plugins.json"), &[]).ok());
        Self(list.unwrap_or_default())
    }

    /// The copy of a plugin that the project uses.
    pub fn find(&self, id: &str, project: &Path) -> Option<Plugin> {
        let installations: Vec<Installation> = self.0.value(&["plugins", id])?;
        let for_this_project = installations.iter().find(|it| it.project_path.as_deref() == Some(project));
        let for_all = installations.iter().find(|it| it.project_path.is_none());
        let root = for_this_project.or(for_all).or(installations.first())?.install_path.clone();
        let hooks = root.join("hooks").join("hooks.json");
        Some(Plugin { id: id.to_owned(), root, hooks })
    }
}

pub fn hooks(plugin: &Plugin) -> Settings {
    file::load(&plugin.hooks, &[]).unwrap_or_default()
}

/// hookguard's entries, with the plugin's folder filled in.
pub fn own_entries(plugin: &Plugin, binary: &str) -> Vec<Entry> {
    let mut entries = hooks(plugin).own_entries(binary);
    for Entry { handler, .. } in &mut entries {
        handler.command = handler.command.replace("${CLAUDE_PLUGIN_ROOT}", &plugin.root.to_string_lossy());
    }
    entries
}
