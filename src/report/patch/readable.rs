//! A difference for people: in colour, in any encoding that can be read, and with nothing that could drive a terminal.

use super::hunks::LineDiff;
use super::{FileDiff, Gap, Sides, Source, is_binary};
use crate::model::file::{FileType, size};
use crate::model::path::{FilePath, printable};
use crate::model::text::Text;
use crate::report::terminal::{Tone, printable_line};

/// The file's name from `root`, then its difference or why there is none.
pub fn section(diff: &FileDiff, root: &FilePath, source: &impl Source) -> String {
    format!("{} {}\n{}", Tone::Strong.paint(diff.name(root)), Tone::Faint.paint(diff.deed()), body(diff, source))
}

pub fn body(diff: &FileDiff, source: &impl Source) -> String {
    let mut text = String::new();
    if let Some(remark) = on_type_or_mode(diff) {
        text += &format!("{}\n", Tone::Faint.paint(remark));
    }
    match content(diff, source) {
        Ok(content) => text + &content,
        Err(gap) => format!("{text}{}\n", Tone::Warn.paint(format_args!("No diff: {gap}."))),
    }
}

/// A unified diff of two versions of a text file, without colour.
pub fn plain(path: &str, before: &[u8], after: &[u8]) -> String {
    if before == after {
        return String::new();
    }
    let path = printable(path);
    let hunks = LineDiff::new(Text::decode(before).body.as_bytes(), Text::decode(after).body.as_bytes()).unified();
    if hunks.is_empty() {
        return format!("{path}: only the line endings or the encoding differ\n");
    }
    let mut text = format!("--- {path}\n+++ {path}\n");
    for line in String::from_utf8_lossy(&hunks).split_terminator('\n') {
        text += &format!("{}\n", printable_line(line));
    }
    text
}

fn on_type_or_mode(diff: &FileDiff) -> Option<String> {
    let is_link = |kind| kind == FileType::Link;
    match (diff.before, diff.after) {
        (Some(before), Some(after)) if before.kind != after.kind => {
            Some(if is_link(after.kind) { "A file became a symlink." } else { "A symlink became a file." }.to_owned())
        }
        (Some(only), None) | (_, Some(only)) if is_link(only.kind) => Some("A symlink, with its target:".to_owned()),
        (Some(before), Some(after)) if before.mode != after.mode => {
            Some(format!("The mode went from {:o} to {:o}.", before.mode, after.mode))
        }
        _ => None,
    }
}

fn content(diff: &FileDiff, source: &impl Source) -> Result<String, Gap> {
    let sides = diff.printable_sides(source)?;
    if diff.has_same_content() {
        return Ok(String::new());
    }
    let old = Text::decode(&sides.old);
    let new = Text::decode(&sides.new);
    let remark = |text: &str| format!("{}\n", Tone::Faint.paint(text));
    // A text that was padded with NUL is damaged, and the damage should show.
    let is_padded = diff.before.is_some() && new.body.trim_end_matches('\0').len() < new.body.len();
    let is_now_binary = is_binary(new.body.as_bytes()) && !is_padded;
    if is_now_binary || is_binary(old.body.as_bytes()) {
        return Ok(remark(&binary(diff, &sides)));
    }
    let mut text = String::new();
    let is_rewritten = !sides.old.is_empty() && !sides.new.is_empty();
    if is_rewritten && old.endings != new.endings {
        text += &remark(&format!("The line endings went from {} to {}.", old.endings, new.endings));
    }
    if is_rewritten && old.encoding != new.encoding {
        text += &remark("The encoding or the byte order mark changed.");
    }
    let hunks = LineDiff::new(old.body.as_bytes(), new.body.as_bytes()).unified();
    if hunks.is_empty() && text.is_empty() {
        return Ok(remark(if is_rewritten {
            "Only line endings or undecodable bytes differ."
        } else {
            "It is empty."
        }));
    }
    for line in String::from_utf8_lossy(&hunks).split_terminator('\n') {
        let tone = match line.as_bytes().first() {
            Some(b'+') => Tone::Good,
            Some(b'-') => Tone::Bad,
            Some(b' ') => Tone::Plain,
            _ => Tone::Faint,
        };
        text += &format!("{}\n", tone.paint(printable_line(line)));
    }
    Ok(text)
}

fn binary(diff: &FileDiff, sides: &Sides) -> String {
    let old = size(sides.old.len() as u64);
    let new = size(sides.new.len() as u64);
    match (diff.before, diff.after) {
        (None, _) => format!("A binary file of {new}."),
        (_, None) => format!("A binary file of {old}."),
        _ => format!("A binary file: {old}, then {new}."),
    }
}
