//! Whether a client's files say that it will start the hook: the checks that `doctor` and `install` share.

use std::path::{Path, PathBuf};

use super::agent::Agent;
use super::check::Check;
use super::location::{self, Fleeting};
use crate::agent::claude::settings::NOT_FOR_PLUGINS;
use crate::agent::settings::{Entry, Event, Handler, Hindrance, NAME, Registration, Scope};
use crate::model::path::{printable, shell_word, show};

pub const ENABLED: &str = "enabled";

/// What a client would find if it were started in the project.
pub struct Survey {
    pub agent: Agent,
    pub project: PathBuf,
    /// Why some of its files could not be read.
    pub unusable: Vec<anyhow::Error>,
    pub registrations: Vec<Registration>,
    /// The files of hookguard's own that are not as this version writes them.
    pub outdated: Vec<PathBuf>,
    /// A failure for each setting or variable that turns the hook off.
    pub switches: Vec<Check>,
    /// Whether the user lets the hook run, for a client that asks.
    pub consent: Option<Check>,
    /// Files besides the registrations' own, whose change may be what made the hook run.
    pub also_depends_on: Vec<PathBuf>,
    /// Whether the settings give the hook another state directory than this command has.
    pub moves_state: bool,
}

impl Survey {
    /// One that has found nothing yet.
    pub fn blank(agent: Agent, project: &Path) -> Self {
        Self {
            agent,
            project: project.to_owned(),
            unusable: Vec::new(),
            registrations: Vec::new(),
            outdated: Vec::new(),
            switches: Vec::new(),
            consent: None,
            also_depends_on: Vec::new(),
            moves_state: false,
        }
    }

    pub fn checks(&self) -> Vec<Check> {
        let unusable = |error| Check::fail("settings", printable(&format!("{error:#}")), "correct that first");
        let mut checks: Vec<_> = self.unusable.iter().map(unusable).collect();
        // What seems to be missing may be in the file that could not be read.
        let registered = self.registered();
        if registered.ok || self.unusable.is_empty() {
            checks.push(registered);
        }
        if !self.registrations.is_empty() {
            checks.push(self.once());
        }
        for registration in &self.registrations {
            checks.extend(registration.entries.iter().map(|entry| self.binary(registration, &entry.handler)));
        }
        checks.extend(self.enabled());
        checks.extend(self.consent.clone());

        let mut distinct = Vec::new();
        for check in checks {
            if !distinct.contains(&check) {
                distinct.push(check);
            }
        }
        distinct
    }

    pub fn entries(&self) -> Vec<&Entry> {
        self.registrations.iter().flat_map(|registration| &registration.entries).collect()
    }

    fn has_plugin(&self) -> bool {
        self.registrations.iter().any(|registration| registration.plugin.is_some())
    }

    fn places(&self) -> String {
        self.registrations.iter().map(place).collect::<Vec<_>>().join(" and ")
    }

    pub fn renewal(&self, registration: &Registration) -> String {
        match &registration.plugin {
            Some(plugin) => {
                let id = shell_word(&plugin.id);
                format!("run `claude plugin uninstall {id}`, then install the plugin's latest version")
            }
            None => self.run("install", registration),
        }
    }

    pub fn removal(&self, registration: &Registration) -> String {
        match &registration.plugin {
            Some(plugin) => format!("run `claude plugin uninstall {}`", shell_word(&plugin.id)),
            None => self.run("uninstall", registration),
        }
    }

    /// How to run the command that edits the registration's file.
    fn run(&self, verb: &str, registration: &Registration) -> String {
        let scope = match registration.scope {
            Scope::Managed => return ask_administrator(&registration.path),
            Scope::Local => " --local",
            Scope::Project => " --project",
            Scope::User => "",
        };
        let command = format!("run `hookguard {verb}{}{scope}`", self.agent.flag());
        let depth = if self.agent.own_file().is_some() { 3 } else { 2 };
        match registration.path.ancestors().nth(depth) {
            Some(folder) if registration.scope.is_in_project() && folder != self.project => {
                format!("{command} in {}", show(folder))
            }
            _ => command,
        }
    }

    fn registered(&self) -> Check {
        let name = "registered";
        let Some(first) = self.registrations.first() else {
            let detail = format!("not registered with {}", self.agent);
            return Check::fail(name, detail, format!("run `hookguard install{}`", self.agent.flag()));
        };
        if let Some(file) = self.registrations.iter().find(|file| self.outdated.contains(&file.path)) {
            let detail = format!("{} is not as this version of hookguard writes it", show(&file.path));
            return Check::fail(name, detail, self.renewal(file));
        }
        let entries = self.entries();
        let is_needed = |event: &&Event| !(self.has_plugin() && NOT_FOR_PLUGINS.contains(&event.name));
        let missed = self.agent.events().iter().filter(is_needed).filter(|event| !event.is_covered_by(&entries));
        let missed: Vec<_> = missed.map(ToString::to_string).collect();
        if !missed.is_empty() {
            let detail = format!("registered {}, but not for {}", self.places(), missed.join(", "));
            return Check::fail(name, detail, self.renewal(first));
        }
        match entries.iter().find(|entry| !entry.matcher.is_understood()) {
            Some(Entry { matcher, .. }) => Check::note(
                name,
                format!("{}; the matcher `{}` is not checked", self.places(), printable(matcher.text())),
            ),
            None => Check::ok(name, self.places()),
        }
    }

    fn once(&self) -> Check {
        let name = "once";
        let has_doubles = |entries: &[&Entry]| {
            self.agent.events().iter().any(|event| event.is_doubled_by(entries, self.agent.merges_identical()))
        };
        if let Some(file) = self.registrations.iter().find(|file| has_doubles(&Vec::from_iter(&file.entries))) {
            return Check::fail(name, format!("registered more than once {}", place(file)), self.renewal(file));
        }
        // A plugin's handlers run on top of all others, even identical ones.
        let all_run = self.has_plugin() || self.agent.own_file().is_some();
        if (all_run && self.registrations.len() > 1) || has_doubles(&self.entries()) {
            let detail = format!("registered {}, so each call starts it more than once", self.places());
            let removals: Vec<_> = self.registrations.iter().map(|registration| self.removal(registration)).collect();
            return Check::fail(name, detail, format!("keep one: {}", removals.join(", or ")));
        }
        Check::ok(name, "each call starts it once")
    }

    fn binary(&self, registration: &Registration, handler: &Handler) -> Check {
        let name = "binary";
        let word = handler.program().unwrap_or_default();
        let Some(path) = location::locate(handler, &self.project) else {
            return if word == NAME {
                let detail =
                    format!("hookguard is not on PATH, so its registration {} does nothing", place(registration));
                Check::fail(name, detail, format!("add hookguard's folder to PATH, and restart {}", self.agent))
            } else {
                Check::fail(
                    name,
                    format!("{} is missing or cannot be run", show(Path::new(&word))),
                    self.renewal(registration),
                )
            };
        };
        let is_carried = registration.plugin.as_ref().is_some_and(|plugin| path.starts_with(&plugin.root));
        match location::fleeting(&path) {
            Some(Fleeting { place, lasting_way }) if !is_carried => {
                let detail = format!("{} is in {place}, from which it may vanish", show(&path));
                Check::fail(name, detail, format!("{lasting_way}, then {}", self.renewal(registration)))
            }
            _ => Check::ok(name, show(&path)),
        }
    }

    fn enabled(&self) -> Vec<Check> {
        let mut checks = self.switches.clone();
        for registration in &self.registrations {
            for (what, effect) in registration.entries.iter().filter_map(|entry| self.hindrance(registration, entry)) {
                let detail = format!("{what} on hookguard's entry {} {effect}", place(registration));
                checks.push(Check::fail(ENABLED, detail, self.renewal(registration)));
            }
        }
        if checks.is_empty() { vec![Check::ok(ENABLED, "nothing turns it off")] } else { checks }
    }

    /// What in the entry keeps the hook from its work, and how.
    fn hindrance(&self, registration: &Registration, entry: &Entry) -> Option<(String, &'static str)> {
        let is_cut_short = self.agent.events().iter().any(|event| event.is_cut_short_by(entry));
        let is_read_by_copilot =
            self.agent == Agent::Claude && registration.scope == Scope::Project && registration.plugin.is_none();
        let locks_copilot_out = is_read_by_copilot && !entry.handler.fields.contains_key("bash");
        Some(match entry.handler.hindrance() {
            Some(Hindrance::Unawaited(field)) => (format!("`{field}`"), "lets calls go on without waiting for it"),
            Some(Hindrance::Conditional) => ("`if`".into(), "hides calls from it"),
            Some(Hindrance::SwitchedOff) => ("HOOKGUARD=off".into(), "turns it off"),
            Some(Hindrance::PosixLine) => ("the POSIX line".into(), "blocks every call on Windows without Git Bash"),
            None if is_cut_short => ("a short `timeout`".into(), "may end it before its copies are made"),
            None if locks_copilot_out => {
                ("the lack of a `bash` line".into(), "makes Copilot CLI deny every call where hookguard is missing")
            }
            None => return None,
        })
    }
}

pub fn place(registration: &Registration) -> String {
    match &registration.plugin {
        Some(plugin) => format!("as the plugin {}", printable(&plugin.id)),
        None => format!("in {}", show(&registration.path)),
    }
}

pub fn ask_administrator(file: &Path) -> String {
    format!("ask your administrator to change {}", show(file))
}

/// For a variable of this command's own environment.
pub fn switched_off_here(name: &str, value: &str, agent: Agent) -> Check {
    let detail = format!("{name}={value} in the environment turns hookguard off");
    Check::fail(ENABLED, detail, format!("unset {name}, and restart {agent}"))
}
