//! Records in, one summary, three renderings.

pub mod audit;
pub mod blame;
pub mod changes;
pub mod faults;
pub mod git;
pub mod page;
pub mod patch;
pub mod review;
pub mod scope;
pub mod story;
pub mod terminal;
pub mod turns;
