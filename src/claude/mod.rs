//! All knowledge of Claude Code's formats and habits.

pub mod settings;
pub mod transcript;
