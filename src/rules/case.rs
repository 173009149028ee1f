//! All that a rule is given, and the ways in which it speaks.

use std::ops::Deref;

use super::facts::{Facts, Lookup, Recall};
use crate::model::decision::{Decision, Message, Voice};
use crate::model::file::{FileChange, FileState};
use crate::model::finding::{Finding, Level, Rule};
use crate::model::hash::Hash;
use crate::model::path::FilePath;
use crate::model::policy::Policy;
use crate::model::record::Record;
use crate::model::text::{Encoding, Text};

pub struct Case<'a> {
    pub facts: &'a Facts<'a>,
    pub lookup: &'a dyn Lookup,
    pub policy: &'a Policy,
}

impl<'a> Deref for Case<'a> {
    type Target = Facts<'a>;

    fn deref(&self) -> &Facts<'a> {
        self.facts
    }
}

impl Case<'_> {
    /// Says a finding as loudly as its rule is set, but no louder than `voice`. Returns the rule's name if it spoke.
    pub fn say(&self, decision: &mut Decision, voice: Voice, finding: &Finding) -> Option<String> {
        let voice = match self.policy.level(finding.rule) {
            Level::Off => return None,
            Level::Warn if voice == Voice::Block => Voice::Warn,
            _ => voice,
        };
        decision.messages.push(Message { voice, text: finding.to_string() });
        Some(finding.rule.to_string())
    }

    pub fn is_on(&self, rule: Rule) -> bool {
        self.policy.level(rule) != Level::Off
    }

    /// False if the mark is known already. Otherwise it will be from now on.
    pub fn is_first(&self, decision: &mut Decision, mark: String) -> bool {
        let is_new = !decision.marks.contains(&mark) && self.lookup.recall(&mark) != Recall::Known;
        if is_new {
            decision.marks.push(mark);
        }
        is_new
    }

    /// A copy's text, with LF endings and no BOM.
    pub fn text(&self, hash: Option<Hash>) -> Option<String> {
        Some(Text::decode(&self.lookup.content(hash?)?).body.into_owned())
    }

    /// What the commit that was checked out at the last look has at the path.
    pub fn committed_text(&self, path: &FilePath) -> Option<String> {
        Some(Text::decode(&self.lookup.committed(path, &self.git_changes)?).body.into_owned())
    }

    /// The latest so many links that led to the file's content before this look, latest first.
    pub fn chain(&self, path: &FilePath, most: usize) -> Vec<Record<'static>> {
        match self.latest.get(path).and_then(|latest| latest.link) {
            Some(end) => self.lookup.chain(path, end, most),
            None => Vec::new(),
        }
    }

    pub fn last_link(&self, path: &FilePath) -> Option<Record<'static>> {
        self.chain(path, 1).pop()
    }

    /// The texts before and after a change, if there are copies of both.
    pub fn texts(&self, change: &FileChange) -> Option<(String, String)> {
        if self.is_large_binary(change.before?) {
            return None;
        }
        Some((self.text(change.before_hash())?, self.text(change.after_hash())?))
    }

    /// Reading such a file back, as a database after each insert, would take longer than keeping it did.
    pub fn is_large_binary(&self, state: FileState) -> bool {
        const LARGE: u64 = 1 << 20;
        let is_binary = |opening: Vec<u8>| opening.contains(&0) && Text::decode(&opening).encoding != Encoding::Utf16Le;
        state.size > LARGE && state.hash().is_some_and(|hash| is_binary(self.lookup.opening(hash)))
    }
}
