//! The closing tags or the closing line of the model's own call, sent as the end of the text.

use super::Proposal;
use crate::model::finding::{Finding, Rule};
use crate::model::lines::Line;
use crate::model::words::among;

/// The elements of a call, and the arguments that carry a file's text.
const TAGS: &str = "invoke parameter function_calls function tool_call tool_use write_to_file content file_text \
    new_string new_str new_source";
/// A call closes its argument, itself and its list, and may have one more argument in between.
const LAST_LINES: usize = 4;
const PATCH_BEGIN: &str = "*** Begin Patch";
const PATCH_END: &str = "*** End Patch";

pub fn tool_tags(proposal: &Proposal<'_>) -> Option<Finding> {
    let filled = proposal.difference.added.iter().filter(|line| !line.text.trim().is_empty());
    let mut last_lines: Vec<&Line<'_>> = filled.rev().take(LAST_LINES).collect();
    last_lines.reverse();
    let line = last_lines.into_iter().find(|line| ends_the_call(proposal, line) || ends_the_patch(proposal, line))?;
    Some(Rule::ToolTags.says(format!(
        "line {} of {} would end in a closing tag of the tool call itself, which nothing in the file opens. Send the text \
         without those tags.",
        line.number, proposal.name
    )))
}

fn ends_the_patch(proposal: &Proposal<'_>, line: &Line<'_>) -> bool {
    line.text.trim_end() == PATCH_END && !proposal.after.contains(PATCH_BEGIN) && !proposal.is_sample(line)
}

fn ends_the_call(proposal: &Proposal<'_>, line: &Line<'_>) -> bool {
    let Some((text, name)) = line.text.trim_end().strip_suffix('>').and_then(|rest| rest.rsplit_once("</")) else {
        return false;
    };
    let without_namespace = name.rsplit(':').next().unwrap_or(name);
    if !among(TAGS, without_namespace) || unopened(proposal.after, name) <= unopened(proposal.before, name) {
        return false;
    }
    // A sentence or a comment that speaks of the tag has a blank before it.
    let is_mentioned = text.ends_with(' ') && !text.trim().is_empty();
    !is_mentioned && !proposal.is_sample(line)
}

/// By how many the closing tags of this name outnumber the opening ones.
fn unopened(text: &str, name: &str) -> usize {
    let opening = format!("<{name}");
    let ends_name = |c: char| c == '>' || c.is_whitespace();
    let opened = text.split(&opening).skip(1).filter(|rest| rest.starts_with(ends_name)).count();
    text.matches(&format!("</{name}>")).count().saturating_sub(opened)
}
