//! The links to take back, gathered by file.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::marks::is_partial_undo;
use crate::model::actor::Actor;
use crate::model::file::Version;
use crate::model::file_types::{has_rebuildable_name, is_secret, main_file};
use crate::model::hash::Hash;
use crate::model::path::{FilePath, file_name};
use crate::model::record::{Record, Verdict};
use crate::model::repository::Brought;

/// Whether a change goes back when its turn does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    Sure,
    /// Only if the user asks for it.
    Unsure,
    /// Git brought it from a commit or a stash entry, and git stays as it is.
    Gits,
}

/// One link, or a run of them with nothing in between. `None` stands for no file.
#[derive(Clone, Debug, PartialEq)]
pub struct Stretch {
    pub before: Option<Version>,
    pub after: Option<Version>,
    pub claim: Claim,
    /// The log's word for why `before` was not kept.
    pub no_copy: Option<String>,
}

/// A link as the log knows it, so that it can be marked as undone.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    pub path: FilePath,
    pub cause: String,
    pub claim: Claim,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Aim {
    /// To be without the stretches' changes, and keep later ones.
    #[default]
    TakeBack,
    /// To be as it was before them, whatever it holds now.
    Exactly,
    /// To be as it was before them, since it belongs to a database that goes back. They are later changes.
    Accompany,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Goal {
    /// Where the file is now.
    pub path: FilePath,
    /// Oldest first. There is none if the file ended as it began.
    pub stretches: Vec<Stretch>,
    pub sources: Vec<Source>,
    pub aim: Aim,
    /// Where the links moved it from, by however many steps.
    pub origin: Option<FilePath>,
    /// The changes to its content from the first of those moves on, wherever it was. Oldest first.
    pub since_move: Vec<Stretch>,
    /// Some call named the file, or a file tool wrote it.
    pub is_named: bool,
    pub is_by_file_tool: bool,
    pub is_ignored: bool,
    /// It went with a worktree that was made during the same turn, and held none of the user's work.
    pub is_transient: bool,
    /// Its first change brought work out of a stash entry that does not come back.
    pub is_from_stash: bool,
    /// These changes have been taken back once.
    pub was_undone: bool,
    /// Only some of their lines go back now.
    pub is_in_part: bool,
}

impl Source {
    pub fn sure(path: FilePath, cause: &str) -> Self {
        Self { path, cause: cause.to_owned(), claim: Claim::Sure }
    }
}

impl Stretch {
    pub fn new(before: Option<Version>, after: Option<Version>) -> Self {
        Self { before, after, claim: Claim::Sure, no_copy: None }
    }
}

/// Content that was not read is never the same as any.
pub fn is_same(one: Option<Version>, other: Option<Version>) -> bool {
    one == other && !one.is_some_and(Version::is_unread)
}

/// Takes links in the log's order.
#[derive(Default)]
pub struct Goals {
    by_path: BTreeMap<FilePath, Goal>,
    /// The way of each content that another was moved over, by its path and hash. In a swap, its own move comes later.
    displaced: HashMap<(FilePath, Option<Hash>), Option<Way>>,
}

/// A goal's `origin` and `since_move`.
type Way = (FilePath, Vec<Stretch>);

impl Goals {
    /// Takes in a link that is to go back.
    pub fn add(&mut self, link: &Record<'_>, claim: Claim) -> &mut Goal {
        let way = (!link.moved_from.is_empty()).then(|| self.way_to(link));
        let goal = self.by_path.entry(link.file()).or_insert_with(|| Goal { path: link.file(), ..Goal::default() });
        goal.aim = Aim::TakeBack;
        if let Some((origin, since_move)) = way {
            self.displaced.extend(link.before.map(|hash| ((link.file(), Some(hash)), goal.way())));
            (goal.origin, goal.since_move) = (Some(origin), since_move);
        } else if link.before_version().is_none() {
            goal.since_move.clear();
        }
        goal.note_since_move(link, claim);
        goal.add(link, claim);
        goal
    }

    /// The way of the content that the link has moved, up to that move.
    fn way_to(&mut self, link: &Record<'_>) -> Way {
        let from = FilePath::from_text(&link.moved_from);
        let displaced = self.displaced.remove(&(from.clone(), link.origin));
        displaced.unwrap_or_else(|| self.by_path.get(&from)?.way()).unwrap_or((from, Vec::new()))
    }

    /// Takes in a link that stays. It may move a file that is to go back, change a part of such a database, or have
    /// taken back some lines of these very changes.
    pub fn pass(&mut self, link: &Record<'_>) {
        let path = link.file();
        let destination = FilePath::from_text(&link.moved_to);
        let can_follow = |goal: &Goal| goal.after().is_some() && !self.by_path.contains_key(&destination);
        if is_partial_undo(link) {
            self.by_path.entry(path).and_modify(|goal| goal.add_partial_undo(link));
        } else if !link.moved_to.is_empty() && self.by_path.get(&path).is_some_and(can_follow) {
            let goal = self.by_path.remove(&path).unwrap_or_default();
            self.by_path.insert(destination.clone(), Goal { path: destination, ..goal });
        } else if !self.by_path.contains_key(&path) && self.has_part_of(main_file(&path)) {
            let stretches = vec![Stretch::new(link.before_version(), link.after_version())];
            self.by_path.insert(path.clone(), Goal { path, stretches, aim: Aim::Accompany, ..Goal::default() });
        }
    }

    fn has_part_of(&self, database: &str) -> bool {
        let mut from_it =
            self.by_path.range(FilePath::from_text(database)..).take_while(|(path, _)| path.starts_with(database));
        from_it.any(|(path, _)| main_file(path) == database)
    }

    /// Sorted by path.
    pub fn finish(self) -> Vec<Goal> {
        let mut goals: Vec<Goal> = self.by_path.into_values().collect();
        for goal in goals.iter_mut().filter(|goal| goal.aim == Aim::TakeBack) {
            let is_unbroken = goal.stretches.windows(2).all(|pair| pair[0].after == pair[1].before);
            if is_unbroken && !goal.is_from_stash && is_same(goal.before(), goal.after()) {
                goal.stretches.clear();
            }
            goal.stretches.retain(|stretch| !is_same(stretch.before, stretch.after));
        }
        goals
    }
}

impl Goal {
    pub fn exactly(path: FilePath, version: Option<Version>) -> Self {
        Self { path, stretches: vec![Stretch::new(version, None)], aim: Aim::Exactly, ..Self::default() }
    }

    /// The goal of having the file just as the link found it.
    pub fn as_before(link: &Record<'_>) -> Self {
        let mut goal = Self { path: link.file(), aim: Aim::Exactly, ..Self::default() };
        goal.add(link, Claim::Sure);
        // Whether the turns since then count as undone is for `undo` to say.
        goal.sources.clear();
        goal
    }

    fn add(&mut self, link: &Record<'_>, claim: Claim) {
        let before = link.before_version();
        let after = link.after_version();
        let source = Source { path: link.file(), cause: link.cause().to_owned(), claim };
        self.is_from_stash |=
            self.stretches.is_empty() && claim == Claim::Gits && link.brought() == Some(Brought::Stash);
        let is_known = self.sources.last() == Some(&source);
        match self.stretches.last_mut() {
            Some(last) if last.after == before && last.claim == claim => last.after = after,
            // A hook that was killed may have logged the change twice.
            Some(last) if last.after == after && is_known => {}
            _ => {
                let no_copy = (!link.no_copy.is_empty()).then(|| link.no_copy.to_string());
                self.stretches.push(Stretch { before, after, claim, no_copy });
            }
        }
        self.is_ignored = link.ignored && (self.is_ignored || self.sources.is_empty());
        if !is_known {
            self.sources.push(source);
        }
        self.is_named |= !link.unnamed;
        self.is_by_file_tool |= link.actor() == Actor::FileTool;
        self.is_transient = link.transient && link.verdict != Some(Verdict::Discarded);
    }

    fn way(&self) -> Option<Way> {
        Some((self.origin.clone()?, self.since_move.clone()))
    }

    fn note_since_move(&mut self, link: &Record<'_>, claim: Claim) {
        let has_moved = !link.moved_from.is_empty() || !self.since_move.is_empty();
        let Some(after) = link.after_version().filter(|_| has_moved) else { return };
        let before = Version { hash: link.source(), ..after };
        match self.since_move.last_mut() {
            Some(last) if last.after.is_some_and(|it| it.hash == before.hash) && last.claim == claim => {
                last.after = Some(after);
            }
            _ => self.since_move.push(Stretch { claim, ..Stretch::new(Some(before), Some(after)) }),
        }
    }

    /// With it, the stretches add up to what is left of the changes. One that took back lines of others too is a later
    /// change like any.
    fn add_partial_undo(&mut self, link: &Record<'_>) {
        let claim_of = |cause: &String| Some(self.sources.iter().find(|source| source.cause == *cause)?.claim);
        if let Some(claims) = link.undoes.iter().map(claim_of).collect::<Option<Vec<Claim>>>() {
            self.add(link, claims.into_iter().find(|claim| *claim != Claim::Sure).unwrap_or(Claim::Sure));
        }
    }

    /// The file before the first change.
    pub fn before(&self) -> Option<Version> {
        self.stretches.first()?.before
    }

    /// The file after the last.
    pub fn after(&self) -> Option<Version> {
        self.stretches.last()?.after
    }

    pub fn has(&self, claim: Claim) -> bool {
        self.stretches.iter().any(|stretch| stretch.claim == claim)
    }

    pub fn is_of_folder(&self) -> bool {
        let mut versions = self.stretches.iter().flat_map(|stretch| [stretch.before, stretch.after]).flatten();
        versions.all(Version::is_folder)
    }

    /// Whether it is a new folder of the kind that tools make for their caches and logs all the time.
    pub fn is_for_tools(&self) -> bool {
        let is_unwanted = self.is_ignored || has_rebuildable_name(file_name(&self.path), false);
        self.is_of_folder() && self.before().is_none() && is_unwanted
    }

    /// Whether it is an ignored file or folder that only programs changed, and no secrets file.
    pub fn is_of_programs(&self) -> bool {
        self.is_ignored && !self.is_by_file_tool && !is_secret(&self.path)
    }

    /// Whether the last change left a file that is not empty.
    pub fn ends_with_content(&self) -> bool {
        self.after().is_some_and(|after| !after.is_folder() && after.hash != Some(Hash::of(b"")))
    }

    /// Whether programs wrote data into it, rather than only remove or empty it.
    pub fn has_new_data(&self) -> bool {
        let is_only_of_mode = self.before().zip(self.after()).is_some_and(|(was, is)| was.has_content_of(is));
        self.is_of_programs() && self.ends_with_content() && !is_only_of_mode
    }
}
