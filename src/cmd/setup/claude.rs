//! The checks that only Claude Code needs.

use std::path::Path;

use super::agent::Agent;
use super::check::Check;
use super::survey::{self, ENABLED, Survey};
use crate::agent::claude::settings::{self, Switch};
use crate::agent::settings::Scope;
use crate::cmd::observe::space::{self, Reading};
use crate::host::{env, os};
use crate::model::file::size;
use crate::model::path::show;
use crate::rules::space::{Low, Place};

pub const HIDDEN_CAUSES: [&str; 4] = [
    "Claude Code rejects one value in the settings file, and so ignores all of it; `claude doctor` names the value",
    "it was started with --bare, --settings or --setting-sources, or by a program that loads no settings",
    "it has another PATH or XDG_STATE_HOME than this shell, or has HOOKGUARD=off or CLAUDE_CODE_SAFE_MODE",
    "your organisation's policy turns hooks off",
];

pub fn survey(project: &Path, binary: &str) -> Survey {
    let (layers, unusable) = settings::layers(project);
    let registrations = layers.registrations(project, binary);
    let scope = registrations.first().map_or(Scope::User, |first| first.scope);
    let switches = layers.setting_switches(scope).into_iter().chain(layers.variable_switches());
    let own_state = env::variable("XDG_STATE_HOME");
    Survey {
        unusable,
        registrations,
        switches: switches.map(switched_off).collect(),
        moves_state: layers.variable("XDG_STATE_HOME").is_some_and(|(folder, _)| Some(folder) != own_state),
        ..Survey::blank(Agent::Claude, project)
    }
}

fn switched_off(Switch { name, value, layer }: Switch<'_>) -> Check {
    let Some(layer) = layer else {
        return survey::switched_off_here(name, &value.unwrap_or_default(), Agent::Claude);
    };
    let what = value.map_or_else(|| name.to_owned(), |value| format!("{name}={value}"));
    let fix = match layer.scope {
        Scope::Managed => survey::ask_administrator(&layer.path),
        _ => format!("remove {what} from that file"),
    };
    Check::fail(ENABLED, format!("{what} in {} turns hookguard off", show(&layer.path)), fix)
}

pub fn temp_space(project: &Path, min_free: u64) -> Check {
    let name = "temp space";
    let (layers, _) = settings::layers(project);
    let temp = layers.temp_base().map_or_else(env::client_temp, |base| Path::new(&base).join(os::client_temp_name()));
    let Reading { free, shortage } = space::read(&temp, min_free, true);
    match shortage {
        Some(shortage) => {
            let low = Low { place: Place::Temp, folder: temp, free, min_free, shortage, details: None };
            Check::fail(name, low.briefly(), low.remedy())
        }
        None => Check::ok(name, format!("{} free in {}", free.map_or("an unknown amount".into(), size), show(&temp))),
    }
}
