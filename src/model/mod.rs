//! The words that every other layer shares.

pub mod change;
pub mod diff;
pub mod file;
pub mod finding;
pub mod hash;
pub mod hints;
pub mod lines;
pub mod path;
pub mod plan;
pub mod policy;
pub mod record;
pub mod text;
pub mod words;
