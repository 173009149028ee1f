//! What is known of a command that has ended.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use crate::model::call::Pending;

/// The longest between the end of a tool and this hook's look at the clock.
const HOOK_DELAY: SignedDuration = SignedDuration::from_secs(2);

pub struct Ran<'a> {
    pub text: &'a str,
    pub output: &'a str,
    pub failed: bool,
    /// How long the tool itself ran.
    pub duration: Option<Duration>,
}

impl Ran<'_> {
    /// If the call had to wait for permission: a time until which it surely did.
    pub fn started(&self, call: &Pending, now: Timestamp) -> Option<Timestamp> {
        let started = now.checked_sub(self.duration?).ok()?.checked_sub(HOOK_DELAY).ok()?;
        (started > call.at).then_some(started)
    }
}
