//! Behaviour, through the real binary.
#![cfg(unix)]

mod world;

mod audit;
mod claims;
mod doctor;
mod install;
mod report;
mod shell;
