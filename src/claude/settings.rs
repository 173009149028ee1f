//! The hook entries in a settings file.
