//! The changes that a formatter or a fixer would take back whole.

use super::is_formatting;
use crate::model::lines::Difference;

/// The lines of `new` that were changed, if a formatter or a fixer would make `old` of it again.
pub fn by_fixer(path: &str, old: &str, new: &str) -> Option<Vec<usize>> {
    if !is_formatting(path, new, old) {
        return None;
    }
    Some(Difference::between(old, new).added.iter().map(|line| line.number).collect())
}
