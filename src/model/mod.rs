//! The words that every other layer shares.

pub mod actor;
pub mod call;
pub mod change;
pub mod client;
pub mod coverage;
pub mod decision;
pub mod diff;
pub mod event;
pub mod file;
pub mod file_types;
pub mod finding;
pub mod hash;
pub mod hints;
pub mod latest;
pub mod lines;
mod link;
pub mod path;
pub mod policy;
pub mod process;
pub mod record;
pub mod repository;
pub mod text;
pub mod threat;
pub mod turn;
pub mod words;
