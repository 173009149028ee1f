//! Before a shell command: find the files that it may write, and put them aside.

use std::path::Path;
use std::time::{Duration, Instant};

use super::Hook;
use crate::host::{env, file};
use crate::model::file::{Found, MAX_FILE};
use crate::model::hints::{self, GitUse};
use crate::model::plan::{Intent, Plan, Reach, Target};
use crate::shell::{self, Entry};
use crate::store::session::calls::{Call, Opening, Pending};

const TIME_FOR_TARGETS: Duration = Duration::from_millis(350);

impl Hook<'_> {
    pub fn before_shell(&mut self, call: &Call, opening: Opening, mut pending: Pending) {
        let Some(command) = self.payload.command() else { return self.log_unverified("", "unreadable payload") };
        let (start, plan) = (Instant::now(), plan(&command, &self.payload.cwd));
        let (mut unchecked, mut bytes) = (plan.incomplete.map(|why| ("", why)), 0);
        for target in plan.targets.iter().filter(|target| !self.ignores(&target.path)) {
            let Some(path) = target.path.to_str() else { continue };
            if bytes > MAX_FILE || start.elapsed() > TIME_FOR_TARGETS {
                unchecked = Some(("", "too much to put aside"));
                break;
            }
            match file::look(&target.path) {
                Found::Unreadable(why) => unchecked = unchecked.or(Some((path, why))),
                found => {
                    bytes += found.state().map_or(0, |state| state.size);
                    pending.files.push(self.hold(call, path, &found, target.intent, target.step));
                }
            }
        }
        pending.reach = Some(if unchecked.is_some() { plan.reach.max(Reach::Unknown) } else { plan.reach });
        pending.shown = plan.shown.iter().filter_map(|path| path.to_str().map(str::to_owned)).collect();
        if !self.leave_pending(call, opening, &pending) && !pending.files.is_empty() {
            unchecked = Some(("", crate::store::copies::UNWRITABLE));
        }
        if let Some((path, why)) = unchecked {
            self.log_unverified(path, why);
        }
    }
}

fn plan(command: &str, cwd: &Path) -> Plan {
    let hints = shell::hints(command, shell::Dialect::Posix, cwd, &Disk);
    let target = |named: hints::Named| {
        let intent = match named.intent {
            _ if named.may_leave_nothing => Intent::Other,
            hints::Intent::Edit => Intent::Edit,
            hints::Intent::Tidy => Intent::Touch,
            hints::Intent::Clobber => Intent::Clobber,
            hints::Intent::Generate => Intent::Generate,
            _ => Intent::Other,
        };
        Target { path: named.path, intent, step: named.step }
    };
    let reach = match hints.git {
        GitUse::None if hints.only_reads => Reach::Named,
        GitUse::None => Reach::Unknown,
        GitUse::Moves => Reach::Moves,
        GitUse::Discards | GitUse::DiscardsIgnored => Reach::Discards,
    };
    let targets = hints.named.into_iter().filter(|named| !named.path.is_dir()).map(target).collect();
    Plan { targets, shown: hints.shown, reach, incomplete: None }
}

struct Disk;

fn entry(kind: std::fs::FileType) -> Entry {
    match (kind.is_file(), kind.is_dir()) {
        (true, _) => Entry::File,
        (_, true) => Entry::Folder,
        _ => Entry::Other,
    }
}

impl shell::World for Disk {
    fn variable(&self, name: &str) -> Option<String> {
        env::variable(name)
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        Some(entry(path.metadata().ok()?.file_type()))
    }

    fn list(&self, folder: &Path, most: usize) -> Vec<(String, Entry)> {
        let named =
            |found: std::fs::DirEntry| Some((found.file_name().into_string().ok()?, entry(found.file_type().ok()?)));
        folder.read_dir().into_iter().flatten().flatten().take(most).filter_map(named).collect()
    }
}
