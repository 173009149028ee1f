//! A lost line break at either end of the new text.

use crate::model::change::Replaced;
use crate::model::file_types::indentation_is_syntax;
use crate::model::finding::{Finding, Rule};
use crate::model::lines::{around, line_at};
use crate::model::path::printable;

pub fn joined_lines(path: &str, step: &Replaced<'_>) -> Option<Finding> {
    let old = &*step.asked.old;
    let new = step.new;
    let changes_only_blanks = old.trim().is_empty() || old.trim() == new.trim();
    if changes_only_blanks {
        return None;
    }
    // Where only indentation is left, the next line gains it, which matters only where indentation is syntax.
    let indents = indentation_is_syntax(path);
    let joins = |at: usize| {
        let line = around(step.after, at..at);
        let left = &step.after[line.start..at];
        let right = &step.after[at..line.end];
        let passes_on_indent = indents && step.took_newline && !left.is_empty();
        !right.trim().is_empty() && (passes_on_indent || !left.trim().is_empty())
    };
    let ends_line = step.took_newline || old.ends_with('\n');
    // A chained call or a closing bracket is pulled up on purpose.
    let starts_line = old.starts_with('\n') && !new.is_empty() && !new.starts_with(['.', ',', ';', ')', ']', '}']);
    let (hit, _) = step
        .hits
        .iter()
        .zip(step.placed())
        .find(|(_, placed)| (ends_line && joins(placed.end)) || (starts_line && joins(placed.start)))?;
    let advice = if step.took_newline {
        "with an empty new_string, Claude Code also deletes the line break after the match. Start old_string at the beginning of \
         that line, and put what should remain of the line in new_string"
    } else {
        "old_string starts or ends with a line break that new_string lacks. Put the line break in both strings or in neither"
    };
    let line = line_at(step.before, hit.start);
    Some(
        Rule::JoinedLines
            .says(format!("line {line} of {} would be joined with the line after it: {advice}.", printable(path))),
    )
}
