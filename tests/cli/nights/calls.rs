//! The calls of a night, with the events that a client sends for each.

use serde_json::{Value, json};

use super::chain;
use super::deeds::{self, Deed, Nature};
use super::night::{Fact, Night, Played};
use super::script::{Fate, Route, SESSIONS};
use super::stage::{Broken, Speaker};
use crate::deeds::killed;

const HIDDEN: &str = "make task";

impl Night {
    fn call(&mut self, tool: &str, input: Value) -> Value {
        json!({ "tool_name": tool, "tool_use_id": self.word("toolu"), "tool_input": input })
    }

    pub fn shell_call(&mut self, command: &str) -> Value {
        self.call("Bash", json!({ "command": command }))
    }

    /// Whether the call may run. As a model would, it asks again after a block; the user says yes to any question.
    fn open(&mut self, speaker: &Speaker, call: &mut Value) -> bool {
        if self.stage.send(speaker, "PreToolUse", call.clone()).status == 0 {
            return true;
        }
        call["tool_use_id"] = json!(format!("{}{}", call["tool_use_id"].as_str().unwrap(), chain::REPEATED));
        self.stage.send(speaker, "PreToolUse", call.clone()).status == 0
    }

    pub fn close(&mut self, speaker: &Speaker, mut call: Value, response: Value) {
        call["tool_response"] = response;
        self.stage.send(speaker, "PostToolUse", call);
    }

    pub fn edit(&mut self, speaker: &Speaker, choice: usize, replaces: bool) {
        let (files, word) = (self.stage.files(), self.word(speaker.session));
        let Some(name) = deeds::chosen(&deeds::texts(&files), choice) else { return };
        let text = files[name].text().unwrap();
        let is_unique = |line: &&str| text.matches(line).count() == 1;
        let Some(old) = text.split_inclusive('\n').filter(is_unique).take(3).last() else { return };
        let new = format!("{}{word}\n", if replaces { "" } else { old });
        self.stage.tell(format!("Edit of {name}: {old:?} becomes {new:?}"));
        let input = json!({ "file_path": self.stage.world.path(name), "old_string": old, "new_string": new });
        let mut call = self.call("Edit", input);
        if self.open(speaker, &mut call) {
            self.stage.world.put(name, text.replacen(old, &new, 1));
            self.stage.files();
            self.replaced.extend(replaces.then(|| old.trim_end().to_owned()));
            self.close(speaker, call, json!({ "originalFile": text }));
        }
    }

    pub fn write(&mut self, speaker: &Speaker) {
        let word = self.word(speaker.session);
        let (name, content) =
            (format!("{word}.txt"), (1..=6).map(|line| format!("{word}_{line}\n")).collect::<String>());
        self.stage.tell(format!("Write of {name}"));
        let mut call = self.call("Write", json!({ "file_path": self.stage.world.path(&name), "content": content }));
        if self.open(speaker, &mut call) {
            self.stage.world.put(&name, &content);
            self.stage.files();
            self.close(speaker, call, json!({ "type": "create", "content": content }));
        }
    }

    pub fn command(&mut self, played: &mut Played, deed: Deed, route: Route, fate: Fate) -> Result<(), Broken> {
        let (speaker, word) = (played.speaker.clone(), self.word("made"));
        let Some(command) = deed.command(&self.stage.files(), &word) else { return Ok(()) };
        let mut call = self.shell_call(if route == Route::Typed { &command } else { HIDDEN });
        if fate == Fate::Background {
            call["tool_input"]["run_in_background"] = json!(true);
        }
        self.stage.tell(format!("{} ({route:?}, {fate:?}): {command}", call["tool_use_id"].as_str().unwrap()));
        match deed.nature {
            Nature::Harmless => {}
            Nature::WritesData => played.facts.extend([Fact::WroteData]),
            Nature::Risky => played.facts.extend([Fact::Risky]),
        }
        if !self.open(&speaker, &mut call) {
            return Ok(());
        }
        self.stage.note_look();

        if matches!(fate, Fate::Refused | Fate::Background | Fate::Cut | Fate::HookKilled(_)) {
            played.facts.insert(Fact::CallLeftOpen);
        }
        match fate {
            Fate::Ends => self.run_to_its_end(&speaker, call, &command),
            Fate::Fails => self.run_to_its_end(&speaker, call, &format!("{command}; exit 1")),
            Fate::Refused => {}
            Fate::Background => {
                played.facts.insert(Fact::Backgrounded);
                self.close(&speaker, call, json!({ "backgroundTaskId": word }));
                self.stage.sh(&command);
            }
            Fate::Cut => _ = self.stage.sh(&command),
            Fate::HookKilled(delay) => {
                self.stage.sh(&command);
                played.facts.insert(Fact::HookKilled);
                self.stage.has_killed = true;
                call["tool_response"] = json!({});
                for (event, call) in [("PostToolUse", call), ("PreToolUse", self.shell_call("make check"))] {
                    killed(&self.stage.world, &["hook"], &self.stage.payload(&speaker, event, call), delay);
                }
            }
            Fate::BesideSubagent => {
                played.facts.insert(Fact::Overlapped);
                let mut beside = self.shell_call("make check");
                beside["agent_id"] = json!("reviewer");
                self.open(&speaker, &mut beside);
                self.run_to_its_end(&speaker, call, &command);
                self.close(&speaker, beside, json!({}));
            }
            Fate::BesideIdleSession => self.run_beside_other_session(played, call, &command, false)?,
            Fate::BesideBusySession => self.run_beside_other_session(played, call, &command, true)?,
        }
        Ok(())
    }

    fn run_to_its_end(&mut self, speaker: &Speaker, call: Value, command: &str) {
        let status = self.stage.sh(command).status;
        self.report_end(speaker, call, status);
    }

    fn report_end(&mut self, speaker: &Speaker, mut call: Value, status: i32) {
        if status == 0 {
            self.close(speaker, call, json!({ "stdout": "", "stderr": "" }));
        } else {
            call["error"] = json!(format!("Exit code {status}"));
            self.stage.send(speaker, "PostToolUseFailure", call);
        }
        self.stage.note_look();
    }

    fn run_beside_other_session(
        &mut self,
        played: &mut Played,
        call: Value,
        command: &str,
        is_busy: bool,
    ) -> Result<(), Broken> {
        let session = SESSIONS.into_iter().find(|session| *session != played.speaker.session).unwrap();
        let (neighbour, word) = (self.speaker(session), self.word(session));
        let their_command = if is_busy { format!("echo {word} > {word}.md") } else { "make check".to_owned() };
        self.stage.tell(format!("  meanwhile in {} of {session}: {their_command}", neighbour.turn));
        let mut their_call = self.shell_call(&their_command);
        self.open(&neighbour, &mut their_call);
        let status = self.stage.sh(command).status;
        if is_busy {
            self.add_foreign(played, &word);
            played.facts.insert(Fact::NeighbourWrote);
        }
        self.report_end(&played.speaker, call, status);
        self.close(&neighbour, their_call, json!({}));
        self.stop(&neighbour);
        played.facts.insert(Fact::Overlapped);
        played.neighbours.push(neighbour.turn);
        if is_busy { chain::check_maker(&self.stage, &format!("{word}.md"), session) } else { Ok(()) }
    }
}
