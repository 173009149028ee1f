//! A world on Linux and macOS.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::{BINARY, Ran, World};

pub const STATE: &str = ".local/state/hookguard";
pub const CONFIG: &str = ".config/hookguard/config.toml";

pub fn environment(home: &Path, _temp: &Path) -> Vec<(&'static str, String)> {
    vec![("HOME", home.display().to_string()), ("PATH", "/usr/bin:/bin".to_owned())]
}

pub fn mode(metadata: &Metadata) -> u32 {
    metadata.mode()
}

pub fn bash(world: &World, line: &str) -> Ran {
    Ran::of(world.command("bash").args(["-c", line]), b"")
}

pub fn paste(world: &World, command: &str) -> Ran {
    let script = format!("hookguard() {{ \"$0\" \"$@\"; }}; {command}");
    Ran::of(world.command("bash").args(["-c", &script, BINARY]), b"")
}
