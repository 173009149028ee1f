//! A scratch home in which hook calls are timed, each right after a program to compare it with.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

pub const TRUE: &[&str] = if cfg!(target_os = "linux") { &["/bin/true"] } else { &["/usr/bin/true"] };

#[derive(clap::Args)]
pub struct Options {
    /// Where the project and the state go. A shared disk is noisy, so the default is a tmpfs
    #[arg(long, default_value = if cfg!(target_os = "linux") { "/dev/shm" } else { "/tmp" })]
    pub dir: PathBuf,
    #[arg(long, default_value = env!("CARGO_BIN_EXE_hookguard"))]
    pub binary: PathBuf,
    #[arg(long, hide = true)]
    bench: bool,
}

struct Row {
    name: String,
    baseline: String,
    times: Vec<Duration>,
    baseline_times: Vec<Duration>,
}

pub struct Session {
    pub hook: [String; 2],
    home: tempfile::TempDir,
    pub calls: usize,
    rows: Vec<Row>,
    /// The program that each call is compared with.
    pub baseline: &'static [&'static str],
    /// The name that the client has for a turn's id, by which the hook tells the clients apart.
    pub turn_field: &'static str,
    pub id: String,
    pub turn: String,
}

impl Session {
    pub fn new(options: &Options) -> Result<Self> {
        let hook = [options.binary.canonicalize()?.display().to_string(), "hook".to_owned()];
        let session = Self {
            hook,
            home: tempfile::tempdir_in(&options.dir)?,
            calls: 0,
            rows: Vec::new(),
            baseline: TRUE,
            turn_field: "prompt_id",
            id: "5b1f0c1e-8a53-4c4e-9d0a-3f2f6f1f7c11".to_owned(),
            turn: "0d9c7f52-6f0b-4d7e-8b57-1a4f0e6f9a22".to_owned(),
        };
        std::fs::create_dir(session.project())?;
        Ok(session)
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    pub fn project(&self) -> PathBuf {
        self.home().join("project")
    }

    pub fn state(&self) -> PathBuf {
        self.home().join(".local/state/hookguard")
    }

    /// The payload of the next call, or of the same call again unless the event is `PreToolUse`.
    pub fn payload(&mut self, event: &str, mut fields: Value) -> String {
        self.calls += usize::from(event == "PreToolUse");
        fields["session_id"] = json!(self.id);
        fields[self.turn_field] = json!(self.turn);
        fields["cwd"] = json!(self.project());
        fields["transcript_path"] = json!(self.home().join("transcript.jsonl"));
        fields["hook_event_name"] = json!(event);
        fields["tool_use_id"] = json!(format!("toolu_{:024}", self.calls));
        fields.to_string()
    }

    /// Starts a program in the project, and returns when that was.
    pub fn start(&self, argv: &[impl AsRef<str>], input: &str) -> Result<(Instant, Child)> {
        let mut command = Command::new(argv[0].as_ref());
        command.args(argv[1..].iter().map(AsRef::as_ref));
        command.env_clear().env("HOME", self.home()).env("CLAUDE_CODE_TMPDIR", self.home());
        command.env("PATH", std::env::var_os("PATH").unwrap_or_default());
        // `Command::current_dir` would start the child by `fork`, whose cost pads both sides of every ratio.
        std::env::set_current_dir(self.project())?;
        let started = Instant::now();
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        // A program that ignores its input may be gone already.
        let _ = child.stdin.take().context("no pipe")?.write_all(input.as_bytes());
        Ok((started, child))
    }

    pub fn run(&self, argv: &[impl AsRef<str>], input: &str) -> Result<(Duration, Output)> {
        let (started, child) = self.start(argv, input)?;
        let output = child.wait_with_output()?;
        ensure!(output.status.success(), "{} failed: {output:?}", argv[0].as_ref());
        Ok((started.elapsed(), output))
    }

    /// Adds a time to the row of that name.
    pub fn time(&mut self, name: &str, argv: &[impl AsRef<str>], payload: &str) -> Result<()> {
        let (baseline_time, _) = self.run(self.baseline, "{}")?;
        let (time, output) = self.run(argv, payload)?;
        let reply = String::from_utf8_lossy(&output.stdout);
        let is_notice = reply.contains("hookguard uncovered") || reply.contains("hookguard removed");
        ensure!(is_notice || !reply.contains("systemMessage"), "{name}: {reply}");
        if !self.rows.iter().any(|row| row.name == name) {
            let baseline = self.baseline.iter().take(2).copied().collect::<Vec<_>>().join(" ");
            self.rows.push(Row { name: name.to_owned(), baseline, times: Vec::new(), baseline_times: Vec::new() });
        }
        for row in self.rows.iter_mut().filter(|row| row.name == name) {
            row.times.push(time);
            row.baseline_times.push(baseline_time);
        }
        Ok(())
    }

    pub fn event(&mut self, name: &str, event: &str, fields: Value) -> Result<()> {
        let payload = self.payload(event, fields);
        self.time(name, &self.hook.clone(), &payload)
    }

    /// Both events of a call, with its `work` between them.
    pub fn call(
        &mut self,
        name: &str,
        tool: &str,
        input: Value,
        response: Value,
        work: impl Fn() -> io::Result<()>,
    ) -> Result<()> {
        self.event(&format!("Before {name}"), "PreToolUse", json!({ "tool_name": tool, "tool_input": input }))?;
        work()?;
        let fields = json!({ "tool_name": tool, "tool_input": input, "tool_response": response });
        self.event(&format!("After {name}"), "PostToolUse", fields)
    }

    pub fn forget_times(&mut self) {
        self.rows.clear();
    }

    /// The medians.
    pub fn print(&self, title: &str) {
        println!("\n{title}\n\n| Call | ms | Beside | ms | Ratio |\n|---|--:|---|--:|--:|");
        for Row { name, baseline, times, baseline_times } in &self.rows {
            let (time, baseline_time) = (median(times), median(baseline_times));
            println!("| {name} | {time:.2} | `{baseline}` | {baseline_time:.2} | {:.2} |", time / baseline_time);
        }
    }
}

/// In milliseconds.
fn median(times: &[Duration]) -> f64 {
    let mut times = times.to_vec();
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1e3
}
