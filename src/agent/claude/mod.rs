//! All knowledge of Claude Code's formats and habits.

pub mod context;
pub mod denied;
pub mod edit;
pub(super) mod event;
pub(super) mod sessions;
pub mod settings;
pub mod transcript;
