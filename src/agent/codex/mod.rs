//! All knowledge of Codex's formats and habits.

pub(super) mod context;
pub(super) mod event;
pub mod patch;
pub(super) mod sessions;
pub mod settings;
pub mod trust;
