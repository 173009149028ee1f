//! What is known of the text that goes through a pipe or into a file.

use std::rc::Rc;

use super::arg::Arg;
use super::location::Location;

/// When two streams are joined, a later variant outweighs an earlier one.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    #[default]
    Nothing,
    /// Literal text, a copy or a log. It is what was asked for, even if it is empty.
    Given,
    /// The lines of its source, which a script was meant to change.
    Edited,
    Computed,
}

#[derive(Clone, Default)]
pub struct Stream {
    pub origin: Origin,
    /// The one file whose lines it has.
    pub source: Option<Location>,
    /// Lines were searched for or deleted on the way.
    pub may_be_empty: bool,
    /// All of it, if it comes straight from a heredoc.
    pub heredoc: Option<Rc<Arg>>,
    /// The programs that backticks in a heredoc ran to make it.
    pub backticks: Rc<[String]>,
    pub listing: Option<Listing>,
}

/// A call that prints names. Finding them costs time, so that waits until something takes them.
#[derive(Clone)]
pub struct Listing {
    pub program: String,
    pub args: Rc<[Arg]>,
    pub cwd: Location,
    /// Some unknown share of the names has been dropped on the way.
    pub is_sifted: bool,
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

    pub fn computed() -> Self {
        Self::new(Origin::Computed)
    }

    pub fn append(&mut self, next: Self) {
        if self.origin == Origin::Nothing {
            *self = next;
        } else if next.origin != Origin::Nothing {
            let backticks = if self.backticks.is_empty() { next.backticks } else { Rc::clone(&self.backticks) };
            let may_be_empty = self.may_be_empty || next.may_be_empty;
            *self = Self { may_be_empty, backticks, ..Self::new(self.origin.max(next.origin)) };
        }
    }

    /// The output of a program that prints lines of this input.
    pub fn filtered(self, origin: Origin) -> Self {
        Self { origin, heredoc: None, ..self }
    }

    /// The output of a program that prints some lines of this input, where nothing tells which.
    pub fn sifted(self) -> Self {
        let listing = self.listing.clone().map(|listing| Listing { is_sifted: true, ..listing });
        Self { listing, ..self.filtered(Origin::Computed) }
    }
}
