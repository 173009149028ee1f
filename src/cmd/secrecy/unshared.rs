//! The files that a project does not share: those that git ignores, and a repository's own. Credentials live in both.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use crate::model::file_types::is_repository;
use crate::model::path::{FilePath, file_name};
use crate::model::record::Record;
use crate::report::patch::Secret;
use crate::worktree::git::Git;
use crate::worktree::locate::Checkout;

#[derive(Default)]
pub struct Unshared {
    /// The files that git ignored when they changed, whatever has become of its rules since.
    once_ignored: HashSet<FilePath>,
    /// The folders that the log shows to have been a repository's store.
    once_stores: HashSet<String>,
    folders: RefCell<HashMap<String, Folder>>,
}

thread_local! {
    /// By the root of the work tree. An open repository cannot pass between threads, and what prints the log does.
    static REPOSITORIES: RefCell<HashMap<FilePath, Rc<Git>>> = RefCell::default();
}

fn repository(checkout: Checkout) -> Rc<Git> {
    REPOSITORIES.with_borrow_mut(|open| {
        open.entry(checkout.root.clone()).or_insert_with(|| Rc::new(Git::new(checkout))).clone()
    })
}

#[derive(Clone)]
struct Folder {
    checkout: Option<Checkout>,
    is_in_store: bool,
}

impl Unshared {
    pub fn of(records: &[&Record<'_>]) -> Self {
        let once_ignored = records.iter().filter(|record| record.ignored).map(|record| record.file()).collect();
        let folders_with = |name: &str| -> HashSet<String> {
            let named = records.iter().filter(|record| file_name(&record.path) == name);
            named.filter_map(|record| record.file().folder().map(str::to_owned)).collect()
        };
        let once_stores = &folders_with("HEAD") & &folders_with("config");
        Self { once_ignored, once_stores, ..Self::default() }
    }

    pub fn covers(&self, file: &FilePath) -> Option<Secret> {
        if file.ancestors().any(|part| is_repository(file_name(part).as_bytes())) {
            return Some(Secret::OfRepository);
        }
        let Folder { checkout, is_in_store } = self.folder(file.folder()?);
        let mut is_ignored = self.once_ignored.contains(file);
        if let Some(checkout) = checkout {
            let inside = file.to_path().strip_prefix(checkout.root.to_path()).map(path_in_git).ok()?;
            let git = repository(checkout);
            if git.committed(&inside).is_some() {
                return None;
            }
            is_ignored |= git.ignores(&inside);
        }
        if is_in_store { Some(Secret::OfRepository) } else { is_ignored.then_some(Secret::Ignored) }
    }

    fn folder(&self, name: &str) -> Folder {
        let look = || {
            let folder = FilePath::from_text(name);
            let is_store = |folder: &str| {
                let location = FilePath::from_text(folder).to_path().into_owned();
                self.once_stores.contains(folder)
                    || ["HEAD", "objects", "refs"].iter().all(|name| location.join(name).exists())
            };
            Folder { checkout: Checkout::holding(&folder), is_in_store: folder.ancestors().any(is_store) }
        };
        self.folders.borrow_mut().entry(name.to_owned()).or_insert_with(look).clone()
    }
}

fn path_in_git(relative: &Path) -> Vec<u8> {
    relative.iter().map(|part| part.as_encoded_bytes()).collect::<Vec<_>>().join(&b'/')
}
