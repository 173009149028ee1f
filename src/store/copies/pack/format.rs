//! The bytes of a pack's index. `docs/store.md` describes them for users.

use std::io::{self, ErrorKind};

use jiff::Timestamp;
use strum::FromRepr;

use crate::model::hash::Hash;

pub const ENTRY: usize = 64;
pub const ENTRIES_IN_A_PAGE: usize = 64;
pub const TRAILER: usize = 24;
/// Starts a frame that zstd skips, so that its own program can unpack a pack.
const SKIPPABLE: u32 = 0x184D_2A50;
pub const SKIPPABLE_HEADER: usize = 8;
const FRAME_ROW: usize = 12;
const PAGE_ROW: usize = 36;
const MAGIC: [u8; 8] = *b"hookpack";
const FORMAT: u32 = 1;
/// No frame unpacks to more, so a damaged figure cannot take all memory.
const LARGEST_FRAME: u32 = 16 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
#[repr(u32)]
pub enum Kind {
    /// A version's bytes.
    Whole = 0,
    /// A version, as the names of its lists.
    Chunked = 1,
    /// The names of some chunks.
    List = 2,
    Chunk = 3,
}

impl Kind {
    pub fn is_version(self) -> bool {
        matches!(self, Self::Whole | Self::Chunked)
    }
}

/// What an entry says wherever its bytes are put.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Label {
    pub name: Hash,
    pub kind: Kind,
    /// Of the whole file, for a version.
    pub size: u32,
    /// The same for all versions of one file, which pack best side by side.
    pub family: u32,
    pub kept_at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entry {
    pub label: Label,
    pub frame: u32,
    /// In the unpacked frame.
    pub offset: u32,
    pub length: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Frame {
    /// In the pack.
    pub start: u64,
    pub packed: u32,
    pub unpacked: u32,
    /// Of the packed bytes.
    pub checksum: u32,
}

/// A run of entries that is read at once.
#[derive(Clone, Copy, Debug)]
pub struct Page {
    pub first: Hash,
    pub checksum: u32,
}

/// All that has to be read before a name can be looked up.
pub struct Table {
    pub frames: Vec<Frame>,
    pub pages: Vec<Page>,
    pub entries: usize,
}

pub struct Trailer {
    frames: usize,
    entries: usize,
    checksum: u32,
}

pub fn checksum(bytes: &[u8]) -> u32 {
    zlib_rs::crc32::crc32(0, bytes)
}

pub fn damaged() -> io::Error {
    ErrorKind::InvalidData.into()
}

pub fn is_damage(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::InvalidData | ErrorKind::UnexpectedEof)
}

/// Bytes that are read from the front.
struct Fields<'a>(&'a [u8]);

impl Fields<'_> {
    fn take<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let (field, rest) = self.0.split_first_chunk().ok_or_else(damaged)?;
        self.0 = rest;
        Ok(*field)
    }

    fn number(&mut self) -> io::Result<u32> {
        self.take().map(u32::from_le_bytes)
    }
}

fn put_numbers(bytes: &mut Vec<u8>, numbers: &[u32]) {
    bytes.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
}

impl Entry {
    fn encode(&self, bytes: &mut Vec<u8>) {
        let Label { name, kind, size, family, kept_at } = self.label;
        bytes.extend(name.0);
        put_numbers(bytes, &[kind as u32, self.frame, self.offset, self.length, size, family]);
        bytes.extend(kept_at.as_microsecond().to_le_bytes());
    }

    pub fn decode(bytes: &[u8], frames: &[Frame]) -> io::Result<Self> {
        let mut fields = Fields(bytes);
        let name = Hash(fields.take()?);
        let kind = Kind::from_repr(fields.number()?).ok_or_else(damaged)?;
        let (frame, offset, length) = (fields.number()?, fields.number()?, fields.number()?);
        let (size, family) = (fields.number()?, fields.number()?);
        let kept_at = Timestamp::from_microsecond(i64::from_le_bytes(fields.take()?)).map_err(|_| damaged())?;
        let room = frames.get(frame as usize).ok_or_else(damaged)?.unpacked;
        if offset.checked_add(length).is_none_or(|end| end > room) {
            return Err(damaged());
        }
        Ok(Self { label: Label { name, kind, size, family, kept_at }, frame, offset, length })
    }

    /// The entry's part of its unpacked frame.
    pub fn within<'a>(&self, frame: &'a [u8]) -> &'a [u8] {
        &frame[self.offset as usize..][..self.length as usize]
    }
}

/// All that follows the frames. `entries` are sorted by name.
pub fn encode_index(frames: &[Frame], entries: &[Entry]) -> Vec<u8> {
    let mut pages = Vec::with_capacity(entries.len() * ENTRY);
    for entry in entries {
        entry.encode(&mut pages);
    }
    let mut table = Vec::new();
    for frame in frames {
        put_numbers(&mut table, &[frame.packed, frame.unpacked, frame.checksum]);
    }
    for page in pages.chunks(ENTRY * ENTRIES_IN_A_PAGE) {
        table.extend(&page[..size_of::<Hash>()]);
        put_numbers(&mut table, &[checksum(page)]);
    }

    let mut index = Vec::new();
    put_numbers(&mut index, &[SKIPPABLE, (pages.len() + table.len() + TRAILER) as u32]);
    index.extend(pages);
    index.extend(&table);
    put_numbers(&mut index, &[frames.len() as u32, entries.len() as u32, checksum(&table), FORMAT]);
    index.extend(MAGIC);
    index
}

impl Trailer {
    pub fn decode(bytes: &[u8]) -> io::Result<Self> {
        let mut fields = Fields(bytes);
        let (frames, entries) = (fields.number()? as usize, fields.number()? as usize);
        let (checksum, format) = (fields.number()?, fields.number()?);
        if fields.take()? != MAGIC {
            return Err(damaged());
        }
        if format != FORMAT {
            return Err(io::Error::new(ErrorKind::Unsupported, "it is in a newer format; upgrade hookguard"));
        }
        Ok(Self { frames, entries, checksum })
    }

    fn pages(&self) -> usize {
        self.entries.div_ceil(ENTRIES_IN_A_PAGE)
    }

    pub fn table_length(&self) -> u64 {
        (self.frames * FRAME_ROW + self.pages() * PAGE_ROW) as u64
    }
}

impl Table {
    pub fn decode(bytes: &[u8], trailer: &Trailer, pack_length: u64) -> io::Result<Self> {
        if checksum(bytes) != trailer.checksum {
            return Err(damaged());
        }
        let mut table = Self { frames: Vec::new(), pages: Vec::new(), entries: trailer.entries };
        let mut fields = Fields(bytes);
        for _ in 0..trailer.frames {
            let (packed, unpacked, checksum) = (fields.number()?, fields.number()?, fields.number()?);
            if unpacked > LARGEST_FRAME {
                return Err(damaged());
            }
            table.frames.push(Frame { start: table.end_of_frames(), packed, unpacked, checksum });
        }
        for _ in 0..trailer.pages() {
            table.pages.push(Page { first: Hash(fields.take()?), checksum: fields.number()? });
        }
        let length = table.start_of_entry(table.entries) + (bytes.len() + TRAILER) as u64;
        if length == pack_length { Ok(table) } else { Err(damaged()) }
    }

    fn end_of_frames(&self) -> u64 {
        self.frames.last().map_or(0, |last| last.start + u64::from(last.packed))
    }

    pub fn start_of_entry(&self, position: usize) -> u64 {
        self.end_of_frames() + (SKIPPABLE_HEADER + position * ENTRY) as u64
    }

    /// The size of all that the pack holds.
    pub fn unpacked(&self) -> u64 {
        self.frames.iter().map(|frame| u64::from(frame.unpacked)).sum()
    }
}
