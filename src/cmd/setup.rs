//! Whether the client would start the hook: the checks that `doctor` and `install` share.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::agent::claude::settings::{Entry, Handler, Layer, Layers, Registration, Scope, uncovered};
use crate::host::{env, program};
use crate::model::path::{printable, shell_word, show};

pub const REGISTERED: &str = "registered";

#[derive(PartialEq, Serialize)]
pub struct Check {
    pub name: &'static str,
    pub ok: bool,
    pub detail: String,
    /// Every failure has one.
    pub fix: Option<String>,
}

impl Check {
    pub fn ok(name: &'static str, detail: impl Into<String>) -> Self {
        Self { name, ok: true, detail: detail.into(), fix: None }
    }

    pub fn fail(name: &'static str, detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { name, ok: false, detail: detail.into(), fix: Some(fix.into()) }
    }
}

pub fn checks(layers: &Layers, binary: &str) -> Vec<Check> {
    let found = layers.registrations(binary);
    let mut checks = vec![registered(&found)];
    if !found.is_empty() {
        checks.push(once(&found));
    }
    checks.extend(found.iter().flat_map(binaries));
    checks.extend(enabled(layers, &found));
    checks.dedup();
    checks
}

pub fn place(registration: &Registration<'_>) -> String {
    match &registration.plugin {
        Some(id) => format!("as the plugin {}", printable(id)),
        None => format!("in {}", show(&registration.layer.path)),
    }
}

/// What to do about a file: run the command that edits it, where there is one.
fn edit(layer: &Layer, verb: &str) -> String {
    let ask = || format!("ask your administrator to change {}", show(&layer.path));
    layer.scope.command(verb).map_or_else(ask, |command| format!("run `{command}`"))
}

pub fn removal(registration: &Registration<'_>) -> String {
    match &registration.plugin {
        Some(id) => format!("run `claude plugin uninstall {}`", shell_word(id)),
        None => edit(registration.layer, "uninstall"),
    }
}

fn places(found: &[Registration<'_>]) -> String {
    found.iter().map(place).collect::<Vec<_>>().join(" and ")
}

fn entries<'a>(found: &'a [Registration<'_>]) -> Vec<&'a Entry> {
    found.iter().flat_map(|registration| &registration.entries).collect()
}

fn registered(found: &[Registration<'_>]) -> Check {
    let name = REGISTERED;
    let Some(first) = found.first() else {
        return Check::fail(name, "not registered in any settings, nor as a plugin", "run `hookguard install`");
    };
    let unread = entries(found).into_iter().find(|entry| !entry.matcher.is_understood());
    let caveat = unread.map(|entry| format!("; the matcher `{}` is not checked", printable(&entry.matcher.0)));
    match uncovered(&entries(found)).as_slice() {
        [] => Check::ok(name, places(found) + &caveat.unwrap_or_default()),
        gaps => {
            let detail = format!("registered {}, but not for {}", places(found), gaps.join(", "));
            Check::fail(name, detail, edit(first.layer, "install"))
        }
    }
}

/// The client runs identical handlers from settings once, and a plugin's on top of them.
fn once(found: &[Registration<'_>]) -> Check {
    let name = "once";
    let doubles = |a: &Entry, b: &Entry| !a.handler.starts_like(&b.handler) && a.overlaps(b);
    let has_doubles = |entries: &[&Entry]| entries.iter().any(|a| entries.iter().any(|b| doubles(a, b)));
    if let Some(file) = found.iter().find(|file| has_doubles(&entries(std::slice::from_ref(file)))) {
        return Check::fail(name, format!("registered more than once {}", place(file)), edit(file.layer, "install"));
    }
    if found.len() > 1 && found.iter().any(|one| one.plugin.is_some()) || has_doubles(&entries(found)) {
        let detail =
            format!("registered {}, so each call starts it more than once; it still speaks once", places(found));
        let removals: Vec<_> = found.iter().map(removal).collect();
        return Check::fail(name, detail, format!("keep one: {}", removals.join(", or ")));
    }
    Check::ok(name, "each call starts it once")
}

/// The file that the handler would start.
pub fn locate(handler: &Handler) -> Option<PathBuf> {
    let word = handler.program()?;
    let from_home = ["~/", "$HOME/", "${HOME}/"].iter().find_map(|home| word.strip_prefix(home));
    let from_project =
        ["$CLAUDE_PROJECT_DIR/", "${CLAUDE_PROJECT_DIR}/"].iter().find_map(|root| word.strip_prefix(root));
    match (from_home.filter(|_| handler.args.is_none()), from_project) {
        (Some(rest), _) => program::find(&env::home()?.join(rest)),
        (_, Some(rest)) => program::find(&super::project().ok()?.join(rest)),
        _ => program::find(Path::new(&word)),
    }
}

fn binaries(registration: &Registration<'_>) -> Vec<Check> {
    let name = "binary";
    let check = |Entry { handler, .. }: &Entry| match locate(handler) {
        Some(path) => Check::ok(name, show(&path)),
        None if handler.is_portable() => Check::fail(
            name,
            format!("hookguard is not on PATH, so its registration {} does nothing", place(registration)),
            "add hookguard's folder to PATH, and restart Claude Code",
        ),
        None => Check::fail(
            name,
            format!("{} is missing or cannot be run", printable(&handler.program().unwrap_or_default())),
            edit(registration.layer, "install"),
        ),
    };
    registration.entries.iter().map(check).collect()
}

fn enabled(layers: &Layers, found: &[Registration<'_>]) -> Vec<Check> {
    let name = "enabled";
    let unset = |what: &str, layer: &Layer| {
        let fix = match layer.scope {
            Scope::Managed => edit(layer, "install"),
            _ => format!("remove {what} from that file"),
        };
        Check::fail(name, format!("{what} in {} turns hookguard off", show(&layer.path)), fix)
    };
    let scope = found.first().map_or(Scope::User, |first| first.layer.scope);
    let mut checks: Vec<_> = layers.switches(scope).into_iter().map(|(key, layer)| unset(key, layer)).collect();
    for registration in found {
        let hindrances = registration.entries.iter().filter_map(|entry| entry.handler.hindrance());
        checks.extend(hindrances.map(|(what, effect)| {
            let detail = format!("{what} on hookguard's entry {} {effect}", place(registration));
            Check::fail(name, detail, edit(registration.layer, "install"))
        }));
    }
    match layers.variable("HOOKGUARD") {
        Some((value, layer)) if value.eq_ignore_ascii_case("off") => checks.push(unset("HOOKGUARD=off", layer)),
        None if env::is_switched_off() => checks.push(Check::fail(
            name,
            "HOOKGUARD=off in the environment turns hookguard off",
            "run `unset HOOKGUARD`, and restart Claude Code",
        )),
        _ => {}
    }
    if checks.is_empty() { vec![Check::ok(name, "nothing turns it off")] } else { checks }
}
