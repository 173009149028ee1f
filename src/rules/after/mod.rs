//! After a call.

pub mod aftermath;
pub mod command;
pub mod damage;
pub mod landing;
pub mod outcome;
pub mod receipt;
pub mod revert;
pub mod side_effects;
