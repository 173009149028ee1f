//! The disk's answers to what the rules ask as they go.

use std::cell::{OnceCell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use foldhash::HashMap;

use crate::agent;
use crate::cmd::invocation::Invocation;
use crate::cmd::session_state;
use crate::model::decision::Written;
use crate::model::event::Event;
use crate::model::file::MAX_FILE;
use crate::model::hash::Hash;
use crate::model::latest::Position;
use crate::model::path::FilePath;
use crate::model::record::Record;
use crate::model::repository::GitChange;
use crate::model::turn::Progress;
use crate::rules::facts::{Lookup, Recall, Repository};
use crate::store::log::Chain;
use crate::store::session::Session;
use crate::worktree::git::Git;
use crate::worktree::locate::{self, Checkout};
use crate::worktree::names;
use crate::worktree::repository::CommitHistory;

const MOST_REMEMBERED: usize = 4;
const LARGEST_REMEMBERED: usize = 1 << 20;

pub struct Disk<'a> {
    invocation: &'a Invocation,
    event: Option<&'a Event<'a>>,
    /// The innermost work tree of each folder that was asked about.
    trees: RefCell<HashMap<FilePath, Option<Rc<Tree>>>>,
    /// The history of each work tree whose checked-out commit has changed.
    histories: RefCell<HashMap<FilePath, CommitHistory>>,
    has_fixer: OnceCell<bool>,
    /// The latest small copies that were read. The rules ask for one change's versions again and again.
    contents: RefCell<VecDeque<(Hash, Vec<u8>)>>,
}

struct Tree {
    git: Git,
    branch: OnceCell<Option<String>>,
}

impl<'a> Disk<'a> {
    pub fn new(invocation: &'a Invocation, event: Option<&'a Event<'a>>) -> Self {
        Self {
            invocation,
            event,
            trees: RefCell::default(),
            histories: RefCell::default(),
            has_fixer: OnceCell::new(),
            contents: RefCell::default(),
        }
    }

    fn tree_at(&self, folder: &str) -> Option<Rc<Tree>> {
        if let Some(known) = self.trees.borrow().get(folder) {
            return known.clone();
        }
        let folder = FilePath::from_text(folder);
        let location = folder.to_path();
        let tree = if locate::holds_home(&location) {
            None
        } else if let Some(checkout) = Checkout::at(&location) {
            Some(Rc::new(Tree { git: Git::new(checkout), branch: OnceCell::new() }))
        } else {
            self.tree_of(&folder)
        };
        self.trees.borrow_mut().insert(folder.clone(), tree.clone());
        tree
    }

    fn tree_of(&self, path: &FilePath) -> Option<Rc<Tree>> {
        self.tree_at(path.folder()?)
    }

    fn is_in_ignored_folder(&self, path: &FilePath) -> bool {
        let answer = self.ask_git(path, |git, inside| {
            let folder = &inside[..memchr::memrchr(b'/', inside)?];
            Some(git.ignores_all_in(folder))
        });
        answer.unwrap_or(false)
    }

    /// Asks the file's repository about its path in the tree.
    pub fn ask_git<T>(&self, path: &FilePath, ask: impl FnOnce(&Git, &[u8]) -> Option<T>) -> Option<T> {
        let tree = self.tree_of(path)?;
        ask(&tree.git, &names::inside(&tree.git.checkout().root, path)?)
    }
}

impl Lookup for Disk<'_> {
    fn content(&self, hash: Hash) -> Option<Vec<u8>> {
        let mut contents = self.contents.borrow_mut();
        if let Some((_, bytes)) = contents.iter().find(|(known, _)| *known == hash) {
            return Some(bytes.clone());
        }
        let bytes = self.invocation.copies.load(hash, MAX_FILE).ok()?;
        if bytes.len() <= LARGEST_REMEMBERED {
            contents.truncate(MOST_REMEMBERED - 1);
            contents.push_front((hash, bytes.clone()));
        }
        Some(bytes)
    }

    fn opening(&self, hash: Hash) -> Vec<u8> {
        self.invocation.copies.opening(hash)
    }

    fn chain(&self, path: &FilePath, end: Position, most: usize) -> Vec<Record<'static>> {
        Chain::new(&self.invocation.state, path, Some(end)).take(most).collect()
    }

    fn is_held_by_git(&self, path: &FilePath, hash: Hash) -> bool {
        self.ask_git(path, |git, inside| Some(git.holds(inside, || self.content(hash)))).unwrap_or(false)
    }

    fn held_by_git(&self, path: &FilePath) -> Vec<Vec<u8>> {
        self.ask_git(path, |git, inside| Some(git.held_versions(inside))).unwrap_or_default()
    }

    fn committed(&self, path: &FilePath, changes: &[GitChange]) -> Option<Vec<u8>> {
        let present = self.tree_of(path);
        let is_inner = |root: &FilePath| present.as_ref().is_none_or(|tree| root.is_within(&tree.git.checkout().root));
        let around = changes.iter().filter(|change| path.is_within(&change.root) && is_inner(&change.root));
        match around.max_by_key(|change| change.root.len()).filter(|change| change.from != change.to) {
            Some(GitChange { root, from, .. }) => {
                let mut histories = self.histories.borrow_mut();
                let open = || CommitHistory::of(&self.invocation.state, root);
                histories.entry(root.clone()).or_insert_with(open).content(from, path).ok()?.map(|(bytes, _)| bytes)
            }
            None => self.ask_git(path, |git, inside| git.objects.blob(git.committed(inside)?)),
        }
    }

    fn ignored_folder(&self, path: &FilePath) -> Option<FilePath> {
        let depth = self.ask_git(path, |git, inside| {
            let ends: Vec<usize> = memchr::memchr_iter(b'/', inside).collect();
            ends.iter().position(|end| git.ignores_all_in(&inside[..*end])).map(|topmost| ends.len() - topmost)
        })?;
        path.ancestors().nth(depth).map(FilePath::from_text)
    }

    fn is_temporary(&self, path: &FilePath) -> bool {
        let temp = self.event.and_then(|event| event.temp.as_deref());
        !path.is_within(&self.invocation.project) && locate::is_temporary(path, temp) && self.tree_of(path).is_none()
    }

    fn repository(&self, path: &FilePath) -> Repository {
        match self.tree_of(path) {
            None => Repository::None,
            Some(tree) if !tree.git.is_readable() => Repository::Unreadable,
            Some(tree) if tree.git.is_in_operation() => Repository::InOperation,
            Some(_) => Repository::AtRest,
        }
    }

    fn branch(&self, path: &FilePath) -> Option<String> {
        let tree = self.tree_of(path)?;
        tree.branch.get_or_init(|| tree.git.checkout().branch()).clone()
    }

    fn main_tree(&self) -> Option<FilePath> {
        self.tree_at(&self.invocation.project)?.git.checkout().main_tree()
    }

    fn other_checkout(&self, cwd: &FilePath, path: &FilePath) -> Option<(FilePath, FilePath)> {
        let own = self.tree_at(cwd).filter(|tree| tree.git.checkout().is_linked_worktree())?;
        let other = self.tree_of(path)?;
        let (own, other) = (own.git.checkout(), other.git.checkout());
        let is_other = own.repository == other.repository && own.root != other.root;
        (is_other && !self.is_in_ignored_folder(path)).then(|| (own.root.clone(), other.root.clone()))
    }

    fn has_fixer(&self) -> bool {
        *self
            .has_fixer
            .get_or_init(|| agent::has_fixer(self.invocation.caller.client, &self.invocation.project.to_path()))
    }

    fn recall(&self, mark: &str) -> Recall {
        if self.invocation.has_mark(mark) {
            Recall::Known
        } else if self.can_mark() {
            Recall::New
        } else {
            Recall::Impossible
        }
    }

    fn can_mark(&self) -> bool {
        self.invocation.session.can_mark()
    }

    fn seen(&self, path: &FilePath) -> Vec<u32> {
        let mut seen = self.invocation.session.seen(&self.invocation.caller.agent, path);
        if self.event.is_some_and(|event| event.is_fork) {
            seen.extend(self.invocation.session.seen("", path));
        }
        seen
    }

    fn visit_context(&self, visit: &mut dyn FnMut(&str)) {
        if let Some(event) = self.event {
            agent::visit_context(event, visit);
        }
    }

    fn turn_under_way(&self, session: &str) -> Option<Progress> {
        session_state::turn_under_way(&self.invocation.state, session)
    }

    fn is_latest_event(&self, edit: &Record<'_>) -> bool {
        let Invocation { caller, state, .. } = self.invocation;
        let lists_it =
            |edited: &[Written]| edited.iter().any(|write| write.path == edit.file() && write.turn == edit.turn);
        if edit.session == caller.session && edit.agent == caller.agent {
            edit.turn == caller.turn.id && lists_it(&self.invocation.edited)
        } else {
            self.turn_under_way(&edit.session).is_some()
                && lists_it(&Session::new(state, &edit.session).edited(&edit.agent))
        }
    }
}
