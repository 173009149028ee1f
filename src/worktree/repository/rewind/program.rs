//! Starting git, so that it runs none of the project's programs and works on no other repository.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

use crate::host::program;
use crate::model::path::{printable, show};
use crate::worktree::locate::Checkout;
use crate::worktree::names;

/// Git's variables that say who the user is, and where git itself is. Any other could redirect it.
const HARMLESS: [&str; 6] = [
    "GIT_COMMITTER_NAME",
    "GIT_COMMITTER_EMAIL",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_SYSTEM",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_EXEC_PATH",
];

pub struct Program<'a> {
    path: PathBuf,
    checkout: &'a Checkout,
    /// Settings that turn off the filters, which git runs on recently staged files whenever it writes the index.
    without_filters: Vec<String>,
}

impl<'a> Program<'a> {
    pub fn find(checkout: &'a Checkout) -> Result<Self> {
        let path = program::find(Path::new("git"));
        let path = path.context("git is not on the PATH, and it is needed to move commits and staged entries")?;
        Ok(Self { path, checkout, without_filters: Vec::new() })
    }

    pub fn turn_off_filters(&mut self) -> Result<()> {
        let listed = self.command(&["config", "--name-only", "--get-regexp", r"^filter\."]).output();
        let keys = listed.context("cannot start git")?.stdout;
        self.without_filters = String::from_utf8_lossy(&keys).lines().map(|key| format!("{key}=")).collect();
        Ok(())
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        self.command_in(&self.checkout.root.to_path(), arguments)
    }

    /// With another folder for its work tree.
    pub fn command_in(&self, tree: &Path, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.path);
        for (name, _) in std::env::vars_os() {
            let text = name.to_string_lossy().to_ascii_uppercase();
            if text.starts_with("GIT_") && !HARMLESS.contains(&text.as_str()) {
                command.env_remove(name);
            }
        }
        command.env("GIT_DIR", &*self.checkout.git_dir.to_path()).env("GIT_WORK_TREE", tree).current_dir(tree);
        command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_LITERAL_PATHSPECS", "1");
        command.args(["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"]);
        command.args(self.without_filters.iter().flat_map(|setting| ["-c", setting]));
        command.args(arguments.iter().map(|argument| names::unescaped(argument).into_owned()));
        command
    }

    pub fn run(&self, arguments: &[&str], input: &[u8]) -> Result<()> {
        run(&mut self.command(arguments), input)
    }
}

pub fn run(command: &mut Command, input: &[u8]) -> Result<()> {
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut child = command.spawn().context("cannot start git")?;
    let stdin = child.stdin.take();
    let output = std::thread::scope(|scope| {
        // If git stops reading, its own words say why.
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input)));
        child.wait_with_output()
    })?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        bail!("git failed: {}", printable(said.lines().next().unwrap_or("it gave no reason")));
    }
    Ok(())
}

/// Fails if git has locked the index, HEAD or one of these refs.
pub fn check_unlocked<'a>(checkout: &Checkout, refs: impl IntoIterator<Item = &'a str>) -> Result<()> {
    let own = ["index.lock", "HEAD.lock", "reftable/tables.list.lock"].map(|name| checkout.git_file(name));
    let shared = ["packed-refs", "reftable/tables.list"].into_iter().chain(refs);
    let shared = shared.map(|name| names::absolute_of_text(&checkout.repository.to_path(), &format!("{name}.lock")));
    match own.into_iter().chain(shared).find(|lock| lock.exists()) {
        Some(lock) => bail!("git has locked the repository. If no git is running there, remove {}", show(&lock)),
        None => Ok(()),
    }
}
