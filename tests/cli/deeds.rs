//! Killing the binary in the middle of its work.

use std::io::Write;
use std::process::Stdio;
use std::time::Duration;

use crate::world::{BINARY, SLOWNESS, World};

/// Starts the binary and kills it after a delay. Returns its exit status if it finished first.
pub fn killed(world: &World, args: &[&str], input: &str, delay: Duration) -> Option<i32> {
    let mut command = world.command(BINARY);
    let mut child =
        command.args(args).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    std::thread::sleep(delay * SLOWNESS);
    let finished = child.try_wait().unwrap();
    child.kill().unwrap();
    let status = child.wait().unwrap().code();
    // That is also what a kill gives on Windows.
    if cfg!(windows) && status == Some(1) { finished?.code() } else { status }
}
