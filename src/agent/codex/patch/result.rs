//! The text that a file's hunks lead to, and what about it may surprise their author.

use std::borrow::Cow;

use super::hunks::{Hunk, HunkStep};
use super::place::{self, Placed};
use crate::model::change::{Expected, Surprise};
use crate::model::lines::indent;
use crate::model::text::{BOM, Encoding, Text};

/// A file's lines, and the ending of each. A lone CR ends a line too.
#[derive(Default)]
struct Lines<'a> {
    texts: Vec<&'a str>,
    endings: Vec<char>,
}

impl<'a> Lines<'a> {
    /// A last line that has no ending gets that of the first.
    fn of(text: &'a str) -> Self {
        let mut lines = Self::default();
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()) {
            lines.push(&text[start..end], text.as_bytes()[end].into());
            start = end + 1;
        }
        if start < text.len() {
            lines.push(&text[start..], lines.usual_ending());
        }
        lines
    }

    fn usual_ending(&self) -> char {
        self.endings.first().copied().unwrap_or('\n')
    }

    fn push(&mut self, text: &'a str, ending: char) {
        self.texts.push(text);
        self.endings.push(ending);
    }
}

/// The new text, as far as it is written.
struct Writer<'a> {
    old: &'a Lines<'a>,
    /// The index of the next old line.
    next: usize,
    text: String,
    /// The number of the next new line.
    line: usize,
}

impl Writer<'_> {
    fn write(&mut self, text: &str, ending: char) {
        self.text.push_str(text);
        self.text.push(ending);
        self.line += 1;
    }

    fn keep_up_to(&mut self, end: usize) {
        while self.next < end {
            self.write(self.old.texts[self.next], self.old.endings[self.next]);
            self.next += 1;
        }
    }

    /// Context stays as the file has it.
    fn take(&mut self, step: HunkStep<'_>) {
        match step {
            HunkStep::Keep(_) => self.keep_up_to(self.next + 1),
            HunkStep::Remove(_) => self.next += 1,
            HunkStep::Add(text) => self.write(text, self.old.usual_ending()),
        }
    }
}

pub fn of(before: &Text<'_>, hunks: Vec<Hunk<'_>>) -> Option<Expected<'static>> {
    // Codex takes a byte-order mark for a part of the first line.
    let whole: Cow<'_, str> = match before.encoding {
        Encoding::Utf8 => Cow::Borrowed(&before.body),
        Encoding::Utf8Bom => [BOM, &before.body].concat().into(),
        Encoding::Utf16Le | Encoding::Other => return None,
    };
    let old = Lines::of(&whole);
    let all = place::all(&old.texts, hunks)?;

    let mut writer = Writer { old: &old, next: 0, text: String::with_capacity(whole.len()), line: 1 };
    let mut surprises = Vec::new();
    for (index, placed) in all.iter().enumerate() {
        writer.keep_up_to(placed.start);
        let line = writer.line;
        for step in &placed.hunk.steps {
            writer.take(*step);
        }

        let next_hunk = all.get(index + 1).map_or(old.texts.len(), |next| next.start);
        if let Some(other) = second_match(placed, &old.texts[writer.next..next_hunk]) {
            surprises.push(Surprise::FirstMatch { line, other: writer.line + other });
        }
        if placed.ignores_anchor {
            surprises.push(Surprise::AtEnd { line });
        }
        if let Some(within) = misindented(&placed.hunk.steps, &old.texts[placed.start..]) {
            surprises.push(Surprise::Misindented { line: line + within });
        }
    }
    writer.keep_up_to(old.texts.len());

    let body = writer.text.strip_prefix(BOM).map(str::to_owned).unwrap_or(writer.text);
    let mut expected = Expected::whole(body.into());
    expected.surprises = surprises;
    Some(expected)
}

/// Where else it fits among the lines between it and the next hunk, if nothing in it says which place is meant.
fn second_match(placed: &Placed<'_>, below: &[&str]) -> Option<usize> {
    let hunk = &placed.hunk;
    let changes_nothing = hunk.steps.iter().all(|step| matches!(step, HunkStep::Keep(_)));
    if hunk.anchor.is_some() || changes_nothing {
        return None;
    }
    placed.likeness.find(below, &hunk.old_lines(), 0..below.len())
}

/// The first new line that is level with the old ones just before it, as the hunk has those and the file does not.
/// It is counted from 0 in the hunk's result. `found` are the file's lines from the hunk's start.
fn misindented(steps: &[HunkStep<'_>], found: &[&str]) -> Option<usize> {
    let mut found = found.iter();
    let mut wrong_levels: Vec<&str> = Vec::new();
    let mut written = 0;
    for step in steps {
        match *step {
            HunkStep::Add(text) if !text.trim().is_empty() && wrong_levels.contains(&indentation(text)) => {
                return Some(written);
            }
            HunkStep::Add(_) => written += 1,
            HunkStep::Remove(text) => wrong_levels.extend(wrong_level(text, found.next()?)),
            HunkStep::Keep(text) => {
                let real = found.next()?;
                // A line of context that was sent without its mark has lost one blank to it.
                let lacks_mark = real.strip_prefix(' ') == Some(text);
                if !text.trim().is_empty() {
                    wrong_levels.clear();
                    if !lacks_mark {
                        wrong_levels.extend(wrong_level(text, real));
                    }
                }
                written += 1;
            }
        }
    }
    None
}

/// The indentation of an old line as it was sent, if the file has another.
fn wrong_level<'a>(sent: &'a str, real: &str) -> Option<&'a str> {
    let is_wrong = !sent.trim().is_empty() && indentation(sent) != indentation(real);
    is_wrong.then(|| indentation(sent))
}

fn indentation(line: &str) -> &str {
    &line[..indent(line)]
}
