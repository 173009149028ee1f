//! Fixed lists of words, each written as one string.

/// Whether a list of names, separated by spaces, has this one.
pub fn among(names: &str, name: &str) -> bool {
    names.as_bytes().split(|byte| *byte == b' ').any(|listed| listed == name.as_bytes()) && !name.is_empty()
}
