//! Behaviour, through the real binary.

mod world;

mod aftermath;
mod audit;
mod claims;
mod codex;
mod config;
mod deeds;
mod doctor;
mod faults;
mod fixers;
mod guard;
mod install;
mod landing;
mod layers;
mod omission;
mod report;
mod restore;
mod revert;
mod review;
mod shell;
mod space;
mod stored;
mod tree;
mod undo;
mod usage;
#[cfg(windows)]
mod windows;
