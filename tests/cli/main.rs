//! Behaviour, through the real binary.
#![cfg(unix)]

mod world;

mod audit;
mod claims;
mod install;
mod report;
mod shell;
