//! Writing, removing and checking the file that hookguard has for itself under Copilot CLI, OpenCode and Pi.

use std::fs;
use std::path::Path;

use anyhow::{Context, anyhow};

use super::agent::Agent;
use super::check::Check;
use super::survey::{self, Survey};
use super::target::Target;
use crate::agent::own_file::{Found, OwnFile};
use crate::agent::settings::{Entry, Handler, Origin, Registration, Scope};
use crate::host::{env, file};
use crate::model::path::show;
use crate::report::patch::readable;
use crate::store::installs;

pub const HIDDEN_CAUSES: [&str; 3] = [
    "it was started with hooks or extensions turned off, or does not trust the project that has the file",
    "it has another PATH or XDG_STATE_HOME than this shell, or has HOOKGUARD=off",
    "your organisation's policy turns hooks off",
];

/// Returns what to tell the user.
pub fn write(target: &Target, own: &OwnFile, path: &Path, program: &str) -> anyhow::Result<String> {
    let before = load(own, path)?.map(|found| found.text);
    let after = (own.text)(program);
    if before.as_ref() == Some(&after) {
        return Ok(format!("Already registered in {}\n", show(path)));
    }
    if target.dry_run {
        return Ok(diff(path, &before.unwrap_or_default(), &after));
    }
    if before.is_none() {
        let missing = path.ancestors().skip(1).take_while(|folder| folder.symlink_metadata().is_err());
        installs::remember(path, &Origin::of_own_file(missing.count()));
    }
    let is_new_and_shared = before.is_none() && target.scope() == Scope::Project;
    file::replace(path, after.as_bytes(), is_new_and_shared.then_some(0o644))
        .with_context(|| format!("cannot write {}", show(path)))?;
    Ok(format!("{} {}\n", if before.is_none() { "Registered in" } else { "Updated" }, show(path)))
}

/// Returns what to tell the user.
pub fn remove(target: &Target, own: &OwnFile, path: &Path) -> anyhow::Result<String> {
    let Some(found) = load(own, path)? else { return Ok(format!("Not registered in {}\n", show(path))) };
    if target.dry_run {
        return Ok(diff(path, &found.text, ""));
    }
    let origin = installs::recall(path);
    installs::forget(path);
    fs::remove_file(path).with_context(|| format!("cannot remove {}", show(path)))?;
    for folder in path.ancestors().skip(1).take(origin.new_folders) {
        // This fails, as it should, once the folder holds anything else.
        let _ = fs::remove_dir(folder);
    }
    Ok(format!("Removed {}\n", show(path)))
}

fn load(own: &OwnFile, path: &Path) -> anyhow::Result<Option<Found>> {
    own.load(path).map_err(|error| anyhow!("{error:#}; the file is left as it is"))
}

fn diff(path: &Path, before: &str, after: &str) -> String {
    readable::plain(&path.to_string_lossy(), before.as_bytes(), after.as_bytes())
}

pub fn survey(agent: Agent, own: &OwnFile, project: &Path) -> Survey {
    let mut survey = Survey::blank(agent, project);
    for scope in [Scope::Project, Scope::User] {
        if let Err(error) = add_file(&mut survey, own, scope) {
            survey.unusable.push(error);
        }
    }
    if env::is_switched_off() {
        survey.switches.push(survey::switched_off_here("HOOKGUARD", "off", agent));
    }
    let is_of_project_alone = matches!(&*survey.registrations, [only] if only.scope == Scope::Project);
    if own.needs_trust && is_of_project_alone {
        let detail = format!("{agent} skips a project's hooks, without a word, until you have trusted the project");
        survey.consent = Some(Check::note("trusted", detail));
    }
    survey
}

fn add_file(survey: &mut Survey, own: &OwnFile, scope: Scope) -> anyhow::Result<()> {
    let path = own.path(scope, &survey.project)?;
    let Some(Found { text, program }) = own.load(&path)? else { return Ok(()) };
    if text != (own.text)(&program) {
        survey.outdated.push(path.clone());
    }
    let entries = vec![Entry::for_every_event(Handler::direct(&program))];
    survey.registrations.push(Registration { scope, path, plugin: None, entries });
    Ok(())
}
