//! Times `sessions`, `diff`, `undo` and `restore` after a million records, beside `sha256sum` on that log, and an undo
//! of 10,000 files beside `git checkout`.
//!
//! `cargo bench --bench undo [-- RECORDS]`. It needs `git`, `sha256sum`, and 600 MB of temp space for each million.

#[expect(dead_code, reason = "only the usual log is needed here")]
mod history;

use std::cell::Cell;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::json;

use self::history::log::{self, DAYS, Shape};
use self::history::{Cost, RUNS};

const HOOKGUARD: &str = env!("CARGO_BIN_EXE_hookguard");
const MANY_FILES: usize = 10_000;

fn main() {
    let records = history::records();
    println!("{records} records over {DAYS} days; the best of {RUNS} runs, and the peak resident memory");
    after_a_long_log(records);
    many_files();
}

fn after_a_long_log(records: u64) {
    let scratch = tempfile::tempdir().unwrap();
    let root = dunce::canonicalize(scratch.path()).unwrap();
    let state = root.join("state/hookguard");
    log::generate(&state, root.to_str().unwrap(), Shape::Usual, records);
    let baseline = history::baseline(&state, "a turn that changed 20 files; the goal is 0.1x and 50 MB");

    let project = Project::new(&root, "project-0", 20);
    project.play_turn();
    for words in [&["sessions"][..], &["sessions", "--all"], &["diff"], &["diff", "--stat"]] {
        Cost::of(&mut project.command(HOOKGUARD, words), || {}).print(&words.join(" "), &baseline);
    }
    Cost::of(&mut project.command(HOOKGUARD, &["undo"]), || project.play_turn()).print("undo", &baseline);
    let restore = Cost::of(&mut project.command(HOOKGUARD, &["restore", "packages"]), || project.play_turn());
    restore.print("restore FOLDER (no goal for its time)", &baseline);

    // With too few turns to fill the screen, the whole log is searched for more.
    let project = Project::new(&root, "newcomer", 20);
    project.play_turn();
    Cost::of(&mut project.command(HOOKGUARD, &["sessions"]), || {})
        .print("sessions, with only one turn here", &baseline);
}

fn many_files() {
    let scratch = tempfile::tempdir().unwrap();
    let project = Project::new(&dunce::canonicalize(scratch.path()).unwrap(), "project", MANY_FILES);
    println!("\na turn that changed {MANY_FILES} files; the goal for `undo` is 2x");
    let checkout = Cost::of(&mut project.command("git", &["checkout", "-q", "--", "."]), || project.rewrite());
    checkout.print("git checkout", &checkout);
    Cost::of(&mut project.command(HOOKGUARD, &["undo"]), || project.play_turn()).print("undo", &checkout);
    project.play_turn();
    Cost::of(&mut project.command(HOOKGUARD, &["diff"]), || {}).print("diff", &checkout);
}

/// A git repository, with a home and a state directory beside it.
struct Project {
    root: PathBuf,
    folder: PathBuf,
    files: usize,
    /// How often the files have been written.
    round: Cell<u32>,
}

impl Project {
    fn new(root: &Path, name: &str, files: usize) -> Self {
        let project = Self { root: root.to_owned(), folder: root.join(name), files, round: Cell::new(0) };
        fs::create_dir_all(root.join("home")).unwrap();
        project.rewrite();
        let commit =
            ["-c", "user.name=b", "-c", "user.email=b@example.com", "-c", "gc.auto=0", "commit", "-qm", "start"];
        for words in [&["init", "-q"][..], &["add", "-A"], &commit, &["repack", "-adq"]] {
            assert!(project.command("git", words).status().unwrap().success());
        }
        project
    }

    fn command(&self, program: &str, words: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(words).current_dir(&self.folder).env_clear();
        command.envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.env("HOME", self.root.join("home")).env("XDG_STATE_HOME", self.root.join("state"));
        command
    }

    /// Gives each file, of 3 KB, a first line that it has never had.
    fn rewrite(&self) {
        let round = self.round.replace(self.round.get() + 1);
        for file in 0..self.files {
            let folder = self.folder.join(format!("packages/part-{}", file / 50));
            let body: String = (0..100).map(|line| format!("value_{line} = compute({file}, {line})\n")).collect();
            fs::create_dir_all(&folder).unwrap();
            fs::write(folder.join(format!("module_{file}.py")), format!("# round {round}\n{body}")).unwrap();
        }
    }

    /// One turn, in which a script rewrites every file.
    fn play_turn(&self) {
        let id = format!("{}-{}", self.folder.file_name().unwrap().display(), self.round.get());
        self.send("PreToolUse", &id);
        self.rewrite();
        self.send("PostToolUse", &id);
        self.send("Stop", &id);
    }

    fn send(&self, event: &str, id: &str) {
        let payload = json!({
            "hook_event_name": event, "session_id": id, "prompt_id": id, "tool_use_id": id, "cwd": self.folder,
            "tool_name": "Bash", "tool_input": { "command": "python3 codemod.py" }, "tool_response": { "stdout": "" },
        });
        let mut hook = self.command(HOOKGUARD, &["hook"]).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        hook.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
        assert!(hook.wait().unwrap().success());
    }
}
