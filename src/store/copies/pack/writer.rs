//! Writing packs. One gets its name only once it is on the disk, so a pack with a name survives a power cut.

use std::io::{self, Write};
use std::mem::take;
use std::path::Path;

use foldhash::HashSet;
use jiff::Timestamp;
use tempfile::NamedTempFile;
use zstd::bulk::Compressor;

use super::format::{Entry, Frame, Kind, Label, checksum, encode_index};
use super::{EXTENSION, PARTIAL};
use crate::host::os;
use crate::model::hash::Hash;

/// A frame is unpacked whole to read any part of it. One of whole versions is longer, since they repeat each other, and
/// longer still while versions of one file follow.
const FRAME_OF_PIECES: usize = 256 << 10;
const FRAME_OF_VERSIONS: usize = 1 << 20;
const FRAME_OF_ONE_FILE: usize = 3 << 20;
/// This bounds the time that one pack takes to rewrite.
const FULL_PACK: u64 = 64 << 20;

/// A level of zstd.
#[derive(Clone, Copy)]
pub enum Effort {
    /// While a call waits.
    Quick = 1,
    Thorough = 6,
}

/// A frame that is being filled.
#[derive(Default)]
struct Draft {
    bytes: Vec<u8>,
    entries: Vec<Entry>,
}

impl Draft {
    fn ends_before(&self, next: &Label) -> bool {
        let is_same_file = |last: &Entry| next.family != 0 && last.label.family == next.family;
        let full = match next.kind {
            Kind::Whole if self.entries.last().is_some_and(is_same_file) => FRAME_OF_ONE_FILE,
            Kind::Whole => FRAME_OF_VERSIONS,
            Kind::Chunked | Kind::List | Kind::Chunk => FRAME_OF_PIECES,
        };
        self.bytes.len() >= full
    }
}

/// A pack that has no index yet.
struct Partial {
    file: NamedTempFile,
    frames: Vec<Frame>,
    entries: Vec<Entry>,
    packed: u64,
    unpacked: u64,
}

pub struct Writer<'a> {
    folder: &'a Path,
    compressor: Compressor<'static>,
    /// Whole versions, lists and chunks are read for different ends, and so do not share frames.
    drafts: [Draft; 3],
    partial: Option<Partial>,
    names: HashSet<Hash>,
    /// The next pack begins once one holds this much.
    full: u64,
    written: u64,
}

impl<'a> Writer<'a> {
    pub fn new(folder: &'a Path, effort: Effort) -> io::Result<Self> {
        let compressor = Compressor::new(effort as i32)?;
        Ok(Self {
            folder,
            compressor,
            drafts: Default::default(),
            partial: None,
            names: HashSet::default(),
            full: FULL_PACK,
            written: 0,
        })
    }

    /// Puts all that follows into one pack, however much it is.
    pub fn stay_in_one_pack(&mut self) {
        self.full = u64::MAX;
    }

    pub fn has(&self, name: Hash) -> bool {
        self.names.contains(&name)
    }

    pub fn add(&mut self, label: Label, bytes: &[u8]) -> io::Result<()> {
        if !self.names.insert(label.name) {
            return Ok(());
        }
        let slot = match label.kind {
            Kind::Whole => 0,
            Kind::Chunked | Kind::List => 1,
            Kind::Chunk => 2,
        };
        if self.drafts[slot].ends_before(&label) {
            self.end_frame(slot)?;
        }
        let draft = &mut self.drafts[slot];
        draft.entries.push(Entry { label, frame: 0, offset: draft.bytes.len() as u32, length: bytes.len() as u32 });
        draft.bytes.extend_from_slice(bytes);
        Ok(())
    }

    fn end_frame(&mut self, slot: usize) -> io::Result<()> {
        let Draft { bytes, entries } = take(&mut self.drafts[slot]);
        if entries.is_empty() {
            return Ok(());
        }
        let packed = self.compressor.compress(&bytes)?;
        self.add_frame(&packed, bytes.len() as u32, &entries)
    }

    /// Adds a frame that is packed already. `entries` cover all of it, and none of them has been added before.
    pub fn add_frame(&mut self, packed: &[u8], unpacked: u32, entries: &[Entry]) -> io::Result<()> {
        let mut partial = match self.partial.take() {
            Some(partial) => partial,
            None => self.begin_pack()?,
        };
        partial.file.write_all(packed)?;
        let frame = partial.frames.len() as u32;
        partial.entries.extend(entries.iter().map(|entry| Entry { frame, ..*entry }));
        partial.frames.push(Frame {
            start: partial.packed,
            packed: packed.len() as u32,
            unpacked,
            checksum: checksum(packed),
        });
        partial.packed += packed.len() as u64;
        partial.unpacked += u64::from(unpacked);
        self.names.extend(entries.iter().map(|entry| entry.label.name));
        if partial.unpacked >= self.full {
            return self.end_pack(partial);
        }
        self.partial = Some(partial);
        Ok(())
    }

    fn begin_pack(&self) -> io::Result<Partial> {
        os::create_private_dirs(self.folder)?;
        let create = |path: &Path| os::options().write(true).create_new(true).open(path);
        let file = tempfile::Builder::new().prefix(PARTIAL).make_in(self.folder, create)?;
        Ok(Partial { file, frames: Vec::new(), entries: Vec::new(), packed: 0, unpacked: 0 })
    }

    fn end_pack(&mut self, mut partial: Partial) -> io::Result<()> {
        partial.entries.sort_unstable_by_key(|entry| entry.label.name);
        let index = encode_index(&partial.frames, &partial.entries);
        partial.file.write_all(&index)?;
        os::sync(partial.file.as_file())?;
        let name = format!("{:014x}-{:.16}.{EXTENSION}", Timestamp::now().as_microsecond(), Hash::of(&index));
        os::rename_over(partial.file.path(), self.folder.join(name))?;
        self.written += partial.packed + index.len() as u64;
        Ok(())
    }

    /// Returns the size of the packs that were written. Once this succeeds, what went into them may be removed.
    pub fn finish(mut self) -> io::Result<u64> {
        // Chunks go before the lists that name them.
        for slot in (0..self.drafts.len()).rev() {
            self.end_frame(slot)?;
        }
        if let Some(partial) = self.partial.take() {
            self.end_pack(partial)?;
        }
        if self.written > 0 {
            os::sync_folder(self.folder)?;
        }
        Ok(self.written)
    }
}
