//! What the steps of a command have done so far, and the hints that this adds up to.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::location::Location;
use super::stream::Stream;
use crate::model::hints::{Hints, Intent, Named};

const MAX_NAMED: usize = 20_000;
/// For each of the other lists in the hints.
const MAX_OTHERS: usize = 100;

#[derive(Default)]
pub struct Ledger {
    pub hints: Hints,
    /// What the command itself has put into files, for when a later step reads or moves them.
    pub contents: HashMap<Location, Stream>,
    /// The files that steps have opened to read, in order.
    pub read: Vec<Location>,
    pub made_folders: HashSet<PathBuf>,
    /// All that some step removes, whatever a later one puts in its place.
    pub removed: HashSet<PathBuf>,
    /// Files among which a step picks by a test that cannot be worked out.
    pub candidates: Vec<Location>,
    /// Some step removes or edits a file whose name only the run gives.
    pub harms_unnamed: bool,
    pub forces_push: bool,
    /// The pattern and replacement of each substitution that was made in place.
    pub substitutions: HashSet<(String, String)>,
    /// Some step may put back any file.
    pub may_undo: bool,
    /// Some step so far may have ended the command with success.
    pub may_have_exited: bool,
    may_write: bool,
    may_have_written_anything: bool,
    has_edited: bool,
    /// Some other program has run since an edit, as a test does before the edit is taken back.
    has_tried_edit: bool,
    /// Two edits of one file cannot be told apart afterwards.
    edits_overlap: bool,
    index: HashMap<PathBuf, usize>,
}

impl Ledger {
    /// A step does more than read, but changes no file that it does not name.
    pub fn may_write(&mut self) {
        self.may_write = true;
    }

    pub fn may_write_anything(&mut self) {
        self.may_write = true;
        self.may_have_written_anything = true;
        self.has_tried_edit = self.has_edited;
        for heredoc in &mut self.hints.heredocs {
            heredoc.is_final = false;
        }
    }

    /// A step may write anything, and may take back what earlier steps did.
    pub fn may_undo_anything(&mut self) {
        self.may_write_anything();
        self.may_undo = true;
    }

    /// A step changes what is in the file or folder. The path of `change` is filled in here.
    pub fn change(&mut self, file: &Location, mut change: Named) {
        self.may_write = true;
        let is_edit = change.intent == Intent::Edit;
        self.has_edited |= is_edit;
        if change.intent != Intent::Mention {
            self.contents.remove(file);
        }
        let Some(path) = file.path().filter(|_| self.index.len() < MAX_NAMED) else {
            self.hints.edits_unnamed |= is_edit;
            self.harms_unnamed |= is_edit || change.intent.removes();
            self.may_undo |= is_edit && self.has_tried_edit;
            return self.may_write_anything();
        };
        change.path = path.to_owned();
        if change.intent == Intent::Remove {
            self.removed.insert(path.to_owned());
        }
        if change.intent != Intent::Mention {
            for heredoc in self.hints.heredocs.iter_mut().filter(|heredoc| heredoc.is_final) {
                heredoc.is_final = !heredoc.path.starts_with(path);
            }
        }
        let Some(&at) = self.index.get(path) else {
            self.index.insert(path.to_owned(), self.hints.named.len());
            return self.hints.named.push(change);
        };
        let earlier = &mut self.hints.named[at];
        if is_edit && earlier.intent == Intent::Edit {
            self.edits_overlap = true;
            self.may_undo |= self.has_tried_edit;
        }
        combine(earlier, change);
    }

    /// Whether no step so far may have changed or moved the file.
    pub fn is_untouched(&self, path: &Path) -> bool {
        !self.may_have_written_anything && !path.ancestors().any(|path| self.index.contains_key(path))
    }

    pub fn into_hints(self) -> Hints {
        let mut hints = self.hints;
        for edit in hints.named.iter_mut().filter(|named| named.intent == Intent::Edit) {
            if self.may_undo || hints.edits_unnamed {
                edit.intent = Intent::Amend;
            } else if self.edits_overlap {
                edit.step = 0;
            }
        }
        Hints { only_reads: !self.may_write, edits_unnamed: hints.edits_unnamed && !self.may_undo, ..hints }
    }
}

/// Adds to one of the hints' lists, unless that is full.
pub fn add<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if list.len() < MAX_OTHERS && !list.contains(&item) {
        list.push(item);
    }
}

/// Adds one more change to what a file's changes so far mean.
fn combine(earlier: &mut Named, later: Named) {
    use Intent::{Amend, Edit, Empty, Mention, Overwrite, Shred};
    let intent = match (earlier.intent, later.intent) {
        (_, Mention) | (Shred, _) => return,
        (Mention, _) | (Edit, Edit) => later.intent,
        // The later step may take the earlier one back.
        (Edit | Amend, Edit | Amend) | (Edit, Overwrite) => Amend,
        (Empty, Amend) => Overwrite,
        (_, Edit | Amend) => earlier.intent,
        _ => later.intent,
    };
    let builds_on_earlier = matches!(later.intent, Edit | Amend);
    let may_leave_nothing = later.may_leave_nothing || (builds_on_earlier && earlier.may_leave_nothing);
    let is_read_too = later.is_read_too || (builds_on_earlier && earlier.is_read_too);
    *earlier = Named { intent, may_leave_nothing, is_read_too, ..later };
}
