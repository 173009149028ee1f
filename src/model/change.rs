//! What a file tool was asked to do.

use std::borrow::Cow;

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
}

#[derive(Clone, Debug, PartialEq)]
pub struct Replacement<'a> {
    pub old: Cow<'a, str>,
    pub new: Cow<'a, str>,
    pub all: bool,
}
