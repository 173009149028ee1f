//! The files that a closing message says were created or changed.

/// Each name as the message has it: a bare file name, or a partial, relative or absolute path.
pub fn named(_message: &str) -> Vec<String> {
    Vec::new()
}
