//! One sweep of one tree: compare stamps, survey what differs, read what has to be read.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::time::Instant;

use jiff::{SignedDuration, Timestamp};

use super::changes::{self, Found};
use super::demands::Demands;
use super::examine::Ground;
use super::git::Git;
use super::index::{self, Folder, Header, Role};
use super::locate::Checkout;
use super::setting::Setting;
use super::stamps::{self, Difference, OutOfTime, absolute};
use super::survey::survey;
use crate::host::os;
use crate::model::call::Name;
use crate::model::coverage::Gap;
use crate::model::file::NoCopy;
use crate::model::path::FilePath;

/// Copies can go missing, and git's own ignore files change, without a sign in the tree.
const REVIEW_EVERY: SignedDuration = SignedDuration::from_hours(1);

#[derive(Default)]
pub struct Swept {
    pub found: Found,
    /// The roots of the trees in this one, those that have just gone included.
    pub nested: Vec<FilePath>,
    /// The folders that no sweep enters.
    pub left_out: Vec<FilePath>,
    pub gaps: Vec<Gap>,
    pub next: Next,
}

/// What becomes of the index once the changes are stored.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Next {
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

/// The tree that is swept, which the caller has locked.
pub struct Subject<'a> {
    pub root: &'a FilePath,
    /// Its index, which is empty if it has none.
    pub index: &'a [u8],
    pub last_swept: Timestamp,
    /// What a command that is about to run names.
    pub names: &'a [Name],
}

pub fn sweep(setting: &Setting<'_>, subject: &Subject<'_>) -> Result<Swept, Failure> {
    let (root, now) = (subject.root.to_path(), Timestamp::now());
    let (earlier, known) = index::decode(subject.index).unwrap_or_default();
    let checkout = Checkout::at(&root);
    let git = checkout.clone().map(Git::new);
    let mut header = Header {
        copies_epoch: setting.copies.epoch(),
        ignore_digest: setting.policy.ignore_digest(),
        git: git.as_ref().map(|git| git.state(earlier.git.as_ref())),
        ..earlier.clone()
    };

    let demands = Demands::of(subject.names, checkout.as_ref());
    let stamps_deadline = setting.limits.deadline.min(Instant::now() + setting.limits.stamps);
    let differences = stamps::compare(&root, &known, stamps_deadline)?;
    let is_review =
        known.is_empty() || needs_review(&earlier, &header, now) || changes_git_rules(&root, &known, &differences);
    let due = due_folders(&root, &known, differences, &demands, is_review);
    if due.is_empty() && !is_review && header == earlier {
        return Ok(overview(subject.root, known.iter()));
    }

    let has_other_globs = !known.is_empty() && header.ignore_digest != earlier.ignore_digest;
    let ground = Ground {
        setting,
        root: &root,
        git: git.as_ref(),
        demands: &demands,
        is_review,
        has_other_globs,
        last_swept: subject.last_swept,
        now,
        deadline: setting.limits.deadline,
    };
    let mut survey = survey(&ground, known, due)?;
    let is_altered = survey.is_altered || !survey.jobs.is_empty() || header != earlier;
    let found = changes::find(&ground, &mut survey, &earlier, &header);
    let mut swept = Swept { found, ..overview(subject.root, survey.folders.values()) };
    swept.nested.append(&mut survey.vanished);

    if swept.found.is_unfinished {
        swept.gaps = vec![Gap::Unfinished(subject.root.clone())];
    } else if survey.folders.is_empty() {
        swept.next = Next::Removed;
    } else if is_altered {
        header.saved_at = now;
        header.reviewed_at = if is_review { now } else { earlier.reviewed_at };
        header.advance = survey.folders.values().map(|folder| folder.summary.advance).sum();
        let location = index::location(setting.state, subject.root);
        match index::prepare(&location, &header, survey.folders.values()) {
            Ok(()) => swept.next = Next::Replaced,
            Err(error) if swept.found.changes.is_empty() => return Err(Failure::Store(error)),
            Err(error) => swept.gaps.push(Gap::Store(FilePath::of(setting.state), error.kind().to_string())),
        }
    }
    Ok(swept)
}

fn needs_review(earlier: &Header, header: &Header, now: Timestamp) -> bool {
    earlier.head() != header.head()
        || earlier.git.is_some() != header.git.is_some()
        || earlier.copies_epoch != header.copies_epoch
        || earlier.ignore_digest != header.ignore_digest
        || now.duration_since(earlier.reviewed_at).abs() > REVIEW_EVERY
}

/// Whether a `.gitignore` has changed, come or gone.
fn changes_git_rules(root: &Path, known: &[Folder<'_>], differences: &[(usize, Difference)]) -> bool {
    const NAME: &[u8] = b".gitignore";
    differences.iter().any(|(position, difference)| {
        let folder = &known[*position];
        let found = || os::stat(&absolute(&absolute(root, &folder.path), NAME)).ok();
        match folder.stamps().enumerate().find(|(_, (name, _))| *name == NAME) {
            Some((position, (_, stamp))) => {
                difference.files.contains(&position) && found().is_none_or(|stat| stamp.differs_from(stat.stamp()))
            }
            None => difference.needs_listing && found().is_some(),
        }
    })
}

/// The folders that differ, and those that need a visit all the same.
fn due_folders(
    root: &Path,
    known: &[Folder<'_>],
    differences: Vec<(usize, Difference)>,
    demands: &Demands,
    is_review: bool,
) -> Vec<(usize, Difference)> {
    let mut due = BTreeMap::from_iter(differences);
    for (position, folder) in known.iter().enumerate() {
        let is_named = || !demands.is_empty() && !demands.in_folder(&absolute(root, &folder.path)).is_empty();
        if is_review || folder.role == Role::Watched && (folder.summary.is_waiting || is_named()) {
            due.entry(position).or_default();
        }
    }
    due.into_iter().collect()
}

/// What the folders say without a look at their files.
fn overview<'a>(root: &FilePath, folders: impl Iterator<Item = &'a Folder<'a>>) -> Swept {
    let mut swept = Swept::default();
    let mut uncopied: BTreeMap<&[u8], (u64, u64, NoCopy)> = BTreeMap::new();
    let full = |inside: &[u8]| FilePath::of(&absolute(&root.to_path(), inside));
    for folder in folders {
        match folder.role {
            Role::Nested => swept.nested.push(full(&folder.path)),
            Role::LeftOut => swept.left_out.push(full(&folder.path)),
            Role::Watched => {}
        }
        if let Some((files, bytes, why)) = folder.summary.uncopied {
            let top = folder.path.split(|byte| *byte == b'/').next().unwrap_or_default();
            let sum = uncopied.entry(top).or_insert((0, 0, why));
            *sum = (sum.0 + files, sum.1 + bytes, sum.2);
        }
    }
    if let Some((top, (.., why))) = uncopied.iter().max_by_key(|(_, (_, bytes, _))| *bytes) {
        let files = uncopied.values().map(|(files, ..)| files).sum();
        let bytes = uncopied.values().map(|(_, bytes, _)| bytes).sum();
        swept.gaps.push(Gap::Uncopied { root: root.clone(), folder: full(top), files, bytes, why: *why });
    }
    swept
}
