//! The verdict on a file for which a call said what it was to become, and the words for it.

use crate::model::change::Change;
use crate::model::file::{OnDisk, Unreadable};
use crate::model::finding::{Finding, Rule};
use crate::model::lines::{self, plural};
use crate::model::path::printable;
use crate::model::record::Verdict;
use crate::model::text::Text;
use crate::rules::compare::{self, Comparison, Damage};

/// What is known of a finished call, apart from the disk.
pub struct Asked<'a> {
    pub path: &'a str,
    pub change: &'a Change<'a>,
    /// The text that the change was applied to.
    pub before: Option<&'a str>,
    /// The text that it should have given.
    pub expected: Option<&'a str>,
    /// The file has the very bytes that it had.
    pub is_as_before: bool,
    pub failed: bool,
    /// The user changed the proposal, so the call does not tell all that was written.
    pub user_modified: bool,
    /// The file has another stamp than before the call.
    pub was_written: bool,
    /// Whether another hook follows edits.
    pub has_fixer: &'a dyn Fn() -> bool,
}

/// A verdict, with its reason.
#[derive(Clone, Debug, PartialEq)]
pub enum Judgement {
    Verified,
    /// With the changed lines that another hook has rewritten.
    Altered(Vec<usize>),
    /// Another hook took the whole change back, at these lines.
    UndoneByFixer(Vec<usize>),
    ChangedByUser,
    Lost(Absence),
    /// With the line at which the damage starts.
    Corrupt(Damage, usize),
    Failed,
    Unreadable(Unreadable),
    Unverified(Doubt),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
pub enum Absence {
    #[strum(serialize = "file missing")]
    FileMissing,
    #[strum(serialize = "file unchanged")]
    FileUnchanged,
    #[strum(serialize = "change missing")]
    ChangeMissing,
    #[strum(serialize = "file still there")]
    NotRemoved,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
pub enum Doubt {
    #[strum(serialize = "the call does not apply to the earlier content")]
    DoesNotApply,
    #[strum(serialize = "the earlier content is unknown")]
    EarlierUnknown,
    #[strum(serialize = "another call changed it at the same time")]
    Contested,
    #[strum(serialize = "staged for review")]
    Staged,
}

impl Judgement {
    pub fn verdict(&self) -> Verdict {
        match self {
            Self::Verified => Verdict::Verified,
            Self::Altered(_) | Self::UndoneByFixer(_) | Self::ChangedByUser => Verdict::Altered,
            Self::Lost(_) => Verdict::Lost,
            Self::Corrupt(..) => Verdict::Corrupt,
            Self::Failed => Verdict::Failed,
            Self::Unreadable(_) | Self::Unverified(_) => Verdict::Unverified,
        }
    }

    /// The log's phrase.
    pub fn reason(&self) -> &'static str {
        match self {
            Self::Verified | Self::Altered(_) | Self::Failed => "",
            Self::UndoneByFixer(_) => "undone by a fixer",
            Self::ChangedByUser => "changed by the user",
            Self::Lost(absence) => absence.into(),
            Self::Corrupt(damage, _) => damage.into(),
            Self::Unreadable(why) => why.into(),
            Self::Unverified(doubt) => doubt.into(),
        }
    }

    /// Whether it is damage that a second writer could explain.
    pub fn could_be_another_change(&self) -> bool {
        matches!(self, Self::Corrupt(damage, _) if !matches!(damage, Damage::CutShort | Damage::Padded))
    }
}

/// `text` is that of `disk`.
pub fn judge(asked: &Asked<'_>, disk: &OnDisk, text: &Text<'_>) -> Judgement {
    let judgement = match (asked.change, disk) {
        (Change::Remove, OnDisk::Missing) => Judgement::Verified,
        (Change::Remove, _) => Judgement::Lost(Absence::NotRemoved),
        (_, OnDisk::Unreadable(why)) => Judgement::Unreadable(*why),
        (_, OnDisk::Missing) => Judgement::Lost(Absence::FileMissing),
        (_, OnDisk::File(_)) => judge_text(asked, text),
    };
    if asked.failed {
        // A call often fails because someone else changed the file, so only a broken or a whole write is put down to it.
        let is_broken = matches!(judgement, Judgement::Corrupt(..)) && !judgement.could_be_another_change();
        let is_whole = judgement == Judgement::Verified && asked.before != asked.expected;
        return if !asked.is_as_before && (is_broken || is_whole) { judgement } else { Judgement::Failed };
    }
    if asked.user_modified && judgement.could_be_another_change() { Judgement::ChangedByUser } else { judgement }
}

fn judge_text(asked: &Asked<'_>, disk: &Text<'_>) -> Judgement {
    let Some(expected) = asked.expected else { return judge_blind(asked, &disk.body) };
    let turns_endings = || matches!(asked.change, Change::Write(content) if Text::of(content).endings != disk.endings);
    if expected == disk.body {
        let is_lost = asked.is_as_before && turns_endings();
        return if is_lost { Judgement::Lost(Absence::FileUnchanged) } else { Judgement::Verified };
    }
    if asked.is_as_before && (!asked.was_written || !(asked.has_fixer)()) {
        return Judgement::Lost(Absence::FileUnchanged);
    }
    if is_plain_deletion(asked, &disk.body) {
        return Judgement::Verified;
    }
    let comparison = compare::with_disk(asked.before.unwrap_or_default(), expected, &disk.body, asked.has_fixer);
    of_comparison(asked, comparison, &disk.body)
}

fn of_comparison(asked: &Asked<'_>, comparison: Comparison, disk: &str) -> Judgement {
    match comparison {
        Comparison::Exact => Judgement::Verified,
        Comparison::Altered => Judgement::Altered(Vec::new()),
        Comparison::Rewritten(lines) => Judgement::Altered(lines),
        Comparison::TakenBack(lines) => Judgement::UndoneByFixer(lines),
        Comparison::Absent if asked.before == Some(disk) => Judgement::Lost(Absence::FileUnchanged),
        Comparison::Absent => Judgement::Lost(Absence::ChangeMissing),
        // Hooks strip notebooks of their outputs and metadata.
        Comparison::Damaged(Damage::LinesMissing, _) if matches!(asked.change, Change::Cell { .. }) => {
            Judgement::Altered(Vec::new())
        }
        Comparison::Damaged(damage, line) => Judgement::Corrupt(damage, line),
    }
}

/// Whether the disk holds what a client would write that deletes each match and nothing after it.
fn is_plain_deletion(asked: &Asked<'_>, disk: &str) -> bool {
    let (Change::Replace(replacements), Some(before)) = (asked.change, asked.before) else { return false };
    let are_deletions = replacements.iter().all(|replacement| replacement.new.is_empty() && replacement.all);
    are_deletions && replacements.iter().fold(before.to_owned(), |text, gone| text.replace(&*gone.old, "")) == disk
}

/// The verdict when the call does not tell exactly what the file should hold.
fn judge_blind(asked: &Asked<'_>, disk: &str) -> Judgement {
    let is_cell = matches!(asked.change, Change::Cell { .. });
    if (asked.is_as_before && !is_cell) || asked.before == Some(disk) {
        return Judgement::Lost(Absence::FileUnchanged);
    }
    let comparison = match asked.change {
        Change::Replace(replacements) => {
            compare::with_inexact(asked.before.unwrap_or(disk), replacements, disk, asked.has_fixer)
        }
        _ => None,
    };
    match (comparison, asked.before) {
        // With no earlier text, a loss can still be plain, but a success cannot.
        (None | Some(Comparison::Altered), None) => Judgement::Unverified(Doubt::EarlierUnknown),
        (None, Some(_)) => Judgement::Unverified(Doubt::DoesNotApply),
        (Some(comparison), _) => of_comparison(asked, comparison, disk),
    }
}

/// The alarm for a fault. It says exactly what is on disk, since a model takes exit 2 to have undone something.
/// `write` is the word for what the call did, such as the tool's name.
pub fn alarm(asked: &Asked<'_>, write: &str, judgement: &Judgement, disk: &str) -> Option<Finding> {
    let extent = |text: &str| format!("{}, {}", plural(lines::count(text), "line"), plural(text.len(), "byte"));
    let call = || format!("the {} of {}", printable(write), printable(asked.path));
    let lost = |what: String| Some(Rule::Lost.says(format!("{} was reported as done, but {what}", call())));
    let again = "Read it, and make the change again.";
    match judgement {
        Judgement::Lost(Absence::FileMissing) => lost("the file does not exist. Write it again.".to_owned()),
        Judgement::Lost(Absence::NotRemoved) => lost("the file is still there. Remove it again.".to_owned()),
        Judgement::Lost(Absence::FileUnchanged) => lost(format!("the file on disk is unchanged ({}). {again}", extent(disk))),
        Judgement::Lost(Absence::ChangeMissing) => lost(format!("the file on disk does not have the change ({}). {again}", extent(disk))),
        Judgement::Corrupt(damage, line) => Some(Rule::Corrupt.says(format!(
            "after {}, the file on disk is {damage} at line {line}. It now has {}{}. Nothing was undone: read it and mend it.",
            call(),
            extent(disk),
            asked.expected.map_or_else(String::new, |expected| format!(", and should have {}", extent(expected))),
        ))),
        _ => None,
    }
}
