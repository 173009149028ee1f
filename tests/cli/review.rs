//! `sessions`, `diff`, a file's history, and what none of them may print.

#[cfg(unix)]
mod bisect;
mod blame;
mod diff;
mod faults;
mod history;
pub mod page;
#[cfg(unix)]
mod pick;
mod secrecy;
mod sessions;

use std::fs::{self, File};
use std::io::Write;

use serde_json::{Value, json};

use crate::world::{BINARY, Ran, World, native};

/// A shell command of the user's, which must succeed.
#[track_caller]
fn sh(world: &World, script: &str) -> String {
    let ran = world.sh(&format!("set -e; PATH=/usr/local/bin:$PATH; {script}"));
    assert_eq!(ran.status, 0, "{script}: {ran:?}");
    ran.out
}

fn commit_all(world: &World) {
    sh(world, "git init -qb main; git config user.name t; git config user.email t@example.com");
    sh(world, "git add -A; git commit -qm start");
}

/// What a command that must succeed prints.
#[track_caller]
fn out(world: &World, args: &[&str]) -> String {
    out_in(world, ".", args)
}

/// The same in another folder.
#[track_caller]
fn out_in(world: &World, folder: &str, args: &[&str]) -> String {
    let ran = Ran::of(world.command(BINARY).args(args).current_dir(world.path(folder)), b"");
    assert_eq!(ran.status, 0, "{args:?}: {ran:?}");
    ran.out
}

/// What it shows on a terminal of 24 rows and 80 columns.
#[cfg(unix)]
fn on_terminal(world: &World, args: &[&str], pager: &str) -> String {
    use std::io::Read;
    use std::process::Stdio;

    let size = nix::pty::Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 };
    let pty = nix::pty::openpty(&size, None).unwrap();
    let mut command = world.command(BINARY);
    command.args(args).env("TERM", "xterm").env("PAGER", pager).stdin(Stdio::null()).stdout(pty.slave);
    let mut child = command.spawn().unwrap();
    // Reading ends in an error once the last writer has gone. A child of another test may hold it a little longer.
    drop(command);
    let mut shown = Vec::new();
    let _ = File::from(pty.master).read_to_end(&mut shown);
    assert!(child.wait().unwrap().success());
    String::from_utf8_lossy(&shown).replace("\r\n", "\n")
}

#[cfg(unix)]
fn plain(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}

fn transcribe(world: &World, mut record: Value) {
    record["timestamp"] = json!(jiff::Timestamp::now());
    let file = File::options().create(true).append(true).open(world.root.join("transcript.jsonl"));
    writeln!(file.unwrap(), "{record}").unwrap();
}

/// Ends the turn, and begins one with this id and prompt.
fn ask(world: &mut World, turn: &str, prompt: &str) {
    world.stop("Done.");
    world.prompt = turn.into();
    transcribe(world, json!({ "type": "user", "promptId": turn, "message": { "content": prompt } }));
}

/// Runs a shell call that is also in the transcript. Returns its id.
fn run(world: &World, command: &str) -> String {
    let call = world.call("Bash", json!({ "command": command }));
    let block = json!({ "type": "tool_use", "id": call.id, "name": "Bash", "input": { "command": command } });
    transcribe(world, json!({ "type": "assistant", "message": { "content": [block] } }));
    call.before().calm();
    let output = sh(world, command);
    assert_eq!(call.after(json!({ "stdout": output, "stderr": "" })).status, 0);
    call.id
}

#[track_caller]
fn has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is missing from:\n{text}");
    }
}

#[track_caller]
fn lacks(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(!text.contains(part), "{part:?} is in:\n{text}");
    }
}

fn numbered(lines: usize) -> String {
    (0..lines).map(|n| format!("line {n}\n")).collect()
}

fn forget_copies(world: &World) {
    fs::remove_dir_all(world.state().join("copies")).unwrap();
}
