//! The one place that reads the environment.

use std::env;
use std::path::{Path, PathBuf};

use super::os;

fn path(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The XDG specification says to ignore a relative path.
fn xdg(name: &str, default: &str) -> Option<PathBuf> {
    let base = path(name).filter(|base| base.is_absolute()).or_else(|| Some(home()?.join(default)))?;
    Some(base.join("hookguard"))
}

/// Never from the user database: a static binary cannot load its modules, and a cleared environment must not find the real home.
pub fn home() -> Option<PathBuf> {
    path(if cfg!(windows) { "USERPROFILE" } else { "HOME" }).filter(|home| home.is_absolute())
}

pub fn state_dir() -> Option<PathBuf> {
    xdg("XDG_STATE_HOME", ".local/state")
}

pub fn user_config() -> Option<PathBuf> {
    Some(xdg("XDG_CONFIG_HOME", ".config")?.join("config.toml"))
}

/// Where the client keeps the user's settings and transcripts.
pub fn claude_dir() -> Option<PathBuf> {
    path("CLAUDE_CONFIG_DIR").or_else(|| Some(home()?.join(".claude")))
}

pub fn claude_project() -> Option<PathBuf> {
    path("CLAUDE_PROJECT_DIR")
}

pub fn project(cwd: &Path) -> PathBuf {
    claude_project().unwrap_or_else(|| cwd.to_owned())
}

/// Where programs keep their scratch files.
pub fn temp_dirs() -> Vec<PathBuf> {
    let usual = ["/tmp", "/var/tmp", "/dev/shm"].map(PathBuf::from).into_iter().filter(|_| cfg!(unix));
    usual.chain([env::temp_dir()]).collect()
}

/// The file for a trace of each hook call.
pub fn trace_file() -> Option<PathBuf> {
    path("HOOKGUARD_LOG")
}

/// The directory through which the client passes commands' output. It may not exist yet.
pub fn client_temp() -> PathBuf {
    let system = || match cfg!(target_os = "macos") {
        true => PathBuf::from("/tmp"),
        false if cfg!(windows) => env::temp_dir(),
        false => ["TMPDIR", "TMP", "TEMP"].into_iter().find_map(path).unwrap_or_else(|| PathBuf::from("/tmp")),
    };
    path("CLAUDE_CODE_TMPDIR").unwrap_or_else(system).join(os::client_temp_name())
}

pub fn is_switched_off() -> bool {
    env::var_os("HOOKGUARD").is_some_and(|value| value.eq_ignore_ascii_case("off"))
}

/// Any variable, as a shell command would inherit it.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok()
}
