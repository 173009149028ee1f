//! Whether a text has given way to another.

use foldhash::HashMap;

use super::words;
use crate::model::lines::Difference;

/// Whether most of the words of `old` are not in `new`. Neither a formatter nor a rename does that.
pub fn is_mostly_replaced(old: &str, new: &str) -> bool {
    let in_dropped_lines: usize = Difference::between(old, new).dropped.iter().map(|line| line.text.len()).sum();
    if in_dropped_lines * 4 < old.len() {
        return false;
    }
    let mut counts: HashMap<&str, (usize, usize)> = HashMap::default();
    words::telling(old).for_each(|word| counts.entry(word).or_default().0 += 1);
    let (mut new_count, mut new_letters) = (0, 0);
    for word in words::telling(new) {
        counts.entry(word).and_modify(|(_, in_new)| *in_new += 1);
        new_count += 1;
        new_letters += word.len();
    }
    // A word counts by its length, since any two texts share the short ones.
    let letters: usize = counts.iter().map(|(word, (in_old, _))| word.len() * in_old).sum();
    let kept: usize = counts.iter().map(|(word, (in_old, in_new))| word.len() * in_old.min(in_new)).sum();
    if kept * 2 >= letters {
        return false;
    }
    // A rename can take most of the letters, but it takes few of the different words, and it puts others in their place.
    let old_count: usize = counts.values().map(|(in_old, _)| in_old).sum();
    let gone = counts.values().filter(|(_, in_new)| *in_new == 0).count();
    let has_few_gone = gone * 2 < counts.len() || (gone == 1 && old_count > 1);
    let has_its_size = new_count == old_count || new_letters * 2 >= letters;
    !(has_few_gone && has_its_size)
}
