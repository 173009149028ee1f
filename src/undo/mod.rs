//! History in, a plan out. `undo`, `redo`, `restore` and `diff` differ only in which links they choose.

pub mod bisect;
pub mod checkouts;
pub mod goal;
pub mod marks;
pub mod merge;
pub mod part;
pub mod plan;
pub mod scope;
pub mod selection;
pub mod steps;
pub mod subject;
#[cfg(test)]
mod tests;
