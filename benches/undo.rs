//! Times `sessions`, `diff`, `undo`, `restore`, `blame` and `bisect` after a million records, beside `sha256sum` on that
//! log, `git blame` and `undo`; and an undo of 10,000 files beside `git checkout` with a sync.
//!
//! `cargo bench --bench undo [-- RECORDS]`. It needs `git`, GNU coreutils, and 600 MB of temp space for each million.

#[expect(dead_code, reason = "only the usual log is needed here")]
mod history;

use std::cell::Cell;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use self::history::log::{self, DAYS, Shape};
use self::history::{Cost, RUNS};

const HOOKGUARD: &str = env!("CARGO_BIN_EXE_hookguard");
const MANY_FILES: usize = 10_000;
const VERSIONS: usize = 500;
const EDITS_IN_A_TURN: usize = 5;
const IDENTITY: [&str; 6] = ["-c", "user.name=b", "-c", "user.email=b@example.com", "-c", "gc.auto=0"];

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

    blame(&root);
    bisect(&root, 20);
    bisect(&root, 2000);
}

/// Each version is an edit of one line in 1,000. Git gets the same versions as commits, in a repository of its own.
fn blame(root: &Path) {
    let (project, committed) = (Project::new(root, "blamed", 1), Project::new(root, "committed", 1));
    let mut lines: Vec<String> =
        (0..1000).map(|line| format!("value_{line} = compute({line}, first_version)\n")).collect();
    let mut transcript = String::new();
    let file = project.folder.join("file.py");
    fs::write(&file, lines.concat()).unwrap();
    for version in 0..=VERSIONS {
        let line = version * 613 % lines.len();
        let new = format!("value_{line} = compute({line}, version_{version})\n");
        let old = std::mem::replace(&mut lines[line], new.clone());
        let turn = format!("turn-{}", version / EDITS_IN_A_TURN);
        let edit = json!({
            "session_id": "blamed", "prompt_id": turn, "tool_use_id": format!("edit-{version}"), "tool_name": "Edit",
            "tool_input": { "file_path": file, "old_string": old, "new_string": new }, "tool_response": {},
            "transcript_path": root.join("transcript.jsonl"),
        });
        project.send("PreToolUse", &edit);
        fs::write(&file, lines.concat()).unwrap();
        project.send("PostToolUse", &edit);
        if (version + 1) % EDITS_IN_A_TURN == 0 || version == VERSIONS {
            project.send("Stop", &edit);
            let prompt = json!({
                "type": "user", "promptId": turn, "timestamp": jiff::Timestamp::now(), "message": { "content": "Go on" },
            });
            transcript += &format!("{prompt}\n");
        }
        fs::write(committed.folder.join("file.py"), lines.concat()).unwrap();
        committed.commit();
    }
    fs::write(root.join("transcript.jsonl"), transcript).unwrap();
    committed.git(&["repack", "-adq"]);

    println!("\na file of 1,000 lines with {VERSIONS} versions; the goal is 0.5x");
    let git = Cost::of(&mut committed.command("git", &["blame", "file.py"]), || {});
    git.print("git blame", &git);
    for place in ["file.py", "file.py:500"] {
        Cost::of(&mut project.command(HOOKGUARD, &["blame", place]), || {}).print(&format!("blame {place}"), &git);
    }
}

fn bisect(root: &Path, files: usize) {
    let project = Project::new(root, &format!("bisected-{files}"), files);
    (0..8).for_each(|_| project.play_turn());
    println!("\neight turns that each changed the same {files} files; the goal for a step is 1x");
    let search = |scope: [&str; 2], passing: &str| {
        let test = ["--", "grep", "-q", passing, "packages/part-0/module_0.py"];
        Cost::of(project.command(HOOKGUARD, &["bisect"]).args(scope).args(test), || {})
    };
    let of_one = search(["--turn", &format!("bisected-{files}-8")], "round [0-7]$");
    let mut of_eight = search(["--since", "1h"], "round [0-4]$");
    let undo = Cost::of(&mut project.command(HOOKGUARD, &["undo"]), || project.play_turn());
    undo.print("undo", &undo);
    of_eight.print("bisect (no goal)", &undo);
    // Eight turns take three steps more than one does.
    of_eight.time = of_eight.time.saturating_sub(of_one.time) / 3;
    of_eight.print("one of its steps", &undo);
    let page = ["diff", "--html", "../page.html"];
    Cost::of(&mut project.command(HOOKGUARD, &page), || {}).print("diff --html of one turn (no goal)", &undo);
}

fn many_files() {
    let scratch = tempfile::tempdir().unwrap();
    let project = Project::new(&dunce::canonicalize(scratch.path()).unwrap(), "project", MANY_FILES);
    println!("\na turn that changed {MANY_FILES} files; the goal for `undo` is 2x");
    // An undo syncs what it writes. Neither side is charged for syncing what was written before it.
    let mut synced_checkout = project.command("sh", &["-c", "git checkout -q -- . && sync --file-system ."]);
    let checkout = Cost::of(&mut synced_checkout, || {
        project.rewrite();
        project.sync();
    });
    checkout.print("git checkout and sync", &checkout);
    let undo = Cost::of(&mut project.command(HOOKGUARD, &["undo"]), || {
        project.play_turn();
        project.sync();
    });
    undo.print("undo", &checkout);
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
        project.git(&["init", "-q"]);
        project.commit();
        project.git(&["repack", "-adq"]);
        project
    }

    fn git(&self, words: &[&str]) {
        assert!(self.command("git", &IDENTITY).args(words).status().unwrap().success());
    }

    fn sync(&self) {
        assert!(self.command("sync", &["--file-system", "."]).status().unwrap().success());
    }

    fn commit(&self) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-qm", "more"]);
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
        let call = json!({
            "session_id": id, "prompt_id": id, "tool_use_id": id,
            "tool_name": "Bash", "tool_input": { "command": "python3 codemod.py" }, "tool_response": { "stdout": "" },
        });
        self.send("PreToolUse", &call);
        self.rewrite();
        self.send("PostToolUse", &call);
        self.send("Stop", &call);
    }

    fn send(&self, event: &str, call: &Value) {
        let mut payload = call.clone();
        payload["hook_event_name"] = json!(event);
        payload["cwd"] = json!(self.folder);
        let mut hook = self.command(HOOKGUARD, &["hook"]).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        hook.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
        assert!(hook.wait().unwrap().success());
    }
}
