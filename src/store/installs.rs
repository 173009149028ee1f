//! A note for each file that `install` edited, of what `uninstall` needs to bring back its exact bytes.
//!
//! A lost note costs only some spacing or empty brackets at removal, so a failure here is no error.

use std::fs;
use std::path::{Path, PathBuf};

use super::state::INSTALLS;
use crate::agent::settings::Origin;
use crate::host::{env, file, os};
use crate::model::hash::Hash;

const MAX_NOTE: u64 = 16 << 20;

fn note(settings: &Path) -> Option<PathBuf> {
    let name = Hash::of(file::real_path(settings).as_os_str().as_encoded_bytes());
    Some(env::state_dir()?.join(INSTALLS).join(format!("{name}.json")))
}

pub fn recall(settings: &Path) -> Origin {
    let bytes = note(settings).and_then(|note| file::read(&note, MAX_NOTE).ok());
    bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}

pub fn remember(settings: &Path, origin: &Origin) {
    let Some(note) = note(settings) else { return };
    let Ok(bytes) = serde_json::to_vec(origin) else { return };
    let _ = os::create_private_dirs(&note.with_file_name("")).and_then(|()| file::replace(&note, &bytes, None));
}

pub fn forget(settings: &Path) {
    if let Some(note) = note(settings) {
        let _ = fs::remove_file(note);
    }
}
