//! What a process starts from: the state directory, the project, its config, and where the session stands.

use std::io;
use std::path::{Path, PathBuf};

use jiff::{Timestamp, TimestampRound, Unit};

use crate::host::{env, path, process};
use crate::model::call::Caller;
use crate::model::decision::Written;
use crate::model::event::{Event, Moment};
use crate::model::path::FilePath;
use crate::model::policy::Policy;
use crate::model::turn::{Phase, Progress};
use crate::store::config::{self, Config, Lowered, Problem};
use crate::store::copies::Copies;
use crate::store::session::Session;
use crate::worktree::locate::Checkout;
use crate::worktree::{Limits, Watcher};

/// Stands in for the state directory where there is no home. Nothing can be made below a device.
const NO_STATE: &str = if cfg!(windows) { r"\\.\NUL" } else { "/dev/null" };

pub struct Invocation {
    pub began: Timestamp,
    pub state: PathBuf,
    pub project: FilePath,
    pub policy: Policy,
    pub problems: Vec<Problem>,
    pub lowered: Option<Lowered>,
    pub copies: Copies,
    pub session: Session,
    pub caller: Caller,
    /// Where the session stands during this event.
    pub progress: Progress,
    /// The files that the agent's last event wrote, if that was the end of a file tool.
    pub edited: Vec<Written>,
    /// Where it stood before.
    stored_progress: Option<Progress>,
    temp: Option<PathBuf>,
}

/// To the microsecond, as the log has it.
pub fn now() -> Timestamp {
    let now = Timestamp::now();
    now.round(TimestampRound::new().smallest(Unit::Microsecond).mode(jiff::RoundMode::Ceil)).unwrap_or(now)
}

impl Invocation {
    pub fn of_event(event: &Event<'_>) -> Self {
        let began = now();
        let state = env::state_dir().unwrap_or_else(|| NO_STATE.into());
        let session = Session::new(&state, &event.session);
        let stored_progress = session.progress();
        let project = match (&event.project, &stored_progress) {
            (None, Some(stored)) => stored.project.clone(),
            (named, _) => path::followed(named.as_ref().unwrap_or(&event.cwd)),
        };
        let earlier = stored_progress.clone().unwrap_or_else(|| {
            let main_tree = Checkout::holding(&project).and_then(|checkout| checkout.main_tree());
            Progress::new(event, project.clone(), main_tree, began)
        });
        let mut progress = earlier.during(event, began);
        let is_same_turn = earlier.is_in_turn() && earlier.turn == progress.turn;
        progress.client = process::client(event.client_process, earlier.client, is_same_turn);
        let caller = Caller {
            id: event.call().map(|call| call.id.to_string()).unwrap_or_default(),
            tool: event.call().map_or("Stop", |call| &call.tool).to_owned(),
            client: event.client,
            session: event.session.to_string(),
            agent: event.agent.to_string(),
            turn: progress.turn.clone(),
            project: project.clone(),
        };
        Self {
            began,
            edited: session.edited(&event.agent),
            session,
            caller,
            progress,
            stored_progress,
            temp: event.temp.clone(),
            ..Self::of_command(state, project)
        }
    }

    /// For one of hookguard's own commands, which belongs to no session.
    pub fn of_command(state: PathBuf, project: FilePath) -> Self {
        let Config { policy, problems, lowered } = config::load(&project.to_path());
        Self {
            began: now(),
            copies: Copies::new(&state, &policy),
            session: Session::new(&state, ""),
            caller: Caller { project: project.clone(), ..Caller::default() },
            progress: Progress::default(),
            edited: Vec::new(),
            stored_progress: None,
            temp: None,
            state,
            project,
            policy,
            problems,
            lowered,
        }
    }

    pub fn watcher(&self, limits: Limits) -> Watcher<'_> {
        let mut watcher = Watcher::new(&self.state, &self.copies, &self.policy, &self.project, limits);
        watcher.temp = self.temp.as_deref();
        if self.progress.is_in_turn() {
            watcher.turn_at = self.progress.turn.at;
        }
        watcher
    }

    /// Whether this is the first event after a pause, in which the user may have changed files.
    pub fn is_after_pause(&self) -> bool {
        self.stored_progress.as_ref().is_none_or(|stored| stored.watched_since != self.progress.watched_since)
    }

    /// The main agent in the turn that this event shows to have ended without an answer.
    pub fn interrupted(&self, event: &Event<'_>) -> Option<Caller> {
        let stored = self.stored_progress.as_ref().filter(|stored| stored.phase == Phase::Working)?;
        let has_ended = matches!(event.moment, Moment::Interrupted) || stored.turn != self.progress.turn;
        has_ended.then(|| Caller { turn: stored.turn.clone(), ..self.caller.clone() })
    }

    /// Notes which files this event has written, so that the next knows a formatter's pass over them.
    pub fn commit_edited(&self, edited: &[Written]) -> io::Result<()> {
        if self.edited.is_empty() && edited.is_empty() {
            Ok(())
        } else {
            self.session.set_edited(&self.caller.agent, edited)
        }
    }

    pub fn ignores(&self, path: &Path) -> bool {
        self.policy.ignores(path, &self.project.to_path())
    }

    pub fn commit_progress(&self, event: &Event<'_>, is_blocked: bool) -> io::Result<()> {
        let progress = self.progress.after(event, is_blocked);
        if self.stored_progress.as_ref() == Some(&progress) { Ok(()) } else { self.session.set_progress(&progress) }
    }

    /// Where a mark goes if the state directory takes none.
    fn spare_session(&self) -> Session {
        Session::new(&self.temp.clone().unwrap_or_else(std::env::temp_dir).join("hookguard"), &self.caller.session)
    }

    pub fn has_mark(&self, mark: &str) -> bool {
        self.session.has_mark(mark) || self.spare_session().has_mark(mark)
    }

    /// If neither place takes it, what the mark stands for is said again.
    pub fn mark_anywhere(&self, mark: &str) {
        let _ = self.session.mark(mark).or_else(|_| self.spare_session().mark(mark));
    }
}
