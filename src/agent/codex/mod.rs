//! All knowledge of Codex's formats and habits.

pub(super) mod account;
pub(super) mod context;
pub(super) mod event;
pub mod patch;
pub mod sessions;
pub mod settings;
pub mod trust;
