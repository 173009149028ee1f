//! The way back for a tree that `bisect` has taken to an earlier state. It outlasts a kill.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::state::BISECTS;
use crate::host::{file, os};
use crate::model::file::Version;
use crate::model::hash::Hash;
use crate::model::path::FilePath;

/// A path that has been written. `None` stands for no file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Moved {
    pub original: Option<Version>,
    /// What has been put there since, or was about to be. The latest comes last.
    pub placed: Vec<Option<Version>>,
}

pub type WayBack = BTreeMap<FilePath, Moved>;

#[derive(Clone, Copy, PartialEq)]
pub enum Absence {
    UnderWay,
    CutShort,
}

/// Only one process has a tree's at a time.
pub struct Away {
    location: PathBuf,
    _lock: File,
}

fn location(state: &Path, root: &FilePath) -> PathBuf {
    state.join(BISECTS).join(format!("{:.32}", Hash::of(root.as_bytes())))
}

/// `None` if the tree is as it should be.
pub fn absence(state: &Path, root: &FilePath) -> Option<Absence> {
    if !location(state, root).exists() {
        return None;
    }
    Some(if matches!(Away::lock(state, root), Ok(None)) { Absence::UnderWay } else { Absence::CutShort })
}

impl Away {
    /// `None` if another process has it.
    pub fn lock(state: &Path, root: &FilePath) -> io::Result<Option<Self>> {
        let location = location(state, root);
        let lock = super::create(&location.with_extension("lock"), os::options().write(true))?;
        Ok(super::lock(&lock, Duration::from_millis(50)).then_some(Self { location, _lock: lock }))
    }

    pub fn load(&self) -> io::Result<WayBack> {
        match fs::read(&self.location) {
            Err(error) if file::is_absent(&error) => Ok(WayBack::new()),
            read => Ok(serde_json::from_slice(&read?)?),
        }
    }

    pub fn save(&self, way_back: &WayBack) -> io::Result<()> {
        file::replace(&self.location, &serde_json::to_vec(way_back)?, None)?;
        self.location.parent().map_or(Ok(()), os::sync_folder)
    }

    pub fn end(&self) -> io::Result<()> {
        super::remove(&self.location)
    }
}
