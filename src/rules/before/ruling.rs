//! What comes of the guard's findings: a block, a warning, or a block that was lifted.

use crate::model::finding::{Finding, Level};
use crate::model::policy::Policy;

#[derive(Default)]
pub struct Ruling {
    pub blocks: Vec<Finding>,
    pub warnings: Vec<Finding>,
    pub overridden: Vec<Finding>,
}

impl Ruling {
    /// `is_repeated` says whether the same call was blocked before, or `None` if this block cannot be remembered.
    pub fn on(mut findings: Vec<Finding>, policy: &Policy, is_repeated: impl FnOnce() -> Option<bool>) -> Self {
        findings.retain(|finding| policy.level(finding.rule) != Level::Off);
        let (mut blocks, mut warnings): (Vec<_>, Vec<_>) =
            findings.into_iter().partition(|finding| policy.level(finding.rule) == Level::Block);
        let is_certain = blocks.iter().any(|finding| finding.rule.is_certain());
        match blocks.last_mut() {
            None => {}
            Some(last) if is_certain => {
                last.text += " Nothing was changed, and repeating the call will not get it through."
            }
            Some(last) => match is_repeated() {
                Some(true) => return Self { overridden: blocks, ..Self::default() },
                Some(false) => {
                    last.text +=
                        " Nothing was changed. If it is meant as sent, repeat the same call and it goes through."
                }
                // It could never be lifted.
                None => {
                    warnings.append(&mut blocks);
                    warnings.iter_mut().for_each(|finding| finding.text += " The call was not stopped.");
                }
            },
        }
        Self { blocks, warnings, ..Self::default() }
    }
}
