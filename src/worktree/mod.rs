//! The watched tree: finding it, its index, sweeping it, and reading its git repository.

pub mod git;
mod index;
mod known;
pub mod locate;
pub mod named;
pub mod names;
pub mod privacy;
mod rebuildable;
mod reflog;
mod reftable;
pub mod repository;
pub mod search;
pub mod single;
mod sweep;
mod sweeps;
pub mod tidy;
mod watcher;

pub use self::known::{KnownFile, is_as_indexed, known_files, last_swept};
pub use self::sweeps::Sweeps;
pub use self::watcher::{Limits, Watcher};
