//! What `uninstall` and `doctor` need to know: for each file that `install` edited, how to bring back its exact bytes;
//! and how many payloads the hook did not understand.
//!
//! A lost note costs only some spacing or empty brackets at removal, so a failure here is no error.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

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

/// The payloads that the hook did not understand, since `install` last ran.
pub struct ForeignPayloads {
    pub count: u64,
    pub latest: Timestamp,
}

/// It grows by one byte for each, so that two hooks can count at once and nothing of a payload is kept.
fn tally() -> Option<PathBuf> {
    Some(env::state_dir()?.join(INSTALLS).join("foreign-payloads"))
}

pub fn count_foreign_payload() {
    let Some(tally) = tally() else { return };
    let _ = super::create(&tally, os::options().append(true)).and_then(|mut file| file.write_all(b"."));
}

pub fn foreign_payloads() -> Option<ForeignPayloads> {
    let found = tally()?.metadata().ok()?;
    Some(ForeignPayloads { count: found.len(), latest: found.modified().ok()?.try_into().ok()? })
}

pub fn forget_foreign_payloads() {
    let _ = tally().map(fs::remove_file);
}
