//! A difference for people: in colour, in any encoding that can be read, and with nothing that could drive a terminal.

use super::hunks::LineDiff;
use super::{FileDiff, Sides, Source, is_binary};
use crate::model::file::{FileType, size};
use crate::model::path::{FilePath, printable};
use crate::model::text::Text;
use crate::report::terminal::{Tone, printable_line};

/// The file's name from `root`, then its difference or why there is none.
pub fn section(diff: &FileDiff, root: &FilePath, source: &impl Source) -> String {
    format!("{} {}\n{}", Tone::Strong.paint(diff.name(root)), Tone::Faint.paint(diff.deed()), body(diff, source))
}

/// What there is to see of a difference.
#[derive(Default)]
pub struct Sight {
    pub remarks: Vec<(Tone, String)>,
    /// Both sides, if they are texts whose lines differ and that may be printed.
    pub texts: Option<(String, String)>,
}

pub fn sight(diff: &FileDiff, source: &impl Source) -> Sight {
    let mut sight = match diff.printable_sides(source) {
        Ok(_) if diff.has_same_content() => Sight::default(),
        Ok(sides) => content(diff, &sides),
        Err(gap) => Sight { remarks: vec![(Tone::Warn, format!("No diff: {gap}."))], texts: None },
    };
    sight.remarks.splice(..0, on_type_or_mode(diff).map(|remark| (Tone::Faint, remark)));
    sight
}

pub fn body(diff: &FileDiff, source: &impl Source) -> String {
    let Sight { remarks, texts } = sight(diff, source);
    let mut text: String = remarks.iter().map(|(tone, remark)| tone.paint(remark) + "\n").collect();
    let Some((old, new)) = texts else { return text };
    for line in String::from_utf8_lossy(&LineDiff::new(old.as_bytes(), new.as_bytes()).unified()).split_terminator('\n')
    {
        let tone = match line.as_bytes().first() {
            Some(b'+') => Tone::Good,
            Some(b'-') => Tone::Bad,
            Some(b' ') => Tone::Plain,
            _ => Tone::Faint,
        };
        text += &format!("{}\n", tone.paint(printable_line(line)));
    }
    text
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

fn content(diff: &FileDiff, sides: &Sides) -> Sight {
    let old = Text::decode(&sides.old);
    let new = Text::decode(&sides.new);
    // A text that was padded with NUL is damaged, and the damage should show.
    let is_padded = diff.before.is_some() && new.body.trim_end_matches('\0').len() < new.body.len();
    let is_now_binary = is_binary(new.body.as_bytes()) && !is_padded;
    if is_now_binary || is_binary(old.body.as_bytes()) {
        return Sight { remarks: vec![(Tone::Faint, binary(diff, sides))], texts: None };
    }
    let mut remarks = Vec::new();
    let is_rewritten = !sides.old.is_empty() && !sides.new.is_empty();
    if is_rewritten && old.endings != new.endings {
        remarks.push(format!("The line endings went from {} to {}.", old.endings, new.endings));
    }
    if is_rewritten && old.encoding != new.encoding {
        remarks.push("The encoding or the byte order mark changed.".to_owned());
    }
    if old.body == new.body && remarks.is_empty() {
        let remark = if is_rewritten { "Only line endings or undecodable bytes differ." } else { "It is empty." };
        remarks.push(remark.to_owned());
    }
    Sight {
        remarks: remarks.into_iter().map(|remark| (Tone::Faint, remark)).collect(),
        texts: (old.body != new.body).then(|| (old.body.into_owned(), new.body.into_owned())),
    }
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
