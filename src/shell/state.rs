//! What the shell knows at one point of a command, and the work that it took to get there.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use brush_parser::ast;
use foldhash::{HashMap, HashSet};

use super::disk::Disk;
use super::flow::Flow;
use super::ledger::{Ledger, Place};
use super::paths::locate;
use super::syntax::{Script, Word};
use super::{MAX_DEPTH, MAX_WORK, TOO_DEEP, TOO_MUCH_WORK};
use crate::model::plan::{Intent, Reach};

/// The work of one command.
pub const COMMAND_COST: usize = 256;

/// A parsed text and the place that runs it.
#[derive(Clone)]
pub struct Source {
    pub script: Rc<Script>,
    pub place: Place,
}

impl Source {
    pub fn word(&self, word: &ast::Word) -> &Word {
        self.script.word(&word.value).0
    }

    pub fn place(&self, word: &ast::Word) -> Place {
        self.place.part(self.script.word(&word.value).1)
    }
}

/// What a subshell gets a copy of.
#[derive(Clone, Default)]
pub struct Scope {
    pub cwd: PathBuf,
    /// Every variable is an array. The positional parameters are `@`, and the folders that `pushd` left `DIRSTACK`.
    pub variables: HashMap<Rc<str>, Rc<[String]>>,
    pub functions: HashMap<Rc<str>, Rc<(Source, ast::FunctionBody)>>,
    background: bool,
    /// The command at hand may not run.
    conditional: bool,
}

pub struct Shell<'a> {
    pub disk: Disk<'a>,
    pub ledger: Ledger,
    pub scope: Scope,
    /// What the command itself has put into files.
    pub contents: HashMap<PathBuf, Flow>,
    /// Folders that it makes.
    pub folders: HashSet<PathBuf>,
    /// The replacements made in files so far, to notice one that reverses another.
    pub replacements: HashSet<(PathBuf, String, String)>,
    work: usize,
    depth: usize,
}

impl<'a> Shell<'a> {
    pub fn new(disk: Disk<'a>, cwd: &Path) -> Self {
        Self {
            disk,
            ledger: Ledger::default(),
            scope: Scope { cwd: cwd.into(), ..Scope::default() },
            contents: HashMap::default(),
            folders: HashSet::default(),
            replacements: HashSet::default(),
            work: 0,
            depth: 0,
        }
    }

    /// Counts work. False once there has been too much.
    pub fn spend(&mut self, work: usize) -> bool {
        self.work = self.work.saturating_add(work);
        let spent = self.work > MAX_WORK || self.disk.is_worn_out();
        if spent {
            self.ledger.give_up(TOO_MUCH_WORK);
        }
        !spent
    }

    /// Everything that can recur goes through here.
    pub fn deeper(&mut self, run: impl FnOnce(&mut Self) -> Flow) -> Flow {
        if self.depth >= 3 * MAX_DEPTH {
            self.ledger.give_up(TOO_DEEP);
        } else if self.spend(COMMAND_COST) {
            self.depth += 1;
            let flow = run(self);
            self.depth -= 1;
            self.spend(flow.weight());
            return flow;
        }
        Flow::unknown()
    }

    pub fn path(&mut self, word: &str) -> PathBuf {
        let path = locate(&self.scope.cwd, word);
        self.spend(64 + 2 * path.as_os_str().len());
        path
    }

    pub fn write(&mut self, path: &Path, intent: Intent, place: Place) {
        // What runs in the background is not done when the files are compared.
        let intent = if self.scope.background && intent != Intent::Other { Intent::Touch } else { intent };
        self.contents.remove(path);
        self.ledger.write(path, intent, place);
    }

    pub fn set(&mut self, name: &str, values: Vec<String>) {
        // Only the last branch's value is kept, so another's may name a file that is missed.
        if self.scope.conditional && self.scope.variables.get(name).is_some_and(|old| **old != values) {
            self.ledger.widen(Reach::Unknown);
        }
        self.scope.variables.insert(name.into(), values.into());
    }

    pub fn put_back(&mut self, name: &str, values: Option<Rc<[String]>>) {
        match values {
            Some(values) => self.scope.variables.insert(name.into(), values),
            None => self.scope.variables.remove(name),
        };
    }

    pub fn subshell(&mut self, run: impl FnOnce(&mut Self) -> Flow) -> Flow {
        self.spend(32 * (self.scope.variables.len() + self.scope.functions.len()));
        let outer = self.scope.clone();
        let flow = run(self);
        self.scope = outer;
        flow
    }

    pub fn in_background(&mut self, run: impl FnOnce(&mut Self) -> Flow) -> Flow {
        self.ledger.widen(Reach::Unknown);
        self.subshell(|shell| {
            shell.scope.background = true;
            run(shell)
        })
    }

    /// Follows commands that may not run.
    pub fn branch(&mut self, run: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let outer = std::mem::replace(&mut self.scope.conditional, true);
        let mut flow = run(self);
        (self.scope.conditional, flow.succeeded) = (outer, None);
        flow
    }
}
