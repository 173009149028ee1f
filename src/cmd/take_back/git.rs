//! The part of an order that concerns repositories.

use anyhow::Result;
use indexmap::IndexSet;

use crate::cmd::invocation::{Invocation, now};
use crate::model::call::Caller;
use crate::model::file::{FileType, NoCopy, Version};
use crate::model::path::FilePath;
use crate::model::record::{Kind, Record};
use crate::model::repository::{Step, part};
use crate::undo::marks::Undone;
use crate::undo::plan::{Breadth, Wishes};
use crate::undo::selection::{GitReach, Selection};
use crate::undo::steps::own_net;
use crate::worktree::repository::{self, Maker, Rewind};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum GitWish {
    /// It goes back, but for what was pushed.
    #[default]
    Rewind,
    /// An undo of hookguard's own goes back.
    Redo,
    /// It stays, and the turn is done with all the same.
    Leave,
    /// Only some paths are asked for, and git is none of them.
    Ignore,
}

#[derive(Default)]
pub struct Repositories {
    wish: GitWish,
    all: Vec<Repository>,
    /// The work trees whose staging others have changed since.
    restaged: Vec<FilePath>,
}

struct Repository {
    root: FilePath,
    /// `None` if git is to stay as it is.
    rewind: Option<Rewind>,
    takes_unsure: bool,
    /// The net steps that are asked for.
    taken: Vec<Step>,
    /// The net steps that are not asked for, and whose they are.
    left: Vec<Step>,
    left_causes: Vec<String>,
    causes: Vec<String>,
    /// The records say which files git moved. Those of older releases do not.
    is_described: bool,
}

fn causes(records: &[&Record<'_>]) -> Vec<String> {
    let distinct: IndexSet<&str> = records.iter().map(|record| record.cause()).collect();
    distinct.into_iter().map(str::to_owned).collect()
}

impl Repositories {
    pub fn plan(invocation: &Invocation, selection: &Selection, wish: GitWish, wishes: &Wishes) -> Self {
        let goes_back = matches!(wish, GitWish::Rewind | GitWish::Redo);
        let maker = if wish == GitWish::Redo { Maker::Undo } else { Maker::Agent };
        let takes_unsure = !matches!(wishes.breadth, Breadth::Sure(_));
        let mut all = Vec::new();
        for (root, records) in selection.git() {
            let is_transient = records.last().is_some_and(|record| record.transient);
            let (taken, left): (Vec<&Record<'_>>, Vec<&Record<'_>>) =
                records.iter().partition(|record| goes_back && (takes_unsure || !record.unsure));
            let steps = |records: &[&Record<'_>]| own_net(records.iter().flat_map(|record| &record.steps));
            let taken_steps = if wishes.is_of_turns() && is_transient { Vec::new() } else { steps(&taken) };
            all.push(Repository {
                rewind: goes_back.then(|| Rewind::plan(&invocation.state, &root, &taken_steps, maker)),
                takes_unsure,
                taken: taken_steps,
                left: steps(&left),
                left_causes: causes(&left),
                causes: causes(&taken),
                is_described: records.iter().any(|record| !record.steps.is_empty()),
                root,
            });
        }
        Self { wish, all, restaged: selection.restaged() }
    }

    fn around(&self, path: &FilePath) -> Option<&Repository> {
        self.all.iter().filter(|repository| path.is_within(&repository.root)).max_by_key(|it| it.root.len())
    }

    pub fn reach(&self, path: &FilePath) -> GitReach {
        let Some(repository) = self.around(path) else { return GitReach { has_head: false, has_stash: true } };
        let rewind = repository.rewind.as_ref();
        let leaves_stash = repository.left.iter().any(|step| step.part == part::STASH);
        GitReach {
            has_head: repository.is_described && rewind.is_some_and(Rewind::takes_back_head),
            has_stash: !leaves_stash && rewind.is_none_or(Rewind::takes_back_stash),
        }
    }

    /// The links that the record stands for, if its move of HEAD goes back.
    pub fn files_moved(&self, invocation: &Invocation, record: &Record<'_>) -> Vec<Record<'static>> {
        let root = record.file();
        let is_taken = self.around(&root).is_some_and(|repository| repository.takes_unsure || !record.unsure);
        if is_taken && self.reach(&root).has_head { files_moved(invocation, record) } else { Vec::new() }
    }

    fn rewinds(&self) -> impl Iterator<Item = (&FilePath, &Rewind)> {
        self.all.iter().filter_map(|repository| Some((&repository.root, repository.rewind.as_ref()?)))
    }

    fn changing(&self) -> impl Iterator<Item = (&Repository, &Rewind)> {
        let planned = self.all.iter().filter_map(|repository| Some((repository, repository.rewind.as_ref()?)));
        planned.filter(|(_, rewind)| !rewind.going().is_empty())
    }

    pub fn has_changes(&self) -> bool {
        self.changing().next().is_some()
    }

    /// The work trees whose repositories it changes, each with the steps that are asked for there.
    pub fn steps(&self) -> Vec<(FilePath, Vec<Step>)> {
        self.changing().map(|(repository, _)| (repository.root.clone(), repository.taken.clone())).collect()
    }

    pub fn going_stores(&self) -> Vec<FilePath> {
        self.rewinds().filter(|(_, rewind)| rewind.is_removal()).map(|(root, _)| root.join(".git")).collect()
    }

    pub fn check(&self) -> Result<()> {
        self.changing().try_for_each(|(_, rewind)| rewind.check())
    }

    pub fn apply(&self, reflog_message: &str) -> Result<()> {
        self.changing().try_for_each(|(_, rewind)| rewind.apply(reflog_message))
    }

    /// A line for each part that goes back, with its work tree.
    pub fn going(&self) -> Vec<(&FilePath, String)> {
        self.rewinds().flat_map(|(root, rewind)| rewind.going().into_iter().map(move |line| (root, line))).collect()
    }

    /// A line for each part that cannot go back, with its work tree.
    pub fn staying(&self) -> Vec<(&FilePath, String)> {
        self.rewinds().flat_map(|(root, rewind)| rewind.staying().into_iter().map(move |line| (root, line))).collect()
    }

    /// A line for each change that was not asked for, with its work tree.
    pub fn left(&self) -> Vec<(&FilePath, String)> {
        let told = self.all.iter().filter(|_| self.wish != GitWish::Ignore);
        told.flat_map(|it| it.left.iter().map(move |step| (&it.root, step.describe()))).collect()
    }

    /// The work trees in which the changes may have been staged since. The next commit would take them in.
    pub fn restaged(&self) -> &[FilePath] {
        &self.restaged
    }

    pub fn is_left_by_wish(&self) -> bool {
        matches!(self.wish, GitWish::Leave | GitWish::Ignore)
    }

    /// The records that mark its changes as dealt with.
    pub fn marks(&self, caller: &Caller) -> Vec<Record<'static>> {
        let mut marks = Vec::new();
        for repository in self.all.iter().filter(|_| self.wish != GitWish::Ignore) {
            let mark = Record { kind: Kind::Restore, ..caller.record(&repository.root.join(".git"), now()) };
            marks.push(Record { undoes: repository.causes.clone(), ..mark.clone() });
            marks.push(Record {
                undoes: repository.left_causes.clone(),
                reason: Undone::Left.reason().into(),
                unsure: !self.is_left_by_wish(),
                ..mark
            });
        }
        marks.retain(|mark| !mark.undoes.is_empty());
        marks
    }
}

/// The links that a record of git's moving stands for. Their contents are put among the copies.
pub fn files_moved(invocation: &Invocation, record: &Record<'_>) -> Vec<Record<'static>> {
    if record.files.is_empty() {
        return Vec::new();
    }
    let root = record.file();
    let paths: Vec<FilePath> = record.files.iter().map(|file| root.join(file)).collect();
    let mode = record.mode.unwrap_or_default();
    let versions =
        |commit: &str| repository::versions(&invocation.state, &invocation.copies, &root, commit, mode, &paths);
    let unread = Some(Version { kind: FileType::File, hash: None, mode });
    let caller = record.caller();
    let link = |((path, before), after): ((&FilePath, Result<_, NoCopy>), Result<_, NoCopy>)| Record {
        no_copy: before.err().map_or("", <&str>::from).into(),
        ..caller.record(path, record.at).with_versions(before.unwrap_or(unread), after.unwrap_or(unread))
    };
    paths.iter().zip(versions(&record.from)).zip(versions(&record.to)).map(link).collect()
}
