//! What may be printed. Output that goes anywhere but to a terminal may be an agent's, which would otherwise get around
//! its permissions by way of the copies.

mod sources;
mod traces;
mod unshared;

use std::cell::RefCell;
use std::io::{self, IsTerminal};

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use self::traces::Traces;
use self::unshared::Unshared;
use super::invocation::Invocation;
use crate::agent::claude::denied::{self, Denied};
use crate::host::{env, os, path};
use crate::model::file::{FileType, MAX_FILE, Version};
use crate::model::file_types::{backup_original, is_database, is_scratch, is_secret};
use crate::model::path::{FilePath, file_name, resolve};
use crate::model::record::{Kind, Record};
use crate::report::patch::{FileDiff, Secret};
use crate::store::copies::Copies;
use crate::store::history::History;
use crate::worktree::locate::{self, Checkout};
use crate::worktree::{self, privacy};

/// Stands in for a command or a prompt.
pub const WITHHELD: &str = "(may hold a secret, so only a terminal shows it)";
/// How many of the log's latest records are searched for traces of secrets, besides those that are shown.
const MOST_SEARCHED: usize = 2_000;

pub struct Secrecy {
    is_terminal: bool,
    /// Where the asking agent may have been started, whose rules count for every file.
    asking: Vec<FilePath>,
    /// For each project; `None` if its rules are unknown.
    denied: RefCell<HashMap<FilePath, Option<Denied>>>,
    /// The rules in settings files as they were before a call changed or removed them.
    once_denied: Vec<Denied>,
    unshared: Unshared,
    traces: Traces,
}

impl Secrecy {
    /// `root` is the top of the work tree that holds `cwd`.
    pub fn new(cwd: &FilePath, root: &FilePath) -> Self {
        let mut asking: Vec<FilePath> =
            cwd.ancestors().map(FilePath::from_text).take_while(|folder| folder.is_within(root)).collect();
        asking.extend(env::claude_project().map(|project| path::followed(&project)));
        Self {
            is_terminal: io::stdout().is_terminal(),
            asking,
            denied: RefCell::default(),
            once_denied: Vec::new(),
            unshared: Unshared::default(),
            traces: Traces::default(),
        }
    }

    /// For output that goes into a file, which anybody may read.
    pub fn for_a_file(self) -> Self {
        Self { is_terminal: false, ..self }
    }

    /// Also knows secrets by their content, and by rules that are gone. `shown` are the records that are to be shown.
    pub fn informed<'a>(
        mut self,
        invocation: &Invocation,
        shown: impl Iterator<Item = &'a Record<'a>>,
    ) -> Result<Self> {
        if self.is_terminal {
            return Ok(self);
        }
        let latest = History::local(&invocation.state).backwards("", |records| latest(records))?;
        let mut records: Vec<&Record<'_>> = shown.collect();
        let names: HashSet<&str> =
            records.iter().map(|record| &*record.project).chain([invocation.project.as_str()]).collect();
        let projects: Vec<FilePath> = names.into_iter().map(FilePath::from_text).collect();
        records.extend(latest.iter().rev());
        records.sort_by_key(|record| record.at);

        self.once_denied = former_rules(&records, &invocation.copies);
        let roots: HashSet<FilePath> =
            projects.iter().filter_map(|project| locate::tree_of(project, project)).collect();
        let files: Vec<_> = roots.iter().flat_map(|root| worktree::known_files(&invocation.state, root)).collect();
        let is_secret =
            |file: &FilePath| matches!(self.by_name(file, &projects), Some(Secret::WellKnown | Secret::Denied));
        let unshared = Unshared::of(&records);
        let is_unshared = |file: &FilePath| unshared.covers(file).is_some();
        self.traces = Traces::find(&records, &files, &invocation.copies, &is_secret, &is_unshared);
        self.unshared = unshared;
        Ok(self)
    }

    /// Why the file's content is not to be printed. `projects` are those of the calls that changed it.
    pub fn of_file(&self, diff: &FileDiff, projects: &[FilePath]) -> Option<Secret> {
        if self.is_terminal {
            return None;
        }
        let is_private = |version: Version| version.kind == FileType::File && version.is_private();
        let now = os::stat(&diff.path.to_path()).ok().map(|stat| stat.state(None, jiff::Timestamp::UNIX_EPOCH).version);
        let has_private_mode = [diff.before, diff.after, now].into_iter().flatten().any(is_private);
        let is_in_private_folder = || projects.iter().all(|project| !privacy::may_copy(&diff.path, 0o644, project));
        let mut with_rules = projects.to_vec();
        let is_outside = !projects.iter().any(|project| diff.path.is_within(project));
        if is_outside {
            with_rules.extend(Checkout::holding(&diff.path).map(|checkout| checkout.root));
        }
        let by_name = self.by_name(&diff.path, &with_rules);
        by_name
            .or_else(|| (has_private_mode || is_in_private_folder()).then_some(Secret::Private))
            .or_else(|| (is_outside && is_users_setting(&diff.path)).then_some(Secret::Setting))
            .or_else(|| self.unshared.covers(&diff.path))
            .or_else(|| self.traces.covers(diff).then_some(Secret::Traced))
    }

    /// A command or a prompt, unless it may hold a secret file's content: if it names one, or led to one being written.
    pub fn quote<'a>(&self, text: &'a str, mut changes: impl Iterator<Item = FileDiff>, project: &FilePath) -> &'a str {
        if self.is_terminal {
            return text;
        }
        let projects = std::slice::from_ref(project);
        let is_secret_name = |word: &str| {
            let word = word.trim_end_matches('.');
            let named = resolve(&project.to_path(), path::written(word));
            !word.is_empty() && self.by_name(&FilePath::of(&named), projects).is_some()
        };
        let ends_word = |c: char| c.is_whitespace() || "\"'`<>|&;()=,:?!".contains(c);
        let names_secret = text.split(ends_word).any(is_secret_name);
        let may_hold_content = |diff: &FileDiff| match self.of_file(diff, projects) {
            // What a program writes into its own logs and databases is not in the text that started it.
            Some(Secret::Ignored) if is_scratch(&diff.path) || is_database(&diff.path) => {
                text.contains(file_name(&diff.path))
            }
            secret => secret.is_some(),
        };
        let wrote_secret = changes.any(|diff| diff.after.is_some() && may_hold_content(&diff));
        if names_secret || wrote_secret { WITHHELD } else { text }
    }

    fn by_name(&self, file: &FilePath, projects: &[FilePath]) -> Option<Secret> {
        if is_secret(file) || backup_original(file).is_some_and(is_secret) {
            return Some(Secret::WellKnown);
        }
        if self.once_denied.iter().any(|denied| denied.covers(file)) {
            return Some(Secret::Denied);
        }
        let mut denied = self.denied.borrow_mut();
        projects.iter().chain(&self.asking).find_map(|project| {
            match denied.entry(project.clone()).or_insert_with(|| Denied::in_project(&project.to_path())) {
                Some(denied) => denied.covers(file).then_some(Secret::Denied),
                None => Some(Secret::MayBeDenied),
            }
        })
    }
}

/// Programs keep their credentials in the home folder's hidden files and folders, under any name and mode.
fn is_users_setting(file: &FilePath) -> bool {
    env::home().is_some_and(|home| file.below(&path::followed(&home)).is_some_and(|inside| inside.starts_with('.')))
}

/// `records` come latest first. Of a turn that the limit cuts, the rest is searched for its secrets and settings files.
fn latest(mut records: impl Iterator<Item = Record<'static>>) -> Vec<Record<'static>> {
    let mut latest: Vec<Record<'_>> = records.by_ref().take(MOST_SEARCHED).collect();
    if let Some(began) = latest.last().and_then(|record| record.turn_at) {
        let rest = records.take_while(|record| record.at >= began);
        latest.extend(rest.filter(|record| is_secret(&record.path) || denied::is_settings_file(&record.path)));
    }
    latest
}

/// A rule that a person took out by hand is meant to be gone.
fn former_rules(records: &[&Record<'_>], copies: &Copies) -> Vec<Denied> {
    let by_calls = records.iter().filter(|record| matches!(record.kind, Kind::Change | Kind::Discard));
    let of_settings = by_calls.filter(|record| denied::is_settings_file(&record.path) && record.replaced_something());
    let versions: HashSet<_> =
        of_settings.filter_map(|record| Some((record.file(), record.before?, &*record.project))).collect();
    let rules = |(file, hash, project): (FilePath, _, &str)| {
        let bytes = copies.load(hash, MAX_FILE).ok()?;
        Denied::in_file(&file.to_path(), &bytes, &FilePath::from_text(project).to_path())
    };
    versions.into_iter().filter_map(rules).collect()
}
