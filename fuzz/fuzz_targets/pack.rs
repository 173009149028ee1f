#![no_main]

use std::time::Duration;

use hookguard::model::hash::Hash;
use hookguard::model::policy::Policy;
use hookguard::store::copies::Copies;
use hookguard::store::copies::pack::Pack;

const TRAILER: usize = 24;
const FRAME_ROW: usize = 12;
const PAGE_ROW: usize = 36;
const PAGE: usize = 64 * 64;

fn number(pack: &[u8], place: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*pack.get(place..)?.first_chunk()?) as usize)
}

/// Writes the checksum of `length` bytes from `start` to `place`.
fn seal(pack: &mut [u8], place: usize, start: usize, length: usize) -> Option<()> {
    let checksum = zlib_rs::crc32::crc32(0, pack.get(start..)?.get(..length)?);
    *pack.get_mut(place..)?.first_chunk_mut()? = checksum.to_le_bytes();
    Some(())
}

/// Mends the checksums as far as the layout can be followed. Otherwise they would stop nearly every input.
fn seal_all(pack: &mut [u8]) -> Option<()> {
    let trailer = pack.len().checked_sub(TRAILER)?;
    let (frames, entries_length) = (number(pack, trailer)?, number(pack, trailer + 4)? * 64);
    let page_rows = trailer.checked_sub(entries_length.div_ceil(PAGE) * PAGE_ROW)?;
    let table = page_rows.checked_sub(frames * FRAME_ROW)?;
    let entries = table.checked_sub(entries_length)?;
    let mut start = 0;
    for row in (table..page_rows).step_by(FRAME_ROW) {
        let length = number(pack, row)?;
        seal(pack, row + 8, start, length)?;
        start += length;
    }
    for (row, start) in (page_rows..trailer).step_by(PAGE_ROW).zip((entries..table).step_by(PAGE)) {
        seal(pack, row + 32, start, PAGE.min(table - start))?;
    }
    seal(pack, trailer + 8, table, trailer - table)
}

/// Whatever comes back has the hash that was asked for.
fn read_back(copies: &Copies, names: &[Hash]) {
    for &name in names {
        if let Ok(bytes) = copies.load(name, 1 << 20) {
            assert!(Hash::of(&bytes) == name && copies.contains(name));
        }
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut sealed = bytes.to_vec();
    seal_all(&mut sealed);
    for pack in [bytes, &sealed] {
        let state = tempfile::tempdir().unwrap();
        let path = state.path().join("copies/packs/0.pack");
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, pack).unwrap();
        let pack = Pack::at(path);
        let names: Vec<Hash> = pack.entries().unwrap_or_default().iter().map(|entry| entry.label.name).collect();

        let copies = Copies::new(state.path(), &Policy::default());
        read_back(&copies, &names);
        // Both fail on a pack that claims a newer format.
        let _ = copies.health(Duration::ZERO);
        let _ = copies.drop_all_damaged(Duration::ZERO);
        read_back(&copies, &names);
    }
});
