//! One sweep of one tree: compare stamps, survey what differs, read what has to be read.

mod budget;
mod changes;
mod contents;
mod context;
mod demands;
mod examine;
mod job;
mod moves;
mod read;
mod slow;
mod stamps;
mod survey;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use jiff::{SignedDuration, Timestamp};

use self::changes::TreeChanges;
use self::context::Context;
use self::demands::Demands;
use self::stamps::{Difference, OutOfTime};
use self::survey::Survey;
use super::git::Changed;
use super::index::{self, Folder, Header, Role};
use super::names::{absolute, split};
use super::repository::{self, ForeignStore, GitState, Look, Occasion};
use super::watcher::Watcher;
use crate::host::{file, os};
use crate::model::call::Name;
use crate::model::coverage::{Gap, Uncopied, Unentered};
use crate::model::hints::Intent;
use crate::model::path::FilePath;

/// Copies can go missing, and git's own ignore files change, without a sign in the tree.
const REVIEW_EVERY: SignedDuration = SignedDuration::from_hours(1);

#[derive(Default)]
pub struct Swept {
    pub found: TreeChanges,
    /// The roots of the trees in this one, those that have just gone included.
    pub nested: Vec<FilePath>,
    /// The nested trees that have come since the last sweep, so that all in them is a change.
    pub arrived: Vec<FilePath>,
    /// The folders that no sweep enters because they are rebuildable, unreadable or ignored by the config.
    pub left_out: Vec<FilePath>,
    /// The folders that no sweep enters although they may hold work. Named files in them are kept as anywhere.
    pub unentered: Vec<FilePath>,
    pub gaps: Vec<Gap>,
    pub next: NextIndex,
    /// The folder of the repository that is kept with the tree.
    pub repository: Option<FilePath>,
    /// Kept files that are of no use once the next index is in place.
    pub superseded: Vec<PathBuf>,
}

/// What becomes of the index once the changes are stored.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum NextIndex {
    #[default]
    Stays,
    Replaced,
    Removed,
}

pub enum Failure {
    TooSlow,
    Store(io::Error),
}

impl From<OutOfTime> for Failure {
    fn from(_: OutOfTime) -> Self {
        Self::TooSlow
    }
}

/// The caller has locked the tree. `names` are what a command that is about to run names.
/// `has_arrived` says that the tree around this one has just found it to be new.
pub fn sweep(
    watcher: &Watcher<'_>,
    tree: &FilePath,
    last_swept: Timestamp,
    names: &[Name],
    has_arrived: bool,
) -> Result<Swept, Failure> {
    let index_path = index::location(watcher.state, tree);
    let encoded = file::read(&index_path, u64::MAX).unwrap_or_default();
    let (earlier, known) = index::decode(&encoded).unwrap_or_default();
    let now = Timestamp::now();
    let root = tree.to_path();
    let mut is_repository_intact = true;
    // A power cut ends every turn.
    if last_swept < watcher.turn_at && watcher.limits.may_give_up {
        watcher.copies.check_unsynced();
        is_repository_intact = !earlier.has_repository() || repository::is_intact(watcher.state, tree);
    }
    let mut due = stamps::compare(&root, &known, &watcher.limits)?;
    let is_removed = |git: &GitState| {
        names.iter().any(|name| name.intent == Intent::Remove && git.checkout.repository.is_within(&name.path))
    };
    let occasion = if earlier.is_blank() && !has_arrived {
        Occasion::FirstSight
    } else if is_due_for_review(&earlier, now) || earlier.git.as_ref().is_some_and(is_removed) || !is_repository_intact
    {
        Occasion::Review
    } else if !due.is_empty() {
        Occasion::Change
    } else {
        Occasion::Ordinary
    };
    let look = repository::look(watcher, tree, earlier.git.as_ref(), occasion);
    let has_new_names = occasion.is_thorough() || due.get(&0).is_some_and(|top| top.needs_listing);
    let header = Header {
        copies_epoch: watcher.copies.epoch(),
        root: tree.clone(),
        project: watcher.project.clone(),
        ignore_digest: watcher.policy.ignore_digest(),
        git: look.state.clone(),
        other_store: match &earlier.other_store {
            _ if look.git.is_some() => None,
            Some(store) => store.again(now),
            None => has_new_names.then(|| ForeignStore::find(&root)).flatten(),
        },
        ..earlier
    };

    let demands = Demands::of(names);
    let head_diff =
        if occasion == Occasion::FirstSight { Some(HashMap::default()) } else { head_diff(&earlier, &look) };
    let diff_folders = head_diff.as_ref().and_then(|head_diff| folders_with(head_diff, &known));
    let has_other_gitignore = || due.iter().any(|(&at, difference)| changes_gitignore(&root, &known[at], difference));
    let context = Context {
        watcher,
        root: &root,
        git: look.git.as_ref(),
        look: &look,
        head_diff: &head_diff.unwrap_or_default(),
        demands: &demands,
        earlier: &earlier,
        header: &header,
        is_review: known.is_empty()
            || diff_folders.is_none()
            || needs_review(&earlier, &header, now)
            || has_other_gitignore(),
        has_other_globs: !known.is_empty() && header.ignore_digest != earlier.ignore_digest,
        has_arrived,
        last_swept,
        now,
    };
    let diff_folders = diff_folders.unwrap_or_default();
    for (position, folder) in known.iter().enumerate() {
        if context.is_review || diff_folders.contains(&position) || has_files_to_copy(&context, folder) {
            due.entry(position).or_default();
        }
    }
    let mut swept = if due.is_empty() && !context.is_review && header == earlier {
        overview(tree, known.iter())
    } else {
        catch_up(&context, Survey::run(&context, known, due)?, &index_path)?
    };
    if let Some(store) = earlier.other_store.as_ref().filter(|store| !store.folder.to_path().exists()) {
        swept.gaps.push(Gap::Vanished(store.folder.clone(), Unentered::Repository));
    }
    if let Some(git) = &header.git {
        swept.gaps.extend(git.gap());
        swept.found.unkept.extend(git.unkept().filter(|_| is_removed(git)));
        swept.repository = Some(git.checkout.repository.clone());
    }
    if swept.found.git_change.as_ref().is_some_and(|change| !change.losses.is_empty()) {
        // The loss is told in any case, and the end of the turn tries again.
        let _ = repository::sync_copies(watcher.state, tree);
    }
    Ok(Swept { superseded: look.superseded, ..swept })
}

/// Finds the changes that the survey points to, and prepares the next index.
fn catch_up(context: &Context<'_>, mut survey: Survey<'_>, index_path: &Path) -> Result<Swept, Failure> {
    let tree = FilePath::of(context.root);
    let is_altered = survey.is_altered || !survey.jobs.is_empty() || context.header != context.earlier;
    let found = changes::find(context, &mut survey);
    let mut swept = Swept { found, ..overview(&tree, survey.folders.values()) };
    swept.nested.append(&mut survey.vanished);
    swept.arrived.append(&mut survey.arrived);
    swept.gaps.append(&mut survey.gaps);

    if swept.found.is_unfinished {
        swept.gaps = vec![Gap::Unfinished(tree)];
    } else if survey.folders.is_empty() && context.header.git.is_none() {
        // The index of a tree that had a repository stays, so that the return of that is a change too.
        swept.next = NextIndex::Removed;
    } else if is_altered {
        let has_found_nothing = swept.found.changes.is_empty() && swept.found.git_change.is_none();
        match prepare_index(context, &survey, index_path) {
            Ok(()) => swept.next = NextIndex::Replaced,
            Err(error) if has_found_nothing => return Err(Failure::Store(error)),
            Err(error) => swept.gaps.push(Gap::of_store(context.watcher.state, &error)),
        }
    }
    Ok(swept)
}

/// The paths at which the checked-out commit has changed. `None` if that cannot be told.
fn head_diff(earlier: &Header, look: &Look) -> Option<HashMap<Vec<u8>, Changed>> {
    let Some(git) = look.git.as_ref().filter(|git| git.head() != earlier.head()) else {
        return Some(HashMap::default());
    };
    let is_readable = |commit| git.commits.folder(commit, b"").is_some();
    let changed = || git.commits.changed(earlier.head(), git.head()).into_iter().map(|it| (it.path.clone(), it));
    earlier.head().into_iter().chain(git.head()).all(is_readable).then(|| changed().collect())
}

/// The positions of the folders that hold these paths. `None` if one may be a reason to watch a folder that is not.
fn folders_with(head_diff: &HashMap<Vec<u8>, Changed>, known: &[Folder<'_>]) -> Option<HashSet<usize>> {
    let mut positions = HashSet::default();
    for path in head_diff.keys() {
        let folders =
            std::iter::successors(Some(split(path).0), |folder| (!folder.is_empty()).then(|| split(folder).0));
        let mut indexed = folders.filter_map(|folder| known.binary_search_by(|known| (*known.path).cmp(folder)).ok());
        positions.insert(indexed.next().filter(|nearest| known[*nearest].role == Role::Watched)?);
    }
    Some(positions)
}

fn is_due_for_review(earlier: &Header, now: Timestamp) -> bool {
    now.duration_since(earlier.reviewed_at).abs() > REVIEW_EVERY
}

fn needs_review(earlier: &Header, header: &Header, now: Timestamp) -> bool {
    earlier.has_repository() != header.has_repository()
        || earlier.copies_epoch != header.copies_epoch
        || earlier.ignore_digest != header.ignore_digest
        || is_due_for_review(earlier, now)
}

/// Whether the folder's `.gitignore` has changed, come or gone.
fn changes_gitignore(root: &Path, folder: &Folder<'_>, difference: &Difference) -> bool {
    const NAME: &str = ".gitignore";
    let on_disk = || os::stat(&absolute(root, &folder.path).join(NAME)).ok();
    match folder.stamps().enumerate().find(|(_, (name, _))| *name == NAME.as_bytes()) {
        Some((position, (_, stamp))) => {
            difference.files.contains(&position) && on_disk().is_none_or(|stat| stamp.differs_from(stat.stamp()))
        }
        None => difference.needs_listing && on_disk().is_some(),
    }
}

/// A folder with files to copy needs a visit even if nothing in it has changed.
fn has_files_to_copy(context: &Context<'_>, folder: &Folder<'_>) -> bool {
    let demands = context.demands;
    let is_named = || !demands.is_empty() && !demands.in_folder(&absolute(context.root, &folder.path)).is_empty();
    folder.role == Role::Watched && (folder.summary.is_waiting || is_named())
}

fn prepare_index(context: &Context<'_>, survey: &Survey<'_>, path: &Path) -> io::Result<()> {
    let header = Header {
        saved_at: context.now,
        reviewed_at: if context.is_review { context.now } else { context.earlier.reviewed_at },
        advance: survey.folders.values().map(|folder| folder.summary.advance).sum(),
        ..context.header.clone()
    };
    index::prepare(path, &header, survey.folders.values())
}

/// What the folders say without a look at their files.
fn overview<'a>(root: &FilePath, folders: impl Iterator<Item = &'a Folder<'a>>) -> Swept {
    let mut swept = Swept::default();
    let mut by_top_folder: BTreeMap<&[u8], Uncopied> = BTreeMap::new();
    let full = |inside: &[u8]| FilePath::of(&absolute(&root.to_path(), inside));
    for folder in folders {
        match folder.role {
            Role::Nested => swept.nested.push(full(&folder.path)),
            Role::LeftOut | Role::Unentered(Unentered::LargeOutput) => swept.left_out.push(full(&folder.path)),
            Role::Unentered(Unentered::Repository) => swept.unentered.push(full(&folder.path)),
            Role::Unentered(why) => {
                swept.unentered.push(full(&folder.path));
                swept.gaps.push(Gap::Left(full(&folder.path), why));
            }
            Role::Watched => {}
        }
        if let Some(uncopied) = folder.summary.uncopied {
            let top = folder.path.split(|byte| *byte == b'/').next().unwrap_or_default();
            by_top_folder.entry(top).or_insert(Uncopied::none(uncopied.why)).add(uncopied.files, uncopied.bytes);
        }
    }
    if let Some((top, largest)) = by_top_folder.iter().max_by_key(|(_, uncopied)| uncopied.bytes) {
        let files = by_top_folder.values().map(|uncopied| uncopied.files).sum();
        let bytes = by_top_folder.values().map(|uncopied| uncopied.bytes).sum();
        swept.gaps.push(Gap::Uncopied { root: root.clone(), folder: full(top), files, bytes, why: largest.why });
    }
    swept
}
