//! Which of the log's records concern the work tree in which a command was run.

use std::cell::RefCell;

use foldhash::HashMap;

use crate::model::path::FilePath;
use crate::model::record::{Kind, Record};
use crate::worktree::locate::{self, Checkout};

pub struct Here {
    cwd: FilePath,
    /// The answer for each project and folder.
    known: RefCell<HashMap<(String, String), bool>>,
}

impl Here {
    pub fn new(cwd: FilePath) -> Self {
        Self { cwd, known: RefCell::default() }
    }

    pub fn holds(&self, record: &Record<'_>) -> bool {
        let file = record.file();
        // Such a record's path is the root of a work tree.
        let folder = if record.kind == Kind::Git { file.as_str() } else { file.folder().unwrap_or_default() };
        let find = || self.holds_folder(&FilePath::from_text(folder), &FilePath::from_text(&record.project));
        *self.known.borrow_mut().entry((record.project.to_string(), folder.to_owned())).or_insert_with(find)
    }

    fn holds_folder(&self, folder: &FilePath, project: &FilePath) -> bool {
        let own = locate::tree_of(&self.cwd, project);
        let is_another_worktree = || Checkout::holding(folder).is_some_and(|checkout| checkout.is_linked_worktree());
        match (locate::tree_of(folder, project), &own) {
            (Some(tree), Some(own)) => tree == *own || (tree.is_within(own) && !is_another_worktree()),
            (Some(_), None) => false,
            // A file outside every tree goes with the project whose call changed it.
            (None, Some(_)) => own == locate::tree_of(project, project),
            (None, None) => self.cwd == *project,
        }
    }
}
