//! The places that no copy can bring back.

use super::path::FilePath;

/// A command would destroy a place that no copy can bring back.
#[derive(Clone, Debug, PartialEq)]
pub struct Threat {
    pub path: FilePath,
    pub place: Place,
    /// The folder itself stays, and loses most of what is in it.
    pub is_partial: bool,
}

/// The gravest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Drive,
    Home,
    AboveHome,
    AboveProject,
    /// hookguard's state, a part of it, or a folder above it.
    State,
}
