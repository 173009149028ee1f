//! The words for a claim that the disk does not bear out.

use crate::model::finding::{Finding, Rule};
use crate::model::path::printable;

pub struct Unfounded {
    pub path: String,
    pub exists: bool,
}

impl Unfounded {
    pub fn reason(&self) -> &'static str {
        if self.exists { "was not changed in this session" } else { "does not exist" }
    }
}

fn facts(claims: &[Unfounded]) -> Option<String> {
    let facts: Vec<_> = claims.iter().map(|claim| format!("{} {}", printable(&claim.path), claim.reason())).collect();
    (!facts.is_empty()).then(|| facts.join("; "))
}

/// In print mode the next reply replaces the answer, so all of it is asked for again.
pub fn of_closing_message(claims: &[Unfounded]) -> Option<Finding> {
    Some(Rule::FalseClaim.says(format!(
        "the closing message names files as created or changed, but {}. Make the change now or correct the statement, then give \
         the whole answer again, since the next reply replaces it.",
        facts(claims)?
    )))
}

pub fn of_report(claims: &[Unfounded]) -> Option<Finding> {
    Some(Rule::FalseClaim.says(format!(
        "a subagent's report names files as created or changed, but {}. Check before building on it.",
        facts(claims)?
    )))
}
