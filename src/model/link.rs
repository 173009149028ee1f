//! A record as a link in a file's chain of versions. What older releases wrote otherwise is made up for here.

use super::actor::Actor;
use super::call::Caller;
use super::file_types::is_junk;
use super::finding::Rule;
use super::hash::Hash;
use super::path::FilePath;
use super::record::{Kind, Record, Verdict, tool};
use super::repository::Brought;
use super::turn::Turn;
use super::words::among;

impl Record<'_> {
    /// Whether it tells of a step from one version on disk to the next.
    pub fn is_link(&self) -> bool {
        self.replaced_something() && !self.is_later_verdict()
    }

    /// Whether it is a note on a call's change, written after that change's own record.
    pub fn is_later_verdict(&self) -> bool {
        !self.by.is_empty() || self.verdict == Some(Verdict::Reverted)
    }

    /// Whether it is a link, or a change to a repository, that was put down to a call.
    pub fn is_by_call(&self) -> bool {
        (self.is_link() || self.kind == Kind::Git) && !matches!(self.actor(), Actor::Outside | Actor::Hookguard)
    }

    /// The id of what made the change that it tells of.
    pub fn cause(&self) -> &str {
        if self.by.is_empty() { &self.id } else { &self.by }
    }

    pub fn actor(&self) -> Actor {
        match (self.kind, &*self.tool) {
            (Kind::Outside, _) | (Kind::Git, tool::OUTSIDE) => Actor::Outside,
            (Kind::Restore, _) | (Kind::Git, tool::UNDO | tool::REDO | tool::RESTORE) => Actor::Hookguard,
            _ if self.unsure => Actor::Unsure,
            (_, name) => self.made_by.unwrap_or_else(|| {
                let is_file_tool = among("Edit Write MultiEdit NotebookEdit apply_patch", name);
                if is_file_tool { Actor::FileTool } else { Actor::Program }
            }),
        }
    }

    /// Whether it is no part of a turn's counts, diff or undo.
    pub fn is_junk(&self) -> bool {
        self.junk || (self.made_by.is_none() && self.ignored && is_junk(&self.path))
    }

    /// What git had to do with the version that it left.
    pub fn brought(&self) -> Option<Brought> {
        self.brought.or(match &*self.reason {
            "brought by git" => Some(Brought::Commits),
            "brought by git, with a conflict" => Some(Brought::Conflict),
            "popped from a stash" => Some(Brought::Stash),
            _ => None,
        })
    }

    /// Whether the user got the notice that it took their work, or another session's.
    pub fn is_removal_of_work(&self) -> bool {
        self.rules.iter().any(|rule| rule == <&str>::from(Rule::Removed))
    }

    /// Where the content was from which the change started.
    pub fn source_path(&self) -> &str {
        if self.moved_from.is_empty() { &self.path } else { &self.moved_from }
    }

    /// That content.
    pub fn source(&self) -> Option<Hash> {
        self.origin.or(self.before)
    }

    pub fn caller(&self) -> Caller {
        Caller {
            id: self.id.to_string(),
            tool: self.tool.to_string(),
            client: self.client,
            session: self.session.to_string(),
            agent: self.agent.to_string(),
            turn: Turn { id: self.turn.to_string(), at: self.turn_at.unwrap_or_default() },
            project: FilePath::from_text(&self.project),
        }
    }
}
