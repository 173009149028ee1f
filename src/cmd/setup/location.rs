//! The program that an entry names: where it is, and whether it will stay there.

use std::path::{Path, PathBuf};

use crate::agent::claude::settings::is_in_plugin_cache;
use crate::agent::settings::Handler;
use crate::host::env;
use crate::host::program::{self, Cache};

const HOME_PREFIXES: [&str; 3] = ["~/", "$HOME/", "${HOME}/"];
const PROJECT_PREFIXES: [&str; 2] = ["$CLAUDE_PROJECT_DIR/", "${CLAUDE_PROJECT_DIR}/"];

/// The file that the handler would start.
pub fn locate(handler: &Handler, project: &Path) -> Option<PathBuf> {
    let word = handler.program()?;
    let after = |prefixes: &[&str]| prefixes.iter().find_map(|prefix| word.strip_prefix(prefix));
    if let Some(rest) = after(&PROJECT_PREFIXES) {
        return program::find(&project.join(rest));
    }
    let has_shell = handler.args.is_none();
    match after(&HOME_PREFIXES) {
        Some(rest) if has_shell => program::find(&env::home()?.join(rest)),
        _ => program::find(Path::new(&word)),
    }
}

/// A place from which a program may vanish at any time.
pub struct Fleeting {
    pub place: &'static str,
    pub lasting_way: &'static str,
}

pub fn fleeting(program: &Path) -> Option<Fleeting> {
    match program::cache_of(program) {
        Some(Cache::Python) => Some(Fleeting {
            place: "the cache of uvx or `pipx run`",
            lasting_way: "install the same package with `uv tool install` or `pipx install`",
        }),
        Some(Cache::Npx) => {
            Some(Fleeting { place: "npx's cache", lasting_way: "install the same package with `npm install --global`" })
        }
        None if is_in_plugin_cache(program) => Some(Fleeting {
            place: "Claude Code's cache of plugins",
            lasting_way: "the plugin registers itself; for any other use, put a copy of hookguard on PATH",
        }),
        None => None,
    }
}
