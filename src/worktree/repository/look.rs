//! A sweep's look at the repository. While a few stamps stay the same, nothing is read.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::capture::{Capture, stat_through};
use super::change::Change;
use super::damage;
use super::kept::{Keeper, KeptObjects, ObjectFolder, Shelf};
use super::parts::{BRANCHES, OPERATION_MARKS, Parts};
use super::snapshot::{self, Content, Damage, Snapshot};
use super::staged::Staged;
use crate::host::file;
use crate::host::os::OpenFolder;
use crate::model::coverage::{Gap, Uncopied, Unkept};
use crate::model::file::{NoCopy, Stamp};
use crate::model::path::FilePath;
use crate::worktree::git::objects::has_checksum;
use crate::worktree::git::{Commits, Git, ObjectId};
use crate::worktree::locate::Checkout;
use crate::worktree::names;
use crate::worktree::watcher::Watcher;

/// Where nothing else has changed, this many of the folders of objects stand for them all.
const SAMPLED_FOLDERS: usize = 32;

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
    /// The number of its snapshot on the shelf.
    serial: u64,
    /// The files and folders of which one changes with any part. `None` is for one that is not there.
    watched: Vec<(String, Option<Stamp>)>,
    /// The folders whose objects are kept. The folder of packs comes last.
    object_folders: Vec<ObjectFolder>,
    /// A file that goes when the kept objects go.
    kept: Option<FilePath>,
    shortfall: Option<Uncopied>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Occasion {
    /// The tree has no index, and all in it was there before.
    FirstSight,
    /// All that is kept is checked, and brought up to date.
    Review,
    /// Files in the tree have changed, and whatever changed them may have reached into the repository.
    Change,
    Ordinary,
}

impl Occasion {
    pub fn is_thorough(self) -> bool {
        matches!(self, Self::FirstSight | Self::Review)
    }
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
        Some(state) if !occasion.is_thorough() && state.still_holds(present.as_ref(), occasion) => {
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
    fn still_holds(&self, present: Option<&Checkout>, occasion: Occasion) -> bool {
        let folder = self.checkout.repository.to_path();
        let is_unchanged = |(name, stamp): &(String, Option<Stamp>)| match (
            stamp,
            stat_through(&names::absolute_of_text(&folder, name)),
        ) {
            (Some(stamp), Some(stat)) => stamp.proves(snapshot::stamp(&stat)),
            (stamp, stat) => stamp.is_none() && stat.is_none(),
        };
        present == self.is_attached.then_some(&self.checkout)
            && self.shortfall.is_none_or(|shortfall| shortfall.why != NoCopy::OutOfTime)
            && self.kept.as_ref().is_none_or(|origin| origin.to_path().exists())
            && self.watched.iter().all(is_unchanged)
            && self.has_same_objects(if occasion == Occasion::Change { usize::MAX } else { SAMPLED_FOLDERS })
    }

    fn has_same_objects(&self, most_folders: usize) -> bool {
        let path = self.checkout.shared_file("objects");
        let Ok(objects) = OpenFolder::open(&path).or_else(|_| OpenFolder::open(&file::real_path(&path))) else {
            return self.object_folders.is_empty();
        };
        self.object_folders.iter().rev().take(most_folders).all(|folder| {
            objects.stat(folder.name().as_bytes()).is_ok_and(|stat| folder.stamp.proves(snapshot::stamp(&stat)))
        })
    }

    /// What the user has to be told is not kept.
    pub fn gap(&self) -> Option<Gap> {
        let Uncopied { files, bytes, why } = self.shortfall.filter(|shortfall| shortfall.files > 0)?;
        let repository = &self.checkout.repository;
        Some(Gap::Uncopied { root: repository.clone(), folder: repository.clone(), files, bytes, why })
    }

    /// The repository, if it could not be put back.
    pub fn unkept(&self) -> Option<Unkept> {
        let Uncopied { bytes, why, .. } = self.shortfall?;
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
        let mut now = Capture::new(self.checkout, reusable, Some(&keeper), self.occasion.is_thorough()).run();
        let parts = Parts::of(&now);
        self.read_staged(&mut now, &parts, reusable);

        // This follows the reading of the refs, so that all which those lead to is kept.
        let objects = KeptObjects::of(self.watcher.state, &now);
        let known_folders = known.map_or(&[][..], |known| &known.object_folders);
        let object_folders = self.keep_objects(&keeper, &objects, &mut now, reusable, known_folders);
        let may_have_lost_objects = known_folders.iter().any(|folder| folder.may_have_lost_files(&object_folders))
            || reusable.is_some_and(|earlier| earlier.damage.is_some());
        if now.is_attached && !damage::has_readable_refs(&now, &parts) {
            now.damage = Some(Damage::Files);
        } else if now.is_attached && now.damage.is_none() && may_have_lost_objects {
            now.damage = self.damage_to_objects(&objects, &now, &parts);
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
            watched: watched(&now),
            kept: objects.origin().exists().then(|| FilePath::of(&objects.origin())),
            object_folders,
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

    /// Where the index cannot be read, the earlier entries stand.
    fn read_staged(&self, now: &mut Snapshot, parts: &Parts, earlier: Option<&Snapshot>) {
        let name = now.own("index");
        let Some(index) = now.items.get(&name) else { return };
        let head = parts.head_commit();
        let is_unchanged = earlier.is_some_and(|earlier| {
            earlier.items.get(&name).is_some_and(|item| item.stamp.proves(index.stamp))
                && earlier.staged.tree == self.commits.top(head)
                && earlier.damage.is_none()
        });
        let (location, hash) = (now.location(&name), now.hash_kind());
        let staged = if is_unchanged { None } else { Staged::read(&location, hash, self.commits, head) };
        if !is_unchanged && staged.is_none() && now.content(&name).is_some() && !has_checksum(&location, hash) {
            now.damage = Some(Damage::Files);
        }
        now.staged = staged.or_else(|| earlier.map(|earlier| earlier.staged.clone())).unwrap_or_default();
    }

    fn keep_objects(
        &self,
        keeper: &Keeper<'_>,
        objects: &KeptObjects,
        now: &mut Snapshot,
        earlier: Option<&Snapshot>,
        known: &[ObjectFolder],
    ) -> Vec<ObjectFolder> {
        if !keeper.may_keep || now.items.is_empty() {
            return Vec::new();
        }
        let starts_afresh = self.occasion.is_thorough() || !objects.origin().exists();
        if starts_afresh && objects.renew_origin().is_err() {
            keeper.note_unkept(0, NoCopy::Unwritable);
            return Vec::new();
        }
        if starts_afresh {
            self.shelf.drop_harmed(objects);
        }
        let had_all = earlier.is_some_and(|earlier| earlier.has_objects && earlier.identity == now.identity);
        let folders = objects.keep(keeper, if had_all && !starts_afresh { known } else { &[] });
        now.has_objects = keeper.shortfall().is_none();
        folders
    }

    fn damage_to_objects(&self, objects: &KeptObjects, now: &Snapshot, parts: &Parts) -> Option<Damage> {
        let mut incomplete = damage::incomplete_commits(self.commits, now, parts);
        if !incomplete.is_empty() {
            // A `git gc` in the background may have moved the objects since the packs were listed.
            incomplete = damage::incomplete_commits(&self.shelf.commits(self.checkout, []), now, parts);
        }
        (!incomplete.is_empty() || objects.is_any_overwritten()).then_some(Damage::Objects(incomplete))
    }
}

/// Git replaces a ref's file by a rename, so the folder's stamp stands for all the refs in it. The repository's own
/// folder would not do for the other files, since each `git status` changes its stamp.
fn watched(snapshot: &Snapshot) -> Vec<(String, Option<Stamp>)> {
    let mut names = vec![snapshot.own("HEAD")];
    if snapshot.is_attached {
        names.extend(["config", "hooks", "info/attributes", "info/exclude"].map(String::from));
        names.push(snapshot.own("index"));
        names.extend(OPERATION_MARKS.map(|(mark, _)| snapshot.own(mark)));
        names.extend(snapshot.under("hooks/").map(|(name, _)| name.clone()).filter(|name| !name.ends_with(".sample")));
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
    names.into_iter().filter_map(stamp).collect()
}
