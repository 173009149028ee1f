//! Facts in, a decision out. There is a folder for each moment.

pub mod after;
pub mod before;
pub mod end;
pub mod syntax;
