//! The client's error messages, by kind. The messages themselves quote the file, so they are never kept.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Failure(pub &'static str);

/// A kind, and the phrases that give it away in lower case.
const KINDS: &[(&str, &[&str])] = &[
    ("String to replace not found", &["string to replace not found", "string not found in file"]),
    ("Blocked by a hook", &["hookguard ", "pretooluse", "by hook", "hook error"]),
    ("String to replace found more than once", &["matches of the string to replace"]),
    ("File has not been read yet", &["has not been read yet"]),
    ("File changed since it was read", &["modified since read", "unexpectedly modified"]),
    ("No changes to make", &["no changes to make", "file match exactly"]),
    ("Refused by the user", &["user doesn't want", "user rejected", "user denied"]),
    ("Interrupted", &["interrupted", "aborted"]),
    ("A parallel call failed", &["sibling tool call", "parallel tool call"]),
    ("File does not exist", &["does not exist", "enoent"]),
    ("File already exists", &["already exists"]),
    ("File is a notebook", &["jupyter notebook"]),
    ("Invalid input", &["inputvalidationerror"]),
    ("Settings file failed validation", &["validation failed"]),
    ("No space left", &["enospc", "edquot"]),
    ("Refused by the file system", &["eacces", "eperm", "erofs", "ebusy", "eisdir"]),
    ("Permission not granted", &["permission", "denied"]),
    ("Tool not available", &["no such tool"]),
];

impl Failure {
    pub fn of(message: &str) -> Self {
        // What follows the first line is the call's own text, which may hold any phrase.
        let first = message.trim_start().lines().next().unwrap_or_default();
        let first = first[..first.floor_char_boundary(400)].to_ascii_lowercase();
        let kind = KINDS.iter().find(|(_, phrases)| phrases.iter().any(|phrase| first.contains(phrase)));
        Self(kind.map_or("Another message", |(name, _)| name))
    }
}
