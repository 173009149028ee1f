//! The checks that only Codex needs.

use std::path::Path;

use anyhow::anyhow;

use super::agent::Agent;
use super::check::Check;
use super::survey::{self, ENABLED, Survey};
use crate::agent::codex::settings;
use crate::agent::codex::trust::{Config, Trust};
use crate::agent::settings::Registration;
use crate::host::env;
use crate::model::path::show;

pub const HIDDEN_CAUSES: [&str; 4] = [
    "Codex rejects one key or value in the file of hooks, and so ignores all of it; it says which as it starts",
    "it was started with hooks disabled, or does not trust the project whose file has the entries",
    "it has another PATH or XDG_STATE_HOME than this shell, or has HOOKGUARD=off",
    "your organisation's policy turns hooks off",
];

pub fn survey(project: &Path, binary: &str) -> Survey {
    let (layers, unusable) = settings::layers(project);
    let mut survey = Survey { unusable, ..Survey::blank(Agent::Codex, project) };
    for layer in &layers {
        let Some(registration) = layer.registration(binary) else { continue };
        survey.registrations.push(registration);
        if layer.settings.has_bom() {
            let path = show(&layer.path);
            survey.unusable.push(anyhow!("{path} starts with a byte order mark, so Codex ignores all of it"));
        }
    }
    if env::is_switched_off() {
        survey.switches.push(survey::switched_off_here("HOOKGUARD", "off", Agent::Codex));
    }
    if let Err(error) = read_config(&mut survey) {
        survey.unusable.push(error);
    }
    survey
}

fn read_config(survey: &mut Survey) -> anyhow::Result<()> {
    let path = Config::path()?;
    let config = Config::load(&path)?;
    if config.turns_hooks_off() {
        let detail = format!("`[features]` in {} turns all hooks off", show(&path));
        survey.switches.push(Check::fail(ENABLED, detail, "run `codex features enable hooks`"));
    }
    if !survey.registrations.is_empty() {
        survey.consent = Some(trusted(&config, &survey.registrations));
    }
    survey.also_depends_on.push(path);
    Ok(())
}

fn trusted(config: &Config, registrations: &[Registration]) -> Check {
    let name = "trusted";
    for Registration { path, entries, .. } in registrations {
        let events_with = |trust: Trust| {
            let found = entries.iter().filter(|entry| config.trust(path, entry) == trust);
            Some(found.map(|entry| entry.event.as_str()).collect::<Vec<_>>().join(", ")).filter(|list| !list.is_empty())
        };
        if let Some(events) = events_with(Trust::Missing) {
            let detail = format!("Codex skips the entries in {} until you trust them: {events}", show(path));
            return Check::fail(
                name,
                detail,
                "start `codex`, and trust hookguard's hooks when it asks, or under `/hooks`",
            );
        }
        if let Some(events) = events_with(Trust::Disabled) {
            let detail = format!("entries in {} are switched off in Codex: {events}", show(path));
            return Check::fail(name, detail, "start `codex`, and switch hookguard's hooks on under `/hooks`");
        }
    }
    Check::ok(name, "you have trusted every entry")
}
