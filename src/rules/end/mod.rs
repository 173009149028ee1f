//! At the end of a turn.

pub mod claims;
pub mod conflict;
