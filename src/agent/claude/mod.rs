//! All knowledge of Claude Code's formats and habits.

pub mod context;
pub mod edit;
pub(super) mod event;
pub mod sessions;
pub mod settings;
pub mod transcript;
