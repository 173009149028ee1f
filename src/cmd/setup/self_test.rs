//! Plays one good and one lost edit through a registered command, as the client would, away from the real state.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use serde_json::Value;
use tempfile::TempDir;

use super::agent::Agent;
use super::sample::{self, Heard};
use crate::agent::settings::{Handler, NAME};
use crate::host::program;
use crate::host::{env, volume};
use crate::model::path::printable;

const PATIENCE: Duration = Duration::from_secs(20);
/// What the scratch folder needs.
const ROOM_BYTES: u64 = 1 << 20;
const ROOM_INODES: u64 = 100;

pub struct Trial {
    pub agent: Agent,
    pub handler: Handler,
    pub plugin_root: Option<PathBuf>,
    /// Stands in if the handler finds none on PATH.
    pub binary: PathBuf,
}

#[derive(Clone, Copy, PartialEq)]
enum Edit {
    Lands,
    IsLost,
}

/// A full temp directory is one reason to run the test, so the home folder stands in for it.
fn scratch() -> anyhow::Result<TempDir> {
    let folders = [Some(std::env::temp_dir()), env::home()];
    let mut roomy = folders.into_iter().flatten().filter(|folder| has_room(folder));
    roomy
        .find_map(|folder| tempfile::Builder::new().prefix("hookguard-").tempdir_in(folder).ok())
        .context("neither the temp directory nor the home folder has room for a scratch folder")
}

fn has_room(folder: &Path) -> bool {
    let (_, room) = volume::measure(folder);
    let has_bytes = room.bytes.is_none_or(|bytes| bytes > ROOM_BYTES);
    let has_inodes = room.inodes.is_none_or(|inodes| inodes > ROOM_INODES);
    has_bytes && has_inodes && volume::refusal(folder).is_none()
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

impl Trial {
    /// Returns what the lost edit showed to the user.
    pub fn run(&self) -> anyhow::Result<String> {
        let scratch = scratch()?;
        let root = scratch.path();
        fs::create_dir(root.join(NAME))?;
        fs::write(root.join(NAME).join("config.toml"), "min_free_mb = 0\n")?;
        fs::create_dir(root.join("project"))?;

        let good = self.edit(root, Edit::Lands)?;
        ensure!(good.is_silent(), "an edit that landed was answered with {good}");
        let lost = self.edit(root, Edit::IsLost)?;
        let Heard { told, shown } = sample::heard(self.agent, lost.status, &lost.out, &lost.err);
        match shown {
            Some(shown) if told.is_some_and(|told| told.contains("hookguard lost: ")) => {
                Ok(shown.lines().map(printable).collect::<Vec<_>>().join("\n"))
            }
            _ => bail!("an edit that never reached the disk was answered with {lost}"),
        }
    }

    /// Returns the answer after the edit.
    fn edit(&self, root: &Path, edit: Edit) -> anyhow::Result<Answer> {
        let old = "retries = 3\n";
        let new = "retries = 5\n";
        let (name, id) = match edit {
            Edit::Lands => ("good.txt", "self-test-good"),
            Edit::IsLost => ("example.txt", "self-test-lost"),
        };
        let project = root.join("project");
        let path = project.join(name);
        fs::write(&path, old)?;
        let [request, closing] = sample::edit(self.agent, id, &path, old, new);
        let before = self.send(root, &request)?;
        ensure!(before.is_silent(), "the request for an ordinary edit was answered with {before}");
        if edit == Edit::Lands {
            fs::write(&path, new)?;
        }
        self.send(root, &closing)
    }

    /// As the client would start it, but with the config, the state and the project all in the scratch folder.
    fn command(&self, root: &Path) -> anyhow::Result<Command> {
        let mut command = match &self.handler.args {
            Some(_) => Command::new(&self.handler.command),
            None => self.agent.shell().command(&self.handler.command),
        };
        let mut folders = program::search_path();
        folders.extend(self.binary.parent().map(Path::to_owned));
        command
            .args(self.handler.args.iter().flatten())
            .current_dir(root.join("project"))
            .env_remove("HOOKGUARD")
            .env_remove("HOOKGUARD_LOG")
            .envs(std::env::join_paths(folders).map(|path| ("PATH", path)))
            .envs(self.plugin_root.as_ref().map(|folder| ("CLAUDE_PLUGIN_ROOT", folder)))
            .env("CLAUDE_CODE_TMPDIR", root)
            .env("CLAUDE_PROJECT_DIR", root.join("project"))
            .env("COPILOT_PROJECT_DIR", root.join("project"))
            .env("XDG_CONFIG_HOME", root)
            .env("XDG_STATE_HOME", root.join("state"))
            .stdin(Stdio::piped())
            .stdout(File::create(root.join("stdout"))?)
            .stderr(File::create(root.join("stderr"))?);
        Ok(command)
    }

    fn send(&self, root: &Path, payload: &Value) -> anyhow::Result<Answer> {
        let name = printable(&self.handler.command);
        let mut child = self.command(root)?.spawn().with_context(|| format!("cannot start {name}"))?;
        if let Some(mut stdin) = child.stdin.take() {
            // A command that does not read its input shows that in its answer.
            let _ = stdin.write_all(payload.to_string().as_bytes());
        }
        let start = Instant::now();
        while child.try_wait()?.is_none() {
            if start.elapsed() > PATIENCE {
                child.kill()?;
                bail!("{name} gave no answer in {} seconds", PATIENCE.as_secs());
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        let text = |name: &str| fs::read(root.join(name)).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Ok(Answer { status: child.wait()?.code(), out: text("stdout")?, err: text("stderr")? })
    }
}
