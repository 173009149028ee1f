//! History in, a plan out. `undo`, `redo`, `restore` and `diff` differ only in which changes they choose.

pub mod goal;
pub mod marks;
mod moves;
pub mod own;
pub mod plan;
pub mod scope;
pub mod subject;
#[cfg(test)]
mod tests;
