//! The one place that reads the environment.

use std::env;
use std::path::{Path, PathBuf};

use super::os;

fn path(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// A relative path is ignored, as the XDG specification asks.
pub fn folder(name: &str) -> Option<PathBuf> {
    path(name).filter(|folder| folder.is_absolute())
}

/// A variable that names a folder, and where below the home folder that is without it.
struct Base {
    variable: &'static str,
    default: &'static str,
}

const XDG_STATE: Base = Base { variable: "XDG_STATE_HOME", default: ".local/state" };
const XDG_CONFIG: Base = Base { variable: "XDG_CONFIG_HOME", default: ".config" };
const WINDOWS_STATE: Base = Base { variable: "LOCALAPPDATA", default: "AppData/Local" };
const WINDOWS_CONFIG: Base = Base { variable: "APPDATA", default: "AppData/Roaming" };

/// A set XDG variable wins on every system. On Windows, what is stored under its default already is used where it is.
fn own(name: &str, xdg: Base, windows: Base) -> Option<PathBuf> {
    if let Some(folder) = folder(xdg.variable) {
        return Some(folder.join(name));
    }
    let portable = home()?.join(xdg.default).join(name);
    if !cfg!(windows) {
        return Some(portable);
    }
    let native = folder(windows.variable).unwrap_or(home()?.join(windows.default)).join(name);
    Some(if !native.exists() && portable.exists() { portable } else { native })
}

/// Never from the user database: a static binary cannot load its modules, and a cleared environment must not find the real home.
pub fn home() -> Option<PathBuf> {
    folder(if cfg!(windows) { "USERPROFILE" } else { "HOME" })
}

pub fn state_dir() -> Option<PathBuf> {
    own("hookguard", XDG_STATE, WINDOWS_STATE)
}

pub fn user_config() -> Option<PathBuf> {
    own("hookguard/config.toml", XDG_CONFIG, WINDOWS_CONFIG)
}

/// Where the client keeps the user's settings and transcripts.
pub fn claude_dir() -> Option<PathBuf> {
    path("CLAUDE_CONFIG_DIR").or_else(|| Some(home()?.join(".claude")))
}

pub fn claude_project() -> Option<PathBuf> {
    path("CLAUDE_PROJECT_DIR")
}

pub fn claude_process() -> Option<u32> {
    variable("CLAUDE_PID")?.parse().ok()
}

pub fn copilot_dir() -> Option<PathBuf> {
    path("COPILOT_HOME").or_else(|| Some(home()?.join(".copilot")))
}

/// It follows the XDG specification on every system.
pub fn opencode_dir() -> Option<PathBuf> {
    Some(folder(XDG_CONFIG.variable).or_else(|| Some(home()?.join(XDG_CONFIG.default)))?.join("opencode"))
}

pub fn pi_dir() -> Option<PathBuf> {
    match path("PI_CODING_AGENT_DIR") {
        Some(named) => Some(below_home(&named).unwrap_or(named)),
        None => Some(home()?.join(".pi").join("agent")),
    }
}

/// What a path that starts with `~` stands for.
pub fn below_home(path: &Path) -> Option<PathBuf> {
    let inside = path.strip_prefix("~").ok()?;
    Some(home()?.join(inside))
}

/// The folder in which this process was started.
pub fn start_folder() -> Option<PathBuf> {
    env::current_dir().ok()
}

pub fn project(cwd: &Path) -> PathBuf {
    claude_project().unwrap_or_else(|| cwd.to_owned())
}

/// Where programs keep their scratch files.
pub fn temp_dirs() -> Vec<PathBuf> {
    let usual: &[&str] = if cfg!(unix) { &["/tmp", "/var/tmp", "/dev/shm"] } else { &[] };
    usual.iter().map(PathBuf::from).chain([env::temp_dir()]).collect()
}

/// The file for a trace of each hook call.
pub fn trace_file() -> Option<PathBuf> {
    path("HOOKGUARD_LOG")
}

/// The directory through which the client passes commands' output. It may not exist yet.
pub fn client_temp() -> PathBuf {
    path("CLAUDE_CODE_TMPDIR").unwrap_or_else(clients_default_temp).join(os::client_temp_name())
}

fn clients_default_temp() -> PathBuf {
    if cfg!(windows) {
        env::temp_dir()
    } else if cfg!(target_os = "macos") {
        "/tmp".into()
    } else {
        ["TMPDIR", "TMP", "TEMP"].into_iter().find_map(path).unwrap_or_else(|| "/tmp".into())
    }
}

pub fn is_switched_off() -> bool {
    env::var_os("HOOKGUARD").is_some_and(|value| value.eq_ignore_ascii_case("off"))
}

pub fn is_set(name: &str) -> bool {
    path(name).is_some()
}

/// Any variable, as a shell command would inherit it.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok()
}
