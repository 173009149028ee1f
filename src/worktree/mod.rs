//! The watched tree: finding it, its index, sweeping it, and reading its git repository.

pub mod git;
mod index;
mod known;
pub mod locate;
pub mod named;
pub mod privacy;
mod rebuildable;
mod reftable;
pub mod search;
pub mod single;
mod sweep;
mod sweeps;
pub mod tidy;
mod watcher;

pub use self::known::{KnownFile, known_files};
pub use self::sweeps::Sweeps;
pub use self::watcher::{Limits, Watcher};
