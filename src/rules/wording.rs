//! Phrases that several rules share.

use crate::model::file::NoCopy;
use crate::model::path::{FilePath, suggest};

pub const MOST_NAMED: usize = 8;

/// The first few paths, and how many more there are.
pub fn list<'a>(paths: impl IntoIterator<Item = &'a FilePath>) -> String {
    list_at_most(MOST_NAMED, paths)
}

pub fn list_at_most<'a>(most: usize, paths: impl IntoIterator<Item = &'a FilePath>) -> String {
    let mut paths = paths.into_iter();
    let named: Vec<String> = paths.by_ref().take(most).map(FilePath::to_string).collect();
    match paths.count() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

/// The sentence that ends a message about lost content. It names an id, which cannot go stale as a path does.
pub fn way_back(id: &str, no_copy: impl IntoIterator<Item = Option<NoCopy>>) -> String {
    let no_copy: Vec<_> = no_copy.into_iter().collect();
    let lacking = no_copy.iter().flatten().count();
    let pronoun = if no_copy.len() - lacking == 1 { "it" } else { "them" };
    let restore = format!("To put {pronoun} back: {}", suggest("restore", id));
    match no_copy.iter().flatten().next() {
        None => restore,
        Some(why) if lacking == no_copy.len() => format!("No copy was kept: {why}."),
        Some(why) => format!("{lacking} of them have no copy ({why}); the others do. {restore}"),
    }
}
