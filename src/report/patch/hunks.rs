//! The lines that differ between two texts, in the unified format. As for git, only LF ends a line.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag};

const CONTEXT: usize = 3;
/// After this long, the rest counts as replaced: the difference is still right, only longer.
const PATIENCE: Duration = Duration::from_secs(2);

pub struct Comparison<'a> {
    old: Vec<&'a [u8]>,
    new: Vec<&'a [u8]>,
    steps: Vec<DiffOp>,
}

impl<'a> Comparison<'a> {
    pub fn new(old: &'a [u8], new: &'a [u8]) -> Self {
        let lines = |text: &'a [u8]| text.split_inclusive(|byte| *byte == b'\n').collect::<Vec<_>>();
        let old = lines(old);
        let new = lines(new);
        let steps =
            similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(Instant::now() + PATIENCE));
        Self { old, new, steps }
    }

    /// How many lines were added, and how many removed.
    pub fn counts(&self) -> (u64, u64) {
        let equal = self.steps.iter().filter(|step| step.tag() == DiffTag::Equal);
        let kept: usize = equal.map(|step| step.old_range().len()).sum();
        ((self.new.len() - kept) as u64, (self.old.len() - kept) as u64)
    }

    pub fn hunks(self) -> Vec<u8> {
        let mut text = Vec::new();
        for steps in similar::group_diff_ops(self.steps, CONTEXT) {
            let old = span(steps.iter().map(DiffOp::old_range));
            let new = span(steps.iter().map(DiffOp::new_range));
            text.extend(format!("@@ -{old} +{new} @@\n").bytes());
            for step in steps {
                if step.tag() == DiffTag::Equal {
                    mark(&mut text, b' ', &self.old[step.old_range()]);
                } else {
                    mark(&mut text, b'-', &self.old[step.old_range()]);
                    mark(&mut text, b'+', &self.new[step.new_range()]);
                }
            }
        }
        text
    }
}

/// One side of a hunk's heading. Only an empty file has a side with no lines, since any other gives context.
fn span(ranges: impl Iterator<Item = Range<usize>> + Clone) -> String {
    let length: usize = ranges.clone().map(|range| range.len()).sum();
    match ranges.filter(|range| !range.is_empty()).map(|range| range.start + 1).next() {
        None => "0,0".to_owned(),
        Some(first) if length == 1 => first.to_string(),
        Some(first) => format!("{first},{length}"),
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
