//! A pack: an immutable file of zstd frames, with an index of what is in them.

mod format;
mod reader;
mod writer;

pub use self::format::{Entry, Kind, Label, damaged, is_damage};
pub use self::reader::Pack;
pub use self::writer::{Effort, Writer};

pub const EXTENSION: &str = "pack";
/// How the name of a file begins while it is being written.
pub const PARTIAL: &str = "partial-";
