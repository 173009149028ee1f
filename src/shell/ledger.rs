//! What the steps of a command have done so far, and the hints that this adds up to.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::location::Location;
use super::stream::Stream;
use crate::model::hints::{Backticks, GitUse, Heredoc, Hints, Intent, Named};

const MAX_NAMED: usize = 20_000;
/// For each of: heredocs, heredocs with backticks, folders entered.
const MAX_OTHERS: usize = 64;

/// What one step does to one file.
#[derive(Clone, Copy)]
pub struct Change {
    pub intent: Intent,
    pub step: u32,
    pub may_leave_nothing: bool,
    pub is_read_too: bool,
}

struct Record {
    named: Named,
    /// The value of `Ledger::unknowns` at the latest change.
    unknowns: usize,
}

#[derive(Default)]
pub struct Ledger {
    /// The hints that need no adding up.
    pub hints: Hints,
    /// What the command itself has put into files, for when a later step reads or moves them.
    pub contents: HashMap<Location, Stream>,
    pub made_folders: HashSet<PathBuf>,
    /// The pattern and replacement of each substitution that was made in place.
    pub substitutions: HashSet<(String, String)>,
    /// Some step may put back any file.
    pub may_undo: bool,
    /// Some step so far may have ended the command with success.
    pub may_have_exited: bool,
    may_write: bool,
    /// How many steps so far may have changed any file.
    unknowns: usize,
    records: Vec<Record>,
    index: HashMap<PathBuf, usize>,
    /// Two edits of one file cannot be told apart afterwards, so their steps count as one. Each leads to a lower one.
    merged_steps: HashMap<u32, u32>,
    /// Steps that also edit files with unknown names.
    open_steps: HashSet<u32>,
}

impl Ledger {
    /// A step does more than read, but changes no file that it does not name.
    pub fn may_write(&mut self) {
        self.may_write = true;
    }

    pub fn may_write_anything(&mut self) {
        self.may_write = true;
        self.unknowns += 1;
        for heredoc in &mut self.hints.heredocs {
            heredoc.is_final = false;
        }
    }

    pub fn use_git(&mut self, git: GitUse) {
        self.may_write_anything();
        self.may_undo = true;
        self.hints.git = self.hints.git.max(git);
    }

    pub fn enter(&mut self, folder: &Location) {
        let entered = &mut self.hints.entered;
        if let Location::Known(path) = folder
            && entered.len() < MAX_OTHERS
            && !entered.contains(path)
        {
            entered.push(path.clone());
        }
    }

    /// A step changes what is in the file or folder.
    pub fn change(&mut self, file: &Location, change: Change) {
        self.contents.remove(file);
        if let Location::Known(path) = file {
            for heredoc in self.hints.heredocs.iter_mut().filter(|heredoc| heredoc.is_final) {
                heredoc.is_final = !heredoc.path.starts_with(path);
            }
            if let Some(&at) = self.index.get(path) {
                return self.change_again(at, change);
            }
        }
        self.name(file, change);
    }

    /// A step names the file, which says nothing new if an earlier one did.
    pub fn name(&mut self, file: &Location, change: Change) {
        self.may_write = true;
        let Change { intent, step, may_leave_nothing, is_read_too } = change;
        match file {
            Location::Known(path) if self.index.contains_key(path) => {}
            Location::Known(path) if self.records.len() < MAX_NAMED => {
                self.index.insert(path.clone(), self.records.len());
                let named = Named { path: path.clone(), intent, step, may_leave_nothing, is_read_too };
                self.records.push(Record { named, unknowns: self.unknowns });
            }
            _ => {
                self.may_write_anything();
                if intent == Intent::Edit {
                    self.open_steps.insert(step);
                }
            }
        }
    }

    fn change_again(&mut self, at: usize, change: Change) {
        let Record { named, unknowns } = &mut self.records[at];
        let earlier_step = named.step;
        let edits_again = named.intent == Intent::Edit && change.intent == Intent::Edit;
        // Edit, test, edit: the second edit often takes the first back.
        let was_tried = *unknowns < self.unknowns;
        named.intent = if edits_again && was_tried { Intent::Amend } else { combine(named.intent, change.intent) };
        named.may_leave_nothing = change.may_leave_nothing || (named.may_leave_nothing && keeps_content(change.intent));
        named.step = change.step;
        named.is_read_too |= change.is_read_too;
        *unknowns = self.unknowns;
        if edits_again {
            self.merge_steps(earlier_step, change.step);
        }
    }

    /// Whether no step so far may have changed or moved the file.
    pub fn is_untouched(&self, path: &Path) -> bool {
        self.unknowns == 0 && !path.ancestors().any(|path| self.index.contains_key(path))
    }

    pub fn add_heredoc(&mut self, heredoc: Heredoc) {
        if self.hints.heredocs.len() < MAX_OTHERS {
            self.hints.heredocs.push(heredoc);
        }
    }

    pub fn add_backticks(&mut self, backticks: Backticks) {
        if self.hints.backticks.len() < MAX_OTHERS {
            self.hints.backticks.push(backticks);
        }
    }

    fn merge_steps(&mut self, one: u32, other: u32) {
        let one = self.lowest_step(one);
        let other = self.lowest_step(other);
        if one != other {
            self.merged_steps.insert(one.max(other), one.min(other));
        }
    }

    fn lowest_step(&self, mut step: u32) -> u32 {
        while let Some(&lower) = self.merged_steps.get(&step) {
            step = lower;
        }
        step
    }

    pub fn into_hints(mut self) -> Hints {
        let open_steps: HashSet<_> = self.open_steps.iter().map(|step| self.lowest_step(*step)).collect();
        let mut numbers = HashMap::default();
        for Record { mut named, .. } in std::mem::take(&mut self.records) {
            let step = self.lowest_step(named.step);
            if named.intent == Intent::Edit && (self.may_undo || open_steps.contains(&step)) {
                named.intent = Intent::Amend;
            }
            // The backup that `sed -i.bak` makes is no part of the edit's step.
            let next_number = numbers.len() as u32;
            named.step = *numbers.entry((step, named.intent == Intent::Edit)).or_insert(next_number);
            self.hints.named.push(named);
        }
        Hints { only_reads: !self.may_write, edits_unnamed: !open_steps.is_empty() && !self.may_undo, ..self.hints }
    }
}

/// Whether a change builds on what is in the file.
fn keeps_content(intent: Intent) -> bool {
    matches!(intent, Intent::Edit | Intent::Amend)
}

/// What a file's changes so far and one more mean together.
fn combine(earlier: Intent, later: Intent) -> Intent {
    use Intent::{Amend, Edit, Empty, Mention, Overwrite, Shred};
    match (earlier, later) {
        (Mention, _) => later,
        (Shred, _) => Shred,
        (Edit, Edit) => later,
        // The later step may take the earlier one back.
        (Edit, Overwrite) => Amend,
        _ if keeps_content(earlier) && keeps_content(later) => Amend,
        (Empty, Amend) => Overwrite,
        _ if keeps_content(later) => earlier,
        _ => later,
    }
}
