//! Failures and rework in past transcripts.

mod rework;
mod rules;
pub mod session;
pub mod summary;
pub mod view;
