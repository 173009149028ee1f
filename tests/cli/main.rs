//! Behaviour, through the real binary.
#![cfg(unix)]

mod world;

mod aftermath;
mod audit;
mod claims;
mod config;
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
mod shell;
mod space;
mod stored;
mod usage;
