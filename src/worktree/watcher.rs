//! What is needed to look at files and keep them, by a sweep or one by one.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use jiff::Timestamp;

use crate::host::file;
use crate::model::path::FilePath;
use crate::model::policy::Policy;
use crate::store::copies::Copies;

#[derive(Clone, Copy)]
pub struct Limits {
    /// For reading the stamps of a tree that has an index.
    pub stamps: Duration,
    /// When listing and copying end.
    pub deadline: Instant,
    /// How many changes one sweep takes on.
    pub changes: usize,
    /// Whether a tree that keeps failing is left alone.
    pub may_give_up: bool,
    /// Lifts the process's short deadline.
    allow_time: fn(),
}

impl Limits {
    pub fn of_hook(allow_time: fn()) -> Self {
        Self {
            stamps: Duration::from_secs(1),
            deadline: Instant::now() + Duration::from_secs(5),
            changes: 50_000,
            may_give_up: true,
            allow_time,
        }
    }

    /// For a command that a person runs.
    pub fn none() -> Self {
        let day = Duration::from_secs(86_400);
        Self { stamps: day, deadline: Instant::now() + day, changes: usize::MAX, may_give_up: false, allow_time: || {} }
    }
}

pub struct Watcher<'a> {
    pub state: &'a Path,
    pub copies: &'a Copies,
    pub policy: &'a Policy,
    pub project: &'a FilePath,
    /// When the turn at hand began.
    pub turn_at: Timestamp,
    pub limits: Limits,
    /// The client's temp directory, which is no part of a tree even if it lies in one.
    pub temp: Option<&'a Path>,
    own_folders: OnceLock<Vec<PathBuf>>,
    slack: OnceLock<u64>,
}

impl<'a> Watcher<'a> {
    pub fn new(state: &'a Path, copies: &'a Copies, policy: &'a Policy, project: &'a FilePath, limits: Limits) -> Self {
        Self {
            state,
            copies,
            policy,
            project,
            turn_at: Timestamp::now(),
            limits,
            temp: None,
            own_folders: OnceLock::new(),
            slack: OnceLock::new(),
        }
    }

    /// This watcher, under another project's config.
    pub fn for_project<'b>(&'b self, project: &'b FilePath, policy: &'b Policy) -> Watcher<'b> {
        let fresh = Watcher::new(self.state, self.copies, policy, project, self.limits);
        Watcher { turn_at: self.turn_at, temp: self.temp, ..fresh }
    }

    /// To be called before work that may take longer than an ordinary call.
    pub fn allow_time(&self) {
        (self.limits.allow_time)();
    }

    pub fn is_out_of_time(&self) -> bool {
        Instant::now() > self.limits.deadline
    }

    /// Whether the path is neither watched nor kept.
    pub fn leaves_out(&self, path: &Path) -> bool {
        let own = || [self.state].into_iter().chain(self.temp).map(file::real_path).collect();
        self.own_folders.get_or_init(own).iter().any(|folder| path.starts_with(folder))
            || self.policy.ignores(path, &self.project.to_path())
    }

    pub(super) fn slack(&self) -> u64 {
        *self.slack.get_or_init(|| self.copies.slack())
    }
}
