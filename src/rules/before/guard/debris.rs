//! Things that nobody means to put in a file.

use super::Proposal;
use crate::model::finding::{Finding, Rule};
use crate::model::lines::Line;
use crate::rules::syntax::{MOST_SAMPLES, Marker};

impl Proposal<'_> {
    /// The first new line that has some, if the change brings in more than it takes out.
    fn brings_in(&self, count: impl Fn(&str) -> usize) -> Option<usize> {
        let total = |lines: &[Line<'_>]| lines.iter().map(|line| count(line.text)).sum::<usize>();
        let first = self.difference.added.iter().find(|line| count(line.text) > 0)?;
        (total(&self.difference.added) > total(&self.difference.dropped)).then_some(first.number)
    }
}

pub fn nul(proposal: &Proposal<'_>) -> Option<Finding> {
    let line = proposal.brings_in(|text| memchr::memchr_iter(0, text.as_bytes()).count())?;
    Some(Rule::NulBytes.says(format!(
        "line {line} of {} would hold a NUL byte, which makes git and grep treat the file as binary. Send the language's escape \
         instead, such as a backslash followed by 0 or x00.",
        proposal.name
    )))
}

pub fn replacement_char(proposal: &Proposal<'_>) -> Option<Finding> {
    let line = proposal.brings_in(|text| if text.is_ascii() { 0 } else { text.matches('\u{fffd}').count() })?;
    Some(Rule::ReplacementChar.says(format!(
        "line {line} of {} would hold U+FFFD, the mark of a character lost in decoding. Send the character that belongs there, \
         or an escape if U+FFFD itself is meant.",
        proposal.name
    )))
}

pub fn conflict_markers(proposal: &Proposal<'_>) -> Option<Finding> {
    // A divider alone also underlines headings.
    let is_marker = |text: &str| matches!(Marker::on(text, proposal.dialect), Some(Marker::Start | Marker::End));
    proposal.brings_in(|text| is_marker(text).into())?;
    let markers = proposal.difference.added.iter().filter(|line| is_marker(line.text));
    let line = markers.take(MOST_SAMPLES).find(|line| !proposal.is_sample(line))?;
    Some(Rule::ConflictMarkers.says(format!(
        "line {} of {} would be a merge conflict marker. Send the merged text, without the marker lines.",
        line.number, proposal.name
    )))
}
