//! Where programs are, this one included.

use std::env::consts::EXE_EXTENSION;
use std::io;
use std::path::{Path, PathBuf};

use super::file::real_path;
use super::{env, os};
use crate::model::path::resolve;

/// The folders of PATH, in order.
pub fn search_path() -> Vec<PathBuf> {
    std::env::split_paths(&env::variable("PATH").unwrap_or_default()).collect()
}

/// The executable file that a command's first word names, with its symlinks left as they are.
pub fn find(word: &Path) -> Option<PathBuf> {
    let word = if cfg!(windows) { word.with_extension(EXE_EXTENSION) } else { word.to_owned() };
    let folders = if word.components().count() > 1 { vec![PathBuf::new()] } else { search_path() };
    folders.iter().filter_map(|folder| std::path::absolute(folder.join(&word)).ok()).find(|path| {
        path.metadata().is_ok_and(|metadata| metadata.is_file() && (cfg!(windows) || os::mode(&metadata) & 0o111 != 0))
    })
}

/// This binary, by the path that the user ran: a package manager's symlink outlives the version behind it.
pub fn invoked() -> io::Result<PathBuf> {
    let running = std::env::current_exe()?;
    let named = std::env::args_os().next().and_then(|word| find(Path::new(&word)));
    let named = named.map(|path| resolve(Path::new(""), path));
    Ok(named.filter(|path| real_path(path) == real_path(&running)).unwrap_or(running))
}
