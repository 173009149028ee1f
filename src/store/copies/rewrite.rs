//! Replacing packs by one with what is to stay of them. Merging, pruning and forgetting all go this way.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use foldhash::HashMap;

use super::Copies;
use super::pack::{Effort, Entry, Kind, Label, Pack, Writer, is_damage};
use super::packs::Removing;
use super::room::footprint;
use crate::model::hash::Hash;
use crate::store;

/// The whole versions of a pack are unpacked and sorted by family again only below both of these sizes, which bound
/// the memory and the time that it takes. Otherwise they stay in their order.
const MOST_SORTED_UNPACKED: u64 = 16 << 20;
const MOST_SORTED_PACKED: u64 = 2 << 20;

/// The new pack, as it is being filled.
struct Successor<'a> {
    writer: Writer<'a>,
    to_sort: HashMap<Hash, (Label, Vec<u8>)>,
    /// For each version, the latest time and the known family among its repeats.
    labels: HashMap<Hash, Label>,
}

impl Copies {
    /// The old packs go only once the new one is on the disk, so a kill at any point leaves repeats at worst. What is
    /// damaged is left behind.
    pub(super) fn rewrite(&self, packs: &[Arc<Pack>], stays: &dyn Fn(&Label) -> bool, _: &Removing) -> io::Result<()> {
        let writer = Writer::new(&self.packs.folder, Effort::Thorough)?;
        let mut successor = Successor { writer, to_sort: HashMap::default(), labels: HashMap::default() };
        let mut has_met_damage = false;
        let mut frames: BTreeMap<(usize, u32), Vec<Entry>> = BTreeMap::new();
        for (position, pack) in packs.iter().enumerate() {
            has_met_damage |= pack.has_damaged_page()?;
            for entry in pack.entries()?.into_iter().filter(|entry| stays(&entry.label)) {
                successor.note(entry.label);
                frames.entry((position, entry.frame)).or_default().push(*entry);
            }
        }
        for ((position, frame), entries) in frames {
            match successor.take(&packs[position], frame, entries) {
                Err(error) if is_damage(&error) => has_met_damage = true,
                taken => taken?,
            }
        }
        let added = successor.finish()?;

        if has_met_damage {
            self.start_epoch()?;
        }
        let mut removed = 0;
        for pack in packs {
            removed += footprint(pack.length()?);
            store::remove(&pack.path)?;
        }
        self.tally_exchange(removed, added)
    }
}

impl Successor<'_> {
    fn note(&mut self, label: Label) {
        let known = self.labels.entry(label.name).or_insert(label);
        known.kept_at = known.kept_at.max(label.kept_at);
        known.family = known.family.max(label.family);
    }

    /// Takes over those entries of one frame.
    fn take(&mut self, pack: &Pack, frame: u32, mut entries: Vec<Entry>) -> io::Result<()> {
        entries.retain(|entry| !self.writer.has(entry.label.name) && !self.to_sort.contains_key(&entry.label.name));
        entries.sort_unstable_by_key(|entry| entry.offset);
        for Entry { label, .. } in &mut entries {
            let Label { kept_at, family, .. } = self.labels[&label.name];
            *label = Label { kept_at, family, ..*label };
        }
        let Some(kind) = entries.first().map(|entry| entry.label.kind) else { return Ok(()) };
        let table = pack.table()?;
        let is_small = table.unpacked() < MOST_SORTED_UNPACKED && pack.length()? < MOST_SORTED_PACKED;
        let is_to_sort = kind == Kind::Whole && is_small;
        let length = table.frames[frame as usize].unpacked;
        // No byte may stay in a pack without an entry, or `forget` would not find it.
        let stays_whole = entries.iter().map(|entry| u64::from(entry.length)).sum::<u64>() == u64::from(length);
        if stays_whole && !is_to_sort {
            return self.writer.add_frame(&pack.packed_frame(frame)?, length, &entries);
        }
        let bytes = pack.frame(frame)?;
        for entry in entries {
            if is_to_sort {
                self.to_sort.insert(entry.label.name, (entry.label, entry.within(&bytes).to_vec()));
            } else {
                self.writer.add(entry.label, entry.within(&bytes))?;
            }
        }
        Ok(())
    }

    fn finish(mut self) -> io::Result<u64> {
        let mut versions: Vec<(Label, Vec<u8>)> = self.to_sort.into_values().collect();
        versions.sort_unstable_by_key(|(label, _)| (label.family, label.kept_at));
        for (label, bytes) in versions {
            self.writer.add(label, &bytes)?;
        }
        self.writer.finish()
    }
}
