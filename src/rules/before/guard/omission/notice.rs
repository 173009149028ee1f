//! A tool's notice that it showed only a part of a file, copied as if it were the file's text.

use super::{Loss, weight, weight_added};
use crate::model::file_types::FileKind;
use crate::model::lines::Line;
use crate::model::words::among;
use crate::rules::before::guard::Proposal;
use crate::rules::syntax::{Dialect, MOST_SAMPLES};

const LONGEST: usize = 400;
/// How a notice is set off from the text around it.
const OPENERS: [&str; 12] =
    ["[", "(", "<", "...", "…", "--", "==", "Warning: ", "Output ", "Showing ", "File ", "Total output "];
/// What a tool measures.
const AMOUNTS: &str = "line lines character characters chars token tokens bytes output file content response results";
/// Words that say that output was cut.
const CUTS: &str = "truncated clipped";
/// Words that say that output was cut only if there is a number too.
const COUNTED_CUTS: &str = "showing omitted elided hidden skipped more remaining large exceeds expand total partial";

/// The number of the first new line that is such a notice.
pub fn find(proposal: &Proposal<'_>, loss: Option<&Loss>) -> Option<usize> {
    let is_new = |line: &&Line<'_>| !proposal.before.contains(line.text.trim());
    let notices = proposal.difference.added.iter().filter(|line| match loss {
        Some(_) => holds_notice(line.text, proposal),
        // A copy of a file loses nothing, but in these languages a notice cannot be meant outside a string or a comment.
        None => has_strict_syntax(proposal.dialect) && is_bare_notice(line.text.trim()),
    });
    let line = notices.take(MOST_SAMPLES).filter(is_new).find(|line| !proposal.is_sample(line))?;
    // A document may quote a tool, and a comment may speak of truncation.
    let may_be_meant = proposal.kind == FileKind::Documents || !is_bare_notice(line.text.trim());
    if may_be_meant && loss?.weight <= weight_added(proposal) - weight(proposal, line) {
        return None;
    }
    Some(line.number)
}

fn has_strict_syntax(dialect: Dialect) -> bool {
    use Dialect::{C, Css, Go, JavaScript, Json, Python, Rust};
    matches!(dialect, C | Css | Go | JavaScript | Json | Python | Rust)
}

fn holds_notice(line: &str, proposal: &Proposal<'_>) -> bool {
    // Some tools cut in the middle of a line.
    if let Some((head, _)) = line.split_once(" truncated…") {
        return head.rsplit_once('…').is_some_and(|(_, amount)| amount.starts_with(|c: char| c.is_ascii_digit()));
    }
    match proposal.dialect.split_comment(line) {
        (code, Some(comment)) if code.trim().is_empty() => is_notice(comment.trim()) || is_notice(line.trim()),
        _ => is_notice(line.trim()),
    }
}

/// With a count and with brackets or dots, so that it is neither a line of a long comment nor text between tags.
fn is_bare_notice(line: &str) -> bool {
    line.starts_with(['[', '(', '.', '…']) && line.contains(|c: char| c.is_ascii_digit()) && is_notice(line)
}

fn is_notice(line: &str) -> bool {
    if line.len() > LONGEST || !OPENERS.iter().any(|opener| line.starts_with(opener)) {
        return false;
    }
    if line.starts_with("--More--") {
        return true;
    }
    // What follows a tag or a link's label is no part of it.
    let text = if line.starts_with(['<', '[']) { line.split(['>', ']']).next().unwrap_or(line) } else { line };
    let text = text.to_lowercase();
    let is_code = text.contains(['"', '{', '`', ';', '*', '&', '?']) || line.contains("](") || line.ends_with(',');
    let words: Vec<&str> = text.split(' ').map(|word| word.trim_matches(|c: char| !c.is_alphanumeric())).collect();
    let has = |list: &str| words.iter().any(|word| among(list, word));
    let has_number = words.iter().any(|word| word.starts_with(|c: char| c.is_ascii_digit()));
    let says_cut = has(CUTS) || (has_number && has(COUNTED_CUTS));
    // In code, such words are names with commas or operators between them.
    let is_expression = (has("for") && has("in")) || (has("if") && has("else"));
    let is_phrase = !is_expression && !text.contains(" = ") && has_words_in_a_row(&text);
    !is_code && is_phrase && has(AMOUNTS) && says_cut
}

/// Whether only a blank parts an amount from the word before or after it.
fn has_words_in_a_row(text: &str) -> bool {
    let mut phrases = text.split(|c: char| !c.is_alphanumeric() && c != ' ').map(str::trim);
    phrases.any(|phrase| phrase.contains(' ') && phrase.split(' ').any(|word| among(AMOUNTS, word)))
}
