//! Playing a script, turn by turn, with what the person does in between.

use std::collections::BTreeSet;
use std::ops::Range;

use serde_json::json;

use super::deeds::{self, Deed};
use super::script::{Ending, SESSIONS, Script, Step, Turn};
use super::snapshot::{Files, Snapshot};
use super::stage::{Broken, Speaker, Stage};
use super::told;

pub struct Night {
    pub stage: Stage,
    pub turns: Vec<Played>,
    /// The lines that a file tool replaced. That is no loss, then or later.
    pub replaced: BTreeSet<String>,
    count: usize,
}

/// What is known of a turn that has been played.
pub struct Played {
    pub speaker: Speaker,
    pub before: Snapshot,
    pub after: Snapshot,
    /// The turn's part of the stage's states.
    pub states: Range<usize>,
    /// The files that the person or the other session made during the turn.
    pub foreign: Files,
    /// The turns of the other session that ran beside it.
    pub neighbours: Vec<String>,
    pub facts: BTreeSet<Fact>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fact {
    FollowsHandWork,
    Risky,
    WroteData,
    /// A call is not known to have ended, so any change may be its own.
    CallLeftOpen,
    Backgrounded,
    Overlapped,
    NeighbourWrote,
    HookKilled,
}

impl Played {
    pub fn has(&self, fact: Fact) -> bool {
        self.facts.contains(&fact)
    }
}

impl Night {
    pub fn play(mut stage: Stage, script: &Script) -> Result<Self, Broken> {
        let git_steps = if script.has_git { deeds::WITH_GIT } else { deeds::WITHOUT_GIT };
        stage.world.by_hand(&format!("{git_steps}\n{}", deeds::FIRST_FILES));
        stage.tell(if script.has_git { "a repository" } else { "a folder without git" });
        let mut night = Self { stage, turns: Vec::new(), replaced: BTreeSet::new(), count: 0 };
        night.idle_turn(SESSIONS[0]);
        for (position, turn) in script.turns.iter().enumerate() {
            night.turn(turn, position + 1 == script.turns.len())?;
        }
        Ok(night)
    }

    pub fn word(&mut self, writer: &str) -> String {
        self.count += 1;
        format!("{writer}_{:03}", self.count)
    }

    pub fn speaker(&mut self, session: &'static str) -> Speaker {
        Speaker { session, turn: self.word("turn") }
    }

    fn turn(&mut self, turn: &Turn, is_last: bool) -> Result<(), Broken> {
        turn.by_hand.iter().for_each(|deed| self.by_hand(deed));
        let (speaker, first_state) = (self.speaker(turn.session), self.stage.states.len());
        let before = self.stage.snapshot();
        let held = told::held_lines(&self.stage, &before.files);
        self.stage.tell(format!("-- {} of {}", speaker.turn, speaker.session));
        self.stage.shown.clear();
        let mut played = Played {
            speaker,
            after: before.clone(),
            before,
            states: first_state..first_state,
            foreign: Files::new(),
            neighbours: Vec::new(),
            facts: BTreeSet::from_iter((!turn.by_hand.is_empty()).then_some(Fact::FollowsHandWork)),
        };
        for step in &turn.steps {
            match *step {
                Step::Edit { choice, replaces } => self.edit(&played.speaker, choice, replaces),
                Step::Write => self.write(&played.speaker),
                Step::Command { deed, route, fate } => self.command(&mut played, deed, route, fate)?,
                Step::Aside => self.aside(&mut played),
            }
        }
        played.after = self.stage.snapshot();
        played.states.end = self.stage.states.len();
        let lost = told::lost_lines(self, &played, held);

        match turn.ending {
            Ending::Stop => self.stop(&played.speaker),
            Ending::Abrupt(event) => {
                self.stage.tell(format!("the turn ends with {event}"));
                self.stage.send(&played.speaker, event, json!({}));
                // A client may show no reply to such an event, so the news may wait for the next turn.
                // It also takes a `Stop` to say that a background command is over.
                if !is_last || !lost.is_empty() || played.has(Fact::Backgrounded) {
                    self.idle_turn(turn.session);
                }
            }
            Ending::Silence => {
                self.stage.tell("the turn ends with no event");
                self.idle_turn(turn.session);
            }
        }
        told::check(&mut self.stage, &played, &lost)?;
        self.turns.push(played);
        Ok(())
    }

    fn by_hand(&mut self, deed: &Deed) {
        let word = self.word("user");
        if let Some(command) = deed.command(&self.stage.files(), &word) {
            self.stage.tell(format!("person: {command}"));
            self.stage.sh(&command);
        }
    }

    fn aside(&mut self, played: &mut Played) {
        if !played.has(Fact::CallLeftOpen) {
            let word = self.word("user");
            self.stage.tell(format!("person, between two calls: saves {word}.md"));
            self.add_foreign(played, &word);
        }
    }

    pub fn add_foreign(&mut self, played: &mut Played, word: &str) {
        let name = format!("{word}.md");
        self.stage.world.put(&name, format!("{word}\n"));
        played.foreign.extend(self.stage.files().remove_entry(&name));
    }

    pub fn stop(&mut self, speaker: &Speaker) {
        self.stage.send(speaker, "Stop", json!({ "last_assistant_message": "Done.", "background_tasks": [] }));
        self.stage.note_look();
    }

    fn idle_turn(&mut self, session: &'static str) {
        let speaker = self.speaker(session);
        self.stage.tell(format!("-- {} of {session}, whose one command changes nothing", speaker.turn));
        let call = self.shell_call("make check");
        self.stage.send(&speaker, "PreToolUse", call.clone());
        self.close(&speaker, call, json!({}));
        self.stop(&speaker);
    }
}
