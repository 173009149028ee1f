//! Times whole hook processes that sweep no tree, each right after a run of `/bin/true`.
//!
//! `cargo bench --bench hook -- [--dir FOLDER] [--rounds N] [--edits] [--binary PATH] [--beside 'COMMAND']...`

mod session;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use serde_json::json;

use self::session::{Options, Session};

const DF_CHECK: &str = "df -Pk \"$HOME\" | awk 'NR == 2 && $4 < 51200 { print \"low\" }'";
const COMMAND: &str = "cd src && grep -rn 'fn compute' . | sort | head -20";
/// The most lines that the client shows in one Read.
const READ_PAGE: usize = 2000;

#[derive(Parser)]
struct Args {
    #[command(flatten)]
    options: Options,
    #[arg(long, default_value_t = 300)]
    rounds: usize,
    /// Another hook, by its absolute path and with its arguments, to time on an Edit and on a shell command
    #[arg(long)]
    beside: Vec<String>,
    /// Time only the Edits and Writes of 20 KB, in a fresh session
    #[arg(long)]
    edits: bool,
}

fn source(bytes: usize, version: usize) -> String {
    let line = |n: usize| {
        format!("    let value_{n} = compute(\"step {n}\", previous) + {};\n", if n == 200 { version } else { 0 })
    };
    (0..bytes / 56).map(line).collect()
}

fn path(session: &Session, name: &str) -> PathBuf {
    session.project().join("src").join(name)
}

/// A session that has written so many files, with so many records in the log.
fn session_with(options: &Options, files: usize, records: usize) -> Result<Session> {
    let mut session = Session::new(options)?;
    fs::create_dir(path(&session, ""))?;
    for n in 0..files {
        let path = path(&session, &format!("module_{n}.rs"));
        let content = format!("// {n}\n{}", source(2000, 0));
        let input = json!({ "file_path": path, "content": content });
        session.call("", "Write", input, json!({}), || fs::write(&path, &content))?;
    }
    let log = fs::read_dir(session.state().join("log"))?.next().context("no log")??.path();
    let lines = fs::read_to_string(&log)?;
    fs::write(log, lines.repeat(records.div_ceil(lines.lines().count()).max(1)))?;
    session.forget_times();
    Ok(session)
}

/// A Read, three Edits and a Write of one file. Each brings content that has no copy yet.
fn file_calls(session: &mut Session, size: &str, bytes: usize, round: usize) -> Result<()> {
    let path = &path(session, &format!("{bytes}.rs"));
    let number = |version: usize| round * 5 + version;
    let text = |version: usize| source(bytes, number(version));
    let line = |version: usize| format!("\"step 200\", previous) + {};", number(version));
    let edit = |session: &mut Session, note: &str, from: usize| {
        let before = fs::read_to_string(path)?;
        let after = before.replace(&line(from), &line(from + 1));
        let input = json!({ "file_path": path, "old_string": line(from), "new_string": line(from + 1) });
        let name = format!("an Edit of {size}{note}");
        session.call(&name, "Edit", input, json!({ "originalFile": before }), || fs::write(path, &after))
    };

    let first = text(0);
    fs::write(path, &first)?;
    let page: Vec<&str> = first.lines().take(READ_PAGE).collect();
    let shown = json!({ "file": { "content": page.join("\n"), "startLine": 1, "numLines": page.len() } });
    session.call(&format!("a Read of {size}"), "Read", json!({ "file_path": path }), shown, || Ok(()))?;
    edit(session, ", the agent's line rewritten meanwhile", 0)?;
    edit(session, "", 1)?;
    let retyped = text(2).replace("step 190\"", "step 190, retyped\"");
    fs::write(path, &retyped)?;
    edit(session, ", another line rewritten meanwhile", 2)?;

    let before = fs::read_to_string(path)?;
    let content = before.replace(&line(3), &line(4));
    let input = json!({ "file_path": path, "content": content });
    let response = json!({ "content": content, "originalFile": before });
    session.call(&format!("a Write of {size}"), "Write", input, response, || fs::write(path, &content))
}

/// Calls on a file of 20 KB that make the hook compare more than one line.
fn wider_calls(session: &mut Session, round: usize) -> Result<()> {
    let path = &path(session, "wider.rs");
    let replace = |session: &mut Session, name: &str, old: &str, new: &str, fixer: fn(String) -> String| {
        let before = fs::read_to_string(path)?;
        let all = before.matches(old).count() > 1;
        let after = fixer(before.replace(old, new));
        let input = json!({ "file_path": path, "old_string": old, "new_string": new, "replace_all": all });
        session.call(name, "Edit", input, json!({ "originalFile": before }), || fs::write(path, &after))
    };
    let write = |session: &mut Session, name: &str, content: String| {
        let response = json!({ "content": content, "originalFile": fs::read_to_string(path).ok() });
        let input = json!({ "file_path": path, "content": content });
        session.call(name, "Write", input, response, || fs::write(path, &content))
    };
    let by_hand = |change: fn(String) -> String| fs::write(path, change(fs::read_to_string(path)?));
    let at_both_ends = |text: String| text.replace("step 5\"", "step 5!\"").replace("step 350\"", "step 350!\"");
    let as_asked = |text| text;

    write(session, "a Write of 20 KB, new", source(20 << 10, 0).replace("step 9\"", &format!("round {round}\"")))?;
    write(session, "a Write of 20 KB that changes both ends", at_both_ends(fs::read_to_string(path)?))?;
    by_hand(|text| text.replace("step 190\"", "step 190, retyped\""))?;
    let content = fs::read_to_string(path)?.replace("step 191", "stage 191");
    write(session, "a Write of 20 KB, another line rewritten meanwhile", content)?;
    replace(session, "an Edit of 20 KB with 10 hits", "step 11", "stage 11", as_asked)?;
    by_hand(|text| text.replace("!\"", "?\""))?;
    replace(session, "an Edit of 20 KB, both ends rewritten meanwhile", "step 200", "stage 200", as_asked)?;
    by_hand(|text| text.replace("    ", "\t"))?;
    replace(session, "an Edit of 20 KB, all reformatted meanwhile", "step 201", "stage 201", as_asked)?;

    let settings = session.project().join(".claude/settings.json");
    let group = json!({ "matcher": "Edit", "hooks": [{ "type": "command", "command": "fix" }] });
    fs::create_dir_all(session.project().join(".claude"))?;
    fs::write(&settings, json!({ "hooks": { "PostToolUse": [group] } }).to_string())?;
    replace(session, "an Edit of 20 KB that a hook reformats whole", "step 202", "stage 202", |text| {
        text.replace('\t', "    ")
    })?;
    replace(session, "an Edit of 20 KB that a hook rewrites, and both ends", "step 203", "stage 203?", |text| {
        text.replace("?\"", "\"")
    })?;
    fs::remove_file(settings)?;
    session.call("a removal", "Bash", json!({ "command": "rm src/wider.rs" }), json!({}), || fs::remove_file(path))
}

/// Codex's patch of the line that an Edit changes, and a command that only reads.
fn codex_calls(session: &mut Session, size: &str, bytes: usize, round: usize) -> Result<()> {
    let path = path(session, &format!("{bytes}.rs"));
    let [before, after] = [round, round + 1].map(|version| source(bytes, version));
    if round == 0 {
        fs::write(&path, &before)?;
    }
    let lines = |mark: char, text: &str, first: usize, count: usize| -> String {
        text.lines().skip(first).take(count).map(|line| format!("{mark}{line}\n")).collect()
    };
    let hunk = [lines(' ', &before, 197, 3), lines('-', &before, 200, 1), lines('+', &after, 200, 1)].concat();
    let patch = format!("*** Begin Patch\n*** Update File: src/{bytes}.rs\n@@\n{hunk}*** End Patch\n");
    let name = format!("a patch of {size}");
    session.call(&name, "apply_patch", json!({ "command": patch }), json!("Success."), || fs::write(&path, &after))?;

    let transcript = session.home().join("transcript.jsonl");
    let id = format!("toolu_{:024}", session.calls + 1);
    let item = format!(r#"{{"payload":{{"item":{{"type":"CommandExecution","id":"{id}","exit_code":0}}}}}}"#);
    let record = || fs::write(&transcript, format!("{}{item}\n", "{}\n".repeat(20_000)));
    let output = json!("./module_1.rs:12:fn compute() {\n".repeat(20));
    session.call("a command that only reads", "Bash", json!({ "command": COMMAND }), output, record)
}

fn turn(session: &mut Session, round: usize) -> Result<()> {
    let glob = json!({ "tool_name": "Glob", "tool_input": { "pattern": "**/*.rs" } });
    session.event("First call of a turn", "PreToolUse", glob.clone())?;
    session.event("Before a tool with no file", "PreToolUse", glob)?;
    file_calls(session, "20 KB", 20 << 10, round)?;
    let response = json!({ "stdout": "./module_1.rs:12:fn compute() {\n".repeat(20), "stderr": "" });
    session.call("a command that only reads", "Bash", json!({ "command": COMMAND }), response, || Ok(()))?;
    let message = "I updated `src/module_1.rs` to retry on a timeout, and all 41 tests pass.";
    session.event("Stop", "Stop", json!({ "last_assistant_message": message }))
}

fn other_hooks(session: &mut Session, others: &[String]) -> Result<()> {
    let edit = json!({ "file_path": path(session, "20480.rs"), "old_string": "step 1\"", "new_string": "one\"" });
    for (what, tool, input) in [("an Edit", "Edit", edit), ("a command", "Bash", json!({ "command": COMMAND }))] {
        let payload = session.payload("PreToolUse", json!({ "tool_name": tool, "tool_input": input }));
        session.time(&format!("`df` and `awk` before {what}"), &["/bin/sh", "-c", DF_CHECK], &payload)?;
        for other in others {
            let argv: Vec<&str> = other.split_whitespace().collect();
            let program = argv.first().and_then(|path| path.rsplit('/').next()).context("an empty command")?;
            session.time(&format!("`{program}` before {what}"), &argv, &payload)?;
        }
    }
    Ok(())
}

fn main() -> Result<()> {
    let Args { options, rounds, beside, edits } = Args::parse();
    if edits {
        let mut session = session_with(&options, 5, 0)?;
        for round in 0..rounds {
            file_calls(&mut session, "20 KB", 20 << 10, round)?;
            wider_calls(&mut session, round)?;
        }
        session.print("Edits and Writes");
        return Ok(());
    }
    let mut fresh = session_with(&options, 5, 0)?;
    let mut long = session_with(&options, 500, 200_000)?;
    let mut wider = session_with(&options, 5, 0)?;
    let mut codex = session_with(&options, 5, 0)?;
    codex.turn_field = "turn_id";
    for round in 0..rounds {
        codex_calls(&mut codex, "20 KB", 20 << 10, round)?;
        turn(&mut fresh, round)?;
        turn(&mut long, round)?;
        wider_calls(&mut wider, round)?;
        if round % 10 == 0 {
            other_hooks(&mut fresh, &beside)?;
        }
    }
    for (size, bytes, rounds) in [("2 MB", 2 << 20, rounds / 10), ("20 MB", 20 << 20, rounds / 60)] {
        (0..rounds).try_for_each(|round| file_calls(&mut fresh, size, bytes, round))?;
        (0..rounds).try_for_each(|round| codex_calls(&mut codex, size, bytes, round))?;
    }
    fresh.print("A fresh session");
    wider.print("Changes in many places, and other writers");
    codex.print("A fresh session of Codex's");
    long.print("A session that has changed 500 files, with 200,000 records in the log");
    Ok(())
}
