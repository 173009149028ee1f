//! A sweep's look at the repository. While a few stamps stay the same, nothing is read.

use std::path::PathBuf;

use jiff::Timestamp;

use super::capture::{Capture, Occasion};
use super::change::Change;
use super::damage;
use super::kept::{Keeper, KeptObjects, ObjectFolder, Shelf};
use super::parts::{BRANCHES, Parts};
use super::snapshot::{Damage, Snapshot};
use super::staged::Staged;
use super::state::{GitState, watched};
use crate::model::file::NoCopy;
use crate::model::path::FilePath;
use crate::worktree::git::objects::has_checksum;
use crate::worktree::git::{Commits, Git};
use crate::worktree::locate::Checkout;
use crate::worktree::watcher::Watcher;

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
        let mut now = Capture::new(self.checkout, reusable, Some(&keeper), self.occasion).run();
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
