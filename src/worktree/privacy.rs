//! Which files are too private to copy. The hook runs outside the client's sandbox, so a copy could get around it.

use std::path::Path;

use super::locate::{self, Checkout};
use crate::host::os;
use crate::model::file::is_private;
use crate::model::path::FilePath;

/// Whether the path, or a folder between it and the home folder, shuts others out, as `~/.kube` does.
fn is_in_private_folder(path: &Path) -> bool {
    let Some(home) = locate::home() else { return false };
    let Ok(inside) = path.strip_prefix(home) else { return false };
    if cfg!(windows) {
        return is_of_programs(inside);
    }
    let mut below_home = path.ancestors().take_while(|folder| *folder != home);
    let shuts_others_out = |folder| os::stat(folder).is_ok_and(|stat| stat.is_folder() && is_private(stat.mode));
    below_home.any(|folder| !(cfg!(target_os = "macos") && is_for_documents(folder, home)) && shuts_others_out(folder))
}

/// macOS makes these folders with mode 0700, so there the mode says nothing of what is in them.
fn is_for_documents(folder: &Path, home: &Path) -> bool {
    ["Desktop", "Documents", "Downloads", "Movies", "Music", "Pictures"].iter().any(|name| folder == home.join(name))
}

/// All of a Windows profile shuts others out, so what counts there is where programs keep their keys and settings.
/// The agent's own notes and plans are in `.claude`, beside `.credentials.json`.
fn is_of_programs(inside_home: &Path) -> bool {
    let names: Vec<String> = inside_home.iter().take(3).map(|name| name.to_string_lossy().to_lowercase()).collect();
    match names.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [".claude", name, ..] => name.starts_with('.'),
        ["appdata", "local", "temp"] | [] => false,
        [top, ..] => top.starts_with('.') || top == "appdata" || top == "_netrc",
    }
}

/// Whether the files of this tree may be copied, private ones included.
pub fn may_copy_tree(root: &FilePath, project: &FilePath) -> bool {
    let is_the_projects = project.is_within(root) || is_in_project(root, project);
    let shares_repository = || {
        let repository = |path| Checkout::holding(path).map(|checkout| checkout.repository);
        repository(root).is_some_and(|repository_of_root| Some(repository_of_root) == repository(project))
    };
    is_the_projects || !is_in_private_folder(&root.to_path()) || shares_repository()
}

pub fn may_copy(path: &FilePath, mode: u32, project: &FilePath) -> bool {
    if is_in_project(path, project) {
        return true;
    }
    match Checkout::holding(path) {
        Some(checkout) => may_copy_tree(&checkout.root, project),
        None => !is_private(mode) && !is_in_private_folder(&path.to_path()),
    }
}

/// A folder that holds the home is no project.
fn is_in_project(path: &FilePath, project: &FilePath) -> bool {
    path.is_within(project) && !locate::holds_home(&project.to_path())
}
