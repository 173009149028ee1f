//! The operating system: environment, volumes, and reading and replacing files.

pub mod env;
pub mod file;
pub mod jsonl;
pub mod os;
pub mod program;
pub mod stream;
pub mod tree;
pub mod volume;
