//! Taking a folder and all in it out of the index, because it is gone or is no longer watched.

use super::Survey;
use crate::host::file;
use crate::host::os::{self, Stat};
use crate::model::coverage::{Gap, Unentered};
use crate::model::path::FilePath;
use crate::worktree::index::{Folder, Role};
use crate::worktree::names::{absolute, join};

impl<'a> Survey<'a> {
    pub(super) fn remove_subtree(&mut self, path: &[u8]) {
        let at = file::changed_at(&absolute(self.context.root, path));
        for folder in self.take_subtree(path) {
            let location = absolute(self.context.root, &folder.path);
            match folder.role {
                Role::Watched => self.note_folder(&location, Some(folder.state()), None, at),
                Role::Nested => self.vanished.push(FilePath::of(&location)),
                Role::Unentered(why) => self.note_vanished(FilePath::of(&location), why),
                Role::LeftOut => {}
            }
            for (name, entry) in folder.listing().files {
                self.note_removed(join(&folder.path, &name), entry, at);
            }
        }
    }

    /// The tree's own repository is kept by other means, wherever its store is.
    fn note_vanished(&mut self, folder: FilePath, why: Unentered) {
        if self.context.earlier.git.as_ref().is_none_or(|git| git.checkout.repository != folder) {
            self.gaps.push(Gap::Vanished(folder, why));
        }
    }

    /// Stops watching a folder because of what is in it now. What has gone from it on the way is still a change.
    pub(super) fn leave(&mut self, path: Vec<u8>, role: Role, stat: &Stat) {
        for folder in self.take_subtree(&path) {
            for (name, entry) in folder.listing().files {
                let inside = join(&folder.path, &name);
                if os::stat(&absolute(self.context.root, &inside)).is_err_and(|error| file::is_absent(&error)) {
                    self.note_removed(inside, entry, stat.changed_at());
                }
            }
        }
        let mut folder = Folder::new(path.clone(), role);
        folder.stamp = stat.stamp_at(self.context.now);
        self.folders.insert(path, folder);
    }

    pub(super) fn stop_watching(&mut self, path: Vec<u8>, role: Role) {
        self.take_subtree(&path);
        let mut folder = Folder::new(path.clone(), role);
        folder.left_at = self.context.now.as_second();
        self.folders.insert(path, folder);
    }

    /// Takes a folder and all below it out of the index.
    fn take_subtree(&mut self, path: &[u8]) -> Vec<Folder<'a>> {
        self.is_altered = true;
        let prefix = join(path, b"");
        let from_prefix = self.folders.range(prefix.clone()..).map(|(later, _)| later);
        let mut paths: Vec<Vec<u8>> = from_prefix.take_while(|later| later.starts_with(&prefix)).cloned().collect();
        paths.push(path.to_vec());
        paths.iter().filter_map(|path| self.folders.remove(path)).collect()
    }
}
