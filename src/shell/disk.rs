//! The surroundings of a command, and how much work one command may cost.

use std::cell::{Cell, RefCell};
use std::path::PathBuf;

use super::arg::{Arg, Form};
use super::budget::Budget;
use super::location::Location;
use super::syntax::Grammar;
use super::{Dialect, Entry, World, pattern};

/// Work is counted in units of about one byte copied.
const MAX_WORK: usize = 32 << 20;
const LOOKUP_COST: usize = 512;
const ENTRY_COST: usize = 256;
const MAX_TEXT: u64 = 128 << 10;
/// A command may be followed for only some of many files, so the first ones stand for all.
const BULK_SAMPLE: usize = 1_000;

pub struct Disk<'a> {
    world: &'a dyn World,
    /// The grammar of the script at hand.
    pub grammar: Cell<Grammar>,
    /// The command is being read for its hazards.
    pub is_wary: bool,
    /// Folders of which a wildcard, a search or a mirror takes nearly all, each with what is taken.
    pub bulks: RefCell<Vec<(PathBuf, Vec<PathBuf>)>>,
    pub work: Budget,
    /// Folder entries that may be listed for what is written.
    pub entries: Budget,
    /// Folder entries that may be listed for what is only read, which must stay quick.
    pub entries_to_read: Budget,
    /// Folder entries that may be listed for `find` and for mirrors.
    pub entries_to_search: Budget,
    /// Lookups of words that may or may not be names of files.
    pub guesses: Budget,
}

impl<'a> Disk<'a> {
    pub fn new(world: &'a dyn World, dialect: Dialect) -> Self {
        Self {
            world,
            grammar: Cell::new(if dialect == Dialect::Posix { Grammar::Posix } else { Grammar::PowerShell }),
            is_wary: false,
            bulks: RefCell::default(),
            work: Budget::new(MAX_WORK),
            entries: Budget::new(40_000),
            entries_to_read: Budget::new(500),
            entries_to_search: Budget::new(15_000),
            guesses: Budget::new(64),
        }
    }

    pub fn is_posix(&self) -> bool {
        self.grammar.get() == Grammar::Posix
    }

    pub fn variable(&self, name: &str) -> Option<String> {
        match self.world.variable(name) {
            // A shell from one system may be run on the other, and then has that one's name for the home folder.
            None if name == "HOME" => self.world.variable("USERPROFILE"),
            None if name.eq_ignore_ascii_case("USERPROFILE") && !self.is_posix() => self.world.variable("HOME"),
            value => value,
        }
    }

    pub fn locate(&self, cwd: &Location, name: &Arg) -> Location {
        let location = cwd.join(name, self.is_posix(), self.world);
        self.work.spend(name.text.len() + cwd.weight() + location.weight());
        location
    }

    pub fn entry(&self, location: &Location) -> Option<Entry> {
        if self.work.spend(LOOKUP_COST) { self.world.entry(location.path()?) } else { None }
    }

    pub fn text(&self, file: &Location) -> Option<String> {
        self.world
            .text(file.path().filter(|_| self.is_wary)?, MAX_TEXT)
            .filter(|text| self.work.spend(LOOKUP_COST + text.len()))
    }

    pub fn link_target(&self, link: &Location) -> Option<Location> {
        self.world.link_target(link.path()?).map(Location::Known)
    }

    pub fn is_watched(&self, folder: &Location) -> bool {
        folder.path().is_some_and(|path| self.world.is_watched(path))
    }

    pub fn note_bulk(&self, folder: &Location, taken: impl Iterator<Item = Location>) {
        if let Some(folder) = folder.path().filter(|_| self.is_wary) {
            let taken = taken.take(BULK_SAMPLE).filter_map(|file| Some(file.path()?.to_owned())).collect();
            self.bulks.borrow_mut().push((folder.to_owned(), taken));
        }
    }

    /// The entries of a folder, sorted by name.
    pub fn list(&self, folder: &Location, budget: &Budget) -> Vec<(String, Entry)> {
        let Some(path) = folder.path() else { return Vec::new() };
        if !budget.spend(1) || !self.work.spend(LOOKUP_COST) {
            return Vec::new();
        }
        let mut entries = self.world.list(path, budget.left());
        budget.spend(entries.len());
        self.work.spend(ENTRY_COST * entries.len());
        entries.sort_unstable_by(|one, other| one.0.cmp(&other.0));
        entries
    }

    /// The names that an argument stands for. The last is unknown if there may be more.
    pub fn glob(&self, cwd: &Location, arg: &Arg, budget: &Budget) -> Vec<Arg> {
        let Form::Pattern(pattern) = &arg.form else { return vec![arg.clone()] };
        let mut found = vec![String::new()];
        for part in pattern.split_inclusive('/') {
            found = found.iter().flat_map(|folder| self.matches_in(cwd, folder, part, budget)).collect();
        }
        let mut names: Vec<_> = found.into_iter().map(Arg::literal).collect();
        let is_located = self.locate(cwd, arg).path().is_some();
        if budget.is_spent() || !is_located {
            names.push(Arg::unknown(&arg.text));
        } else if names.is_empty() && !arg.text.contains(['*', '?']) {
            // A shell passes on what matches nothing, and `[id].tsx` is a real name.
            names.push(Arg::literal(&arg.text));
        }
        names
    }

    /// On Windows, PowerShell's wildcards ignore case, and a dot hides nothing.
    fn matches(&self, part: &str, name: &str) -> bool {
        if cfg!(windows) && !self.is_posix() {
            return pattern::fits(&part.to_lowercase(), &name.to_lowercase());
        }
        pattern::matches(part, name)
    }

    /// `folder` is empty or ends with a slash. So does `part`, unless it is the last.
    fn matches_in(&self, cwd: &Location, folder: &str, part: &str, budget: &Budget) -> Vec<String> {
        if !self.work.spend(folder.len() + part.len()) {
            return Vec::new();
        }
        if !pattern::has_wildcard(part) {
            return vec![format!("{folder}{}", pattern::unescape(part))];
        }
        let slash = if part.ends_with('/') { "/" } else { "" };
        let listed = self.locate(cwd, &Arg::literal(format!("{folder}.")));
        let mut entries = self.list(&listed, budget);
        entries.retain(|(name, entry)| {
            let may_fit = slash.is_empty() || *entry != Entry::File;
            may_fit && self.work.spend(part.len() * name.len()) && self.matches(part.trim_end_matches('/'), name)
        });
        if !part.contains(char::is_alphanumeric) {
            self.note_bulk(&listed, entries.iter().map(|(name, _)| self.locate(&listed, &Arg::literal(name))));
        }
        // On Windows a drive stands for Git Bash's root, so what it holds needs the drive in its name.
        let folder = if cfg!(windows) && folder == "/" { &listed.as_arg().text } else { folder };
        entries.into_iter().map(|(name, _)| format!("{folder}{name}{slash}")).collect()
    }
}
