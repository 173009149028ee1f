//! Behaviour, through the real binary.

mod world;

mod agents;
mod audit;
mod beyond;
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
mod nights;
mod omission;
mod report;
mod repository;
mod restore;
mod revert;
mod review;
mod shell;
mod side_effects;
mod space;
mod store;
mod stored;
mod tree;
mod undo;
mod usage;
mod verdicts;
#[cfg(windows)]
mod windows;
