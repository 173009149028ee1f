//! The four promises, on random nights.
