//! All knowledge of Claude Code's formats and habits.

pub mod context;
pub mod edit;
pub mod payload;
pub mod reply;
pub mod sessions;
pub mod settings;
pub mod transcript;
