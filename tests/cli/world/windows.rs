//! A world on Windows, or under Wine.

use std::fs::{self, Metadata};
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};
use std::{env, thread};

use super::{BINARY, Ran, World};

pub const STATE: &str = r"AppData\Local\hookguard";
pub const CONFIG: &str = r"AppData\Roaming\hookguard\config.toml";

/// Programs do not start without these.
const INHERITED: [&str; 5] = ["PATH", "PATHEXT", "SystemRoot", "ComSpec", "OS"];
const PATIENCE: Duration = Duration::from_secs(60);

pub fn environment(home: &Path, temp: &Path) -> Vec<(&'static str, String)> {
    let folders = [
        ("USERPROFILE", home),
        ("APPDATA", &home.join(r"AppData\Roaming")),
        ("LOCALAPPDATA", &home.join(r"AppData\Local")),
        ("TEMP", temp),
        ("TMP", temp),
    ];
    let mut environment = Vec::from(folders.map(|(name, folder)| (name, folder.display().to_string())));
    environment.extend(INHERITED.map(|name| (name, env::var(name).unwrap())));
    environment
}

pub fn mode(metadata: &Metadata) -> u32 {
    if metadata.is_dir() { 0o755 } else { metadata.permissions().readonly().into() }
}

pub fn powershell(world: &World, line: &str) -> Ran {
    // With no console at all, it ends at once.
    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    let mut command = world.command("pwsh");
    Ran::of(command.args(["-NoProfile", "-NonInteractive", "-Command", line]).creation_flags(CREATE_NO_WINDOW), b"")
}

pub fn paste(world: &World, command: &str) -> Ran {
    powershell(world, &format!("Set-Alias hookguard '{BINARY}'; {command}; exit $LASTEXITCODE"))
}

pub fn bash(world: &World, line: &str) -> Ran {
    match env::var_os("HOOKGUARD_WINE_BASH") {
        Some(bash) => unix_bash(world, Path::new(&bash), line),
        None => Ran::of(world.command(r"C:\Program Files\Git\bin\bash.exe").args(["-c", line]), b""),
    }
}

/// Wine starts a Unix program, but gives it no pipes and cannot wait for it. So files carry the results.
#[allow(clippy::zombie_processes, reason = "there is no handle to wait for")]
fn unix_bash(world: &World, bash: &Path, line: &str) -> Ran {
    const SCRIPT: &str = r#"
        results=$PWD
        cd "../$1" && HOME=${results%/*}/home bash -c "$2" >"$results/out" 2>"$results/err"
        echo $? >"$results/ending" && mv "$results/ending" "$results/status""#;
    let results = tempfile::tempdir_in(&world.root).unwrap();
    let project = world.project.strip_prefix(&world.root).unwrap().to_str().unwrap().replace('\\', "/");
    let mut command = world.command(bash);
    command.args(["-c", SCRIPT, "bash", &project, line]).current_dir(&results).stdin(Stdio::null()).spawn().unwrap();

    let start = Instant::now();
    while !results.path().join("status").exists() {
        assert!(start.elapsed() < PATIENCE, "{line} did not end");
        thread::sleep(Duration::from_millis(2));
    }
    let text = |name| String::from_utf8_lossy(&fs::read(results.path().join(name)).unwrap()).into_owned();
    Ran { status: text("status").trim().parse().unwrap(), out: text("out"), err: text("err") }
}
