//! Whether a change is missing from a text that others may have changed too.

use foldhash::HashSet;

use super::alignment::{Gap, gaps, size};
use super::words;

/// Whether the change from `before` to `after` is plainly not in `disk`: its added words are gone and its removed ones
/// are back, whatever else has changed. A change of layout alone has no words to lack.
pub fn lacks_change(before: &str, after: &str, disk: &str) -> bool {
    let change = gaps(before, after);
    if change.is_empty() {
        return false;
    }
    let since_before = gaps(before, disk);
    let (asked, from_before, from_after) = (size(&change), size(&since_before), size(&gaps(after, disk)));
    // The shortest way to the disk leads through the one text that the disk was made of.
    if from_after >= from_before + asked {
        return true;
    } else if from_before >= from_after + asked {
        return false;
    }
    // Somebody else's text in the same place shares punctuation and common words with the change.
    !drop_the_same_words(&change, &since_before) && lacks_new_words(&change, before, after, disk)
}

/// Both lists of gaps lead from the same text.
fn drop_the_same_words(ones: &[Gap], others: &[Gap]) -> bool {
    ones.iter().filter(|one| !one.old.is_empty()).any(|one| {
        let later = &others[others.partition_point(|other| other.old.end <= one.old.start)..];
        later.iter().take_while(|other| other.old.start < one.old.end).any(|other| !other.old.is_empty())
    })
}

/// Whether nearly all the words that only the change brought into the file are gone. One alone may have been corrected.
fn lacks_new_words(change: &[Gap], before: &str, after: &str, disk: &str) -> bool {
    let mut gone: HashSet<&str> = change.iter().flat_map(|gap| words::telling(&after[gap.new.clone()])).collect();
    let mut count_without = |text: &str| {
        for word in words::telling(text) {
            gone.remove(word);
        }
        gone.len()
    };
    let new_words = count_without(before);
    new_words > 1 && count_without(disk) * 4 > new_words * 3
}
