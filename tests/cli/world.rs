//! A scratch home, temp directory and project.
//!
//! Tests run on Windows too. One that needs symlinks, modes or another part of Unix is marked `#[cfg(unix)]`, and the
//! paths that a message is expected to hold go through [`native`].

#[path = "world/client.rs"]
pub mod client;
#[path = "world/ran.rs"]
mod ran;
#[cfg_attr(unix, path = "world/unix.rs")]
#[cfg_attr(windows, path = "world/windows.rs")]
mod system;

use std::collections::BTreeMap;
use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};
use std::process::Command;
use std::sync::atomic::AtomicUsize;
use std::{env, fs};

use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

pub use self::ran::Ran;

pub const BINARY: &str = env!("CARGO_BIN_EXE_hookguard");

/// Programs start far slower on Windows, so tests there wait longer and repeat less.
pub const SLOWNESS: u32 = if cfg!(windows) { 10 } else { 1 };

pub type Snapshot = BTreeMap<PathBuf, (u32, String)>;

pub struct World {
    _root: tempfile::TempDir,
    pub root: PathBuf,
    pub home: PathBuf,
    pub project: PathBuf,
    pub session: String,
    pub prompt: String,
    pub agent: Option<String>,
    pub env: Vec<(&'static str, String)>,
    calls: AtomicUsize,
}

impl World {
    pub fn new() -> Self {
        let guard = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(guard.path()).unwrap();
        let [home, project, temp] = ["home", "project", "tmp"].map(|name| root.join(name));
        [&home, &project, &temp].into_iter().for_each(|folder| fs::create_dir(folder).unwrap());
        let mut env = system::environment(&home, &temp);
        env.push(("CLAUDE_CODE_TMPDIR", temp.display().to_string()));
        let (session, prompt) = ("session-1".into(), "prompt-1".into());
        Self { _root: guard, root, home, project, session, prompt, agent: None, env, calls: AtomicUsize::new(0) }
    }

    pub fn state(&self) -> PathBuf {
        self.home.join(system::STATE)
    }

    /// Runs a script by hand in the state directory.
    pub fn in_state(&self, script: &str) {
        self.by_hand(&format!("cd ~/{}; {script}", system::STATE.replace('\\', "/")));
    }

    /// Puts a file where the state directory would be made.
    pub fn block_state(&self) {
        let top = self.state().strip_prefix(&self.home).unwrap().iter().next().unwrap().to_owned();
        fs::write(self.home.join(top), "not a folder").unwrap();
    }

    /// The user's config file.
    pub fn config(&self) -> PathBuf {
        self.home.join(system::CONFIG)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.project.join(native(name))
    }

    pub fn put(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Every path of the project outside `.git`, with its mode, and a file's bytes or a link's target.
    pub fn snapshot(&self) -> Snapshot {
        let entries =
            walkdir::WalkDir::new(&self.project).into_iter().filter_entry(|entry| entry.file_name() != ".git");
        let describe = |entry: walkdir::DirEntry| {
            let content = match fs::read_link(entry.path()) {
                Ok(target) => target.into_os_string().into_encoded_bytes(),
                Err(_) => fs::read(entry.path()).unwrap_or_default(),
            };
            let inside = entry.path().strip_prefix(&self.project).unwrap().to_owned();
            (inside, (system::mode(&entry.path().symlink_metadata().unwrap()), content.escape_ascii().to_string()))
        };
        entries.map(Result::unwrap).map(describe).collect()
    }

    /// A program in the project, with nothing of the real environment.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("TZ", "UTC").envs(self.env.clone()).current_dir(&self.project);
        command
    }

    /// Makes the folder the first on the world's PATH.
    pub fn put_on_path(&mut self, folder: &Path) {
        let (_, path) = self.env.iter().rfind(|(name, _)| *name == "PATH").unwrap();
        let folders = [folder.to_owned()].into_iter().chain(env::split_paths(path));
        self.env.push(("PATH", env::join_paths(folders).unwrap().into_string().unwrap()));
    }

    /// Pastes a suggested command into this system's shell.
    pub fn paste(&self, command: &str) -> Ran {
        system::paste(self, command)
    }

    /// Runs a line of bash in the project, unseen by the hook.
    pub fn sh(&self, line: &str) -> Ran {
        system::bash(self, line)
    }

    /// Runs a script as the user would, unseen by the hook.
    #[track_caller]
    pub fn by_hand(&self, script: &str) -> String {
        let ran = self.sh(&format!("set -e; {script}"));
        assert_eq!(ran.status, 0, "{script}: {ran:?}");
        ran.out
    }

    /// Makes the project a repository, with all its files in one commit on `main`.
    pub fn git_init(&self) {
        self.put("../home/.gitconfig", "[user]\nname = t\nemail = t@example.com\n[gc]\nauto = 0\n");
        self.by_hand("git init -qb main && git add . && git commit -qm start");
    }

    /// Adds a linked worktree beside the project, by a path that holds under Wine too.
    pub fn add_worktree(&self, name: &str) {
        self.by_hand(&format!("git worktree add -q ../{name}"));
        if cfg!(windows) {
            self.by_hand(&format!(
                "rm ../{name}/.git; echo 'gitdir: ../project/.git/worktrees/{name}' > ../{name}/.git"
            ));
        }
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        Ran::of(self.command(BINARY).args(args), b"")
    }

    /// Writes the user's config file.
    pub fn configure(&self, text: &str) {
        fs::create_dir_all(self.config().parent().unwrap()).unwrap();
        fs::write(self.config(), text).unwrap();
    }

    /// Registers another hook that runs after each write, as a formatter does.
    pub fn register_fixer(&self) {
        let group = json!({ "matcher": "Edit|Write", "hooks": [{ "type": "command", "command": "ruff check --fix" }] });
        self.put(".claude/settings.json", json!({ "hooks": { "PostToolUse": [group] } }).to_string());
    }

    /// Whether any file of the state directory has this text in it.
    pub fn state_holds(&self, text: &str) -> bool {
        let files = walkdir::WalkDir::new(self.state()).into_iter().flatten();
        files.filter_map(|file| fs::read(file.path()).ok()).any(|bytes| String::from_utf8_lossy(&bytes).contains(text))
    }

    pub fn log_text(&self) -> String {
        let mut files: Vec<_> =
            fs::read_dir(self.state().join("log")).into_iter().flatten().map(|file| file.unwrap().path()).collect();
        files.sort();
        files.iter().map(|file| fs::read_to_string(file).unwrap()).collect()
    }

    pub fn records(&self) -> Vec<Value> {
        self.log_text().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Every verdict in the log, in order.
    pub fn verdicts(&self) -> Vec<String> {
        self.records().iter().filter_map(|record| record["verdict"].as_str().map(str::to_owned)).collect()
    }
}

/// The path as bash takes it: `/c/a` for `C:\a`.
pub fn in_posix(path: &Path) -> String {
    let text = path.to_str().unwrap();
    match text.split_once(":\\") {
        Some((drive, rest)) => format!("/{}/{}", drive.to_lowercase(), rest.replace('\\', "/")),
        None => text.to_owned(),
    }
}

/// The text with this system's separator for each slash.
pub fn native(text: &str) -> String {
    text.replace('/', MAIN_SEPARATOR_STR)
}

/// Python with three lines for each of `functions`.
pub fn code(functions: usize) -> String {
    (0..functions).map(|n| format!("def step_{n}(value):\n    return value + {n}\n\n")).collect()
}

/// Checks a property on the same cases in every run.
pub fn seeded<S: Strategy>(cases: u32, strategy: S, check: impl Fn(S::Value)) {
    let config = Config {
        cases: cases.div_ceil(SLOWNESS),
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 50,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&strategy, |value| {
        check(value);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}
