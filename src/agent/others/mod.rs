//! The clients whose adapters are tables.

pub mod copilot;
mod guests;
pub mod opencode;
pub mod pi;
mod shim;

use super::table::Adapter;

/// The first that owns a payload gets it. Those with the plainest marks come first.
pub(super) static ADAPTERS: [Adapter; 8] = [
    opencode::ADAPTER,
    pi::ADAPTER,
    guests::CURSOR,
    guests::GROK,
    guests::QWEN,
    guests::DEVIN,
    copilot::ADAPTER,
    guests::VS_CODE,
];
