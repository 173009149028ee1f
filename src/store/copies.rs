//! Copies of files, each named by its hash.

use std::cell::Cell;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use crate::host::{env, file, os, volume};
use crate::model::file::{Content, MAX_FILE, State};
use crate::model::hash::Hash;
use crate::model::policy::Policy;

/// The tally file has one byte for each block of copies, so its length is their size without a listing.
const BLOCK: u64 = 4096;
const PRUNING_TIME: Duration = Duration::from_millis(250);

pub struct Copies {
    folder: PathBuf,
    tally: PathBuf,
    pruned: PathBuf,
    written: Cell<u64>,
}

/// Why there is no copy.
pub type Refusal = &'static str;
pub const UNWRITABLE: Refusal = "the state directory could not be written";

/// A private file is copied only inside a project, and a folder that holds the home is none.
pub fn respect_privacy(path: &Path, state: State, project: &Path) -> Result<(), Refusal> {
    let is_inside = || {
        let real = file::real_path(project);
        let holds_home = env::home().is_some_and(|home| file::real_path(&home).starts_with(&real));
        project.is_absolute() && real.parent().is_some() && !holds_home && file::real_path(path).starts_with(&real)
    };
    if !state.is_private() || is_inside() { Ok(()) } else { Err("it is a private file outside the project") }
}

impl Copies {
    pub fn new(state: &Path) -> Self {
        Self {
            folder: state.join("copies"),
            tally: state.join("copies.tally"),
            pruned: state.join("copies.pruned"),
            written: Cell::new(0),
        }
    }

    fn path(&self, hash: Hash) -> PathBuf {
        self.folder.join(hash.to_string())
    }

    /// The content, hashed again before it is trusted.
    pub fn load(&self, hash: Hash) -> Result<Vec<u8>, Refusal> {
        match self.peek(hash) {
            Some(bytes) if Hash::of(&bytes) == hash => Ok(bytes),
            Some(_) => Err("the copy is damaged"),
            None => Err("the copy is no longer kept"),
        }
    }

    /// The content unchecked, for a caller that is about to find it equal to something else or to load it properly.
    pub fn peek(&self, hash: Hash) -> Option<Vec<u8>> {
        file::read(&self.path(hash), MAX_FILE).ok()
    }

    /// Whether there is a copy already. If so, it counts as new from now on.
    pub fn renew(&self, state: State) -> bool {
        let whole = |copy: &File| copy.metadata().is_ok_and(|metadata| metadata.len() == state.size);
        let copy = os::options().write(true).open(self.path(state.hash));
        copy.is_ok_and(|copy| whole(&copy) && copy.set_modified(SystemTime::now()).is_ok())
    }

    /// Whether the policy lets a copy of this size be written.
    pub fn admit(&self, size: u64, policy: &Policy) -> Result<(), Refusal> {
        if policy.keep_at_most == 0 || policy.keep_for.is_zero() {
            Err("copies are turned off")
        } else if size > policy.keep_at_most {
            Err("the file is larger than all copies may be")
        } else if volume::measure(&self.folder)
            .1
            .bytes
            .is_some_and(|free| free < policy.copies_min_free.saturating_add(size))
        {
            Err("the state directory's volume was low on space")
        } else {
            Ok(())
        }
    }

    pub fn keep(&self, content: &Content, policy: &Policy) -> Result<(), Refusal> {
        if self.renew(content.state) {
            return Ok(());
        }
        self.admit(content.state.size, policy)?;
        // Two writers of one name write the same bytes, and `renew` notices a copy that was cut short.
        let path = self.path(content.state.hash);
        let written = super::create(&path, os::options().write(true)).and_then(|mut copy| {
            copy.write_all(&content.bytes)?;
            copy.set_len(content.state.size)
        });
        self.count(written, content.state.size)
    }

    /// Takes over a file that already holds the content.
    pub fn adopt(&self, staged: &Path, state: State) -> Result<(), Refusal> {
        let rename = || fs::rename(staged, self.path(state.hash));
        self.count(rename().or_else(|_| os::create_private_dirs(&self.folder).and_then(|()| rename())), state.size)
    }

    fn count(&self, stored: io::Result<()>, size: u64) -> Result<(), Refusal> {
        stored.map_err(|_| UNWRITABLE)?;
        self.written.update(|written| written + size);
        let blocks = vec![0; size.div_ceil(BLOCK).max(1) as usize];
        let _ = super::create(&self.tally, os::options().append(true)).and_then(|mut tally| tally.write_all(&blocks));
        Ok(())
    }

    /// The bytes that this process has added.
    pub fn written(&self) -> u64 {
        self.written.get()
    }

    /// True at most once an hour.
    pub fn start_hourly_pruning(&self) -> bool {
        let age = fs::metadata(&self.pruned).and_then(|stamp| stamp.modified()).ok().and_then(|at| at.elapsed().ok());
        let restart = |stamp: File| stamp.set_modified(SystemTime::now());
        age.is_none_or(|age| age.as_secs() >= 3600)
            && super::create(&self.pruned, os::options().write(true)).and_then(restart).is_ok()
    }

    pub fn is_over(&self, policy: &Policy) -> bool {
        fs::metadata(&self.tally).is_ok_and(|tally| tally.len() * BLOCK > policy.keep_at_most)
    }

    /// Removes copies past their age, then the oldest until a tenth of the allowed size is free.
    pub fn prune(&self, policy: &Policy) {
        let start = Instant::now();
        let described = |entry: fs::DirEntry| {
            let metadata = entry.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len().div_ceil(BLOCK).max(1), entry.file_name()))
        };
        let listing = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut copies: Vec<_> = listing.take_while(|_| start.elapsed() < PRUNING_TIME).filter_map(described).collect();
        let listed_all = start.elapsed() < PRUNING_TIME;
        copies.sort_unstable();
        let mut blocks: u64 = copies.iter().map(|(_, blocks, _)| blocks).sum();
        let allowed = policy.keep_at_most / BLOCK;
        let goal = if blocks > allowed { allowed - allowed / 10 } else { allowed };
        for (used, size, name) in copies {
            let is_expired = used.elapsed().is_ok_and(|age| age > policy.keep_for);
            if blocks <= goal && !is_expired || start.elapsed() > PRUNING_TIME + PRUNING_TIME / 2 {
                break;
            } else if fs::remove_file(self.folder.join(name)).is_ok() {
                blocks -= size;
            }
        }
        if let (true, Ok(tally)) = (listed_all, os::options().write(true).open(&self.tally)) {
            let _ = tally.set_len(blocks);
        }
    }
}
