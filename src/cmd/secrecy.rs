//! What may be printed. Output that goes anywhere but to a terminal may be an agent's, which would otherwise get around
//! its permissions by way of the copies.

use std::cell::RefCell;
use std::io::{self, IsTerminal};

use foldhash::HashMap;

use crate::agent::claude::denied::Denied;
use crate::host::{env, os, path};
use crate::model::file::{FileType, Version};
use crate::model::file_types::is_secret;
use crate::model::path::{FilePath, resolve};
use crate::report::patch::{FileDiff, Secret};
use crate::worktree::locate::Checkout;
use crate::worktree::privacy;

/// Stands in for a command or a prompt.
pub const WITHHELD: &str = "(may hold a secret, so only a terminal shows it)";

pub struct Secrecy {
    is_terminal: bool,
    /// Where the asking agent may have been started, whose rules count for every file.
    asking: Vec<FilePath>,
    /// For each project; `None` if its rules are unknown.
    denied: RefCell<HashMap<FilePath, Option<Denied>>>,
}

impl Secrecy {
    /// `root` is the top of the work tree that holds `cwd`.
    pub fn new(cwd: &FilePath, root: &FilePath) -> Self {
        let mut asking: Vec<FilePath> =
            cwd.ancestors().map(FilePath::from_text).take_while(|folder| folder.is_within(root)).collect();
        asking.extend(env::claude_project().map(|project| path::followed(&project)));
        Self { is_terminal: io::stdout().is_terminal(), asking, denied: RefCell::default() }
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
        if !projects.iter().any(|project| diff.path.is_within(project)) {
            with_rules.extend(Checkout::holding(&diff.path).map(|checkout| checkout.root));
        }
        let by_name = self.by_name(&diff.path, &with_rules);
        by_name.or_else(|| (has_private_mode || is_in_private_folder()).then_some(Secret::Private))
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
        let wrote_secret = changes.any(|diff| diff.after.is_some() && self.of_file(&diff, projects).is_some());
        if names_secret || wrote_secret { WITHHELD } else { text }
    }

    fn by_name(&self, file: &FilePath, projects: &[FilePath]) -> Option<Secret> {
        if is_secret(file) {
            return Some(Secret::WellKnown);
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
