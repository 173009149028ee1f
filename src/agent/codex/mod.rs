//! All knowledge of Codex's formats and habits.

pub mod sessions;
pub mod settings;
pub mod trust;
