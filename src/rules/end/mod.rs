//! At the end of a turn.

pub mod challenge;
pub mod claims;
