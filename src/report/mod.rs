//! Records in, one summary, three renderings.

pub mod audit;
