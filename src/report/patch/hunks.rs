//! The lines that differ between two texts, in the unified format. As for git, only LF ends a line.

use std::ops::Range;

use crate::model::diff::{self, Hunk};

const CONTEXT: usize = 3;
/// Past this, all between the first difference and the last counts as replaced: still right, only longer.
const MOST_LINES: usize = 500_000;

pub struct LineDiff<'a> {
    pub old: Vec<&'a [u8]>,
    pub new: Vec<&'a [u8]>,
    hunks: Vec<Hunk>,
}

/// Hunks that lie close together, and the lines of each side that show them with their context.
pub struct Passage<'a> {
    pub old: Range<usize>,
    pub new: Range<usize>,
    pub hunks: &'a [Hunk],
}

impl<'a> LineDiff<'a> {
    pub fn new(old: &'a [u8], new: &'a [u8]) -> Self {
        let (old, new) = (diff::lines(old), diff::lines(new));
        let hunks = diff::hunks_of(&old, &new, MOST_LINES);
        Self { old, new, hunks }
    }

    /// How many lines were added, and how many removed.
    pub fn counts(&self) -> (u64, u64) {
        let added: usize = self.hunks.iter().map(|hunk| hunk.new.len()).sum();
        let removed: usize = self.hunks.iter().map(|hunk| hunk.old.len()).sum();
        (added as u64, removed as u64)
    }

    pub fn passages(&self) -> impl Iterator<Item = Passage<'_>> {
        self.hunks.chunk_by(|one, next| next.old.start - one.old.end <= 2 * CONTEXT).map(|hunks| {
            let first = &hunks[0];
            let last = &hunks[hunks.len() - 1];
            let above = CONTEXT.min(first.old.start);
            let below = CONTEXT.min(self.old.len() - last.old.end);
            let old = first.old.start - above..last.old.end + below;
            let new = first.new.start - above..last.new.end + below;
            Passage { old, new, hunks }
        })
    }

    pub fn unified(&self) -> Vec<u8> {
        let mut text = Vec::new();
        for Passage { old, new, hunks } in self.passages() {
            text.extend(format!("@@ -{} +{} @@\n", span(&old), span(&new)).bytes());

            let mut next = old.start;
            for hunk in hunks {
                mark(&mut text, b' ', &self.old[next..hunk.old.start]);
                mark(&mut text, b'-', &self.old[hunk.old.clone()]);
                mark(&mut text, b'+', &self.new[hunk.new.clone()]);
                next = hunk.old.end;
            }
            mark(&mut text, b' ', &self.old[next..old.end]);
        }
        text
    }
}

/// One side of a hunk's heading. Only an empty file has a side with no lines, since any other gives context.
fn span(lines: &Range<usize>) -> String {
    let first = lines.start + 1;
    match lines.len() {
        0 => "0,0".to_owned(),
        1 => first.to_string(),
        length => format!("{first},{length}"),
    }
}

fn mark(text: &mut Vec<u8>, sign: u8, lines: &[&[u8]]) {
    for line in lines {
        text.push(sign);
        text.extend(*line);
        if !line.ends_with(b"\n") {
            text.extend(b"\n\\ No newline at end of file\n");
        }
    }
}
