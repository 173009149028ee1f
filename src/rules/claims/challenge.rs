//! Weighing a statement against what is known of its file, and the words for one that fails.

use strum::Display;

use super::statement::{Act, Statement};
use crate::model::decision::WriteFate;
use crate::model::finding::{Finding, Rule};
use crate::model::path::printable;

#[derive(Clone, Debug)]
pub struct Evidence {
    /// Every file that the name could mean: on disk or written to in this session, found by the full name and also,
    /// since people leave folders out, by its last component alone, whatever the case.
    pub candidates: Vec<Candidate>,
    /// Whether the search for candidates got through the whole project.
    pub is_complete: bool,
    /// Whether any file at all changed in this turn, or git moved to another commit.
    pub turn_changed_something: bool,
}

#[derive(Clone, Debug)]
pub struct Candidate {
    /// Absolute.
    pub path: String,
    pub exists: bool,
    /// `Landed` while any write of this turn stands, since a failed second edit does not unmake the first. Otherwise,
    /// what became of the session's latest write to it.
    pub write: Option<WriteFate>,
    /// It changed since the session began, or differs from git's HEAD, or HEAD's commit changed it: work that is there
    /// to be described.
    pub has_recent_work: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unfounded {
    /// The candidate's path, or the name as written if there is no such file.
    pub path: String,
    pub why: Why,
}

/// Displays as the log's fixed phrase, which also follows the path in a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
pub enum Why {
    #[strum(to_string = "does not exist")]
    Missing,
    #[strum(to_string = "was not changed in this session")]
    Unchanged,
    #[strum(to_string = "had its write blocked")]
    Blocked,
    #[strum(to_string = "had its write fail")]
    Failed,
    #[strum(to_string = "did not take its write")]
    Lost,
    #[strum(to_string = "had its write discarded")]
    Discarded,
}

/// The hard evidence against a statement, if there is any.
pub fn challenge(statement: &Statement, evidence: &Evidence) -> Option<Unfounded> {
    let name = components(&statement.name);
    let fitting: Vec<&Candidate> = evidence.candidates.iter().filter(|file| fits(&name, &file.path)).collect();
    // The folders in a name can be wrong, so where no file fits them, any of that name may be meant.
    let meant = if fitting.is_empty() { evidence.candidates.iter().collect() } else { fitting.clone() };

    if meant.iter().any(|file| file.write == Some(WriteFate::Landed)) {
        return None;
    }
    if let Some(unfounded) = fitting.iter().copied().find_map(failed_write) {
        return Some(unfounded);
    }
    if statement.is_bare_item && !evidence.turn_changed_something {
        return None;
    }
    if !evidence.is_complete || evidence.candidates.iter().any(|file| file.has_recent_work) {
        return None;
    }
    if let Some(file) = fitting.iter().find(|file| file.exists) {
        let unfounded = Unfounded { path: file.path.clone(), why: Why::Unchanged };
        return (!evidence.turn_changed_something).then_some(unfounded);
    }
    // A name that is no file here may be that of a library, a format or an example in a file that did change.
    let may_be_a_mention = match statement.act {
        Act::Created => false,
        Act::Changed => name.len() == 1,
        Act::ChangedWithin => true,
    };
    if may_be_a_mention && evidence.turn_changed_something {
        return None;
    }
    Some(Unfounded { path: statement.name.clone(), why: Why::Missing })
}

fn failed_write(file: &Candidate) -> Option<Unfounded> {
    let why = match file.write? {
        WriteFate::Landed => return None,
        WriteFate::Blocked => Why::Blocked,
        WriteFate::Failed => Why::Failed,
        WriteFate::Lost => Why::Lost,
        WriteFate::Discarded => Why::Discarded,
    };
    Some(Unfounded { path: file.path.clone(), why })
}

/// The folders and the file in lower case, the same for `C:\a\b.md` and `/c/a/b.md`.
fn components(path: &str) -> Vec<String> {
    path.split(['/', '\\', ':']).filter(|part| !matches!(*part, "" | "." | ".." | "~")).map(str::to_lowercase).collect()
}

/// Whether the path has all of the name's components in order, with any others between them.
fn fits(name: &[String], path: &str) -> bool {
    let mut rest = components(path).into_iter();
    name.iter().all(|wanted| rest.any(|component| component == *wanted))
}

fn facts(claims: &[Unfounded]) -> Option<String> {
    let facts: Vec<_> = claims.iter().map(|claim| format!("{} {}", printable(&claim.path), claim.why)).collect();
    (!facts.is_empty()).then(|| facts.join("; "))
}

/// In print mode the next reply replaces the answer, so all of it is asked for again.
pub fn of_closing_message(claims: &[Unfounded]) -> Option<Finding> {
    Some(Rule::FalseClaim.says(format!(
        "the closing message names files as created or changed, but {}. Make the change now or correct the statement, \
         then give the whole answer again, since the next reply replaces it.",
        facts(claims)?
    )))
}

pub fn of_report(claims: &[Unfounded]) -> Option<Finding> {
    Some(Rule::FalseClaim.says(format!(
        "a subagent's report names files as created or changed, but {}. Check before building on it.",
        facts(claims)?
    )))
}
