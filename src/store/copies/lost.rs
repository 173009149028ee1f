//! The list of the copies that are the last of lost work, and so the last to be pruned.

use std::io::{self, Write};
use std::path::PathBuf;

use foldhash::HashSet;

use super::Copies;
use super::chunks::names;
use crate::host::{file, os};
use crate::model::hash::Hash;
use crate::store::create;

impl Copies {
    fn lost_file(&self) -> PathBuf {
        self.state.join("copies.lost")
    }

    /// Notes that these are the last copies of lost work.
    pub fn mark_lost(&self, hashes: &[Hash]) -> io::Result<()> {
        if hashes.is_empty() {
            return Ok(());
        }
        let bytes: Vec<u8> = hashes.iter().flat_map(|hash| hash.0).collect();
        create(&self.lost_file(), os::options().append(true))?.write_all(&bytes)
    }

    pub(super) fn lost(&self) -> HashSet<Hash> {
        let bytes = file::read(&self.lost_file(), u64::MAX).unwrap_or_default();
        names(&bytes).collect()
    }

    /// A mark that another process adds meanwhile may be missed, so the file is rewritten only once most of it is stale.
    pub(super) fn unmark_lost(&self, is_gone: impl Fn(&Hash) -> bool) -> io::Result<()> {
        let (gone, kept): (Vec<Hash>, Vec<Hash>) = self.lost().into_iter().partition(is_gone);
        if gone.len() <= kept.len() {
            return Ok(());
        }
        create(&self.lost_file(), os::options().write(true))?.set_len(0)?;
        self.mark_lost(&kept)
    }
}
