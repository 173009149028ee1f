//! What is known of the text that goes through a pipe or into a file.

use std::rc::Rc;

use super::arg::Arg;
use super::location::Location;
use crate::model::hints::Intent;

/// The most files that are remembered as the sources of one stream.
const MAX_SOURCES: usize = 100;

/// When two streams are joined, a later variant outweighs an earlier one.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    #[default]
    Nothing,
    /// Literal text, a copy or a log. It is what was asked for, even if it is empty.
    Given,
    /// Input that a script was meant to change.
    Edited,
    Computed,
}

#[derive(Clone, Default)]
pub struct Stream {
    pub origin: Origin,
    pub sources: Vec<Source>,
    /// Lines were searched for or deleted on the way.
    pub may_be_empty: bool,
    /// All of it, if it comes straight from a heredoc.
    pub heredoc: Option<Rc<Arg>>,
    /// The programs that backticks in a heredoc ran to make it.
    pub backticks: Vec<String>,
}

/// A file that a stream is made from.
#[derive(Clone)]
pub struct Source {
    pub file: Location,
    /// It is being read while the stream flows.
    pub is_open: bool,
    /// Its lines are in the stream.
    pub is_shown: bool,
}

impl Source {
    pub fn closed(file: Location) -> Self {
        Self { file, is_open: false, is_shown: false }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// The file is emptied before the stream starts.
    Truncate,
    /// The stream is complete before the file is replaced.
    Replace,
    Append,
}

impl Stream {
    pub fn new(origin: Origin) -> Self {
        Self { origin, ..Self::default() }
    }

    /// The work of making a copy.
    pub fn weight(&self) -> usize {
        let sources: usize = self.sources.iter().map(|source| source.file.weight()).sum();
        let backticks: usize = self.backticks.iter().map(|program| 64 + program.len()).sum();
        sources + backticks
    }

    pub fn append(&mut self, next: Self) {
        if self.origin == Origin::Nothing {
            self.heredoc = next.heredoc;
        } else if next.origin != Origin::Nothing {
            self.heredoc = None;
        }
        self.origin = self.origin.max(next.origin);
        self.may_be_empty |= next.may_be_empty;
        self.sources.extend(next.sources);
        self.sources.truncate(MAX_SOURCES);
        self.backticks.extend(next.backticks);
    }

    /// The output of a program that prints lines of this input.
    pub fn filtered(self, origin: Origin) -> Self {
        Self { origin, heredoc: None, ..self }
    }

    /// The output of a program that reads this input and prints something else.
    pub fn consumed(mut self) -> Self {
        for source in &mut self.sources {
            source.is_shown = false;
        }
        Self { origin: Origin::Computed, sources: self.sources, ..Self::default() }
    }

    /// What it means to send this stream to a file.
    pub fn intent(&self, file: &Location, mode: Mode) -> Intent {
        let from_itself = || self.sources.iter().filter(|source| source.file == *file);
        match (mode, self.origin) {
            (Mode::Append, _) => Intent::Amend,
            (_, Origin::Nothing) => Intent::Empty,
            (_, Origin::Given) => Intent::Overwrite,
            (_, Origin::Edited) if from_itself().next().is_some() => Intent::Edit,
            (_, Origin::Edited | Origin::Computed) => Intent::Generate,
        }
    }
}
