//! The clients whose adapters are tables.

pub(super) mod copilot;
mod guests;
mod opencode;
pub(super) mod pi;
mod shim;

use super::own_file::OwnFile;
use super::table::Adapter;
use crate::model::record::Client;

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

pub fn own_file(client: Client) -> Option<&'static OwnFile> {
    [&copilot::FILE, &opencode::FILE, &pi::FILE].into_iter().find(|file| file.client == client)
}
