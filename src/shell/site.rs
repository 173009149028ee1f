//! The place where one command runs, and what it can do to files from there.

use super::Entry;
use super::arg::Arg;
use super::disk::Disk;
use super::ledger::{self, Ledger};
use super::location::{Location, is_sink};
use super::stream::{Mode, Origin, Stream};
use crate::model::hints::{Backticks, Heredoc, Intent, Named};

/// Where a command stands in the whole.
#[derive(Clone, Copy, Default)]
pub struct Position {
    pub step: u32,
    /// It runs if the whole succeeds.
    pub is_sure: bool,
    pub in_background: bool,
    /// Where its pipeline's files start in `Ledger::read`.
    pub first_read: usize,
}

pub struct Site<'a> {
    pub cwd: Location,
    pub disk: &'a Disk<'a>,
    pub ledger: &'a mut Ledger,
    pub position: Position,
}

impl Site<'_> {
    pub fn locate(&self, name: &Arg) -> Location {
        self.disk.locate(&self.cwd, name)
    }

    pub fn glob(&self, args: &[&Arg]) -> Vec<Arg> {
        args.iter().flat_map(|arg| self.disk.glob(&self.cwd, arg, &self.disk.entries)).collect()
    }

    pub fn files(&self, args: &[&Arg]) -> Vec<Location> {
        self.glob(args).iter().map(|name| self.locate(name)).collect()
    }

    pub fn is_folder(&self, location: &Location) -> bool {
        let was_made = location.path().is_some_and(|path| self.ledger.made_folders.contains(path));
        was_made || self.disk.entry(location) == Some(Entry::Folder)
    }

    /// Whether the site's own folder does not exist, and no step so far may have made it.
    pub fn is_missing_folder(&self) -> bool {
        self.cwd.path().is_some_and(|path| self.ledger.is_untouched(path)) && !self.is_folder(&self.cwd)
    }

    pub fn change_of(&self, intent: Intent) -> Named {
        let may_be_unfinished = self.position.in_background && intent == Intent::Edit;
        let intent = if may_be_unfinished { Intent::Amend } else { intent };
        Named { step: self.position.step, ..Named::new(Default::default(), intent) }
    }

    pub fn name(&mut self, file: &Location, intent: Intent) {
        self.ledger.change(file, self.change_of(intent));
    }

    pub fn change(&mut self, args: &[&Arg], intent: Intent) {
        for file in self.files(args) {
            self.name(&file, intent);
        }
    }

    pub fn add_candidates(&mut self, names: &[Arg]) {
        let files = self.files(&Vec::from_iter(names));
        self.ledger.candidates.extend(files);
    }

    /// The file that a word is the name of, if it is one.
    pub fn guess_file(&self, word: &Arg) -> Option<Location> {
        if !word.is_known() || self.disk.guesses.is_spent() {
            return None;
        }
        self.disk.guesses.spend(1);
        let file = self.locate(word);
        (self.disk.entry(&file) == Some(Entry::File)).then_some(file)
    }

    /// The lines of these files, one after the other.
    pub fn read(&mut self, args: &[&Arg]) -> Stream {
        let mut whole = Stream::default();
        for arg in args.iter().filter(|arg| arg.text != "/dev/null") {
            let names = self.disk.glob(&self.cwd, arg, &self.disk.entries_to_read);
            if names.is_empty() {
                whole.append(Stream::computed());
            }
            for name in names {
                let file = self.locate(&name);
                whole.append(self.content(&file, Origin::Computed));
                if let Some(path) = file.path() {
                    ledger::add(&mut self.ledger.hints.shown, path.to_owned());
                }
                self.ledger.read.push(file);
            }
        }
        whole
    }

    /// What an earlier step put into the file. Any other content is of that `origin`.
    pub fn content(&self, file: &Location, origin: Origin) -> Stream {
        match self.ledger.contents.get(file).cloned() {
            Some(content) => Stream { heredoc: None, backticks: Default::default(), ..content },
            None => Stream { source: Some(file.clone()), ..Stream::new(origin) },
        }
    }

    /// The text of a file that the command runs or takes names from. It may have written that itself.
    pub fn text(&self, file: &Location) -> Option<String> {
        match self.ledger.contents.get(file) {
            Some(content) => Some(content.heredoc.as_ref()?.text.clone()),
            None => self.disk.text(file),
        }
    }

    pub fn write(&mut self, arg: &Arg, stream: &Stream, mode: Mode) {
        if is_sink(&arg.text) && arg.is_known() {
            return;
        }
        self.ledger.may_write();
        for file in self.files(&[arg]) {
            if !self.is_folder(&file) {
                self.store(file, stream, mode);
            }
        }
    }

    pub fn store(&mut self, file: Location, stream: &Stream, mode: Mode) {
        let text = stream.heredoc.as_deref().filter(|text| text.is_known());
        let being_read = self.ledger.read.get(self.position.first_read..).unwrap_or_default();
        let texts = text.map(|text| &text.text).into_iter().chain(&*stream.backticks);
        let text_cost: usize = texts.map(|text| text.len() + 64 * file.weight()).sum();
        if !self.disk.work.spend(being_read.len() * file.weight() + text_cost) {
            return;
        }
        let is_read_too = mode == Mode::Truncate && being_read.contains(&file);
        let intent = match stream.origin {
            _ if mode == Mode::Append => Intent::Amend,
            _ if is_read_too => Intent::Generate,
            Origin::Nothing => Intent::Empty,
            Origin::Given => Intent::Overwrite,
            Origin::Edited if stream.source.as_ref() == Some(&file) => Intent::Edit,
            Origin::Edited | Origin::Computed => Intent::Generate,
        };
        let may_leave_nothing = stream.may_be_empty && !is_read_too;
        let is_first = text.is_some() && file.path().is_some_and(|path| self.ledger.is_untouched(path));
        self.ledger.change(&file, Named { may_leave_nothing, is_read_too, ..self.change_of(intent) });
        let hints = &mut self.ledger.hints;
        if let (Some(path), Some(text)) = (file.path(), text) {
            let (content, appends, is_final) = (text.text.clone(), mode == Mode::Append, self.position.is_sure);
            ledger::add(&mut hints.heredocs, Heredoc { path: path.into(), content, appends, is_first, is_final });
        }
        if let Some(path) = file.path().filter(|_| !stream.backticks.is_empty()) {
            ledger::add(&mut hints.backticks, Backticks { path: path.into(), programs: stream.backticks.to_vec() });
        }
        if mode != Mode::Append {
            self.ledger.contents.insert(file, stream.clone());
        }
    }
}
