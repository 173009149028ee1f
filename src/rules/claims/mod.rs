//! A closing message's statements that a file was created or changed, and the evidence against them.
//!
//! A wrong challenge costs far more than a miss. So only plain forms are read, and the disk decides.

mod challenge;
mod doubt;
mod english;
mod japanese;
mod message;
mod names;
mod sentences;
mod statement;
#[cfg(test)]
mod tests;

pub use challenge::{Candidate, Evidence, Unfounded, Why, challenge, of_closing_message, of_report};
pub use message::statements;
pub use statement::{Act, Statement};
