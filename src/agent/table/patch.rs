//! Where the patch tools of other clients differ from Codex's, whose notation they share.

use super::edit;
use crate::agent::codex::patch::hunks::{self, Hunk, HunkStep};
use crate::agent::codex::patch::result;
use crate::model::change::{Change, Expected, Surprise};
use crate::model::text::{Encoding, Text};

pub fn as_opencode<'a>(before: &'a Text<'_>, change: &'a Change<'_>) -> Option<Expected<'a>> {
    let Change::Patch(text) = change else { return edit::exactly(before, change) };
    patched(before, hunks::parse(text)?)
}

/// It puts added lines below their `@@` line, mends their indentation, and adds no last line ending.
pub fn as_copilot<'a>(before: &'a Text<'_>, change: &'a Change<'_>) -> Option<Expected<'a>> {
    let Change::Patch(text) = change else { return edit::exactly(before, change) };
    let mut hunks = hunks::parse(text)?;
    for hunk in hunks.iter_mut().filter(|hunk| hunk.old_lines().is_empty() && !hunk.is_at_end) {
        if let Some(anchor) = hunk.anchor.take() {
            hunk.steps.insert(0, HunkStep::Keep(anchor));
        }
    }
    let mut expected = patched(before, hunks)?;
    expected.surprises.retain(|surprise| !matches!(surprise, Surprise::Misindented { .. }));
    Some(if before.body.ends_with('\n') { expected } else { without_last_ending(expected) })
}

/// Both also patch a file that is not UTF-8, which loses its other bytes, and both drop a blank last line.
fn patched(before: &Text<'_>, hunks: Vec<Hunk<'_>>) -> Option<Expected<'static>> {
    if before.encoding == Encoding::Utf16Le {
        return None;
    }
    let as_read = Text { body: before.body.as_ref().into(), encoding: Encoding::Utf8, ..*before };
    let expected = result::of(&as_read, hunks)?;
    Some(if expected.text().ends_with("\n\n") { without_last_ending(expected) } else { expected })
}

fn without_last_ending(expected: Expected<'_>) -> Expected<'static> {
    let text = expected.text();
    let mut shorter = Expected::whole(text.strip_suffix('\n').unwrap_or(text).to_owned().into());
    shorter.surprises = expected.surprises;
    shorter
}
