//! Before a call.

pub mod guard;
pub mod ruling;
pub mod space;
