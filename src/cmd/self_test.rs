//! Plays one good and one lost edit through a registered command, as the client would, away from the real state.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::agent::claude::settings::{Handler, NAME};
use crate::host::{env, program, volume};
use crate::model::path::printable;

const PATIENCE: Duration = Duration::from_secs(10);

struct Stage<'a> {
    handler: &'a Handler,
    binary: &'a Path,
    folder: TempDir,
}

/// Returns what the lost edit showed to the user. `binary` stands in if the handler finds none on PATH.
pub fn run(handler: &Handler, binary: &Path) -> anyhow::Result<String> {
    let stage = Stage { handler, binary, folder: scratch()? };
    let root = stage.folder.path();
    fs::create_dir(root.join(NAME))?;
    fs::write(root.join(NAME).join("config.toml"), "min_free_mb = 0\n")?;
    fs::create_dir(root.join("project"))?;

    let good = stage.edit("good.txt", true)?;
    ensure!(good.is_silent(), "an edit that landed was answered with {good}");
    let lost = stage.edit("example.txt", false)?;
    let reply: Value = serde_json::from_str(&lost.out).unwrap_or_default();
    match reply["systemMessage"].as_str() {
        Some(shown) if lost.status == Some(2) && lost.err.contains("hookguard lost: ") => {
            Ok(shown.lines().map(printable).collect::<Vec<_>>().join("\n"))
        }
        _ => bail!("an edit that never reached the disk was answered with {lost}"),
    }
}

/// A full temp directory is one reason to run the test, so the home folder stands in for it.
fn scratch() -> anyhow::Result<TempDir> {
    let has_room = |folder: &Path| {
        let room = volume::measure(folder).1;
        room.bytes.is_none_or(|bytes| bytes > 1 << 20)
            && room.inodes.is_none_or(|inodes| inodes > 100)
            && volume::refusal(folder).is_none()
    };
    let mut folders = [Some(std::env::temp_dir()), env::home()].into_iter().flatten().filter(|folder| has_room(folder));
    folders
        .find_map(|folder| tempfile::Builder::new().prefix("hookguard-").tempdir_in(folder).ok())
        .context("neither the temp directory nor the home folder has room for a scratch folder")
}

struct Answer {
    status: Option<i32>,
    out: String,
    err: String,
}

impl Answer {
    fn is_silent(&self) -> bool {
        self.status == Some(0) && self.out.is_empty() && self.err.is_empty()
    }
}

impl std::fmt::Display for Answer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let status = self.status.map_or("a signal".into(), |status| format!("exit {status}"));
        match [&self.err, &self.out].into_iter().find_map(|text| text.lines().next()) {
            Some(line) => write!(f, "{status} and \"{}\"", printable(line)),
            None => write!(f, "{status} and no message"),
        }
    }
}

impl Stage<'_> {
    /// Returns the answer after the edit.
    fn edit(&self, name: &str, lands: bool) -> anyhow::Result<Answer> {
        let (old, new) = ("retries = 3\n", "retries = 5\n");
        let project = self.folder.path().join("project");
        let path = project.join(name);
        fs::write(&path, old)?;
        let mut payload = json!({
            "hook_event_name": "PreToolUse",
            "session_id": "self-test",
            "cwd": project.to_string_lossy(),
            "tool_name": "Edit",
            "tool_use_id": format!("self-test-{}", if lands { "good" } else { "lost" }),
            "tool_input": { "file_path": path.to_string_lossy(), "old_string": old.trim(), "new_string": new.trim() },
        });
        let before = self.send(&project, &payload)?;
        ensure!(before.is_silent(), "the request for an ordinary edit was answered with {before}");
        if lands {
            fs::write(&path, new)?;
        }
        payload["hook_event_name"] = json!("PostToolUse");
        payload["tool_response"] = json!({ "originalFile": old });
        self.send(&project, &payload)
    }

    fn command(&self) -> Command {
        let (program, args) = match &self.handler.args {
            Some(args) => (self.handler.command.as_str(), args.clone()),
            None if cfg!(unix) => ("/bin/sh", vec!["-c".into(), self.handler.command.clone()]),
            // Only the client knows where its shell is on Windows.
            None => (self.binary.to_str().unwrap_or(NAME), vec!["hook".into()]),
        };
        let mut command = Command::new(program);
        command.args(args);
        command
    }

    fn send(&self, project: &Path, payload: &Value) -> anyhow::Result<Answer> {
        let root = self.folder.path();
        let (out, err) = (root.join("stdout"), root.join("stderr"));
        let folders = program::search_path().into_iter().chain(self.binary.parent().map(Path::to_owned));
        let mut child = self
            .command()
            .current_dir(project)
            .env_remove("HOOKGUARD")
            .envs(std::env::join_paths(folders).map(|path| ("PATH", path)))
            .envs([("XDG_CONFIG_HOME", root), ("CLAUDE_CODE_TMPDIR", root), ("CLAUDE_PROJECT_DIR", project)])
            .env("XDG_STATE_HOME", root.join("state"))
            .stdin(Stdio::piped())
            .stdout(File::create(&out)?)
            .stderr(File::create(&err)?)
            .spawn()
            .with_context(|| format!("cannot start {}", printable(&self.handler.command)))?;
        // A command that does not read its input shows that in its answer.
        let _ = child.stdin.take().map(|mut stdin| stdin.write_all(payload.to_string().as_bytes()));
        let start = Instant::now();
        while child.try_wait()?.is_none() {
            if start.elapsed() > PATIENCE {
                child.kill()?;
                bail!("{} gave no answer in {} seconds", printable(&self.handler.command), PATIENCE.as_secs());
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        let text = |path| fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Ok(Answer { status: child.wait()?.code(), out: text(&out)?, err: text(&err)? })
    }
}
