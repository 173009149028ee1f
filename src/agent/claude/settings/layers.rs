//! What all the settings files add up to: where hookguard is registered, and what keeps it from running.

use std::collections::BTreeMap;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::plugin::{self, Installed};
use crate::agent::settings::{Entry, Layer, NAME, Plugin, Registration, Scope, Settings};
use crate::host::env;

/// Each of these makes the client run no hooks.
const NO_HOOK_MODES: [&str; 2] = ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"];
const TEMP_BASE: &str = "CLAUDE_CODE_TMPDIR";
/// The client takes these variables from no file in a project.
const NOT_FROM_PROJECTS: [&str; 3] = [TEMP_BASE, NO_HOOK_MODES[0], NO_HOOK_MODES[1]];

/// In order of precedence.
pub struct Layers(pub Vec<Layer>);

/// A setting or variable that turns the hook off.
pub struct Switch<'a> {
    pub name: &'static str,
    /// For a variable.
    pub value: Option<String>,
    /// None for the environment.
    pub layer: Option<&'a Layer>,
}

impl Layers {
    /// The value under these names in each file that has one of that type, in order of precedence.
    pub fn values<T: DeserializeOwned>(&self, names: &[&str]) -> impl Iterator<Item = (T, &Layer)> {
        self.0.iter().filter_map(|layer| Some((layer.settings.value(names)?, layer)))
    }

    /// A variable that the settings give to hooks, over the one that the client inherits.
    pub fn variable(&self, name: &str) -> Option<(String, &Layer)> {
        let is_heeded = |layer: &Layer| !(layer.scope.is_in_project() && NOT_FROM_PROJECTS.contains(&name));
        self.values(&["env", name]).find(|(_, layer)| is_heeded(layer))
    }

    pub fn temp_base(&self) -> Option<String> {
        self.variable(TEMP_BASE).map(|(base, _)| base)
    }

    /// Those in files, then the plugins that are both enabled and installed.
    pub fn registrations(&self, project: &Path, binary: &str) -> Vec<Registration> {
        let mut found: Vec<_> = self.0.iter().filter_map(|layer| layer.registration(binary)).collect();
        for (plugin, layer) in self.plugins(project, is_own_plugin) {
            let entries = plugin::own_entries(&plugin, binary);
            found.push(Registration { scope: layer.scope, path: layer.path.clone(), plugin: Some(plugin), entries });
        }
        found
    }

    /// Those that are wanted, enabled and installed, each with the file that enables it.
    fn plugins(&self, project: &Path, is_wanted: fn(&str) -> bool) -> Vec<(Plugin, &Layer)> {
        let mut decided = BTreeMap::new();
        for (plugins, layer) in self.values::<BTreeMap<String, Value>>(&["enabledPlugins"]) {
            for (id, enabled) in plugins {
                decided.entry(id).or_insert((enabled != false, layer));
            }
        }
        decided.retain(|id, (enabled, _)| *enabled && is_wanted(id));
        if decided.is_empty() {
            return Vec::new();
        }
        let installed = Installed::load();
        decided.into_iter().filter_map(|(id, (_, layer))| Some((installed.find(&id, project)?, layer))).collect()
    }

    /// Whether any other hook runs after a file tool, as formatters and fixers do.
    pub fn has_other_hook_after_edits(&self, project: &Path) -> bool {
        if self.0.iter().any(|layer| has_other_hook_after_edits(&layer.settings)) {
            return true;
        }
        let others = self.plugins(project, |id| !is_own_plugin(id));
        others.iter().any(|(plugin, _)| has_other_hook_after_edits(&plugin::hooks(plugin)))
    }

    /// The settings that stop the client from running hooks registered in that scope.
    pub fn setting_switches(&self, registered: Scope) -> Vec<Switch<'_>> {
        let mut switches = Vec::new();
        for name in ["disableAllHooks", "allowManagedHooksOnly"] {
            let Some((true, layer)) = self.values(&[name]).next() else { continue };
            let is_policy = layer.scope == Scope::Managed;
            let is_exempt = registered == Scope::Managed;
            let applies = if name == "disableAllHooks" { is_policy || !is_exempt } else { is_policy && !is_exempt };
            if applies {
                switches.push(Switch { name, value: None, layer: Some(layer) });
            }
        }
        switches
    }

    /// The variables that turn off hookguard, or all hooks, in the settings or in this environment.
    pub fn variable_switches(&self) -> Vec<Switch<'_>> {
        let switch = |name: &'static str, off: &[&str]| {
            let (value, layer) = match self.variable(name) {
                Some((value, layer)) => (value, Some(layer)),
                None => (env::variable(name)?, None),
            };
            let is_off = off.iter().any(|word| value.eq_ignore_ascii_case(word));
            is_off.then_some(Switch { name, value: Some(value), layer })
        };
        let modes = NO_HOOK_MODES.into_iter().filter_map(|name| switch(name, &["1", "true"]));
        switch("HOOKGUARD", &["off"]).into_iter().chain(modes).collect()
    }
}

/// From any marketplace.
fn is_own_plugin(id: &str) -> bool {
    id.split('@').next() == Some(NAME)
}

fn has_other_hook_after_edits(settings: &Settings) -> bool {
    let follows_edits = |entry: &Entry| {
        entry.event == "PostToolUse" && (entry.matcher.may_match("Edit") || entry.matcher.may_match("Write"))
    };
    settings.entries().iter().any(|entry| follows_edits(entry) && entry.handler.is_another_hook())
}

#[cfg(test)]
mod tests {
    use std::path::PathBuf;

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
                settings: Settings::parse(text.as_bytes(), &[]).unwrap(),
            };
            let layers = Layers(files.iter().map(layer).collect());
            assert_eq!(
                layers.setting_switches(registered).first().map(|switch| switch.name),
                wanted,
                "{files:?} {registered:?}"
            );
        }
    }
}
