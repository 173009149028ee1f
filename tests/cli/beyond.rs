//! Harm outside the watched tree.
