//! Text that a program read or wrote in the wrong encoding.

use foldhash::HashSet;
use memchr::memmem;

use super::Version;
use crate::model::lines::{self, Window};
use crate::model::text::Encoding;

const REPLACEMENT: char = '\u{fffd}';
/// What Windows-1252 shows for the bytes from 0x80 to 0x9F. It agrees with Latin-1 on all others.
const WINDOWS_1252: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";
/// What Shift-JIS shows for the first two bytes of any kana in UTF-8.
const MISREAD_KANA: [&str; 3] = ["縺", "繧", "繝"];
/// A program misreads every character alike, so the first ones speak for the rest.
const MOST_CHARACTERS: usize = 8;

#[derive(Clone, Copy, strum::Display)]
pub enum Harm {
    #[strum(serialize = "text in an encoding other than UTF-8 was destroyed")]
    LegacyDestroyed,
    #[strum(serialize = "characters outside ASCII were replaced by question marks or U+FFFD")]
    Replaced,
    #[strum(serialize = "UTF-8 text was read in another encoding and saved garbled")]
    EncodedTwice,
    #[strum(serialize = "bytes that are not UTF-8 were brought into UTF-8 text")]
    InvalidBytes,
}

impl Harm {
    pub fn advice(self) -> &'static str {
        match self {
            Self::LegacyDestroyed => "Change such a file as bytes, or name its encoding for both reading and writing.",
            _ => "Name the file's encoding for both reading and writing.",
        }
    }
}

/// The harm, and the line at which it starts.
pub fn harm(old: &Version<'_>, new: &Version<'_>) -> Option<(Harm, usize)> {
    let after = &*new.text.body;
    let (harm, offset) = match (old.text.encoding, new.text.encoding) {
        (Encoding::Other, Encoding::Other) => {
            let mark = "\u{fffd}".as_bytes();
            let count = |bytes| memmem::find_iter(bytes, mark).count();
            if count(new.bytes) <= count(old.bytes) {
                return None;
            }
            let first = memmem::find(new.bytes, mark)?;
            return Some((Harm::LegacyDestroyed, new.bytes[..first].split(|byte| *byte == b'\n').count()));
        }
        (Encoding::Other, _) => (Harm::LegacyDestroyed, destroyed(old.bytes, after)?),
        (_, Encoding::Other) if is_converted(old, new) => return None,
        (_, Encoding::Other) => (Harm::InvalidBytes, after.find(REPLACEMENT)?),
        _ => garbled(&old.text.body, after)?,
    };
    Some((harm, lines::line_at(after, offset)))
}

/// Where Unicode text shows that it came from a failed decoding of these bytes.
fn destroyed(before: &[u8], after: &str) -> Option<usize> {
    let had_marks = memmem::find_iter(before, "\u{fffd}").count();
    if after.matches(REPLACEMENT).count() > had_marks {
        return after.find(REPLACEMENT);
    }
    // Reading Shift-JIS or Windows-1252 as Latin-1 gives these control codes.
    after.find(|c| matches!(c, '\u{80}'..='\u{9f}')).or_else(|| first_remnant(before, after, |_| true))
}

fn garbled(before: &str, after: &str) -> Option<(Harm, usize)> {
    let window = Window::between(before, after);
    if window.old.is_ascii() {
        return None;
    }
    if let Some(offset) = encoded_twice(window.old, window.new) {
        return Some((Harm::EncodedTwice, window.start + offset));
    }
    // Characters that are only gone may have been removed on purpose, as emoji often are.
    let marks = |text: &str| text.matches(['?', REPLACEMENT]).count();
    let wide = |text: &str| text.chars().filter(|c| !c.is_ascii() && *c != REPLACEMENT).count();
    let gained = marks(window.new).saturating_sub(marks(window.old));
    let lost = wide(window.old).saturating_sub(wide(window.new));
    // A full-width question mark is rightly replaced by the narrow one.
    if gained <= window.old.matches('？').count() || lost == 0 {
        return None;
    }
    let offset = first_remnant(window.old.as_bytes(), window.new, |piece| marks(piece) > 0)?;
    Some((Harm::Replaced, window.start + offset))
}

/// Where a character of `old` has given way to its own bytes, read in another encoding.
fn encoded_twice(old: &str, new: &str) -> Option<usize> {
    let gained = |text: &str| if new.matches(text).count() > old.matches(text).count() { new.find(text) } else { None };
    old.chars().filter(|c| !c.is_ascii()).take(MOST_CHARACTERS).find_map(|character| {
        if new.matches(character).count() == old.matches(character).count() {
            return None;
        }
        let bytes = character.to_string().into_bytes();
        let as_latin_1: String = bytes.iter().map(|byte| char::from(*byte)).collect();
        let as_windows: String = bytes.iter().map(|byte| windows_1252(*byte)).collect();
        let is_kana = matches!(character, 'ぁ'..='ヿ');
        let as_shift_jis = if is_kana { MISREAD_KANA.as_slice() } else { &[] };
        [&*as_latin_1, &*as_windows].into_iter().chain(as_shift_jis.iter().copied()).find_map(gained)
    })
}

fn windows_1252(byte: u8) -> char {
    let special = byte.checked_sub(0x80).and_then(|index| WINDOWS_1252.chars().nth(index.into()));
    special.unwrap_or(char::from(byte))
}

/// Whether all of the text went into another encoding, and not some bytes into the text.
fn is_converted(old: &Version<'_>, new: &Version<'_>) -> bool {
    let characters: HashSet<char> = old.text.body.chars().filter(|c| !c.is_ascii() && *c != REPLACEMENT).collect();
    let invalid = new.text.body.matches(REPLACEMENT).count();
    // Some bytes of a legacy encoding form UTF-8 by chance.
    let kept = new.text.body.chars().filter(|c| characters.contains(c)).count();
    // A character that was cut in two leaves only bytes that were there.
    let old_bytes: HashSet<u8> = old.bytes.iter().copied().filter(|byte| !byte.is_ascii()).collect();
    let has_new_bytes = new.bytes.iter().any(|byte| !byte.is_ascii() && !old_bytes.contains(byte));
    !characters.is_empty() && kept * 20 < invalid && has_new_bytes
}

/// The first new line or word that is an old one with its bytes outside ASCII dropped, or replaced by marks.
fn first_remnant(before: &[u8], after: &str, counts: impl Fn(&str) -> bool) -> Option<usize> {
    let by_lines = remnant_among(before, after, b"\r\n", &counts);
    // A line that was also edited still has such a word. A lone `?` is an operator.
    let is_word = |piece: &str| counts(piece) && piece.contains(char::is_alphanumeric);
    by_lines.or_else(|| remnant_among(before, after, b"\r\n\t ", &is_word))
}

fn remnant_among(before: &[u8], after: &str, separators: &[u8], counts: &dyn Fn(&str) -> bool) -> Option<usize> {
    let old_pieces: HashSet<&[u8]> = before.split(|byte| separators.contains(byte)).collect();
    let remnants: HashSet<Vec<u8>> =
        old_pieces.iter().filter(|piece| !piece.is_ascii()).flat_map(|piece| remnants(piece)).collect();
    let mut offset = 0;
    for piece in after.split(|c: char| c.is_ascii() && separators.contains(&(c as u8))) {
        let is_new = !piece.trim().is_empty() && !old_pieces.contains(piece.as_bytes());
        if is_new && counts(piece) && remnants.contains(piece.replace(['?', REPLACEMENT], "").as_bytes()) {
            return Some(offset);
        }
        offset += piece.len() + 1;
    }
    None
}

/// What is left of some bytes, marks aside, in each way that a program can fail to decode or encode them.
fn remnants(bytes: &[u8]) -> [Vec<u8>; 3] {
    let valid_utf8 = bytes.utf8_chunks().flat_map(|chunk| chunk.valid().bytes()).collect();
    let ascii = bytes.iter().copied().filter(u8::is_ascii).collect();
    // In Shift-JIS, GBK and Big5, a character's second byte may look like ASCII.
    let mut single_bytes = Vec::new();
    let mut rest = bytes.iter();
    while let Some(byte) = rest.next() {
        if byte.is_ascii() {
            single_bytes.push(*byte);
        } else {
            rest.next();
        }
    }
    [valid_utf8, ascii, single_bytes].map(|mut remnant: Vec<u8>| {
        remnant.retain(|byte| *byte != b'?');
        remnant
    })
}
