//! Copies as plain files, each named by its hash. They are quick to write, and are not synced until they are packed.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use jiff::Timestamp;

use crate::host::{file, os};
use crate::model::file::NoCopy;
use crate::model::hash::Hash;
use crate::store;

pub struct Plain {
    pub folder: PathBuf,
}

#[derive(Clone, Copy)]
pub struct PlainCopy {
    pub hash: Hash,
    pub size: u64,
    pub kept_at: Timestamp,
}

impl PlainCopy {
    fn of(hash: Hash, metadata: &fs::Metadata) -> Option<Self> {
        Some(Self { hash, size: metadata.len(), kept_at: metadata.modified().ok()?.try_into().ok()? })
    }
}

impl Plain {
    pub fn path(&self, hash: Hash) -> PathBuf {
        self.folder.join(hash.to_string())
    }

    pub fn find(&self, hash: Hash) -> Option<PlainCopy> {
        PlainCopy::of(hash, &fs::metadata(self.path(hash)).ok()?)
    }

    /// In no order. The folder is read only as far as they are taken.
    pub fn all(&self) -> impl Iterator<Item = PlainCopy> + use<> {
        store::entries(&self.folder)
            .filter_map(|entry| PlainCopy::of(entry.file_name().to_str()?.parse().ok()?, &entry.metadata().ok()?))
    }

    pub fn open(&self, hash: Hash) -> io::Result<File> {
        os::options().read(true).open(self.path(hash))
    }

    pub fn load(&self, hash: Hash, limit: u64) -> Result<Vec<u8>, NoCopy> {
        match file::read(&self.path(hash), limit) {
            Ok(bytes) if Hash::of(&bytes) == hash => Ok(bytes),
            Ok(_) => Err(NoCopy::Damaged),
            Err(error) if error.kind() == io::ErrorKind::FileTooLarge => Err(NoCopy::TooLarge),
            Err(_) => Err(NoCopy::Gone),
        }
    }

    pub fn is_sound(&self, hash: Hash) -> bool {
        file::hash(&self.path(hash)).is_ok_and(|found| found == hash)
    }

    /// Whether the copy was read to its end, and lacks the hash that it is named by.
    pub fn is_damaged(&self, hash: Hash) -> bool {
        file::hash(&self.path(hash)).is_ok_and(|found| found != hash)
    }

    /// Whether there is a copy of that size, which then counts as new.
    pub fn renew(&self, hash: Hash, size: u64) -> bool {
        let is_whole = |copy: &File| copy.metadata().is_ok_and(|metadata| metadata.len() == size);
        let copy = os::options().write(true).open(self.path(hash));
        copy.is_ok_and(|copy| is_whole(&copy) && copy.set_modified(SystemTime::now()).is_ok())
    }

    /// Whether there is a copy with these very bytes, which then counts as new.
    pub fn renew_if_equal(&self, hash: Hash, bytes: &[u8]) -> io::Result<bool> {
        let mut copy = os::options().read(true).write(true).open(self.path(hash))?;
        let mut block = vec![0; bytes.len().clamp(1, 256 << 10)];
        for expected in bytes.chunks(block.len()) {
            let found = &mut block[..expected.len()];
            copy.read_exact(found)?;
            if found != expected {
                return Ok(false);
            }
        }
        let is_longer = copy.read(&mut block)? > 0;
        copy.set_modified(SystemTime::now())?;
        Ok(!is_longer)
    }

    /// Two writers of one name write the same bytes, so neither truncates what the other has written.
    pub fn write(&self, hash: Hash, bytes: &[u8]) -> io::Result<()> {
        let mut copy = store::create(&self.path(hash), os::options().write(true))?;
        copy.write_all(bytes)?;
        copy.set_len(bytes.len() as u64)
    }

    pub fn remove(&self, hash: Hash) -> io::Result<()> {
        store::remove(&self.path(hash))
    }

    /// Overwrites a copy, if there is one, and removes it.
    pub fn shred(&self, hash: Hash) -> io::Result<()> {
        if let Ok(mut copy) = os::options().write(true).open(self.path(hash)) {
            io::copy(&mut io::repeat(0).take(copy.metadata()?.len()), &mut copy)?;
        }
        self.remove(hash)
    }
}
