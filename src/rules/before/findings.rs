//! What comes of the findings before a call: a block, a warning, or a block that was lifted.

use crate::model::finding::{Finding, Level};
use crate::model::path::FilePath;
use crate::model::policy::Policy;
use crate::rules::facts::Recall;

/// Each finding comes with the file that it is about.
#[derive(Default)]
pub struct Findings {
    pub blocks: Vec<(FilePath, Finding)>,
    pub warnings: Vec<(FilePath, Finding)>,
    pub overridden: Vec<(FilePath, Finding)>,
}

impl Findings {
    /// `recall_block` says whether the same call was blocked before.
    pub fn sort(
        mut findings: Vec<(FilePath, Finding)>,
        policy: &Policy,
        recall_block: impl FnOnce() -> Recall,
    ) -> Self {
        findings.retain(|(_, finding)| policy.level(finding.rule) != Level::Off);
        let (mut blocks, mut warnings): (Vec<_>, Vec<_>) =
            findings.into_iter().partition(|(_, finding)| policy.level(finding.rule) == Level::Block);
        let is_certain = blocks.iter().any(|(_, finding)| finding.rule.is_certain());
        let Some((_, last)) = blocks.last_mut() else { return Self { warnings, ..Self::default() } };
        if is_certain {
            last.text += " Nothing was changed, and repeating the call will not get it through.";
            return Self { blocks, warnings, ..Self::default() };
        }
        match recall_block() {
            Recall::Known => return Self { overridden: blocks, ..Self::default() },
            Recall::New => {
                last.text += " Nothing was changed. If it is meant as sent, repeat the same call and it goes through."
            }
            // The block could never be lifted.
            Recall::Impossible => {
                warnings.append(&mut blocks);
                for (_, finding) in &mut warnings {
                    finding.text += " The call was not stopped.";
                }
            }
        }
        Self { blocks, warnings, ..Self::default() }
    }
}
