//! Times the hook around commands that may write, each process right after a run of `git status`.
//!
//! `cargo bench --bench tree -- [--dir FOLDER] [--rounds N] [--binary PATH] [--doover PATH] [TREE]...`

#[expect(dead_code, reason = "the benchmarks share it")]
mod session;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Parser;
use serde_json::{Value, json};
use walkdir::WalkDir;

use self::session::{Options, Session, TRUE};

const STATUS: &[&str] = &["git", "status", "--porcelain"];
const COMMAND: &str = "make check 2>&1 | tail -20";
const MANY_REFS: &str = "seq -f 'create refs/tags/v%g HEAD' 10000 | git update-ref --stdin";
const FIRST_SIGHTS: usize = 5;
/// As between two real calls. A file that was written a moment ago has to be read again.
const PAUSE: Duration = Duration::from_millis(15);

#[derive(Parser)]
struct Args {
    #[command(flatten)]
    options: Options,
    #[arg(long, default_value_t = 40)]
    rounds: usize,
    /// The `doover` binary, to time around the same command
    #[arg(long)]
    doover: Option<PathBuf>,
    /// A folder to copy, a number of files to make up, `no-git`, `data`, `loose`, `refs`, `loose-refs` or `volume`
    #[arg(default_values = ["1000", "10000", "100000", "no-git", "data", "loose", "refs", "loose-refs", "volume"])]
    trees: Vec<String>,
}

/// Twenty files to a folder.
fn make_up(top: &Path, files: usize, bytes: usize) -> Result<()> {
    for n in 0..files {
        let folder = top.join(format!("package_{}/module_{}", n / 400, n / 20 % 20));
        fs::create_dir_all(&folder)?;
        let line = format!("value_{n} = compute({n})\n");
        fs::write(folder.join(format!("source_{n}.py")), line.repeat(bytes / line.len()))?;
    }
    Ok(())
}

fn sizes(folder: &Path) -> Vec<u64> {
    let entries = WalkDir::new(folder).into_iter().filter_entry(|entry| entry.file_name() != ".git").flatten();
    entries.filter(|entry| !entry.file_type().is_dir()).filter_map(|entry| Some(entry.metadata().ok()?.len())).collect()
}

/// Fills the project, and returns what to call it.
fn prepare(session: &mut Session, tree: &str) -> Result<String> {
    let project = session.project();
    let script = |script: &str| session.run(&["sh", "-ec", script, "sh", tree], "");
    match tree {
        "no-git" | "data" | "loose" | "refs" | "loose-refs" | "volume" => make_up(&project, 10_000, 2000)?,
        _ if Path::new(tree).is_dir() => drop(script("cp -R \"$1/.\" .; rm -rf .git")?),
        count => make_up(&project, count.parse().context("no such folder")?, 2000)?,
    }
    fs::write(project.join("edited.py"), version(0, 0))?;
    fs::write(session.home().join(".gitconfig"), "[user]\nname = t\nemail = t@example.com\n[gc]\nauto = 0\n")?;
    script("git init -q; git add -Af; git commit -qm start; test \"$1\" = loose || git repack -adq")?;
    // Git trusts its index only for files that are older than it.
    script("sleep 1.1; git status")?;
    Ok(match tree {
        "no-git" => {
            // In the home folder, git still finds the repository and hookguard passes it over.
            script("mv .git ..; git -C .. config core.worktree \"$PWD\"")?;
            "10,000 files and no git".to_owned()
        }
        "data" => {
            script("echo /data >> .git/info/exclude")?;
            make_up(&project.join("data"), 20_000, 100_000)?;
            "10,000 files, and 20,000 more of 2 GB in an ignored folder".to_owned()
        }
        "loose" => "10,000 files, with their objects loose".to_owned(),
        "refs" => {
            script(&format!("{MANY_REFS}; git pack-refs --all"))?;
            "10,000 files and 10,000 packed refs".to_owned()
        }
        "loose-refs" => {
            script(MANY_REFS)?;
            "10,000 files and 10,000 loose refs".to_owned()
        }
        "volume" => "10,000 files, with the state on another volume".to_owned(),
        _ => format!("{tree}: {} files", sizes(&project).len()),
    })
}

/// The agent edits the first line, and a program the last.
fn version(first: usize, last: usize) -> String {
    format!("number = {first}\n{}built = {last}\n", "value = compute(value)\n".repeat(400))
}

fn command(text: &str) -> Value {
    json!({ "tool_name": "Bash", "tool_input": { "command": text }, "tool_response": { "stdout": "" } })
}

/// The kernel's own high-water mark for a hook before a command, in MB. It is read on Linux only.
fn peak_memory(session: &mut Session) -> Result<u64> {
    let payload = session.payload("PreToolUse", command(COMMAND));
    let (_, mut child) = session.start(&session.hook, &payload)?;
    let mut peak = 0;
    while child.try_wait()?.is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let kilobytes = status.split_once("VmHWM:").and_then(|(_, rest)| rest.split_whitespace().next()?.parse().ok());
        peak = peak.max(kilobytes.unwrap_or(0));
    }
    Ok(peak >> 10)
}

fn round(session: &mut Session, number: usize) -> Result<()> {
    let path = &session.project().join("edited.py");
    let write = |step: usize| {
        move || {
            fs::write(path, version(number * 2 + step, number + 1))?;
            std::thread::sleep(PAUSE);
            Ok(())
        }
    };
    let line = |step: usize| format!("number = {}", number * 2 + step);
    let shell = |text: &str| json!({ "command": text });
    session.baseline = STATUS;
    session.call("a command that changes nothing", "Bash", shell(COMMAND), json!({}), || Ok(()))?;
    session.call("a command that changes a file", "Bash", shell(COMMAND), json!({}), write(0))?;
    let sed = format!("sed -i 's/{}/{}/' edited.py", line(0), line(1));
    session.call("a `sed -i`", "Bash", shell(&sed), json!({}), write(1))?;

    session.baseline = TRUE;
    let edit = json!({ "file_path": path, "old_string": line(1), "new_string": line(2) });
    session.call("an Edit", "Edit", edit, json!({}), write(2))?;
    session.call("a command that only reads", "Bash", shell("grep -rn compute . | head"), json!({}), || Ok(()))?;
    session.event("Before a tool with no file", "PreToolUse", json!({ "tool_name": "Glob", "tool_input": {} }))?;

    session.baseline = STATUS;
    session.call("a command that follows an Edit", "Bash", shell(COMMAND), json!({}), || Ok(()))
}

fn commit(session: &mut Session, number: usize) -> Result<()> {
    const COMMIT: &str = "git commit -qam more";
    fs::write(session.project().join("edited.py"), version(0, number + 1))?;
    std::thread::sleep(PAUSE);
    let before = session.payload("PreToolUse", command(COMMIT));
    session.run(&session.hook, &before)?;
    session.run(&["sh", "-c", COMMIT], "")?;
    // Git reads the file again until its index is newer, and the hook's time is to be that of the commit alone.
    std::thread::sleep(PAUSE);
    session.event("After a command that commits", "PostToolUse", command(COMMIT))?;
    session.call("a command that follows a commit", "Bash", json!({ "command": COMMAND }), json!({}), || Ok(()))
}

/// Of the files in the folder that share their content with no other.
fn unshared_bytes(folder: &Path) -> u64 {
    #[cfg(unix)]
    let is_unshared = |file: &fs::Metadata| std::os::unix::fs::MetadataExt::nlink(file) == 1;
    #[cfg(windows)]
    let is_unshared = |_: &fs::Metadata| true;
    let files = WalkDir::new(folder).into_iter().flatten().filter_map(|entry| entry.path().symlink_metadata().ok());
    files.filter(|file| file.is_file() && is_unshared(file)).map(|file| file.len()).sum()
}

fn measure(args: &Args, tree: &str) -> Result<()> {
    let mut session = Session::new(&args.options)?;
    let title = prepare(&mut session, tree)?;
    let volume = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    if tree == "volume" {
        session.run(&["sh", "-c", "ln -s \"$0\" ~/.local", &volume.path().display().to_string()], "")?;
    }
    let repository = unshared_bytes(&session.project().join(".git"));
    let first_peak = peak_memory(&mut session)?;
    let (state, kept) = (unshared_bytes(&session.state()), unshared_bytes(&session.state().join("repositories")));
    session.baseline = STATUS;
    for _ in 0..FIRST_SIGHTS {
        fs::remove_dir_all(session.state())?;
        session.event("First sight", "PreToolUse", command(COMMAND))?;
    }
    session.event("After it", "PostToolUse", command(COMMAND))?;
    (0..args.rounds).try_for_each(|number| round(&mut session, number))?;
    let peak = peak_memory(&mut session)?;
    if tree != "no-git" {
        (0..args.rounds).try_for_each(|number| commit(&mut session, number))?;
    }

    let doover = args.doover.iter().map(|doover| doover.display().to_string());
    for doover in doover.flat_map(|doover| std::iter::repeat_n(doover, 3)) {
        for (when, event, word) in [("before", "PreToolUse", "pre"), ("after", "PostToolUse", "post")] {
            let payload = session.payload(event, command(COMMAND));
            session.time(&format!("`doover` {when} a command"), &[&*doover, "hook", word], &payload)?;
        }
    }
    session.print(&title);
    let per_file = state / sizes(&session.project()).len() as u64;
    println!(
        "\nFirst sight leaves {per_file} bytes of state for each file, and peaks at {first_peak} MB; a later sweep at {peak} MB."
    );
    println!("Keeping the repository of {} kB takes {} kB.", repository / 1000, kept / 1000);
    Ok(())
}

fn main() -> Result<()> {
    let args = Args::parse();
    args.trees.iter().try_for_each(|tree| measure(&args, tree))
}
