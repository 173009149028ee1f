//! Keeping a repository, and giving it back.
