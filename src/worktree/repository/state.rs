//! What a tree's index has of its repository, and the few stamps that show whether that still holds.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::capture::{Occasion, stat_through};
use super::kept::ObjectFolder;
use super::parts::OPERATION_MARKS;
use super::snapshot::{self, Content, Snapshot};
use crate::host::file;
use crate::host::os::OpenFolder;
use crate::model::coverage::{Gap, Uncopied, Unkept};
use crate::model::file::{NoCopy, Stamp};
use crate::model::path::FilePath;
use crate::worktree::git::ObjectId;
use crate::worktree::locate::Checkout;
use crate::worktree::names;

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
    pub(super) serial: u64,
    /// The files and folders of which one changes with any part. `None` is for one that is not there.
    pub(super) watched: Vec<(String, Option<Stamp>)>,
    /// The folders whose objects are kept. The folder of packs comes last.
    pub(super) object_folders: Vec<ObjectFolder>,
    /// A file that goes when the kept objects go.
    pub(super) kept: Option<FilePath>,
    pub(super) shortfall: Option<Uncopied>,
}

impl GitState {
    pub(super) fn still_holds(&self, present: Option<&Checkout>, occasion: Occasion) -> bool {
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

/// Git replaces a ref's file by a rename, so the folder's stamp stands for all the refs in it. The repository's own
/// folder would not do for the other files, since each `git status` changes its stamp.
pub(super) fn watched(snapshot: &Snapshot) -> Vec<(String, Option<Stamp>)> {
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
