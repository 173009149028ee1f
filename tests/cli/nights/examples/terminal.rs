//! The question that `undo` asks on a terminal.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::process::Child;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::json;

use super::{assert_has, garden, rows, turn};
use crate::world::{BINARY, World};

const PATIENCE: Duration = Duration::from_secs(20);
const PROMPT: &str = "Prune the roses";

struct Terminal {
    child: Child,
    keyboard: File,
    output: Receiver<Vec<u8>>,
    screen: String,
}

impl Terminal {
    fn start(world: &World, args: &[&str]) -> Self {
        let pty = nix::pty::openpty(None, None).unwrap();
        let end = || pty.slave.try_clone().unwrap();
        let mut command = world.command(BINARY);
        command.args(args).env("TERM", "xterm").env("NO_COLOR", "1").stdin(end()).stdout(end()).stderr(end());
        let keyboard = File::from(pty.master);
        let (mut display, (sender, output)) = (keyboard.try_clone().unwrap(), mpsc::channel());
        thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = display.read(&mut bytes) {
                let _ = sender.send(bytes[..count].to_vec());
            }
        });
        Self { child: command.spawn().unwrap(), keyboard, output, screen: String::new() }
    }

    #[track_caller]
    fn wait_for_question(&mut self) {
        while !self.screen.contains('?') {
            let bytes =
                self.output.recv_timeout(PATIENCE).unwrap_or_else(|_| panic!("no question in: {}", self.screen));
            self.screen += &String::from_utf8_lossy(&bytes);
        }
    }

    /// Types the keys, and returns whether the command then succeeds.
    #[track_caller]
    fn finish(mut self, keys: &str) -> bool {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        let start = Instant::now();
        loop {
            if let Some(status) = self.child.try_wait().unwrap() {
                return status.success();
            }
            assert!(start.elapsed() < PATIENCE, "it is still waiting");
            thread::sleep(Duration::from_millis(5));
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn pruned_garden() -> World {
    let mut world = garden();
    let message = json!({ "role": "user", "content": PROMPT });
    let record =
        json!({ "type": "user", "promptId": world.prompt, "timestamp": jiff::Timestamp::now(), "message": message });
    fs::write(world.root.join("transcript.jsonl"), format!("{record}\n")).unwrap();
    turn(&mut world, "sed -i s/roses2/pruned/ roses.txt");
    world
}

#[test]
fn it_shows_the_prompt_and_the_plan_and_goes_ahead_only_on_a_yes() {
    let world = pruned_garden();
    for (keys, is_undone) in [("n\n", false), ("\x04", false), ("y\n", true)] {
        let mut terminal = Terminal::start(&world, &["undo"]);
        terminal.wait_for_question();
        assert_has(&terminal.screen, &[PROMPT, "roses.txt"]);
        assert_has(&world.text("roses.txt"), &["pruned"]);
        let has_succeeded = terminal.finish(keys);
        assert_eq!(world.text("roses.txt") == rows("roses.txt"), is_undone, "{keys:?}");
        assert!(has_succeeded || !is_undone);
    }
}

#[test]
fn yes_and_a_dry_run_ask_nothing() {
    let world = pruned_garden();
    for (flag, is_undone) in [("--dry-run", false), ("--yes", true)] {
        assert!(Terminal::start(&world, &["undo", flag]).finish(""), "{flag}");
        assert_eq!(world.text("roses.txt") == rows("roses.txt"), is_undone, "{flag}");
    }
}

#[test]
fn a_file_that_is_saved_after_the_plan_was_made_is_not_overwritten() {
    let world = pruned_garden();
    let mut terminal = Terminal::start(&world, &["undo"]);
    terminal.wait_for_question();
    world.by_hand("sed -i s/roses8/mine/ roses.txt");
    let has_succeeded = terminal.finish("y\n");
    assert_has(&world.text("roses.txt"), &["mine"]);
    assert_eq!(has_succeeded, !world.text("roses.txt").contains("pruned"));
}
