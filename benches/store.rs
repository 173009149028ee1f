//! Weighs and times the store: a month of edits, a database that changes by one row, and a store of 2 GB.
//!
//! `cargo bench --bench store -- [--dir FOLDER] [--binary PATH] [--turns N] [--full-mb N] [month|database|full]...`
//! It needs `git`, `python3` and `sha256sum`, and 3 GB in a folder on a disk, since syncing is part of what is timed.

#[expect(dead_code, reason = "only the cost of a command is needed here")]
mod history;
mod session;

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::Parser;
use hookguard::model::hash::Hash;
use hookguard::model::policy::Policy;
use hookguard::store::copies::{Copies, footprint};
use serde_json::{Value, json};
use walkdir::WalkDir;

use self::history::Cost;
use self::session::{Options, Session};

const MB: u64 = 1 << 20;
const EDITS_IN_A_TURN: usize = 10;
const TURNS_IN_A_SESSION: usize = 20;
const ROUNDS: usize = 30;

#[derive(Parser)]
#[command(mut_arg("dir", |dir| dir.default_value("/var/tmp").help("Where the project and the state go")))]
struct Args {
    #[command(flatten)]
    options: Options,
    /// The length of the month
    #[arg(long, default_value_t = 600)]
    turns: usize,
    /// The size of the full store
    #[arg(long, default_value_t = 2000)]
    full_mb: u64,
    #[arg(default_values = ["month", "database", "full"], value_parser = ["month", "database", "full"])]
    parts: Vec<String>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    for part in &args.parts {
        let mut project = Project::new(&args.options)?;
        match part.as_str() {
            "month" => month(&mut project, args.turns)?,
            "database" => database(&mut project)?,
            _ => full_store(&mut project, args.full_mb * MB)?,
        }
    }
    Ok(())
}

fn month(project: &mut Project, turns: usize) -> Result<()> {
    let versions = project.session.home().join("versions");
    fs::create_dir(&versions)?;
    let mut ends = Vec::new();
    for turn in 1..=turns {
        for _ in 0..EDITS_IN_A_TURN {
            for (path, text) in project.edit()? {
                let name = format!(
                    "{:.16}-{:.8}.rs",
                    Hash::of(text.as_bytes()),
                    Hash::of(path.as_os_str().as_encoded_bytes())
                );
                fs::write(versions.join(name), text)?;
            }
        }
        ends.push(project.end_turn()?);
        if turn % TURNS_IN_A_SESSION == 0 || turn == turns {
            project.send("SessionEnd", json!({ "reason": "other" }))?;
            project.session.id = format!("session-{turn}");
        }
    }
    // Git looks for deltas among files whose names end alike.
    project.script("cd ../versions; git init -q; git add .; git ls-files -s | cut -c8-47,50- | tr '\\t' ' ' | git pack-objects -q ../git")?;
    let is_gits = |entry: &fs::DirEntry| entry.file_name().to_string_lossy().starts_with("git-");
    let pack: u64 = fs::read_dir(project.session.home())?.flatten().filter(is_gits).map(|it| size(&it.path())).sum();
    let state = size(&project.session.state()) - size(&project.session.state().join("log"));

    println!("\n{} edits in {turns} turns", turns * EDITS_IN_A_TURN);
    let megabytes = |bytes: u64| bytes as f64 / MB as f64;
    let ratio = state as f64 / pack as f64;
    println!(
        "  the state but for the log: {:.1} MB, {ratio:.2}x git's pack of {:.1} MB; the goal is 2x",
        megabytes(state),
        megabytes(pack)
    );
    let (median, worst) = median_and_worst(ends);
    println!("  the end of a turn: {median:.1} ms, at worst {worst:.0}; the goals are 25 and 1000");
    Ok(())
}

fn database(project: &mut Project) -> Result<()> {
    let insert = |rows: usize| {
        let table = "create table if not exists t(id integer primary key, x)";
        let numbers = format!("with recursive n(i) as (select 1 union all select i + 1 from n where i < {rows})");
        let sql = format!("{table}; {numbers} insert into t(x) select hex(randomblob(48)) from n");
        format!("python3 -c \"import sqlite3; sqlite3.connect('shop.db').executescript('{sql}')\"")
    };
    project.script("git init -q")?;
    project.script(&insert(495_000))?;
    project.command(|_| Ok(()))?;
    project.end_turn()?;

    let copies = project.session.state().join("copies");
    let (start, database) = (size(&copies), size(&project.session.project().join("shop.db")));
    let (mut times, mut hashing) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        times.push(project.command(|project| project.script(&insert(1)))?);
        hashing.push(project.session.run(&["sha256sum", "shop.db"], "")?.0);
    }
    let growth = (size(&copies) - start) / ROUNDS as u64;
    let ((time, _), (hashing, _)) = (median_and_worst(times), median_and_worst(hashing));
    println!("\none more row in a database of {} MB", database / MB);
    println!(
        "  the store grows by {} KB, {:.2}% of it; the goal is 1%",
        growth >> 10,
        growth as f64 * 100.0 / database as f64
    );
    println!("  both hooks take {time:.0} ms, {:.2}x `sha256sum`; the goal is 2x", time / hashing);
    Ok(())
}

fn full_store(project: &mut Project, bytes: u64) -> Result<()> {
    let config = project.session.home().join(".config/hookguard");
    fs::create_dir_all(&config)?;
    fs::write(config.join("config.toml"), format!("copies.max_mb = {}", 2 * bytes / MB))?;
    usual_calls(project)?;
    project.session.print("Calls beside an empty store");

    // Nine tenths are in large files, and the rest in versions of 4 KB.
    project.fill(bytes / 10 * 9 / (32 * MB), 32 * MB)?;
    project.fill(bytes / 10 / 4096, 4096)?;
    let title = format!("a store of {} MB", size(&project.session.state().join("copies")) / MB);
    usual_calls(project)?;
    project.session.print(&format!("Calls beside {title}, which should take no longer"));

    let mut ends = Vec::new();
    for _ in 0..ROUNDS {
        project.edit_for_a_turn()?;
        ends.push(project.end_turn()?);
    }
    let (median, worst) = median_and_worst(ends);
    println!("\n{title}\n  the end of a turn: {median:.1} ms, at worst {worst:.0}; the goals are 25 and 1000");
    fs::remove_file(project.session.state().join("copies.pruned"))?;
    println!("  the same with the hourly pruning: {} ms", project.end_turn()?.as_millis());

    println!("\na turn of {EDITS_IN_A_TURN} edits in {title}; the goal for a packed one is 2x and 150 MB");
    for word in ["diff", "undo"] {
        let mut command = project.hookguard(word);
        let plain = Cost::of(&mut command, || project.play_plain_turn().unwrap());
        plain.print(&format!("{word}, from plain copies"), &plain);
        Cost::of(&mut command, || project.play_packed_turn().unwrap()).print(&format!("{word}, packed"), &plain);
    }
    Ok(())
}

fn usual_calls(project: &mut Project) -> Result<()> {
    project.command(|_| Ok(()))?;
    project.session.forget_times();
    for _ in 0..ROUNDS {
        let (path, before, after) = project.next_edit()?;
        let input = json!({ "file_path": path, "old_string": before, "new_string": after });
        project.session.call("an Edit", "Edit", input, json!({}), || fs::write(&path, &after))?;
        project.end_turn()?;
        for (name, command) in [("a command that only reads", "ls src"), ("a sweep", "make check")] {
            project.session.call(name, "Bash", json!({ "command": command }), json!({ "stdout": "" }), || Ok(()))?;
        }
    }
    Ok(())
}

/// What a file or folder takes of a disk with blocks of 4 KB.
fn size(path: &Path) -> u64 {
    WalkDir::new(path).into_iter().flatten().filter_map(|entry| Some(footprint(entry.metadata().ok()?.len()))).sum()
}

/// In milliseconds.
fn median_and_worst(mut times: Vec<Duration>) -> (f64, f64) {
    times.sort();
    (times[times.len() / 2].as_secs_f64() * 1e3, times[times.len() - 1].as_secs_f64() * 1e3)
}

/// A copy of hookguard's own sources, which an agent edits.
struct Project {
    session: Session,
    files: Vec<PathBuf>,
    /// The lines of all the files as they were at first, from which edits take their text.
    lines: Vec<String>,
    /// The position in `files` of the one that was edited last.
    at_work_on: usize,
    /// The last of a series of random bytes, which is the same in every run.
    random: Hash,
}

impl Project {
    fn new(options: &Options) -> Result<Self> {
        let session = Session::new(options)?;
        session.run(&["cp", "-R", concat!(env!("CARGO_MANIFEST_DIR"), "/src"), "."], "")?;
        let entries = WalkDir::new(session.project()).sort_by_file_name().into_iter().flatten();
        let files: Vec<PathBuf> =
            entries.filter(|it| it.path().extension() == Some("rs".as_ref())).map(|it| it.into_path()).collect();
        let text: String = files.iter().map(fs::read_to_string).collect::<Result<_, _>>()?;
        let lines = text.lines().map(str::to_owned).collect();
        Ok(Self { session, files, lines, at_work_on: 0, random: Hash::of(b"") })
    }

    fn random(&mut self) -> Hash {
        self.random = Hash::of(&self.random.0);
        self.random
    }

    fn below(&mut self, limit: usize) -> usize {
        self.random().short() as usize % limit
    }

    fn script(&self, script: &str) -> Result<()> {
        self.session.run(&["sh", "-ec", script], "").map(drop)
    }

    fn hookguard(&self, word: &str) -> Command {
        let mut command = Command::new(&self.session.hook[0]);
        command.arg(word).current_dir(self.session.project()).env_clear().env("HOME", self.session.home());
        command
    }

    fn send(&mut self, event: &str, fields: Value) -> Result<Duration> {
        let payload = self.session.payload(event, fields);
        Ok(self.session.run(&self.session.hook, &payload)?.0)
    }

    /// A file, its text, and that text with a few lines replaced by others. Most edits stay in the last one's file.
    fn next_edit(&mut self) -> Result<(PathBuf, String, String)> {
        if self.below(3) == 0 {
            self.at_work_on = self.below(self.files.len());
        }
        let path = self.files[self.at_work_on].clone();
        let before = fs::read_to_string(&path)?;
        let mut lines: Vec<String> = before.lines().map(str::to_owned).collect();
        let start = self.below(lines.len());
        let end = lines.len().min(start + self.below(4));
        let (from, count) = (self.below(self.lines.len() - 12), self.below(12));
        let own = format!("// {:.8}", self.random());
        lines.splice(start..end, self.lines[from..from + count].iter().cloned().chain([own]));
        Ok((path, before, lines.join("\n") + "\n"))
    }

    /// Returns the file's two versions.
    fn edit(&mut self) -> Result<[(PathBuf, String); 2]> {
        let (path, before, after) = self.next_edit()?;
        let input = json!({ "file_path": path, "old_string": before, "new_string": after });
        self.send("PreToolUse", json!({ "tool_name": "Edit", "tool_input": input }))?;
        fs::write(&path, &after)?;
        self.send("PostToolUse", json!({ "tool_name": "Edit", "tool_input": input, "tool_response": {} }))?;
        Ok([(path.clone(), before), (path, after)])
    }

    fn edit_for_a_turn(&mut self) -> Result<()> {
        (0..EDITS_IN_A_TURN).try_for_each(|_| self.edit().map(drop))
    }

    /// Returns the time of both hooks around a command that does `work`.
    fn command(&mut self, work: impl FnOnce(&Self) -> Result<()>) -> Result<Duration> {
        let mut fields = json!({ "tool_name": "Bash", "tool_input": { "command": "./program" } });
        let before = self.send("PreToolUse", fields.clone())?;
        work(self)?;
        fields["tool_response"] = json!({ "stdout": "" });
        Ok(before + self.send("PostToolUse", fields)?)
    }

    fn end_turn(&mut self) -> Result<Duration> {
        let time = self.send("Stop", json!({ "last_assistant_message": "Done." }))?;
        self.session.turn = format!("{:.32}", self.random());
        Ok(time)
    }

    /// The copies stay plain, since the end of the turn finds the packs locked.
    fn play_plain_turn(&mut self) -> Result<()> {
        self.edit_for_a_turn()?;
        let lock = File::open(self.session.state().join("copies/packs/lock"))?;
        lock.lock()?;
        self.end_turn().map(drop)
    }

    /// Its versions end up in a frame with hundreds of others.
    fn play_packed_turn(&mut self) -> Result<()> {
        self.edit_for_a_turn()?;
        self.fill(250, 4096)?;
        self.end_turn().map(drop)
    }

    /// Adds that many versions of random bytes to the packs.
    fn fill(&self, count: u64, size: u64) -> Result<()> {
        let mut policy = Policy::default();
        policy.keep_at_most = u64::MAX / 2;
        let copies = Copies::new(&self.session.state(), &policy);
        let deadline = Instant::now() + Duration::from_secs(3600);
        let (mut source, mut bytes) = (File::open("/dev/urandom")?, vec![0; size as usize]);
        for number in 1..=count {
            source.read_exact(&mut bytes)?;
            ensure!(copies.keep(Hash::of(&bytes), &bytes).is_ok(), "no room to fill the store");
            if number % 2000 == 0 || number == count {
                copies.pack(deadline)?;
                copies.merge(deadline)?;
            }
        }
        Ok(())
    }
}
