//! What the client makes of a text when it carries out a change.

use memchr::memmem;

use crate::model::change::{Change, Expected, Replacement, Splice};
use crate::model::file::MAX_FILE;
use crate::model::text::{Text, straight};

/// Bounds what a short `replace_all` with a long replacement can grow into.
const MOST_BYTES: usize = MAX_FILE as usize;

/// What the change makes of `before`, or `None` if it does not apply.
pub fn apply<'a>(before: &'a Text<'_>, change: &'a Change<'_>) -> Option<Expected<'a>> {
    match change {
        Change::Write(content) => Some(Expected::whole(Text::of(content).body)),
        Change::Cell { notebook, .. } => Some(Expected::whole(Text::of(notebook.as_ref()?).body)),
        Change::Replace(replacements) => {
            replacements.iter().try_fold(Expected::whole(before.body.as_ref().into()), replace)
        }
        Change::Patch(_) | Change::Remove => None,
    }
}

fn replace<'a>(mut expected: Expected<'a>, asked: &'a Replacement<'_>) -> Option<Expected<'a>> {
    let text = expected.text();
    let wanted = Text::of(&asked.old).body;
    let new = Text::of(&asked.new).body;
    // With nothing to look for, an Edit fills a blank file.
    if wanted.is_empty() {
        return text.trim().is_empty().then(|| Expected::whole(new));
    }
    let found = locate(text, &wanted)?;
    let inserted = if found == wanted { new.clone() } else { curl(&new, found).into() };
    let line = [found, "\n"].concat();
    let is_deletion = new.is_empty() && !found.ends_with('\n');
    let took_newline = is_deletion && memmem::find(text.as_bytes(), line.as_bytes()).is_some();
    let old = if took_newline { &line } else { found };
    let starts = memmem::find_iter(text.as_bytes(), old).take(if asked.all { usize::MAX } else { 1 });
    let hits: Vec<_> = starts.map(|start| start..start + old.len()).collect();
    if hits.len().saturating_mul(inserted.len()) > MOST_BYTES {
        return None;
    }
    expected.splice(Splice { asked, hits, curled: inserted != new, new: inserted, took_newline });
    Some(expected)
}

/// The text that `wanted` matches: itself, or else the same with other quotes.
fn locate<'a>(text: &'a str, wanted: &str) -> Option<&'a str> {
    if let Some(start) = memmem::find(text.as_bytes(), wanted.as_bytes()) {
        return Some(&text[start..start + wanted.len()]);
    }
    let folded: String = text.chars().map(straight).collect();
    let wanted: String = wanted.chars().map(straight).collect();
    // A curly quote has more bytes than a straight one, so the two texts agree only in their counts of characters.
    let before = folded[..memmem::find(folded.as_bytes(), wanted.as_bytes())?].chars().count();
    let mut offsets = text.char_indices().map(|(offset, _)| offset).chain([text.len()]);
    let start = offsets.nth(before)?;
    let end = offsets.nth(wanted.chars().count() - 1)?;
    Some(&text[start..end])
}

/// Curls each kind of quote that is curly in the matched text.
fn curl(new: &str, matched: &str) -> String {
    let single = matched.contains(['‘', '’']);
    let double = matched.contains(['“', '”']);
    let previous = [' '].into_iter().chain(new.chars());
    let curled = new.chars().zip(previous).map(|(c, previous)| {
        let opens = previous.is_whitespace() || "([{—–".contains(previous);
        match (c, opens) {
            ('\'', true) if single => '‘',
            ('\'', false) if single => '’',
            ('"', true) if double => '“',
            ('"', false) if double => '”',
            _ => c,
        }
    });
    curled.collect()
}
