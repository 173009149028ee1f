//! Times whole hook processes, each right after a run of `/bin/true`.
//!
//! `cargo bench --bench hook -- [--dir FOLDER] [--rounds N] [--binary PATH] [--beside 'COMMAND']...`

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use serde_json::{Value, json};

const DF_CHECK: &str = "df -Pk \"$HOME\" | awk 'NR == 2 && $4 < 51200 { print \"low\" }'";
const COMMAND: &str = "cd src && cargo test --quiet 2>&1 | tail -20";
/// The most lines that the client shows in one Read.
const READ_PAGE: usize = 2000;

#[derive(Parser)]
struct Args {
    /// Where the project and the state go. A shared disk is noisy, so the default is a tmpfs
    #[arg(long, default_value = if cfg!(target_os = "linux") { "/dev/shm" } else { "/tmp" })]
    dir: PathBuf,
    #[arg(long, default_value_t = 300)]
    rounds: usize,
    #[arg(long, default_value = env!("CARGO_BIN_EXE_hookguard"))]
    binary: PathBuf,
    /// Another hook, by its absolute path and with its arguments, to time on an Edit and on a shell command
    #[arg(long)]
    beside: Vec<String>,
    #[arg(long, hide = true)]
    bench: bool,
}

/// Each row's name, its times, and the times of `/bin/true` beside them.
#[derive(Default)]
struct Table(Vec<(String, Vec<Duration>, Vec<Duration>)>);

struct Session<'a> {
    binary: &'a Path,
    home: tempfile::TempDir,
    label: &'static str,
    calls: usize,
}

fn source(bytes: usize, version: usize) -> String {
    let line = |n: usize| {
        format!("    let value_{n} = compute(\"step {n}\", previous) + {};\n", if n == 200 { version } else { 0 })
    };
    (0..bytes / 56).map(line).collect()
}

impl<'a> Session<'a> {
    fn new(args: &'a Args, label: &'static str, files: usize, records: usize) -> Result<Self> {
        let mut session = Self { binary: &args.binary, home: tempfile::tempdir_in(&args.dir)?, label, calls: 0 };
        fs::create_dir_all(session.path(""))?;
        for n in 0..files {
            let (path, content) = (session.path(&format!("module_{n}.rs")), format!("// {n}\n{}", source(2000, 0)));
            let input = json!({ "file_path": path, "content": content });
            session.call(&mut Table::default(), "", "Write", input, json!({}), || fs::write(&path, &content))?;
        }
        let log =
            fs::read_dir(session.home.path().join(".local/state/hookguard/log"))?.next().context("no log")??.path();
        let lines = fs::read_to_string(&log)?;
        fs::write(log, lines.repeat(records.div_ceil(lines.lines().count()).max(1)))?;
        Ok(session)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.home.path().join("project/src").join(name)
    }

    fn payload(&self, event: &str, mut fields: Value) -> String {
        fields["session_id"] = json!("5b1f0c1e-8a53-4c4e-9d0a-3f2f6f1f7c11");
        fields["prompt_id"] = json!("0d9c7f52-6f0b-4d7e-8b57-1a4f0e6f9a22");
        fields["cwd"] = json!(self.home.path().join("project"));
        fields["transcript_path"] = json!(self.home.path().join("transcript.jsonl"));
        fields["hook_event_name"] = json!(event);
        fields["tool_use_id"] = json!(format!("toolu_{:024}", self.calls));
        fields.to_string()
    }

    fn run(&self, argv: &[&str], payload: &str) -> Result<(Duration, std::process::Output)> {
        let mut command = Command::new(argv[0]);
        command.args(&argv[1..]).env_clear().env("HOME", self.home.path()).env("CLAUDE_CODE_TMPDIR", self.home.path());
        command.env("PATH", std::env::var_os("PATH").unwrap_or_default());
        // `Command::current_dir` would start the child by `fork`, whose cost pads both sides of every ratio.
        std::env::set_current_dir(self.path(""))?;
        let start = Instant::now();
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        // A program that ignores its input may be gone already.
        let _ = child.stdin.take().context("no pipe")?.write_all(payload.as_bytes());
        let output = child.wait_with_output()?;
        Ok((start.elapsed(), output))
    }

    fn time(&self, table: &mut Table, name: &str, argv: &[&str], payload: &str) -> Result<()> {
        let (baseline, _) = self.run(&["/bin/true"], "{}").or_else(|_| self.run(&["/usr/bin/true"], "{}"))?;
        let (time, output) = self.run(argv, payload)?;
        let is_calm = output.status.success() && !String::from_utf8_lossy(&output.stdout).contains("systemMessage");
        ensure!(is_calm, "{name} did not pass quietly: {output:?}");
        let name = format!("{name}{}", self.label);
        let row = table.0.iter().position(|row| row.0 == name).unwrap_or_else(|| {
            table.0.push((name, Vec::new(), Vec::new()));
            table.0.len() - 1
        });
        table.0[row].1.push(time);
        table.0[row].2.push(baseline);
        Ok(())
    }

    fn hook(&mut self, table: &mut Table, name: &str, event: &str, fields: Value) -> Result<()> {
        self.time(table, name, &[&self.binary.to_string_lossy(), "hook"], &self.payload(event, fields))
    }

    fn call(
        &mut self,
        table: &mut Table,
        name: &str,
        tool: &str,
        input: Value,
        response: Value,
        work: impl Fn() -> std::io::Result<()>,
    ) -> Result<()> {
        self.calls += 1;
        self.hook(table, &format!("Before {name}"), "PreToolUse", json!({ "tool_name": tool, "tool_input": input }))?;
        work()?;
        let fields = json!({ "tool_name": tool, "tool_input": input, "tool_response": response });
        self.hook(table, &format!("After {name}"), "PostToolUse", fields)
    }

    /// A Read, two Edits, a Write and a `sed -i` of one file. Each brings content that has no copy yet.
    fn file_calls(&mut self, table: &mut Table, size: &str, bytes: usize) -> Result<()> {
        let (path, n) = (self.path(&format!("{bytes}.rs")), self.calls + 1);
        let texts = [0, 1, 2, 3, 4].map(|version| source(bytes, n + version));
        let (path, texts) = (&path, &texts);
        let put = |version: usize| move || fs::write(path, &texts[version]);
        let line = |version: usize| format!("\"step 200\", previous) + {};", n + version);
        put(0)()?;
        let page: Vec<&str> = texts[0].lines().take(READ_PAGE).collect();
        let shown = json!({ "file": { "content": page.join("\n"), "startLine": 1, "numLines": page.len() } });
        self.call(table, &format!("a Read of {size}"), "Read", json!({ "file_path": path }), shown, || Ok(()))?;
        for (from, note) in [(0, " that changed behind the agent"), (1, "")] {
            let input = json!({ "file_path": path, "old_string": line(from), "new_string": line(from + 1) });
            let response = json!({ "originalFile": texts[from] });
            self.call(table, &format!("an Edit of {size}{note}"), "Edit", input, response, put(from + 1))?;
        }
        let (input, response) = (
            json!({ "file_path": path, "content": texts[3] }),
            json!({ "content": texts[3], "originalFile": texts[2] }),
        );
        self.call(table, &format!("a Write of {size}"), "Write", input, response, put(3))?;
        let input = json!({ "command": format!("sed -i 's/{}/{}/' src/{bytes}.rs", line(3), line(4)) });
        self.call(table, &format!("a `sed -i` of {size}"), "Bash", input, json!({ "stdout": "" }), put(4))
    }

    fn turn(&mut self, table: &mut Table) -> Result<()> {
        let glob = json!({ "tool_name": "Glob", "tool_input": { "pattern": "**/*.rs" } });
        self.hook(table, "First call of a turn", "PreToolUse", glob.clone())?;
        self.hook(table, "Before a tool with no file", "PreToolUse", glob)?;
        self.file_calls(table, "20 KB", 20 << 10)?;
        let response = json!({ "stdout": "test result: ok. 41 passed\n".repeat(20), "stderr": "" });
        self.call(table, "a shell command", "Bash", json!({ "command": COMMAND }), response, || Ok(()))?;
        let message = "I updated `src/module_1.rs` to retry on a timeout, and all 41 tests pass.";
        self.hook(table, "Stop", "Stop", json!({ "last_assistant_message": message }))
    }

    fn others(&mut self, table: &mut Table, others: &[String]) -> Result<()> {
        let edit = json!({ "file_path": self.path("20480.rs"), "old_string": "step 1\"", "new_string": "one\"" });
        let calls = [("an Edit", "Edit", edit), ("a shell command", "Bash", json!({ "command": COMMAND }))];
        for (what, tool, input) in calls {
            let payload = self.payload("PreToolUse", json!({ "tool_name": tool, "tool_input": input }));
            self.time(table, &format!("`df` and `awk` before {what}"), &["/bin/sh", "-c", DF_CHECK], &payload)?;
            for other in others {
                let argv: Vec<&str> = other.split_whitespace().collect();
                let program = argv.first().and_then(|path| path.rsplit('/').next()).context("an empty command")?;
                self.time(table, &format!("`{program}` before {what}"), &argv, &payload)?;
            }
        }
        Ok(())
    }
}

fn median(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1e3
}

fn main() -> Result<()> {
    let (args, mut table) = (Args::parse(), Table::default());
    let mut fresh = Session::new(&args, "", 5, 0)?;
    let mut loaded = Session::new(&args, ", long session", 500, 200_000)?;
    for round in 0..args.rounds {
        fresh.turn(&mut table)?;
        loaded.turn(&mut table)?;
        if round % 10 == 0 {
            fresh.others(&mut table, &args.beside)?;
        }
    }
    for (size, bytes, rounds) in [("2 MB", 2 << 20, args.rounds / 10), ("20 MB", 20 << 20, args.rounds / 60)] {
        (0..rounds).try_for_each(|_| fresh.file_calls(&mut table, size, bytes))?;
    }
    println!("| Call | ms | `/bin/true`, ms | Ratio |\n|---|--:|--:|--:|");
    for (name, times, baseline) in table.0 {
        let (time, baseline) = (median(times), median(baseline));
        println!("| {name} | {time:.2} | {baseline:.2} | {:.2} |", time / baseline);
    }
    Ok(())
}
