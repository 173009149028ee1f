//! The log, read back.
