//! The place where one command runs, and what it can do to files from there.

use super::Entry;
use super::arg::Arg;
use super::disk::Disk;
use super::ledger::{Change, Ledger};
use super::location::{Location, is_sink};
use super::stream::{Mode, Origin, Source, Stream};
use crate::model::hints::{Backticks, Heredoc, Intent};

/// Where a command stands in the whole.
#[derive(Clone, Copy)]
pub struct Position {
    pub step: u32,
    /// It runs if the whole succeeds.
    pub is_sure: bool,
    pub in_background: bool,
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

    pub fn change_of(&self, intent: Intent) -> Change {
        let may_be_unfinished = self.position.in_background && intent == Intent::Edit;
        let intent = if may_be_unfinished { Intent::Amend } else { intent };
        Change { intent, step: self.position.step, may_leave_nothing: false, is_read_too: false }
    }

    pub fn change(&mut self, args: &[&Arg], intent: Intent) {
        for file in self.files(args) {
            self.ledger.change(&file, self.change_of(intent));
        }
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
    pub fn read(&self, args: &[&Arg]) -> Stream {
        let mut whole = Stream::default();
        for arg in args.iter().filter(|arg| arg.text != "/dev/null") {
            let names = self.disk.glob(&self.cwd, arg, &self.disk.entries_to_read);
            if names.is_empty() {
                whole.append(Stream::new(Origin::Computed));
            }
            for name in names {
                let file = self.locate(&name);
                let mut content = self.content(&file).unwrap_or_else(|| Stream::new(Origin::Computed));
                content.sources.push(Source { file, is_open: true, is_shown: true });
                whole.append(content);
            }
        }
        whole
    }

    /// What an earlier step put into the file.
    pub fn content(&self, file: &Location) -> Option<Stream> {
        let content = self.ledger.contents.get(file).filter(|content| self.disk.work.spend(content.weight()))?;
        let sources = content.sources.iter().map(|source| Source::closed(source.file.clone())).collect();
        Some(Stream { sources, may_be_empty: content.may_be_empty, ..Stream::new(content.origin) })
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
        let text = stream.heredoc.as_deref().filter(|text| text.is_known() && mode != Mode::Append);
        let heredoc_cost = text.map_or(0, |text| text.text.len() + 64 * file.weight());
        if !self.disk.work.spend(stream.weight() + heredoc_cost) {
            return;
        }
        let intent = stream.intent(&file, mode);
        let is_read_too =
            mode == Mode::Truncate && stream.sources.iter().any(|source| source.is_open && source.file == file);
        let intent = if is_read_too { Intent::Generate } else { intent };
        let may_leave_nothing = stream.may_be_empty && !is_read_too;
        let is_first = text.is_some() && file.path().is_some_and(|path| self.ledger.is_untouched(path));
        self.ledger.change(&file, Change { may_leave_nothing, is_read_too, ..self.change_of(intent) });
        if let (Location::Known(path), Some(text)) = (&file, text) {
            let is_final = self.position.is_sure;
            self.ledger.add_heredoc(Heredoc { path: path.clone(), content: text.text.clone(), is_first, is_final });
        }
        if let Location::Known(path) = &file
            && !stream.backticks.is_empty()
        {
            self.ledger.add_backticks(Backticks { path: path.clone(), programs: stream.backticks.clone() });
        }
        if mode != Mode::Append {
            self.ledger.contents.insert(file, stream.clone());
        }
    }
}
