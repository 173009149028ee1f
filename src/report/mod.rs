//! Records in, one summary, three renderings.

pub mod audit;
pub mod page;
pub mod terminal;
