//! The one place where a decision is stored.

use std::io;
use std::ops::ControlFlow;
use std::path::Path;

use foldhash::HashSet;

use super::calls::CallFile;
use super::copies::Copies;
use super::history::{Cursor, History};
use super::session::Session;
use super::{log, tracked};
use crate::model::decision::Decision;
use crate::model::path::FilePath;

/// Stores what a decision says of files. The order is such that a kill at any point loses nothing: until a file is
/// tracked in its new state, the next look finds the change again.
pub fn changes(state: &Path, copies: &Copies, decision: &Decision) -> io::Result<()> {
    log::append(state, &decision.records)?;
    copies.mark_lost(&decision.lost)?;
    for handed in decision.handed.chunk_by(|one, other| one.0.is_same_call(&other.0)) {
        CallFile::of(state, &handed[0].0).hand_over(handed.iter().map(|(_, change)| change))?;
    }
    tracked::save(state, &decision.tracked)?;
    decision.shredded.iter().try_for_each(|path| shred(state, copies, path))?;
    decision.settled.iter().try_for_each(|caller| CallFile::of(state, caller).settle())?;
    decision.notes.iter().try_for_each(|note| Session::new(state, &note.session).leave_note(&note.message))
}

/// Stores what it says of the session and the agent that the event came from.
pub fn session(session: &Session, agent: &str, decision: &Decision) -> io::Result<()> {
    decision.marks.iter().try_for_each(|mark| session.mark(mark))?;
    decision.unmarks.iter().try_for_each(|mark| session.unmark(mark))?;
    session.note_writes(&decision.writes)?;
    let mut seen = decision.seen.iter().filter(|(_, marks)| !marks.is_empty());
    seen.try_for_each(|(path, marks)| session.see(agent, path, marks))
}

/// Destroys the copy of every version that the log knows of the file.
fn shred(state: &Path, copies: &Copies, path: &FilePath) -> io::Result<()> {
    let mut versions = HashSet::default();
    let scanned = History::local(state).scan(path, &mut Cursor::default(), |record, _| {
        if record.file() == *path {
            versions.extend(record.before.into_iter().chain(record.after));
        }
        Ok(ControlFlow::Continue(()))
    });
    scanned.map_err(io::Error::other)?;
    copies.shred(versions)
}
