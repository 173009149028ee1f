//! What is remembered of a changed file across calls and sessions: its last state, and who brought it there.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::call::Caller;
use super::file::FileState;
use super::hash::Hash;
use super::record::Verdict;

const MOST_LAYERS: usize = 24;
const MOST_SHELVED: usize = 4;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tracked {
    /// When `state` was seen.
    pub at: Timestamp,
    /// `None` if the file was gone.
    pub state: Option<FileState>,
    /// The changes that it still holds, oldest first.
    pub layers: Vec<Layer>,
    /// Work that has left the file and may come back, latest last.
    pub shelved: Vec<Shelved>,
}

/// One change that a file holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layer {
    /// What it replaced; `None` for no file, or for what is not known.
    pub before: Option<Hash>,
    pub author: Author,
    /// The call that made it, and that call's verdict.
    pub call: Option<(Caller, Verdict)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Author {
    /// Also whoever wrote a file before it was first seen.
    Person,
    FileTool,
    /// A command that named the file in order to edit it.
    NamedEdit,
    Program,
    Git,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shelved {
    /// The content that held the work.
    pub hash: Hash,
    pub layers: Vec<Layer>,
    /// How many of the last layers were given a fault when they went.
    pub faulted: usize,
}

impl Layer {
    pub fn by_person(before: Option<Hash>) -> Self {
        Self { before, author: Author::Person, call: None }
    }

    pub fn caller(&self) -> Option<&Caller> {
        self.call.as_ref().map(|(caller, _)| caller)
    }

    pub fn is_agents_work(&self) -> bool {
        matches!(self.author, Author::FileTool | Author::NamedEdit)
    }
}

impl Shelved {
    /// Whether its loss was told as the user's only because the file was there before anything was watched.
    pub fn is_taken_for_users(&self) -> bool {
        self.faulted > 0 && self.layers == [Layer::by_person(None)]
    }
}

impl Tracked {
    /// A file that was last seen in this state, by whatever else is known of it.
    pub fn starting_from(mut self, state: Option<FileState>) -> Self {
        let last = self.state.and_then(FileState::hash);
        match state {
            None => self.layers.clear(),
            Some(state) if self.state.is_none() || state.hash() != last => match self.unshelve(state.hash()) {
                Some(shelved) => self.layers = shelved.layers,
                None => self.push(Layer::by_person(last)),
            },
            Some(_) => {}
        }
        Self { state, ..self }
    }

    pub fn push(&mut self, layer: Layer) {
        // A person who saves a hundred times has made one change.
        let continues = |last: &Layer| last.call.is_none() && layer.call.is_none() && last.author == layer.author;
        if self.layers.last().is_some_and(continues) {
            return;
        }
        self.layers.push(layer);
        if self.layers.len() > MOST_LAYERS {
            let oldest = self.layers.remove(0);
            // The first layer says whether a person began the file, or a program.
            if oldest.author == Author::Person || oldest.before.is_none() {
                self.layers[0] = oldest;
            }
        }
    }

    /// Takes the layers from `first` on out of the file, and remembers them in case its present content returns.
    pub fn shelve(&mut self, first: usize, faulted: bool) {
        if first < self.layers.len()
            && let Some(hash) = self.state.and_then(FileState::hash)
        {
            let faulted = if faulted { self.layers.len() - first } else { 0 };
            self.shelved.retain(|shelved| shelved.hash != hash);
            self.shelved.push(Shelved { hash, layers: self.layers.clone(), faulted });
            self.shelved.drain(..self.shelved.len().saturating_sub(MOST_SHELVED));
        }
        self.layers.truncate(first);
    }

    /// Git has put another commit's version in the file's place, and may bring this one back.
    pub fn put_away(mut self) -> Self {
        self.shelve(0, false);
        Self { state: None, ..self }
    }

    /// The work that this content held when it left the file.
    pub fn unshelve(&mut self, hash: Option<Hash>) -> Option<Shelved> {
        let position = self.shelved.iter().rposition(|shelved| Some(shelved.hash) == hash)?;
        Some(self.shelved.remove(position))
    }

    pub fn has_agents_work(&self) -> bool {
        self.layers.iter().any(Layer::is_agents_work)
    }

    /// Whether nothing but programs has written the file since it was made.
    pub fn is_own_output(&self) -> bool {
        let was_created = self.layers.first().is_some_and(|layer| layer.before.is_none());
        was_created && self.layers.iter().all(|layer| layer.author == Author::Program)
    }
}
