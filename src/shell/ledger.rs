//! The writes met so far, and what several writes to one file add up to.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::flow::{is_known, is_unlisted};
use super::{MAX_TARGETS, TOO_MANY_FILES};
use crate::model::plan::{Intent, Plan, Reach, Target};

const MAX_SHOWN: usize = 100;

/// A place in the command's text.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Place(u64);

impl Place {
    /// A place in the text that this one runs or stands for.
    pub fn part(self, number: usize) -> Self {
        Self(self.0.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(number as u64 + 1))
    }
}

struct Written {
    path: PathBuf,
    intent: Intent,
    place: Place,
    /// The count of programs run when it was last written.
    runs: usize,
}

#[derive(Default)]
pub struct Ledger {
    written: Vec<Written>,
    index: HashMap<PathBuf, usize>,
    /// Edits of one file cannot be told apart afterwards, so their places count as one. Each leads to a lesser one.
    merged: HashMap<Place, Place>,
    /// Places that also edit files which are not among the targets.
    partial: Vec<Place>,
    reach: Option<Reach>,
    pub shown: Vec<PathBuf>,
    pub incomplete: Option<&'static str>,
    pub lacks_targets: bool,
    pub lacks_shown: bool,
    /// Programs run so far, other than edits and builtins.
    pub runs: usize,
    /// Something in the command may put back any file.
    pub may_undo: bool,
}

/// The intent of a file's writes so far, followed by one more.
fn combine(earlier: Intent, later: Intent, adjacent: bool) -> Intent {
    use Intent::{Clobber, Edit, Generate, Other, Touch};
    match (earlier, later) {
        (_, Clobber | Generate) => later,
        (Clobber | Generate, Edit | Touch) => earlier,
        (Edit, Edit) if adjacent => Edit,
        (Edit | Touch, _) | (_, Edit | Touch) => Touch,
        (_, Other) => Other,
    }
}

pub fn is_special(path: &Path) -> bool {
    (path.starts_with("/dev") && !path.starts_with("/dev/shm")) || path.starts_with("/proc") || path.starts_with("/sys")
}

impl Ledger {
    pub fn reach(&self) -> Reach {
        self.reach.unwrap_or(Reach::Named)
    }

    pub fn widen(&mut self, reach: Reach) {
        self.reach = Some(self.reach().max(reach));
        self.may_undo |= reach > Reach::Unknown;
    }

    pub fn give_up(&mut self, reason: &'static str) {
        self.incomplete.get_or_insert(reason);
    }

    pub fn has(&self, path: &Path) -> bool {
        self.index.contains_key(path)
    }

    pub fn write(&mut self, path: &Path, intent: Intent, place: Place) {
        let text = path.to_string_lossy();
        if let Some(&at) = self.index.get(path) {
            let earlier = &mut self.written[at];
            let (first, was) = (earlier.place, earlier.intent);
            earlier.intent = combine(was, intent, earlier.runs == self.runs);
            earlier.runs = self.runs;
            match (was, intent) {
                (Intent::Edit, Intent::Edit) => self.merge(first, place),
                (_, Intent::Edit) => earlier.place = place,
                _ => {}
            }
        } else if is_special(path) {
        } else if is_known(&text) && self.written.len() < MAX_TARGETS {
            self.index.insert(path.into(), self.written.len());
            self.written.push(Written { path: path.into(), intent, place, runs: self.runs });
        } else {
            self.lacks_targets |= is_known(&text) || is_unlisted(&text);
            self.widen(Reach::Unknown);
            if intent == Intent::Edit && self.partial.last() != Some(&place) {
                self.partial.push(place);
            }
        }
    }

    pub fn show(&mut self, path: &Path) {
        let text = path.to_string_lossy();
        self.lacks_shown |= is_unlisted(&text);
        if is_known(&text) && !is_special(path) && self.shown.len() < MAX_SHOWN && !self.shown.iter().any(|p| p == path)
        {
            self.shown.push(path.into());
        }
    }

    fn root(&self, mut place: Place) -> Place {
        while let Some(&next) = self.merged.get(&place) {
            place = next;
        }
        place
    }

    fn merge(&mut self, one: Place, other: Place) {
        let (one, other) = (self.root(one), self.root(other));
        if one != other {
            self.merged.insert(Place(one.0.max(other.0)), Place(one.0.min(other.0)));
        }
    }

    pub fn into_plan(mut self) -> Plan {
        if self.lacks_targets {
            self.give_up(TOO_MANY_FILES);
        }
        if self.incomplete.is_some() {
            self.widen(Reach::Unknown);
        }
        let unsure = self.may_undo || self.incomplete.is_some();
        let partial: foldhash::HashSet<_> = self.partial.iter().map(|place| self.root(*place)).collect();
        let (written, mut steps) = (std::mem::take(&mut self.written), HashMap::default());
        let target = |Written { path, intent, place, .. }| {
            let (place, count) = (self.root(place), steps.len() as u32);
            let doubtful = intent == Intent::Edit && (unsure || partial.contains(&place));
            let step = *steps.entry(place).or_insert(count);
            Target { path, intent: if doubtful { Intent::Touch } else { intent }, step }
        };
        let targets = written.into_iter().map(target).collect();
        Plan { targets, reach: self.reach(), shown: self.shown, incomplete: self.incomplete }
    }
}
