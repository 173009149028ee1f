//! What a file tool was asked to do, and what that should make of the file.

use std::borrow::Cow;
use std::ops::Range;
use std::path::PathBuf;

use super::text::Text;

#[derive(Clone, Debug, PartialEq)]
pub enum Change<'a> {
    /// An Edit, or the several of a MultiEdit in order.
    Replace(Vec<Replacement<'a>>),
    Write(Cow<'a, str>),
    /// A NotebookEdit. The client re-serialises the whole file, so only its response has the `notebook` that results.
    Cell {
        source: Cow<'a, str>,
        /// The id of the cell whose source gives way. `None` when a cell is inserted or deleted.
        replaces: Option<Cow<'a, str>>,
        notebook: Option<Cow<'a, str>>,
    },
    /// Hunks, in the client's own notation.
    Patch(Cow<'a, str>),
    Remove,
}

/// What a client makes of a text when it carries out a change, or `None` if the change does not apply.
pub type Apply = for<'a> fn(&'a Text<'a>, &'a Change<'a>) -> Option<Expected<'a>>;

/// One file's part of a call.
#[derive(Clone, Debug)]
pub struct Request<'a> {
    pub path: PathBuf,
    /// The file that is changed and then moved to `path`, if that is another.
    pub source: Option<PathBuf>,
    pub change: Change<'a>,
    pub apply: Apply,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Replacement<'a> {
    pub old: Cow<'a, str>,
    pub new: Cow<'a, str>,
    pub all: bool,
}

/// The text that a change should leave, with LF endings and no BOM, and the replacements that lead to it.
#[derive(Debug)]
pub struct Expected<'a> {
    text: Cow<'a, str>,
    /// Each with the text that it was made in.
    splices: Vec<(Cow<'a, str>, Splice<'a>)>,
    pub surprises: Vec<Surprise>,
}

/// A hunk that a client applies otherwise than its text suggests. Lines are those of the result, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Surprise {
    /// It fits at `other` just as well, and nothing in it says which place is meant.
    FirstMatch { line: usize, other: usize },
    /// It names a line to follow, and went to the end of the file.
    AtEnd { line: usize },
    /// It has the file's indentation wrong, and its new lines keep that mistake.
    Misindented { line: usize },
}

/// How a client carries out one replacement.
#[derive(Debug)]
pub struct Splice<'a> {
    pub asked: &'a Replacement<'a>,
    /// What is replaced, in ascending order.
    pub hits: Vec<Range<usize>>,
    /// What takes its place.
    pub new: Cow<'a, str>,
    /// The client curled the straight quotes of the new text.
    pub curled: bool,
    /// The client took the line ending after each hit too.
    pub took_newline: bool,
}

/// A splice between the two texts that it links.
#[derive(Debug)]
pub struct Replaced<'a> {
    pub asked: &'a Replacement<'a>,
    pub before: &'a str,
    pub after: &'a str,
    pub hits: &'a [Range<usize>],
    pub new: &'a str,
    pub curled: bool,
    pub took_newline: bool,
}

impl<'a> Expected<'a> {
    pub fn whole(text: Cow<'a, str>) -> Self {
        Self { text, splices: Vec::new(), surprises: Vec::new() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn splice(&mut self, splice: Splice<'a>) {
        let mut after = String::with_capacity(self.text.len() + splice.hits.len() * splice.new.len());
        let mut done = 0;
        for hit in &splice.hits {
            after.push_str(&self.text[done..hit.start]);
            after.push_str(&splice.new);
            done = hit.end;
        }
        after.push_str(&self.text[done..]);
        let before = std::mem::replace(&mut self.text, after.into());
        self.splices.push((before, splice));
    }

    pub fn replacements(&self) -> impl Iterator<Item = Replaced<'_>> {
        let results = self.splices.iter().skip(1).map(|(text, _)| text).chain([&self.text]);
        self.splices.iter().zip(results).map(|((before, splice), after)| Replaced {
            asked: splice.asked,
            before,
            after,
            hits: &splice.hits,
            new: &splice.new,
            curled: splice.curled,
            took_newline: splice.took_newline,
        })
    }
}

impl Replaced<'_> {
    /// Where the new text stands in `after`, for each hit.
    pub fn placed(&self) -> impl Iterator<Item = Range<usize>> {
        self.hits.iter().enumerate().map(|(earlier, hit)| {
            let start = hit.start + earlier * self.new.len() - earlier * hit.len();
            start..start + self.new.len()
        })
    }
}
