//! What the client makes of a text when it carries out a change.

use std::borrow::Cow;
use std::ops::Range;

use memchr::memmem;

use crate::model::change::{Change, Replacement};
use crate::model::text::{BOM, Text};

/// Bounds what a short `replace_all` with a long replacement can grow into.
const MOST_BYTES: usize = 2 * crate::model::file::MAX_FILE as usize;

/// One replacement, as carried out.
#[derive(Debug)]
pub struct Step<'a> {
    pub asked: &'a Replacement<'a>,
    pub before: &'a str,
    pub after: &'a str,
    /// What was replaced in `before`.
    pub hits: &'a [Range<usize>],
    /// What took its place.
    pub new: &'a str,
    /// The client curled the straight quotes of the new text.
    pub curled: bool,
    /// The client took the line ending after each hit too.
    pub took_newline: bool,
}

impl Step<'_> {
    /// Where the new text stands in `after`, for each hit.
    pub fn placed(&self) -> impl Iterator<Item = Range<usize>> {
        self.hits.iter().enumerate().map(|(earlier, hit)| {
            let start = hit.start + earlier * self.new.len() - earlier * hit.len();
            start..start + self.new.len()
        })
    }
}

/// The text after the change, with LF endings and no BOM, or `None` if the change does not apply to `before`.
pub fn apply<'a>(before: &'a str, change: &'a Change<'_>, mut visit: impl FnMut(&Step<'_>)) -> Option<Cow<'a, str>> {
    let replacements = match change {
        Change::Write(content) => return Some(Text::of(content).body),
        Change::Cell { notebook, .. } => return Some(Text::of(notebook.as_ref()?).body),
        Change::Replace(replacements) => replacements,
    };
    let mut text = Cow::Borrowed(before);
    for asked in replacements {
        let (wanted, new) = (Text::of(&asked.old).body, Text::of(&asked.new).body);
        if wanted.is_empty() {
            text = text.trim().is_empty().then_some(new)?;
            continue;
        }
        let found = locate(&text, &wanted)?;
        let curled = if found == wanted { new.clone() } else { curl(&new, found).into() };
        let line = [found, "\n"].concat();
        let took_newline =
            new.is_empty() && !found.ends_with('\n') && memmem::find(text.as_bytes(), line.as_bytes()).is_some();
        let old = if took_newline { &line } else { found };
        let starts = memmem::find_iter(text.as_bytes(), old).take(if asked.all { usize::MAX } else { 1 });
        let hits: Vec<_> = starts.map(|start| start..start + old.len()).collect();

        let size = text.len() - hits.len() * old.len() + hits.len().checked_mul(curled.len())?;
        let mut after = String::with_capacity(Some(size).filter(|size| *size <= MOST_BYTES)?);
        let rest = hits.iter().fold(0, |done, hit| {
            after.extend([&text[done..hit.start], &curled]);
            hit.end
        });
        after.push_str(&text[rest..]);
        visit(&Step {
            asked,
            before: &text,
            after: &after,
            hits: &hits,
            new: &curled,
            curled: curled != new,
            took_newline,
        });
        text = after.into();
    }
    Some(text)
}

/// The text that `wanted` matches: itself, or else the same with other quotes.
fn locate<'a>(text: &'a str, wanted: &str) -> Option<&'a str> {
    if let Some(start) = memmem::find(text.as_bytes(), wanted.as_bytes()) {
        return Some(&text[start..start + wanted.len()]);
    }
    let (folded, wanted): (String, String) =
        (text.chars().map(straight).collect(), wanted.chars().map(straight).collect());
    let before = folded[..memmem::find(folded.as_bytes(), wanted.as_bytes())?].chars().count();
    let mut offsets = text.char_indices().map(|(offset, _)| offset).chain([text.len()]).skip(before);
    Some(&text[offsets.next()?..offsets.nth(wanted.chars().count() - 1)?])
}

pub fn straight(c: char) -> char {
    match c {
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        other => other,
    }
}

/// Curls each kind of quote that is curly in the matched text.
fn curl(new: &str, matched: &str) -> String {
    let (single, double) = (matched.contains(['‘', '’']), matched.contains(['“', '”']));
    let previous = [' '].into_iter().chain(new.chars());
    let curled = new.chars().zip(previous).map(|(c, previous)| {
        match (c, previous.is_whitespace() || "([{—–".contains(previous)) {
            ('\'', true) if single => '‘',
            ('\'', false) if single => '’',
            ('"', true) if double => '“',
            ('"', false) if double => '”',
            _ => c,
        }
    });
    curled.collect()
}

/// The text without what some clients do to it: curling quotes, and turning `\uXXXX` into characters or back.
pub fn without_habits(text: &str) -> impl Iterator<Item = u16> {
    let mut pieces = text.trim_start_matches(BOM).split("\\u");
    let plain = |text| str::chars(text).map(straight).collect::<String>().encode_utf16().collect::<Vec<_>>();
    let first = plain(pieces.next().unwrap_or_default());
    first.into_iter().chain(pieces.flat_map(move |piece| {
        match piece.split_at_checked(4).and_then(|(hex, rest)| Some((u16::from_str_radix(hex, 16).ok()?, rest))) {
            Some((unit, rest)) => [vec![unit], plain(rest)].concat(),
            None => [plain("\\u"), plain(piece)].concat(),
        }
    }))
}

/// Splits off the number that Read and `cat -n` put before a line.
pub fn numbered(line: &str) -> Option<(usize, &str)> {
    let line = line.trim_start_matches(' ');
    let (digits, rest) = line.split_at(line.bytes().take_while(u8::is_ascii_digit).count());
    Some((digits.parse().ok()?, rest.strip_prefix(['\t', '→'])?))
}
