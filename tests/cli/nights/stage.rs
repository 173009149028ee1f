//! A scratch project that keeps the story of all that is done in it.

use std::process::Command;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::snapshot::{self, Files, Snapshot};
use crate::world::{BINARY, Ran, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Promise {
    Kept,
    Told,
    /// The other half of being told: a harmless turn is silent.
    Silent,
    Undo,
    AnyRoute,
    /// Each file has one gapless chain of true versions.
    Chain,
}

#[derive(Debug)]
pub struct Broken {
    pub promise: Promise,
    pub what: String,
    pub story: String,
}

/// The turn that an event belongs to.
#[derive(Clone)]
pub struct Speaker {
    pub session: &'static str,
    pub turn: String,
}

/// A moment just after the hook has looked at the whole tree.
#[derive(Clone)]
pub struct Look {
    pub at: Timestamp,
    pub files: Files,
    /// How many lines the story had by then.
    pub line: usize,
}

pub struct Stage {
    pub world: World,
    /// A shell script that runs in place of the binary, which it gets as `$0`.
    stand_in: Option<&'static str>,
    story: Vec<String>,
    /// Each state that the files have been in, the present one last.
    pub states: Vec<Files>,
    pub looks: Vec<Look>,
    /// What the user has been shown since this was last cleared.
    pub shown: String,
    pub has_killed: bool,
}

impl Stage {
    pub fn new() -> Self {
        let mut world = World::new();
        // Once a night has removed `.git`, git must not find a repository further up.
        world.env.push(("GIT_CEILING_DIRECTORIES", world.root.display().to_string()));
        world.env.push(("CLAUDE_PROJECT_DIR", world.project.display().to_string()));
        world.put("../home/.gitconfig", "[user]\nname = t\nemail = t@example.com\n[maintenance]\nauto = false\n");
        let (story, states, looks) = (Vec::new(), Vec::new(), Vec::new());
        Self { world, stand_in: None, story, states, looks, shown: String::new(), has_killed: false }
    }

    pub fn with_stand_in(script: &'static str) -> Self {
        Self { stand_in: Some(script), ..Self::new() }
    }

    pub fn tell(&mut self, text: impl AsRef<str>) {
        let text = self.relative(text.as_ref());
        self.story.extend(text.lines().map(str::to_owned));
    }

    pub fn relative(&self, text: &str) -> String {
        text.replace(&format!("{}/", self.world.project.display()), "")
    }

    pub fn broken(&self, promise: Promise, what: impl Into<String>) -> Broken {
        let numbered = self.story.iter().enumerate().map(|(at, line)| format!("{:3} {line}", at + 1));
        Broken { promise, what: what.into(), story: numbered.collect::<Vec<_>>().join("\n") }
    }

    /// Reads the files, and remembers that they have been in this state.
    pub fn files(&mut self) -> Files {
        let files = snapshot::files(&self.world);
        self.states.push(files.clone());
        files
    }

    pub fn snapshot(&mut self) -> Snapshot {
        Snapshot { files: self.files(), git: snapshot::repository(&self.world) }
    }

    pub fn must_be(&mut self, promise: Promise, wanted: &Snapshot, when: &str) -> Result<(), Broken> {
        match self.snapshot().difference(wanted) {
            Some(difference) => Err(self.broken(promise, format!("{when}, {difference}"))),
            None => Ok(()),
        }
    }

    pub fn note_look(&mut self) {
        let look = Look { at: Timestamp::now(), files: self.files(), line: self.story.len() };
        self.looks.push(look);
        // File times lag the clock, and what is written next must not seem to be from before the look.
        std::thread::sleep(std::time::Duration::from_millis(12));
    }

    /// Runs a command that the hook is not told of.
    pub fn sh(&mut self, command: &str) -> Ran {
        let ran = self.world.sh(command);
        if ran.status != 0 {
            self.tell(format!("    it exits {}: {}", ran.status, ran.err.lines().next().unwrap_or_default()));
        }
        self.files();
        ran
    }

    fn program(&self) -> Command {
        let Some(script) = self.stand_in else { return self.world.command(BINARY) };
        let mut shell = self.world.command("bash");
        shell.args(["-c", script, BINARY]);
        shell
    }

    pub fn payload(&self, speaker: &Speaker, event: &str, fields: Value) -> String {
        let mut payload = self.world.payload(event, fields);
        payload["session_id"] = json!(speaker.session);
        payload["prompt_id"] = json!(speaker.turn);
        payload.to_string()
    }

    pub fn send(&mut self, speaker: &Speaker, event: &str, fields: Value) -> Ran {
        let reply = Ran::of(self.program().arg("hook"), self.payload(speaker, event, fields).as_bytes());
        for (hearer, text) in [("user", reply.shown()), ("model", reply.told())] {
            text.lines().for_each(|line| self.tell(format!("    {event}, to the {hearer}: {line}")));
        }
        self.shown += &reply.shown();
        reply
    }

    /// Runs a command of hookguard. Returns its exit status and all that it printed.
    pub fn hookguard(&mut self, args: &[&str]) -> (i32, String) {
        let ran = Ran::of(self.program().args(args), b"");
        let said = self.relative(&(ran.out + &ran.err));
        self.tell(format!("$ hookguard {}  (exit {})", args.join(" "), ran.status));
        said.lines().for_each(|line| self.tell(format!("    {line}")));
        (ran.status, said)
    }
}
