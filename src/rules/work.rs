//! The work that a version of a file holds, as its chain tells, and whether a change has taken it away.

use foldhash::HashMap;

use super::case::Case;
use super::compare;
use super::end::conflict;
use crate::model::actor::Actor;
use crate::model::file::FileChange;
use crate::model::hash::Hash;
use crate::model::lines::{self, Difference};
use crate::model::path::FilePath;
use crate::model::record::Record;
use crate::model::repository::Brought;
use crate::model::text::Text;

/// What is older than so many links counts as the user's.
const MOST_LINKS: usize = 200;
/// A file is seldom put back further than this, other than by git.
const RECENT_LINKS: usize = 8;

/// One change that a version builds on.
#[derive(Clone, Debug)]
pub struct Piece {
    /// Where the file was at the time.
    pub path: FilePath,
    pub after: Hash,
    /// `None` for what the file held when its chain began.
    pub link: Option<Record<'static>>,
}

/// In the order of how much a loss matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Whose {
    Own,
    AnotherSessions,
    Users,
}

impl Whose {
    /// The log's phrase.
    pub fn words(self) -> &'static str {
        match self {
            Self::Own => "the agent's work",
            Self::AnotherSessions => "another session's work",
            Self::Users => "the user's work",
        }
    }
}

impl Piece {
    /// As seen from a session. `None` for a program's output, and for what git brought from its commits.
    pub fn whose(&self, session: &str) -> Option<Whose> {
        let Some(link) = &self.link else { return Some(Whose::Users) };
        // Whose work it is does not depend on which of a session's calls wrote it.
        let actor = link.made_by.filter(|_| link.overlapped).unwrap_or(link.actor());
        match (actor, link.brought()) {
            (actor, _) if actor.is_agents_hand() && link.session == session => Some(Whose::Own),
            (actor, _) if actor.is_agents_hand() => Some(Whose::AnotherSessions),
            (_, Some(Brought::Stash)) => Some(Whose::Users),
            (_, Some(Brought::Commits | Brought::Conflict)) | (Actor::Program, None) => None,
            (Actor::Unsure, None) if link.ignored => None,
            _ => Some(Whose::Users),
        }
    }

    pub fn is_by_agents_hand(&self) -> bool {
        self.link.as_ref().is_some_and(|link| link.actor().is_agents_hand())
    }

    /// Whether it made the file.
    pub fn is_creation(&self) -> bool {
        self.link.as_ref().is_some_and(|link| link.source().is_none())
    }

    /// The text that it started from, and the one that it left. The first piece is taken to start from HEAD's.
    pub fn texts(&self, case: &Case<'_>) -> Option<(String, String)> {
        let before = match &self.link {
            Some(link) => case.text(link.source()),
            None => case.committed_text(&self.path),
        };
        Some((before.unwrap_or_default(), case.text(Some(self.after))?))
    }
}

/// The changes that led to this content of the file since git last held it, latest first. A content that has come
/// back, as from a stash or by an undo, is as old as when it was first there, unless a program made the file afresh.
pub fn pieces(case: &Case<'_>, path: &FilePath, content: Hash) -> Vec<Piece> {
    let chain = case.chain(path, MOST_LINKS);
    let mut pieces = Vec::new();
    let mut older = chain.as_slice();
    let mut path = path.clone();
    let mut content = content;
    loop {
        let made_afresh = older.iter().position(|link| link.after == Some(content) && is_fresh_output(link));
        let has_content = |link: &Record<'_>| link.after == Some(content) || link.source() == Some(content);
        let first_met = made_afresh.or_else(|| older.iter().rposition(has_content));
        let first_met = first_met.map(|position| (&older[position], &older[position + 1..]));
        let maker = first_met.filter(|(link, _)| link.source() != Some(content));
        match first_met {
            Some((link, _)) if maker.is_some() => path = link.file(),
            Some((link, _)) => path = FilePath::from_text(link.source_path()),
            None => {}
        }
        if case.lookup.is_held_by_git(&path, content) {
            return pieces;
        }
        pieces.push(Piece { path: path.clone(), after: content, link: maker.map(|(link, _)| link.clone()) });
        let Some((link, source, rest)) = maker.and_then(|(link, rest)| Some((link, link.source()?, rest))) else {
            return pieces;
        };
        path = FilePath::from_text(link.source_path());
        content = source;
        older = rest;
    }
}

fn is_fresh_output(link: &Record<'_>) -> bool {
    link.actor() == Actor::Program && link.unnamed && link.source().is_none() && link.brought().is_none()
}

/// Whether nothing but programs has written the file since one of them made it.
pub fn is_only_output(case: &Case<'_>, path: &FilePath, content: Option<Hash>) -> bool {
    let is_by_program = |link: &Record<'_>| link.actor() == Actor::Program && link.brought().is_none();
    if !case.last_link(path).as_ref().is_some_and(is_by_program) {
        return false;
    }
    // Finding the pieces may read every version, as of a database that is committed.
    if case.chain(path, MOST_LINKS).iter().all(|link| link.source().is_some()) {
        return false;
    }
    let pieces = content.map(|content| pieces(case, path, content)).unwrap_or_default();
    pieces.last().is_some_and(Piece::is_creation) && pieces.iter().all(|piece| piece.whose("").is_none())
}

/// Whether the file lately had this content.
pub fn is_earlier_version(case: &Case<'_>, path: &FilePath, content: Hash) -> bool {
    case.chain(path, RECENT_LINKS).iter().any(|link| link.source() == Some(content))
}

/// Of the pieces in the content that a change replaced, those that are now in neither `successor` nor git.
pub fn lost(case: &Case<'_>, change: &FileChange, mut pieces: Vec<Piece>, successor: Option<Hash>) -> Vec<Piece> {
    let Some(first) = pieces.last() else { return pieces };
    let mut held = case.lookup.held_by_git(&change.path);
    if first.path != change.path {
        held.extend(case.lookup.held_by_git(&first.path));
    }
    if held.is_empty() && successor.is_none() && pieces.len() == 1 {
        return pieces;
    }
    let Some(replaced) = case.text(change.before_hash()) else { return pieces };
    let held: Vec<String> = held.iter().map(|bytes| Text::decode(bytes).body.into_owned()).collect();
    let successor = case.text(successor);
    let needed = line_counts(&replaced);
    let remaining: Vec<HashMap<&str, usize>> = held.iter().chain(&successor).map(|text| line_counts(text)).collect();
    let remains = |line: &str| {
        let needed = needed.get(line).copied().unwrap_or(1);
        remaining.iter().any(|counts| counts.get(line).is_some_and(|count| *count >= needed))
    };

    pieces.retain(|piece| {
        let Some((before, after)) = piece.texts(case) else { return true };
        let is_lacking_in = |text: &String| compare::lacks_change(&before, &after, text);
        let was_gone_already = after != replaced && is_lacking_in(&replaced);
        // The call that committed the piece may have reworked it first.
        let is_saved = change.git.is_saved && !held.iter().all(is_lacking_in);
        if was_gone_already || is_saved {
            return false;
        }
        let added = Difference::between(&before, &after).added;
        let mut added = added.iter().map(|line| line.text.trim()).filter(|line| is_telling(line)).peekable();
        match added.peek() {
            Some(_) => !added.all(remains),
            None => successor.as_ref().is_some_and(is_lacking_in),
        }
    });
    pieces
}

fn is_telling(line: &str) -> bool {
    line.contains(char::is_alphanumeric) && !conflict::has_markers(line)
}

fn line_counts(text: &str) -> HashMap<&str, usize> {
    let mut counts = HashMap::default();
    for line in lines::split(text) {
        *counts.entry(line.trim()).or_default() += 1;
    }
    counts
}
