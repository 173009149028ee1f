//! What past transcripts show.
