//! Behaviour, through the real binary.

#[cfg_attr(windows, allow(dead_code, reason = "some of it serves only tests that need Unix"))]
mod world;

#[cfg(unix)]
mod aftermath;
#[cfg(unix)]
mod audit;
mod claims;
#[cfg(unix)]
mod codex;
mod config;
#[cfg(unix)]
mod deeds;
#[cfg(unix)]
mod doctor;
#[cfg(unix)]
mod faults;
mod fixers;
mod guard;
#[cfg(unix)]
mod install;
mod landing;
mod layers;
mod omission;
#[cfg(unix)]
mod report;
#[cfg(unix)]
mod restore;
#[cfg(unix)]
mod revert;
#[cfg(unix)]
mod review;
mod shell;
mod space;
mod stored;
#[cfg(unix)]
mod tree;
#[cfg(unix)]
mod undo;
mod usage;
