//! `hookguard report`: what became of the changes in the log.

mod charts;
pub mod html;
pub mod ledger;
pub mod screen;
pub mod summary;
mod sums;
mod wording;
