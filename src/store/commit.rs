//! The one place where a decision is stored.

use std::io;
use std::path::Path;
use std::time::Duration;

use super::calls::CallFile;
use super::copies::{Copies, Versions};
use super::history::History;
use super::session::Session;
use super::{latest, log, state};
use crate::model::decision::Decision;
use crate::model::path::FilePath;

const WAIT_TO_SHRED: Duration = Duration::from_secs(3);

/// Stores what a decision says of files. The order is such that a kill at any point loses nothing: until a file's
/// latest version is noted, the next look finds the change again.
pub fn changes(state: &Path, copies: &Copies, decision: &Decision) -> io::Result<()> {
    let mut latest = decision.latest.clone();
    log::append_linked(state, &decision.records, &mut latest)?;
    latest::save(state, &latest)?;
    decision.news.iter().try_for_each(|(caller, news)| CallFile::of(state, caller).tell(news))?;
    decision.notes.iter().try_for_each(|note| Session::new(state, &note.session).leave_note(&note.message))?;
    sync_loss(state, copies, decision)?;
    shred(state, copies, &decision.shredded)
}

/// Stores what it says of the session and the agent that the event came from.
pub fn session(session: &Session, agent: &str, decision: &Decision) -> io::Result<()> {
    decision.marks.iter().try_for_each(|mark| session.mark(mark))?;
    decision.unmarks.iter().try_for_each(|mark| session.unmark(mark))?;
    session.note_writes(&decision.writes)?;
    let mut seen = decision.seen.iter().filter(|(_, marks)| !marks.is_empty());
    seen.try_for_each(|(path, marks)| session.see(agent, path, marks))
}

/// What the user is about to be offered has to outlast a power cut. A restore brings back all of the call's files, and
/// git may have gone with those that it held.
fn sync_loss(state: &Path, copies: &Copies, Decision { lost, records, .. }: &Decision) -> io::Result<()> {
    if lost.is_empty() && records.iter().all(|record| record.commits.is_empty()) {
        return Ok(());
    }
    copies.mark_lost(lost)?;
    copies.sync(records.iter().filter_map(|record| record.before).chain(lost.iter().copied()))?;
    state::sync_log(state)
}

/// Destroys every version that the log knows of the files.
fn shred(state: &Path, copies: &Copies, files: &[FilePath]) -> io::Result<()> {
    if files.is_empty() {
        return Ok(());
    }
    copies.forget(&Versions::of(files, &History::local(state), &[])?, WAIT_TO_SHRED).map(drop)
}
