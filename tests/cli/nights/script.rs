//! What is to happen in a night, as plain data that can be played again and made shorter.

use std::time::Duration;

use super::deeds::{self, Deed, Nature};
use super::dice::Dice;

pub const SESSIONS: [&str; 2] = ["ann", "bob"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Level {
    /// The agent moves no ref, and nobody leaves anything staged. Some of these nights have no repository.
    Files,
    Git,
}

#[derive(Clone, Debug)]
pub struct Script {
    pub has_git: bool,
    pub turns: Vec<Turn>,
    pub morning: Morning,
    /// These choose the looks that the tree is restored to.
    pub rewinds: [usize; 2],
}

#[derive(Clone, Debug)]
pub struct Turn {
    /// What the person does before the turn.
    pub by_hand: Vec<Deed>,
    pub session: &'static str,
    pub steps: Vec<Step>,
    pub ending: Ending,
}

#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// The Edit tool adds a line to the chosen file, or replaces one.
    Edit {
        choice: usize,
        replaces: bool,
    },
    /// The Write tool makes a file.
    Write,
    Command {
        deed: Deed,
        route: Route,
        fate: Fate,
    },
    /// The person saves a new file between two calls.
    Aside,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Route {
    Typed,
    /// The hook is told only of `make task`.
    Hidden,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    Ends,
    /// It does its work and then reports an error.
    Fails,
    /// The user does not allow it, so it never runs.
    Refused,
    /// It does its work after the client has reported its launch.
    Background,
    /// It does its work, and the client never reports its end.
    Cut,
    /// The hook for its end is killed after this time, and so is the next hook.
    HookKilled(Duration),
    /// A subagent's command is running too, and changes nothing.
    BesideSubagent,
    /// The other session's command is running too, and changes nothing.
    BesideIdleSession,
    /// The other session's command is running too, and writes a file that it names.
    BesideBusySession,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Stop,
    /// The client sends this event in place of `Stop`.
    Abrupt(&'static str),
    /// The client sends nothing, and the next prompt comes.
    Silence,
}

/// How the person takes things back after the last turn.
#[derive(Clone, Copy, Debug)]
pub enum Morning {
    /// A bare `undo`, and then `--all` for what that leaves. `choice` picks a file that the person edits first.
    Undo { choice: usize, redoes_first: bool },
    /// `undo --all` for one turn after another.
    Unwind,
    /// An undo is killed after this time, then after twice the time, and so on until it ends.
    KilledUndo(Duration),
}

impl Script {
    pub fn new(seed: u64, level: Level) -> Self {
        let dice = &mut Dice(seed * 2 + u64::from(level == Level::Git));
        let undo = Morning::Undo { choice: any(dice), redoes_first: dice.one_in(2) };
        let killed = Morning::KilledUndo(Duration::from_micros(2000 + dice.below(4000) as u64));
        // A git that a killed undo had started would run on, and race with the next attempt.
        let morning = dice.weighted(&[(6, undo), (2, Morning::Unwind), (usize::from(level == Level::Files), killed)]);
        let mut turns: Vec<Turn> = (0..=dice.below(4)).map(|_| turn(dice, level)).collect();
        if matches!(morning, Morning::Unwind) {
            turns[1..].iter_mut().for_each(|turn| turn.by_hand.clear());
        }
        Self { has_git: level == Level::Git || !dice.one_in(5), turns, morning, rewinds: [any(dice), any(dice)] }
    }

    /// The same night with every call alone and seen to end, so that no command's text is needed to tell whose a change is.
    pub fn undisturbed(mut self) -> Self {
        for step in self.turns.iter_mut().flat_map(|turn| &mut turn.steps) {
            if let Step::Command { fate, .. } = step
                && *fate != Fate::Fails
            {
                *fate = Fate::Ends;
            }
        }
        self
    }

    pub fn by_route(&self, wanted: Route) -> Self {
        let mut script = self.clone();
        for step in script.turns.iter_mut().flat_map(|turn| &mut turn.steps) {
            if let Step::Command { route, .. } = step {
                *route = wanted;
            }
        }
        script
    }

    /// Each script that has one thing less than this one, the largest cuts first.
    pub fn simplifications(&self) -> Vec<Self> {
        let mut simpler = Vec::new();
        let mut add = |change: &dyn Fn(&mut Vec<Turn>)| {
            let mut script = self.clone();
            change(&mut script.turns);
            simpler.push(script);
        };
        for at in 0..self.turns.len() {
            add(&|turns| _ = turns.remove(at));
        }
        for (at, turn) in self.turns.iter().enumerate() {
            for position in 0..turn.by_hand.len() {
                add(&|turns| _ = turns[at].by_hand.remove(position));
            }
            for (position, step) in turn.steps.iter().enumerate() {
                add(&|turns| _ = turns[at].steps.remove(position));
                if let Step::Command { deed, route, fate } = *step
                    && fate != Fate::Ends
                {
                    add(&|turns| turns[at].steps[position] = Step::Command { deed, route, fate: Fate::Ends });
                }
            }
            if turn.ending != Ending::Stop {
                add(&|turns| turns[at].ending = Ending::Stop);
            }
        }
        simpler
    }
}

fn any(dice: &mut Dice) -> usize {
    dice.below(1 << 20)
}

fn turn(dice: &mut Dice, level: Level) -> Turn {
    let by_hand = (0..dice.below(3)).map(|_| deed_by_hand(dice, level)).collect();
    // Turns in which nothing may be said would be rare if each deed were drawn from all.
    let is_careful = dice.one_in(3);
    let mut steps: Vec<Step> = (0..=dice.below(4)).map(|_| step(dice, level, is_careful)).collect();
    let ending = dice.weighted(&[
        (16, Ending::Stop),
        (2, Ending::Abrupt("Interrupt")),
        (1, Ending::Abrupt("StopFailure")),
        (2, Ending::Silence),
    ]);
    if let Some(Step::Command { fate, .. }) = steps.last_mut()
        && ending != Ending::Stop
    {
        *fate = Fate::Cut;
    }
    Turn { by_hand, session: dice.pick(&SESSIONS), steps, ending }
}

fn deed_by_hand(dice: &mut Dice, level: Level) -> Deed {
    let table = if level == Level::Git && dice.one_in(4) { deeds::BY_HAND_ON_GIT } else { deeds::BY_HAND };
    Deed { nature: Nature::Risky, template: dice.pick(table), choice: any(dice) }
}

fn step(dice: &mut Dice, level: Level, is_careful: bool) -> Step {
    let table = if level == Level::Git && !dice.one_in(3) { deeds::ON_GIT } else { deeds::ON_FILES };
    let allowed: Vec<_> = table.iter().copied().filter(|(nature, _)| !is_careful || *nature != Nature::Risky).collect();
    let (nature, template) = dice.pick(&allowed);
    let killed = Fate::HookKilled(Duration::from_micros(dice.below(12_000) as u64));
    let fate = dice.weighted(&[
        (20, Fate::Ends),
        (3, Fate::Fails),
        (2, Fate::Refused),
        (2, Fate::Background),
        (2, killed),
        (1, Fate::BesideSubagent),
        (1, Fate::BesideIdleSession),
        (1, Fate::BesideBusySession),
    ]);
    let deed = Deed { nature, template, choice: any(dice) };
    let command = Step::Command { deed, route: dice.pick(&[Route::Typed, Route::Hidden]), fate };
    let edit = Step::Edit { choice: any(dice), replaces: dice.one_in(3) };
    dice.weighted(&[(11, command), (3, edit), (1, Step::Write), (1, Step::Aside)])
}
