//! Times the same calls as each client sends them, beside Claude Code's. The client's own start of the hook is left out.
//!
//! `cargo bench --bench agents -- [--dir FOLDER] [--rounds N] [--binary PATH]`

#[expect(dead_code, reason = "the benchmarks share it")]
mod session;

use std::num::NonZeroUsize;
use std::path::Path;
use std::{fs, io};

use anyhow::Result;
use clap::Parser;
use jiff::Timestamp;
use serde_json::{Value, json};

use self::session::{Options, Session};

const TREE_FILES: usize = 1000;

#[derive(Parser)]
struct Args {
    #[command(flatten)]
    options: Options,
    #[arg(long, default_value = "300")]
    rounds: NonZeroUsize,
}

#[derive(Clone, Copy, PartialEq)]
enum Client {
    Claude,
    Copilot,
    OpenCode,
    Pi,
}

const CLIENTS: [Client; 4] = [Client::Claude, Client::Copilot, Client::OpenCode, Client::Pi];

struct Call {
    tool: &'static str,
    input: Value,
    output: String,
    /// What Claude Code sends in place of the output.
    response: Value,
}

impl Client {
    fn name_for(self, capitalised: &'static str, plain: &'static str) -> &'static str {
        if matches!(self, Self::Claude | Self::Copilot) { capitalised } else { plain }
    }

    fn path_field(self) -> &'static str {
        match self {
            Self::Claude => "file_path",
            Self::OpenCode => "filePath",
            Self::Copilot | Self::Pi => "path",
        }
    }

    fn search(self) -> Call {
        let input = json!({ "pattern": "compute" });
        Call { tool: self.name_for("Grep", "grep"), input, output: "a.rs".into(), response: json!({}) }
    }

    fn read(self, path: &Path, text: &str) -> Call {
        let response = json!({ "file": { "content": text, "startLine": 1, "numLines": text.lines().count() } });
        Call {
            tool: self.name_for("Read", "read"),
            input: json!({ self.path_field(): path }),
            output: text.into(),
            response,
        }
    }

    fn edit(self, path: &Path, before: &str, old: &str, new: &str) -> Call {
        let mut input = match self {
            Self::Claude => json!({ "old_string": old, "new_string": new }),
            Self::Copilot => json!({ "old_str": old, "new_str": new }),
            Self::OpenCode => json!({ "oldString": old, "newString": new }),
            Self::Pi => json!({ "edits": [{ "oldText": old, "newText": new }] }),
        };
        input[self.path_field()] = json!(path);
        Call {
            tool: self.name_for("Edit", "edit"),
            input,
            output: "Done.".into(),
            response: json!({ "originalFile": before }),
        }
    }

    fn create(self, path: &Path, text: &str) -> Call {
        let content_field = if self == Self::Copilot { "file_text" } else { "content" };
        let input = json!({ self.path_field(): path, content_field: text });
        Call {
            tool: self.name_for("Write", "write"),
            input,
            output: "Done.".into(),
            response: json!({ "content": text }),
        }
    }

    fn shell(self, command: &str) -> Call {
        let output = "./a.rs:12:fn compute() {\n".repeat(20);
        let response = json!({ "stdout": output, "stderr": "" });
        let status = if self == Self::Copilot { "<shellId: 0 completed with exit code 0>" } else { "" };
        Call {
            tool: self.name_for("Bash", "bash"),
            input: json!({ "command": command }),
            output: output + status,
            response,
        }
    }

    /// The payloads before and after the call.
    fn payloads(self, Call { tool, input, output, response }: Call, project: &Path, number: usize) -> [String; 2] {
        let mut payload = json!({ "session_id": "session", "cwd": project, "tool_name": tool, "tool_input": input });
        if self == Self::Copilot {
            payload["timestamp"] = json!(Timestamp::now());
        } else {
            payload["tool_use_id"] = json!(format!("call_{number:024}"));
            payload[self.name_for("prompt_id", "turn_id")] = json!("turn");
        }
        if matches!(self, Self::OpenCode | Self::Pi) {
            payload["shim"] = json!(if self == Self::Pi { "pi" } else { "opencode" });
            payload["client_pid"] = json!(std::process::id());
        }
        payload["hook_event_name"] = json!(self.name_for("PreToolUse", "before"));
        let before = payload.to_string();

        payload["hook_event_name"] = json!(self.name_for("PostToolUse", "after"));
        match self {
            Self::Claude => payload["tool_response"] = response,
            Self::Copilot => {
                payload["tool_result"] = json!({ "result_type": "success", "text_result_for_llm": output })
            }
            Self::OpenCode | Self::Pi => payload["tool_response"] = json!({ "failed": false, "output": output }),
        }
        [before, payload.to_string()]
    }
}

/// One client's session, and what each kind of call has taken in it.
struct Trial {
    client: Client,
    session: Session,
    milliseconds: Vec<(&'static str, f64)>,
}

impl Trial {
    fn new(client: Client, options: &Options) -> Result<Self> {
        let session = Session::new(options)?;
        for number in 0..TREE_FILES {
            let folder = session.project().join(format!("part_{}", number / 50));
            fs::create_dir_all(&folder)?;
            fs::write(folder.join(format!("{number}.rs")), format!("// {number}\n"))?;
        }
        fs::write(session.project().join("edited.rs"), source(0))?;
        Ok(Self { client, session, milliseconds: Vec::new() })
    }

    /// Both events of a call, with its `work` between them.
    fn time(&mut self, name: &'static str, call: Call, work: impl Fn() -> io::Result<()>) -> Result<()> {
        let Self { client, session, milliseconds } = self;
        let [before, after] = client.payloads(call, &session.project(), milliseconds.len());
        let (time_before, _) = session.run(&session.hook, &before)?;
        work()?;
        let (time_after, _) = session.run(&session.hook, &after)?;
        milliseconds.push((name, (time_before + time_after).as_secs_f64() * 1e3));
        Ok(())
    }

    fn round(&mut self, round: usize) -> Result<()> {
        let client = self.client;
        let [edited, created] = ["edited.rs", "created.rs"].map(|name| self.session.project().join(name));
        let [before, after] = [round, round + 1].map(source);
        let edit = client.edit(&edited, &before, &version(round), &version(round + 1));
        let new_text = format!("// New\n{after}");
        self.time("A tool with no file", client.search(), || Ok(()))?;
        self.time("A command that only reads", client.shell("grep -rn 'fn compute' . | head -20"), || Ok(()))?;
        self.time("A read of 20 KB", client.read(&edited, &before), || Ok(()))?;
        self.time("An edit of 20 KB", edit, || fs::write(&edited, &after))?;
        self.time("A new file of 20 KB", client.create(&created, &new_text), || fs::write(&created, &new_text))?;
        self.time("A removal, among 1,000 files", client.shell("rm created.rs"), || fs::remove_file(&created))
    }

    fn median(&self, name: &str) -> f64 {
        let mut times: Vec<f64> =
            self.milliseconds.iter().filter(|(of, _)| *of == name).map(|(_, time)| *time).collect();
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    }

    /// A payload that the hook did not understand would be quick too.
    fn verified_calls(&self) -> Result<usize> {
        let mut count = 0;
        for file in fs::read_dir(self.session.state().join("log"))? {
            count += fs::read_to_string(file?.path())?.matches(r#""verdict":"verified""#).count();
        }
        Ok(count)
    }
}

fn version(round: usize) -> String {
    format!("const VERSION: u32 = {round};")
}

/// About 20 KB.
fn source(round: usize) -> String {
    let half =
        |name: &str| (0..190).map(|n| format!("let {name}_{n} = compute(\"step {n}\", previous) + 1;\n")).collect();
    [half("upper"), version(round) + "\n", half("lower")].concat()
}

fn main() -> Result<()> {
    let Args { options, rounds } = Args::parse();
    let rounds = rounds.get();
    let mut trials = CLIENTS.iter().map(|client| Trial::new(*client, &options)).collect::<Result<Vec<_>>>()?;
    for round in 0..rounds {
        trials.iter_mut().try_for_each(|trial| trial.round(round))?;
    }
    for trial in &trials {
        anyhow::ensure!(trial.verified_calls()? == 2 * rounds, "not every edit was verified");
    }

    println!("Both events of a call: the median under Claude Code, and the others as multiples of it\n");
    println!("| Call | Claude Code, ms | Copilot CLI | OpenCode | Pi |\n|---|--:|--:|--:|--:|");
    let first_round = &trials[0].milliseconds[..trials[0].milliseconds.len() / rounds];
    for (name, _) in first_round {
        let usual = trials[0].median(name);
        let ratios: Vec<_> = trials[1..].iter().map(|trial| format!("{:.2}", trial.median(name) / usual)).collect();
        println!("| {name} | {usual:.2} | {} |", ratios.join(" | "));
    }
    Ok(())
}
