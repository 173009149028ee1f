//! The real Codex CLI, from npm, in a scratch world.
//!
//! It is driven through `codex app-server`, since `codex exec` does not report what hooks show to the user.

use std::fs::OpenOptions;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use super::model;
use crate::client::from_npm;
use crate::model::Model;
use crate::world::World;

const VERSION: &str = "0.177.4";
const PROGRAM: &str = "@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex";
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Session<'a> {
    world: &'a World,
    model: Model,
    client: Process,
    messages: Receiver<Value>,
    thread: Option<Value>,
    hook_runs: Vec<Value>,
}

/// It does not outlive a test that fails.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[derive(Debug)]
pub struct Conversation {
    /// What the model was told after each of its steps.
    pub told: Vec<String>,
    /// Each message that hooks showed to the user.
    pub shown: Vec<String>,
    /// How each hook process ended.
    pub statuses: Vec<String>,
}

impl Conversation {
    /// Hooks ran, and said nothing to anybody.
    #[track_caller]
    pub fn undisturbed(&self) {
        assert!(self.shown.is_empty() && self.told.iter().all(|text| !text.contains("hookguard")), "{self:?}");
        assert!(!self.statuses.is_empty() && self.statuses.iter().all(|status| status == "completed"), "{self:?}");
    }

    /// The model heard the rule after that step, and the user saw that and nothing else.
    #[track_caller]
    pub fn spoke(&self, step: usize, rule: &str) {
        let label = format!("hookguard {rule}: ");
        assert!(self.told[step].contains(&label), "{self:?}");
        assert!(self.shown.len() == 1 && self.shown[0].starts_with(&label), "{self:?}");
        assert!(self.statuses.iter().all(|status| status != "failed"), "{self:?}");
    }
}

impl<'a> Session<'a> {
    pub fn start(world: &'a World, steps: Vec<Value>) -> Self {
        let model = model::start(steps);
        let provider = format!(r#"{{name="script",base_url="{}/v1",wire_api="responses"}}"#, model.url());
        let mut child = world
            .command(from_npm("@openai/codex", VERSION).join(PROGRAM))
            .args(["-c", "model_provider=script", "-c", &format!("model_providers.script={provider}"), "app-server"])
            // As the proxy too, the script's server refuses whatever else the client might send.
            .envs(["HTTP_PROXY", "HTTPS_PROXY"].map(|name| (name, model.url())))
            .envs([("NO_PROXY", "127.0.0.1"), ("SHELL", "/bin/bash")])
            // The project is the thread's folder, and need not be the program's.
            .current_dir(&world.root)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            lines.map(|line| serde_json::from_str(&line).unwrap()).all(|message| sender.send(message).is_ok())
        });
        let mut session = Self { world, model, client: Process(child), messages, thread: None, hook_runs: Vec::new() };
        session.ask("initialize", json!({ "clientInfo": { "name": "tests", "version": "1" } }));
        session
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        let request = json!({ "id": method, "method": method, "params": params });
        writeln!(self.client.0.stdin.as_ref().unwrap(), "{request}").unwrap();
        let reply = self.until(|message| message["id"] == method);
        assert!(reply["error"].is_null(), "{reply}");
        reply["result"].clone()
    }

    fn until(&mut self, is_awaited: impl Fn(&Value) -> bool) -> Value {
        loop {
            let message = self.messages.recv_timeout(PATIENCE).expect("Codex has stopped answering");
            if message["method"] == "hook/completed" {
                self.hook_runs.push(message["params"]["run"].clone());
            }
            if is_awaited(&message) {
                return message;
            }
        }
    }

    /// Every hook that Codex finds, with its own word on trust.
    pub fn hooks(&mut self) -> Vec<Value> {
        let listing = self.ask("hooks/list", json!({ "cwds": [self.world.project] }));
        listing["data"][0]["hooks"].as_array().unwrap().clone()
    }

    /// Does in the scratch home what the user does in Codex's review of hooks.
    pub fn trust_hooks(&mut self) {
        let path = self.world.home.join(".codex/config.toml");
        let mut config = OpenOptions::new().create(true).append(true).open(path).unwrap();
        for hook in self.hooks() {
            writeln!(config, "[hooks.state.{}]\ntrusted_hash = {}", hook["key"], hook["currentHash"]).unwrap();
        }
    }

    /// Sends a prompt, and waits for the end of its turn.
    pub fn turn(&mut self) {
        let thread = self.thread.take().unwrap_or_else(|| {
            // Not every machine that runs the tests lets Codex set up its sandbox.
            let params =
                json!({ "cwd": self.world.project, "sandbox": "danger-full-access", "approvalPolicy": "never" });
            self.ask("thread/start", params)["thread"]["id"].clone()
        });
        self.ask("turn/start", json!({ "threadId": thread, "input": [{ "type": "text", "text": "Tidy up." }] }));
        let end = self.until(|message| message["method"] == "turn/completed");
        assert_eq!(end["params"]["turn"]["status"], "completed", "{end}");
        self.thread = Some(thread);
    }

    pub fn end(mut self) -> Conversation {
        drop(self.client.0.stdin.take());
        // Its output closes when it has run its last hook.
        while self.messages.recv_timeout(PATIENCE).is_ok() {}
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let entries = self.hook_runs.iter().flat_map(|run| run["entries"].as_array().unwrap());
        Conversation {
            told: self.model.stop(),
            shown: entries.filter(|entry| entry["kind"] == "warning").map(|entry| text(&entry["text"])).collect(),
            statuses: self.hook_runs.iter().map(|run| text(&run["status"])).collect(),
        }
    }
}
