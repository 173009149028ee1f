//! What all the settings files add up to: where hookguard is registered, and what keeps it from running.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::{Entry, Handler, Settings};

/// In order of precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Managed,
    Local,
    Project,
    User,
}

impl Scope {
    /// The command that edits such a file.
    pub fn command(self, verb: &str) -> Option<String> {
        match self {
            Self::Managed => None,
            Self::Local => Some(format!("hookguard {verb} --local")),
            Self::Project => Some(format!("hookguard {verb} --project")),
            Self::User => Some(format!("hookguard {verb}")),
        }
    }

    /// Whether the file may have come with a clone.
    pub fn is_in_project(self) -> bool {
        matches!(self, Self::Local | Self::Project)
    }
}

pub struct Layer {
    pub scope: Scope,
    pub path: PathBuf,
    pub settings: Settings,
}

/// One file's entries, or a plugin that it enables.
pub struct Registration<'a> {
    pub layer: &'a Layer,
    pub plugin: Option<String>,
    pub entries: Vec<Entry>,
}

/// In order of precedence.
pub struct Layers(pub Vec<Layer>);

impl Layers {
    /// The value in force, and the file that sets it.
    fn value<T: serde::de::DeserializeOwned>(&self, names: &[&str]) -> Option<(T, &Layer)> {
        self.0.iter().find_map(|layer| Some((layer.settings.value(names)?, layer)))
    }

    /// A variable that the settings give to hooks, over the one that the client inherits.
    pub fn variable(&self, name: &str) -> Option<(String, &Layer)> {
        self.value(&["env", name])
    }

    /// The client takes this variable from no file in a project.
    pub fn temp_base(&self) -> Option<String> {
        let mut trusted = self.0.iter().filter(|layer| !layer.scope.is_in_project());
        trusted.find_map(|layer| layer.settings.value(&["env", "CLAUDE_CODE_TMPDIR"]))
    }

    pub fn registrations(&self, binary: &str) -> Vec<Registration<'_>> {
        let mut found = Vec::new();
        let mut plugins = BTreeMap::new();
        for layer in &self.0 {
            let entries = layer.settings.entries(binary);
            if !entries.is_empty() {
                found.push(Registration { layer, plugin: None, entries });
            }
            let named: BTreeMap<String, serde_json::Value> =
                layer.settings.value(&["enabledPlugins"]).unwrap_or_default();
            for (id, enabled) in named.into_iter().filter(|(id, _)| id.starts_with("hookguard@")) {
                plugins.entry(id).or_insert((enabled != false).then_some(layer));
            }
        }
        let entries = || Entry::all(&Handler::portable()).into();
        let enabled = plugins.into_iter().filter_map(|(id, layer)| Some((Some(id), layer?)));
        found.extend(enabled.map(|(plugin, layer)| Registration { layer, plugin, entries: entries() }));
        found
    }

    /// Whether any other hook runs after a file tool, as formatters and fixers do.
    pub fn has_other_hook_after_edits(&self) -> bool {
        self.0.iter().flat_map(|layer| layer.settings.all_entries()).any(|entry| {
            let may_match = |tool: &&str| entry.matcher.matches(tool) != Some(false);
            entry.event == "PostToolUse" && ["Edit", "Write"].iter().any(may_match) && !entry.handler.is_own("")
        })
    }

    /// The settings that stop the client from running hooks registered in that scope, each with its file.
    pub fn switches(&self, scope: Scope) -> Vec<(&'static str, &Layer)> {
        let is_managed = scope == Scope::Managed;
        let on = |name: &'static str| self.value::<bool>(&[name]).and_then(|(on, layer)| on.then_some((name, layer)));
        let all = on("disableAllHooks").filter(|(_, by)| by.scope == Scope::Managed || !is_managed);
        let unmanaged = on("allowManagedHooksOnly").filter(|(_, by)| by.scope == Scope::Managed && !is_managed);
        all.into_iter().chain(unmanaged).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::Scope::*;
    use super::*;

    #[test]
    fn a_switch_counts_by_where_it_is_set_and_where_the_hook_is_registered() {
        let (off, on) = (r#"{"disableAllHooks":true}"#, r#"{"disableAllHooks":false}"#);
        let only = r#"{"allowManagedHooksOnly":true}"#;
        let rows = [
            (vec![(User, off)], User, Some("disableAllHooks")),
            (vec![(Local, on), (User, off)], User, None),
            (vec![(Managed, off), (Local, on)], User, Some("disableAllHooks")),
            (vec![(User, off)], Managed, None),
            (vec![(Managed, off)], Managed, Some("disableAllHooks")),
            (vec![(Managed, only)], Project, Some("allowManagedHooksOnly")),
            (vec![(Managed, only)], Managed, None),
            (vec![(User, only)], User, None),
        ];
        for (files, registered, wanted) in rows {
            let layer = |&(scope, text): &(Scope, &str)| Layer {
                scope,
                path: PathBuf::new(),
                settings: Settings::parse(Some(text.as_bytes())).unwrap(),
            };
            let layers = Layers(files.iter().map(layer).collect());
            assert_eq!(layers.switches(registered).first().map(|(name, _)| *name), wanted, "{files:?} {registered:?}");
        }
    }
}
