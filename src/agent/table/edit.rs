//! What a client makes of a text when a change fits it exactly.
//!
//! Each client also has looser ways to match. For those there is no expected text, and the rules judge by what is there.

use std::ops::Range;

use memchr::memmem;

use crate::model::change::{Change, Expected, Replacement, Splice};
use crate::model::file::MAX_FILE;
use crate::model::text::Text;

/// Every replacement is looked for in the text as it was, and has to fit in one place unless it is for all.
pub fn exactly<'a>(before: &'a Text<'_>, change: &'a Change<'_>) -> Option<Expected<'a>> {
    match change {
        Change::Write(content) => Some(Expected::whole(Text::of(content).body)),
        Change::Replace(replacements) => match replacements.as_slice() {
            // With nothing to look for, an edit makes a new file.
            [only] if only.old.is_empty() => before.body.is_empty().then(|| Expected::whole(Text::of(&only.new).body)),
            _ => spliced(&before.body, splices(&before.body, replacements)?),
        },
        Change::Patch(_) | Change::Cell { .. } | Change::Remove => None,
    }
}

/// The same, but where whole lines are deleted, the last one's ending goes too.
pub fn closing_gaps<'a>(before: &'a Text<'_>, change: &'a Change<'_>) -> Option<Expected<'a>> {
    taking_endings(before, change, |text_before| text_before.is_empty() || text_before.ends_with('\n'))
}

/// The same, but any deletion up to a line's end takes the ending too.
pub fn joining_lines<'a>(before: &'a Text<'_>, change: &'a Change<'_>) -> Option<Expected<'a>> {
    taking_endings(before, change, |_| true)
}

/// A deletion takes the line ending after it if the text before it passes the test.
fn taking_endings<'a>(before: &'a Text<'_>, change: &'a Change<'_>, test: fn(&str) -> bool) -> Option<Expected<'a>> {
    let Change::Replace(replacements) = change else { return exactly(before, change) };
    let text = &*before.body;
    let Some(mut splices) = splices(text, replacements) else { return exactly(before, change) };
    let takes_ending = |hit: &Range<usize>| {
        !text[..hit.end].ends_with('\n') && text[hit.end..].starts_with('\n') && test(&text[..hit.start])
    };
    for splice in splices.iter_mut().filter(|splice| splice.new.is_empty()) {
        splice.took_newline = splice.hits.iter().any(takes_ending);
        if splice.took_newline {
            splice.hits =
                splice.hits.iter().filter(|hit| takes_ending(hit)).map(|hit| hit.start..hit.end + 1).collect();
        }
    }
    spliced(text, splices)
}

/// In the order of the text, and with their hits as they are in it.
fn splices<'a>(text: &str, replacements: &'a [Replacement<'_>]) -> Option<Vec<Splice<'a>>> {
    let splice = |asked: &'a Replacement<'_>| {
        let old = Text::of(&asked.old).body;
        let new = Text::of(&asked.new).body;
        if old.is_empty() {
            return None;
        }
        let hits: Vec<_> = memmem::find_iter(text.as_bytes(), &*old).map(|start| start..start + old.len()).collect();
        let fits = hits.len() == 1 || (asked.all && !hits.is_empty());
        let is_too_large = hits.len().saturating_mul(new.len()) as u64 > MAX_FILE;
        (fits && !is_too_large).then_some(Splice { asked, hits, new, curled: false, took_newline: false })
    };
    let mut splices: Vec<_> = replacements.iter().map(splice).collect::<Option<_>>()?;
    splices.sort_by_key(|splice| splice.hits[0].start);
    Some(splices)
}

/// `None` if two of the splices overlap.
fn spliced<'a>(text: &'a str, splices: Vec<Splice<'a>>) -> Option<Expected<'a>> {
    let mut expected = Expected::whole(text.into());
    let mut done = 0;
    for mut splice in splices {
        for hit in &splice.hits {
            if hit.start < done {
                return None;
            }
            done = hit.end;
        }
        // All that was changed so far lies before these hits, so their distance from the end is as it was.
        let length = expected.text().len();
        let moved = |offset: usize| length - (text.len() - offset);
        splice.hits = splice.hits.iter().map(|hit| moved(hit.start)..moved(hit.end)).collect();
        expected.splice(splice);
    }
    Some(expected)
}
