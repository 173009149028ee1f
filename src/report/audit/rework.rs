//! Which Edits of one file replace text that the agent wrote earlier. `docs/audit.md` has the definitions.

use std::cell::LazyCell;
use std::hash::BuildHasher;
use std::iter::successors;

use foldhash::HashMap;
use memchr::memmem::Finder;

const LEAST_CHARS: usize = 20;

/// Below this many calls, searching all of them is quicker than building an index.
const INDEX_FROM: usize = 128;
const STRIDE: usize = 8;
/// So that the shortest text still holds a whole indexed piece, however it is aligned.
const PIECE: usize = LEAST_CHARS - STRIDE;

/// An Edit or a Write.
pub struct Step<'a> {
    pub number: u64,
    pub is_edit: bool,
    pub old: &'a str,
    pub new: &'a str,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rework {
    pub loose: bool,
    /// The number of the latest step that is a strict match.
    pub strict: Option<u64>,
    /// Some strict match is an Edit.
    pub of_edit: bool,
}

/// The finding for each step of a file's history.
pub fn find(history: &[Step<'_>]) -> Vec<Rework> {
    let index = (history.len() >= INDEX_FROM).then(|| Index::of(history));
    find_with(history, index.as_ref())
}

fn find_with(history: &[Step<'_>], index: Option<&Index>) -> Vec<Rework> {
    // An anchor that many Edits share is looked for only in the steps since its last use.
    let mut searched: HashMap<&str, (usize, Rework)> = HashMap::default();
    let judge = |now: usize| {
        let step = &history[now];
        let text = step.old.trim();
        if !step.is_edit || text.chars().nth(LEAST_CHARS - 1).is_none() {
            return Rework::default();
        }
        let (since, found) = searched.entry(text).or_default();
        // Preparing to search for a long text costs more than most searches, and its end rules nearly all of them out.
        let end = LazyCell::new(|| Finder::new(&text.as_bytes()[text.len().saturating_sub(32)..]));
        let whole = LazyCell::new(|| Finder::new(text));
        let is_in = |other: &str| {
            other.len() >= text.len() && end.find(other.as_bytes()).is_some() && whole.find(other.as_bytes()).is_some()
        };
        let mut search = |latest_first: &mut dyn Iterator<Item = usize>| {
            for earlier in latest_first.take_while(|earlier| earlier >= since).map(|earlier| &history[earlier]) {
                if !is_in(earlier.new) {
                    continue;
                }
                found.loose = true;
                if !is_in(earlier.old) {
                    found.strict = found.strict.max(Some(earlier.number));
                    found.of_edit |= earlier.is_edit;
                    if found.of_edit {
                        break;
                    }
                }
            }
        };
        match index {
            Some(index) => {
                for shift in 0..STRIDE {
                    search(&mut index.candidates(&text.as_bytes()[shift..], now));
                }
            }
            None => search(&mut (0..now).rev()),
        }
        *since = now;
        *found
    };
    (0..history.len()).map(judge).collect()
}

/// For pieces taken at every `STRIDE` bytes of the new texts, the steps that may hold them.
struct Index {
    /// Where each bucket starts in `steps`.
    starts: Vec<u32>,
    /// Ascending within a bucket.
    steps: Vec<u32>,
}

fn buckets(text: &[u8], count: usize) -> impl Iterator<Item = usize> {
    let hasher = foldhash::fast::FixedState::default();
    text.windows(PIECE).step_by(STRIDE).map(move |piece| hasher.hash_one(piece) as usize & (count - 1))
}

impl Index {
    fn of(history: &[Step<'_>]) -> Self {
        let count = (history.iter().map(|step| step.new.len()).sum::<usize>() / STRIDE / 2).next_power_of_two();
        let mut starts = vec![0; count + 1];
        for bucket in history.iter().flat_map(|step| buckets(step.new.as_bytes(), count)) {
            starts[bucket] += 1;
        }
        // Each bucket is filled from its end, which leaves its entry at its start.
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut steps = vec![0; total as usize];
        for (number, step) in history.iter().enumerate().rev() {
            for bucket in buckets(step.new.as_bytes(), count) {
                starts[bucket] -= 1;
                steps[starts[bucket] as usize] = number as u32;
            }
        }
        Self { starts, steps }
    }

    /// Latest first, the steps before `now` that may hold this text at a multiple of `STRIDE`: those with its rarest piece.
    fn candidates(&self, text: &[u8], now: usize) -> impl Iterator<Item = usize> {
        let holders = |bucket: usize| &self.steps[self.starts[bucket] as usize..self.starts[bucket + 1] as usize];
        let rarest =
            buckets(text, self.starts.len() - 1).map(holders).min_by_key(|steps| steps.len()).unwrap_or_default();
        let before = |step: usize| rarest[..rarest.partition_point(|earlier| (*earlier as usize) < step)].last();
        successors(before(now), move |step| before(**step as usize)).map(|step| *step as usize)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: prop::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..Default::default()
        })]

        #[test]
        fn the_shortcuts_keep_to_the_definition(
            calls in prop::collection::vec((any::<bool>(), "(alpha beta |gamma = 1;){1,3}", "x{0,8}(alpha beta |gamma = 1;|é){0,6}"), 0..40)
        ) {
            let history: Vec<_> = (0..).zip(&calls)
                .map(|(number, (is_edit, old, new))| Step { number, is_edit: *is_edit, old: if *is_edit { old } else { "" }, new })
                .collect();
            let defined: Vec<_> = history.iter().enumerate().map(|(now, step)| {
                let text = step.old.trim();
                let loose = || history[..now].iter().filter(|it| text.chars().count() >= 20 && it.new.contains(text));
                let strict = || loose().filter(|it| !it.old.trim().contains(text));
                Rework { loose: loose().count() > 0, strict: strict().map(|it| it.number).max(), of_edit: strict().any(|it| it.is_edit) }
            }).collect();
            prop_assert_eq!(&find_with(&history, None), &defined);
            prop_assert_eq!(&find_with(&history, Some(&Index::of(&history))), &defined);
        }
    }
}
