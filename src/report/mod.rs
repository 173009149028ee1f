//! Records in, one summary, three renderings.

pub mod audit;
pub mod changes;
pub mod page;
pub mod scope;
pub mod story;
pub mod terminal;
