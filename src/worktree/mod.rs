//! The watched tree: finding it, its index, sweeping it, and reading its git repository.

mod changes;
mod demands;
mod dropped;
mod examine;
pub mod git;
mod index;
pub mod locate;
pub mod named;
pub mod privacy;
mod read;
mod rebuildable;
mod reftable;
pub mod search;
mod setting;
pub mod single;
mod stamps;
mod survey;
mod sweep;
pub mod tidy;
mod trees;

pub use self::setting::{Limits, Setting};
pub use self::trees::Sweeps;
