//! Many short texts in one allocation, each known by a number.

use std::hash::BuildHasher;
use std::ops::Index;

use foldhash::quality::RandomState;
use hashbrown::HashTable;

pub type Name = u32;

/// Finds entries of a list by their digest, in nine bytes each.
#[derive(Default)]
pub struct Lookup(HashTable<(u32, u32)>);

impl Lookup {
    /// The position of the entry that `is` picks, or else `next`, where the caller must then add it.
    pub fn position(&mut self, digest: u64, next: usize, is: impl Fn(usize) -> bool) -> usize {
        // The table keeps half of the digest, so that it can grow without visiting the list.
        let spread = |half: u32| u64::from(half).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let half = digest as u32;
        let entry = self.0.entry(spread(half), |it| it.0 == half && is(it.1 as usize), |it| spread(it.0));
        entry.or_insert((half, next as u32)).get().1 as usize
    }
}

#[derive(Default)]
pub struct Names {
    text: String,
    ends: Vec<usize>,
    lookup: Lookup,
    hasher: RandomState,
}

impl Names {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// The same number for the same text.
    pub fn intern(&mut self, text: &str) -> Name {
        let is = |position| slice(&self.text, &self.ends, position) == text;
        match self.lookup.position(self.hasher.hash_one(text), self.ends.len(), is) {
            known if known < self.len() => known as Name,
            _ => self.push(text),
        }
    }

    /// A new number, for a text that is unlikely to come again.
    pub fn push(&mut self, text: &str) -> Name {
        self.text.push_str(text);
        self.ends.push(self.text.len());
        (self.len() - 1) as Name
    }
}

impl Index<Name> for Names {
    type Output = str;

    fn index(&self, name: Name) -> &str {
        slice(&self.text, &self.ends, name as usize)
    }
}

fn slice<'a>(text: &'a str, ends: &[usize], position: usize) -> &'a str {
    &text[position.checked_sub(1).map_or(0, |before| ends[before])..ends[position]]
}
