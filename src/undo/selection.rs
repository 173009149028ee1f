//! The records that a command has chosen, and the goals that they give.

use std::collections::BTreeMap;
use std::path::is_separator;

use foldhash::{HashMap, HashSet};

use super::goal::{Claim, Goal, Goals};
use super::marks::{Marked, Undone, is_partial_undo};
use crate::model::actor::Actor;
use crate::model::file::FileType;
use crate::model::file_types::{database_of, is_database, main_file};
use crate::model::path::{FilePath, file_name};
use crate::model::record::{Kind, Record};
use crate::model::repository::{Brought, Step, net, part};

/// Oldest first.
#[derive(Default)]
pub struct Selection {
    /// Links, and changes to repositories.
    pub chosen: Vec<Marked>,
    /// The other records since the first of those that may bear on them.
    pub context: Vec<Marked>,
}

/// What goes back of a repository, and with it what git brought into the files.
#[derive(Clone, Copy, Debug, Default)]
pub struct GitReach {
    pub has_head: bool,
    /// An entry that was popped comes back, or none was.
    pub has_stash: bool,
}

/// What becomes of a chosen change that has been taken back before.
#[derive(Clone, Copy, PartialEq)]
pub enum IfUndone {
    Skip,
    /// It goes back again if the file is once more as the change left it.
    Repeat,
}

/// Whether naming the path asks for the file: it is at or under the path, or belongs to the same database.
pub fn is_named_by(file: &FilePath, path: &FilePath) -> bool {
    file.is_within(path) || main_file(file) == main_file(path)
}

/// Whether a record that is not chosen could change how the chosen ones go back.
pub fn may_bear(record: &Record<'_>) -> bool {
    record.kind == Kind::Git
        || (record.is_link() && (!record.moved_to.is_empty() || may_be_of_database(record) || is_partial_undo(record)))
}

/// A database need not have a telling name, and the log is read from its end, before the files beside it are met.
fn may_be_of_database(link: &Record<'_>) -> bool {
    let may_be_data = (link.ignored && !link.is_junk()) || !file_name(&link.path).contains('.');
    is_database(&link.path) || database_of(&link.path).is_some() || (may_be_data && link.kind != Kind::Folder)
}

impl Selection {
    /// Both come latest first, and `context` may have the chosen ones too.
    pub fn new(mut chosen: Vec<Marked>, mut context: Vec<Marked>) -> Self {
        let ages: HashSet<usize> = chosen.iter().map(|marked| marked.age).collect();
        let oldest = chosen.last().map_or(0, |marked| marked.age);
        context.retain(|marked| marked.age < oldest && !ages.contains(&marked.age));
        chosen.reverse();
        context.reverse();
        Self { chosen, context }
    }

    /// Keeps the links that `is_wanted`, those at the paths from which their files were moved by however many steps,
    /// those of the same databases, and those of the removed folders above any of these. Changes to repositories stay.
    pub fn narrow(&mut self, is_wanted: impl Fn(&Marked) -> bool) {
        let links = || self.chosen.iter().map(|marked| &marked.record).filter(|record| record.kind != Kind::Git);
        let unit = |path: &str| main_file(path).to_owned();
        let wanted = self.chosen.iter().filter(|marked| marked.record.kind != Kind::Git && is_wanted(marked));
        let mut files: HashSet<String> = wanted.map(|marked| unit(&marked.record.file())).collect();
        let moves = links().filter(|link| !link.moved_from.is_empty());
        let moved_folders: HashSet<(&str, (&str, &str))> =
            moves.map(|link| (&*link.id, without_common_end(&link.moved_from, &link.path))).collect();
        for link in links().rev() {
            if !files.contains(&unit(&link.path)) {
                continue;
            } else if link.kind == Kind::Folder {
                // A folder has no content to pair, so it came from where the files that moved with it did.
                let of_call = moved_folders.iter().filter(|(id, _)| *id == link.id);
                files.extend(
                    of_call.filter_map(|(_, (from, to))| Some(format!("{from}{}", link.path.strip_prefix(to)?))),
                );
            } else if !link.moved_from.is_empty() {
                files.insert(unit(&link.moved_from));
            }
        }

        let paths: Vec<FilePath> = files.iter().map(|file| FilePath::from_text(file)).collect();
        let above: HashSet<&str> = paths.iter().flat_map(FilePath::ancestors).collect();
        self.chosen.retain(|Marked { record, .. }| {
            let is_removed_folder = record.before_type == FileType::Folder && record.after_type != FileType::Folder;
            let path = record.file();
            let is_needed = files.contains(&unit(&path)) || (is_removed_folder && above.contains(path.as_str()));
            record.kind == Kind::Git || is_needed
        });
    }

    /// A part of it. The other chosen records are then among those that may bear on that part.
    pub fn only(&self, is_wanted: impl Fn(&Record<'_>) -> bool) -> Self {
        let (chosen, others): (Vec<&Marked>, Vec<&Marked>) =
            self.chosen.iter().rev().partition(|it| is_wanted(&it.record));
        let mut context: Vec<&Marked> =
            others.into_iter().filter(|it| may_bear(&it.record)).chain(&self.context).collect();
        context.sort_by_key(|marked| marked.age);
        Self::new(chosen.into_iter().cloned().collect(), context.into_iter().cloned().collect())
    }

    /// Of each turn, the last record that is not undone. Oldest first.
    pub fn turns(&self) -> Vec<&Record<'static>> {
        let mut met = HashSet::default();
        let mut last_records: Vec<&Record<'_>> = self.live().rev().filter(|record| met.insert(&*record.turn)).collect();
        last_records.reverse();
        last_records
    }

    /// The chosen records that are not undone.
    pub fn live(&self) -> impl DoubleEndedIterator<Item = &Record<'static>> {
        self.chosen.iter().filter(|marked| marked.is_live()).map(|marked| &marked.record)
    }

    pub fn has_undone(&self) -> bool {
        self.chosen.iter().any(|marked| marked.undone != Undone::No)
    }

    /// The changes to repositories that are not undone, by their work trees.
    pub fn git(&self) -> BTreeMap<FilePath, Vec<&Record<'static>>> {
        by_repository(self.live())
    }

    /// The work trees of the chosen changes in which others have staged or unstaged something since, and not committed.
    pub fn restaged(&self) -> Vec<FilePath> {
        let later = self.later_git().into_iter().filter(|(root, records)| {
            let has_staged =
                net(records.iter().flat_map(|record| &record.steps)).iter().any(|it| it.part == part::INDEX);
            let has_committed = records.last().is_some_and(|last| last.from != last.to);
            has_staged && !has_committed && self.live().any(|record| record.file().is_within(root))
        });
        later.map(|(root, _)| root).collect()
    }

    /// The changes to repositories since the last of the chosen ones, by their work trees.
    pub fn later_git(&self) -> BTreeMap<FilePath, Vec<&Record<'static>>> {
        let last_age = self.chosen.last().map_or(0, |last| last.age);
        by_repository(self.context.iter().filter(|marked| marked.age < last_age).map(|marked| &marked.record))
    }

    /// The goals of the changes that are not undone, where git stays as it is.
    pub fn goals(&self) -> Vec<Goal> {
        let partial_undos = self.context.iter().filter(|marked| is_partial_undo(&marked.record));
        let mut all: Vec<&Marked> = self.chosen.iter().chain(partial_undos).filter(|marked| marked.is_live()).collect();
        all.sort_by_key(|marked| std::cmp::Reverse(marked.age));
        own_goals(all.into_iter().map(|marked| &marked.record))
    }

    /// The goals as a take-back needs them. `reach` says what goes back of the repository around a path, and `moved`
    /// gives the links that a change to a repository stands for, if those go back.
    pub fn goals_with(
        &self,
        reach: &dyn Fn(&FilePath) -> GitReach,
        moved: &dyn Fn(&Record<'_>) -> Vec<Record<'static>>,
        undone: IfUndone,
    ) -> Vec<Goal> {
        let mut all: Vec<(&Marked, bool)> = self.chosen.iter().map(|marked| (marked, true)).collect();
        all.extend(self.context.iter().map(|marked| (marked, false)));
        all.sort_by_key(|(marked, _)| std::cmp::Reverse(marked.age));
        all.retain(|(marked, is_chosen)| marked.is_live() || (*is_chosen && undone == IfUndone::Repeat));

        let sequels = Sequels::of(&self.live().collect::<Vec<_>>());
        let mut goals = Goals::default();
        for (marked @ Marked { record, .. }, is_chosen) in all {
            match (record.kind, is_chosen) {
                (Kind::Git, true) => {
                    for link in moved(record) {
                        goals.add(&link, Claim::Sure);
                    }
                }
                (Kind::Git, false) => {}
                (_, true) => {
                    let claim = claim(record, reach(&record.file()), &sequels);
                    goals.add(record, claim).was_undone |= !marked.is_live();
                }
                (_, false) => goals.pass(record),
            }
        }
        goals.finish()
    }
}

pub fn by_repository<'a, 'text>(
    records: impl Iterator<Item = &'a Record<'text>>,
) -> BTreeMap<FilePath, Vec<&'a Record<'text>>> {
    let mut by_root: BTreeMap<FilePath, Vec<&Record<'_>>> = BTreeMap::new();
    for record in records.filter(|record| record.kind == Kind::Git) {
        by_root.entry(record.file()).or_default().push(record);
    }
    by_root
}

/// `src/a/b.py` and `lib/a/b.py` give `src` and `lib`.
fn without_common_end<'a>(mut one: &'a str, mut other: &'a str) -> (&'a str, &'a str) {
    while let (Some((folder, name)), Some((other_folder, other_name))) =
        (one.rsplit_once(is_separator), other.rsplit_once(is_separator))
        && name == other_name
    {
        (one, other) = (folder, other_folder);
    }
    (one, other)
}

/// What the agent itself did by these records, which come oldest first, for showing and counting.
pub fn own_goals<'a>(records: impl Iterator<Item = &'a Record<'static>>) -> Vec<Goal> {
    let records: Vec<&Record<'_>> = records.collect();
    let sequels = Sequels::of(&records);
    let mut goals = Goals::default();
    for link in records.into_iter().filter(|record| record.kind != Kind::Git) {
        if is_partial_undo(link) {
            goals.pass(link);
        } else {
            goals.add(link, claim(link, GitReach { has_head: false, has_stash: true }, &sequels));
        }
    }
    let mut goals = goals.finish();
    for goal in &mut goals {
        goal.stretches.retain(|stretch| stretch.claim != Claim::Gits);
    }
    goals.retain(|goal| !goal.stretches.is_empty() && !goal.is_transient);
    goals
}

/// What later links made of what git had done to a file.
#[derive(Default)]
struct Sequels<'a> {
    /// The files that git left in conflict, and that a later link changed.
    resolved: HashSet<&'a str>,
    /// The links, by path and cause, that put a file's work into the stash and that brought it back.
    through_stash: HashSet<(&'a str, &'a str)>,
}

impl<'a> Sequels<'a> {
    /// The records come oldest first.
    fn of(records: &[&'a Record<'static>]) -> Self {
        let adds_entry = |step: &Step| step.part == part::STASH && step.after.len() > step.before.len();
        let stashing = records.iter().filter(|record| record.steps.iter().any(adds_entry));
        let stashing: HashSet<&str> = stashing.map(|record| record.cause()).collect();
        let mut sequels = Self::default();
        let mut conflicted = HashSet::default();
        let mut stashed_by: HashMap<&str, &str> = HashMap::default();
        for link in records {
            let path = &*link.path;
            if link.brought() == Some(Brought::Conflict) {
                conflicted.insert(path);
            } else if conflicted.contains(path) {
                sequels.resolved.insert(path);
            }
            if link.brought() == Some(Brought::Stash) {
                let there_and_back = stashed_by.remove(path).map(|stasher| [(path, stasher), (path, link.cause())]);
                sequels.through_stash.extend(there_and_back.into_iter().flatten());
            } else if stashing.contains(link.cause()) {
                stashed_by.insert(path, link.cause());
            }
        }
        sequels
    }
}

fn claim(link: &Record<'_>, reach: GitReach, sequels: &Sequels<'_>) -> Claim {
    let stays_with_git = match link.brought() {
        // In between, other commits may have been checked out.
        _ if sequels.through_stash.contains(&(&link.path, link.cause())) => !reach.has_head,
        // Taking back only the resolution would put the markers back.
        Some(Brought::Conflict) => !reach.has_head && !sequels.resolved.contains(&*link.path),
        Some(Brought::Commits) => !reach.has_head,
        // An older release did not note what became of the stash.
        Some(Brought::Stash) => !reach.has_stash || link.made_by.is_none(),
        None => false,
    };
    match link.actor() {
        Actor::Unsure => Claim::Unsure,
        _ if stays_with_git => Claim::Gits,
        _ => Claim::Sure,
    }
}
