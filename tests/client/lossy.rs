//! Makes the client's next Edit get lost, on every system.
//!
//! Nothing runs between the client's write and the hook, so a copy of this test program takes hookguard's place. It
//! brings the earlier file back, and then hands the event to the real program.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{self, Command, Stdio};
use std::{env, fs};

use serde_json::Value;

const REAL: &str = "real-hookguard";
const EARLIER: &str = "earlier";

/// `program` is the file that the client starts as the hook.
pub fn lose_next_edit(file: &Path, program: &Path) {
    fs::copy(file, program.with_file_name(EARLIER)).unwrap();
    fs::rename(program, real(program)).unwrap();
    fs::copy(env::current_exe().unwrap(), program).unwrap();
}

fn real(program: &Path) -> PathBuf {
    program.with_file_name(REAL).with_extension(env::consts::EXE_EXTENSION)
}

/// Runs before the test harness, which would print to the hook's output.
#[ctor::ctor(unsafe)]
fn stand_in() {
    let program = env::current_exe().unwrap();
    if !real(&program).exists() {
        return;
    }

    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input).unwrap();
    let payload: Value = serde_json::from_slice(&input).unwrap();
    if payload["hook_event_name"] == "PostToolUse" && payload["tool_name"] == "Edit" {
        let file = payload["tool_input"]["file_path"].as_str().unwrap();
        // Where hookguard is registered twice, the other process may have moved it already.
        let _ = fs::rename(program.with_file_name(EARLIER), file);
    }

    let mut hook = Command::new(real(&program)).args(env::args_os().skip(1)).stdin(Stdio::piped()).spawn().unwrap();
    hook.stdin.take().unwrap().write_all(&input).unwrap();
    process::exit(hook.wait().unwrap().code().unwrap());
}
