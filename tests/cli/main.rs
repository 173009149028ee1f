//! Behaviour, through the real binary.

mod world;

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
mod layers;
mod omission;
mod report;
mod restore;
mod revert;
mod review;
mod shell;
mod side_effects;
mod space;
mod stored;
mod tree;
mod undo;
mod usage;
mod verdicts;
#[cfg(windows)]
mod windows;
