//! The inside of the `hookguard` binary, as a library for its tests and fuzzers. It is no stable API.
//!
//! Imports run from `cmd` down to `model`. Only `cmd`, `worktree`, `store`, `agent` and `host` do I/O.

pub mod agent;
pub mod cmd;
pub mod host;
pub mod model;
pub mod report;
pub mod rules;
pub mod shell;
pub mod store;
pub mod undo;
pub mod worktree;
