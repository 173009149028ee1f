//! The verdict on a file tool's call, and the words for it.

use super::command::way_back;
use super::landing::{self, Damage, Landing};
use super::receipt;
use crate::model::change::Change;
use crate::model::file::Found;
use crate::model::finding::{Finding, Rule};
use crate::model::hash::Hash;
use crate::model::lines::{self, describe, plural};
use crate::model::path::printable;
use crate::model::record::Verdict;
use crate::model::text::{Text, without_habits};

/// What is known of a finished call, apart from the disk.
pub struct Facts<'a> {
    pub path: &'a str,
    pub tool: &'a str,
    pub change: &'a Change<'a>,
    pub failed: bool,
    /// The user changed the proposal, so the call does not tell all that was written.
    pub user_modified: bool,
    /// Whether the file was written, and another hook runs after each write.
    pub may_be_fixed: &'a dyn Fn() -> bool,
}

/// The text that the change was applied to, and the text that it should have given.
pub struct Texts<'a> {
    pub before: Option<&'a str>,
    pub expected: Option<&'a str>,
    pub before_hash: Option<Hash>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub verdict: Verdict,
    pub reason: &'static str,
    /// Where damage starts, or the lines of the new text that a fixer trimmed.
    pub lines: Vec<usize>,
}

impl Default for Outcome {
    fn default() -> Self {
        Self::of(Verdict::Unverified, "")
    }
}

impl Outcome {
    pub fn of(verdict: Verdict, reason: &'static str) -> Self {
        Self { verdict, reason, lines: Vec::new() }
    }

    /// Whether it is damage that a second writer could explain.
    pub fn could_be_another_change(&self) -> bool {
        self.verdict == Verdict::Corrupt && ![Damage::CutShort, Damage::Padded].map(<&str>::from).contains(&self.reason)
    }
}

const MISSING: &str = "file missing";
const UNCHANGED: &str = "file unchanged";
const UNDONE: &str = "undone by a fixer";

pub fn judge(facts: &Facts<'_>, texts: &Texts<'_>, disk: &Found, text: &Text<'_>) -> Outcome {
    let outcome = match disk {
        Found::Unreadable(why) => Outcome::of(Verdict::Unverified, why),
        Found::Missing => Outcome::of(Verdict::Lost, MISSING),
        Found::File(content) => judge_text(facts, texts, text, texts.before_hash == Some(content.state.hash)),
    };
    match outcome.verdict {
        // A call often fails because someone else changed the file, so only a broken write is put down to it.
        Verdict::Corrupt if facts.failed && !outcome.could_be_another_change() && disk.hash() != texts.before_hash => {
            outcome
        }
        Verdict::Verified if facts.failed && disk.hash() != texts.before_hash && texts.before != texts.expected => {
            outcome
        }
        _ if facts.failed => Outcome::of(Verdict::Failed, ""),
        Verdict::Corrupt if facts.user_modified && outcome.could_be_another_change() => {
            Outcome::of(Verdict::Altered, "changed by the user")
        }
        _ => outcome,
    }
}

fn judge_text(facts: &Facts<'_>, texts: &Texts<'_>, disk: &Text<'_>, same_bytes: bool) -> Outcome {
    let Some(expected) = texts.expected else { return judge_blind(facts, texts, &disk.body, same_bytes) };
    let converts =
        matches!(facts.change, Change::Write(content) if same_bytes && Text::of(content).endings != disk.endings);
    let before = texts.before.unwrap_or_default();
    let is_undone = disk.body == before && before != expected && !before.is_empty() && (facts.may_be_fixed)();
    if let Some(lines) = is_undone.then(|| landing::undone::by_fixer(facts.path, before, expected)).flatten() {
        return Outcome { lines, ..Outcome::of(Verdict::Altered, UNDONE) };
    } else if same_bytes && (converts || expected != disk.body) {
        return Outcome::of(Verdict::Lost, UNCHANGED);
    }
    match landing::compare(facts.path, before, expected, &disk.body) {
        Landing::Exact => Outcome::of(Verdict::Verified, ""),
        Landing::Altered { trimmed } => Outcome { lines: trimmed, ..Outcome::of(Verdict::Altered, "") },
        Landing::Absent => Outcome::of(Verdict::Lost, if disk.body == before { UNCHANGED } else { "change missing" }),
        Landing::Damaged(..) if is_plain_replacement(facts, texts, &disk.body) => Outcome::of(Verdict::Verified, ""),
        // Hooks strip notebooks of their outputs and metadata.
        Landing::Damaged(Damage::LinesMissing, _) if matches!(facts.change, Change::Cell { .. }) => {
            Outcome::of(Verdict::Altered, "")
        }
        Landing::Damaged(damage, line) => {
            Outcome { verdict: Verdict::Corrupt, reason: damage.into(), lines: vec![line] }
        }
    }
}

/// Whether the disk holds what a client with none of the known habits would write.
fn is_plain_replacement(facts: &Facts<'_>, texts: &Texts<'_>, disk: &str) -> bool {
    let (Change::Replace(replacements), Some(before)) = (facts.change, texts.before) else { return false };
    let deletions = replacements.iter().all(|asked| asked.new.is_empty() && asked.all);
    deletions && replacements.iter().fold(before.to_owned(), |text, asked| text.replace(&*asked.old, "")) == disk
}

/// With no expectation, a loss can still be plain, but a success cannot.
fn judge_blind(facts: &Facts<'_>, texts: &Texts<'_>, disk: &str, same_bytes: bool) -> Outcome {
    let last = match facts.change {
        Change::Replace(replacements) => replacements.last().filter(|asked| !asked.new.trim().is_empty()),
        _ => None,
    };
    let squeezed = |text: &str| {
        without_habits(text).filter(|unit| *unit > 0x7f || (*unit as u8).is_ascii_alphanumeric()).collect::<Vec<_>>()
    };
    let lacks =
        |new: &str| !String::from_utf16_lossy(&squeezed(disk)).contains(&String::from_utf16_lossy(&squeezed(new)));
    match last {
        _ if same_bytes && !matches!(facts.change, Change::Cell { .. }) => Outcome::of(Verdict::Lost, UNCHANGED),
        Some(_) if disk.is_empty() => {
            Outcome { verdict: Verdict::Corrupt, reason: Damage::CutShort.into(), lines: vec![1] }
        }
        Some(asked) if disk.contains(&*asked.old) && lacks(&asked.new) => Outcome::of(Verdict::Lost, "change missing"),
        _ if texts.before.is_some_and(|before| before == disk) => Outcome::of(Verdict::Lost, UNCHANGED),
        _ if texts.before.is_some() => {
            Outcome::of(Verdict::Unverified, "the call does not apply to the earlier content")
        }
        _ => Outcome::of(Verdict::Unverified, "the earlier content is unknown"),
    }
}

/// The alarm for a fault. It says exactly what is on disk, since a model takes exit 2 to have undone something.
pub fn alarm(facts: &Facts<'_>, texts: &Texts<'_>, outcome: &Outcome, disk: &str) -> Option<Finding> {
    let extent = |text: &str| format!("{}, {}", plural(lines::count(text), "line"), plural(text.len(), "byte"));
    let call = format!("the {} of {}", facts.tool, printable(facts.path));
    Some(match (outcome.verdict, outcome.reason) {
        (Verdict::Lost, MISSING) => Rule::Lost.says(format!("{call} was reported as done, but the file does not exist. Write it again.")),
        (Verdict::Lost, reason) => Rule::Lost.says(format!(
            "{call} was reported as done, but {} ({}). Read it, and make the change again.",
            if reason == UNCHANGED { "the file on disk is unchanged" } else { "the file on disk does not have the change" },
            extent(disk)
        )),
        (Verdict::Corrupt, reason) => Rule::Corrupt.says(format!(
            "after {call}, the file on disk is {reason} at {}. It now has {}{}. Nothing was undone: Read it and mend it.",
            describe(outcome.lines.iter().copied()),
            extent(disk),
            texts.expected.map_or_else(String::new, |expected| format!(", and should have {}", extent(expected))),
        )),
        _ => return None,
    })
}

/// `has_copy` is `None` if the call replaced nothing.
pub fn with_way_back(mut alarm: Finding, path: &str, has_copy: Option<bool>) -> Finding {
    alarm.text.extend(has_copy.map(|has_copy| format!(" What it held was replaced.{}", way_back(path, has_copy))));
    alarm
}

/// The receipt for what a fixer took from a change that it let through.
pub fn fixed(path: &str, outcome: &Outcome) -> Option<String> {
    (outcome.reason == UNDONE || outcome.verdict == Verdict::Altered && !outcome.lines.is_empty())
        .then(|| receipt::trimmed(path, &outcome.lines))
}
