//! The calls in a transcript.
