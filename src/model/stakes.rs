//! What a call puts at stake beyond the watched tree.

use super::call::Name;
use super::path::FilePath;

#[derive(Clone, Debug, Default)]
pub struct Stakes {
    /// What traps, searches, scripts and unset variables add to the files that a command names.
    pub found: Vec<Name>,
    pub threats: Vec<Threat>,
    pub forces_push: bool,
    /// No tree is watched, since the project is the home folder or one above it.
    pub is_in_home: bool,
    /// After the call: the file that registered the hook until the call changed it.
    pub unregistered: Option<FilePath>,
}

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
