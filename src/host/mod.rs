//! The operating system: environment, volumes, and reading and replacing files.

pub mod case;
pub mod env;
pub mod file;
pub mod jsonl;
pub mod open_files;
pub mod os;
pub mod parallel;
pub mod path;
pub mod process;
pub mod program;
pub mod stream;
pub mod volume;
