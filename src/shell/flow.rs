//! Text that is only partly known, and what passes through a pipe.

use std::path::PathBuf;

/// Stands for text that only running the command would tell.
pub const UNKNOWN: &str = "\0";
/// Stands for the files that a glob or search did not get to list.
pub const UNLISTED: &str = "\u{1}";
/// Ends each name in the output of a search. The names are candidates, so even quotes do not join them.
pub const OR: char = '\u{2}';

pub fn is_known(text: &str) -> bool {
    !text.bytes().any(|byte| byte <= 1)
}

pub fn is_unlisted(text: &str) -> bool {
    text.as_bytes().contains(&1)
}

/// A text worked out from another, which is as unknown as that one.
pub fn derive(text: &str, change: impl FnOnce(&str) -> String) -> String {
    match (is_known(text), is_unlisted(text)) {
        (true, _) => change(text),
        (_, true) => UNLISTED.into(),
        _ => UNKNOWN.into(),
    }
}

/// How output came about. A later variant outweighs an earlier one.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    #[default]
    Literal,
    Computed,
    /// By a filter that is meant to change what it reads.
    Edited,
}

#[derive(Clone, Default)]
pub struct Flow {
    text: String,
    /// How much of the text `read` has taken.
    taken: usize,
    /// The files that may have been read to make it.
    pub sources: Vec<PathBuf>,
    /// The files that those were made from, earlier in the command.
    pub ancestors: Vec<PathBuf>,
    pub origin: Origin,
    /// Whether the command succeeded, where that is certain.
    pub succeeded: Option<bool>,
}

impl Flow {
    pub fn literal(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn computed(text: impl Into<String>) -> Self {
        Self { origin: Origin::Computed, ..Self::literal(text) }
    }

    pub fn unknown() -> Self {
        Self::computed(UNKNOWN)
    }

    pub fn listing(names: impl IntoIterator<Item = String>) -> Self {
        Self::computed(names.into_iter().fold(String::new(), |text, name| text + &name + OR.encode_utf8(&mut [0])))
    }

    pub fn text(&self) -> &str {
        &self.text[self.taken..]
    }

    pub fn is_listing(&self) -> bool {
        self.text().ends_with(OR)
    }

    /// The work of copying it.
    pub fn weight(&self) -> usize {
        self.text.len() + 128 * (self.sources.len() + self.ancestors.len())
    }

    /// What a program makes of it, when the text cannot be told.
    pub fn obscured(self, origin: Origin) -> Self {
        Self { text: UNKNOWN.into(), taken: 0, origin: origin.max(self.origin), succeeded: None, ..self }
    }

    pub fn append(&mut self, next: Self) {
        self.text += next.text();
        self.sources.extend(next.sources);
        self.ancestors.extend(next.ancestors);
        self.origin = self.origin.max(next.origin);
        self.succeeded = next.succeeded;
    }

    pub fn take_line(&mut self) -> Option<String> {
        let line = self.text().split_inclusive(['\n', OR]).next()?.to_owned();
        self.taken += line.len();
        Some(line.trim_end_matches(['\n', OR]).into())
    }
}
