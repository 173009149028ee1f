//! Facts in, findings out.

pub mod aftermath;
pub mod challenge;
pub mod claims;
pub mod command;
pub mod guard;
pub mod landing;
pub mod outcome;
pub mod receipt;
pub mod revert;
pub mod ruling;
pub mod side_effects;
pub mod space;
pub mod syntax;
