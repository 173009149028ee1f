//! A sweep's look at the repository. While a few stamps stay the same, nothing is read.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::capture::{Capture, stamp_at, stat_through};
use super::change::Change;
use super::damage;
use super::kept::{Keeper, KeptObjects, Shelf, Shortfall};
use super::names;
use super::parts::{BRANCHES, OPERATION_MARKS, Parts};
use super::snapshot::{self, Content, Snapshot};
use super::staged::Staged;
use crate::model::coverage::{Gap, Unkept};
use crate::model::file::{NoCopy, Stamp};
use crate::model::path::FilePath;
use crate::worktree::git::{Commits, Git, ObjectId};
use crate::worktree::locate::Checkout;
use crate::worktree::watcher::Watcher;

/// Git puts each new pack here.
const PACKS: &str = "objects/pack";

/// What a tree's index has of its repository, or of the one that it last had.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GitState {
    pub checkout: Checkout,
    pub is_attached: bool,
    /// `None` before the first commit, and without a repository.
    pub head: Option<ObjectId>,
    pub branch: Option<String>,
    /// When the work tree's folder was made.
    pub made_at: Option<Timestamp>,
    /// Of the snapshot.
    serial: u64,
    /// The files and folders of which one changes with any part. `None` is for one that is not there.
    watched: Vec<(String, Option<Stamp>)>,
    /// A file that goes when the kept objects go.
    kept: Option<FilePath>,
    shortfall: Option<Shortfall>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Occasion {
    /// The tree has no index, and all in it was there before.
    FirstSight,
    /// All that is kept is checked, and brought up to date.
    Review,
    Ordinary,
}

#[derive(Default)]
pub struct Look {
    pub state: Option<GitState>,
    /// `None` without a repository.
    pub git: Option<Git>,
    /// Also has the commits of a repository that has gone.
    pub commits: Option<Commits>,
    /// `None` at first sight, and if nothing was read.
    pub change: Option<Change>,
    /// To be removed once the tree's index has the new state.
    pub superseded: Vec<PathBuf>,
}

pub fn look(watcher: &Watcher<'_>, root: &FilePath, earlier: Option<&GitState>, occasion: Occasion) -> Look {
    let present = Checkout::of_tree(&root.to_path());
    let Some(checkout) = present.clone().or(earlier.map(|earlier| earlier.checkout.clone())) else {
        return Look::default();
    };
    let shelf = Shelf::of(watcher.state, root);
    let commits = shelf.commits(&checkout, earlier.map(|earlier| &earlier.checkout));
    let mut look = match earlier {
        Some(state) if occasion == Occasion::Ordinary && state.still_holds(present.as_ref()) => {
            Look { state: Some(state.clone()), ..Look::default() }
        }
        _ => Reading { watcher, shelf: &shelf, commits: &commits, checkout: &checkout, occasion }.run(earlier),
    };
    match look.state.as_ref().filter(|state| state.is_attached && !checkout.is_bare()) {
        Some(state) => look.git = Some(Git::at(checkout, state.head, commits)),
        None => look.commits = Some(commits),
    }
    look
}

impl Look {
    pub fn commits(&self) -> Option<&Commits> {
        self.git.as_ref().map(|git| &git.commits).or(self.commits.as_ref())
    }
}

impl GitState {
    fn still_holds(&self, present: Option<&Checkout>) -> bool {
        let folder = self.checkout.repository.to_path();
        let is_unchanged =
            |(name, stamp): &(String, Option<Stamp>)| match (stamp, stat_through(&names::joined(&folder, name))) {
                (Some(stamp), Some(stat)) => stamp.proves(snapshot::stamp(&stat)),
                (stamp, stat) => stamp.is_none() && stat.is_none(),
            };
        present == self.is_attached.then_some(&self.checkout)
            && self.shortfall.is_none_or(|shortfall| shortfall.why != NoCopy::OutOfTime)
            && self.kept.as_ref().is_none_or(|origin| origin.to_path().exists())
            && self.watched.iter().all(is_unchanged)
    }

    /// What the user has to be told is not kept.
    pub fn gap(&self) -> Option<Gap> {
        let Shortfall { files, bytes, why } = self.shortfall.filter(|shortfall| shortfall.files > 0)?;
        let repository = &self.checkout.repository;
        Some(Gap::Uncopied { root: repository.clone(), folder: repository.clone(), files, bytes, why })
    }

    /// The repository, if it could not be put back.
    pub fn unkept(&self) -> Option<Unkept> {
        let Shortfall { bytes, why, .. } = self.shortfall?;
        Some(Unkept { path: self.checkout.repository.clone(), size: bytes, why })
    }
}

struct Reading<'a> {
    watcher: &'a Watcher<'a>,
    shelf: &'a Shelf,
    commits: &'a Commits,
    checkout: &'a Checkout,
    occasion: Occasion,
}

impl Reading<'_> {
    fn run(&self, known: Option<&GitState>) -> Look {
        let earlier = known.and_then(|state| self.shelf.load(state.serial));
        let reusable = earlier.as_ref().filter(|earlier| earlier.checkout == *self.checkout);
        let keeper = Keeper::new(self.watcher, self.shelf, &self.checkout.root);
        let packs = stat_through(&self.checkout.shared_file(PACKS)).map(|stat| stamp_at(&stat, Timestamp::now()));
        let is_thorough = self.occasion != Occasion::Ordinary;
        let mut now = Capture::new(self.checkout, reusable, Some(&keeper), is_thorough).run();
        let parts = Parts::of(&now);
        now.staged = self.staged(&now, &parts, reusable);
        let kept = self.keep_objects(&keeper, &mut now, reusable);
        let has_same_packs = known.is_none_or(|known| known.watched.contains(&(PACKS.to_owned(), packs)));
        if let Some(earlier) = reusable {
            now.lacking = damage::lacking(self.shelf, self.commits, (earlier, &now), &parts, has_same_packs);
        }

        // A serial from the clock is later than any that an index which has gone may have left.
        let serial = known.map_or(Timestamp::now().as_microsecond() as u64, |state| state.serial + 1);
        let mut state = GitState {
            checkout: self.checkout.clone(),
            is_attached: now.is_attached,
            head: parts.head_commit().filter(|_| now.is_attached && !self.checkout.is_bare()),
            branch: parts.branch().filter(|_| now.is_attached).map(|name| name.trim_start_matches(BRANCHES).into()),
            made_at: self.checkout.made_at().or(known.and_then(|known| known.made_at)),
            serial,
            watched: watched(&now, parts.head_commit(), packs),
            kept,
            shortfall: None,
        };
        let mut saved = self.shelf.save(serial, &now);
        let superseded = self.shelf.superseded(serial, &now);
        let had_none = known.is_none() && self.occasion != Occasion::FirstSight;
        let none = || Snapshot { taken_at: self.watcher.turn_at.as_second(), ..Snapshot::empty(self.checkout.clone()) };
        let earlier = earlier.or_else(|| had_none.then(none));
        let change = earlier.map(|earlier| Change::between(earlier, now, parts, self.commits));
        if let Some(change) = &change {
            saved = saved.and(change.keep(self.shelf));
        }
        if saved.is_err() {
            keeper.note_unkept(0, NoCopy::Unwritable);
        }
        state.shortfall = keeper.shortfall().filter(|_| state.is_attached);
        Look { state: Some(state), change, superseded, ..Look::default() }
    }

    fn staged(&self, now: &Snapshot, parts: &Parts, earlier: Option<&Snapshot>) -> Staged {
        let name = now.own("index");
        let Some(index) = now.items.get(&name) else { return Staged::default() };
        let head = parts.head_commit();
        let is_same_file =
            |earlier: &&Snapshot| earlier.items.get(&name).is_some_and(|it| it.stamp.proves(index.stamp));
        let unchanged = earlier.filter(is_same_file).filter(|earlier| earlier.staged.tree == self.commits.top(head));
        let read = || Staged::read(&now.location(&name), now.hash_kind(), self.commits, head);
        let staged = if unchanged.is_some() { None } else { read() };
        staged.or_else(|| earlier.map(|earlier| earlier.staged.clone())).unwrap_or_default()
    }

    /// This follows the reading of the refs, so that all which those lead to is kept. Returns the file that marks them.
    fn keep_objects(&self, keeper: &Keeper<'_>, now: &mut Snapshot, earlier: Option<&Snapshot>) -> Option<FilePath> {
        if !keeper.may_keep || now.items.is_empty() {
            return None;
        }
        let objects = KeptObjects::of(self.watcher.state, &self.checkout.repository, now.hash_kind());
        let is_known = objects.origin().exists();
        if (!is_known || self.occasion != Occasion::Ordinary) && objects.renew_origin().is_err() {
            keeper.note_unkept(0, NoCopy::Unwritable);
            return None;
        }
        let earlier = earlier.filter(|earlier| is_known && earlier.identity == now.identity);
        let kept_until = objects.keep(keeper, earlier.and_then(|earlier| earlier.kept_until));
        now.kept_until = keeper.shortfall().is_none().then_some(kept_until);
        Some(FilePath::of(&objects.origin()))
    }
}

/// Git replaces a ref's file by a rename, so the folder's stamp stands for all the refs in it. The repository's own
/// folder would not do for the other files, since each `git status` changes its stamp.
fn watched(snapshot: &Snapshot, head: Option<ObjectId>, packs: Option<Stamp>) -> Vec<(String, Option<Stamp>)> {
    let mut names = vec![snapshot.own("HEAD")];
    if snapshot.is_attached {
        names.extend(["config", "hooks", "info/exclude"].map(String::from));
        names.push(snapshot.own("index"));
        names.extend(OPERATION_MARKS.map(|(mark, _)| snapshot.own(mark)));
        let hooks = snapshot.under("hooks/").filter(|(name, _)| !name.ends_with(".sample"));
        names.extend(hooks.filter(|(_, item)| matches!(item.content, Content::Bytes(_))).map(|(name, _)| name.clone()));
        if snapshot.has_reftable() {
            names.extend(["reftable/tables.list".to_owned(), snapshot.own("reftable/tables.list")]);
        } else {
            names.extend(["refs", "packed-refs", "logs/refs/stash"].map(String::from));
            let refs = snapshot.under("refs/").chain(snapshot.under(&snapshot.own("refs")));
            names.extend(refs.filter(|(_, item)| item.content == Content::Folder).map(|(name, _)| name.clone()));
        }
    }
    names.sort_unstable();
    names.dedup();
    let stamp = |name: String| match snapshot.items.get(&name) {
        Some(item) if matches!(item.content, Content::Symlink(_)) => None,
        item => Some((name, item.map(|item| item.stamp))),
    };
    // The checked-out commit's file stands for all loose objects.
    let loose = head.iter().chain(snapshot.lacking.first()).map(|id| {
        let id = id.to_string();
        let name = format!("objects/{}/{}", &id[..2], &id[2..]);
        let stamp = stat_through(&snapshot.location(&name)).map(|stat| snapshot::stamp(&stat));
        (name, stamp)
    });
    names.into_iter().filter_map(stamp).chain(loose).chain([(PACKS.to_owned(), packs)]).collect()
}
