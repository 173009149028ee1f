//! Large versions, cut where their content says so that a small change adds only a few chunks.
//!
//! A version names lists, and a list names chunks. Lists are cut by their content too, and shared like chunks.

use std::io::{self, Read};
use std::mem::take;

use fastcdc::v2020::FastCDC;
use jiff::Timestamp;

use super::pack::{Kind, Label, Writer, damaged};
use super::packs::{Adding, Packs};
use crate::model::hash::{Hash, Hasher};

pub const SHORTEST: usize = 4 << 10;
const USUAL: usize = 16 << 10;
pub const LONGEST: usize = 64 << 10;
/// A list ends after about one name in this many.
const USUAL_LIST: u8 = 64;
const LONGEST_LIST: usize = 512 * size_of::<Hash>();
const READ_AT_ONCE: u64 = 2 << 20;

/// The hash with every bit flipped, so that a chunk or a list never has the name of a version with the same bytes.
fn name_of(piece: &[u8]) -> Hash {
    Hash(Hash::of(piece).0.map(|byte| !byte))
}

pub fn names(list: &[u8]) -> impl Iterator<Item = Hash> {
    list.as_chunks().0.iter().copied().map(Hash)
}

/// Takes in one version.
pub struct Cutter<'a, 'b> {
    writer: &'a mut Writer<'b>,
    /// With the lock, what other packs hold is not stored again.
    shared: Option<(&'a Packs, &'a Adding)>,
    kept_at: Timestamp,
    /// The names of the chunks since the last list ended.
    chunks: Vec<u8>,
    lists: Vec<u8>,
}

impl<'a, 'b> Cutter<'a, 'b> {
    pub fn new(writer: &'a mut Writer<'b>, shared: Option<(&'a Packs, &'a Adding)>, kept_at: Timestamp) -> Self {
        if shared.is_none() {
            // Pruning may be under way, and would take a pack of chunks that no version names yet.
            writer.stay_in_one_pack();
        }
        Self { writer, shared, kept_at, chunks: Vec::new(), lists: Vec::new() }
    }

    /// Returns the hash of what was read, which counts even if the file has changed meanwhile.
    pub fn keep(mut self, mut content: impl Read) -> io::Result<Hash> {
        let mut whole = Hasher::default();
        let mut size: u32 = 0;
        let mut uncut = Vec::with_capacity(READ_AT_ONCE as usize + LONGEST);
        loop {
            let left_over = uncut.len();
            let count = content.by_ref().take(READ_AT_ONCE).read_to_end(&mut uncut)?;
            size = size.checked_add(count as u32).ok_or(io::ErrorKind::FileTooLarge)?;
            let is_end = (count as u64) < READ_AT_ONCE;
            let (cut, ()) = rayon::join(|| self.cut(&uncut, is_end), || whole.add(&uncut[left_over..]));
            uncut.drain(..cut?);
            if is_end {
                break;
            }
        }
        self.end_list()?;
        let name = whole.finish();
        self.writer.add(Label { name, kind: Kind::Chunked, size, family: 0, kept_at: self.kept_at }, &self.lists)?;
        Ok(name)
    }

    /// Returns how many of the bytes went into chunks. The rest may belong with what follows.
    fn cut(&mut self, bytes: &[u8], is_end: bool) -> io::Result<usize> {
        for chunk in FastCDC::new(bytes, SHORTEST, USUAL, LONGEST) {
            if !is_end && chunk.offset + LONGEST > bytes.len() {
                return Ok(chunk.offset);
            }
            let name = self.add(Kind::Chunk, &bytes[chunk.offset..][..chunk.length])?;
            self.chunks.extend(name.0);
            if name.0[0].is_multiple_of(USUAL_LIST) || self.chunks.len() >= LONGEST_LIST {
                self.end_list()?;
            }
        }
        Ok(bytes.len())
    }

    fn end_list(&mut self) -> io::Result<()> {
        let list = take(&mut self.chunks);
        if !list.is_empty() {
            let name = self.add(Kind::List, &list)?;
            self.lists.extend(name.0);
        }
        Ok(())
    }

    fn add(&mut self, kind: Kind, piece: &[u8]) -> io::Result<Hash> {
        let name = name_of(piece);
        let is_stored = self.writer.has(name) || self.shared.is_some_and(|(packs, lock)| packs.can_share(name, lock));
        if !is_stored {
            self.writer.add(Label { name, kind, size: piece.len() as u32, family: 0, kept_at: self.kept_at }, piece)?;
        }
        Ok(name)
    }
}

impl Packs {
    /// Hands a version to `take` in parts, and then fails unless they had its hash.
    pub fn stream(&self, hash: Hash, take: &mut dyn FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
        let (entry, bytes) = self.read(hash)?;
        let mut whole = Hasher::default();
        let mut left = entry.label.size as usize;
        let mut pass_on = |part: &[u8]| {
            left = left.checked_sub(part.len()).ok_or_else(damaged)?;
            whole.add(part);
            take(part)
        };
        if entry.label.kind == Kind::Chunked {
            for list in names(&bytes) {
                for chunk in names(&self.read(list)?.1) {
                    pass_on(&self.read(chunk)?.1)?;
                }
            }
        } else {
            pass_on(&bytes)?;
        }
        if whole.finish() == hash { Ok(()) } else { Err(damaged()) }
    }

    /// The size of a version, if all its chunks are there. They are not read.
    pub fn size_of(&self, hash: Hash) -> io::Result<u64> {
        let label = self.find(hash, |_, entry| Ok(entry.label))?;
        if label.kind == Kind::Chunked {
            for list in names(&self.read(hash)?.1) {
                names(&self.read(list)?.1).try_for_each(|chunk| self.find(chunk, |_, _| Ok(())))?;
            }
        }
        Ok(label.size.into())
    }
}
