//! Facts in, findings out.

pub mod claims;
