//! Reading one pack. Only the parts that are asked for are read, and no file stays open.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::sync::OnceLock;

use jiff::Timestamp;

use super::format::{ENTRIES_IN_A_PAGE, ENTRY, Entry, TRAILER, Table, Trailer, checksum, damaged};
use crate::host::os;
use crate::model::hash::Hash;

pub struct Pack {
    pub path: PathBuf,
    index: OnceLock<Index>,
}

struct Index {
    table: Table,
    length: u64,
    written_at: Timestamp,
    pages: Vec<OnceLock<Vec<Entry>>>,
    /// For each frame, whether it has its checksum.
    is_sound: Vec<OnceLock<bool>>,
}

fn read_at(mut file: &File, start: u64, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(length);
    file.seek(SeekFrom::Start(start))?;
    file.take(length as u64).read_to_end(&mut bytes)?;
    if bytes.len() == length { Ok(bytes) } else { Err(damaged()) }
}

/// A failure is not remembered, since it may be a passing one.
fn cached<T>(cell: &OnceLock<T>, read: impl FnOnce() -> io::Result<T>) -> io::Result<&T> {
    match cell.get() {
        Some(known) => Ok(known),
        None => read().map(|found| cell.get_or_init(|| found)),
    }
}

impl Pack {
    pub fn at(path: PathBuf) -> Self {
        Self { path, index: OnceLock::new() }
    }

    fn open(&self) -> io::Result<File> {
        os::options().read(true).open(&self.path)
    }

    fn index(&self) -> io::Result<&Index> {
        cached(&self.index, || {
            let file = self.open()?;
            let metadata = file.metadata()?;
            let length = metadata.len();
            let trailer_start = length.checked_sub(TRAILER as u64).ok_or_else(damaged)?;
            let trailer = Trailer::decode(&read_at(&file, trailer_start, TRAILER)?)?;
            let table_start = trailer_start.checked_sub(trailer.table_length()).ok_or_else(damaged)?;
            let table = read_at(&file, table_start, trailer.table_length() as usize)?;
            let table = Table::decode(&table, &trailer, length)?;
            Ok(Index {
                length,
                written_at: metadata.modified()?.try_into().unwrap_or(Timestamp::MAX),
                pages: table.pages.iter().map(|_| OnceLock::new()).collect(),
                is_sound: table.frames.iter().map(|_| OnceLock::new()).collect(),
                table,
            })
        })
    }

    pub fn table(&self) -> io::Result<&Table> {
        Ok(&self.index()?.table)
    }

    /// The length of its file.
    pub fn length(&self) -> io::Result<u64> {
        Ok(self.index()?.length)
    }

    pub fn page(&self, number: usize) -> io::Result<&[Entry]> {
        let Index { table, pages, written_at, .. } = self.index()?;
        let read = || {
            let first = number * ENTRIES_IN_A_PAGE;
            let count = ENTRIES_IN_A_PAGE.min(table.entries - first);
            let bytes = read_at(&self.open()?, table.start_of_entry(first), count * ENTRY)?;
            if checksum(&bytes) != table.pages[number].checksum {
                return Err(damaged());
            }
            let mut entries = Vec::with_capacity(count);
            for bytes in bytes.chunks(ENTRY) {
                let mut entry = Entry::decode(bytes, &table.frames)?;
                // A clock that once ran ahead must not keep a version from expiring.
                entry.label.kept_at = entry.label.kept_at.min(*written_at);
                entries.push(entry);
            }
            Ok(entries)
        };
        cached(&pages[number], read).map(Vec::as_slice)
    }

    /// All its entries but for those on damaged pages.
    pub fn entries(&self) -> io::Result<Vec<&Entry>> {
        let mut entries = Vec::new();
        for number in 0..self.table()?.pages.len() {
            match self.page(number) {
                Ok(page) => entries.extend(page),
                Err(error) if super::is_damage(&error) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(entries)
    }

    pub fn has_damaged_page(&self) -> io::Result<bool> {
        Ok(self.entries()?.len() < self.table()?.entries)
    }

    pub fn find(&self, name: Hash) -> io::Result<Option<&Entry>> {
        let later_pages = self.table()?.pages.partition_point(|page| page.first <= name);
        let Some(number) = later_pages.checked_sub(1) else { return Ok(None) };
        let page = self.page(number)?;
        Ok(page.binary_search_by(|entry| entry.label.name.cmp(&name)).ok().map(|position| &page[position]))
    }

    /// A frame as it is in the file.
    pub fn packed_frame(&self, number: u32) -> io::Result<Vec<u8>> {
        let frame = self.table()?.frames[number as usize];
        let bytes = read_at(&self.open()?, frame.start, frame.packed as usize)?;
        if checksum(&bytes) == frame.checksum { Ok(bytes) } else { Err(damaged()) }
    }

    pub fn frame(&self, number: u32) -> io::Result<Vec<u8>> {
        let length = self.table()?.frames[number as usize].unpacked as usize;
        let bytes = zstd::bulk::decompress(&self.packed_frame(number)?, length).map_err(|_| damaged())?;
        if bytes.len() == length { Ok(bytes) } else { Err(damaged()) }
    }

    /// Fails unless the frame has its checksum, which is far quicker to tell than to unpack it.
    pub fn check_frame(&self, number: u32) -> io::Result<()> {
        let is_sound = self.index()?.is_sound[number as usize].get_or_init(|| self.packed_frame(number).is_ok());
        if *is_sound { Ok(()) } else { Err(damaged()) }
    }

    /// What an entry takes up: its share of its frame, and its row in the index.
    pub fn cost(&self, entry: &Entry) -> io::Result<u64> {
        let frame = self.table()?.frames[entry.frame as usize];
        let share = u64::from(entry.length) * u64::from(frame.packed) / u64::from(frame.unpacked.max(1));
        Ok(share + ENTRY as u64)
    }
}
