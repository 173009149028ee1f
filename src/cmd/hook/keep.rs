//! Keeping copies of what a call replaces and of what it leaves.

use std::path::Path;

use super::Hook;
use crate::host::file;
use crate::model::file::{Content, Found};
use crate::model::hash::Hash;
use crate::model::plan::Intent;
use crate::store::copies::{self, Refusal, UNWRITABLE};
use crate::store::session::calls::{Call, Held};

impl Hook<'_> {
    /// Puts a file's content aside until it is known whether the call changed it.
    pub fn hold(&self, call: &Call, path: &str, found: &Found, intent: Intent, step: u32) -> Held {
        let stage = |content: &Content| {
            copies::respect_privacy(Path::new(path), content.state, &self.project)?;
            if self.copies.renew(content.state) {
                return Ok(());
            }
            self.copies.admit(content.state.size, &self.policy)?;
            if call.stage(content) { Ok(()) } else { Err(UNWRITABLE) }
        };
        let no_copy = found.content().and_then(|content| stage(content).err()).unwrap_or_default();
        let (real, no_copy) = (file::behind_links(path), no_copy.to_owned());
        Held { path: path.to_owned(), real, state: found.state(), no_copy, intent, step }
    }

    /// The content that was put aside, not yet checked against its hash.
    pub fn held_bytes(&self, call: &Call, hash: Hash) -> Option<Vec<u8>> {
        call.staged(hash).or_else(|| self.copies.peek(hash))
    }

    /// Makes a copy of what was put aside. Returns why there is none, or nothing.
    pub fn keep_held(&self, call: &Call, held: &Held) -> String {
        let Some(state) = held.state.filter(|_| held.no_copy.is_empty()) else { return held.no_copy.clone() };
        let kept = self.copies.renew(state) || self.copies.adopt(&call.staged_path(state.hash), state).is_ok();
        if kept { String::new() } else { UNWRITABLE.to_owned() }
    }

    pub fn keep(&self, path: &str, content: &Content) -> Result<(), Refusal> {
        copies::respect_privacy(Path::new(path), content.state, &self.project)?;
        self.copies.keep(content, &self.policy)
    }
}
