//! All knowledge of Claude Code's formats and habits.

pub(super) mod account;
pub mod context;
pub mod denied;
pub mod edit;
pub(super) mod event;
pub mod sessions;
pub mod settings;
pub mod transcript;
