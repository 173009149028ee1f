//! The real Claude Code, from npm, in a scratch world.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::model::Model;
use crate::world::World;

pub const CURRENT: &str = "2.1.358";

const PATIENCE: Duration = Duration::from_secs(120);

pub struct Client<'a> {
    program: PathBuf,
    world: &'a World,
}

#[derive(Debug)]
pub struct Conversation {
    /// What the model was told after each of its turns.
    pub told: Vec<String>,
    /// Each message that hooks showed to the user.
    pub shown: Vec<String>,
    /// How each hook process ended.
    pub statuses: Vec<i64>,
}

impl Conversation {
    /// Hooks ran, and said nothing to anybody.
    #[track_caller]
    pub fn undisturbed(&self) {
        assert!(self.shown.is_empty(), "{self:?}");
        self.model_heard_nothing(|status| status == 0);
    }

    /// Every hook failed to start, and that blocked nothing.
    #[track_caller]
    pub fn let_through_without_a_hook(&self) {
        self.model_heard_nothing(|status| status != 0 && status != 2);
    }

    #[track_caller]
    fn model_heard_nothing(&self, is_expected: fn(i64) -> bool) {
        assert!(self.told.iter().all(|text| !text.contains("hookguard")), "{self:?}");
        assert!(!self.statuses.is_empty(), "{self:?}");
        assert!(self.statuses.iter().copied().all(is_expected), "{self:?}");
    }

    /// Both the model, after that turn, and the user heard the rule exactly once.
    #[track_caller]
    pub fn spoke_once(&self, turn: usize, rule: &str) {
        let label = format!("hookguard {rule}: ");
        let counts = [&self.told[turn], &self.shown.concat()].map(|text| text.matches(&label).count());
        assert_eq!(counts, [1, 1], "{self:?}");
    }
}

fn fetch(version: &str) -> PathBuf {
    if cfg!(windows) {
        return std::env::var_os("HOOKGUARD_CLIENT").expect("HOOKGUARD_CLIENT must name npm's claude.exe").into();
    }
    let system = if cfg!(target_os = "macos") { "darwin" } else { "linux" };
    let processor = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };
    let package = format!("@anthropic-ai/claude-code-{system}-{processor}");
    from_npm(&package, version).join(package).join("claude")
}

/// The `node_modules` folder with the package, which is fetched on first use.
pub fn from_npm(package: &str, version: &str) -> PathBuf {
    let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("client-{version}"));
    fs::create_dir_all(&cache).unwrap();
    let lock = File::create(cache.join("lock")).unwrap();
    lock.lock().unwrap();
    if !cache.join("ready").exists() {
        let mut npm = Command::new("npm");
        npm.args(["install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix"]).arg(&cache);
        let fetched = npm.arg(format!("{package}@{version}")).output().expect("these tests need npm");
        assert!(fetched.status.success(), "{}", String::from_utf8_lossy(&fetched.stderr));
        File::create(cache.join("ready")).unwrap();
    }
    cache.join("node_modules")
}

/// Runs a client to a successful end, and returns all that it printed.
pub fn run_to_end(world: &World, client: &mut Command, model: &Model) -> String {
    let output = world.root.join("output");
    let file = File::create(&output).unwrap();
    let mut child = client
        // As the proxy too, the script's server refuses whatever else the client might send.
        .env("HTTPS_PROXY", model.url())
        .env("NO_PROXY", "127.0.0.1")
        .envs(cfg!(unix).then_some(("SHELL", "/bin/bash")))
        .stdin(Stdio::null())
        .stdout(file.try_clone().unwrap())
        .stderr(file)
        .spawn()
        .unwrap();
    let start = Instant::now();
    while child.try_wait().unwrap().is_none() && start.elapsed() < PATIENCE {
        std::thread::sleep(Duration::from_millis(20));
    }
    child.kill().unwrap();
    let (status, output) = (child.wait().unwrap(), fs::read_to_string(output).unwrap());
    assert!(status.success(), "{client:?}: {status}\n{output}");
    output
}

impl<'a> Client<'a> {
    pub fn new(world: &'a World, version: &str) -> Self {
        Self { program: fetch(version), world }
    }

    /// Runs the client to a successful end. Returns its output, and what the model was told.
    fn run(&self, args: &[&str], script: Vec<Value>) -> (String, Vec<String>) {
        let model = Model::start(script);
        let mut client = self.world.command(&self.program);
        client
            .args(args)
            .envs([("ANTHROPIC_API_KEY", "dummy"), ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")])
            .env("ANTHROPIC_BASE_URL", model.url());
        (run_to_end(self.world, &mut client, &model), model.stop())
    }

    /// Validates a marketplace and installs its plugin.
    pub fn install_plugin(&self, market: &Path) {
        let market = market.to_str().unwrap();
        self.run(&["plugin", "validate", market], Vec::new());
        self.run(&["plugin", "marketplace", "add", market], Vec::new());
        self.run(&["plugin", "install", "hookguard@hookguard"], Vec::new());
    }

    /// Goes on with the last session by a slash command, with no tool allowed beforehand.
    #[cfg(unix)]
    pub fn slash(&self, command: &str) {
        self.run(&["-p", command, "--continue"], Vec::new());
    }

    pub fn play(&self, script: Vec<Value>, flags: &[&str]) -> Conversation {
        let mut args = vec!["-p", "start", "--verbose", "--output-format", "stream-json", "--include-hook-events"];
        args.extend(["--allowedTools", "Bash,PowerShell,Edit,Read,Write"]);
        args.extend(flags);
        let turns = script.len();
        let (output, told) = self.run(&args, script);
        assert_eq!(told.len(), turns, "{told:?}\n{output}");
        let events: Vec<Value> = output.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        let of = |subtype: &'static str| events.iter().filter(move |event| event["subtype"] == subtype);
        Conversation {
            told,
            shown: of("informational").map(|event| event["content"].as_str().unwrap().to_owned()).collect(),
            statuses: of("hook_response").map(|event| event["exit_code"].as_i64().unwrap_or(-1)).collect(),
        }
    }
}
