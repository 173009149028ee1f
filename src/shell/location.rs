//! From a name in a command to a path on this system.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use super::World;
use super::arg::Arg;
use crate::model::hints::is_disk_device;
use crate::model::path::resolve;
use crate::model::path::windows::{from_git_bash, has_drive};

const MAX_PATH: usize = 4096;
const MAX_PARTS: usize = 64;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Location {
    Known(PathBuf),
    /// Only the run gives it, or it is no file. Equal text means the same place, as for a temp file's name.
    Unknown(String),
}

impl Location {
    /// A folder that could be any.
    pub fn lost() -> Self {
        Self::Unknown(String::new())
    }

    /// With slashes on Windows too, which is how Git Bash spells a path.
    pub fn as_arg(&self) -> Arg {
        let text = self.path().and_then(Path::to_str).map(|text| text.replace(MAIN_SEPARATOR, "/"));
        text.map_or_else(|| Arg::unknown("folder"), Arg::literal)
    }

    /// The work of making a copy.
    pub fn weight(&self) -> usize {
        match self {
            Self::Known(path) => 64 + path.as_os_str().len(),
            Self::Unknown(text) => 64 + text.len(),
        }
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Known(path) => Some(path),
            Self::Unknown(_) => None,
        }
    }

    /// What the name means in this folder.
    pub fn join(&self, name: &Arg, is_posix: bool, world: &dyn World) -> Self {
        let is_path = name.is_known() && !name.text.is_empty() && !name.text.contains('\0');
        let path = if is_path { self.resolve(&name.text, is_posix, world) } else { None };
        match path {
            Some(path) if is_within_limits(&path) && !is_device(&path) => Self::Known(path),
            _ => Self::Unknown(name.text.clone()),
        }
    }

    fn resolve(&self, name: &str, is_posix: bool, world: &dyn World) -> Option<PathBuf> {
        let native = match name {
            // Git Bash's root has the drives below it.
            "/" | "/." => name.to_owned(),
            _ if is_posix && cfg!(windows) => from_git_bash(name, world.variable("TEMP").as_deref())?,
            _ if is_posix => name.to_owned(),
            // Outside Windows, only WSL can run a program that knows drives.
            _ if has_drive(name) && !cfg!(windows) => {
                format!("/mnt/{}{}", name[..1].to_lowercase(), name[2..].replace('\\', "/"))
            }
            _ => name.replace('\\', "/"),
        };
        let name = Path::new(&native);
        let folder = if name.is_absolute() { name } else { self.path()? };
        // On Windows, `C:a` and `Env:A` are relative to something else.
        let is_elsewhere = cfg!(windows) && name.is_relative() && native.contains(':');
        if is_elsewhere { None } else { Some(resolve(folder, name)) }
    }
}

/// Whether writing to this name changes no file.
pub fn is_sink(name: &str) -> bool {
    let is_nul = cfg!(windows) && name.eq_ignore_ascii_case("nul");
    is_nul || matches!(name, "/dev/null" | "/dev/stdout" | "/dev/stderr" | "/dev/tty" | "/dev/fd/1" | "/dev/fd/2")
}

fn is_within_limits(path: &Path) -> bool {
    path.as_os_str().len() <= MAX_PATH && path.components().count() <= MAX_PARTS
}

fn is_device(path: &Path) -> bool {
    if cfg!(windows) {
        return path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("nul"));
    }
    ["/dev", "/proc", "/sys"].iter().any(|root| path.starts_with(root))
        && !path.starts_with("/dev/shm")
        && !is_disk_device(path)
}
