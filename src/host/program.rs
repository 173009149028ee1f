//! Where programs are, this one included, and how a shell is started.

use std::env::consts::EXE_SUFFIX;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::file::real_path;
use super::{env, os};
use crate::model::file::FileType;
use crate::model::path::resolve;

/// How deep in their caches uv and pipx put an environment, at most.
const CACHE_DEPTH: usize = 3;

/// The folders of PATH, in order.
pub fn search_path() -> Vec<PathBuf> {
    std::env::split_paths(&env::variable("PATH").unwrap_or_default()).collect()
}

/// The executable file that a command's first word names, with its symlinks left as they are.
pub fn find(word: &Path) -> Option<PathBuf> {
    let mut name = word.as_os_str().to_owned();
    if !word.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("exe")) {
        name.push(EXE_SUFFIX);
    }
    let folders = if word.components().count() > 1 { vec![PathBuf::new()] } else { search_path() };
    let mut candidates = folders.iter().filter_map(|folder| std::path::absolute(folder.join(&name)).ok());
    candidates.find(|path| is_executable(path))
}

fn is_executable(path: &Path) -> bool {
    let Ok(stat) = os::stat(&real_path(path)) else { return false };
    stat.kind == Some(FileType::File) && (cfg!(windows) || stat.mode & 0o111 != 0)
}

/// This binary, by the path that the user ran: a package manager's symlink outlives the version behind it.
pub fn invoked() -> io::Result<PathBuf> {
    let running = std::env::current_exe()?;
    let named = std::env::args_os().next().and_then(|word| find(Path::new(&word)));
    let named = named.map(|path| resolve(Path::new(""), path));
    Ok(named.filter(|path| real_path(path) == real_path(&running)).unwrap_or(running))
}

/// Where a launcher keeps a program that it fetched for one run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cache {
    /// Of `uvx` or `pipx run`.
    Python,
    Npx,
}

/// The cache that holds the program, or a link to it.
pub fn cache_of(program: &Path) -> Option<Cache> {
    [program, &real_path(program)].into_iter().find_map(|path| {
        if path.iter().any(|name| name == "_npx") {
            return Some(Cache::Npx);
        }
        // The tag alone proves nothing: cargo's `target` has one, and so has each lasting environment that uv makes.
        let environment = path.ancestors().find(|folder| folder.join("pyvenv.cfg").is_file())?;
        let is_in_cache =
            environment.ancestors().skip(1).take(CACHE_DEPTH).any(|folder| folder.join("CACHEDIR.TAG").is_file());
        is_in_cache.then_some(Cache::Python)
    })
}

#[derive(Clone, Debug)]
pub enum Shell {
    Posix(PathBuf),
    PowerShell,
}

impl Shell {
    /// Runs the line, and ends with its status.
    pub fn command(&self, line: &str) -> Command {
        match self {
            Self::Posix(program) => {
                let mut command = Command::new(program);
                command.args(["-c", line]);
                command
            }
            Self::PowerShell => {
                let mut command = Command::new(find(Path::new("pwsh")).unwrap_or_else(|| "powershell".into()));
                command.args(["-NoProfile", "-NonInteractive", "-Command", &format!("{line}; exit $LASTEXITCODE")]);
                // With no console at all, PowerShell may end at once. This gives it a hidden one.
                #[cfg(windows)]
                {
                    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
                    std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
                }
                command
            }
        }
    }
}
